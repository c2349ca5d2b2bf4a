core_sources += files(
  'hl-perf-data.c',
  'hl-perf-events.c',
  'hl-perf-features.c',
  'hl-perf-metrics.c',
  'hl-perf-queue.c',
  'hl-perf-samples.c',
  'hl-perf-script-events.c',
  'hl-perf-script-stacks.c',
  'hl-perf-script-syntax.c',
  'hl-perf-script.c',
  'hl-perf-tasks.c',
)
