if has_sampler
  slow_tests += files('test-binaries.c', 'test-clock.c', 'test-jit.c', 'test-python.c',
                      'test-sampler.c', 'test-waits.c')
  quick_tests += files('test-critical-path.c', 'test-python-memory.c')
endif
