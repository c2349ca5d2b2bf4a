test_variables = {
  'BUILD': meson.project_build_root(),
  'G_DEBUG': 'fatal-warnings',
  'GIO_USE_VFS': 'local',
  'HOTLINE_CLI': hotline_cli.full_path(),
  'LC_ALL': 'C.UTF-8',
  'PROGRAMS': meson.current_source_dir() / 'programs',
}
test_env = environment(test_variables)

# Test programs find the helpers as Hotline's own do.
foreach folder : [meson.project_build_root(), meson.current_build_dir()]
  run_command('mkdir', '-p', fs.parent(folder / companion_dir), check: true)
  run_command('ln', '-sfnr', helpers_build_dir, folder / companion_dir, check: true)
endforeach

test_includes = include_directories('.')
subdir('support')

# Each folder adds its test-NAME.c files.
core_tests = []
subdir('model')
subdir('symbols')
subdir('analysis')
subdir('present')
subdir('formats')
subdir('export')
subdir('run')
subdir('sampler')
subdir('cli')
subdir('install')

foreach source : core_tests
  name = fs.stem(source).substring(5)
  test(name, executable('test-' + name, source, dependencies: test_dep),
       env: test_env, depends: [hotline_cli, companions], protocol: 'tap', timeout: 300)
endforeach

subdir('fuzz')

if not get_option('gui')
  subdir_done()
endif

test('desktop', executable('test-desktop', 'install/test-desktop.c', dependencies: test_dep),
     env: test_env, protocol: 'tap', timeout: 300,
     depends: [hotline, hotline_cli, companions, catalogues, desktop_file, metainfo])

subdir('app')
subdir('bench')
