/* The helpers that readers share: whole input, placeholders, binaries, and errors with a place. */

#include "formats/hl-format.h"

#include <glib/gi18n.h>

const char *
hl_format_read_rest (HlLoadContext *context, guint max_mib, gsize *length, GError **error)
{
  gsize max = (gsize) max_mib << 20;
  HlInput *input;

  g_return_val_if_fail (context != NULL, NULL);
  g_return_val_if_fail (length != NULL, NULL);

  input = context->input;

  /* A plain file that is too large is known by its size, and need not be read. */
  if (hl_input_is_converted (input) || (guint64) context->size <= hl_input_get_offset (input) + max)
    {
      hl_input_peek (input, max + 1, length);
      if (*length <= max)
        return hl_input_read (input, *length);
    }
  g_set_error (error, HL_ERROR, HL_ERROR_LIMIT, _ ("It holds more than %d MiB"), (int) max_mib);
  return NULL;
}

HlId
hl_format_intern_no_stack (HlBuilder *builder)
{
  return hl_builder_intern_stack (builder, HL_NONE,
                                  hl_builder_intern_placeholder (builder, "(no stack)"));
}

HlImageSet *
hl_format_new_images (HlLoadContext *context)
{
  HlImageSet *images;

  g_return_val_if_fail (context != NULL, NULL);

  images = hl_image_set_new (&(HlImageSearch){
      .executable = context->options->executable,
      .binaries = context->options->binaries,
      .folder = context->folder,
      .recorded_us = hl_builder_peek (context->builder)->recorded_us,
      .uses_debuginfod = context->options->uses_debuginfod,
      .cancellable = context->cancellable,
  });

  hl_image_set_note_release (images, NULL);
  return images;
}

/* Frees `place`. */
static void G_GNUC_PRINTF (3, 0)
    fail_at (GError **error, char *place, const char *format, va_list arguments)
{
  g_autofree char *cause = g_strdup_vprintf (format, arguments);
  /* The cause may quote bytes of the file. */
  g_autofree char *valid = g_utf8_make_valid (cause, -1);

  g_set_error (error, HL_ERROR, HL_ERROR_INVALID, "%s: %s", place, valid);
  g_free (place);
}

gboolean
hl_format_fail_at_line (GError **error, guint64 line, const char *format, ...)
{
  va_list arguments;

  g_return_val_if_fail (format != NULL, FALSE);

  va_start (arguments, format);
  fail_at (error, g_strdup_printf (_ ("Line %llu"), (unsigned long long) line), format, arguments);
  va_end (arguments);
  return FALSE;
}

gboolean
hl_format_fail_at_byte (GError **error, guint64 offset, const char *format, ...)
{
  va_list arguments;

  g_return_val_if_fail (format != NULL, FALSE);

  va_start (arguments, format);
  fail_at (error, g_strdup_printf (_ ("Byte %llu"), (unsigned long long) offset), format,
           arguments);
  va_end (arguments);
  return FALSE;
}

void
hl_format_skip_line (HlBuilder *builder, guint64 line, const char *cause)
{
  g_return_if_fail (builder != NULL);
  g_return_if_fail (cause != NULL);

  /* Translators: a line's number, and a reason such as "it has no count of calls" */
  hl_builder_add_note (builder, HL_NOTE_PARTIAL, _ ("Line %llu is left out: %s."),
                       (unsigned long long) line, cause);
}
