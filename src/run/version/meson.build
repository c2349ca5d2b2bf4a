core_sources += files(
  'hl-file-store.c',
  'hl-launch.c',
  'hl-revision.c',
  'hl-run-version.c',
  'hl-version-roots.c',
  'hl-version-scan.c',
  'hl-version.c',
)
