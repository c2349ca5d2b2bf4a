/* Puts the result of a run into lines on standard error, and into an exit status. */

#include "cli/hl-cli-recording.h"

#include <glib/gi18n.h>

#include "cli/hl-cli-sharing.h"
#include "run/prove/hl-run-figure.h"

/* A shell's status for a program that a signal ended is this plus the signal's number. */
#define SIGNAL_STATUS_BASE 128

static void
tell_problem (const HlRunProblem *problem)
{
  g_autofree char *option =
      problem->ignore_rule.key ? hl_ignore_rule_dup_option (&problem->ignore_rule) : NULL;
  g_autofree char *advice =
      /* Translators: an option, with its value */
      option ? g_strdup_printf (_ ("If that varies by right, add %s"), option) : NULL;
  const char *sentences[] = { problem->quote, problem->remedy, advice };
  g_autoptr (GString) rest = g_string_new (NULL);

  /* A problem with a path is a compiler's error, which the compiler has printed already. */
  if (problem->path)
    return;
  for (guint i = 0; i < G_N_ELEMENTS (sentences); i++)
    if (sentences[i])
      g_string_append_printf (rest, "%s %s", rest->len ? "" : ".", sentences[i]);
  hl_cli_tell ("%s%s", problem->text, rest->str);
}

static void
tell_result (const HlRunResult *result)
{
  const HlRunFacts *facts =
      result->profile ? hl_profile_get_run_facts (result->profile) : hl_run_facts_get_none ();
  const GArray *repeats = facts->repeats;
  g_autofree char *figure = NULL;

  for (guint i = 0; i < result->problems->len; i++)
    tell_problem (result->problems->pdata[i]);
  if (result->failure)
    tell_problem (result->failure);
  if (!result->profile || !result->path || repeats->len == 0)
    return;
  hl_cli_tell_notes (result->profile);
  figure = hl_run_figure_dup (facts);
  hl_cli_tell (/* Translators: a count, a figure such as "319 ms elapsed", and where it is stored */
               ngettext ("Recorded %u run (%s) in %s", "Recorded %u runs (%s on average) in %s",
                         repeats->len),
               repeats->len, figure ? figure : _ ("not measured"), result->path);
}

HlExitStatus
hl_cli_end_recording (const HlRunConfig *config,
                      const HlRunResult *result,
                      const char *output,
                      gboolean with_private)
{
  if (result->path && !hl_cli_finish_recording (result->profile, output, with_private))
    return HL_EXIT_FAILURE;
  tell_result (result);
  if (result->is_on_host && !result->failure)
    return hl_cli_complain (HL_EXIT_SUCCESS, _ ("“hotline-cli collect” fetches the run later"));
  if (result->has_wrong_field)
    return HL_EXIT_USAGE;
  if (result->status == HL_UNKNOWN || (result->status == 0 && !result->path))
    return HL_EXIT_FAILURE;
  if (result->was_interrupted && result->path && (*config->stop_after || *config->attach))
    return HL_EXIT_SUCCESS;
  return result->status < 0 ? SIGNAL_STATUS_BASE - result->status : result->status;
}
