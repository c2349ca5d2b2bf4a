/* Splits Python into logical lines and blocks. That takes only its brackets, strings, comments and
 * indentation, which are the same in every version. */

#include "analysis/findings/python/hl-python-source.h"

#include <string.h>

#include "model/record/hl-record.h"
#include "symbols/hl-source-text.h"

/* The rest of a longer statement, such as a table of data, is left out: it makes patterns slow. */
#define MAX_STATEMENT_BYTES 2000

struct _HlPythonSources
{
  const HlRecord *record;
  GHashTable *files; /* an array of HlStatement for each path */
};

typedef struct
{
  const char *at;
  guint32 line;
} Scanner;

static const HlStatement unknown_statement = { .text = (char *) "" };

/* Takes one character, and any end of a line as '\n'. */
static char
take (Scanner *scanner)
{
  char c = *scanner->at;

  if (c == '\0')
    return c;
  scanner->at += g_str_has_prefix (scanner->at, "\r\n") ? 2 : 1;
  if (c != '\r' && c != '\n')
    return c;
  scanner->line++;
  return '\n';
}

/* The string's first quote has been taken. */
static void
take_string (Scanner *scanner, char quote, GString *text)
{
  gboolean is_long = scanner->at[0] == quote && scanner->at[1] == quote;

  scanner->at += is_long ? 2 : 0;
  g_string_append_c (text, '"');
  while (*scanner->at && (is_long || !strchr ("\r\n", *scanner->at)))
    {
      char c = take (scanner);

      if (c == '\\')
        take (scanner);
      else if (c == quote && (!is_long || (scanner->at[0] == quote && scanner->at[1] == quote)))
        {
          scanner->at += is_long ? 2 : 0;
          break;
        }
      else if (g_ascii_isalnum (c))
        g_string_append_c (text, c);
    }
  g_string_append_c (text, '"');
}

static HlStatement
take_statement (Scanner *scanner)
{
  HlStatement statement = { .indent = strspn (scanner->at, " \t") };
  GString *text = g_string_new (NULL);
  guint depth = 0;

  while (*scanner->at)
    {
      char c;

      statement.last_line = scanner->line;
      c = take (scanner);
      if (c == '\n' && depth == 0)
        break;
      if (c == '#')
        scanner->at += strcspn (scanner->at, "\r\n");
      else if (c == '"' || c == '\'')
        take_string (scanner, c, text);
      else if (c == '\\')
        take (scanner);
      else if (!g_ascii_isspace (c))
        g_string_append_c (text, c);
      else if (text->len > 0 && text->str[text->len - 1] != ' ')
        g_string_append_c (text, ' ');

      if (strchr ("([{", c))
        depth++;
      else if (strchr (")]}", c) && depth > 0)
        depth--;
    }
  g_string_truncate (text, MAX_STATEMENT_BYTES);
  statement.text = g_strchomp (g_string_free (text, FALSE));
  return statement;
}

static void
statement_clear (gpointer data)
{
  g_free (((HlStatement *) data)->text);
}

static void
nest_statements (HlStatement *statements, guint n_statements)
{
  for (guint i = 1; i < n_statements; i++)
    {
      const HlStatement *parent = &statements[i - 1];

      while (parent && parent->indent >= statements[i].indent)
        parent = parent->parent;
      statements[i].parent = parent;
    }
  for (guint i = n_statements; i > 0; i--)
    if (statements[i - 1].parent)
      statements[statements[i - 1].parent - statements].n_inside += 1 + statements[i - 1].n_inside;
}

/* `source` may be NULL. */
static GArray *
split_statements (const HlStoredSource *source)
{
  GArray *statements = g_array_new (FALSE, FALSE, sizeof (HlStatement));
  g_autofree char *text = NULL;
  HlSourceForm form;

  g_array_set_clear_func (statements, statement_clear);
  if (!source || source->is_newer || g_bytes_get_size (source->text) == 0)
    return statements;

  text = hl_source_text_decode (source->text, source->path, &form);
  for (Scanner scanner = { .at = text, .line = 1 }; *scanner.at;)
    {
      HlStatement statement = take_statement (&scanner);

      if (*statement.text)
        g_array_append_val (statements, statement);
      else
        statement_clear (&statement);
    }
  if (statements->data)
    nest_statements ((HlStatement *) statements->data, statements->len);
  return statements;
}

HlPythonSources *
hl_python_sources_new (const HlRecord *record)
{
  HlPythonSources *self = g_new (HlPythonSources, 1);

  self->record = record;
  self->files =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  return self;
}

void
hl_python_sources_free (HlPythonSources *self)
{
  g_hash_table_unref (self->files);
  g_free (self);
}

const HlStatement *
hl_python_sources_find (HlPythonSources *self, const char *path, guint32 line)
{
  GArray *statements;
  guint low = 0, high;

  if (!path || line == 0)
    return &unknown_statement;
  statements = g_hash_table_lookup (self->files, path);
  if (!statements)
    {
      statements = split_statements (hl_record_find_source (self->record, path));
      g_hash_table_insert (self->files, g_strdup (path), statements);
    }

  for (high = statements->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (statements, HlStatement, middle).last_line < line)
        low = middle + 1;
      else
        high = middle;
    }
  return low < statements->len ? &g_array_index (statements, HlStatement, low) : &unknown_statement;
}

gboolean
hl_statement_matches (const HlStatement *self, const char *pattern)
{
  return g_regex_match_simple (pattern, self->text, G_REGEX_RAW, 0);
}

char *
hl_statement_dup_match (const HlStatement *self, const char *pattern)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (regex, self->text, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
}

/* The statement whose block holds this one, unless that begins a function or a class. */
static const HlStatement *
get_outer (const HlStatement *self)
{
  if (self->parent && hl_statement_matches (self->parent, "^(async def|def|class) "))
    return NULL;
  return self->parent;
}

const HlStatement *
hl_statement_find_loop (const HlStatement *self)
{
  /* What follows "in" is evaluated once, but the body may stand on the same line. */
  if (hl_statement_matches (self, "^(while\\b|for\\b.*[^:]$)"))
    return self;
  for (const HlStatement *outer = get_outer (self); outer; outer = get_outer (outer))
    if (hl_statement_matches (outer, "^(async for|for|while)\\b"))
      return outer;
  return NULL;
}

gboolean
hl_statement_has_loop_variable (const HlStatement *self, const char *name)
{
  g_autofree char *escaped = g_regex_escape_string (name, -1);
  g_autofree char *pattern =
      g_strdup_printf ("\\bfor\\b[\\w ,()]*\\b%s\\b[\\w ,()]* in\\b", escaped);

  for (const HlStatement *outer = self; outer; outer = get_outer (outer))
    if (hl_statement_matches (outer, pattern))
      return TRUE;
  return FALSE;
}
