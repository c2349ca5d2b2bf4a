/* The plugin for the profiles of MATLAB and Octave. It has hotline-mat, which is installed beside
 * it, read the file: loading this costs other formats next to nothing, and whatever a file does to
 * libmatio happens in another process. */

#include <dlfcn.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n-lib.h>

#include "plugins/mat/hl-mat-profiles.h"

#define MAX_TABLE_BYTES (256 << 20)
#define CANCELLING_MS 50

static int
recognize (const char *prefix, size_t length)
{
  return g_str_has_prefix (prefix, "MATLAB 5.0 MAT-file")
         || g_str_has_prefix (prefix, "MATLAB 7.3 MAT-file");
}

static GSubprocess *
start_reader (const char *path, GError **error)
{
  Dl_info own = { .dli_fname = "/" };
  g_autofree char *folder = NULL;
  g_autofree char *program = NULL;

  dladdr (&hotline_plugin, &own);
  folder = g_path_get_dirname (own.dli_fname);
  program = g_build_filename (folder, "hotline-mat", NULL);
  return g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE,
                           error, program, path, NULL);
}

/* Returns all of the output, or NULL if the user cancels or there is too much. */
static GBytes *
read_output (HotlineReader *reader, GInputStream *stream)
{
  GPollFD pipe = { .fd = g_unix_input_stream_get_fd (G_UNIX_INPUT_STREAM (stream)),
                   .events = G_IO_IN };
  g_autoptr (GByteArray) output = g_byte_array_new ();

  while (!reader->is_cancelled (reader) && output->len <= MAX_TABLE_BYTES)
    {
      guint8 buffer[1 << 16];
      gssize length;

      if (g_poll (&pipe, 1, CANCELLING_MS) <= 0)
        continue;
      length = g_input_stream_read (stream, buffer, sizeof buffer, NULL, NULL);
      if (length <= 0)
        return g_byte_array_free_to_bytes (g_steal_pointer (&output));
      g_byte_array_append (output, buffer, length);
    }
  return NULL;
}

/* Frees `cause`. */
static void
fail (HotlineReader *reader, char *cause)
{
  reader->fail (reader, cause);
  g_free (cause);
}

static void
fail_as_damaged (HotlineReader *reader)
{
  fail (reader, g_strdup_printf (_ ("libmatio cannot read it: it is cut short or damaged, or takes "
                                    "more than %d MiB or %d s. Save the profile again, by itself "
                                    "and with -v7"),
                                 HL_MAT_MAX_MIB, HL_MAT_MAX_SECONDS));
}

/* Returns NULL after a failure. */
static GVariant *
read_tables (HotlineReader *reader, const char *path)
{
  /* As the shell and the dynamic loader end a program that they cannot start. */
  const int not_started = 127;
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocess) process = start_reader (path, &error);
  g_autoptr (GBytes) output = NULL;

  if (!process)
    {
      reader->fail (reader, error->message);
      return NULL;
    }
  output = read_output (reader, g_subprocess_get_stdout_pipe (process));
  if (!output)
    g_subprocess_force_exit (process);
  if (g_subprocess_wait_check (process, NULL, NULL) && output)
    return g_variant_ref_sink (
        g_variant_new_from_bytes (G_VARIANT_TYPE (HL_MAT_TABLES), output, FALSE));
  if (g_subprocess_get_if_exited (process) && g_subprocess_get_exit_status (process) == not_started)
    reader->fail (reader,
                  _ ("It is a MAT-file, and libmatio, which reads those, is not installed"));
  else
    fail_as_damaged (reader);
  return NULL;
}

static void
add_notes (HotlineReader *reader, const char *variable, HlMatFlags flags, gboolean is_empty)
{
  g_autofree char *choice = g_strdup_printf (
      _ ("The file holds several profiles. This is the first, in the variable “%s”."), variable);

  if (flags & HL_MAT_HAS_OTHERS)
    reader->note (reader, choice);
  if (flags & HL_MAT_HAS_PARTIAL_DATA)
    reader->note (reader, _ ("Some functions were changed or cleared while MATLAB timed them, so "
                             "their figures are incomplete."));
  if (is_empty)
    reader->note (reader, _ ("The profiler saw no call. Start it with “profile on”."));
}

static void
load (HotlineReader *reader)
{
  const char *path = reader->get_path (reader);
  g_autoptr (GVariant) tables = path ? read_tables (reader, path) : NULL;
  g_autoptr (GVariant) functions = NULL;
  g_autoptr (GVariant) nodes = NULL;
  guint32 outcome, flags;
  const char *subject;

  if (!tables)
    return;
  g_variant_get (tables, "(u&su**)", &outcome, &subject, &flags, &functions, &nodes);
  if (outcome == HL_MAT_NO_PROFILE)
    /* Translators: %s is a command */
    fail (reader, g_strdup_printf (_ ("None of its variables is a profile. Save one with: %s"),
                                   "p = profile('info'); save -v7 profile.mat p"));
  else if (outcome == HL_MAT_BAD_FIELD)
    /* Translators: %s is a field, such as "FunctionTable(3).NumCalls" */
    fail (reader,
          g_strdup_printf (_ ("%s is missing, or is not as the profiler writes it"), subject));
  else if (outcome == HL_MAT_READ
           && (flags & HL_MAT_IS_OCTAVE ? hl_octave_add_profile (reader, functions, nodes)
                                        : hl_matlab_add_profile (reader, functions)))
    add_notes (reader, subject, flags, g_variant_n_children (functions) == 0);
  else
    fail_as_damaged (reader);
}

const HotlinePlugin hotline_plugin = {
  .abi = HOTLINE_PLUGIN_ABI,
  .name = "mat",
  .recognize = recognize,
  .load = load,
};
