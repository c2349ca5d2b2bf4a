#include <glib/gi18n.h>

#include "run/hl-run-plan.h"

static const HlPreset presets[] = {
  { "instructions", N_ ("Instructions") },
  { "cache", N_ ("Simulated Caches and Branches") },
  { NULL },
};

static gboolean
probe (const HlRunConfig *config, HlRunResult *result)
{
  return hl_recorder_require ("valgrind", "valgrind", result);
}

static gboolean
make_plan (HlRunPlan *plan, HlRunResult *result)
{
  g_autoptr (GString) output = g_string_new (plan->output);

  g_string_replace (output, "%", "%%", 0);
  g_string_prepend (output, "--callgrind-out-file=");
  g_string_append (output, ".%p");
  g_strv_builder_add_many (plan->argv, "valgrind", "--tool=callgrind", "--quiet", "--vgdb=no",
                           "--trace-children=yes", "--dump-instr=yes", output->str, NULL);
  if (g_str_equal (plan->config->preset, "cache"))
    g_strv_builder_add_many (plan->argv, "--cache-sim=yes", "--branch-sim=yes", NULL);
  if (*plan->config->start_paused)
    g_strv_builder_add (plan->argv, "--instr-atstart=no");
  g_strv_builder_addv (plan->argv, (const char **) plan->command);

  /* Both are for hotline.h. Only Fortran needs the library. */
  g_strv_builder_add (plan->environment, "HOTLINE_CALLGRIND=1");
  hl_run_plan_preload_own (plan);
  return TRUE;
}

const HlRecorder hl_callgrind_recorder = {
  .name = "callgrind",
  .title = "Callgrind",
  .summary = N_ ("Counts instructions exactly, in any program, but runs many times slower"),
  .traits = HL_RECORDER_COUNTS | HL_RECORDER_REPEATS_FORKS | HL_RECORDER_CAN_START_PAUSED,
  /* Valgrind before 3.20 gives up on the DWARF 5 that Clang writes by default. */
  .compile_flags = "-g -gdwarf-4",
  .presets = presets,
  .probe = probe,
  .plan = make_plan,
};
