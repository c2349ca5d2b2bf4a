/* The command "record": runs a program under a recorder, and exits as the program did. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>
#include <signal.h>

#include "base/hl-output-file.h"
#include "cli/hl-cli-sharing.h"
#include "model/record/hl-record.h"
#include "run/hl-runner.h"
#include "run/project/hl-project.h"
#include "run/prove/hl-run-figure.h"
#include "run/record/hl-recorder.h"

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

static int was_signalled;

/* Ctrl+C and Ctrl+\ reach the program as well, and are for it to act on. We outlive them with a
 * handler because the program would inherit SIG_IGN. */
static void
note_signal (int number)
{
  g_atomic_int_set (&was_signalled, TRUE);
}

/* A run can take hours, so a file that cannot be written is refused before it starts. */
static gboolean
check_output (const char *output)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *target = hl_output_file_resolve (output, &error);
  g_autofree char *folder = NULL;

  if (!target)
    {
      hl_cli_tell ("%s", error->message);
      return FALSE;
    }
  folder = g_path_get_dirname (target);
  if (access (folder, W_OK) != 0)
    {
      hl_cli_tell (_ ("Cannot write %s"), output);
      return FALSE;
    }
  return TRUE;
}

HlExitStatus
hl_cli_record (char **arguments)
{
  g_autofree char *output = NULL;
  gboolean with_private = FALSE;
  const GOptionEntry entries[] = {
    {
        .long_name = "output",
        .short_name = 'o',
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &output,
        .description =
            N_ ("The file to write; without one, the run goes into the program’s history"),
        .arg_description = "OUT.hotline",
    },
    { .long_name = "with-private",
      .arg = G_OPTION_ARG_NONE,
      .arg_data = &with_private,
      .description = HL_WITH_PRIVATE_HELP },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (HlRunConfig) config =
      hl_cli_parse_run (arguments, _ ("Runs a command, and stores its profile."), entries);
  g_autoptr (HlRunResult) result = NULL;

  if (!config)
    return HL_EXIT_USAGE;
  if (!hl_recorder_find (config->recorder))
    return hl_cli_complain (HL_EXIT_USAGE, _ ("There is no recorder “%s”"), config->recorder);
  if (g_strcmp0 (output, "-") == 0)
    return hl_cli_complain (HL_EXIT_USAGE, _ ("A .hotline file needs a name"));
  if (with_private && !output)
    return hl_cli_complain (HL_EXIT_USAGE, _ ("--with-private needs --output"));
  if (output && !check_output (output))
    return HL_EXIT_FAILURE;
  if (!output)
    hl_project_save_if_new (config);

  signal (SIGINT, note_signal);
  signal (SIGQUIT, note_signal);
  result = hl_runner_run (&(HlRunRequest){ .config = config,
                                           .terminal_fd = HL_HOST_OWN_STREAMS,
                                           .output = output,
                                           .was_signalled = &was_signalled },
                          NULL);
  if (result->path && !hl_cli_finish_recording (result->profile, output, with_private))
    return HL_EXIT_FAILURE;
  tell_result (result);
  if (result->has_wrong_field)
    return HL_EXIT_USAGE;
  if (result->status == HL_UNKNOWN || (result->status == 0 && !result->path))
    return HL_EXIT_FAILURE;
  if (result->was_interrupted && result->path && (*config->stop_after || *config->attach))
    return HL_EXIT_SUCCESS;
  return result->status < 0 ? SIGNAL_STATUS_BASE - result->status : result->status;
}
