rotation_sources = files()
