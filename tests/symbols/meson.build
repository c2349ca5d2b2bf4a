quick_tests += files(
  'test-source-files.c',
  'test-unwind.c',
)

slow_tests += files('test-shipped-binaries.c')
