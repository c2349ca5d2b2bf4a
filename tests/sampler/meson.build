if host_machine.cpu_family() == 'x86_64'
  slow_tests += files('test-sampler.c')
endif
