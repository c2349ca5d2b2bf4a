core_sources += files(
  'hl-jit-dump.c',
  'hl-jit-sites.c',
  'hl-jit-symbolizer.c',
  'hl-v8-names.c',
  'hl-v8-positions.c',
)
