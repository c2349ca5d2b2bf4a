/* The options of every command that runs a program, which fill in a run configuration. */

#include "cli/hl-cli.h"
#include "run/record/hl-recorder.h"
#include "run/server/hl-attachment.h"

#include <glib/gi18n.h>

/* Each option sets one field of the configuration. */
static const struct
{
  const char *name;
  const char *key;   /* the field's; NULL if that is the option's name */
  const char *help;  /* NULL for the recorder's, which lists their names */
  const char *value; /* what --help calls the value; NULL for a switch */
} fields[] = {
  { .name = "with", .key = "recorder", .value = N_ ("RECORDER") },
  { .name = "preset", .help = N_ ("What perf or Callgrind is to count"), .value = N_ ("NAME") },
  { .name = "repeat", .key = "repeats", .help = N_ ("Run the program N times"), .value = "N" },
  { .name = "build", .help = N_ ("Your build command, to run first"), .value = N_ ("COMMAND") },
  { .name = "flags",
    .help = N_ ("More compiler flags, for a private copy of that build"),
    .value = N_ ("FLAGS") },
  { .name = "static", .key = "link-static", .help = N_ ("Link statically in that copy") },
  { .name = "remarks", .help = N_ ("Keep what the compiler says of loops in that copy") },
  { .name = "input", .help = N_ ("A file for standard input"), .value = N_ ("FILE") },
  { .name = "launcher",
    .help = N_ ("Record each rank that this starts, as in “mpirun -n 4”"),
    .value = N_ ("COMMAND") },
  { .name = "host",
    .help = N_ ("Build and run on that machine, by way of ssh"),
    .value = N_ ("HOST") },
  { .name = "host-folder",
    .help = N_ ("The folder there, if it has another path than the current one"),
    .value = N_ ("FOLDER") },
  { .name = "slurm", .help = N_ ("Submit it as a batch job, here or on the host") },
  { .name = "slurm-options",
    .help = N_ ("Likewise, with these options for sbatch, as in “-n 4 -t 10”"),
    .value = N_ ("OPTIONS") },
  { .name = "attach",
    .help = N_ ("Record a running process, until Ctrl+C or the end of --load"),
    .value = N_ ("PID") },
  { .name = "load",
    .help = N_ ("Record a server while this command gives it work"),
    .value = N_ ("COMMAND") },
  { .name = "paused",
    .key = "start-paused",
    .help = N_ ("Record only once the program calls hotline_resume()") },
  { .name = "stop-after",
    .help = N_ ("Interrupt the program after this long"),
    .value = N_ ("SECONDS") },
  { .name = "check-files",
    .help = N_ ("Take these files as the result, in place of the output"),
    .value = N_ ("FILES") },
  { .name = "tolerance",
    .help = N_ ("How far numbers in the result may differ, as in 1e-6"),
    .value = N_ ("SHARE") },
  { .name = "ignore",
    .help = N_ ("Leave the lines that match out of the result"),
    .value = N_ ("REGEX") },
  { .name = "ignore-files",
    .help = N_ ("Leave these written files out of the result, as in “*.log”"),
    .value = N_ ("FILES") },
  { .name = "test",
    .help = N_ ("A command that must succeed, in place of comparing results"),
    .value = N_ ("COMMAND") },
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

static char *
describe_recorders (void)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; hl_recorders[i]; i++)
    g_string_append_printf (names, "%s%s", i ? ", " : "", hl_recorders[i]->name);
  /* Translators: a list of names */
  return g_strdup_printf (_ ("The recorder, if not the one that suits the program: %s"),
                          names->str);
}

/* GLib may drop a "--" that follows operands, so it gets only the words before that. */
static guint
count_own_words (char **arguments, guint n_operands)
{
  guint n = 0;

  while (arguments[n] && (n_operands == 0 || !g_str_equal (arguments[n], "--")))
    n++;
  return n;
}

static GStrv
copy_words (char **words, guint n)
{
  GStrv copy = g_new0 (char *, n + 1);

  for (guint i = 0; i < n; i++)
    copy[i] = g_strdup (words[i]);
  return copy;
}

HlRunConfig *
hl_cli_parse_run (char **arguments, const char *summary, const GOptionEntry *entries)
{
  return hl_cli_parse_run_with_operands (arguments, summary, entries, _ ("-- COMMAND…"), 0, NULL);
}

HlRunConfig *
hl_cli_parse_run_with_operands (char **arguments,
                                const char *summary,
                                const GOptionEntry *entries,
                                const char *usage,
                                guint n_operands,
                                GStrv *operands)
{
  g_autoptr (GOptionContext) context = g_option_context_new (usage);
  g_autoptr (HlRunConfig) config = hl_run_config_new ();
  GOptionGroup *group = g_option_group_new ("", "", "", config, NULL);
  guint n_own = count_own_words (arguments, n_operands);
  g_auto (GStrv) words = copy_words (arguments, n_own);
  g_autofree char *folder = g_get_current_dir ();
  g_autofree char *recorder_help = describe_recorders ();
  g_autofree char *rest = NULL;
  g_autoptr (GError) error = NULL;
  gboolean has_command, attaches;
  char **command = NULL;

  g_return_val_if_fail (arguments != NULL, NULL);
  g_return_val_if_fail (entries != NULL, NULL);

  hl_run_config_set (config, "recorder", "");
  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_add_entries (group, entries);
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      const GOptionEntry entry[] = {
        {
            .long_name = fields[i].name,
            .flags = fields[i].value ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
            .arg = G_OPTION_ARG_CALLBACK,
            .arg_data = set_field,
            .description = fields[i].help ? fields[i].help : recorder_help,
            .arg_description = fields[i].value,
        },
        G_OPTION_ENTRY_NULL,
      };

      g_option_group_add_entries (group, entry);
    }
  g_option_context_set_main_group (context, group);
  g_option_context_set_summary (context, summary);
  g_option_context_set_strict_posix (context, n_operands == 0);
  if (!g_option_context_parse_strv (context, &words, &error))
    {
      hl_cli_tell ("%s", error->message);
      return NULL;
    }

  if (n_operands == 0)
    command = words + (g_strcmp0 (words[1], "--") == 0 ? 2 : 1);
  else if (g_strv_length (words + 1) == n_operands && arguments[n_own])
    {
      *operands = g_strdupv (words + 1);
      command = arguments + n_own + 1;
    }
  has_command = command && *command;
  attaches = *config->attach != '\0';
  if (!command || has_command == attaches)
    {
      hl_cli_tell (_ ("Usage: %s [OPTION…] %s"), g_get_prgname (), usage);
      return NULL;
    }
  if (*config->host_folder && !*config->host)
    {
      hl_cli_tell (_ ("--host-folder needs --host"));
      return NULL;
    }
  if (*config->slurm_options)
    hl_run_config_set (config, "slurm", "yes");
  rest = *command ? hl_words_join ((const char *const *) command + 1) : NULL;
  hl_run_config_set (config, "program", *command);
  hl_run_config_set (config, "arguments", rest);
  hl_run_config_set (config, "folder", folder);
  hl_attachment_pin (config);
  if (!*config->recorder)
    hl_run_config_choose_recorder (config);
  return g_steal_pointer (&config);
}
