/* Collects the failure and the warnings of a run, as valid UTF-8. */

#include "run/hl-run-result.h"

#include <glib/gi18n.h>

G_GNUC_PRINTF (2, 0)
static HlRunProblem *
problem_new (const char *remedy, const char *format, va_list arguments)
{
  HlRunProblem *problem = g_new0 (HlRunProblem, 1);
  g_autofree char *text = g_strdup_vprintf (format, arguments);

  problem->text = g_utf8_make_valid (text, -1);
  problem->remedy = g_strdup (remedy);
  return problem;
}

void
hl_run_problem_free (HlRunProblem *problem)
{
  g_free (problem->text);
  g_free (problem->remedy);
  g_free (problem->path);
  g_free (problem->quote);
  hl_ignore_rule_clear (&problem->ignore_rule);
  g_free (problem);
}

HlRunResult *
hl_run_result_new (void)
{
  HlRunResult *self = g_new0 (HlRunResult, 1);

  self->problems = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_run_problem_free);
  self->status = HL_UNKNOWN;
  return self;
}

void
hl_run_result_free (HlRunResult *self)
{
  g_clear_pointer (&self->failure, hl_run_problem_free);
  g_free (self->path);
  g_free (self->baseline_path);
  g_clear_pointer (&self->profile, hl_profile_unref);
  g_ptr_array_unref (self->problems);
  g_free (self);
}

gboolean
hl_run_result_fail (HlRunResult *self, const char *remedy, const char *format, ...)
{
  va_list arguments;

  g_return_val_if_fail (self != NULL && format != NULL, FALSE);

  va_start (arguments, format);
  if (!self->failure)
    self->failure = problem_new (remedy, format, arguments);
  va_end (arguments);
  return FALSE;
}

void
hl_run_result_fail_for_status (HlRunResult *self, gint64 status)
{
  if (status < 0)
    /* Translators: a signal's number and name */
    hl_run_result_fail (self, NULL, _ ("The program was ended by signal %d (%s)"), (int) -status,
                        g_strsignal (-status));
  else if (status > 0)
    hl_run_result_fail (self, NULL, _ ("The program failed with exit status %d"), (int) status);
}

HlRunProblem *
hl_run_result_warn (HlRunResult *self, const char *remedy, const char *format, ...)
{
  va_list arguments;
  HlRunProblem *problem;

  g_return_val_if_fail (self != NULL && format != NULL, NULL);

  va_start (arguments, format);
  problem = problem_new (remedy, format, arguments);
  va_end (arguments);
  g_ptr_array_add (self->problems, problem);
  return problem;
}
