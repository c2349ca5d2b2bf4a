quick_tests += files(
  'test-cli.c',
  'test-diff.c',
  'test-locale.c',
)
slow_tests += files(
  'test-ci-recipe.c',
  'test-prove.c',
)
