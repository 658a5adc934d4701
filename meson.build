project(
  'escfs',
  'c',
  version: '0.2.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c17', 'warning_level=2', 'buildtype=debugoptimized', 'b_pie=true'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DESCFS_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wformat=2',
    '-Wno-format-nonliteral',
    '-Wno-missing-field-initializers',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    '-fstack-clash-protection',
    '-fstack-protector-strong',
  ),
  language: 'c',
)
add_project_link_arguments('-Wl,-z,relro,-z,now,-z,noexecstack', language: 'c')
# It needs the optimizer, and would hide calls from a sanitizer.
if get_option('optimization') not in ['0', 'plain'] and get_option('b_sanitize') == 'none'
  add_project_arguments('-U_FORTIFY_SOURCE', '-D_FORTIFY_SOURCE=2', language: 'c')
endif

curl = dependency('libcurl', version: '>= 7.85')
crypto = dependency('libcrypto', version: '>= 3.0')
dl = cc.find_library('dl', required: false)
event = dependency('libevent', version: '>= 2.1.12', required: get_option('server'))
event_openssl = dependency('libevent_openssl', required: get_option('server'))
fuse = dependency('fuse3', version: '>= 3.10')
jansson = dependency('jansson')
pcre2 = dependency('libpcre2-8')
pq = dependency('libpq', required: get_option('postgres'))
sqlite = dependency('sqlite3')
threads = dependency('threads')
yaml = dependency('yaml-0.1')

# Includes are spelled from here, so each one shows which layer it reaches into.
top = include_directories('.')

subdir('core')
subdir('fs')
subdir('client')

escfs = executable(
  'escfs',
  cli_sources,
  dependencies: [api, etcd, fs, kms, providers, remote, repo],
  install: true,
)

subdir('fs/units')
subdir('man')
subdir('tests')
