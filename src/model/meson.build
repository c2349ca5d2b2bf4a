core_sources += files(
  'hl-builder.c',
  'hl-error.c',
  'hl-id-table.c',
  'hl-profile.c',
)
