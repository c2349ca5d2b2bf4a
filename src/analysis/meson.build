core_sources += files(
  'hl-arc-graph.c',
  'hl-call-graph.c',
  'hl-call-tree-arcs.c',
  'hl-call-tree-stacks.c',
  'hl-call-tree.c',
  'hl-lines.c',
  'hl-matches.c',
  'hl-origin.c',
  'hl-palette.c',
  'hl-present.c',
  'hl-query.c',
  'hl-ranking.c',
)
