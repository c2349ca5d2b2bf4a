/* The helpers talk through files in the job's folder, and through Slurm's signals. */

#include "run/remote/hl-serve-batch.h"

#include <fcntl.h>
#include <glib/gi18n.h>

#include "run/record/hl-recorder-support.h"
#include "run/remote/hl-leftovers.h"
#include "run/remote/hl-remote-answer.h"
#include "run/remote/hl-served-work.h"
#include "run/remote/hl-slurm.h"

#define NUMBER_NAME "slurm-job"
#define STARTED_MARK "started"

#define TICK_US 100000
/* Each question costs the cluster's controller time, so they get rarer while nothing changes. */
#define FIRST_PAUSE_US (G_TIME_SPAN_SECOND / 2)
#define LONGEST_PAUSE_US (30 * G_TIME_SPAN_SECOND)
/* Cancelling has srun kill the recorders, so an interrupted job first has this long to end. */
#define PATIENCE_US (15 * G_TIME_SPAN_SECOND)

static const char *const stream_names[] = { "output", "errors" };

typedef struct
{
  const HlServedJob *job;
  HlChannel *channel;
  char *number;
  HlSlurmState state;
  guint64 shown[2];
  gint64 pause_us;
  gint64 next_query_us;
  gint64 cancel_us; /* when to cancel it; 0 until it is stopped */
  gboolean has_seen_start;
} Follower;

void
hl_serve_batch_submit (const HlServedJob *job)
{
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  g_auto (HlRemoteRoots) roots = { 0 };
  g_autoptr (HlRunConfig) config = hl_remote_adopt_config (job->order, HL_AFTER, &roots, result);
  /* A mistake should not have to wait in the queue to be found. */
  g_autoptr (HlRunSetup) setup = config ? hl_run_setup_new (config, result) : NULL;
  g_autofree char *helper = setup ? hl_recorder_find_helper ("hotline-remote", result) : NULL;
  g_autofree char *output = hl_served_job_dup_path (job, stream_names[0]);
  g_autofree char *errors = hl_served_job_dup_path (job, stream_names[1]);
  g_autofree char *path = hl_served_job_dup_path (job, NUMBER_NAME);
  g_autofree char *number = NULL;
  g_autoptr (GError) error = NULL;

  if (helper)
    number = hl_slurm_submit (
        &(HlSlurmRequest){ .argv = (const char *[]){ helper, job->folder, NULL },
                           .folder = setup->folder,
                           .options = job->order->sides[HL_AFTER].config->slurm_options,
                           .output = output,
                           .errors = errors },
        result);
  if (number && !hl_host_write_file (path, number, 0600, &error))
    {
      hl_slurm_cancel (number);
      hl_run_result_fail (result, NULL, "%s", error->message);
    }
  if (result->failure)
    hl_served_job_give_up (job, result);
}

/* Returns whether all of the file has been sent. */
static gboolean
send_stream (Follower *self, guint stream)
{
  /* NFS shows what another machine has added to a file when that is opened anew. */
  g_autofree char *path = hl_served_job_dup_path (self->job, stream_names[stream]);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  char buffer[HL_CHANNEL_CHUNK_BYTES];
  gssize n = 1;

  if (fd < 0)
    return TRUE;
  while (!hl_channel_is_congested (self->channel) && !hl_channel_is_lost (self->channel)
         && (n = pread (fd, buffer, sizeof buffer, (off_t) self->shown[stream])) > 0)
    {
      hl_channel_send (self->channel, stream == 0 ? HL_MESSAGE_OUTPUT : HL_MESSAGE_ERRORS, buffer,
                       n);
      self->shown[stream] += n;
    }
  close (fd);
  return n <= 0 || hl_channel_is_lost (self->channel);
}

static gboolean
send_streams (Follower *self)
{
  gboolean has_sent_output = send_stream (self, 0);

  return send_stream (self, 1) && has_sent_output;
}

static void
query (Follower *self)
{
  g_autofree char *old = g_strdup (self->state.name);
  g_autofree char *number = g_strndup (self->number, strcspn (self->number, ";"));

  hl_slurm_query (self->number, &self->state);
  if (g_strcmp0 (old, self->state.name) != 0 || self->cancel_us != 0)
    self->pause_us = FIRST_PAUSE_US;
  self->next_query_us = g_get_monotonic_time () + self->pause_us;
  self->pause_us = MIN (self->pause_us * 3 / 2, LONGEST_PAUSE_US);
  if (!hl_slurm_state_has_ended (&self->state))
    hl_channel_send_value (self->channel, HL_MESSAGE_QUEUE,
                           g_variant_new (HL_QUEUE_TYPE, number,
                                          self->state.name ? self->state.name : "",
                                          self->state.reason ? self->state.reason : ""));
}

static void
stop (Follower *self)
{
  if (self->cancel_us != 0)
    return;
  self->cancel_us = g_get_monotonic_time ();
  self->next_query_us = 0;
  if (hl_served_job_has_mark (self->job, STARTED_MARK))
    {
      hl_slurm_interrupt (self->number);
      self->cancel_us += PATIENCE_US;
    }
}

/* Returns FALSE once there is no more to follow. */
static gboolean
follow_on (Follower *self)
{
  gboolean is_lost = hl_channel_is_lost (self->channel);
  g_auto (HlMessage) message = { 0 };

  /* After Stop, it is for Slurm to say that nothing runs any more. */
  if (self->cancel_us == 0 && hl_remote_answer_exists (self->job->answer_folder))
    return FALSE;
  while (hl_channel_receive (self->channel, &message))
    if (message.kind == HL_MESSAGE_STOP)
      stop (self);
  if (is_lost && self->job->order->is_proof)
    stop (self);
  if (self->cancel_us != 0 && g_get_monotonic_time () >= self->cancel_us)
    {
      hl_slurm_cancel (self->number);
      self->cancel_us = g_get_monotonic_time () + PATIENCE_US;
    }
  if (!self->has_seen_start && hl_served_job_has_mark (self->job, STARTED_MARK))
    {
      self->has_seen_start = TRUE;
      self->next_query_us = 0;
    }
  if (g_get_monotonic_time () >= self->next_query_us)
    query (self);
  return !hl_slurm_state_has_ended (&self->state) && (!is_lost || self->cancel_us != 0);
}

static void
give_up (const Follower *self)
{
  g_autoptr (HlRunResult) result = hl_run_result_new ();

  result->was_interrupted = self->cancel_us != 0;
  if (!self->number)
    hl_run_result_fail (result, NULL, _ ("The job was never submitted"));
  else if (!hl_served_job_has_mark (self->job, STARTED_MARK)
           && g_str_equal (self->state.name, "CANCELLED"))
    hl_run_result_fail (result, NULL, _ ("Job %s was cancelled before it started"), self->number);
  else
    hl_run_result_fail (result,
                        _ ("The nodes must share your home folder and Hotline with the host."),
                        /* Translators: a job's number, and Slurm's word for its state */
                        _ ("Job %s ended (%s) and stored nothing"), self->number,
                        *self->state.name ? self->state.name : _ ("unknown"));
  hl_served_job_give_up (self->job, result);
}

void
hl_serve_batch_follow (const HlServedJob *job, HlChannel *channel, const guint64 shown[2])
{
  g_autofree char *path = hl_served_job_dup_path (job, NUMBER_NAME);
  Follower self = {
    .job = job, .channel = channel, .shown = { shown[0], shown[1] }, .pause_us = FIRST_PAUSE_US
  };

  /* The helper that lost its connection may still be waiting for sbatch. */
  while (job->lock_fd < 0 && !g_file_test (path, G_FILE_TEST_EXISTS)
         && !hl_remote_answer_exists (job->answer_folder) && hl_served_job_is_tended (job))
    g_usleep (TICK_US);
  g_file_get_contents (path, &self.number, NULL, NULL);
  while (self.number && follow_on (&self))
    {
      send_streams (&self);
      hl_channel_exchange (channel, NULL, 0);
    }
  if (!self.number || hl_slurm_state_has_ended (&self.state))
    give_up (&self);
  while (!send_streams (&self))
    hl_channel_exchange (channel, NULL, 0);
  hl_slurm_state_clear (&self.state);
  g_free (self.number);
}

int
hl_serve_batch_work (const char *folder)
{
  g_autoptr (HlServedJob) job = hl_served_job_open (folder);
  HlServedWork *work;

  /* With --array among the user's options, Slurm starts this more than once. */
  if (!job || !hl_served_job_set_mark (job, STARTED_MARK))
    return EXIT_FAILURE;
  hl_leftovers_adopt ();
  work = hl_served_work_start (job, NULL);
  while (hl_served_work_tend (work))
    g_usleep (TICK_US);
  if (hl_served_work_finish (work))
    hl_leftovers_end ();
  return EXIT_SUCCESS;
}
