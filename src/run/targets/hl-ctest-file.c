/* The files are in CMake's language, but generated: their arguments hold no variables, and their
 * conditions only choose a configuration. So each command is taken by itself. */

#include "run/targets/hl-ctest-file.h"

#include "base/hl-sandbox.h"
#include "run/targets/hl-project-files.h"

#define FILE_NAME "CTestTestfile.cmake"
#define SPACE " \t\n"

typedef struct
{
  GPtrArray *tests;
  GPtrArray *files; /* to be read, in order */
  GHashTable *seen; /* the same files, by their real paths */
} Reader;

static void
ctest_free (gpointer data)
{
  HlCtest *test = data;

  g_free (test->name);
  g_strfreev (test->command);
  g_free (test->folder);
  g_strfreev (test->environment);
  g_free (test);
}

/* Reads an argument as in [==[text]==], or returns NULL. */
static char *
read_bracketed (const char **cursor)
{
  gsize n_signs = **cursor == '[' ? strspn (*cursor + 1, "=") : 0;
  g_autofree char *closing = NULL;
  const char *start, *end;

  if (**cursor != '[' || (*cursor)[n_signs + 1] != '[')
    return NULL;
  start = *cursor + n_signs + 2;
  closing = g_strdup_printf ("]%.*s]", (int) n_signs, *cursor + 1);
  end = strstr (start, closing);
  *cursor = end ? end + strlen (closing) : start + strlen (start);
  return g_strndup (start, end ? end - start : 0);
}

static char *
read_argument (const char **cursor)
{
  char *bracketed = read_bracketed (cursor);
  gboolean is_quoted = **cursor == '"';
  const char *c = *cursor + is_quoted;
  GString *text;

  if (bracketed)
    return bracketed;
  for (text = g_string_new (NULL); *c && !strchr (is_quoted ? "\"" : SPACE ")", *c); c++)
    if (*c == '\\' && c[1])
      {
        c++;
        g_string_append_c (text, *c == 'n' ? '\n' : *c == 't' ? '\t' : *c);
      }
    else
      g_string_append_c (text, *c);
  *cursor = c + (is_quoted && *c);
  return g_string_free (text, FALSE);
}

/* Returns the name and the arguments of the command on a line, or NULL. It goes to the next line.
 */
static GStrv
read_command (const char **cursor)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  const char *c = *cursor + strspn (*cursor, SPACE);
  g_autofree char *name = g_ascii_strdown (c, (gssize) strspn (c, G_CSET_A_2_Z G_CSET_a_2_z "_"));
  gboolean is_command = c[strlen (name)] == '(';

  g_strv_builder_add (words, name);
  for (c += strlen (name) + is_command; is_command && *(c += strspn (c, SPACE)) && *c != ')';)
    {
      g_autofree char *argument = read_argument (&c);

      g_strv_builder_add (words, argument);
    }
  *cursor = c + strcspn (c, "\n");
  return is_command ? g_strv_builder_end (words) : NULL;
}

/* `name` may be NULL. */
static void
add_file (Reader *self, const char *folder, const char *path, const char *name)
{
  g_autofree char *absolute = g_canonicalize_filename (path, folder);
  g_autofree char *file = g_build_filename (absolute, name, NULL);

  if (g_hash_table_add (self->seen, hl_sandbox_resolve (file)))
    g_ptr_array_add (self->files, g_steal_pointer (&file));
}

/* The properties of a test follow it at once. */
static void
set_properties (HlCtest *test, GStrv words)
{
  if (!g_str_equal (words[0], test->name) || g_strcmp0 (words[1], "PROPERTIES") != 0)
    return;
  for (words += 2; words[0] && words[1]; words += 2)
    if (g_str_equal (words[0], "WORKING_DIRECTORY"))
      {
        char *folder = g_canonicalize_filename (words[1], test->folder);

        g_free (test->folder);
        test->folder = folder;
      }
    else if (g_str_equal (words[0], "ENVIRONMENT"))
      {
        g_strfreev (test->environment);
        test->environment = hl_text_find_all (words[1], "([^;=]+=[^;]*)");
      }
}

static void
take_command (Reader *self, const char *folder, GStrv words)
{
  if (g_str_equal (*words, "add_test") && words[2])
    {
      HlCtest *test = g_new (HlCtest, 1);

      *test = (HlCtest){ .name = g_strdup (words[1]),
                         .command = g_strdupv (words + 2),
                         .folder = g_strdup (folder) };
      g_ptr_array_add (self->tests, test);
    }
  else if (g_str_equal (*words, "set_tests_properties") && self->tests->len > 0)
    set_properties (self->tests->pdata[self->tests->len - 1], words + 1);
  else if (g_str_equal (*words, "subdirs"))
    add_file (self, folder, words[1], FILE_NAME);
  else if (g_str_equal (*words, "include"))
    add_file (self, folder, words[1], NULL);
}

GPtrArray *
hl_ctest_list (const char *build_folder)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Reader reader = { .tests = g_ptr_array_new_with_free_func (ctest_free),
                    .files = files,
                    .seen = seen };

  add_file (&reader, build_folder, ".", FILE_NAME);
  for (guint i = 0; i < files->len; i++)
    {
      g_autofree char *text = hl_project_file_read (files->pdata[i], NULL);
      g_autofree char *folder = g_path_get_dirname (files->pdata[i]);

      for (const char *cursor = text; cursor && *cursor;)
        {
          g_auto (GStrv) words = read_command (&cursor);

          if (words && words[1])
            take_command (&reader, folder, words);
        }
    }
  return reader.tests;
}
