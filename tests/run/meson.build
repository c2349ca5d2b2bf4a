quick_tests += files(
  'test-runner.c',
)
slow_tests += files(
  'test-executions.c',
)

subdir('bisect')
subdir('build')
subdir('check')
subdir('experiment')
subdir('host')
subdir('project')
subdir('prove')
subdir('record')
subdir('remote')
subdir('seal')
subdir('server')
subdir('store')
subdir('targets')
subdir('version')
