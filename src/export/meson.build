core_sources += files(
  'hl-export-callgrind.c',
  'hl-export-dot.c',
  'hl-export-folded.c',
  'hl-export-pprof.c',
  'hl-export-speedscope.c',
  'hl-export-svg.c',
  'hl-export.c',
)
