/* On the host, a run or a proof is an ordinary one, with an ordinary history. */

#include "run/remote/hl-served-work.h"

#include <glib/gi18n.h>
#include <signal.h>

#include "formats/hl-run-file.h"
#include "run/hl-runner.h"
#include "run/hl-scratch.h"
#include "run/remote/hl-remote-answer.h"
#include "run/store/hl-finished-run.h"

/* A program that was interrupted has this long to end, before it is asked again. */
#define GRACE_US (2 * G_TIME_SPAN_SECOND)
/* Another job may be about to save the version of one of so many latest runs. */
#define N_SPARED_RUNS 4

struct _HlServedWork
{
  const HlServedJob *job;
  HlRunProgress *progress;
  GCancellable *cancellable;
  GThread *thread;
  gint64 stopped_us; /* 0 until it is stopped */
  int is_cut_off;    /* atomic */
  int has_ended;     /* atomic */
};

static int was_signalled;

static void
note_signal (int number)
{
  g_atomic_int_set (&was_signalled, TRUE);
}

/* `source` is the path beside which the texts of its result lie. It and `record` may be NULL. */
static gboolean
save_side (const HlServedJob *job,
           HlSide side,
           const HlRunFacts *facts,
           const HlRecord *record,
           const char *source,
           HlRunResult *result)
{
  g_autofree char *path = g_build_filename (job->answer_folder, HL_REMOTE_SIDE_NAME (side), NULL);
  g_autoptr (HlOutcome) outcome = source ? hl_outcome_new_from_facts (facts) : NULL;
  g_autoptr (GError) error = NULL;

  if (outcome)
    hl_outcome_load_texts (outcome, source);
  if ((!record || hl_run_file_write (path, record, &error))
      && (!outcome || !outcome->output.text || hl_outcome_save_texts (outcome, path, &error)))
    return TRUE;
  return hl_finished_run_fail (result, error);
}

/* The answers have copies of the runs, so the host needs only those that can be in a proof. */
static void
drop_unprovable_runs (const HlRunConfig *config)
{
  g_autoptr (GPtrArray) runs = hl_history_list (config);

  for (guint i = N_SPARED_RUNS; i < runs->len; i++)
    if (!hl_run_version_exists (((HlStoredRun *) runs->pdata[i])->path))
      hl_history_delete (runs->pdata[i], NULL);
}

static HlRunResult *
record (HlServedWork *self, const HlRunConfig *config, HlRemoteAnswer *answer)
{
  g_autoptr (HlStoredRun) pinned = hl_history_find (config, self->job->order->pinned_id);
  g_autoptr (HlRecord) run = NULL;
  HlRunResult *result;

  hl_history_pin (config, pinned, NULL);
  result = hl_runner_run (&(HlRunRequest){ .config = config,
                                           .terminal_fd = HL_HOST_OWN_STREAMS,
                                           .progress = self->progress,
                                           .was_signalled = &was_signalled },
                          self->cancellable);
  if (!result->path)
    return result;
  run = hl_record_copy (result->profile->record);
  if (run->facts->interruption && g_atomic_int_get (&self->is_cut_off))
    {
      g_free (run->facts->interruption);
      run->facts->interruption = g_strdup (_ ("The run was stopped when the connection was lost."));
      hl_run_result_warn (result, NULL, _ ("The connection was lost, so the profile ends early"));
    }
  answer->has_profiles = save_side (self->job, HL_AFTER, run->facts, run, result->path, result);
  answer->has_version = hl_run_version_exists (result->path);
  if (answer->has_profiles)
    drop_unprovable_runs (config);
  return result;
}

/* Returns NULL after failing the result. */
static HlStoredRun *
find_run (const HlOrderSide *side, const HlRunConfig *config, HlRunResult *result)
{
  HlStoredRun *run = hl_history_find (config, side->run_id);

  if (!run || !hl_run_version_exists (run->path))
    {
      g_clear_pointer (&run, hl_stored_run_free);
      hl_run_result_fail (result, _ ("Compare with a later run, or with a git revision."),
                          _ ("The host has not kept the files of that run"));
      return NULL;
    }
  /* The user adds rules to their own copy of a run. */
  g_free (run->facts->later_ignore);
  g_free (run->facts->later_ignore_files);
  run->facts->later_ignore = g_strdup (config->ignore);
  run->facts->later_ignore_files = g_strdup (config->ignore_files);
  return run;
}

static void
answer_with_proof (const HlServedJob *job,
                   const HlProof *proof,
                   HlRemoteAnswer *answer,
                   HlRunResult *result)
{
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    if (!save_side (job, side, proof->facts[side],
                    proof->profiles[side] ? proof->profiles[side]->record : NULL,
                    proof->paths[side], result))
      return;
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    answer->facts[side] = hl_run_facts_copy (proof->facts[side]);
  answer->has_profiles = proof->profiles[HL_AFTER] != NULL;
  answer->is_sealed = proof->is_sealed;
  answer->n_executions = proof->n_executions;
  answer->quote = g_strdup (proof->quote);
}

static void
prove (HlServedWork *self, const HlRunConfig *config, HlRemoteAnswer *answer, HlRunResult *result)
{
  const HlRemoteOrder *order = self->job->order;
  HlRunControls controls = { .terminal_fd = order->streams.has_input ? HL_HOST_OWN_STREAMS
                                                                     : HL_HOST_NO_STREAMS,
                             .progress = self->progress,
                             .cancellable = self->cancellable };
  HlProofRequest request = { .is_in_place = order->is_in_place,
                             .limits = order->limits,
                             .profiling = order->profiling };
  g_auto (HlRemoteRoots) old_roots = { 0 };
  g_autoptr (HlRunConfig) old = hl_remote_adopt_config (order, HL_BEFORE, &old_roots, result);
  g_autoptr (HlRunSetup) setup = old ? hl_run_setup_new (config, result) : NULL;
  g_autoptr (HlScratch) scratch = setup ? hl_scratch_new (setup, TRUE, &controls, result) : NULL;
  g_autoptr (GPtrArray) runs = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_stored_run_free);
  g_autoptr (HlProof) proof = NULL;

  if (!scratch)
    return;
  request.input = scratch->input;
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      const HlOrderSide *given = &order->sides[side];
      const HlRunConfig *own = side == HL_BEFORE ? old : config;
      HlStoredRun *run = *given->run_id ? find_run (given, own, result) : NULL;

      if (*given->run_id && !run)
        return;
      if (run)
        g_ptr_array_add (runs, run);
      request.sides[side] = (HlProofSide){ .run = run,
                                           .revision = *given->revision ? given->revision : NULL,
                                           .config = run ? NULL : own };
    }
  proof = hl_prove (&request, &controls, result);
  if (proof)
    answer_with_proof (self->job, proof, answer, result);
}

static gpointer
work (gpointer data)
{
  HlServedWork *self = data;
  const HlRemoteOrder *order = self->job->order;
  g_auto (HlRemoteAnswer) answer = { 0 };
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  g_autoptr (HlRunConfig) config = hl_remote_adopt_config (order, HL_AFTER, &answer.roots, result);
  g_autoptr (GError) error = NULL;

  if (config && order->is_proof)
    prove (self, config, &answer, result);
  else if (config)
    {
      hl_run_result_free (result);
      result = record (self, config, &answer);
    }
  if (!hl_remote_answer_write (&answer, result, self->job->answer_folder, &error))
    hl_host_announce (HL_HOST_OWN_STREAMS, error->message);
  g_atomic_int_set (&self->has_ended, TRUE);
  return NULL;
}

HlServedWork *
hl_served_work_start (const HlServedJob *job, HlRunProgress *progress)
{
  static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
  HlServedWork *self = g_new0 (HlServedWork, 1);

  for (guint i = 0; i < G_N_ELEMENTS (signals); i++)
    signal (signals[i], note_signal);
  self->job = job;
  self->progress = progress;
  self->cancellable = g_cancellable_new ();
  self->thread = g_thread_new ("hl-work", work, self);
  return self;
}

gboolean
hl_served_work_tend (HlServedWork *self)
{
  gint64 now_us = g_get_monotonic_time ();

  if (self->stopped_us == 0 && g_atomic_int_get (&was_signalled))
    self->stopped_us = now_us;
  /* A proof has no profile to save. */
  if (self->stopped_us != 0 && (self->job->order->is_proof || now_us - self->stopped_us > GRACE_US))
    g_cancellable_cancel (self->cancellable);
  return !g_atomic_int_get (&self->has_ended);
}

void
hl_served_work_stop (HlServedWork *self, gboolean is_cut_off)
{
  if (g_atomic_int_get (&was_signalled))
    return;
  g_atomic_int_set (&self->is_cut_off, is_cut_off);
  g_atomic_int_set (&was_signalled, TRUE);
  if (!self->job->order->is_proof)
    kill (0, SIGINT);
}

gboolean
hl_served_work_finish (HlServedWork *self)
{
  g_thread_join (self->thread);
  g_object_unref (self->cancellable);
  g_free (self);
  return g_atomic_int_get (&was_signalled);
}
