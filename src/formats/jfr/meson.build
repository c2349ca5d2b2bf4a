core_sources += files(
  'hl-jfr-chunk.c',
  'hl-jfr-events.c',
  'hl-jfr-metadata.c',
  'hl-jfr-names.c',
  'hl-jfr-settings.c',
  'hl-jfr-stacks.c',
  'hl-jfr-wire.c',
  'hl-jfr.c',
)
