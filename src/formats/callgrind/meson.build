core_sources += files(
  'hl-callgrind-header.c',
  'hl-callgrind-names.c',
  'hl-callgrind.c',
)
