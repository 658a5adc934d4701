subdir('bench')
subdir('fuzz')
subdir('lang')
subdir('unit')

# The suites of `meson test`, which need no server. scripts/test runs these folders and the rest.
run_suite = find_program('support/run_suite.sh')
suites = {
  'unit': {'depends': [unit_tests], 'programs': []},
  'lang': {'depends': [escfs, lang_driver], 'programs': ['strace']},
  'cli': {'depends': [escfs], 'programs': ['fish', 'getfacl', 'patch', 'vim', 'zsh']},
}
foreach folder, needs : suites
  test(
    folder,
    run_suite,
    args: [folder, needs['programs']],
    depends: needs['depends'],
    env: {'ESCFS_BUILD': meson.project_build_root()},
    suite: folder,
    # Each uses every processor.
    is_parallel: false,
    timeout: 900,
  )
endforeach
