quick_tests += files(
  'test-source-files.c',
  'test-unwind.c',
)
