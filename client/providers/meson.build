provider_sources = files('authority.c', 'endpoints.c', 'entries.c', 'scrub.c', 'table.c', 'vendor.c')
provider_needs = [service, http]
foreach folder : ['aws', 'azure', 'external', 'gcp', 'oidc', 'onepassword', 'plugin', 'rotators', 'vault']
  subdir(folder)
endforeach
providers = declare_dependency(
  dependencies: provider_needs,
  link_with: static_library('providers', provider_sources, dependencies: provider_needs),
)
