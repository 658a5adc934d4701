api_sources += []
