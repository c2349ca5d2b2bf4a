#include <glib/gi18n.h>

#include "run/hl-recorder.h"

static gboolean
make_plan (HlRunPlan *plan, HlRunResult *result)
{
  g_autofree char *valgrind = hl_host_find_program ("valgrind");
  g_autoptr (GString) output = g_string_new (plan->output);

  if (!valgrind)
    return hl_run_result_fail (result, _ ("Install the “valgrind” package, or record with gprof."),
                               _ ("Callgrind is not installed"));

  g_string_replace (output, "%", "%%", 0);
  g_string_prepend (output, "--callgrind-out-file=");
  g_string_append (output, ".%p");
  g_strv_builder_add_many (plan->argv, valgrind, "--tool=callgrind", "--quiet", "--vgdb=no",
                           "--trace-children=yes", "--dump-instr=yes", output->str, NULL);
  g_strv_builder_addv (plan->argv, (const char **) plan->command);
  return TRUE;
}

const HlRecorder hl_callgrind_recorder = {
  .name = "callgrind",
  .title = "Callgrind",
  .summary = N_ ("Counts instructions exactly, in any program, but runs many times slower"),
  .traits = HL_RECORDER_COUNTS | HL_RECORDER_REPEATS_FORKS,
  /* Valgrind before 3.20 gives up on the DWARF 5 that Clang writes by default. */
  .compile_flags = "-g -gdwarf-4",
  .plan = make_plan,
};
