provider_sources += files('plugin.c', 'process.c', 'rules.c', 'tool.c', 'trust.c')
