subdir('bench')
subdir('fuzz')
subdir('language')
subdir('unit')
