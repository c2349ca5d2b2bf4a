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
add_executions (GVariantDict *facts, const char *key, const GArray *executions)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aa{sv}"));

  if (executions->len == 0)
    return;
  for (guint i = 0; i < executions->len; i++)
    g_variant_builder_add_value (&list,
                                 hl_repeat_encode (&g_array_index (executions, HlRepeat, i)));
  g_variant_dict_insert (facts, key, "aa{sv}", &list);
}

static void
add_results (const HlRun *run, GVariantDict *facts)
{
  add_executions (facts, "repeats", run->own.repeats);
  add_executions (facts, "baseline-turns", run->turns[HL_BEFORE]);
  add_executions (facts, "turns", run->turns[HL_AFTER]);
  hl_outcome_encode (run->own.outcome, facts);
  if (run->varying)
    g_variant_dict_insert (facts, "varying", "^aay", run->varying);
  if (run->unlike_wall_ns != HL_UNKNOWN)
    g_variant_dict_insert (facts, "unlike-wall", "x", run->unlike_wall_ns);
  if (run->unlike_status != HL_UNKNOWN)
    g_variant_dict_insert (facts, "unlike-status", "x", run->unlike_status);
}

/* Takes `text`, which may be NULL. */
static void
add_text (GVariantDict *facts, const char *key, char *text)
{
  if (text)
    g_variant_dict_insert_value (
        facts, key, g_variant_new_take_string (g_utf8_make_valid (g_strstrip (text), -1)));
  g_free (text);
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
add_facts (HlRun *run, GVariantDict *facts)
{
  GVariantBuilder problems = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(sms)"));

  hl_run_config_encode (run->config, facts);
  add_text (facts, "id", g_uuid_string_random ());
  add_text (facts, "written-by", g_strdup ("Hotline " HL_VERSION));
  add_text (facts, "revision", dup_revision (run->folder));
  add_text (facts, "compiler-flags", hl_snapshot_dup_compiler_flags (run->program));
  add_text (facts, "metric",
            g_strdup (run->own.first->metrics[run->own.first->default_metric].name));
  add_text (facts, "interruption", g_strdup (run->interruption));
  if (run->baseline)
    add_text (facts, "baseline", g_strdup (hl_run_get_text (run->baseline->facts, "id")));
  g_variant_dict_insert (facts, "started", "x", run->started_us);
  for (guint i = 0; i < run->result->problems->len; i++)
    {
      const HlRunProblem *problem = run->result->problems->pdata[i];
      g_autofree char *text = g_utf8_make_valid (problem->text, -1);

      g_variant_builder_add (&problems, "(sms)", text, problem->remedy);
    }
  g_variant_dict_insert (facts, "problems", "a(sms)", &problems);
  if (run->test_status != HL_UNKNOWN)
    g_variant_dict_insert (facts, "test-status", "x", run->test_status);
}

/* A file that was asked for by name is for sharing, and has the text of its result beside it only
 * if a tolerance needs that. */
static gboolean
is_shared_with_result (GVariant *facts)
{
  g_autoptr (HlRunConfig) config = hl_run_config_decode (facts);

  return *config->tolerance != '\0';
}

static gboolean
write_files (HlRun *run, const char *path, GError **error)
{
  GVariantDict facts = G_VARIANT_DICT_INIT (NULL), data = G_VARIANT_DICT_INIT (NULL);
  g_autofree char *target = hl_output_file_resolve (path, error);
  g_autoptr (GVariant) replaced = target ? hl_run_file_read_facts (target, NULL) : NULL;
  g_autoptr (HlContext) context = hl_user_settings_load_context (NULL, NULL);
  g_autoptr (HlCallGraph) graph = hl_call_graph_new (run->own.first, NULL, context, NULL);

  if (!target)
    return FALSE;
  add_facts (run, &facts);
  add_results (run, &facts);
  g_variant_dict_insert_value (&data, "profiles",
                               g_variant_new_array (G_VARIANT_TYPE_VARDICT,
                                                    (GVariant **) run->own.profiles->pdata,
                                                    run->own.profiles->len));
  hl_snapshot_add_sources (&data, run->own.first, run->folder, run->started_us);
  hl_snapshot_add_code (&data, graph, *run->config->remarks ? run->folder : NULL);
  run->result->profile = hl_run_save_new (target, g_variant_dict_end (&facts),
                                          g_variant_dict_end (&data), !run->request->output, error);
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
