/* Decoding takes three steps: conversion to UTF-8, substitution of what an editor cannot hold, and
 * removal of the last line end. Encoding undoes them. */

#include "symbols/hl-source-text.h"

#include <glib/gi18n.h>

#define PARAGRAPH_SEPARATOR 0x2029
#define PARAGRAPH_SUBSTITUTE 0x10FDFF
/* The substitute for a byte is this character plus the byte's value. */
#define BYTE_SUBSTITUTES 0x10FE00
#define LAST_SUBSTITUTE (BYTE_SUBSTITUTES + 0xFF)

static const struct
{
  const char *mark;
  const char *charset;
} byte_order_marks[] = {
  { .mark = "\xEF\xBB\xBF", .charset = NULL },
  { .mark = "\xFF\xFE", .charset = "UTF-16LE" },
  { .mark = "\xFE\xFF", .charset = "UTF-16BE" },
};

/* GCC, Clang and Python take a lone carriage return for a line end. Fortran, Go and Rust do not. */
static gboolean
ends_lines_at_cr (const char *path)
{
  return !g_regex_match_simple ("\\.(f(or|tn|pp|\\d\\d)?|go|rs)$", path,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Returns the length of the character at `at`, or 0 for NUL or a byte that is not UTF-8. */
static gsize
read_character (const char *at, const char *end, gunichar *character)
{
  *character = (guchar) *at < 0x80 ? (gunichar) *at : g_utf8_get_char_validated (at, end - at);
  return *character != 0 && g_unichar_validate (*character) ? g_utf8_next_char (at) - at : 0;
}

/* Text in an older encoding has stray bytes, and hardly ever a sequence that is valid as UTF-8. */
static gboolean
is_of_older_encoding (const char *at, const char *end)
{
  gboolean has_stray_bytes = FALSE;
  gunichar character;

  for (; at < end; at++)
    if ((guchar) *at >= 0x80)
      {
        if (read_character (at, end, &character) > 0)
          return FALSE;
        has_stray_bytes = TRUE;
      }
  return has_stray_bytes;
}

/* Whether an editor would end a line at this character although the compiler does not. */
static gboolean
is_false_line_end (gunichar character, const char *next, const char *end, const HlSourceForm *form)
{
  return character == '\r' && !form->ends_lines_at_cr && (next == end || *next != '\n');
}

static GString *
put_in_substitutes (const char *at, const char *end, const HlSourceForm *form)
{
  GString *text = g_string_sized_new (end - at);

  while (at < end)
    {
      gunichar character;
      gsize length = read_character (at, end, &character);

      /* A file's own use of a substitute is kept as the bytes that spell it. */
      if (length == 0 || (character >= PARAGRAPH_SUBSTITUTE && character <= LAST_SUBSTITUTE)
          || is_false_line_end (character, at + 1, end, form))
        {
          g_string_append_unichar (text, BYTE_SUBSTITUTES + (guchar) *at);
          length = 1;
        }
      else if (character == PARAGRAPH_SEPARATOR)
        g_string_append_unichar (text, PARAGRAPH_SUBSTITUTE);
      else if (length == 1)
        g_string_append_c (text, *at);
      else
        g_string_append_len (text, at, length);
      at += length;
    }
  return text;
}

/* Removes and returns the last line's end, after which an editor would show an empty row. */
static const char *
remove_final_end (GString *text)
{
  static const char *const ends[] = { "\r\n", "\n", "\r" };

  for (guint i = 0; i < G_N_ELEMENTS (ends); i++)
    if (g_str_has_suffix (text->str, ends[i]))
      {
        g_string_truncate (text, text->len - strlen (ends[i]));
        return ends[i];
      }
  return "";
}

/* Sets the form's mark and charset. Returns what follows the mark, as UTF-8 but for stray bytes. */
static GBytes *
convert_to_utf8 (GBytes *bytes, HlSourceForm *form)
{
  gsize size, length;
  const char *data = g_bytes_get_data (bytes, &size);
  char *text;

  for (guint i = 0; i < G_N_ELEMENTS (byte_order_marks); i++)
    {
      const char *mark = byte_order_marks[i].mark;
      const char *charset = byte_order_marks[i].charset;
      gsize skipped = strlen (mark);

      if (size < skipped || memcmp (data, mark, skipped) != 0)
        continue;
      if (!charset)
        {
          form->mark = mark;
          return g_bytes_new_from_bytes (bytes, skipped, size - skipped);
        }
      text = g_convert (data + skipped, size - skipped, "UTF-8", charset, NULL, &length, NULL);
      if (!text)
        break;
      form->mark = mark;
      form->charset = charset;
      return g_bytes_new_take (text, length);
    }

  if (size == 0 || !is_of_older_encoding (data, data + size))
    return g_bytes_ref (bytes);
  /* Latin-1 has a character for each byte, so it keeps any encoding, if not legibly. */
  text = g_convert (data, size, "UTF-8", "ISO-8859-1", NULL, &length, NULL);
  if (!text)
    return g_bytes_ref (bytes);
  form->charset = "ISO-8859-1";
  return g_bytes_new_take (text, length);
}

char *
hl_source_text_decode (GBytes *bytes, const char *path, HlSourceForm *form)
{
  g_autoptr (GBytes) converted = NULL;
  const char *data;
  GString *text;
  gsize size;

  g_return_val_if_fail (bytes != NULL, NULL);
  g_return_val_if_fail (path != NULL, NULL);
  g_return_val_if_fail (form != NULL, NULL);

  *form = (HlSourceForm){ .mark = "", .ends_lines_at_cr = ends_lines_at_cr (path) };
  converted = convert_to_utf8 (bytes, form);
  data = g_bytes_get_data (converted, &size);
  text = size > 0 ? put_in_substitutes (data, data + size, form) : g_string_new (NULL);
  form->final_end = remove_final_end (text);
  return g_string_free (text, FALSE);
}

static GString *
take_out_substitutes (const char *text)
{
  GString *plain = g_string_new (NULL);

  for (const char *at = text; *at; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);

      if (character >= BYTE_SUBSTITUTES && character <= LAST_SUBSTITUTE)
        g_string_append_c (plain, (char) (character - BYTE_SUBSTITUTES));
      else
        g_string_append_unichar (plain, character == PARAGRAPH_SUBSTITUTE ? PARAGRAPH_SEPARATOR
                                                                          : character);
    }
  return plain;
}

GBytes *
hl_source_text_encode (const char *text, const HlSourceForm *form, GError **error)
{
  g_autoptr (GString) plain = NULL;
  g_autofree char *converted = NULL;
  gsize n_read, length;

  g_return_val_if_fail (text != NULL, NULL);
  g_return_val_if_fail (form != NULL, NULL);

  plain = take_out_substitutes (text);
  g_string_append (plain, form->final_end);

  if (form->charset)
    {
      converted =
          g_convert (plain->str, plain->len, form->charset, "UTF-8", &n_read, &length, NULL);
      if (!converted || n_read < plain->len)
        {
          g_autofree char *rest = g_utf8_make_valid (plain->str + n_read, -1);
          g_autofree char *character = g_utf8_substring (rest, 0, *rest != '\0' ? 1 : 0);

          g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                       /* Translators: an encoding, and a character */
                       _ ("The file’s encoding, %s, has no “%s”"), form->charset, character);
          return NULL;
        }
      g_string_truncate (plain, 0);
      g_string_append_len (plain, converted, length);
    }
  g_string_prepend (plain, form->mark);
  return g_string_free_to_bytes (g_steal_pointer (&plain));
}

char *
hl_source_text_adapt (const char *typed,
                      gsize length,
                      const char *line_end,
                      const HlSourceForm *form)
{
  const char *end;
  GString *text;

  g_return_val_if_fail (typed != NULL, NULL);
  g_return_val_if_fail (line_end != NULL, NULL);
  g_return_val_if_fail (form != NULL, NULL);

  text = g_string_sized_new (length);
  end = typed + length;
  for (const char *at = typed; at < end; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);

      if (character == '\n' && (at == typed || at[-1] != '\r'))
        g_string_append (text, line_end);
      else if (is_false_line_end (character, at + 1, end, form))
        g_string_append_unichar (text, BYTE_SUBSTITUTES + character);
      else
        g_string_append_unichar (text, character == PARAGRAPH_SEPARATOR ? PARAGRAPH_SUBSTITUTE
                                                                        : character);
    }
  return g_string_free (text, FALSE);
}
