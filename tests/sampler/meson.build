if host_machine.cpu_family() == 'x86_64'
  core_tests += files('test-sampler.c')
endif
