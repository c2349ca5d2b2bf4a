core_sources += files(
  'hl-format.c',
  'hl-input.c',
  'hl-loader.c',
  'hl-registry.c',
  'hl-zstd-decompressor.c',
)
