cloud_sources += files('desk.c')
