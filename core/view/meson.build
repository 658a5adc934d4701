view_needs = [lang]
view = declare_dependency(
  dependencies: view_needs,
  link_with: static_library(
    'view',
    'detailed.c',
    'filename.c',
    'format.c',
    'listing.c',
    dependencies: view_needs,
  ),
)
