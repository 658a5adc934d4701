provider_sources += files('plugin.c', 'rules.c')
