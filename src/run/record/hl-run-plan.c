#include "run/record/hl-run-plan.h"

#include <glib/gi18n.h>

#include "symbols/elf/hl-binary.h"

static char *
find_companion (const char *name, HlRunResult *result)
{
  char *path = hl_host_find_companion (name);

  if (!path)
    hl_run_result_fail (result, _ ("Install Hotline again."), _ ("Hotline’s “%s” is missing"),
                        name);
  return path;
}

gboolean
hl_run_plan_add_companion (HlRunPlan *plan, const char *name, HlRunResult *result)
{
  g_autofree char *path = find_companion (name, result);

  if (path)
    g_strv_builder_add (plan->argv, path);
  return path != NULL;
}

gboolean
hl_run_plan_call_companion (const HlRunPlan *plan,
                            const char *name,
                            const char *const *arguments,
                            HlRunResult *result)
{
  g_autofree char *path = find_companion (name, result);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;
  g_autofree char *said = NULL;
  g_autofree char *remedy = NULL;
  gboolean has_succeeded;

  if (!path)
    return FALSE;
  g_strv_builder_add (words, path);
  g_strv_builder_addv (words, (const char **) arguments);
  argv = g_strv_builder_end (words);
  said = g_strstrip (hl_host_ask (plan->scratch, (const char *const *) argv, &has_succeeded));
  if (has_succeeded)
    return TRUE;
  remedy = g_utf8_make_valid (strchr (said, '\n') ? strrchr (said, '\n') + 1 : said, -1);
  return hl_run_result_fail (result, remedy, _ ("What was recorded cannot be converted"));
}

/* AddressSanitizer refuses to start behind another library. */
static gboolean
accepts_libraries (const HlRunPlan *plan)
{
  g_autoptr (HlBinary) binary = hl_binary_open (plan->command[0], NULL, NULL);

  if (!binary)
    return !*plan->config->link_static;
  return hl_binary_get_facts (binary)->is_dynamic
         && hl_binary_get_facts (binary)->pointer_size == sizeof (gpointer)
         && !hl_binary_uses_symbol (binary, "__asan_init");
}

gboolean
hl_run_plan_preload (HlRunPlan *plan, const char *const *libraries)
{
  g_auto (GStrv) environment = hl_run_split_words (plan->config->environment);
  const char *others = g_environ_getenv (environment, "LD_PRELOAD");
  g_autofree char *ours = g_strjoinv (":", (char **) libraries);
  g_autofree char *entry = NULL;

  /* The variable has no way to quote its separators. */
  for (; *libraries; libraries++)
    if (strpbrk (*libraries, " :"))
      return FALSE;
  if (!accepts_libraries (plan))
    return FALSE;
  others = others ? others : hl_host_getenv ("LD_PRELOAD");
  entry = g_strconcat ("LD_PRELOAD=", ours, others ? ":" : NULL, others, NULL);
  g_strv_builder_add (plan->environment, entry);
  return TRUE;
}

gboolean
hl_run_plan_preload_own (HlRunPlan *plan)
{
  g_autofree char *library = hl_host_find_companion ("libhotline-preload.so");

  return library && hl_run_plan_preload (plan, (const char *[]){ library, NULL });
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strverscmp (*(char *const *) a, *(char *const *) b);
}

GPtrArray *
hl_run_plan_list_files (const char *folder, const char *prefix)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    if (g_str_has_prefix (name, prefix))
      g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
  g_ptr_array_sort (paths, compare_paths);
  return paths;
}

gboolean
hl_recorder_require (const char *tool, const char *package, HlRunResult *result)
{
  g_autofree char *path = hl_host_find_program (tool);
  g_autofree char *remedy =
      g_strdup_printf (_ ("Install the “%s” package, or record with the sampler."), package);

  return path || hl_run_result_fail (result, remedy, _ ("%s is not installed"), tool);
}

gboolean
hl_recorder_try_command (const char *const *argv, GString *output, GCancellable *cancellable)
{
  HlHostCommand command = { .argv = argv,
                            .folder = "/",
                            .terminal_fd = HL_HOST_NO_STREAMS,
                            .transcript = output,
                            .is_quiet = TRUE };
  g_autoptr (GString) unread = g_string_new (NULL);
  HlHostExit ending;

  g_return_val_if_fail (argv != NULL, FALSE);

  if (!output)
    command.transcript = unread;
  return hl_host_run (&command, &ending, cancellable, NULL) && ending.repeat.status == 0;
}
