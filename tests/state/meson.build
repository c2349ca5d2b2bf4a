# Tests of what views watch. They need no display. Each is built from test-NAME.c.
foreach name : []
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: [gui_dep, test_dep]),
       suite: 'quick', env: test_env, depends: [hotline_cli, companions], protocol: 'tap',
       timeout: 300)
endforeach
