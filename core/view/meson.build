view_needs = [lang]
view = declare_dependency(
  dependencies: view_needs,
  link_with: static_library(
    'view',
    'argument.c',
    'detailed.c',
    'dialect.c',
    'diff.c',
    'dotenv_quote.c',
    'excerpt.c',
    'filename.c',
    'flat.c',
    'format.c',
    'k8s_secret.c',
    'listing.c',
    'markdown.c',
    'mask.c',
    'redact.c',
    'variables.c',
    'veil.c',
    dependencies: view_needs,
  ),
)
