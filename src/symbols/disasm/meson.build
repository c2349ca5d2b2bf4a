core_sources += files(
  'hl-callees.c',
  'hl-calls.c',
  'hl-code-reader.c',
  'hl-disassembler.c',
  'hl-instruction-kinds.c',
  'hl-machine-code.c',
)
