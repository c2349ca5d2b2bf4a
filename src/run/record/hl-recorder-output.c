/* Chooses among the files of a recording's processes, reads them, and merges them. */

#include "run/record/hl-recorder-output.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "formats/hl-loader.h"
#include "model/hl-merge.h"

/* Returns 0 for a file that is missing. */
static gint64
get_size_bytes (const char *path)
{
  GStatBuf info;

  return g_stat (path, &info) == 0 ? info.st_size : 0;
}

/* Puts the last live profile of each rank that has left no output in the place of that. */
static void
salvage_ranks (const HlRunPlan *plan, HlRunResult *result)
{
  g_autoptr (GPtrArray) saved = hl_run_plan_list_files (plan, HL_PLAN_RANK_LIVE_NAME ".");
  guint n_salvaged = 0;

  for (guint i = 0; i < saved->len; i++)
    {
      const char *pid = (char *) saved->pdata[i] + strlen (plan->rank_live) + 1;
      g_autofree char *output = g_strdup_printf ("%s.%s", plan->output, pid);

      /* Any other name is that of a file that was being written. */
      if (!pid[strspn (pid, G_CSET_DIGITS)] && get_size_bytes (output) == 0)
        n_salvaged += g_rename (saved->pdata[i], output) == 0;
    }
  if (n_salvaged > 0)
    hl_run_result_warn (
        result, NULL,
        ngettext ("%u rank was killed with its recorder, and its profile ends early",
                  "%u ranks were killed with their recorders, and their profiles end early",
                  n_salvaged),
        n_salvaged);
}

static GPtrArray *
list_outputs (const HlRunPlan *plan)
{
  GPtrArray *paths = hl_run_plan_list_files (plan, HL_PLAN_OUTPUT_NAME);

  for (guint i = paths->len; i-- > 0;)
    if (get_size_bytes (paths->pdata[i]) == 0)
      g_ptr_array_remove_index (paths, i);
  /* A recorder that had to be killed leaves only the last live profile. */
  if (paths->len == 0 && plan->live && g_file_test (plan->live, G_FILE_TEST_EXISTS))
    g_ptr_array_add (paths, g_strdup (plan->live));
  return paths;
}

static guint
find_largest (const GPtrArray *paths)
{
  guint largest = 0;

  for (guint i = 1; i < paths->len; i++)
    if (get_size_bytes (paths->pdata[i]) > get_size_bytes (paths->pdata[largest]))
      largest = i;
  return largest;
}

/* Keeps the file of the process that was started or, behind a wrapper, the largest. */
static void
keep_one_output (GPtrArray *paths,
                 const HlRunPlan *plan,
                 const HlBuiltProgram *program,
                 GPid pid,
                 HlRunResult *result)
{
  g_autofree char *own = g_strdup_printf ("%s.%d", plan->output, pid);
  guint n_others = paths->len - 1;
  guint kept;

  if (program->may_be_wrapper || !g_ptr_array_find_with_equal_func (paths, own, g_str_equal, &kept))
    kept = find_largest (paths);
  hl_run_result_warn (result, _ ("The sampler records them all."),
                      ngettext ("The profile leaves out %u other process",
                                "The profile leaves out %u other processes", n_others),
                      n_others);
  g_ptr_array_insert (paths, 0, g_ptr_array_steal_index (paths, kept));
  g_ptr_array_set_size (paths, 1);
}

/* `executable` may be NULL. */
static HlProfile *
load_path (const HlRunPlan *plan, const char *path, const char *executable, GError **error)
{
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);
  /* A server's elapsed time is mostly that of waiting for clients. */
  HlLoadOptions options = { .executable = executable,
                            .source_folders = (const char *const *) plan->source_folders,
                            .prefers_processor_time = hl_run_config_is_for_server (plan->config) };

  return hl_load_file (file, &options, NULL, NULL, error);
}

/* A gmon.out does not name its executable, so each candidate is tried until one fits. */
static HlProfile *
load_output (const HlRunPlan *plan, const char *path, const GPtrArray *executables, GError **error)
{
  HlProfile *profile = NULL;

  if (executables->len == 0)
    return load_path (plan, path, NULL, error);
  for (guint i = 0; i < executables->len && !profile; i++)
    {
      g_clear_error (error);
      profile = load_path (plan, path, executables->pdata[i], error);
    }
  return profile;
}

static HlProfile *
load_and_merge (const HlRunPlan *plan,
                const GPtrArray *paths,
                const GPtrArray *executables,
                GError **error)
{
  g_autoptr (GPtrArray) profiles =
      g_ptr_array_new_with_free_func ((GDestroyNotify) hl_profile_unref);
  g_autofree HlPart *parts = g_new0 (HlPart, paths->len);

  if (paths->len == 1)
    return load_output (plan, paths->pdata[0], executables, error);
  for (guint i = 0; i < paths->len; i++)
    {
      HlProfile *profile = load_output (plan, paths->pdata[i], executables, error);

      if (!profile)
        return NULL;
      g_ptr_array_add (profiles, profile);
      parts[i] = (HlPart){ .name = strrchr (paths->pdata[i], '/') + 1, .profile = profile };
    }
  return hl_merge_profiles (parts, paths->len, error);
}

HlProfile *
hl_recorder_output_load (const HlRunPlan *plan,
                         const HlBuiltProgram *program,
                         GPid pid,
                         HlRunResult *result)
{
  g_autoptr (GPtrArray) paths = NULL;
  g_autoptr (GError) error = NULL;
  HlProfile *profile;

  g_return_val_if_fail (plan != NULL && program != NULL && result != NULL, NULL);

  if (plan->rank_live)
    salvage_ranks (plan, result);
  paths = list_outputs (plan);
  if (paths->len == 0)
    {
      hl_run_result_fail (result, _ ("The terminal may say why."),
                          _ ("The program left no profile"));
      return NULL;
    }
  if (paths->len > 1 && program->setup->recorder->traits & HL_RECORDER_REPEATS_FORKS
      && !*program->setup->launcher)
    keep_one_output (paths, plan, program, pid, result);
  profile = load_and_merge (plan, paths, program->instrumented, &error);
  if (!profile)
    hl_run_result_fail (result, NULL, "%s", error->message);
  return profile;
}

HlProfile *
hl_recorder_output_load_live (const HlRunPlan *plan)
{
  g_return_val_if_fail (plan != NULL && plan->live != NULL, NULL);

  return load_path (plan, plan->live, NULL, NULL);
}
