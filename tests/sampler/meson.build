if has_sampler
  slow_tests += files('test-binaries.c', 'test-clock.c', 'test-sampler.c')
endif
