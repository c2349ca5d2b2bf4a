gui_sources += files(
  'hl-changes-view.c',
  'hl-flame-pair-view.c',
  'hl-revision-chooser.c',
  'hl-verdict-view.c',
  'hl-versions-view.c',
)
