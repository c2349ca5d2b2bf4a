core_sources += files(
  'hl-binary-symbols.c',
  'hl-binary.c',
  'hl-debug-info.c',
  'hl-debuginfod.c',
  'hl-describer.c',
  'hl-image-search.c',
  'hl-image.c',
  'hl-mapped-elf.c',
  'hl-module.c',
  'hl-symbol-list.c',
  'hl-symbol-table.c',
  'hl-symbolizer.c',
)
