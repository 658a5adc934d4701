subdir('bench')
subdir('language')
subdir('unit')
