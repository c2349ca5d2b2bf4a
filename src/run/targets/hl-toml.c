/* It checks the syntax only as far as it must to tell where a value ends. */

#include "run/targets/hl-toml.h"

#include <string.h>

#include "base/hl-path.h"

/* Values are read by recursion. */
#define MAX_DEPTH 32
#define BARE_KEY G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-"

struct _HlToml
{
  GHashTable *values; /* by path */
};

typedef struct
{
  const char *at;
  GHashTable *values;
  GHashTable *lengths; /* of each array of tables, by its path */
} Parser;

static gboolean read_value (Parser *self, const char *path, guint depth);

static gboolean
skip (Parser *self, const char *word)
{
  self->at += strspn (self->at, " \t");
  if (strncmp (self->at, word, strlen (word)) != 0)
    return FALSE;
  self->at += strlen (word);
  return TRUE;
}

static void
skip_empty_lines (Parser *self)
{
  for (self->at += strspn (self->at, " \t\n"); *self->at == '#';
       self->at += strspn (self->at, " \t\n"))
    self->at += strcspn (self->at, "\n");
}

static void
read_escape (Parser *self, GString *text)
{
  static const char letters[] = "btnfr", meanings[] = "\b\t\n\f\r";
  char letter = *self->at++;

  if (letter == 'u' || letter == 'U')
    {
      g_autofree char *digits = g_strndup (self->at, letter == 'u' ? 4 : 8);
      gunichar code = g_ascii_strtoull (digits, NULL, 16);

      g_string_append_unichar (text, code && g_unichar_validate (code) ? code : '?');
      self->at += strlen (digits);
    }
  else if (g_ascii_isspace (letter))
    self->at += strspn (self->at, " \t\n");
  else if (strchr (letters, letter))
    g_string_append_c (text, meanings[strchr (letters, letter) - letters]);
  else
    g_string_append_c (text, letter);
}

/* Appends the string that starts at a quote. */
static gboolean
read_string (Parser *self, GString *text)
{
  const char quote[] = { *self->at, '\0' };
  gsize n_quotes = strspn (self->at, quote) >= 3 ? 3 : 1;

  self->at += n_quotes;
  if (n_quotes == 3 && *self->at == '\n')
    self->at++;
  while (*self->at && (n_quotes == 3 || *self->at != '\n'))
    {
      gsize n_here = strspn (self->at, quote);

      /* Of more than three quotes, the last three end a long string. */
      if (n_here == n_quotes || (n_here > 0 && n_quotes == 1))
        {
          self->at += n_quotes;
          return TRUE;
        }
      if (*self->at++ == '\\' && *quote == '"' && *self->at)
        read_escape (self, text);
      else
        g_string_append_c (text, self->at[-1]);
    }
  return FALSE;
}

static gboolean
is_at_quote (const Parser *self)
{
  return *self->at == '"' || *self->at == '\'';
}

/* Appends a dotted key. Within an array of tables, it leads into the last one. */
static gboolean
read_key (Parser *self, GString *path)
{
  do
    {
      guint n_tables = GPOINTER_TO_UINT (g_hash_table_lookup (self->lengths, path->str));
      gsize length;

      if (n_tables > 0)
        g_string_append_printf (path, ".%u", n_tables - 1);
      g_string_append (path, path->len ? "." : "");
      skip (self, "");
      length = strspn (self->at, BARE_KEY);
      g_string_append_len (path, self->at, (gssize) length);
      self->at += length;
      if (length == 0 && !(is_at_quote (self) && read_string (self, path)))
        return FALSE;
    }
  while (skip (self, "."));
  return TRUE;
}

static gboolean
read_pair (Parser *self, const char *table, guint depth)
{
  g_autoptr (GString) path = g_string_new (table);

  return read_key (self, path) && skip (self, "=") && read_value (self, path->str, depth);
}

/* Reads the rest of an array, or of a table in braces. */
static gboolean
read_items (Parser *self, const char *path, const char *end, guint depth)
{
  for (guint i = 0; depth < MAX_DEPTH; i++)
    {
      g_autofree char *item = g_strdup_printf ("%s.%u", path, i);

      skip_empty_lines (self);
      if (skip (self, end))
        return TRUE;
      if (*end == ']' ? !read_value (self, item, depth + 1) : !read_pair (self, path, depth + 1))
        return FALSE;
      skip_empty_lines (self);
      if (!skip (self, ","))
        return skip (self, end);
    }
  return FALSE;
}

static gboolean
read_value (Parser *self, const char *path, guint depth)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (skip (self, "["))
    return read_items (self, path, "]", depth);
  if (skip (self, "{"))
    return read_items (self, path, "}", depth);
  if (!is_at_quote (self))
    {
      g_string_append_len (text, self->at, (gssize) strcspn (self->at, ",]}#\n"));
      self->at += text->len;
      if (!*g_strchomp (text->str))
        return FALSE;
    }
  else if (!read_string (self, text))
    return FALSE;
  g_hash_table_insert (self->values, g_strdup (path), g_strdup (text->str));
  return TRUE;
}

/* Reads the rest of a table's header, and sets the table's path. */
static gboolean
read_header (Parser *self, GString *table)
{
  gboolean is_array = skip (self, "[");
  guint n_before;

  g_string_truncate (table, 0);
  if (!read_key (self, table) || !skip (self, is_array ? "]]" : "]"))
    return FALSE;
  if (is_array)
    {
      n_before = GPOINTER_TO_UINT (g_hash_table_lookup (self->lengths, table->str));
      g_hash_table_insert (self->lengths, g_strdup (table->str), GUINT_TO_POINTER (n_before + 1));
      g_string_append_printf (table, ".%u", n_before);
    }
  return TRUE;
}

HlToml *
hl_toml_parse (const char *text)
{
  g_autoptr (GHashTable) values = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) lengths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) table = g_string_new (NULL);
  Parser parser = { .at = text, .values = values, .lengths = lengths };
  HlToml *self;

  if (!text)
    return NULL;
  for (skip_empty_lines (&parser); *parser.at; skip_empty_lines (&parser))
    if (skip (&parser, "[") ? !read_header (&parser, table) : !read_pair (&parser, table->str, 0))
      return NULL;
  self = g_new (HlToml, 1);
  self->values = g_steal_pointer (&values);
  return self;
}

void
hl_toml_free (HlToml *self)
{
  g_hash_table_unref (self->values);
  g_free (self);
}

const char *
hl_toml_get (const HlToml *self, const char *format, ...)
{
  g_autofree char *path = NULL;
  va_list arguments;

  va_start (arguments, format);
  path = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return g_hash_table_lookup (self->values, path);
}

GStrv
hl_toml_dup_array (const HlToml *self, const char *path)
{
  g_autoptr (GStrvBuilder) items = g_strv_builder_new ();
  const char *item;

  for (guint i = 0; (item = hl_toml_get (self, "%s.%u", path, i)); i++)
    g_strv_builder_add (items, item);
  return g_strv_builder_end (items);
}

GStrv
hl_toml_dup_keys (const HlToml *self, const char *path)
{
  g_autofree char *prefix = g_strconcat (path, ".", NULL);
  GPtrArray *keys = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer key;

  g_hash_table_iter_init (&iter, self->values);
  while (g_hash_table_iter_next (&iter, &key, NULL))
    if (g_str_has_prefix (key, prefix))
      g_ptr_array_add (keys, g_strdup ((char *) key + strlen (prefix)));
  g_ptr_array_sort (keys, hl_path_compare);
  g_ptr_array_add (keys, NULL);
  return (GStrv) g_ptr_array_free (keys, FALSE);
}
