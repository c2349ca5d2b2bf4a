quick_tests += files(
  'test-cli.c',
  'test-locale.c',
)
