provider_sources += files('plugin.c', 'process.c', 'tool.c')
