model_needs = [base, jansson]
model = declare_dependency(
  dependencies: model_needs,
  link_with: static_library(
    'model',
    'id.c',
    'idmap.c',
    'name.c',
    'owner.c',
    'policy.c',
    'record.c',
    'unmapped_id.c',
    'user.c',
    dependencies: model_needs,
  ),
)
