cloud_needs += providers
cloud_sources += files('desk.c', 'diagnostics.c', 'talk.c', 'user.c')
