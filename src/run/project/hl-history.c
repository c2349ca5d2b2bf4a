/* Lists a project's stored runs, and chooses a baseline among them.
 *
 * Each run has a numbered folder, which is made before it is filled, so that two processes never
 * choose the same number. */

#include "run/project/hl-history.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/hl-error.h"
#include "formats/hl-run-file.h"
#include "model/record/hl-record.h"
#include "run/check/hl-check.h"
#include "run/host/hl-host.h"
#include "run/project/hl-project.h"
#include "run/store/hl-run-saving.h"

#define RUN_NAME "run.hotline"
#define PIN_NAME "pinned"

static char *
dup_project_path (const HlRunConfig *config, const char *name)
{
  g_autofree char *project = hl_project_dup_folder (config);

  return g_build_filename (project, name, NULL);
}

void
hl_stored_run_free (HlStoredRun *self)
{
  g_free (self->path);
  g_free (self->result_key);
  hl_run_facts_free (self->facts);
  g_free (self);
}

char *
hl_stored_run_dup_title (const HlStoredRun *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  const char *name = self->facts->name;

  return name ? g_strdup (name) : g_strdup_printf (_ ("Run %u"), self->number);
}

static gint64
get_size (const char *path)
{
  GStatBuf info;

  return g_stat (path, &info) == 0 ? info.st_size : 0;
}

/* Takes `path`. */
static HlStoredRun *
read_run (char *path, guint number, const char *pinned_id)
{
  HlStoredRun *self = g_new0 (HlStoredRun, 1);
  HlRunFacts *facts = hl_run_file_read_facts (path, NULL);
  const HlRepeat *typical = facts ? hl_run_facts_get_typical (facts) : NULL;
  g_autofree char *private_path = hl_run_file_dup_private_path (path);
  g_autoptr (HlOutcome) outcome = NULL;

  *self = (HlStoredRun){
    .path = path,
    .number = number,
    .size = get_size (path) + get_size (private_path) + hl_outcome_measure_texts (path),
    .facts = facts ? facts : hl_run_facts_new (),
    .is_readable = facts != NULL,
    .typical = typical ? *typical : HL_UNKNOWN_REPEAT,
  };
  self->n_repeats = self->facts->repeats->len;
  outcome = hl_outcome_new_from_facts (self->facts);
  self->result_key = outcome ? hl_outcome_dup_key (outcome) : g_strdup ("");
  self->is_pinned = pinned_id && g_strcmp0 (pinned_id, self->facts->id) == 0;
  return self;
}

HlStoredRun *
hl_stored_run_read (const char *path)
{
  g_return_val_if_fail (path != NULL, NULL);

  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (folder);

  return read_run (g_strdup (path), g_ascii_strtoull (name, NULL, 10), NULL);
}

static int
compare_latest_first (gconstpointer left, gconstpointer right)
{
  const HlStoredRun *a = *(HlStoredRun *const *) left, *b = *(HlStoredRun *const *) right;

  return (a->number < b->number) - (a->number > b->number);
}

GPtrArray *
hl_history_list (const HlRunConfig *config)
{
  g_return_val_if_fail (config != NULL, NULL);

  g_autofree char *folder = dup_project_path (config, "runs");
  g_autofree char *pin = dup_project_path (config, PIN_NAME);
  g_autofree char *pinned_id = NULL;
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GPtrArray *runs = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_stored_run_free);

  g_file_get_contents (pin, &pinned_id, NULL, NULL);
  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *path = g_build_filename (folder, name, RUN_NAME, NULL);
      HlStoredRun *run;

      if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
        continue;
      run = read_run (g_steal_pointer (&path), g_ascii_strtoull (name, NULL, 10), pinned_id);
      hl_run_separate_private (run->path, run->facts);
      g_ptr_array_add (runs, run);
    }
  g_ptr_array_sort (runs, compare_latest_first);
  return runs;
}

HlStoredRun *
hl_history_find (const HlRunConfig *config, const char *id)
{
  g_return_val_if_fail (config != NULL, NULL);

  g_autoptr (GPtrArray) runs = hl_history_list (config);

  for (guint i = 0; id && i < runs->len; i++)
    if (g_strcmp0 (((HlStoredRun *) runs->pdata[i])->facts->id, id) == 0)
      return g_ptr_array_steal_index (runs, i);
  return NULL;
}

/* How fit a run is to be a new run's baseline. Among the fittest, the latest is taken. */
typedef enum
{
  RANK_UNFIT,
  RANK_FAILED,
  RANK_SUCCEEDED,
  RANK_PINNED,
} Rank;

static Rank
rank_as_baseline (const HlStoredRun *run, const HlRunConfig *config)
{
  if (run->n_repeats == 0)
    return RANK_UNFIT;
  if (run->is_pinned)
    return RANK_PINNED;
  if (run->facts->interruption
      || !hl_run_config_agrees (run->facts->config, config, HL_FIELD_DEFINES_MEASUREMENT))
    return RANK_UNFIT;
  return run->typical.status == 0 ? RANK_SUCCEEDED : RANK_FAILED;
}

/* Returns the position of the latest run with this result, if the program has since given another
 * and now returns to it: it has undone a fault, so the faulty runs are no standard. Otherwise, as
 * when it returns to a newer result and so repeats the fault, this is 0: the latest run of all. */
static guint
find_undone (const GPtrArray *runs, const char *key)
{
  const char *latest = ((HlStoredRun *) runs->pdata[0])->result_key;
  guint found = G_MAXUINT;
  gboolean is_older = FALSE;

  for (guint i = 0; i < runs->len; i++)
    {
      const char *own = ((HlStoredRun *) runs->pdata[i])->result_key;

      if (g_str_equal (own, key))
        {
          found = MIN (found, i);
          is_older = TRUE;
        }
      else if (g_str_equal (own, latest))
        is_older = FALSE;
    }
  return is_older ? found : 0;
}

HlStoredRun *
hl_history_find_baseline (const HlRunConfig *config, const HlOutcome *outcome)
{
  g_return_val_if_fail (config != NULL && outcome != NULL, NULL);

  g_autofree char *key = hl_outcome_dup_key (outcome);
  g_autoptr (GPtrArray) runs = hl_history_list (config);
  g_autoptr (GPtrArray) best = g_ptr_array_new ();
  Rank best_rank = RANK_FAILED;
  guint index;

  for (guint i = 0; i < runs->len; i++)
    {
      Rank rank = rank_as_baseline (runs->pdata[i], config);

      if (rank > best_rank)
        g_ptr_array_set_size (best, 0);
      if (rank >= best_rank)
        g_ptr_array_add (best, runs->pdata[i]);
      best_rank = MAX (best_rank, rank);
    }
  if (best->len == 0 || !g_ptr_array_find (runs, best->pdata[find_undone (best, key)], &index))
    return NULL;
  return g_ptr_array_steal_index (runs, index);
}

HlStoredRun *
hl_history_find_baseline_to_prove (const HlRunConfig *config)
{
  g_return_val_if_fail (config != NULL, NULL);

  g_autoptr (GPtrArray) runs = hl_history_list (config);
  g_autoptr (HlRunConfig) recorded = hl_run_config_copy (config);
  Rank best_rank = RANK_UNFIT;
  guint best = 0;

  for (guint i = 0; i < runs->len; i++)
    {
      const HlStoredRun *run = runs->pdata[i];
      Rank rank;

      hl_run_config_set (recorded, "recorder", run->facts->config->recorder);
      hl_run_config_set (recorded, "preset", run->facts->config->preset);
      rank = rank_as_baseline (run, recorded);
      if (rank > best_rank)
        best = i;
      best_rank = MAX (best_rank, rank);
    }
  return best_rank == RANK_UNFIT ? NULL : g_ptr_array_steal_index (runs, best);
}

HlStoredRun *
hl_history_find_baseline_of (const HlRunConfig *config, const HlRunFacts *facts)
{
  g_return_val_if_fail (config != NULL && facts != NULL, NULL);

  g_autoptr (GPtrArray) runs = hl_history_list (config);
  guint best = G_MAXUINT;

  for (guint i = 0; i < runs->len; i++)
    {
      const HlStoredRun *run = runs->pdata[i];
      const char *id = run->facts->id;

      if (id && g_strcmp0 (id, facts->id) != 0
          && (run->is_pinned || (best == G_MAXUINT && g_strcmp0 (id, facts->baseline_id) == 0)))
        best = i;
    }
  return best == G_MAXUINT ? NULL : g_ptr_array_steal_index (runs, best);
}

char *
hl_history_reserve (const HlRunConfig *config, GError **error)
{
  g_return_val_if_fail (config != NULL, NULL);

  g_autofree char *home = dup_project_path (config, "runs");
  g_autoptr (GPtrArray) runs = hl_history_list (config);

  g_mkdir_with_parents (home, 0700);
  for (guint number = runs->len ? ((HlStoredRun *) runs->pdata[0])->number + 1 : 1;; number++)
    {
      g_autofree char *folder = g_strdup_printf ("%s/%u", home, number);

      if (g_mkdir (folder, 0700) == 0)
        return g_build_filename (folder, RUN_NAME, NULL);
      if (errno != EEXIST)
        {
          hl_error_set_from_errno (error, folder);
          return NULL;
        }
    }
}

gboolean
hl_history_pin (const HlRunConfig *config, const HlStoredRun *run, GError **error)
{
  g_return_val_if_fail (config != NULL, FALSE);

  g_autofree char *pin = dup_project_path (config, PIN_NAME);
  const char *id = run ? run->facts->id : NULL;

  return hl_host_write_file (pin, id ? id : "", 0600, error);
}

gboolean
hl_history_delete (const HlStoredRun *run, GError **error)
{
  g_return_val_if_fail (run != NULL, FALSE);

  g_autofree char *folder = g_path_get_dirname (run->path);

  if (g_remove (run->path) != 0)
    return hl_error_set_from_errno (error, run->path);
  hl_host_remove (folder);
  return TRUE;
}

gboolean
hl_history_ignore (const HlRunConfig *config,
                   const char *path,
                   const HlIgnoreRule *ignore_rule,
                   GError **error)
{
  g_return_val_if_fail (config != NULL && path != NULL && ignore_rule != NULL, FALSE);

  g_autofree char *home = dup_project_path (config, "runs/");

  if (!g_str_has_prefix (path, home))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                   _ ("The run on show is not in this program’s history"));
      return FALSE;
    }
  return hl_check_add_rule (path, ignore_rule, error);
}
