/* The command "targets": what a project's folder has to run, and how each is built. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "run/targets/hl-targets.h"

static const struct
{
  const char *key;
  const char *title;
} kinds[HL_N_TARGET_KINDS] = {
  [HL_TARGET_PROGRAM] = { .key = "program", .title = N_ ("program") },
  [HL_TARGET_BENCHMARK] = { .key = "benchmark", .title = N_ ("benchmark") },
  [HL_TARGET_TEST] = { .key = "test", .title = N_ ("test") },
};

static void
write_json (const HlTargets *found)
{
  static const HlColumn target_columns[] = {
    { .key = "kind" },    { .key = "name" },      { .key = "origin" }, { .key = "build" },
    { .key = "program" }, { .key = "arguments" }, { .key = "folder" }, { .key = "environment" },
  };
  static const HlColumn preparation_columns[] = { { .key = "title" }, { .key = "command" } };
  g_autoptr (HlTableWriter) writer = hl_table_writer_new (HL_OUTPUT_JSON, HL_UNIT_COUNT, 0);

  hl_table_writer_add_text_fact (writer, "folder", found->folder);
  hl_table_writer_begin (writer, "targets", target_columns, G_N_ELEMENTS (target_columns), TRUE);
  for (guint i = 0; i < found->targets->len; i++)
    {
      const HlTarget *target = found->targets->pdata[i];
      const HlRunConfig *config = target->config;
      const HlCell cells[] = {
        { .text = kinds[target->kind].key }, { .text = target->name },
        { .text = target->origin },          { .text = config->build },
        { .text = config->program },         { .text = config->arguments },
        { .text = config->folder },          { .text = config->environment },
      };

      hl_table_writer_add_row (writer, cells);
    }
  hl_table_writer_end (writer);
  hl_table_writer_begin (writer, "preparations", preparation_columns,
                         G_N_ELEMENTS (preparation_columns), TRUE);
  for (guint i = 0; i < found->preparations->len; i++)
    {
      const HlPreparation *preparation = found->preparations->pdata[i];

      hl_table_writer_add_row (
          writer, (HlCell[]){ { .text = preparation->title }, { .text = preparation->command } });
    }
  hl_table_writer_end (writer);
}

static void
say_target (HlTableWriter *writer, const HlTarget *target)
{
  static const char *const shown[] = { "build", "program", "arguments", "environment", NULL };
  const HlRunConfig *config = target->config;

  hl_table_writer_say (writer, "%s (%s; %s)", target->name, _ (kinds[target->kind].title),
                       target->origin);
  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    {
      const char *value = hl_run_config_get (config, field->key);
      gboolean is_other_folder = value == config->folder && !g_str_equal (value, config->project);

      if (*value && (is_other_folder || g_strv_contains (shown, field->key)))
        hl_table_writer_say (writer, "  %s: %s", _ (field->title), value);
    }
}

static void
write_text (const HlTargets *found)
{
  g_autoptr (HlTableWriter) writer = hl_table_writer_new (HL_OUTPUT_TEXT, HL_UNIT_COUNT, 0);

  for (guint i = 0; i < found->targets->len; i++)
    say_target (writer, found->targets->pdata[i]);
  if (found->targets->len == 0)
    hl_table_writer_say (writer, _ ("The project’s files name nothing to run."));
  if (found->preparations->len > 0)
    hl_table_writer_say (writer, _ ("To find more, run one of these in its folder:"));
  for (guint i = 0; i < found->preparations->len; i++)
    hl_table_writer_say (writer, "  %s",
                         ((const HlPreparation *) found->preparations->pdata[i])->command);
}

HlExitStatus
hl_cli_targets (char **arguments)
{
  g_autofree char *format_name = NULL;
  g_auto (GStrv) operands = NULL;
  const GOptionEntry entries[] = {
    { .long_name = "format",
      .arg = G_OPTION_ARG_STRING,
      .arg_data = &format_name,
      .description = N_ ("The form of the output"),
      .arg_description = "text|json" },
    { .long_name = G_OPTION_REMAINING, .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = &operands },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("[FOLDER]"));
  g_auto (GStrv) words = g_strdupv (arguments);
  g_autoptr (HlTargets) found = NULL;
  g_autoptr (GError) error = NULL;
  HlOutputFormat format = HL_OUTPUT_TEXT;

  g_option_context_set_summary (
      context, _ ("Lists the programs, benchmarks and tests of a project. It runs nothing."));
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse_strv (context, &words, &error)
      || (format_name && !hl_cli_parse_format (format_name, &format, &error)))
    return hl_cli_complain (HL_EXIT_USAGE, "%s", error->message);
  if (format == HL_OUTPUT_CSV || (operands && operands[1]))
    return hl_cli_complain (HL_EXIT_USAGE, _ ("Usage: %s [OPTION…] %s"), g_get_prgname (),
                            _ ("[FOLDER]"));

  found = hl_targets_find (operands ? operands[0] : ".", NULL, &error);
  if (!found)
    return hl_cli_complain (HL_EXIT_FAILURE, "%s", error->message);
  for (guint i = 0; i < found->notes->len; i++)
    hl_cli_tell ("%s", (const char *) found->notes->pdata[i]);
  if (format == HL_OUTPUT_JSON)
    write_json (found);
  else
    write_text (found);
  return HL_EXIT_SUCCESS;
}
