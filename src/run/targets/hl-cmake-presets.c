/* Follows "include" and "inherits", and expands the macros that a build folder's path may hold. */

#include "run/targets/hl-cmake-presets.h"

#include "run/host/hl-host.h"

/* Either limit also ends a cycle. */
#define MAX_FILES 64
#define MAX_ANCESTORS 256

typedef struct
{
  HlTargetSearch *search;
  GPtrArray *files;   /* HlJsonTree */
  GPtrArray *presets; /* HlJsonTree, which the files own; each has a name */
} Presets;

static void
preset_free (gpointer data)
{
  HlCmakePreset *preset = data;

  g_free (preset->name);
  g_free (preset->build_folder);
  g_free (preset);
}

static void
read_file (Presets *self, const char *path, GPtrArray *paths)
{
  HlJsonTree *file = hl_project_file_read_json (path, NULL);
  HlJsonTree *list = hl_json_tree_get (file, "configurePresets");
  g_auto (GStrv) included = hl_json_tree_dup_strings (hl_json_tree_get (file, "include"));
  g_autofree char *folder = g_path_get_dirname (path);
  HlJsonTree *preset;

  if (file)
    g_ptr_array_add (self->files, file);
  else if (g_file_test (path, G_FILE_TEST_EXISTS))
    hl_target_search_note_unreadable (self->search, path, NULL);
  for (guint i = 0; (preset = hl_json_tree_get_item (list, i)); i++)
    if (hl_json_tree_get_string (preset, "name"))
      g_ptr_array_add (self->presets, preset);
  for (GStrv name = included; *name; name++)
    {
      g_autofree char *other = g_canonicalize_filename (*name, folder);

      if (!g_ptr_array_find_with_equal_func (paths, other, g_str_equal, NULL))
        g_ptr_array_add (paths, g_steal_pointer (&other));
    }
}

static HlJsonTree *
find_preset (const Presets *self, const char *name)
{
  for (guint i = 0; i < self->presets->len; i++)
    if (g_str_equal (hl_json_tree_get_string (self->presets->pdata[i], "name"), name))
      return self->presets->pdata[i];
  return NULL;
}

/* A preset's own value counts first, and then that of its earliest parent. `inner` names a member
 * of that value, or is NULL. */
static HlJsonTree *
get_inherited (const Presets *self, HlJsonTree *preset, const char *key, const char *inner)
{
  g_autoptr (GQueue) waiting = g_queue_new ();

  g_queue_push_head (waiting, preset);
  for (guint n = 0; n < MAX_ANCESTORS && !g_queue_is_empty (waiting); n++)
    {
      HlJsonTree *next = g_queue_pop_head (waiting);
      HlJsonTree *value = hl_json_tree_get (next, key);
      g_auto (GStrv) parents = hl_json_tree_dup_strings (hl_json_tree_get (next, "inherits"));

      if (inner)
        value = hl_json_tree_get (value, inner);
      if (value)
        return value;
      for (guint i = g_strv_length (parents); i-- > 0;)
        g_queue_push_head (waiting, find_preset (self, parents[i]));
    }
  return NULL;
}

/* Returns NULL for a macro that is not known here. */
static char *
expand_macro (const Presets *self, HlJsonTree *preset, const char *macro)
{
  g_autofree char *variable = hl_text_find (macro, "^\\$p?env\\{(.*)\\}");
  HlJsonTree *value = NULL;

  if (g_str_equal (macro, "${sourceDir}"))
    return g_strdup (self->search->folder);
  if (g_str_equal (macro, "${sourceParentDir}"))
    return g_path_get_dirname (self->search->folder);
  if (g_str_equal (macro, "${sourceDirName}"))
    return g_path_get_basename (self->search->folder);
  if (g_str_equal (macro, "${presetName}"))
    return g_strdup (hl_json_tree_get_string (preset, "name"));
  if (g_str_equal (macro, "${hostSystemName}"))
    return g_strdup ("Linux");
  if (g_str_equal (macro, "${generator}"))
    value = get_inherited (self, preset, "generator", NULL);
  else if (g_str_has_prefix (macro, "$env{") && variable)
    value = get_inherited (self, preset, "environment", variable);
  if (YAJL_IS_STRING (value))
    return strchr (value->u.string, '$') ? NULL : g_strdup (value->u.string);
  return variable ? g_strdup (hl_host_getenv (variable) ? hl_host_getenv (variable) : "") : NULL;
}

/* Returns NULL unless the value is a string whose macros are all known. */
static char *
expand (const Presets *self, HlJsonTree *preset, HlJsonTree *value)
{
  g_auto (GStrv) parts =
      hl_text_find_all (YAJL_GET_STRING (value), "(\\$\\w*\\{[^}]*\\}|\\$|[^$]+)");
  g_autoptr (GString) text = g_string_new (NULL);

  for (GStrv part = parts; *part; part++)
    {
      g_autofree char *plain =
          **part == '$' ? expand_macro (self, preset, *part) : g_strdup (*part);

      if (!plain)
        return NULL;
      g_string_append (text, plain);
    }
  return YAJL_IS_STRING (value) ? g_strdup (text->str) : NULL;
}

/* A condition other than a comparison counts as met; CMake says so if it is not. */
static gboolean
is_usable (const Presets *self, HlJsonTree *preset)
{
  HlJsonTree *hidden = hl_json_tree_get (preset, "hidden");
  HlJsonTree *generator = get_inherited (self, preset, "generator", NULL);
  HlJsonTree *condition = get_inherited (self, preset, "condition", NULL);
  const char *type = hl_json_tree_get_string (condition, "type");
  g_autofree char *left = expand (self, preset, hl_json_tree_get (condition, "lhs"));
  g_autofree char *right = expand (self, preset, hl_json_tree_get (condition, "rhs"));

  if (YAJL_IS_TRUE (hidden) || YAJL_IS_FALSE (condition)
      || hl_text_matches (YAJL_GET_STRING (generator), "^(Visual Studio|Xcode|NMake|MinGW)"))
    return FALSE;
  return !left || !right || g_str_equal (left, right) == (g_strcmp0 (type, "equals") == 0);
}

static HlCmakePreset *
make_preset (const Presets *self, HlJsonTree *tree)
{
  g_autofree char *folder = expand (self, tree, get_inherited (self, tree, "binaryDir", NULL));
  HlCmakePreset *preset = g_new (HlCmakePreset, 1);

  preset->name = g_strdup (hl_json_tree_get_string (tree, "name"));
  preset->build_folder = folder ? g_canonicalize_filename (folder, self->search->folder) : NULL;
  return preset;
}

GPtrArray *
hl_cmake_list_presets (HlTargetSearch *search)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func ((GDestroyNotify) yajl_tree_free);
  g_autoptr (GPtrArray) trees = g_ptr_array_new ();
  Presets self = { .search = search, .files = files, .presets = trees };
  GPtrArray *presets = g_ptr_array_new_with_free_func (preset_free);

  g_ptr_array_add (paths, g_build_filename (search->folder, "CMakeUserPresets.json", NULL));
  g_ptr_array_add (paths, g_build_filename (search->folder, "CMakePresets.json", NULL));
  for (guint i = 0; i < MIN (paths->len, MAX_FILES); i++)
    read_file (&self, paths->pdata[i], paths);
  for (guint i = 0; i < trees->len; i++)
    if (is_usable (&self, trees->pdata[i]))
      g_ptr_array_add (presets, make_preset (&self, trees->pdata[i]));
  return presets;
}
