core_sources += files(
  'hl-builder-code.c',
  'hl-builder-costs.c',
  'hl-builder.c',
  'hl-copier.c',
  'hl-dictionary.c',
  'hl-known-ratios.c',
  'hl-merge-sources.c',
  'hl-merge.c',
  'hl-metric.c',
  'hl-profile-decode.c',
  'hl-profile-encode.c',
  'hl-profile-texts.c',
  'hl-profile-traits.c',
  'hl-profile.c',
)

subdir('record')
subdir('waits')
