core_tests += files(
  'test-projects.c',
)
