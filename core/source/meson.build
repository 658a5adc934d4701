source_needs = [base, jansson]
source = declare_dependency(
  dependencies: source_needs,
  link_with: static_library(
    'source',
    'id.c',
    'name.c',
    'owner.c',
    'policy.c',
    'record.c',
    dependencies: source_needs,
  ),
)
