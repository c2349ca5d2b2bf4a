core_sources += files(
  'hl-builder-code.c',
  'hl-builder-costs.c',
  'hl-builder.c',
  'hl-copier.c',
  'hl-merge-sources.c',
  'hl-merge.c',
  'hl-profile-decode.c',
  'hl-profile-encode.c',
  'hl-profile.c',
  'hl-run.c',
)
