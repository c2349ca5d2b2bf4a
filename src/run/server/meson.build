core_sources += files(
  'hl-attachment.c',
  'hl-load-children.c',
  'hl-load-order.c',
  'hl-load-report.c',
  'hl-load-run.c',
  'hl-process-list.c',
  'hl-process-tree.c',
  'hl-readiness.c',
  'hl-sockets.c',
)
