/* The walk goes level by level, so that a limit cuts off the deepest files. It follows no link to a
 * folder. */

#include "run/targets/hl-project-files.h"

#include <yajl/yajl_parse.h>

#include "base/hl-path.h"
#include "run/build/hl-build-files.h"

#define MAX_ENTRIES 200000
#define MAX_NEIGHBOURS 2000
#define MAX_FILE_BYTES (256 << 20)
/* yajl frees a tree by recursion. */
#define MAX_JSON_DEPTH 200
#define BYTE_ORDER_MARK "\357\273\277"
#define REGEX_FLAGS (G_REGEX_RAW | G_REGEX_MULTILINE)

static gboolean
holds_own_files (const char *path, const char *name)
{
  static const char *const foreign[] = { "node_modules", "vendor", "__pycache__", NULL };
  static const char *const marks[] = { "CMakeCache.txt", "CACHEDIR.TAG", NULL };
  g_autofree char *mark = hl_project_file_find (path, marks);

  return *name != '.' && !g_strv_contains (foreign, name) && !mark
         && !hl_folder_holds (path, "meson-info") && !hl_folder_is_environment (path);
}

static void
list_folder (HlProjectFiles *self, const char *folder, GQueue *waiting)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; dir && !self->is_partial && (name = g_dir_read_name (dir));)
    {
      char *path = g_build_filename (folder, name, NULL);
      gboolean is_folder = g_file_test (path, G_FILE_TEST_IS_DIR);

      g_ptr_array_add (is_folder ? self->folders : self->files, path);
      if (is_folder && !g_file_test (path, G_FILE_TEST_IS_SYMLINK) && holds_own_files (path, name))
        g_queue_push_tail (waiting, path);
      self->is_partial = self->files->len + self->folders->len >= MAX_ENTRIES;
    }
}

static void
add_neighbours (HlProjectFiles *self, const char *folder)
{
  g_autofree char *parent = g_path_get_dirname (folder);
  g_autoptr (GDir) dir = g_dir_open (parent, 0, NULL);
  const char *name;

  for (guint i = 0; dir && i < MAX_NEIGHBOURS && (name = g_dir_read_name (dir)); i++)
    {
      g_autofree char *path = g_build_filename (parent, name, NULL);

      if (!g_str_equal (path, folder) && g_file_test (path, G_FILE_TEST_IS_DIR))
        g_ptr_array_add (self->folders, g_steal_pointer (&path));
    }
}

HlProjectFiles
hl_project_files_list (const char *folder, GCancellable *cancellable)
{
  HlProjectFiles self = { .files = g_ptr_array_new_with_free_func (g_free),
                          .folders = g_ptr_array_new_with_free_func (g_free) };
  g_autoptr (GQueue) waiting = g_queue_new ();

  g_ptr_array_add (self.folders, g_strdup (folder));
  g_queue_push_tail (waiting, (gpointer) folder);
  while (!g_queue_is_empty (waiting) && !g_cancellable_is_cancelled (cancellable))
    list_folder (&self, g_queue_pop_head (waiting), waiting);
  add_neighbours (&self, folder);
  g_ptr_array_sort (self.files, hl_path_compare);
  g_ptr_array_sort (self.folders, hl_path_compare);
  return self;
}

void
hl_project_files_clear (HlProjectFiles *self)
{
  g_clear_pointer (&self->files, g_ptr_array_unref);
  g_clear_pointer (&self->folders, g_ptr_array_unref);
}

char *
hl_project_file_find (const char *folder, const char *const *names)
{
  for (; *names; names++)
    {
      g_autofree char *path = g_build_filename (folder, *names, NULL);

      if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer (&path);
    }
  return NULL;
}

char *
hl_project_file_read (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  const char *from;
  char *text, *to;
  struct stat info;

  if (stat (path, &info) != 0 || !S_ISREG (info.st_mode) || info.st_size > MAX_FILE_BYTES
      || !g_file_get_contents (path, &text, NULL, NULL))
    return NULL;
  from = g_str_has_prefix (text, BYTE_ORDER_MARK) ? text + strlen (BYTE_ORDER_MARK) : text;
  for (to = text; *from; from++)
    if (*from != '\r')
      *to++ = *from;
  *to = '\0';
  return text;
}

GStrv
hl_text_find_all (const char *text, const char *pattern)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, REGEX_FLAGS, 0, NULL);
  g_autoptr (GStrvBuilder) groups = g_strv_builder_new ();
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, text ? text : "", 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *group = g_match_info_fetch (match, 1);

      g_strv_builder_add (groups, group ? group : "");
    }
  return g_strv_builder_end (groups);
}

char *
hl_text_find (const char *text, const char *pattern)
{
  g_auto (GStrv) groups = hl_text_find_all (text, pattern);

  return g_strdup (groups[0]);
}

gboolean
hl_text_matches (const char *text, const char *pattern)
{
  return text && g_regex_match_simple (pattern, text, REGEX_FLAGS, 0);
}

static gboolean
is_nested_too_deeply (const char *json)
{
  gboolean is_in_string = FALSE;
  int depth = 0;

  for (const char *c = json; *c && depth <= MAX_JSON_DEPTH; c++)
    if (*c == '\\' && c[1])
      c++;
    else if (*c == '"')
      is_in_string = !is_in_string;
    else if (!is_in_string)
      depth = MAX (0, depth + (*c == '[' || *c == '{') - (*c == ']' || *c == '}'));
  return depth > MAX_JSON_DEPTH;
}

static gboolean
is_json (const char *text)
{
  yajl_handle parser = yajl_alloc (NULL, NULL, NULL);
  gboolean is_valid;

  yajl_config (parser, yajl_allow_comments, 1);
  is_valid = yajl_parse (parser, (const guchar *) text, strlen (text)) == yajl_status_ok
             && yajl_complete_parse (parser) == yajl_status_ok;
  yajl_free (parser);
  return is_valid;
}

HlJsonTree *
hl_project_file_read_json (const char *folder, const char *name)
{
  g_autofree char *text = hl_project_file_read (folder, name);

  /* yajl leaks the part of a tree that it has made when it meets an error. */
  if (!text || is_nested_too_deeply (text) || !is_json (text))
    return NULL;
  return yajl_tree_parse (text, NULL, 0);
}

HlJsonTree *
hl_json_tree_get (HlJsonTree *object, const char *key)
{
  return yajl_tree_get (object, (const char *[]){ key, NULL }, yajl_t_any);
}

const char *
hl_json_tree_get_string (HlJsonTree *object, const char *key)
{
  HlJsonTree *value = hl_json_tree_get (object, key);

  return YAJL_GET_STRING (value);
}

HlJsonTree *
hl_json_tree_get_item (HlJsonTree *array, guint index)
{
  return YAJL_IS_ARRAY (array) && index < array->u.array.len ? array->u.array.values[index] : NULL;
}

GStrv
hl_json_tree_dup_strings (HlJsonTree *value)
{
  g_autoptr (GStrvBuilder) strings = g_strv_builder_new ();
  HlJsonTree *item;

  if (YAJL_IS_STRING (value))
    g_strv_builder_add (strings, value->u.string);
  for (guint i = 0; (item = hl_json_tree_get_item (value, i)); i++)
    if (YAJL_IS_STRING (item))
      g_strv_builder_add (strings, item->u.string);
  return g_strv_builder_end (strings);
}
