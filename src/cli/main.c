/* hotline-cli: finds the command and runs it. A new command gets a row here and a file of its own.
 */

#include "config.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <locale.h>
#include <stdio.h>

#include "cli/hl-cli.h"

static const struct
{
  const char *name;
  HlExitStatus (*run) (char **arguments);
  const char *summary;
} commands[] = {
  { .name = "report", .run = hl_cli_report, .summary = N_ ("List the functions, costliest first") },
  { .name = "explain",
    .run = hl_cli_explain,
    .summary = N_ ("Say what stands out, and what to try") },
  { .name = "callers",
    .run = hl_cli_callers,
    .summary = N_ ("List who calls a function, and whom it calls") },
  { .name = "annotate",
    .run = hl_cli_annotate,
    .summary = N_ ("Show a function’s source with the cost of each line") },
  { .name = "disassemble",
    .run = hl_cli_disassemble,
    .summary = N_ ("Show a function’s machine code with its costs") },
  { .name = "loops",
    .run = hl_cli_loops,
    .summary = N_ ("List a function’s loops, and what the compiler made of them") },
  { .name = "threads", .run = hl_cli_threads, .summary = N_ ("List the processes and threads") },
  { .name = "waits", .run = hl_cli_waits, .summary = N_ ("List where threads wait, and for whom") },
  { .name = "export", .run = hl_cli_export, .summary = N_ ("Write a profile in another format") },
  { .name = "targets",
    .run = hl_cli_targets,
    .summary = N_ ("List the programs, benchmarks and tests of a project") },
  { .name = "record",
    .run = hl_cli_record,
    .summary = N_ ("Run a command, and store its profile") },
  { .name = "collect",
    .run = hl_cli_collect,
    .summary = N_ ("Fetch the runs that are still on their hosts") },
  { .name = "info", .run = hl_cli_info, .summary = N_ ("Tell what a stored run ran, and how") },
  { .name = "diff",
    .run = hl_cli_diff,
    .summary = N_ ("Tell whether a program got faster, and kept its result") },
  { .name = "prove",
    .run = hl_cli_prove,
    .summary = N_ ("Time two versions of a project in turns, and leave no trace") },
  { .name = "bisect",
    .run = hl_cli_bisect,
    .summary = N_ ("Find the commit that made a program slower") },
  { .name = "options",
    .run = hl_cli_try_options,
    .summary = N_ ("Find the best of several sets of compiler options") },
  { .name = "scaling",
    .run = hl_cli_scaling,
    .summary = N_ ("Tell how each function scales with the input, threads or ranks") },
};

static HlExitStatus
print_help (FILE *stream, HlExitStatus status)
{
  fprintf (stream, "%s\n\n", _ ("Usage: hotline-cli COMMAND [OPTION…] ARGUMENT…"));
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "  %-12s %s\n", commands[i].name, _ (commands[i].summary));
  fprintf (stream, "\n%s\n", _ ("“hotline-cli COMMAND --help” lists a command’s options."));
  return status;
}

static HlExitStatus
run (char **arguments)
{
  const char *name = arguments[0];

  if (!name)
    return print_help (stderr, HL_EXIT_USAGE);
  if (g_str_equal (name, "--help") || g_str_equal (name, "-h") || g_str_equal (name, "help"))
    return print_help (stdout, HL_EXIT_SUCCESS);
  if (g_str_equal (name, "--version"))
    {
      printf ("hotline-cli %s\n", HL_VERSION);
      return HL_EXIT_SUCCESS;
    }

  /* It is not for people, and so not in the list. */
  if (g_str_equal (name, "serve"))
    return hl_cli_serve (arguments);

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (name, commands[i].name))
      {
        g_autofree char *program = g_strconcat ("hotline-cli ", name, NULL);

        g_set_prgname (program);
        return commands[i].run (arguments);
      }
  return hl_cli_complain (HL_EXIT_USAGE, _ ("There is no command “%s”; --help lists them"), name);
}

int
main (int argc, char **argv)
{
  HlExitStatus status;

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, HL_LOCALE_DIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);

  status = run (argv + 1);
  if (fflush (stdout) != 0 || ferror (stdout))
    return hl_cli_complain (HL_EXIT_FAILURE, _ ("Cannot write the result: %s"), g_strerror (errno));
  return status;
}
