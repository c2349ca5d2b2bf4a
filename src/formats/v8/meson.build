core_sources += files(
  'hl-cpuprofile.c',
  'hl-v8.c',
)
