gui_sources += files(
  'hl-callers-view.c',
  'hl-counter-chooser.c',
  'hl-filter-view.c',
  'hl-findings-view.c',
  'hl-function-view.c',
  'hl-notes-view.c',
  'hl-pane.c',
  'hl-profile-cells.c',
  'hl-reshape-actions.c',
  'hl-search-view.c',
  'hl-tree-view.c',
  'hl-view.c',
  'hl-waits-view.c',
  'hl-workspace.c',
)

subdir('compare')
subdir('flame')
subdir('graph')
subdir('run')
subdir('source')
subdir('timeline')
