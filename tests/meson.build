subdir('language')
