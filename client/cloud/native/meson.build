cloud_sources += files('call.c', 'desk.c', 'dialogues.c')
