/* Takes up a new job or an earlier one, sees it to its answer, and delivers that. */

#include "run/remote/hl-serve.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <stdio.h>

#include "run/remote/hl-leftovers.h"
#include "run/remote/hl-serve-batch.h"
#include "run/remote/hl-serve-direct.h"

/* Unlike SIG_IGN, a handler is not passed on to the user's program. */
static void
ignore_signal (int number)
{
}

/* Nothing that this process starts must be able to touch the channel. */
static HlChannel *
take_standard_streams (void)
{
  int read_fd = fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  int write_fd = fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  int null_fd = open ("/dev/null", O_RDWR | O_CLOEXEC);

  if (read_fd < 0 || write_fd < 0 || null_fd < 0)
    return NULL;
  dup2 (null_fd, STDIN_FILENO);
  dup2 (null_fd, STDOUT_FILENO);
  close (null_fd);
  return hl_channel_new (read_fd, write_fd);
}

/* Returns FALSE if the connection is lost first. */
static gboolean
await_message (HlChannel *channel, HlMessage *message)
{
  while (!hl_channel_receive (channel, message))
    {
      if (hl_channel_is_lost (channel))
        return FALSE;
      hl_channel_exchange (channel, NULL, 0);
    }
  return TRUE;
}

static gboolean
is_batch (const HlServedJob *job)
{
  return *job->order->sides[HL_AFTER].config->slurm != '\0';
}

static HlServedJob *
serve_order (HlChannel *channel, const HlMessage *message, GError **error)
{
  HlServedJob *job = hl_served_job_create (message->body, error);

  if (job && is_batch (job))
    {
      hl_serve_batch_submit (job);
      hl_serve_batch_follow (job, channel, (const guint64[]){ 0, 0 });
    }
  else if (job)
    hl_serve_direct (job, channel);
  return job;
}

static HlServedJob *
serve_collection (HlChannel *channel, const HlMessage *message, GError **error)
{
  g_autoptr (GVariant) request = hl_message_read_value (message, HL_COLLECT_TYPE);
  g_autofree char *id = NULL;
  guint64 shown[2];
  HlServedJob *job;

  g_variant_get (request, HL_COLLECT_TYPE, &id, &shown[0], &shown[1]);
  job = hl_served_job_find (id);
  if (!job)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                         _ ("The host has nothing of that run"));
  else if (is_batch (job))
    hl_serve_batch_follow (job, channel, shown);
  else
    hl_serve_direct_reclaim (job, channel);
  return job;
}

static gboolean
send_file (HlChannel *channel, const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  char buffer[HL_CHANNEL_CHUNK_BYTES];
  gssize n;

  if (fd < 0)
    return FALSE;
  hl_channel_send (channel, HL_MESSAGE_FILE, name, strlen (name));
  while ((n = TEMP_FAILURE_RETRY (read (fd, buffer, sizeof buffer))) > 0)
    {
      hl_channel_send (channel, HL_MESSAGE_DATA, buffer, n);
      while (hl_channel_is_congested (channel))
        hl_channel_exchange (channel, NULL, 0);
    }
  close (fd);
  return n == 0;
}

/* Returns whether Hotline has received it. */
static gboolean
deliver (HlChannel *channel, const HlServedJob *job)
{
  g_autoptr (GDir) dir = g_dir_open (job->answer_folder, 0, NULL);
  g_auto (HlMessage) message = { 0 };

  if (!dir || hl_channel_is_lost (channel))
    return FALSE;
  for (const char *name; (name = g_dir_read_name (dir));)
    if (!send_file (channel, job->answer_folder, name))
      return FALSE;
  hl_channel_send (channel, HL_MESSAGE_END, NULL, 0);
  while (await_message (channel, &message))
    if (message.kind == HL_MESSAGE_RECEIVED)
      return TRUE;
  return FALSE;
}

int
hl_serve (void)
{
  g_autoptr (HlChannel) channel = NULL;
  g_autoptr (HlServedJob) job = NULL;
  g_auto (HlMessage) message = { 0 };
  g_autoptr (GError) error = NULL;

  signal (SIGPIPE, ignore_signal);
  signal (SIGQUIT, SIG_DFL);
  if (puts (HL_CHANNEL_GREETING) < 0 || fflush (stdout) != 0)
    return EXIT_FAILURE;
  hl_leftovers_adopt ();
  setsid ();
  channel = take_standard_streams ();
  if (!channel || !await_message (channel, &message))
    return EXIT_FAILURE;

  job = message.kind == HL_MESSAGE_ORDER ? serve_order (channel, &message, &error)
                                         : serve_collection (channel, &message, &error);
  if (!job)
    {
      hl_channel_send (channel, HL_MESSAGE_REFUSED, error->message, strlen (error->message));
      while (await_message (channel, &message))
        continue;
      return EXIT_FAILURE;
    }
  /* Nobody comes back for a proof. */
  if (deliver (channel, job) || job->order->is_proof)
    hl_host_remove (job->folder);
  return EXIT_SUCCESS;
}
