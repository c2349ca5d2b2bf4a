/* While the work has its own thread, this one passes messages to and from it. */

#include "run/remote/hl-serve-direct.h"

#include <glib/gi18n.h>

#include "model/hl-profile-variant.h"
#include "run/remote/hl-leftovers.h"
#include "run/remote/hl-remote-answer.h"
#include "run/remote/hl-served-streams.h"
#include "run/remote/hl-served-work.h"

#define RECLAIMED_MARK "reclaimed"
/* A larger live profile would hold up the program's output. */
#define MAX_LIVE_BYTES (8 << 20)

static void
take_messages (HlChannel *channel,
               HlServedWork *work,
               HlServedStreams *streams,
               HlRunProgress *progress,
               gboolean is_typed)
{
  g_auto (HlMessage) message = { 0 };

  while (hl_channel_receive (channel, &message))
    if (message.kind == HL_MESSAGE_STOP)
      hl_served_work_stop (work, FALSE);
    else if (message.kind == HL_MESSAGE_PAUSE)
      g_atomic_int_inc (&progress->pause_toggles);
    else if (message.kind == HL_MESSAGE_INPUT)
      {
        hl_served_streams_add_input (streams, message.body);
        g_atomic_int_set (&progress->was_typed_to, is_typed);
      }
}

/* `told` is the progress that was last sent, and may point to NULL. */
static void
tell_progress (HlChannel *channel, HlRunProgress *progress, GVariant **told)
{
  g_autoptr (GVariant) now = g_variant_ref_sink (g_variant_new (
      HL_PROGRESS_TYPE, g_atomic_int_get (&progress->stage), g_atomic_int_get (&progress->repeat),
      g_atomic_int_get (&progress->n_repeats)));
  g_autoptr (HlProfile) live = g_atomic_pointer_exchange (&progress->live, NULL);
  g_autoptr (GVariant) packed = NULL;

  if (!*told || !g_variant_equal (*told, now))
    {
      hl_channel_send_value (channel, HL_MESSAGE_PROGRESS, now);
      g_clear_pointer (told, g_variant_unref);
      *told = g_steal_pointer (&now);
    }
  if (live && !hl_channel_is_congested (channel))
    packed = g_variant_ref_sink (hl_profile_encode (live));
  if (packed && g_variant_get_size (packed) <= MAX_LIVE_BYTES)
    hl_channel_send_value (channel, HL_MESSAGE_LIVE, packed);
}

/* `reason` may be NULL. */
static void
give_up (const HlServedJob *job, const char *reason)
{
  g_autoptr (HlRunResult) result = hl_run_result_new ();

  hl_run_result_fail (result, NULL, "%s",
                      reason ? reason : _ ("The work on the host ended before it was stored"));
  hl_served_job_give_up (job, result);
}

void
hl_serve_direct (const HlServedJob *job, HlChannel *channel)
{
  const HlRemoteOrder *order = job->order;
  g_autoptr (GError) error = NULL;
  g_autoptr (HlServedStreams) streams = hl_served_streams_new (&order->streams, channel, &error);
  g_autoptr (GVariant) told = NULL;
  HlRunProgress progress = { 0 };
  HlServedWork *work;

  if (!streams)
    {
      give_up (job, error->message);
      return;
    }
  work = hl_served_work_start (job, order->is_watched ? &progress : NULL);
  while (hl_served_work_tend (work))
    {
      /* A line that has gone silent must not hold the program up by its output. */
      if (hl_served_job_has_mark (job, RECLAIMED_MARK))
        hl_channel_abandon (channel);
      take_messages (channel, work, streams, &progress, order->streams.is_input_terminal);
      if (hl_channel_is_lost (channel))
        hl_served_work_stop (work, TRUE);
      if (order->is_watched)
        tell_progress (channel, &progress, &told);
      hl_served_streams_exchange (streams);
    }
  if (hl_served_work_finish (work))
    hl_leftovers_end ();
  hl_served_streams_flush (streams);
  g_clear_pointer (&progress.live, hl_profile_unref);
  give_up (job, NULL);
}

void
hl_serve_direct_reclaim (const HlServedJob *job, HlChannel *channel)
{
  hl_served_job_set_mark (job, RECLAIMED_MARK);
  while (!hl_remote_answer_exists (job->answer_folder) && hl_served_job_is_tended (job))
    {
      if (hl_channel_is_lost (channel))
        return;
      hl_channel_exchange (channel, NULL, 0);
    }
  give_up (job, NULL);
}
