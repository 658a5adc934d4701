view_needs = [lang]
view = declare_dependency(
  dependencies: view_needs,
  link_with: static_library(
    'view',
    'argument.c',
    'detailed.c',
    'dialect.c',
    'diff.c',
    'excerpt.c',
    'filename.c',
    'format.c',
    'listing.c',
    'markdown.c',
    'mask.c',
    'redact.c',
    'variables.c',
    'veil.c',
    dependencies: view_needs,
  ),
)
