# Tests of what views watch. They need no display. Each is built from test-NAME.c.
foreach name : ['document', 'job', 'run-preview', 'trail', 'write-queue']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: [state_dep, test_dep]),
       suite: 'quick', env: test_env, depends: helpers, protocol: 'tap', timeout: 300)
endforeach
