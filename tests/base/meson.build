quick_tests += files(
  'test-words.c',
)
