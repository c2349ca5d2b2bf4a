quick_tests += files(
  'test-jit-dump.c',
  'test-source-files.c',
  'test-unwind.c',
)

if host_machine.cpu_family() == 'x86_64'
  quick_tests += files('test-epilogues.c')
endif

slow_tests += files(
  'test-parallel-frames.c',
  'test-shipped-binaries.c',
)
