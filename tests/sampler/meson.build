if has_sampler
  slow_tests += files('test-binaries.c', 'test-sampler.c')
endif
