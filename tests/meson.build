# The tests, in three suites that "meson test --suite NAME" chooses among:
#   quick   all of them together take well under a minute
#   slow    they build and record many real programs, or read huge inputs
#   window  they click through the real window, on an X server of their own

test_variables = {
  'BUILD': meson.project_build_root(),
  'G_DEBUG': 'fatal-warnings',
  'GIO_USE_VFS': 'local',
  'HOTLINE_CLI': hotline_cli.full_path(),
  'LC_ALL': 'C.UTF-8',
  'PROGRAMS': meson.current_source_dir() / 'programs',
}
test_env = environment(test_variables)

# Test programs find the helpers and the plugins as Hotline's own do.
foreach folder : [meson.project_build_root(), meson.current_build_dir()]
  run_command('mkdir', '-p', fs.parent(folder / helper_dir), check: true)
  run_command('ln', '-sfnr', helpers_build_dir, folder / helper_dir, check: true)
  run_command('mkdir', '-p', fs.parent(folder / plugin_link), check: true)
  run_command('ln', '-sfnr', plugins_build_dir, folder / plugin_link, check: true)
endforeach

test_includes = include_directories('.')
subdir('support')

# Each folder adds each of its test-NAME.c files to one of these two lists.
quick_tests = []
slow_tests = []
subdir('base')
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

# The slow ones start first, so that no core is left waiting for one of them at the end.
foreach suite, sources : {'quick': quick_tests, 'slow': slow_tests}
  foreach source : sources
    name = fs.stem(source).substring(5)
    test(name, executable('test-' + name, source, dependencies: test_dep),
         suite: suite, priority: suite == 'slow' ? 1 : 0, env: test_env,
         depends: [hotline_cli, helpers, plugins], protocol: 'tap', timeout: 300)
  endforeach
endforeach

if matio.found()
  test('mat', executable('test-mat', 'formats/test-mat.c', dependencies: [test_dep, matio]),
       suite: 'slow', env: test_env, depends: [hotline_cli, plugins], protocol: 'tap', timeout: 300)
endif

subdir('state')
subdir('fuzz')

if not get_option('gui')
  subdir_done()
endif

test('desktop', executable('test-desktop', 'install/test-desktop.c', dependencies: test_dep),
     suite: 'quick', env: test_env, protocol: 'tap', timeout: 300,
     depends: [hotline, hotline_cli, helpers, plugins, catalogues, desktop_file, metainfo])

subdir('app')
subdir('bench')
