#include "run/record/hl-recorder.h"

#include "base/hl-sandbox.h"
#include "symbols/elf/hl-binary.h"

const HlRecorder *const hl_recorders[] = {
  &hl_sampler_recorder, &hl_perf_recorder,      &hl_gprof_recorder,    &hl_callgrind_recorder,
  &hl_gcov_recorder,    &hl_heaptrack_recorder, &hl_cprofile_recorder, NULL,
};

const HlRecorder *
hl_recorder_find (const char *name)
{
  for (guint i = 0; hl_recorders[i]; i++)
    if (g_str_equal (hl_recorders[i]->name, name))
      return hl_recorders[i];
  return NULL;
}

const HlRecorder *
hl_recorder_suggest (const char *program)
{
  g_autoptr (HlRunConfig) config = hl_run_config_new ();
  g_autoptr (HlRunResult) result = hl_run_result_new ();

  if (hl_program_is_python (program))
    return &hl_cprofile_recorder;
  if (hl_program_inspect (program) & HL_PROGRAM_INSTRUMENTED)
    return &hl_gprof_recorder;
  if (hl_recorders[0]->probe (config, result, NULL))
    return hl_recorders[0];
  return hl_program_inspect (program) ? &hl_callgrind_recorder : &hl_gprof_recorder;
}

HlProgramTraits
hl_program_inspect (const char *path)
{
  g_autoptr (HlBinary) binary = NULL;
  HlProgramTraits traits = HL_PROGRAM_NATIVE;

  if (!hl_sandbox_test_file (path, G_FILE_TEST_IS_EXECUTABLE)
      || !(binary = hl_binary_open (path, NULL, NULL)))
    return 0;
  if (hl_binary_has_debug_info (binary))
    traits |= HL_PROGRAM_HAS_LINES;
  if (hl_binary_uses_gprof (binary))
    traits |= HL_PROGRAM_INSTRUMENTED;
  return traits;
}
