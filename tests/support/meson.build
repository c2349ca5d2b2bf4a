test_dep = declare_dependency(
  link_with: [
    static_library('hotline-test', 'hl-test.c', 'hl-test-host.c', 'hl-test-job.c',
                   'hl-test-python.c', 'hl-test-runner.c', 'hl-test-timed-stacks.c',
                   'hl-test-tools.c',
                   include_directories: test_includes, dependencies: core_dep),
    sampler_parts,
  ],
  include_directories: test_includes,
  dependencies: core_dep,
)

if get_option('gui')
  in_xvfb = find_program('in-xvfb')
  window_test_dep = declare_dependency(
    link_with: static_library('hotline-test-gui', 'hl-test-gui.c',
                              dependencies: [test_dep, gui_deps, dependency('x11')]),
    dependencies: [gui_dep, test_dep],
  )
endif
