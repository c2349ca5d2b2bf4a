window_env = environment(test_variables + {
  # GTK and its libraries keep much until the process ends.
  'ASAN_OPTIONS': 'detect_leaks=0',
  'GDK_BACKEND': 'x11',
  'GSETTINGS_BACKEND': 'memory',
  'GSK_RENDERER': 'cairo',
  'GTK_A11Y': 'test',
})

# Each is built from test-NAME.c, and gets an X server of its own, so they can run side by side.
window_tests = {}
foreach name : ['runs', 'loop', 'export', 'editor', 'closing', 'code', 'experiments', 'panel',
                'projects', 'proofs', 'remote', 'revisions', 'servers', 'timeline']
  window_tests += {name: [window_test_dep]}
endforeach

atspi = dependency('atspi-2', required: false)
if atspi.found()
  window_tests += {'services': [test_dep, atspi]}
endif

foreach name, dependencies : window_tests
  program = executable('test-window-' + name, 'test-@0@.c'.format(name), dependencies: dependencies)
  test('window-' + name, in_xvfb, args: program, suite: 'window', priority: 1, env: window_env,
       depends: [hotline, hotline_cli, helpers], protocol: 'tap', timeout: 600)
endforeach
