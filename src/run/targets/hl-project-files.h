/* Lists and reads the files of a project. Anything may lie there, so a file that is no regular one,
 * or is huge, counts as missing. These calls block. */

#pragma once

#include <gio/gio.h>
#include <yajl/yajl_tree.h>

G_BEGIN_DECLS

/* Both arrays hold absolute paths, sorted. */
typedef struct
{
  /* Without what lies in hidden folders, build folders, environments and other people's code. */
  GPtrArray *files;
  /* With those folders themselves, and with the folders beside the project: any may be a build. */
  GPtrArray *folders;
  gboolean is_partial; /* there were too many */
} HlProjectFiles;

HlProjectFiles hl_project_files_list (const char *folder, GCancellable *cancellable);
void hl_project_files_clear (HlProjectFiles *self);

/* Returns the path of the first of these files that the folder has, or NULL. */
char *hl_project_file_find (const char *folder, const char *const *names);
/* Returns the text without a byte-order mark or carriage returns; or NULL. `name` may be NULL, for
 * `folder` to be the file's whole path. */
char *hl_project_file_read (const char *folder, const char *name);

/* Returns the first group of a pattern's first match, or of each match. The text may be NULL, and
 * need not be UTF-8; "^" and "$" match at each line. */
char *hl_text_find (const char *text, const char *pattern);
GStrv hl_text_find_all (const char *text, const char *pattern);
gboolean hl_text_matches (const char *text, const char *pattern);

typedef struct yajl_val_s HlJsonTree;

/* Returns NULL unless the file holds JSON. */
HlJsonTree *hl_project_file_read_json (const char *folder, const char *name);
/* Each takes NULL or a value of another type for an empty one, and returns NULL for what is not
 * there. */
HlJsonTree *hl_json_tree_get (HlJsonTree *object, const char *key);
const char *hl_json_tree_get_string (HlJsonTree *object, const char *key);
HlJsonTree *hl_json_tree_get_item (HlJsonTree *array, guint index);
/* The strings of an array, or a lone string. */
GStrv hl_json_tree_dup_strings (HlJsonTree *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlJsonTree, yajl_tree_free)

G_END_DECLS
