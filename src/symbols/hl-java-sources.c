/* Lists the source files under some folders, and reads only those that are likely to declare a
 * class: by their own name, by that of their folder, or because they lie near the top. */

#include "symbols/hl-java-sources.h"

#include <dirent.h>
#include <string.h>

#include "symbols/hl-java-outline.h"
#include "symbols/hl-source-file.h"

/* A recording may lie in the user's home, or at the root. */
#define MAX_ENTRIES 200000
/* The depth of "src/main/java", down to which a file need not be in its package's folder. */
#define MAX_LOOSE_DEPTH 3
#define LOOSE_KEY ""

typedef struct
{
  char *path;
  /* Of two files that declare a class, that in the earlier root wins, and then the higher. */
  guint root;
  guint depth;
  gboolean is_read;
  guint32 n_lines;
} Entry;

typedef struct
{
  const Entry *file;
  gboolean is_ambiguous; /* another file has the same claim */
} Declaration;

struct _HlJavaSources
{
  GPtrArray *files;         /* of Entry */
  GHashTable *unread;       /* arrays of files, by a name that makes them worth reading */
  GHashTable *declarations; /* by the names of top-level classes, with their packages */
  GHashTable *listed;       /* the paths of folders */
  guint n_entries;

  /* For guessing, where there are no files. */
  GHashTable *public_classes;
  GHashTable *guesses; /* whether there is one, by top-level class; it never changes */
  gboolean has_other_language;
};

static Entry *
entry_new (const char *path, guint root, guint depth)
{
  Entry *entry = g_new (Entry, 1);

  *entry = (Entry){ .path = g_strdup (path), .root = root, .depth = depth };
  return entry;
}

static void
entry_free (gpointer data)
{
  g_free (((Entry *) data)->path);
  g_free (data);
}

/* Listing */

static gboolean
is_source_name (const char *name)
{
  return g_str_has_suffix (name, ".java") || g_str_has_suffix (name, ".kt")
         || g_str_has_suffix (name, ".scala");
}

static char *
dup_stem (const char *path)
{
  const char *name = strrchr (path, '/') + 1;

  return g_strndup (name, strcspn (name, "."));
}

static void
add_unread (HlJavaSources *self, const char *key, Entry *file)
{
  GPtrArray *files = g_hash_table_lookup (self->unread, key);

  if (!files)
    {
      files = g_ptr_array_new ();
      g_hash_table_insert (self->unread, g_strdup (key), files);
    }
  g_ptr_array_add (files, file);
}

static void
add_file (HlJavaSources *self, const Entry *folder, const char *path)
{
  Entry *file = entry_new (path, folder->root, folder->depth);
  g_autofree char *stem = dup_stem (path);

  g_ptr_array_add (self->files, file);
  add_unread (self, stem, file);
  add_unread (self, strrchr (folder->path, '/') + 1, file);
  if (file->depth <= MAX_LOOSE_DEPTH)
    add_unread (self, LOOSE_KEY, file);
}

/* Adds its folders to `pending`. GDir would need a call of stat() for each name. */
static void
list_folder (HlJavaSources *self, const Entry *folder, GQueue *pending)
{
  DIR *dir =
      g_hash_table_add (self->listed, g_strdup (folder->path)) ? opendir (folder->path) : NULL;
  const struct dirent *entry;

  if (!dir)
    return;
  while (self->n_entries++ < MAX_ENTRIES && (entry = readdir (dir)))
    {
      gboolean may_be_folder = entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN;
      gboolean is_source = is_source_name (entry->d_name);
      g_autofree char *path = NULL;

      if (entry->d_name[0] == '.' || !(is_source || may_be_folder)
          || g_str_equal (entry->d_name, "node_modules"))
        continue;
      path = g_build_filename (folder->path, entry->d_name, NULL);
      if (is_source && entry->d_type != DT_DIR)
        add_file (self, folder, path);
      else
        g_queue_push_tail (pending, entry_new (path, folder->root, folder->depth + 1));
    }
  closedir (dir);
}

/* Returns the project whose build has made a folder, or else that folder. */
static char *
find_root (const char *folder)
{
  static const char *const build_folders[] = { "target", "build", "out", "bin", "dist", NULL };
  g_autofree char *whole = g_canonicalize_filename (folder, NULL);
  g_autofree char *path = g_strdup (whole);

  for (char *slash = strrchr (path, '/'); slash && slash > path; slash = strrchr (path, '/'))
    {
      g_autofree char *sources = NULL;

      *slash = '\0';
      sources = g_build_filename (path, "src", NULL);
      if (g_strv_contains (build_folders, slash + 1) && g_file_test (sources, G_FILE_TEST_IS_DIR))
        return g_steal_pointer (&path);
    }
  return g_steal_pointer (&whole);
}

HlJavaSources *
hl_java_sources_new (const char *const *folders, GCancellable *cancellable)
{
  HlJavaSources *self;

  g_return_val_if_fail (folders != NULL, NULL);

  self = g_new0 (HlJavaSources, 1);
  self->files = g_ptr_array_new_with_free_func (entry_free);
  self->unread =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);
  self->declarations = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->listed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->public_classes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->guesses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; folders[i]; i++)
    {
      g_autofree char *root = find_root (folders[i]);
      GQueue pending = G_QUEUE_INIT;

      for (Entry *folder = entry_new (root, i, 0); folder; folder = g_queue_pop_head (&pending))
        {
          if (self->n_entries < MAX_ENTRIES && !g_cancellable_is_cancelled (cancellable))
            list_folder (self, folder, &pending);
          entry_free (folder);
        }
    }
  return self;
}

void
hl_java_sources_free (HlJavaSources *self)
{
  g_hash_table_unref (self->unread);
  g_hash_table_unref (self->declarations);
  g_hash_table_unref (self->listed);
  g_hash_table_unref (self->public_classes);
  g_hash_table_unref (self->guesses);
  g_ptr_array_unref (self->files);
  g_free (self);
}

/* Reading */

static int
compare_claims (const Entry *left, const Entry *right)
{
  return left->root != right->root ? (int) left->root - (int) right->root
                                   : (int) left->depth - (int) right->depth;
}

static void
declare (HlJavaSources *self, const Entry *file, const char *package, const char *name)
{
  g_autofree char *key = g_strconcat (package, name, NULL);
  Declaration *declaration = g_hash_table_lookup (self->declarations, key);
  int order = declaration ? compare_claims (file, declaration->file) : -1;

  if (!declaration)
    {
      declaration = g_new (Declaration, 1);
      g_hash_table_insert (self->declarations, g_steal_pointer (&key), declaration);
    }
  if (order < 0)
    *declaration = (Declaration){ .file = file };
  else if (order == 0 && declaration->file != file)
    declaration->is_ambiguous = TRUE;
}

static void
read_file (HlJavaSources *self, Entry *file)
{
  g_autoptr (GBytes) bytes = hl_source_file_read (file->path, NULL);
  g_auto (HlJavaOutline) outline = { 0 };
  g_autofree char *stem = dup_stem (file->path);
  g_autofree char *text = NULL;

  file->is_read = TRUE;
  if (!bytes || g_bytes_get_size (bytes) == 0)
    return;
  text = g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  outline = hl_java_outline_read (text);
  file->n_lines = outline.n_lines;
  for (guint i = 0; i < outline.classes->len; i++)
    declare (self, file, outline.package, outline.classes->pdata[i]);

  /* Functions outside any class are in one that is named after the file. */
  if (g_str_has_suffix (file->path, ".kt"))
    {
      g_autofree char *name = g_strconcat (stem, "Kt", NULL);

      name[0] = g_ascii_toupper (name[0]);
      declare (self, file, outline.package, name);
    }
  else if (!*outline.package && outline.has_main)
    declare (self, file, "", stem);
}

static void
read_files (HlJavaSources *self, const char *key)
{
  const GPtrArray *files = g_hash_table_lookup (self->unread, key);

  for (guint i = 0; files && i < files->len; i++)
    if (!((Entry *) files->pdata[i])->is_read)
      read_file (self, files->pdata[i]);
  g_hash_table_remove (self->unread, key);
}

/* Finding */

static const Declaration *
find_declaration (HlJavaSources *self, const char *top_class)
{
  g_auto (GStrv) parts = g_strsplit (top_class, "/", -1);
  guint n_parts = g_strv_length (parts);

  read_files (self, LOOSE_KEY);
  /* The class's own name, and the last part of its package's. */
  for (guint i = MAX (n_parts, 2) - 2; i < n_parts; i++)
    read_files (self, parts[i]);
  return g_hash_table_lookup (self->declarations, top_class);
}

static gboolean
is_of_other_language (const char *class_name)
{
  static const char *const signs[] = { "kotlin*",     "*Kt",        "*Kt$*",
                                       "*$Companion", "scala/*",    "*$",
                                       "groovy/*",    "*/groovy/*", "clojure/*" };

  for (guint i = 0; i < G_N_ELEMENTS (signs); i++)
    if (g_pattern_match_simple (signs[i], class_name))
      return TRUE;
  return FALSE;
}

gboolean
hl_java_sources_is_empty (const HlJavaSources *self)
{
  g_return_val_if_fail (self != NULL, TRUE);

  return self->files->len == 0;
}

void
hl_java_sources_note_class (HlJavaSources *self, const char *class_name, gboolean is_public)
{
  g_return_if_fail (self != NULL && class_name != NULL);

  if (!hl_java_sources_is_empty (self) || self->has_other_language)
    return;
  self->has_other_language = is_of_other_language (class_name);
  if (is_public && *class_name != '/')
    g_hash_table_add (self->public_classes, g_strdup (class_name));
}

static char *
guess_path (HlJavaSources *self, const char *top_class)
{
  gboolean can_guess =
      !self->has_other_language && g_hash_table_contains (self->public_classes, top_class);

  if (!g_hash_table_contains (self->guesses, top_class))
    g_hash_table_insert (self->guesses, g_strdup (top_class), GINT_TO_POINTER (can_guess));
  return g_hash_table_lookup (self->guesses, top_class) ? g_strconcat (top_class, ".java", NULL)
                                                        : NULL;
}

char *
hl_java_sources_find (HlJavaSources *self, const char *class_name, guint32 *n_lines)
{
  g_autofree char *top_class = NULL;
  const Declaration *declaration;

  g_return_val_if_fail (self != NULL && class_name != NULL && n_lines != NULL, NULL);

  /* Frameworks name the classes that they generate like "Shop$$Proxy", and the JVM gives a hidden
   * class a number after a dot or a plus. The only such name with a source is Scala's "$$anon". */
  if (strpbrk (class_name, ".+") || (strstr (class_name, "$$") && !strstr (class_name, "$$anon")))
    return NULL;
  top_class = g_strndup (class_name, strcspn (class_name, "$"));
  *n_lines = G_MAXUINT32;
  if (hl_java_sources_is_empty (self))
    return guess_path (self, top_class);
  declaration = find_declaration (self, top_class);
  if (!declaration || declaration->is_ambiguous)
    return NULL;
  *n_lines = declaration->file->n_lines;
  return g_strdup (declaration->file->path);
}
