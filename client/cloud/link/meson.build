cloud_sources += []
