doc_dir = get_option('datadir') / 'doc' / 'hotline'
completion_dir = get_option('datadir') / 'bash-completion' / 'completions'

install_subdir('../../docs', strip_directory: true, install_dir: doc_dir)

foreach program : get_option('gui') ? ['hotline', 'hotline-cli'] : ['hotline-cli']
  install_man(configure_file(
    input: program + '.1.in',
    output: '@BASENAME@',
    configuration: {'version': meson.project_version(), 'doc_dir': get_option('prefix') / doc_dir},
  ))
  install_data('completion.bash', rename: program, install_dir: completion_dir)
endforeach
