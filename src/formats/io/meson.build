core_sources += files(
  'hl-decompressor.c',
  'hl-input.c',
  'hl-json-parser.c',
  'hl-json.c',
)
