/* The command "record": runs a program under a recorder, and exits as the program did. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>
#include <signal.h>

#include "base/hl-output-file.h"
#include "cli/hl-cli-recording.h"
#include "cli/hl-cli-sharing.h"
#include "run/hl-runner.h"
#include "run/project/hl-project.h"
#include "run/record/hl-recorder.h"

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
  gboolean detaches = FALSE;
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
    { .long_name = "detach",
      .arg = G_OPTION_ARG_NONE,
      .arg_data = &detaches,
      .description = N_ ("Do not wait for the batch job; “collect” fetches its run") },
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
  if (detaches && (!*config->slurm || with_private))
    return hl_cli_complain (HL_EXIT_USAGE,
                            _ ("--detach needs --slurm, and takes no --with-private"));
  if (output && !check_output (output))
    return HL_EXIT_FAILURE;
  if (!output)
    hl_project_save_if_new (config);

  signal (SIGINT, note_signal);
  signal (SIGQUIT, note_signal);
  result = hl_runner_run (&(HlRunRequest){ .config = config,
                                           .terminal_fd = HL_HOST_OWN_STREAMS,
                                           .output = output,
                                           .was_signalled = &was_signalled,
                                           .patience = detaches ? HL_JOB_LEAVE : HL_JOB_WAIT },
                          NULL);
  return hl_cli_end_recording (config, result, output, with_private);
}
