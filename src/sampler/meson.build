# The program is built in ../helpers, beside the others that only Hotline starts.
sampler_sources = files(
  'calls/hl-injection.c',
  'calls/hl-syscall-restart.c',
  'calls/hl-timeouts.c',
  'calls/hl-transfers.c',
  'clock/hl-cpu-timer.c',
  'clock/hl-pace.c',
  'hl-accounts.c',
  'hl-child-signal.c',
  'hl-daemon.c',
  'hl-fuse.c',
  'hl-journal.c',
  'hl-procfs.c',
  'hl-program-check.c',
  'hl-relay.c',
  'hl-rounds.c',
  'hl-sampler-main.c',
  'hl-span-log.c',
  'hl-stack-reader.c',
  'hl-stops.c',
  'hl-tracee-set.c',
  'hl-tracee.c',
  'hl-tracer.c',
  'jit/hl-jit-preload.c',
  'mappings/hl-file-catalog.c',
  'mappings/hl-file-search.c',
  'mappings/hl-mappings.c',
  'mappings/hl-memory-image.c',
  'mappings/hl-process-code.c',
  'python/hl-python-binaries.c',
  'python/hl-python.c',
  'waits/hl-goroutines.c',
  'waits/hl-locks.c',
  'waits/hl-wait-rules.c',
)

# These parts need no process to work on, so tests call them too.
sampler_parts = static_library('hotline-sampler-parts',
  'clock/hl-beat.c',
  'clock/hl-scales.c',
  'python/hl-python-code.c',
  'python/hl-python-frames.c',
  'python/hl-python-layout.c',
  'python/hl-python-lines.c',
  'python/hl-python-methods.c',
  'python/hl-python-weave.c',
  'python/hl-remote-memory.c',
  'waits/hl-critical-path.c',
  'waits/hl-holders.c',
  'waits/hl-lanes.c',
  'waits/hl-timesheet.c',
  'waits/hl-wakers.c',
  dependencies: core_dep,
)

# For each processor on which the sampler works, the implementation of arch/hl-arch.h.
sampler_archs = {
  'aarch64': files('arch/hl-arch-aarch64.c'),
  'x86_64': files('arch/hl-arch-x86-64.c'),
}
has_sampler = host_machine.cpu_family() in sampler_archs
sampler_sources += sampler_archs.get(host_machine.cpu_family(), [])
