core_sources += files(
  'hl-configurations.c',
  'hl-history.c',
  'hl-local-config.c',
  'hl-project-upgrade.c',
  'hl-project.c',
  'hl-subject.c',
  'hl-user-settings.c',
)
