# The program is built in ../helpers, beside the others that only Hotline starts.
sampler_sources = files(
  'hl-journal.c',
  'hl-procfs.c',
  'hl-relay.c',
  'hl-sampler-main.c',
  'hl-tracer-aside.c',
  'hl-tracer-calls.c',
  'hl-tracer-cores.c',
  'hl-tracer-events.c',
  'hl-tracer-samples.c',
  'hl-tracer-stacks.c',
  'hl-tracer.c',
)
