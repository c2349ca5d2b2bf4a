core_sources += files(
  'hl-runtimes.c',
)
