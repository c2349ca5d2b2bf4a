/* Checked reading of JSON values, and the one rule for a file that is damaged or empty. */

#include "formats/hl-json-profile.h"

#include <glib/gi18n.h>

#include "base/hl-error.h"

const char *
hl_json_intern_string (const HlJsonValue *value, HlBuilder *builder)
{
  return value->kind == HL_JSON_STRING && value->length > 0
             ? hl_builder_intern_string (builder, value->text, value->length)
             : NULL;
}

guint32
hl_json_get_natural (const HlJsonValue *value, guint32 fallback)
{
  gint64 number;

  if (!hl_json_get_fixed (value, 0, &number) || number < 0 || number > G_MAXINT32)
    return fallback;
  return number;
}

gint64
hl_json_get_microseconds_as_ns (const HlJsonValue *value)
{
  gint64 time_ns;

  if (!hl_json_get_fixed (value, 3, &time_ns) || ABS (time_ns) > HL_MAX_TIME_NS)
    return HL_UNKNOWN;
  return time_ns;
}

HlId
hl_json_intern_url (HlBuilder *builder, const char *url)
{
  g_autofree char *path = NULL;

  if (!url)
    return HL_NONE;
  if (g_str_has_prefix (url, "file:///"))
    path = g_filename_from_uri (url, NULL, NULL);
  return hl_builder_intern_file (builder, path ? path : url, -1);
}

gboolean
hl_json_conclude (HlBuilder *builder, const GError *damage, const char *why_empty, GError **error)
{
  gboolean is_empty;

  g_return_val_if_fail (builder != NULL, FALSE);

  is_empty = hl_builder_peek (builder)->n_samples == 0;

  if (damage && is_empty)
    {
      g_propagate_error (error, g_error_copy (damage));
      return FALSE;
    }
  if (is_empty && !why_empty)
    {
      g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                   /* Translators: the name of a format, such as "speedscope" */
                   _ ("It has the keys of the format “%s”, but not where they belong. If the "
                      "profile lies inside other JSON, save it as a file of its own"),
                   hl_builder_peek (builder)->format);
      return FALSE;
    }
  if (damage)
    hl_builder_add_note (builder, HL_NOTE_PARTIAL, "%s.", damage->message);
  if (is_empty)
    hl_builder_add_note (builder, HL_NOTE_INFO, "%s", why_empty);
  return TRUE;
}
