core_sources += files(
  'hl-history.c',
  'hl-project-upgrade.c',
  'hl-project.c',
  'hl-run-config.c',
  'hl-subject.c',
  'hl-user-settings.c',
)
