if has_sampler
  slow_tests += files('test-sampler.c')
endif
