core_sources += files(
  'hl-firefox-frames.c',
  'hl-firefox-samples.c',
  'hl-firefox-tables.c',
  'hl-firefox.c',
)
