subdir('base')
subdir('lang')
