/* The ticket here and the job's folder on the host both last until the run is safely stored. */

#include "run/remote/hl-remote-run.h"

#include <glib/gi18n.h>
#include <sys/ioctl.h>

#include "formats/hl-run-file.h"
#include "run/remote/hl-remote-answer.h"
#include "run/remote/hl-remote-job.h"
#include "run/remote/hl-ticket.h"
#include "run/store/hl-finished-run.h"
#include "symbols/hl-source-file.h"

/* A connection that breaks again and again is left for the user to take up later. */
#define MAX_RECONNECTIONS 3

char *
hl_remote_dup_command_line (const HlRunConfig *config, HlRunResult *result)
{
  const char *parts[] = { config->launcher, config->program, config->arguments };
  GString *line;

  if (!hl_remote_check_config (config, result))
    return NULL;
  line = g_string_new (config->host);
  g_string_append (line, "$");
  if (*config->slurm)
    g_string_append_printf (line, " sbatch %s …", config->slurm_options);
  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    if (*parts[i])
      g_string_append_printf (line, " %s", parts[i]);
  return g_string_free (line, FALSE);
}

/* Whoever has edited a file here may well think that the edit has run. */
static void
warn_of_other_sources (const HlRecord *record, const HlRemoteRoots *roots, HlRunResult *result)
{
  for (guint i = 0; i < record->sources->len; i++)
    {
      const HlStoredSource *source = record->sources->pdata[i];
      g_autofree char *path = hl_remote_move_path (source->path, roots->there, roots->here);
      g_autoptr (GBytes) text = g_path_is_absolute (path) ? hl_source_file_read (path, NULL) : NULL;

      if (text && !g_bytes_equal (text, source->text))
        {
          hl_run_result_warn (result, _ ("Hotline copies no files to the host."),
                              _ ("%s is not the same here as the file that ran"), path);
          return;
        }
    }
}

/* Returns the run's baseline here, which may be another than it had on the host; or NULL. */
static HlStoredRun *
choose_baseline (HlRunFacts *facts, const HlOutcome *outcome, gboolean is_in_history)
{
  HlStoredRun *baseline = is_in_history ? hl_history_find_baseline (facts->config, outcome) : NULL;
  const char *id = baseline ? baseline->facts->id : NULL;

  if (g_strcmp0 (id, facts->baseline_id) != 0)
    {
      g_free (facts->baseline_id);
      facts->baseline_id = g_strdup (id);
      g_clear_pointer (&facts->changed, g_strfreev);
    }
  return baseline;
}

/* Returns FALSE if the host has a run that is not stored here. */
static gboolean
store (const char *folder, const HlTicket *ticket, HlRunResult *result)
{
  g_autofree char *path = g_build_filename (folder, HL_REMOTE_SIDE_NAME (HL_AFTER), NULL);
  g_auto (HlRemoteAnswer) answer = { 0 };
  g_autoptr (HlRecord) received = NULL;
  g_autoptr (HlRecord) record = NULL;
  g_autoptr (HlOutcome) outcome = NULL;
  g_autoptr (HlStoredRun) baseline = NULL;
  g_autoptr (GError) error = NULL;

  if (!hl_remote_answer_read (&answer, result, folder))
    return FALSE;
  if (!answer.has_profiles)
    return TRUE;
  received = hl_run_file_read_alone (path, &error);
  outcome = received ? hl_outcome_new_from_facts (received->facts) : NULL;
  if (outcome)
    hl_outcome_load_texts (outcome, path);
  if (!outcome || !outcome->output.text)
    return hl_finished_run_fail (result, error);

  record = hl_record_copy (received);
  hl_remote_restore_config (record->facts->config, ticket->config);
  baseline = choose_baseline (record->facts, outcome, ticket->output == NULL);
  if (!hl_finished_run_save (record, outcome, ticket->output, FALSE, result))
    return FALSE;
  if (baseline)
    result->baseline_path = g_strdup (baseline->path);
  if (answer.has_version && !ticket->output)
    hl_run_version_note_elsewhere (result->path);
  if (*ticket->config->host)
    warn_of_other_sources (record, &answer.roots, result);
  return TRUE;
}

/* `order` is NULL for a run that was ordered earlier. */
static HlRemoteEnding
follow (HlRemoteJob *job,
        const HlRemoteOrder *order,
        HlJobPatience patience,
        const HlRunControls *controls,
        HlRunResult *result)
{
  HlRemoteEnding ending = hl_remote_job_follow (job, order, patience, result);

  for (int i = 0; i < MAX_RECONNECTIONS && ending == HL_REMOTE_LOST; i++)
    {
      g_autoptr (HlRunResult) again = hl_run_result_new ();

      hl_host_announce (controls->terminal_fd, result->failure->text);
      ending = hl_remote_job_follow (job, NULL, patience, again);
      if (ending == HL_REMOTE_UNREACHED)
        return HL_REMOTE_LOST;
      hl_run_problem_free (result->failure);
      result->failure = g_steal_pointer (&again->failure);
    }
  return ending;
}

static void
see_through (HlTicket *ticket,
             const HlRemoteOrder *order,
             HlJobPatience patience,
             const HlRunControls *controls,
             HlRunResult *result)
{
  g_autoptr (HlRemoteJob) job = hl_remote_job_new (ticket->config, ticket->id, controls, result);
  HlRemoteEnding ending =
      job ? follow (job, order, patience, controls, result) : HL_REMOTE_UNREACHED;
  gboolean is_stored =
      ending == HL_REMOTE_ANSWERED && store (hl_remote_job_get_folder (job), ticket, result);

  if (is_stored)
    hl_remote_job_release (job);
  if (is_stored || ending == HL_REMOTE_REFUSED || (ending == HL_REMOTE_UNREACHED && order))
    {
      hl_ticket_remove (ticket);
      return;
    }
  result->is_on_host = TRUE;
  if (result->failure && !result->failure->remedy)
    result->failure->remedy = g_strdup (
        _ ("The host keeps what was recorded. Fetch it with Collect, or “hotline-cli collect”."));
}

static void
warn_of_unread_input (const HlRunConfig *config, const HlRunControls *controls, HlRunResult *result)
{
  int n_waiting = 0;

  if (*config->slurm && !*config->input && controls->terminal_fd == HL_HOST_OWN_STREAMS
      && !isatty (STDIN_FILENO) && ioctl (STDIN_FILENO, FIONREAD, &n_waiting) == 0 && n_waiting > 0)
    hl_run_result_warn (result, _ ("Name a file with --input."),
                        _ ("A batch job does not get the standard input"));
}

void
hl_remote_run (const HlRunRequest *request, const HlRunControls *controls, HlRunResult *result)
{
  g_autoptr (HlRemoteOrder) order = NULL;
  g_autoptr (HlTicket) ticket = NULL;
  g_autoptr (GError) error = NULL;

  if (request->ticket)
    ticket = hl_ticket_take (request->ticket);
  else
    {
      g_autofree char *line = hl_remote_dup_command_line (request->config, result);

      if (!line || (request->output && !hl_finished_run_check_output (request->output, result)))
        return;
      if (controls->terminal_fd >= 0)
        hl_host_announce (controls->terminal_fd, line);
      warn_of_unread_input (request->config, controls, result);
      order = hl_remote_order_new_for_run (request->config, controls);
      ticket = hl_ticket_create (order->id, request->config, request->output, &error);
    }
  if (!ticket)
    hl_run_result_fail (result, NULL, "%s",
                        error ? error->message : _ ("That run is being collected elsewhere"));
  /* Something else may have taken the file's name since the run was ordered. */
  else if (order || !ticket->output || hl_finished_run_check_output (ticket->output, result))
    see_through (ticket, order, request->patience, controls, result);
}
