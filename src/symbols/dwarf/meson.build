core_sources += files(
  'hl-closures.c',
  'hl-dwarf.c',
  'hl-split-dwarf.c',
)
