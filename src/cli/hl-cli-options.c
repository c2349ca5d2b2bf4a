/* Parses with GOption, whose callbacks build the query as its options come. */

#include "cli/hl-cli-options.h"

#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <locale.h>
#include <unistd.h>

#include "analysis/query/hl-transform.h"
#include "cli/hl-cli.h"
#include "formats/io/hl-scan.h"

/* Names are UTF-8 in any locale. Converting them would fail in "C", which is common in CI. */
#define AS_BYTES G_OPTION_FLAG_FILENAME
#define NANOSECOND_DIGITS 9

static gboolean
find_format (const char *value, HlOutputFormat *format)
{
  static const char *const names[] = {
    [HL_OUTPUT_TEXT] = "text",
    [HL_OUTPUT_CSV] = "csv",
    [HL_OUTPUT_JSON] = "json",
    [HL_OUTPUT_MARKDOWN] = "markdown",
  };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_ascii_strcasecmp (value, names[i]) == 0)
      {
        /* JSON and CSV are for programs, so they hold no translated name and no local number. */
        setlocale (LC_MESSAGES, hl_output_is_for_people (i) ? "" : "C");
        setlocale (LC_NUMERIC, hl_output_is_for_people (i) ? "" : "C");
        *format = i;
        return TRUE;
      }
  return FALSE;
}

gboolean
hl_cli_parse_verdict_format (const char *value, HlOutputFormat *format, GError **error)
{
  g_return_val_if_fail (value != NULL && format != NULL, FALSE);

  if (find_format (value, format))
    return TRUE;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("The format is text, json, csv or markdown, not “%s”"), value);
  return FALSE;
}

gboolean
hl_cli_parse_format (const char *value, HlOutputFormat *format, GError **error)
{
  g_return_val_if_fail (value != NULL && format != NULL, FALSE);

  if (find_format (value, format) && *format != HL_OUTPUT_MARKDOWN)
    return TRUE;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("The format is text, json or csv, not “%s”"), value);
  return FALSE;
}

static gboolean
parse_format (const char *option, const char *value, gpointer data, GError **error)
{
  HlCliOptions *self = data;

  if (self->allows_markdown)
    return hl_cli_parse_verdict_format (value, &self->format, error);
  return hl_cli_parse_format (value, &self->format, error);
}

/* Reads FROM:TO in seconds, of which either may be missing. */
static gboolean
scan_range (const char *text, HlQuery *query)
{
  if (*text != ':' && !hl_scan_fixed (&text, NANOSECOND_DIGITS, &query->from_ns))
    return FALSE;
  if (*text != ':')
    return FALSE;
  text++;
  if (*text == '\0')
    return TRUE;
  if (!hl_scan_fixed (&text, NANOSECOND_DIGITS, &query->to_ns))
    return FALSE;
  return *text == '\0' && query->to_ns > query->from_ns;
}

static gboolean
parse_range (const char *option, const char *value, gpointer data, GError **error)
{
  HlQuery *query = ((HlCliOptions *) data)->query;

  if (scan_range (value, query))
    return TRUE;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("A range is two rising numbers of seconds, as in 0.5:2, 0.5: or :2, not “%s”"),
               value);
  return FALSE;
}

static void
add_once (GStrv *list, const char *item)
{
  if (!*list || !g_strv_contains ((const char *const *) *list, item))
    hl_strv_toggle (list, item);
}

static gboolean
parse_thread (const char *option, const char *value, gpointer data, GError **error)
{
  HlQuery *query = ((HlCliOptions *) data)->query;
  const char *prefix = "";
  g_autofree char *selector = NULL;

  if (g_str_equal (option, "--label"))
    prefix = HL_SELECT_LABEL;
  else if (g_str_equal (option, "--process"))
    prefix = "pid:";
  selector = g_strconcat (prefix, value, NULL);
  add_once (&query->threads, selector);
  return TRUE;
}

/* A transform is named by the first word of its option, as "group" is by --group-by. */
static gboolean
parse_transform (const char *option, const char *value, gpointer data, GError **error)
{
  HlQuery *query = ((HlCliOptions *) data)->query;
  g_autofree char *word = g_strndup (option + strlen ("--"), strcspn (option + strlen ("--"), "-"));
  g_autofree char *transform =
      g_strjoin (":", g_str_equal (word, "my") ? HL_TRANSFORM_MINE : word, value, NULL);

  add_once (&query->transforms, transform);
  return TRUE;
}

gboolean
hl_cli_options_parse (HlCliOptions *self,
                      char **arguments,
                      const char *usage,
                      const char *summary,
                      const GOptionEntry *entries,
                      GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (usage);
  GOptionGroup *group = g_option_group_new ("", "", "", self, NULL);
  g_auto (GStrv) copy = g_strdupv (arguments);
  HlQuery *query = hl_query_new ();
  const GOptionEntry common[] = {
    {
        .long_name = "format",
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = parse_format,
        .description = N_ ("How to write the result"),
        .arg_description = self->allows_markdown ? "text|json|csv|markdown" : "text|json|csv",
    },
    {
        .long_name = "metric",
        .arg = G_OPTION_ARG_STRING,
        .arg_data = &query->metric,
        .description = N_ ("The cost to show"),
        .arg_description = N_ ("NAME"),
    },
    {
        .long_name = "counter",
        .arg = G_OPTION_ARG_STRING_ARRAY,
        .arg_data = &query->counters,
        .description = N_ ("Also show a metric, or a ratio such as “Name=a/b”"),
        .arg_description = N_ ("FORMULA"),
    },
    {
        .long_name = "range",
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = parse_range,
        .description = N_ ("Only this stretch, in seconds from the start"),
        .arg_description = N_ ("FROM:TO"),
    },
    {
        .long_name = "thread",
        .flags = AS_BYTES,
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = parse_thread,
        .description = N_ ("Only this thread, by number or name"),
        .arg_description = N_ ("THREAD"),
    },
    {
        .long_name = "process",
        .flags = AS_BYTES,
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = parse_thread,
        .description = N_ ("Only this process"),
        .arg_description = N_ ("PID"),
    },
    {
        .long_name = "label",
        .flags = AS_BYTES,
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = parse_thread,
        .description = N_ ("Only the samples with this label"),
        .arg_description = N_ ("KEY=VALUE"),
    },
    {
        .long_name = "my-code",
        .flags = G_OPTION_FLAG_NO_ARG,
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = parse_transform,
        .description = N_ ("Charge libraries to the lines that called them"),
    },
    {
        .long_name = "focus",
        .flags = AS_BYTES,
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = parse_transform,
        .description = N_ ("Only this function and what it calls"),
        .arg_description = N_ ("FUNCTION"),
    },
    {
        .long_name = "merge",
        .flags = AS_BYTES,
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = parse_transform,
        .description = N_ ("Merge this function into its callers"),
        .arg_description = N_ ("FUNCTION"),
    },
    {
        .long_name = "drop",
        .flags = AS_BYTES,
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = parse_transform,
        .description = N_ ("Leave out all that is spent in this function"),
        .arg_description = N_ ("FUNCTION"),
    },
    {
        .long_name = "fold-recursion",
        .flags = G_OPTION_FLAG_NO_ARG,
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = parse_transform,
        .description = N_ ("Fold recursive calls into the outer one"),
    },
    {
        .long_name = "group-by",
        .flags = AS_BYTES,
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = parse_transform,
        .description = N_ ("Put functions together"),
        .arg_description = "module|file|class",
    },
    {
        .long_name = "exe",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &self->executable,
        .description = N_ ("The program that was profiled"),
        .arg_description = N_ ("PROGRAM"),
    },
    {
        .long_name = "binaries",
        .arg = G_OPTION_ARG_FILENAME_ARRAY,
        .arg_data = &self->binaries,
        .description = N_ ("A binary, a folder of them, or a sysroot, to take symbols from"),
        .arg_description = N_ ("PATH"),
    },
    {
        .long_name = "debuginfod",
        .arg = G_OPTION_ARG_NONE,
        .arg_data = &self->uses_debuginfod,
        .description = N_ ("Download missing symbols from the servers in DEBUGINFOD_URLS"),
    },
    { .long_name = G_OPTION_REMAINING,
      .arg = G_OPTION_ARG_FILENAME_ARRAY,
      .arg_data = &self->operands },
    G_OPTION_ENTRY_NULL,
  };

  self->query = query;
  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  if (entries)
    g_option_group_add_entries (group, entries);
  g_option_group_add_entries (group, common);
  g_option_context_set_main_group (context, group);
  g_option_context_set_summary (context, summary);
  if (!g_option_context_parse_strv (context, &copy, error))
    return FALSE;
  for (char **path = self->binaries; path && *path; path++)
    if (!g_file_test (*path, G_FILE_TEST_EXISTS))
      {
        g_set_error (error, HL_ERROR, HL_ERROR_INVALID, _ ("There is no file %s"), *path);
        return FALSE;
      }
  if (!self->operands)
    self->operands = g_new0 (char *, 1);
  return TRUE;
}

void
hl_cli_options_clear (HlCliOptions *self)
{
  g_clear_pointer (&self->query, hl_query_free);
  g_clear_pointer (&self->executable, g_free);
  g_clear_pointer (&self->binaries, g_strfreev);
  g_clear_pointer (&self->operands, g_strfreev);
}

static HlProfile *
load (char **names, const HlLoadOptions *options, GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GInputStream) stream = NULL;

  if (g_str_equal (names[0], "-") && !names[1])
    {
      stream = g_unix_input_stream_new (STDIN_FILENO, FALSE);
      return hl_load_stream (stream, _ ("Standard input"), options, NULL, error);
    }
  /* g_file_new_for_path() would search for GIO modules, which takes longer than a small report. */
  for (; *names; names++)
    g_ptr_array_add (files,
                     g_vfs_get_file_for_path (g_vfs_get_local (),
                                              g_str_equal (*names, "-") ? "/dev/stdin" : *names));
  return hl_load_files ((GFile **) files->pdata, files->len, options, NULL, NULL, error);
}

HlProfile *
hl_cli_options_load (const HlCliOptions *self, char **names, GError **error)
{
  HlLoadOptions options = { .executable = self->executable,
                            .binaries = (const char *const *) self->binaries,
                            .uses_debuginfod = self->uses_debuginfod };
  g_autoptr (GError) failure = NULL;
  HlProfile *profile = load (names, &options, &failure);

  if (g_error_matches (failure, HL_ERROR, HL_ERROR_NEEDS_EXECUTABLE))
    g_set_error (error, HL_ERROR, failure->code, _ ("%s (name the program with --exe)"),
                 failure->message);
  else if (failure)
    g_propagate_error (error, g_steal_pointer (&failure));
  if (profile)
    hl_cli_tell_notes (profile);
  return profile;
}
