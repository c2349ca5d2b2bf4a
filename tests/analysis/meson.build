core_tests += files(
  'test-call-graph.c',
  'test-comparison.c',
  'test-findings.c',
  'test-lines.c',
  'test-query.c',
  'test-shares.c',
  'test-transforms.c',
)

if host_machine.cpu_family() == 'x86_64'
  core_tests += files('test-loops.c')
endif
