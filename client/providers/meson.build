provider_sources = files('external.c', 'oidc.c', 'table.c')
provider_needs = [service, http]
foreach folder : ['common', 'aws', 'azure', 'gcp', 'onepassword', 'plugin', 'rotators', 'vault']
  subdir(folder)
endforeach
providers = declare_dependency(
  dependencies: provider_needs,
  link_with: static_library('providers', provider_sources, dependencies: provider_needs),
)
