state_sources = files(
  'hl-document.c',
  'hl-job.c',
  'hl-opener.c',
  'hl-preferences.c',
  'hl-prover.c',
  'hl-run-preview.c',
  'hl-session.c',
  'hl-trail.c',
  'hl-write-queue.c',
)

# It needs neither GTK nor a display, so unit tests can link it.
state_dep = declare_dependency(
  link_with: static_library('hotline-state', state_sources, dependencies: core_dep),
  dependencies: core_dep,
)
