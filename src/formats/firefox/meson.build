core_sources += files(
  'hl-firefox-columns.c',
  'hl-firefox-frames.c',
  'hl-firefox-samples.c',
  'hl-firefox.c',
)
