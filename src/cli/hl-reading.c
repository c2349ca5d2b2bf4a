#include "cli/hl-cli.h"

#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

#include "analysis/hl-ranking.h"
#include "formats/hl-loader.h"

HlExitStatus
hl_cli_complain (HlExitStatus status, const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *safe = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  safe = hl_defuse_text (text);
  fprintf (stderr, "hotline-cli: %s\n", safe);
  return status;
}

static gboolean
parse_format (const char *option, const char *value, gpointer data, GError **error)
{
  static const char *const names[] = {
    [HL_OUTPUT_TEXT] = "text", [HL_OUTPUT_CSV] = "csv", [HL_OUTPUT_JSON] = "json"
  };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_ascii_strcasecmp (value, names[i]) == 0)
      {
        ((HlReading *) data)->format = i;
        return TRUE;
      }
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("The format is text, json or csv, not “%s”"), value);
  return FALSE;
}

static HlProfile *
load (const char *argument, const HlLoadOptions *options, GError **error)
{
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (GFile) file = NULL;

  if (g_str_equal (argument, "-"))
    {
      stream = g_unix_input_stream_new (STDIN_FILENO, FALSE);
      return hl_load_stream (stream, _ ("Standard input"), options, NULL, error);
    }
  /* Not g_file_new_for_path(), whose search for GIO modules takes longer than a small report. */
  file = g_vfs_get_file_for_path (g_vfs_get_local (), argument);
  return hl_load_file (file, options, NULL, NULL, error);
}

static HlExitStatus
choose_function (HlReading *self, const char *name)
{
  g_autoptr (GArray) found = hl_find_functions (self->graph, name);

  if (found->len == 0)
    return hl_cli_complain (HL_EXIT_FAILURE,
                            _ ("The profile has no function “%s”; “report” lists them"), name);
  self->function = g_array_index (found, HlId, 0);
  if (found->len > 1)
    hl_cli_complain (HL_EXIT_SUCCESS, _ ("%u functions have that name; this is the costliest"),
                     found->len);
  return HL_EXIT_SUCCESS;
}

static HlExitStatus
analyse (HlReading *self, const char *argument, const HlLoadOptions *options, const HlQuery *query)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HlProfile) profile = load (argument, options, &error);

  if (g_error_matches (error, HL_ERROR, HL_ERROR_NEEDS_EXECUTABLE))
    return hl_cli_complain (HL_EXIT_FAILURE, _ ("%s (name the program with --exe)"),
                            error->message);
  if (!profile)
    return hl_cli_complain (HL_EXIT_FAILURE, "%s", error->message);
  if (!(self->graph = hl_call_graph_new (profile, query, NULL, &error)))
    return hl_cli_complain (HL_EXIT_USAGE, "%s", error->message);

  self->folder = g_path_get_dirname (argument);
  for (guint i = 0; i < profile->n_notes; i++)
    hl_cli_complain (HL_EXIT_SUCCESS, "%s%s",
                     profile->notes[i].kind == HL_NOTE_PARTIAL ? _ ("partial profile: ") : "",
                     profile->notes[i].text);
  if (self->graph->total == 0 && profile->n_notes == 0)
    hl_cli_complain (HL_EXIT_SUCCESS, _ ("The profile records no cost for “%s”."),
                     profile->metrics[self->graph->metric].name);
  self->writer = hl_table_writer_new (self->format, self->graph->unit, self->graph->total);
  return HL_EXIT_SUCCESS;
}

HlExitStatus
hl_reading_start (HlReading *self,
                  char **arguments,
                  const char *summary,
                  gboolean takes_function,
                  const GOptionEntry *entries)
{
  const char *usage = takes_function ? _ ("FUNCTION FILE") : _ ("FILE");
  g_autoptr (GOptionContext) context = g_option_context_new (usage);
  GOptionGroup *group = g_option_group_new ("", "", "", self, NULL);
  g_autoptr (HlQuery) query = hl_query_new ();
  g_auto (GStrv) copy = g_strdupv (arguments);
  g_auto (GStrv) operands = NULL;
  g_autofree char *executable = NULL;
  g_autoptr (GError) error = NULL;
  HlExitStatus status;
  const GOptionEntry common[] = {
    { "metric", 0, 0, G_OPTION_ARG_STRING, &query->metric, N_ ("The cost to show"), N_ ("NAME") },
    { "exe", 0, 0, G_OPTION_ARG_FILENAME, &executable, N_ ("The program that wrote a gmon.out"),
      N_ ("PROGRAM") },
    { "format", 0, 0, G_OPTION_ARG_CALLBACK, parse_format, N_ ("How to write the result"),
      "text|json|csv" },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands },
    G_OPTION_ENTRY_NULL,
  };

  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_add_entries (group, common);
  if (entries)
    g_option_group_add_entries (group, entries);
  g_option_context_set_main_group (context, group);
  g_option_context_set_summary (context, summary);

  if (!g_option_context_parse_strv (context, &copy, &error))
    return hl_cli_complain (HL_EXIT_USAGE, "%s", error->message);
  if (!operands || g_strv_length (operands) != (takes_function ? 2 : 1))
    return hl_cli_complain (HL_EXIT_USAGE, _ ("Usage: %s [OPTION…] %s"), g_get_prgname (), usage);

  status = analyse (self, operands[takes_function ? 1 : 0], &(HlLoadOptions){ executable }, query);
  if (status == HL_EXIT_SUCCESS && takes_function)
    status = choose_function (self, operands[0]);
  return status;
}

void
hl_reading_clear (HlReading *self)
{
  g_clear_pointer (&self->writer, hl_table_writer_free);
  g_clear_pointer (&self->folder, g_free);
  g_clear_pointer (&self->graph, hl_call_graph_unref);
}
