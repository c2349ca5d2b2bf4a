#include "cli/hl-cli.h"

#include <glib/gi18n.h>
#include <signal.h>

#include "base/hl-output-file.h"
#include "cli/hl-cli-sharing.h"
#include "model/hl-record.h"
#include "present/hl-present.h"
#include "run/hl-runner.h"
#include "run/project/hl-project.h"
#include "run/record/hl-recorder.h"

#define SIGNAL_STATUS_BASE 128

/* Each sets the field of a configuration that has its name, unless it names another. */
static const struct
{
  const char *name;
  const char *key;
  const char *help;
  const char *value; /* NULL for a switch */
} fields[] = {
  { "with", "recorder", N_ ("The recorder; the sampler by default"), N_ ("RECORDER") },
  { "preset", NULL, N_ ("What perf or Callgrind is to count"), N_ ("NAME") },
  { "repeat", "repeats", N_ ("Run the program N times"), "N" },
  { "build", NULL, N_ ("Your build command, to run first"), N_ ("COMMAND") },
  { "flags", NULL, N_ ("More compiler flags, for a private copy of that build"), N_ ("FLAGS") },
  { "static", "link-static", N_ ("Link statically in that copy") },
  { "remarks", NULL, N_ ("Keep what the compiler says of loops in that copy") },
  { "input", NULL, N_ ("A file for standard input"), N_ ("FILE") },
  { "launcher", NULL, N_ ("Record each rank that this starts, as in “mpirun -n 4”"),
    N_ ("COMMAND") },
  { "attach", NULL, N_ ("Record a running process, until Ctrl+C"), N_ ("PID") },
  { "paused", "start-paused", N_ ("Record only once the program calls hotline_resume()") },
  { "stop-after", NULL, N_ ("Interrupt the program after this long"), N_ ("SECONDS") },
  { "check-files", NULL, N_ ("Take these files as the result, in place of the output"),
    N_ ("FILES") },
  { "tolerance", NULL, N_ ("How far numbers in the result may differ, as in 1e-6"), N_ ("SHARE") },
  { "ignore", NULL, N_ ("Leave the lines that match out of the result"), N_ ("REGEX") },
  { "ignore-files", NULL, N_ ("Leave these written files out of the result, as in “*.log”"),
    N_ ("FILES") },
  { "test", NULL, N_ ("A command that must succeed, in place of comparing results"),
    N_ ("COMMAND") },
};

static gboolean
set_field (const char *option, const char *value, gpointer config, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    if (g_str_equal (option + strlen ("--"), fields[i].name))
      hl_run_config_set (config, fields[i].key ? fields[i].key : fields[i].name,
                         value ? value : "yes");
  return TRUE;
}

HlRunConfig *
hl_cli_parse_run (char **arguments, const char *summary, const GOptionEntry *entries)
{
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("-- COMMAND…"));
  g_autoptr (HlRunConfig) config = hl_run_config_new ();
  GOptionGroup *group = g_option_group_new ("", "", "", config, NULL);
  g_auto (GStrv) words = g_strdupv (arguments);
  g_autofree char *folder = g_get_current_dir ();
  g_autofree char *rest = NULL;
  g_autoptr (GError) error = NULL;
  char **command;

  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_add_entries (group, entries);
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    g_option_group_add_entries (
        group,
        (GOptionEntry[]){ { fields[i].name, 0,
                            fields[i].value ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
                            G_OPTION_ARG_CALLBACK, set_field, fields[i].help, fields[i].value },
                          G_OPTION_ENTRY_NULL });
  g_option_context_set_main_group (context, group);
  g_option_context_set_summary (context, summary);
  g_option_context_set_strict_posix (context, TRUE);
  if (!g_option_context_parse_strv (context, &words, &error))
    {
      hl_cli_complain (HL_EXIT_USAGE, "%s", error->message);
      return NULL;
    }

  command = words + 1 + (g_strcmp0 (words[1], "--") == 0);
  if (!*command == !*config->attach)
    {
      hl_cli_complain (HL_EXIT_USAGE, _ ("Usage: %s [OPTION…] %s"), g_get_prgname (),
                       _ ("-- COMMAND…"));
      return NULL;
    }
  rest = *command ? hl_run_join_words ((const char *const *) command + 1) : NULL;
  hl_run_config_set (config, "program", *command);
  hl_run_config_set (config, "arguments", rest);
  hl_run_config_set (config, "folder", folder);
  return g_steal_pointer (&config);
}

static void
tell_problem (const HlRunProblem *problem)
{
  g_autofree char *option =
      problem->ignoring.key ? hl_ignoring_dup_option (&problem->ignoring) : NULL;
  g_autofree char *advice =
      /* Translators: an option, with its value */
      option ? g_strdup_printf (_ ("If that varies by right, add %s"), option) : NULL;
  const char *sentences[] = { problem->quote, problem->remedy, advice };
  g_autoptr (GString) rest = g_string_new (NULL);

  /* The compiler has said it already. */
  if (problem->path)
    return;
  for (guint i = 0; i < G_N_ELEMENTS (sentences); i++)
    if (sentences[i])
      g_string_append_printf (rest, "%s %s", rest->len ? "" : ".", sentences[i]);
  hl_cli_complain (HL_EXIT_SUCCESS, "%s%s", problem->text, rest->str);
}

static void
tell_result (const HlRunResult *result)
{
  const HlRunFacts *facts =
      result->profile ? hl_profile_get_run_facts (result->profile) : hl_run_facts_get_none ();
  const GArray *repeats = facts->repeats;
  g_autofree char *wall = NULL;

  g_ptr_array_foreach (result->problems, (GFunc) (GCallback) tell_problem, NULL);
  if (result->failure)
    tell_problem (result->failure);
  if (!result->profile || !result->path || repeats->len == 0)
    return;
  hl_cli_tell_notes (result->profile);
  wall = hl_present_cost (hl_run_facts_get_typical (facts)->wall_ns, HL_UNIT_NANOSECONDS, FALSE);
  hl_cli_complain (
      HL_EXIT_SUCCESS,
      /* Translators: a count, the length of a run, and where it is stored */
      ngettext ("Recorded %u run of %s in %s", "Recorded %u runs of about %s in %s", repeats->len),
      repeats->len, wall, result->path);
}

static int was_signalled;

/* The keys reach the program as well, and are for it to act on. A handler, unlike SIG_IGN, is not
 * inherited. */
static void
pass_key (int number)
{
  g_atomic_int_set (&was_signalled, TRUE);
}

HlExitStatus
hl_cli_record (char **arguments)
{
  g_autofree char *output = NULL;
  gboolean with_private = FALSE;
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
      N_ ("The file to write; without one, the run goes into the program’s history"),
      "OUT.hotline" },
    { "with-private", 0, 0, G_OPTION_ARG_NONE, &with_private, HL_WITH_PRIVATE_HELP },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (HlRunConfig) config =
      hl_cli_parse_run (arguments, _ ("Runs a command, and stores its profile."), entries);
  g_autoptr (HlRunResult) result = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *target = NULL;
  g_autofree char *folder = NULL;

  if (!config)
    return HL_EXIT_USAGE;
  if (!hl_recorder_find (config->recorder))
    return hl_cli_complain (HL_EXIT_USAGE, _ ("There is no recorder “%s”"), config->recorder);
  if (g_strcmp0 (output, "-") == 0)
    return hl_cli_complain (HL_EXIT_USAGE, _ ("A .hotline file needs a name"));
  if (with_private && !output)
    return hl_cli_complain (HL_EXIT_USAGE, _ ("--with-private needs --output"));
  if (output && !(target = hl_output_file_resolve (output, &error)))
    return hl_cli_complain (HL_EXIT_FAILURE, "%s", error->message);
  if (target && access (folder = g_path_get_dirname (target), W_OK) != 0)
    return hl_cli_complain (HL_EXIT_FAILURE, _ ("Cannot write %s"), output);
  if (!output)
    hl_project_save_if_new (config);

  signal (SIGINT, pass_key);
  signal (SIGQUIT, pass_key);
  result = hl_runner_run (
      &(HlRunRequest){ config, HL_HOST_OWN_STREAMS, output, .was_signalled = &was_signalled },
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
