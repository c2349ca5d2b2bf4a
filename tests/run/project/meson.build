quick_tests += files(
  'test-projects.c',
)
