/* The heaptrack command is a script that writes among the program's output and then opens a viewer.
 * So its two parts are used directly: the library that records, and the program that adds names.
 */

#include <glib/gi18n.h>
#include <stdlib.h>

#include "run/hl-run-plan.h"
#include "symbols/hl-sandbox.h"

/* Distributions keep the parts in different places, which the script has in variables. */
static char *
find_part (const char *variable, const char *name)
{
  g_autofree char *link = hl_host_find_program ("heaptrack");
  g_autofree char *script = link ? hl_sandbox_resolve (link) : NULL;
  g_autofree char *readable = link ? hl_sandbox_locate (link) : NULL;
  g_autofree char *start = g_strconcat ("\n", variable, "=\"", NULL);
  g_autofree char *text = NULL;
  g_autofree char *path = NULL;
  char *folder;

  if (!script || !g_file_get_contents (readable, &text, NULL, NULL)
      || !(folder = strstr (text, start)))
    return NULL;
  folder += strlen (start);
  *strchrnul (folder, '"') = '\0';
  *strrchr (script, '/') = '\0';
  path = g_build_filename (script, folder, name, NULL);
  return hl_sandbox_test_file (path, G_FILE_TEST_EXISTS) ? hl_sandbox_resolve (path) : NULL;
}

static char *
find_library (void)
{
  return find_part ("LIB_REL_PATH", "libheaptrack_preload.so");
}

static char *
find_interpreter (void)
{
  return find_part ("LIBEXEC_REL_PATH", "heaptrack_interpret");
}

static gboolean
probe (const HlRunConfig *config, HlRunResult *result)
{
  g_autofree char *library = find_library ();
  g_autofree char *interpreter = find_interpreter ();

  return hl_recorder_require ("heaptrack", "heaptrack", result)
         && ((library && interpreter)
             || hl_run_result_fail (result, _ ("Install your distribution’s “heaptrack” package."),
                                    _ ("heaptrack’s library cannot be found")));
}

static gboolean
make_plan (HlRunPlan *plan, HlRunResult *result)
{
  g_autofree char *library = find_library ();
  /* heaptrack puts the number of the process in place of "$$". */
  g_autofree char *output = g_strconcat ("DUMP_HEAPTRACK_OUTPUT=", plan->scratch, "/raw.$$", NULL);

  if (!library || !hl_run_plan_preload (plan, library))
    return hl_run_result_fail (
        result, _ ("Build it for this machine, linked dynamically and without AddressSanitizer."),
        _ ("The program cannot load heaptrack’s library"));
  g_strv_builder_add (plan->environment, output);
  g_strv_builder_addv (plan->argv, (const char **) plan->command);
  return TRUE;
}

static gboolean
collect (const HlRunPlan *plan, HlRunResult *result, GCancellable *cancellable)
{
  g_autofree char *interpreter = find_interpreter ();

  return hl_run_plan_call_companion (plan, "hotline-heaptrack",
                                     (const char *[]){ interpreter, plan->output, NULL }, result);
}

const HlRecorder hl_heaptrack_recorder = {
  .name = "heaptrack",
  .title = "heaptrack",
  .summary = N_ ("Shows where memory is allocated, and what holds it at the peak"),
  .traits = HL_RECORDER_COUNTS,
  .compile_flags = "-g",
  .probe = probe,
  .plan = make_plan,
  .collect = collect,
};
