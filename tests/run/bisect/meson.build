quick_tests += files(
  'test-bisect-search.c',
)
slow_tests += files(
  'test-bisect.c',
)
