core_sources += files(
  'hl-findings-locks.c',
  'hl-findings-mpi.c',
  'hl-findings-openmp.c',
  'hl-parallel-basis.c',
)
