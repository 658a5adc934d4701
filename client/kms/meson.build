kms_needs = [keys, providers]
kms = declare_dependency(
  dependencies: kms_needs,
  link_with: static_library(
    'kms',
    'aws.c',
    'aws_login.c',
    'aws_profile.c',
    'aws_session.c',
    'common.c',
    'vault.c',
    dependencies: kms_needs,
  ),
)
