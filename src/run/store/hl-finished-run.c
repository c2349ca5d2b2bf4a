/* Gathers the facts of a run and a snapshot of its program, and writes them with its profiles. */

#include "config.h"

#include "run/store/hl-finished-run.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/hl-output-file.h"
#include "formats/hl-run-file.h"
#include "run/project/hl-user-settings.h"
#include "run/store/hl-run-saving.h"
#include "run/store/hl-snapshot.h"

gboolean
hl_finished_run_check_output (const char *output, HlRunResult *result)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HlRunFacts) facts = NULL;
  g_autofree char *target = NULL;
  GStatBuf info;

  g_return_val_if_fail (output != NULL && result != NULL, FALSE);

  target = hl_output_file_resolve (output, &error);
  if (!target)
    return hl_run_result_fail (result, NULL, "%s", error->message);
  if (g_str_has_suffix (target, ".hotline") || g_stat (target, &info) != 0 || info.st_size == 0)
    return TRUE;
  facts = hl_run_file_read_facts (target, NULL);
  if (!facts)
    return hl_run_result_fail (result, _ ("Choose another name, or delete it first."),
                               _ ("“%s” is no stored run, so it is not replaced"), output);
  return TRUE;
}

/* Takes `text`, which may be NULL. Facts have NULL in place of an empty text. */
static char *
strip_or_drop (char *text)
{
  if (text && *g_strstrip (text))
    return text;
  g_free (text);
  return NULL;
}

static char *
dup_revision (const char *folder)
{
  static const char *const argv[] = {
    "git",     "--no-optional-locks", "-c", "core.fsmonitor=false", "describe", "--always",
    "--dirty", "--exclude=*",         NULL
  };
  gboolean has_succeeded;
  g_autofree char *revision = hl_host_ask (folder, argv, &has_succeeded, NULL);

  return has_succeeded ? g_steal_pointer (&revision) : NULL;
}

/* Returns NULL if the baseline's version is no longer kept. */
static GStrv
list_changed (const HlVersion *version, const HlStoredRun *baseline, const char *folder)
{
  g_autoptr (HlRunVersion) old = hl_run_version_load (baseline->path);
  g_autoptr (GArray) changes = old ? hl_version_compare (old->version, version) : NULL;
  g_autoptr (GHashTable) left_behind =
      changes ? hl_run_version_list_left_behind (old, baseline->facts, changes, NULL) : NULL;

  return changes ? hl_version_name_changes (changes, folder, left_behind) : NULL;
}

static void
add_what_ran (HlRunFacts *facts, const HlFinishedRun *run)
{
  const HlBuiltProgram *program = run->series->program;
  const HlProfile *profile = run->series->first.profile;

  hl_run_facts_set_config (facts, program->setup->config);
  facts->id = g_uuid_string_random ();
  facts->baseline_id = run->baseline ? g_strdup (run->baseline->facts->id) : NULL;
  facts->written_by = g_strdup ("Hotline " HL_VERSION);
  facts->revision = strip_or_drop (dup_revision (program->setup->folder));
  facts->compiler_flags = strip_or_drop (hl_snapshot_dup_compiler_flags (program->path));
  facts->metric = strip_or_drop (g_strdup (profile->metrics[profile->default_metric].name));
  facts->started_us = run->series->started_us;
  if (run->version && run->baseline)
    facts->changed = list_changed (run->version->version, run->baseline, program->setup->folder);
}

static void
add_what_it_gave (HlRunFacts *facts, const HlFinishedRun *run)
{
  const HlMismatch *mismatch = run->series->mismatch;

  g_array_append_vals (facts->repeats, run->series->repeats->data, run->series->repeats->len);
  hl_outcome_add_to_facts (run->series->first.outcome, facts);
  facts->interruption = g_strdup (run->series->first.interruption);
  facts->test_status = run->test_status;
  if (mismatch)
    {
      facts->varying = g_strdupv (mismatch->varying);
      facts->unlike_wall_ns = mismatch->wall_ns;
      facts->unlike_status = mismatch->status;
    }
}

static void
add_warnings (HlRunFacts *facts, const GPtrArray *problems)
{
  for (guint i = 0; i < problems->len; i++)
    {
      const HlRunProblem *problem = problems->pdata[i];
      HlRunWarning warning = { .text = g_strdup (problem->text),
                               .remedy = g_strdup (problem->remedy) };

      g_array_append_val (facts->warnings, warning);
    }
}

static HlRecord *
make_record (const HlFinishedRun *run, const GPtrArray *problems)
{
  const HlSeries *series = run->series;
  const HlRunSetup *setup = series->program->setup;
  HlRecord *record = hl_record_new (hl_run_facts_new ());
  g_autoptr (HlContext) context = hl_user_settings_load_context (NULL, NULL);
  g_autoptr (HlCallGraph) graph = hl_call_graph_new (series->first.profile, NULL, context, NULL);

  add_what_ran (record->facts, run);
  add_what_it_gave (record->facts, run);
  add_warnings (record->facts, problems);
  for (guint i = 0; i < series->profiles->len; i++)
    g_ptr_array_add (record->profiles, g_variant_ref (series->profiles->pdata[i]));
  hl_snapshot_add_sources (record, series->first.profile, setup->folder, series->started_us);
  hl_snapshot_add_code (record, graph, *setup->config->remarks ? setup->folder : NULL);
  return record;
}

/* A file that was asked for by name is for sharing, and has the texts of its result beside it only
 * if a tolerance needs them. */
static gboolean
needs_texts_when_shared (const HlRunFacts *facts)
{
  return *facts->config->tolerance != '\0';
}

/* Returns the stored run's profile. */
static HlProfile *
write_files (const HlRecord *record,
             const HlOutcome *outcome,
             const char *path,
             gboolean is_for_owner,
             GError **error)
{
  g_autofree char *target = hl_output_file_resolve (path, error);
  g_autoptr (HlRunFacts) replaced = NULL;
  g_autoptr (HlProfile) profile = NULL;

  if (!target)
    return NULL;
  replaced = hl_run_file_read_facts (target, NULL);
  profile = hl_run_save_new (target, record, is_for_owner, error);
  if (!profile)
    return NULL;
  if (is_for_owner || needs_texts_when_shared (record->facts))
    {
      if (!hl_outcome_save_texts (outcome, path, error))
        return NULL;
    }
  else if (replaced && needs_texts_when_shared (replaced))
    {
      /* Only texts that the replaced run left may go: otherwise such a file is the user's. */
      hl_outcome_remove_texts (path);
    }
  return g_steal_pointer (&profile);
}

gboolean
hl_finished_run_fail (HlRunResult *result, const GError *error)
{
  g_return_val_if_fail (result != NULL, FALSE);

  g_clear_pointer (&result->failure, hl_run_problem_free);
  return hl_run_result_fail (result, NULL, _ ("The run could not be stored: %s"),
                             error ? error->message : "");
}

gboolean
hl_finished_run_save (const HlRecord *record,
                      const HlOutcome *outcome,
                      const char *output,
                      gboolean is_for_owner,
                      HlRunResult *result)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;

  g_return_val_if_fail (record != NULL && outcome != NULL, FALSE);
  g_return_val_if_fail (result != NULL && result->profile == NULL, FALSE);

  path = output ? g_strdup (output) : hl_history_reserve (record->facts->config, &error);
  if (path)
    result->profile = write_files (record, outcome, path, !output || is_for_owner, &error);
  if (!result->profile)
    return hl_finished_run_fail (result, error);
  result->path = g_steal_pointer (&path);
  return TRUE;
}

void
hl_finished_run_store (const HlFinishedRun *self, const char *output, HlRunResult *result)
{
  g_autoptr (HlRecord) record = NULL;
  g_autoptr (GError) error = NULL;
  const HlExecution *first;

  g_return_if_fail (self != NULL && self->series != NULL);
  g_return_if_fail (result != NULL && result->profile == NULL);

  first = &self->series->first;
  record = make_record (self, result->problems);
  if (!hl_finished_run_save (record, first->outcome, output, self->is_for_owner, result))
    {
      result->profile = hl_profile_ref (first->profile);
      return;
    }

  if (self->version && !first->interruption
      && !hl_run_version_save (self->version, result->path, &error))
    hl_run_result_warn (result, NULL, _ ("This version is not kept for a proof: %s"),
                        error->message);
  if (self->baseline)
    result->baseline_path = g_strdup (self->baseline->path);
}
