window_env = environment(test_variables + {
  # GTK and its libraries keep much until the process ends.
  'ASAN_OPTIONS': 'detect_leaks=0',
  'GDK_BACKEND': 'x11',
  'GSETTINGS_BACKEND': 'memory',
  'GSK_RENDERER': 'cairo',
  'GTK_A11Y': 'test',
})

# Each is built from test-NAME.c.
foreach name : ['closing', 'code', 'editor', 'experiments', 'export', 'loop', 'runs', 'timeline']
  program = executable('test-' + name, 'test-@0@.c'.format(name), dependencies: window_test_dep)
  test('window-' + name, in_xvfb, args: program, suite: 'window', env: window_env,
       depends: [hotline_cli, companions], protocol: 'tap', timeout: 600, is_parallel: false)
endforeach

atspi = dependency('atspi-2', required: false)
if atspi.found()
  test('window-services', in_xvfb, suite: 'window', env: window_env, depends: hotline,
       args: executable('test-services', 'test-services.c', dependencies: [test_dep, atspi]),
       protocol: 'tap', timeout: 600, is_parallel: false)
endif
