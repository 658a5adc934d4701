provider_sources += files('aws_partition.c', 'endpoints.c', 'entries.c', 'redactor.c', 'rotator.c', 'setup.c', 'vendor.c')
