cli_sources += files(
  'candidates.c',
  'complete.c',
)

# Each script is installed, and built into the command as a string.
scripts = configuration_data()
foreach shell, installed : {
  'bash': ['bash-completion/completions', 'escfs'],
  'fish': ['fish/vendor_completions.d', 'escfs.fish'],
  'zsh': ['zsh/site-functions', '_escfs'],
}
  script = 'escfs.' + shell
  install_data(script, install_dir: get_option('datadir') / installed[0], rename: installed[1])
  text = import('fs').read(script).replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
  scripts.set('ESC_SCRIPT_' + shell.to_upper(), '"' + text + '"')
endforeach
configure_file(output: 'scripts.h', configuration: scripts)
