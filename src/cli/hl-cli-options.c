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

gboolean
hl_cli_parse_format (const char *value, HlOutputFormat *format, GError **error)
{
  static const char *const names[] = {
    [HL_OUTPUT_TEXT] = "text", [HL_OUTPUT_CSV] = "csv", [HL_OUTPUT_JSON] = "json"
  };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_ascii_strcasecmp (value, names[i]) == 0)
      {
        /* What programs read holds no translated name and no local number. */
        setlocale (LC_MESSAGES, i == HL_OUTPUT_TEXT ? "" : "C");
        setlocale (LC_NUMERIC, i == HL_OUTPUT_TEXT ? "" : "C");
        *format = i;
        return TRUE;
      }
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("The format is text, json or csv, not “%s”"), value);
  return FALSE;
}

static gboolean
parse_format (const char *option, const char *value, gpointer data, GError **error)
{
  return hl_cli_parse_format (value, &((HlCliOptions *) data)->format, error);
}

static gboolean
parse_range (const char *option, const char *value, gpointer data, GError **error)
{
  HlQuery *query = ((HlCliOptions *) data)->query;
  const char *cursor = value;

  if ((*cursor == ':' || hl_scan_fixed (&cursor, 9, &query->from_ns)) && *cursor++ == ':'
      && (*cursor == '\0'
          || (hl_scan_fixed (&cursor, 9, &query->to_ns) && query->to_ns > query->from_ns))
      && *cursor == '\0')
    return TRUE;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("A range is two rising numbers of seconds, as in 0.5:2, 0.5: or :2, not “%s”"),
               value);
  return FALSE;
}

static gboolean
parse_thread (const char *option, const char *value, gpointer data, GError **error)
{
  HlQuery *query = ((HlCliOptions *) data)->query;
  const char *prefix = g_str_equal (option, "--label") ? HL_SELECT_LABEL : "";
  g_autofree char *selector =
      g_strconcat (g_str_equal (option, "--process") ? "pid:" : prefix, value, NULL);

  if (!query->threads || !g_strv_contains ((const char *const *) query->threads, selector))
    hl_list_toggle (&query->threads, selector);
  return TRUE;
}

static gboolean
parse_transform (const char *option, const char *value, gpointer data, GError **error)
{
  HlQuery *query = ((HlCliOptions *) data)->query;
  g_autofree char *word = g_strndup (option + strlen ("--"), strcspn (option + strlen ("--"), "-"));
  g_autofree char *transform =
      g_strjoin (":", g_str_equal (word, "my") ? HL_TRANSFORM_MINE : word, value, NULL);

  if (!query->transforms || !g_strv_contains ((const char *const *) query->transforms, transform))
    hl_list_toggle (&query->transforms, transform);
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
  HlQuery *query = self->query = hl_query_new ();
  const GOptionEntry common[] = {
    { "format", 0, 0, G_OPTION_ARG_CALLBACK, parse_format, N_ ("How to write the result"),
      "text|json|csv" },
    { "metric", 0, 0, G_OPTION_ARG_STRING, &query->metric, N_ ("The cost to show"), N_ ("NAME") },
    { "counter", 0, 0, G_OPTION_ARG_STRING_ARRAY, &query->counters,
      N_ ("Also show a metric, or a ratio such as “Name=a/b”"), N_ ("FORMULA") },
    { "range", 0, 0, G_OPTION_ARG_CALLBACK, parse_range,
      N_ ("Only this stretch, in seconds from the start"), N_ ("FROM:TO") },
    { "thread", 0, AS_BYTES, G_OPTION_ARG_CALLBACK, parse_thread,
      N_ ("Only this thread, by number or name"), N_ ("THREAD") },
    { "process", 0, AS_BYTES, G_OPTION_ARG_CALLBACK, parse_thread, N_ ("Only this process"),
      N_ ("PID") },
    { "label", 0, AS_BYTES, G_OPTION_ARG_CALLBACK, parse_thread,
      N_ ("Only the samples with this label"), N_ ("KEY=VALUE") },
    { "my-code", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, parse_transform,
      N_ ("Charge libraries to the lines that called them") },
    { "focus", 0, AS_BYTES, G_OPTION_ARG_CALLBACK, parse_transform,
      N_ ("Only this function and what it calls"), N_ ("FUNCTION") },
    { "merge", 0, AS_BYTES, G_OPTION_ARG_CALLBACK, parse_transform,
      N_ ("Merge this function into its callers"), N_ ("FUNCTION") },
    { "drop", 0, AS_BYTES, G_OPTION_ARG_CALLBACK, parse_transform,
      N_ ("Leave out all that is spent in this function"), N_ ("FUNCTION") },
    { "fold-recursion", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, parse_transform,
      N_ ("Fold recursive calls into the outer one") },
    { "group-by", 0, AS_BYTES, G_OPTION_ARG_CALLBACK, parse_transform,
      N_ ("Put functions together"), "module|file|class" },
    { "exe", 0, 0, G_OPTION_ARG_FILENAME, &self->executable, N_ ("The program that was profiled"),
      N_ ("PROGRAM") },
    { "binaries", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->binaries,
      N_ ("A binary, a folder of them, or a sysroot, to take symbols from"), N_ ("PATH") },
    { "debuginfod", 0, 0, G_OPTION_ARG_NONE, &self->uses_debuginfod,
      N_ ("Download missing symbols from the servers in DEBUGINFOD_URLS") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->operands },
    G_OPTION_ENTRY_NULL,
  };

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
  /* Not g_file_new_for_path(), whose search for GIO modules takes longer than a small report. */
  for (; *names; names++)
    g_ptr_array_add (files,
                     g_vfs_get_file_for_path (g_vfs_get_local (),
                                              g_str_equal (*names, "-") ? "/dev/stdin" : *names));
  return hl_load_files ((GFile **) files->pdata, files->len, options, NULL, NULL, error);
}

HlProfile *
hl_cli_options_load (const HlCliOptions *self, char **names, GError **error)
{
  HlLoadOptions options = { self->executable, (const char *const *) self->binaries,
                            self->uses_debuginfod };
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
