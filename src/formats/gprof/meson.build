core_sources += files(
  'hl-gmon-records.c',
  'hl-gmon.c',
  'hl-gprof-rows.c',
  'hl-gprof-units.c',
  'hl-gprof.c',
)
