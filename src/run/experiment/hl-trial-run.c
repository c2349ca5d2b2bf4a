/* Holds the values of a run's steps between its executions, and reads its log when it fails. */

#include "run/experiment/hl-trial-run.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "run/store/hl-finished-run.h"

/* How much of the end of the log is searched for the reason of a failure. */
#define TAIL_BYTES 4096

HlTrialRun *
hl_trial_run_new (HlRunConfig *config, const char *stem, GCancellable *cancellable, GError **error)
{
  g_autofree char *log_path = NULL;
  HlTrialRun *self;
  int log_fd;

  g_return_val_if_fail (config != NULL && stem != NULL, NULL);

  log_path = g_strconcat (stem, ".log", NULL);
  log_fd = open (log_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (log_fd < 0)
    {
      int code = errno;

      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
      hl_run_config_free (config);
      return NULL;
    }
  self = g_new (HlTrialRun, 1);
  *self = (HlTrialRun){ .config = config,
                        .controls = { .terminal_fd = log_fd, .cancellable = cancellable },
                        .path = g_strconcat (stem, ".hotline", NULL),
                        .result = hl_run_result_new (),
                        .test_status = HL_UNKNOWN };
  return self;
}

void
hl_trial_run_free (HlTrialRun *self)
{
  hl_trial_run_close (self);
  close (self->controls.terminal_fd);
  hl_run_result_free (self->result);
  hl_run_config_free (self->config);
  g_free (self->path);
  g_free (self);
}

gboolean
hl_trial_run_start (HlTrialRun *self)
{
  g_return_val_if_fail (self != NULL && self->setup == NULL, FALSE);

  self->setup = hl_run_setup_new (self->config, self->result);
  if (!self->setup || !hl_recorder_probe (self->setup->recorder, self->config, self->result, NULL))
    return FALSE;
  self->scratch =
      hl_scratch_new (self->setup, self->setup->n_repeats > 1, &self->controls, self->result);
  if (!self->scratch)
    return FALSE;
  self->program = hl_built_program_new (self->setup, self->scratch, &self->controls, self->result);
  if (!self->program)
    return FALSE;
  self->series = hl_series_start (self->program, &self->controls, self->result);
  return !self->result->failure && !self->result->was_interrupted;
}

void
hl_trial_run_store (HlTrialRun *self)
{
  HlFinishedRun finished;

  g_return_if_fail (self != NULL);

  if (self->result->failure || self->result->was_interrupted)
    return;
  finished = (HlFinishedRun){ .series = self->series, .test_status = self->test_status };
  hl_finished_run_store (&finished, self->path, self->result);
}

void
hl_trial_run_close (HlTrialRun *self)
{
  g_return_if_fail (self != NULL);

  g_clear_pointer (&self->series, hl_series_free);
  g_clear_pointer (&self->program, hl_built_program_free);
  g_clear_pointer (&self->scratch, hl_scratch_free);
  g_clear_pointer (&self->setup, hl_run_setup_free);
}

static GStrv
read_last_lines (int log_fd)
{
  char tail[TAIL_BYTES + 1] = "";
  off_t start = MAX (lseek (log_fd, 0, SEEK_END), TAIL_BYTES) - TAIL_BYTES;

  if (pread (log_fd, tail, TAIL_BYTES, start) < 0)
    *tail = '\0';
  return g_strsplit (tail, "\n", -1);
}

/* Hotline's own lines are in bold, and a command that is shown starts with a prompt. */
static gboolean
is_from_command (const char *line)
{
  return *line && *line != '\033' && *line != '$';
}

char *
hl_trial_run_explain_failure (const HlTrialRun *self)
{
  g_auto (GStrv) lines = NULL;
  g_autofree char *text = NULL;
  const char *detail;

  g_return_val_if_fail (self != NULL, NULL);

  if (self->result->was_interrupted)
    return g_strdup (_ ("The run was stopped before its end."));
  if (!self->result->failure)
    return NULL;

  /* Nobody sees the log, so its first error is quoted, or else its last line. */
  detail = self->result->failure->remedy;
  lines = read_last_lines (self->controls.terminal_fd);
  for (GStrv line = lines; *line && !(detail && strstr (detail, "error:")); line++)
    {
      g_strstrip (*line);
      if (is_from_command (*line))
        detail = *line;
    }
  if (detail)
    text = g_strconcat (self->result->failure->text, ". ", detail, NULL);
  else
    text = g_strconcat (self->result->failure->text, ".", NULL);
  return g_utf8_make_valid (text, -1);
}
