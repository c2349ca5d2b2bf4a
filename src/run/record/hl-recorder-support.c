/* Finds tools and helpers on the host, and puts the failures into words. */

#include "run/record/hl-recorder-support.h"

#include <glib/gi18n.h>

#include "symbols/elf/hl-binary.h"

gboolean
hl_recorder_require (const char *tool, const char *package, HlRunResult *result)
{
  g_autofree char *path = NULL;
  g_autofree char *remedy = NULL;

  g_return_val_if_fail (tool != NULL && package != NULL && result != NULL, FALSE);

  path = hl_host_find_program (tool);
  if (path)
    return TRUE;
  remedy = g_strdup_printf (_ ("Install the “%s” package, or record with the sampler."), package);
  return hl_run_result_fail (result, remedy, _ ("%s is not installed"), tool);
}

char *
hl_recorder_find_helper (const char *name, HlRunResult *result)
{
  char *path = hl_host_find_helper (name);

  if (!path)
    hl_run_result_fail (result, _ ("Install Hotline again."), _ ("Hotline’s “%s” is missing"),
                        name);
  return path;
}

gboolean
hl_recorder_add_helper (HlRunPlan *plan, const char *name, HlRunResult *result)
{
  g_autofree char *path = NULL;

  g_return_val_if_fail (plan != NULL && name != NULL && result != NULL, FALSE);

  path = hl_recorder_find_helper (name, result);
  if (!path)
    return FALSE;
  g_strv_builder_add (plan->argv, path);
  return TRUE;
}

char *
hl_recorder_dup_users_variable (const HlRunPlan *plan, const char *name)
{
  g_auto (GStrv) environment = NULL;
  const char *value;

  g_return_val_if_fail (plan != NULL && name != NULL, NULL);

  environment = hl_words_split (plan->config->environment);
  value = g_environ_getenv (environment, name);
  return g_strdup (value ? value : hl_host_getenv (name));
}

/* A static program has no loader to do the preloading, one of another word size cannot load our
 * libraries, and AddressSanitizer refuses to start behind another library. */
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
hl_recorder_preload (HlRunPlan *plan, const char *const *libraries)
{
  g_autofree char *users = NULL;
  g_autofree char *ours = NULL;
  g_autofree char *all = NULL;

  g_return_val_if_fail (plan != NULL && libraries != NULL, FALSE);

  /* LD_PRELOAD has no way to quote its separators. */
  for (const char *const *library = libraries; *library; library++)
    if (strpbrk (*library, " :"))
      return FALSE;
  if (!accepts_libraries (plan))
    return FALSE;

  users = hl_recorder_dup_users_variable (plan, "LD_PRELOAD");
  ours = g_strjoinv (":", (char **) libraries);
  all = users ? g_strconcat (ours, ":", users, NULL) : g_strdup (ours);
  hl_run_plan_set_variable (plan, "LD_PRELOAD", all);
  return TRUE;
}

gboolean
hl_recorder_preload_own (HlRunPlan *plan)
{
  g_autofree char *library = hl_host_find_helper ("libhotline-preload.so");

  g_return_val_if_fail (plan != NULL, FALSE);

  if (!library)
    return FALSE;
  return hl_recorder_preload (plan, (const char *[]){ library, NULL });
}

gboolean
hl_recorder_call_helper (const HlRunPlan *plan,
                         const char *name,
                         const char *const *arguments,
                         HlRunResult *result)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;
  g_autofree char *path = NULL;
  g_autofree char *output = NULL;
  g_autofree char *last_line = NULL;
  const char *last_break;
  gboolean has_succeeded;

  g_return_val_if_fail (plan != NULL && name != NULL && arguments != NULL && result != NULL, FALSE);

  path = hl_recorder_find_helper (name, result);
  if (!path)
    return FALSE;
  g_strv_builder_add (words, path);
  g_strv_builder_addv (words, (const char **) arguments);
  argv = g_strv_builder_end (words);
  output =
      g_strstrip (hl_host_ask (plan->scratch, (const char *const *) argv, &has_succeeded, NULL));
  if (has_succeeded)
    return TRUE;
  last_break = strrchr (output, '\n');
  last_line = g_utf8_make_valid (last_break ? last_break + 1 : output, -1);
  return hl_run_result_fail (result, last_line, _ ("What was recorded cannot be converted"));
}
