/* Turns the executions of a run into a .hotline file. */

#include "config.h"

#include "run/hl-runner-private.h"

#include <glib/gi18n.h>

#include "base/hl-output-file.h"
#include "formats/hl-run-file.h"
#include "run/project/hl-user-settings.h"
#include "run/store/hl-run-saving.h"
#include "run/store/hl-snapshot.h"

static void
add_results (const HlRun *run, HlRunFacts *facts)
{
  g_array_append_vals (facts->repeats, run->own.repeats->data, run->own.repeats->len);
  g_array_append_vals (facts->baseline_turns, run->turns[HL_BEFORE]->data,
                       run->turns[HL_BEFORE]->len);
  g_array_append_vals (facts->turns, run->turns[HL_AFTER]->data, run->turns[HL_AFTER]->len);
  hl_outcome_add_to_facts (run->own.outcome, facts);
  facts->varying = g_strdupv (run->varying);
  facts->unlike_wall_ns = run->unlike_wall_ns;
  facts->unlike_status = run->unlike_status;
  facts->test_status = run->test_status;
}

/* Takes `text`, which may be NULL. Facts have no empty texts. */
static char *
tidy (char *text)
{
  g_autofree char *owned = text;

  return owned && *g_strstrip (owned) ? g_steal_pointer (&owned) : NULL;
}

static char *
dup_revision (const char *folder)
{
  static const char *const argv[] = {
    "git",     "--no-optional-locks", "-c", "core.fsmonitor=false", "describe", "--always",
    "--dirty", "--exclude=*",         NULL
  };
  gboolean has_succeeded;
  g_autofree char *revision = hl_host_ask (folder, argv, &has_succeeded);

  return has_succeeded ? g_steal_pointer (&revision) : NULL;
}

static void
add_facts (HlRun *run, HlRunFacts *facts)
{
  const HlProfile *profile = run->own.first;

  hl_run_config_free (facts->config);
  facts->config = hl_run_config_copy (run->config);
  facts->has_config = TRUE;
  facts->id = g_uuid_string_random ();
  facts->baseline_id = run->baseline ? g_strdup (run->baseline->facts->id) : NULL;
  facts->written_by = g_strdup ("Hotline " HL_VERSION);
  facts->revision = tidy (dup_revision (run->folder));
  facts->compiler_flags = tidy (hl_snapshot_dup_compiler_flags (run->program));
  facts->metric = tidy (g_strdup (profile->metrics[profile->default_metric].name));
  facts->interruption = g_strdup (run->interruption);
  facts->started_us = run->started_us;
  for (guint i = 0; i < run->result->problems->len; i++)
    {
      const HlRunProblem *problem = run->result->problems->pdata[i];
      HlRunWarning warning = { .text = g_strdup (problem->text),
                               .remedy = g_strdup (problem->remedy) };

      g_array_append_val (facts->warnings, warning);
    }
}

/* A file that was asked for by name is for sharing, and has the text of its result beside it only
 * if a tolerance needs that. */
static gboolean
is_shared_with_result (const HlRunFacts *facts)
{
  return facts && *facts->config->tolerance != '\0';
}

static gboolean
write_files (HlRun *run, const char *path, GError **error)
{
  g_autoptr (HlRecord) record = hl_record_new (hl_run_facts_new ());
  g_autofree char *target = hl_output_file_resolve (path, error);
  g_autoptr (HlRunFacts) replaced = target ? hl_run_file_read_facts (target, NULL) : NULL;
  g_autoptr (HlContext) context = hl_user_settings_load_context (NULL, NULL);
  g_autoptr (HlCallGraph) graph = hl_call_graph_new (run->own.first, NULL, context, NULL);

  if (!target)
    return FALSE;
  add_facts (run, record->facts);
  add_results (run, record->facts);
  for (guint i = 0; i < run->own.profiles->len; i++)
    g_ptr_array_add (record->profiles, g_variant_ref (run->own.profiles->pdata[i]));
  hl_snapshot_add_sources (record, run->own.first, run->folder, run->started_us);
  hl_snapshot_add_code (record, graph, *run->config->remarks ? run->folder : NULL);
  run->result->profile = hl_run_save_new (target, record, !run->request->output, error);
  if (!run->result->profile)
    return FALSE;
  if (!run->request->output || *run->config->tolerance)
    return hl_outcome_save_texts (run->own.outcome, path, error);
  /* Unless the replaced run left it, a file of that name is the user's. */
  if (is_shared_with_result (replaced))
    hl_outcome_remove_texts (path);
  return TRUE;
}

gboolean
hl_run_store (HlRun *run)
{
  HlRunResult *result = run->result;
  g_autoptr (GError) error = NULL;
  g_autofree char *path = run->request->output ? g_strdup (run->request->output)
                                               : hl_history_reserve (run->config, &error);

  if (!path || !write_files (run, path, &error))
    {
      g_clear_pointer (&result->profile, hl_profile_unref);
      result->profile = hl_profile_ref (run->own.first);
      g_clear_pointer (&result->failure, hl_run_problem_free);
      return hl_run_result_fail (result, NULL, _ ("The run could not be stored: %s"),
                                 error ? error->message : "");
    }
  if (!run->request->output && run->program && !run->interruption)
    hl_history_keep_program (run->config, result->profile, run->program);
  result->path = g_steal_pointer (&path);
  result->baseline_path = run->baseline ? g_strdup (run->baseline->path) : NULL;
  return TRUE;
}
