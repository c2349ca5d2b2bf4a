/* Names are decoded from symbols. Lines come from the comments that Cython writes into its C
 * before the code of each statement. */

#include "symbols/hl-cython.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/hl-demangle.h"

#define MAX_C_BYTES (256 << 20)

typedef struct
{
  guint64 c_line;   /* first, as the key */
  const char *file; /* NULL if it was not found */
  guint32 line;
} Marker;

struct _HlCython
{
  char *module;   /* the last part of its name */
  gint64 built_s; /* when its binary was last written, or 0 */
  GStringChunk *strings;
  GHashTable *markers; /* a GArray of Marker, by the path of a C file */
};

static void
free_markers (gpointer markers)
{
  g_array_unref (markers);
}

HlCython *
hl_cython_new (const char *path)
{
  HlCython *self = g_new0 (HlCython, 1);
  GStatBuf info;

  self->module = g_strdelimit (g_path_get_basename (path), ".", '\0');
  self->built_s = g_stat (path, &info) == 0 ? info.st_mtime : 0;
  self->strings = g_string_chunk_new (1024);
  self->markers = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_markers);
  return self;
}

void
hl_cython_free (HlCython *self)
{
  g_hash_table_unref (self->markers);
  g_string_chunk_free (self->strings);
  g_free (self->module);
  g_free (self);
}

static const char *
get_symbol (const HlFrame *frame)
{
  return frame->symbol ? frame->symbol : frame->name;
}

gboolean
hl_is_cython_frame (const HlFrame *frame)
{
  const char *symbol = get_symbol (frame);

  return symbol && (g_str_has_prefix (symbol, "__pyx_") || g_str_has_prefix (symbol, "__Pyx_"));
}

/* Names */

/* A symbol has a kind, each scope after its length, and then the function's name. That may start
 * with a serial number, and so look like one more scope. Returns NULL for Cython's own functions.
 */
static char *
decode (const HlCython *self, const char *symbol)
{
  g_autofree char *base = g_strndup (symbol, hl_measure_base_symbol (symbol));
  g_auto (GStrv) parts =
      g_regex_split_simple ("^__pyx_(?:fuse_[0-9_]+__pyx_)?(f|pf|pw|gb)_", base, G_REGEX_RAW, 0);
  g_autoptr (GString) name = g_string_new (NULL);
  gboolean is_inside_module = FALSE;
  char *rest;

  if (g_strv_length (parts) != 3)
    return NULL;
  for (rest = parts[2];;)
    {
      char *scope;
      gsize length = strtoul (rest, &scope, 10);

      if (length == 0 || length + 1 >= strlen (scope) || scope[length] != '_')
        break;
      if (is_inside_module && !g_str_equal (parts[1], "f") && !g_ascii_isupper (*scope)
          && !g_ascii_isdigit (scope[length + 1]))
        break;
      scope[length] = '\0';
      is_inside_module |= g_str_equal (scope, self->module);
      g_string_append_printf (name, "%s.", scope);
      rest = scope + length + 1;
    }
  if (name->len == 0)
    return NULL;
  return g_strconcat (name->str, rest + strspn (rest, "0123456789"),
                      g_str_equal (parts[1], "pw") ? " (wrapper)" : NULL, NULL);
}

/* Lines */

/* A comment names a file from the folder in which Cython ran, which lies above the C file. */
static const char *
locate (HlCython *self, const char *c_file, const char *name)
{
  g_autofree char *folder = g_path_get_dirname (c_file);

  for (char *slash = strchr (folder, '\0'); slash; slash = strrchr (folder, '/'))
    {
      g_autofree char *path = NULL;

      *slash = '\0';
      path = g_canonicalize_filename (name, *folder ? folder : "/");
      if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
        return g_string_chunk_insert_const (self->strings, path);
    }
  return NULL;
}

/* Returns NULL unless the file can be the one that the binary was built from. */
static char *
read_c_file (const HlCython *self, const char *path)
{
  char *text = NULL;
  GStatBuf info;

  if (g_path_is_absolute (path) && g_stat (path, &info) == 0 && S_ISREG (info.st_mode)
      && info.st_size < MAX_C_BYTES && info.st_mtime <= self->built_s)
    g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

/* A marker is a comment that starts with a quoted name, a colon and a number. */
static GArray *
read_markers (HlCython *self, const char *c_file)
{
  g_autofree char *text = read_c_file (self, c_file);
  GArray *markers = g_array_new (FALSE, FALSE, sizeof (Marker));
  const char *last_name = "";
  Marker marker = { 0 };

  for (char *rest = text; rest;)
    {
      char *line = g_strchug (strsep (&rest, "\n"));
      char *end = g_str_has_prefix (line, "/* \"") ? strstr (line, "\":") : NULL;
      const char *name = line + strlen ("/* \"");

      marker.c_line++;
      if (!end || end < name)
        continue;
      *end = '\0';
      if (!g_str_equal (name, last_name))
        marker.file = locate (self, c_file, name);
      last_name = name;
      marker.line = strtoul (end + strlen ("\":"), NULL, 10);
      g_array_append_val (markers, marker);
    }
  return markers;
}

/* Leaves the place as it is if that has no marker. */
static void
translate_place (HlCython *self, const char **file, guint32 *line)
{
  GArray *markers = *file ? g_hash_table_lookup (self->markers, *file) : NULL;
  const Marker *marker;
  guint n;

  if (!*file)
    return;
  if (!markers)
    {
      markers = read_markers (self, *file);
      g_hash_table_insert (self->markers, g_string_chunk_insert (self->strings, *file), markers);
    }
  n = hl_count_at_or_below (markers->data, markers->len, sizeof (Marker), *line);
  marker = n > 0 ? &g_array_index (markers, Marker, n - 1) : NULL;
  if (marker && marker->file)
    {
      *file = marker->file;
      *line = marker->line;
    }
}

void
hl_cython_translate (HlCython *self, HlFrame *frame)
{
  g_autofree char *name = decode (self, get_symbol (frame));

  if (!name)
    {
      *frame = (HlFrame){ .symbol = frame->symbol, .name = frame->name };
      return;
    }
  frame->name = g_string_chunk_insert_const (self->strings, name);
  translate_place (self, &frame->function_file, &frame->function_line);
  translate_place (self, &frame->file, &frame->line);
}
