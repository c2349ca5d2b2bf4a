/* One loop sends what the user does, and handles the host's messages. */

#include "run/remote/hl-remote-job.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>

#include "model/hl-profile-variant.h"
#include "run/hl-scratch.h"
#include "run/remote/hl-connection.h"
#include "run/remote/hl-remote-input.h"

struct _HlRemoteJob
{
  const HlRunConfig *config;
  const char *id;
  const HlRunControls *controls;
  char *folder;
  guint64 shown[2];    /* bytes of output, and of errors */
  char *told_queue;    /* the last sentence on that; nullable */
  gboolean is_stopped; /* by something other than the controls */

  /* Of the latest connection. */
  HlConnection *connection;
  HlChannel *channel;
  HlRemoteInput *input; /* nullable */
  int file_fd;          /* of the file that is arriving; or -1 */
  int n_pauses;         /* that were passed on */
  gboolean has_sent_stop;
  gboolean is_in_queue;
};

gboolean
hl_remote_check_config (const HlRunConfig *config, HlRunResult *result)
{
  g_return_val_if_fail (config != NULL && result != NULL, FALSE);

  if (*config->host && !hl_connection_is_host_name (config->host))
    hl_run_result_fail (result, _ ("Write it as for ssh, and put any options in ~/.ssh/config."),
                        _ ("“%s” is not the name of a host"), config->host);
  else if (*config->attach)
    hl_run_result_fail (result, NULL, _ ("Only a process on this machine can be attached to"));
  else
    return TRUE;
  result->has_wrong_field = TRUE;
  return FALSE;
}

HlRemoteJob *
hl_remote_job_new (const HlRunConfig *config,
                   const char *id,
                   const HlRunControls *controls,
                   HlRunResult *result)
{
  char *folder = hl_remote_check_config (config, result) ? hl_scratch_make_folder (result) : NULL;
  HlRemoteJob *self;

  if (!folder)
    return NULL;
  self = g_new (HlRemoteJob, 1);
  *self = (HlRemoteJob){
    .config = config, .id = id, .controls = controls, .folder = folder, .file_fd = -1
  };
  return self;
}

/* Returns FALSE if what was written to it is lost. */
static gboolean
close_file (HlRemoteJob *self)
{
  gboolean is_whole = self->file_fd < 0 || close (self->file_fd) == 0;

  self->file_fd = -1;
  return is_whole;
}

void
hl_remote_job_free (HlRemoteJob *self)
{
  close_file (self);
  g_clear_pointer (&self->connection, hl_connection_free);
  if (self->folder)
    hl_host_remove (self->folder);
  g_free (self->folder);
  g_free (self->told_queue);
  g_free (self);
}

static void
show_output (HlRemoteJob *self, const HlMessage *message)
{
  gboolean is_error = message->kind == HL_MESSAGE_ERRORS;
  int fd = self->controls->terminal_fd;
  gsize length;
  const char *text = g_bytes_get_data (message->body, &length);

  if (fd == HL_HOST_OWN_STREAMS)
    fd = is_error ? STDERR_FILENO : STDOUT_FILENO;
  self->shown[is_error] += length;
  /* On this machine, the program would end with the reader of its output. */
  if (fd >= 0 && !hl_host_write_all (fd, text, (gssize) length) && errno == EPIPE
      && !*self->config->slurm)
    self->is_stopped = TRUE;
}

static void
show_progress (HlRemoteJob *self, const HlMessage *message)
{
  g_autoptr (GVariant) progress = hl_message_read_value (message, HL_PROGRESS_TYPE);
  int stage, repeat, n_repeats;

  g_variant_get (progress, HL_PROGRESS_TYPE, &stage, &repeat, &n_repeats);
  hl_run_controls_show_stage (self->controls, stage);
  hl_run_controls_show_repeat (self->controls, repeat);
  hl_run_controls_show_n_repeats (self->controls, n_repeats);
  hl_run_controls_show_waiting (self->controls, NULL);
}

static void
show_live_profile (HlRemoteJob *self, const HlMessage *message)
{
  g_autoptr (GVariant) packed = hl_message_read_value (message, "a{sv}");

  hl_run_controls_show_live_profile (self->controls, hl_profile_decode (packed, NULL));
}

static char *
describe_queue (const char *number, const char *state, const char *reason)
{
  if (g_str_equal (state, "PENDING") && *reason)
    /* Translators: a job's number, and Slurm's word for what it waits for */
    return g_strdup_printf (_ ("Job %s is in the queue (%s)"), number, reason);
  if (g_str_equal (state, "PENDING"))
    return g_strdup_printf (_ ("Job %s is in the queue"), number);
  if (g_str_equal (state, "RUNNING"))
    return g_strdup_printf (_ ("Job %s is running"), number);
  if (!*state)
    return g_strdup_printf (_ ("Slurm does not answer about job %s"), number);
  /* Translators: a job's number, and Slurm's word for its state */
  return g_strdup_printf (_ ("Job %s is in the state %s"), number, state);
}

static void
show_queue (HlRemoteJob *self, const HlMessage *message)
{
  g_autoptr (GVariant) queue = hl_message_read_value (message, HL_QUEUE_TYPE);
  const char *number, *state, *reason;
  g_autofree char *sentence = NULL;

  g_variant_get (queue, "(&s&s&s)", &number, &state, &reason);
  sentence = describe_queue (number, state, reason);
  self->is_in_queue = TRUE;
  hl_run_controls_show_waiting (self->controls, sentence);
  if (g_strcmp0 (sentence, self->told_queue) == 0)
    return;
  hl_host_announce (self->controls->terminal_fd, sentence);
  g_free (self->told_queue);
  self->told_queue = g_steal_pointer (&sentence);
}

static char *
dup_text (const HlMessage *message)
{
  gsize length;
  const char *text = g_bytes_get_data (message->body, &length);

  return length > 0 ? g_strndup (text, length) : g_strdup ("");
}

/* The host chooses the name, but not the folder. */
static gboolean
open_file (HlRemoteJob *self, const HlMessage *message)
{
  g_autofree char *name = g_strdelimit (dup_text (message), "/", '_');
  g_autofree char *path = g_build_filename (self->folder, name, NULL);

  if (!close_file (self))
    return FALSE;
  hl_run_controls_show_waiting (self->controls, _ ("Fetching from the host…"));
  self->file_fd = open (path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  return self->file_fd >= 0;
}

/* Returns FALSE, with errno, if a file cannot be written. */
static gboolean
take_message (HlRemoteJob *self, const HlMessage *message)
{
  gsize length;
  const char *data = g_bytes_get_data (message->body, &length);

  switch (message->kind)
    {
    case HL_MESSAGE_OUTPUT:
    case HL_MESSAGE_ERRORS:
      show_output (self, message);
      return TRUE;
    case HL_MESSAGE_INPUT_TAKEN:
      if (self->input)
        hl_remote_input_note_taken (self->input);
      return TRUE;
    case HL_MESSAGE_PROGRESS:
      show_progress (self, message);
      return TRUE;
    case HL_MESSAGE_LIVE:
      show_live_profile (self, message);
      return TRUE;
    case HL_MESSAGE_QUEUE:
      show_queue (self, message);
      return TRUE;
    case HL_MESSAGE_FILE:
      return open_file (self, message);
    case HL_MESSAGE_DATA:
      return hl_host_write_all (self->file_fd, data, (gssize) length);
    case HL_MESSAGE_END:
      return close_file (self);
    default:
      return TRUE;
    }
}

/* A run that needs its connection ends when its window does. */
static gboolean
is_stopped (const HlRemoteJob *self)
{
  return self->is_stopped || hl_run_controls_is_stopped (self->controls)
         || (hl_run_controls_is_left (self->controls) && !*self->config->slurm);
}

static void
send_wishes (HlRemoteJob *self)
{
  GPollFD input = { .fd = self->input ? hl_remote_input_get_fd (self->input) : -1,
                    .events = G_IO_IN };

  for (; self->n_pauses < hl_run_controls_get_pause_toggles (self->controls); self->n_pauses++)
    hl_channel_send (self->channel, HL_MESSAGE_PAUSE, NULL, 0);
  if (is_stopped (self) && !self->has_sent_stop)
    {
      hl_channel_send (self->channel, HL_MESSAGE_STOP, NULL, 0);
      self->has_sent_stop = TRUE;
    }
  hl_channel_exchange (self->channel, &input, 1);
  if (input.revents && !hl_remote_input_pass_on (self->input, self->channel))
    self->is_stopped = TRUE;
}

static HlRemoteEnding
converse (HlRemoteJob *self, HlJobPatience patience, HlRunResult *result)
{
  g_auto (HlMessage) message = { 0 };

  while (!hl_channel_is_lost (self->channel))
    {
      gboolean leaves = patience == HL_JOB_LEAVE || hl_run_controls_is_left (self->controls);

      if (leaves && self->is_in_queue && self->file_fd < 0 && !is_stopped (self))
        return HL_REMOTE_LEFT;
      send_wishes (self);
      while (hl_channel_receive (self->channel, &message))
        {
          g_autofree char *refusal =
              message.kind == HL_MESSAGE_REFUSED ? dup_text (&message) : NULL;

          if (refusal)
            {
              hl_run_result_fail (result, NULL, "%s", refusal);
              return HL_REMOTE_REFUSED;
            }
          if (!take_message (self, &message))
            {
              hl_run_result_fail (result, NULL, _ ("The run could not be stored: %s"),
                                  g_strerror (errno));
              return HL_REMOTE_LOST;
            }
          if (message.kind == HL_MESSAGE_END)
            return HL_REMOTE_ANSWERED;
        }
    }
  hl_run_result_fail (result, NULL, _ ("The connection to %s was lost"),
                      *self->config->host ? self->config->host : "Slurm");
  return HL_REMOTE_LOST;
}

static gboolean
connect_anew (HlRemoteJob *self, HlRunResult *result)
{
  const char *host = self->config->host;
  g_autofree char *status = g_strdup_printf (_ ("Connecting to %s…"), *host ? host : "Slurm");

  close_file (self);
  g_clear_pointer (&self->connection, hl_connection_free);
  hl_run_controls_show_waiting (self->controls, status);
  self->connection = hl_connection_open (host, self->controls, result);
  self->channel = self->connection ? hl_connection_get_channel (self->connection) : NULL;
  self->has_sent_stop = FALSE;
  self->is_in_queue = FALSE;
  return self->connection != NULL;
}

HlRemoteEnding
hl_remote_job_follow (HlRemoteJob *self,
                      const HlRemoteOrder *order,
                      HlJobPatience patience,
                      HlRunResult *result)
{
  HlRemoteEnding ending;

  if (!connect_anew (self, result))
    return HL_REMOTE_UNREACHED;
  self->is_stopped |= patience == HL_JOB_STOP;
  if (order)
    hl_channel_send_value (self->channel, HL_MESSAGE_ORDER, hl_remote_order_encode (order));
  else
    hl_channel_send_value (
        self->channel, HL_MESSAGE_COLLECT,
        g_variant_new (HL_COLLECT_TYPE, self->id, self->shown[0], self->shown[1]));
  if (order && order->streams.has_input && !*self->config->slurm)
    self->input = hl_remote_input_new (self->controls->terminal_fd);
  ending = converse (self, patience, result);
  g_clear_pointer (&self->input, hl_remote_input_free);
  return ending;
}

const char *
hl_remote_job_get_folder (const HlRemoteJob *self)
{
  return self->folder;
}

char *
hl_remote_job_steal_folder (HlRemoteJob *self)
{
  return g_steal_pointer (&self->folder);
}

void
hl_remote_job_release (HlRemoteJob *self)
{
  hl_channel_send (self->channel, HL_MESSAGE_RECEIVED, NULL, 0);
}
