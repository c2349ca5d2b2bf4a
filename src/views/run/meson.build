gui_sources += files(
  'hl-experiment-plot.c',
  'hl-experiment-view.c',
  'hl-experiment-window.c',
  'hl-history-panel-actions.c',
  'hl-history-panel.c',
  'hl-run-panel.c',
)
