core_sources += files(
  'hl-folded.c',
  'hl-format.c',
  'hl-gcov.c',
  'hl-heaptrack.c',
  'hl-json-profile.c',
  'hl-loader.c',
  'hl-massif.c',
  'hl-mat-advice.c',
  'hl-names.c',
  'hl-plugins.c',
  'hl-registry.c',
  'hl-run-file.c',
  'hl-spans.c',
  'hl-speedscope.c',
  'hl-vtune.c',
)

subdir('callgrind')
subdir('firefox')
subdir('gprof')
subdir('io')
subdir('perf')
subdir('pprof')
subdir('python')
subdir('remarks')
subdir('trace')
subdir('v8')
