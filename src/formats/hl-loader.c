/* Opens the input, has the registry choose a format, and runs its reader. It then decides among the
 * errors of the input, the reader and the builder, and between failing and a partial profile. */

#include "formats/hl-loader.h"

#include <glib/gi18n.h>
#include <string.h>

#include "formats/hl-registry.h"
#include "model/hl-merge.h"
#include "model/hl-metric.h"
#include "model/record/hl-record.h"
#include "model/waits/hl-states.h"

typedef struct
{
  HlLoadContext context;
  HlProgress *progress;
} Load;

static gboolean
watch_input (gint64 position, gpointer user_data, GError **error)
{
  Load *load = user_data;

  if (load->progress && load->context.size > 0)
    g_atomic_int_set (&load->progress->permille,
                      MIN (position, load->context.size) * 1000 / load->context.size);
  return hl_builder_check (load->context.builder, error);
}

static void
refuse_unknown (const char *prefix, gsize length, GError **error)
{
  const char *text = prefix + strspn (prefix, " \t\r\n");
  g_autofree char *first_line = NULL;

  if (text == prefix + length)
    g_set_error (error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT, _ ("It is empty"));
  else if (g_str_has_prefix (prefix, "\177ELF"))
    g_set_error (error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
                 _ ("It is a program, not a profile. Run it under a recorder to get one"));
  else if (memchr (prefix, '\0', length))
    g_set_error (error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
                 _ ("It holds binary data that starts like no profile format that Hotline reads"));
  else
    {
      first_line = g_utf8_make_valid (text, MIN (strcspn (text, "\r\n\033"), 60));
      g_set_error (error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
                   _ ("It is in no profile format that Hotline reads. It starts with “%s”"),
                   first_line);
    }
}

/* Whether lines end in CR alone. No recorder writes them so, and as one long line the text could
 * pass for a folded stack. */
static gboolean
has_only_carriage_returns (const char *prefix, gsize length)
{
  const char *first = strchr (prefix, '\r');

  return first && first[strspn (first, "\r")] != '\0' && strcspn (prefix, "\n") == length;
}

static gboolean
read_format (HlLoadContext *context, GError **error)
{
  gsize length;
  const char *prefix = hl_input_peek (context->input, HL_FORMAT_PREFIX_BYTES, &length);
  const HlFormat *format = hl_registry_find_format (prefix, length);

  if (has_only_carriage_returns (prefix, length))
    return hl_format_fail_at_line (error, 1,
                                   _ ("The lines end in CR alone. Save the file with LF or CRLF"));
  if (!format)
    {
      refuse_unknown (prefix, length, error);
      return FALSE;
    }
  hl_builder_set_format (context->builder, format->name);
  return format->load (context, error);
}

static void
prefer_processor_time (HlBuilder *builder)
{
  const HlProfile *profile = hl_builder_peek (builder);

  if (profile->default_metric != hl_profile_find_role (profile, HL_ROLE_WALL_TIME))
    return;
  for (guint metric = 0; metric < profile->n_metrics; metric++)
    if (hl_metric_is_processor_time (&profile->metrics[metric]))
      {
        hl_builder_set_default_metric (builder, metric);
        return;
      }
}

static gboolean
is_damage (const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT)
         || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
}

static gboolean
has_calls (const HlProfile *profile)
{
  for (HlId f = 0; profile->function_calls && f < profile->n_functions; f++)
    if (profile->function_calls[f] > 0)
      return TRUE;
  return profile->n_arcs > 0;
}

/* A reader keeps what it can, and notes what it leaves out. If that is everything, the note is the
 * error: an empty profile would say that the program did nothing. A stored run has more to show
 * than its costs. */
static gboolean
check_something_read (const HlProfile *profile, GError **error)
{
  if (profile->n_samples > 0 || has_calls (profile) || hl_profile_is_stored_run (profile))
    return TRUE;
  for (guint i = 0; i < profile->n_notes; i++)
    if (profile->notes[i].kind == HL_NOTE_PARTIAL)
      {
        /* Translators: %s is a sentence that gives the cause */
        g_set_error (error, HL_ERROR, HL_ERROR_INVALID, _ ("None of its costs can be read. %s"),
                     profile->notes[i].text);
        return FALSE;
      }
  return TRUE;
}

static HlProfile *
finish (HlBuilder *builder, GError **error)
{
  g_autoptr (HlProfile) profile = hl_builder_finish (builder, error);

  if (!profile || !check_something_read (profile, error))
    return NULL;
  return g_steal_pointer (&profile);
}

static HlProfile *
load_stream (Load *load, GInputStream *stream, GError **error)
{
  static const HlLoadOptions defaults;
  HlLoadContext *context = &load->context;
  g_autofree char *folder = context->path ? g_path_get_dirname (context->path) : NULL;
  g_autoptr (HlInput) input = hl_input_new (stream, watch_input, load, context->cancellable);
  g_autoptr (GError) format_error = NULL;
  g_autofree char *damage = NULL;
  const GError *input_error;

  context->input = input;
  context->folder = folder;
  if (!context->options)
    context->options = &defaults;
  read_format (context, &format_error);

  /* An input that failed looked short to the reader, so its error is the true cause. */
  input_error = hl_input_get_error (input);
  if (is_damage (input_error))
    damage = g_strdup_printf (
        ngettext ("The packed or encoded data is cut short or damaged after %llu byte",
                  "The packed or encoded data is cut short or damaged after %llu bytes",
                  hl_input_get_offset (input)),
        (unsigned long long) hl_input_get_offset (input));

  if (g_cancellable_set_error_if_cancelled (context->cancellable, error))
    return NULL;
  if (damage && format_error)
    {
      g_set_error_literal (error, HL_ERROR, HL_ERROR_INVALID, damage);
      return NULL;
    }
  if (!damage && (input_error || format_error))
    {
      g_propagate_error (error, g_error_copy (input_error ? input_error : format_error));
      return NULL;
    }
  if (damage)
    hl_builder_add_note (context->builder, HL_NOTE_PARTIAL, "%s.", damage);
  if (context->options->prefers_processor_time)
    prefer_processor_time (context->builder);
  hl_builder_infer_states (context->builder);
  return finish (context->builder, error);
}

static HlProfile *
load_file (Load *load, GFile *file, GError **error)
{
  GCancellable *cancellable = load->context.cancellable;
  g_autoptr (GFileInputStream) stream = NULL;
  g_autoptr (GDateTime) modified = NULL;
  g_autoptr (GFileInfo) info = g_file_query_info (file, "standard::type,standard::size,time::*",
                                                  G_FILE_QUERY_INFO_NONE, cancellable, error);

  if (!info)
    return NULL;
  if (g_file_info_get_file_type (info) == G_FILE_TYPE_DIRECTORY)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY,
                   _ ("It is a folder. Choose a profile inside it"));
      return NULL;
    }
  stream = g_file_read (file, cancellable, error);
  if (!stream)
    return NULL;

  if (g_file_info_get_file_type (info) == G_FILE_TYPE_REGULAR)
    {
      load->context.path = g_file_peek_path (file);
      load->context.size = g_file_info_get_size (info);
      modified = g_file_info_get_modification_date_time (info);
      if (modified)
        hl_builder_set_recorded (load->context.builder,
                                 g_date_time_to_unix (modified) * G_USEC_PER_SEC
                                     + g_date_time_get_microsecond (modified));
    }
  return load_stream (load, G_INPUT_STREAM (stream), error);
}

HlProfile *
hl_load_file (GFile *file,
              const HlLoadOptions *options,
              HlProgress *progress,
              GCancellable *cancellable,
              GError **error)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  Load load = {
    .context = { .builder = builder, .options = options, .cancellable = cancellable },
    .progress = progress,
  };
  g_autofree char *name = NULL;
  HlProfile *profile;

  g_return_val_if_fail (G_IS_FILE (file), NULL);

  name = g_file_get_parse_name (file);
  profile = load_file (&load, file, error);

  /* GIO's own messages name the file already. */
  if (!profile && error && !strstr ((*error)->message, name))
    g_prefix_error (error, "%s: ", name);
  return profile;
}

static void
clear_part (gpointer data)
{
  g_free ((char *) ((HlPart *) data)->name);
  hl_profile_unref (((HlPart *) data)->profile);
}

HlProfile *
hl_load_files (GFile *const *files,
               guint n_files,
               const HlLoadOptions *options,
               HlProgress *progress,
               GCancellable *cancellable,
               GError **error)
{
  g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (HlPart));

  g_return_val_if_fail (files != NULL || n_files == 0, NULL);

  if (n_files == 1)
    return hl_load_file (files[0], options, progress, cancellable, error);
  g_array_set_clear_func (parts, clear_part);
  for (guint i = 0; i < n_files; i++)
    {
      HlProfile *profile = hl_load_file (files[i], options, NULL, cancellable, error);

      if (!profile)
        return NULL;
      g_array_append_vals (
          parts, &(HlPart){ .name = g_file_get_basename (files[i]), .profile = profile }, 1);
      if (progress)
        g_atomic_int_set (&progress->permille, 1000 * (i + 1) / n_files);
    }
  return hl_merge_profiles ((const HlPart *) parts->data, parts->len, error);
}

HlProfile *
hl_load_stream (GInputStream *stream,
                const char *name,
                const HlLoadOptions *options,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  Load load = { .context = { .builder = builder, .options = options, .cancellable = cancellable } };
  HlProfile *profile;

  g_return_val_if_fail (G_IS_INPUT_STREAM (stream), NULL);
  g_return_val_if_fail (name != NULL, NULL);

  profile = load_stream (&load, stream, error);
  if (!profile)
    g_prefix_error (error, "%s: ", name);
  return profile;
}
