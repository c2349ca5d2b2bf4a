# The program is built in ../helpers, beside the others that only Hotline starts.
sampler_sources = files(
  'hl-accounts.c',
  'hl-affinity.c',
  'hl-journal.c',
  'hl-procfs.c',
  'hl-program-check.c',
  'hl-relay.c',
  'hl-sampler-main.c',
  'hl-stack-reader.c',
  'hl-syscall-restart.c',
  'hl-tracee-set.c',
  'hl-tracee.c',
  'hl-tracer.c',
  'mappings/hl-file-catalog.c',
  'mappings/hl-file-search.c',
  'mappings/hl-mappings.c',
  'mappings/hl-memory-image.c',
  'mappings/hl-process-code.c',
)

# For each processor on which the sampler works, the implementation of arch/hl-arch.h.
sampler_archs = {
  'x86_64': files('arch/hl-arch-x86-64.c'),
}
has_sampler = host_machine.cpu_family() in sampler_archs
sampler_sources += sampler_archs.get(host_machine.cpu_family(), [])
