keys_needs = [base]
keys = declare_dependency(
  dependencies: keys_needs,
  link_with: static_library(
    'keys',
    'key.c',
    'keyfile.c',
    'master.c',
    dependencies: keys_needs,
  ),
)
