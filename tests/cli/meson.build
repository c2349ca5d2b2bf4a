quick_tests += files(
  'test-cli.c',
  'test-diff.c',
  'test-locale.c',
)
