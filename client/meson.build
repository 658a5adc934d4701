subdir('http')
subdir('providers')
subdir('cli')
