/* Passes a report through its file, and puts what went wrong into words. */

#include "run/server/hl-load-report.h"

#include <glib/gi18n.h>

#define MAX_QUOTED_LINES 3

gboolean
hl_load_report_write (const HlLoadReport *self, const char *path)
{
  g_return_val_if_fail (self != NULL && path != NULL, FALSE);

  return g_file_set_contents_full (path, (const char *) self, sizeof *self,
                                   G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

gboolean
hl_load_report_read (HlLoadReport *self, const char *path)
{
  g_return_val_if_fail (self != NULL && path != NULL, FALSE);

  g_autofree char *bytes = NULL;
  gsize length;

  if (!g_file_get_contents (path, &bytes, &length, NULL) || length != sizeof *self)
    return FALSE;
  memcpy (self, bytes, length);
  self->last_output[sizeof self->last_output - 1] = '\0';
  return TRUE;
}

/* Returns a sentence with the last lines of the load's output, or NULL if it had none. */
static char *
quote_output (const HlLoadReport *self)
{
  g_autofree char *valid = g_utf8_make_valid (self->last_output, -1);
  g_auto (GStrv) lines = g_strsplit_set (valid, "\r\n", -1);
  g_autoptr (GString) last = g_string_new (NULL);

  for (guint i = g_strv_length (lines), n = 0; i-- > 0 && n < MAX_QUOTED_LINES;)
    if (*g_strstrip (lines[i]))
      {
        g_string_prepend (last, n++ > 0 ? " " : "");
        g_string_prepend (last, lines[i]);
      }
  for (char *at = last->str; *at; at++)
    if (g_ascii_iscntrl (*at))
      *at = ' ';
  return last->len > 0 ? g_strdup_printf (_ ("Its output ends with “%s”."), last->str) : NULL;
}

static void
fail_for_load (const HlLoadReport *self, HlRunResult *result)
{
  const char *remedy = self->has_listened ? NULL
                                          : _ ("The server was not listening on any socket yet. If "
                                               "it needs longer, have the command wait for it.");
  int status = (int) self->load_status;

  if (status < 0)
    /* Translators: a signal's number and name */
    hl_run_result_fail (result, remedy, _ ("The load command was ended by signal %d (%s)"), -status,
                        g_strsignal (-status));
  else
    hl_run_result_fail (result, remedy, _ ("The load command failed with exit status %d"), status);
  result->failure->quote = quote_output (self);
}

gint64
hl_load_report_judge (const HlLoadReport *self, HlRunResult *result)
{
  g_return_val_if_fail (self != NULL && result != NULL, HL_UNKNOWN);

  if (self->was_server_killed)
    hl_run_result_warn (result, _ ("Have it end at SIGTERM."),
                        _ ("The server did not end when it was asked to, and was killed"));
  if (self->ending == HL_LOAD_STOPPED)
    return -SIGINT;
  /* A load fails in turn when its server does, so the server's failure is the one to tell. */
  if (self->server_status != 0)
    {
      hl_run_result_fail_for_status (result, self->server_status);
      return self->server_status;
    }
  if (self->ending == HL_LOAD_ENDED)
    {
      if (self->load_status != 0)
        fail_for_load (self, result);
      return self->load_status;
    }

  if (self->ending == HL_LOAD_LOST_DAEMON)
    hl_run_result_fail (result,
                        _ ("Keep it in the foreground, or record with the sampler or perf."),
                        _ ("The server went into the background, where the recorder lost it"));
  else if (self->ending == HL_LOAD_OUTLASTED)
    hl_run_result_fail (result, NULL, _ ("The server ended before the load command did"));
  else
    hl_run_result_fail (result, _ ("With a load command, the program must run until it is ended."),
                        _ ("The server ended before the load command could start"));
  return EXIT_FAILURE;
}
