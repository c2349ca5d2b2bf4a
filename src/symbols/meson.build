core_sources += files(
  'hl-cython.c',
  'hl-demangle.c',
  'hl-java-outline.c',
  'hl-java-sources.c',
  'hl-outlined.c',
  'hl-source-file.c',
  'hl-source-finder.c',
  'hl-source-text.c',
)

subdir('disasm')
subdir('dwarf')
subdir('elf')
subdir('jit')
subdir('unwind')
