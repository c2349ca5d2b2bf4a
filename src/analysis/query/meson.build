core_sources += files(
  'hl-context.c',
  'hl-excerpt.c',
  'hl-formula.c',
  'hl-name-parts.c',
  'hl-origin.c',
  'hl-query.c',
  'hl-transform-arcs.c',
  'hl-transform-stacks.c',
  'hl-transform.c',
)
