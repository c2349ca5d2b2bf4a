core_sources += files(
  'hl-meanwhile.c',
  'hl-regions.c',
  'hl-thread-time.c',
  'hl-time-split.c',
  'hl-wait-list.c',
)
