quick_tests += files(
  'test-call-graph.c',
  'test-cancelling.c',
  'test-comparison.c',
  'test-context.c',
  'test-credit.c',
  'test-line-split.c',
  'test-lines.c',
  'test-parallel.c',
  'test-python-stacks.c',
  'test-query.c',
  'test-r-findings.c',
  'test-shares.c',
  'test-speedup.c',
  'test-transforms.c',
)
slow_tests += files(
  'test-findings.c',
  'test-library-findings.c',
  'test-python-findings.c',
)

if host_machine.cpu_family() == 'x86_64'
  slow_tests += files('test-loops.c')
endif
