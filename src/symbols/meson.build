core_sources += files(
  'hl-binary-symbols.c',
  'hl-binary.c',
  'hl-calls.c',
  'hl-debug-info.c',
  'hl-demangle.c',
  'hl-source-finder.c',
  'hl-symbol-table.c',
  'hl-symbolizer.c',
)
