# The programs and libraries that only Hotline starts.
companions = []

configure_file(input: 'hotline-build', output: 'hotline-build', copy: true,
               install_dir: companion_dir, install_mode: 'rwxr-xr-x')

# It reads and sets the registers of x86-64.
if host_machine.cpu_family() == 'x86_64'
  companions += executable('hotline-sampler',
    files(
      'hl-journal.c',
      'hl-procfs.c',
      'hl-relay.c',
      'hl-sampler-main.c',
      'hl-tracer-aside.c',
      'hl-tracer-calls.c',
      'hl-tracer-events.c',
      'hl-tracer-samples.c',
      'hl-tracer-stacks.c',
      'hl-tracer.c',
    ),
    dependencies: core_dep,
    install: true,
    install_dir: companion_dir,
  )
endif
