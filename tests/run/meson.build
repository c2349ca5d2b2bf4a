core_tests += files(
  'test-executions.c',
  'test-runner.c',
)

subdir('build')
subdir('experiment')
subdir('host')
subdir('project')
subdir('prove')
subdir('record')
subdir('store')
