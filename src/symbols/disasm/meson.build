core_sources += files(
  'hl-calls.c',
  'hl-disassembler.c',
  'hl-instruction-kinds.c',
  'hl-machine-code.c',
)
