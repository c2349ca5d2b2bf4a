/* Finds the source file of a class of the JVM, given only its name. These calls block. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct _HlJavaSources HlJavaSources;

/* Looks in and under `folders`, which ends with NULL; an earlier one goes before a later. A folder
 * of a build, such as "target/classes", stands for its project. */
HlJavaSources *hl_java_sources_new (const char *const *folders, GCancellable *cancellable);
void hl_java_sources_free (HlJavaSources *self);

/* Whether the folders hold no source at all. */
gboolean hl_java_sources_is_empty (const HlJavaSources *self);
/* Tells of a class of the program. Only where there is no source does that matter. */
void hl_java_sources_note_class (HlJavaSources *self, const char *class_name, gboolean is_public);

/* `class_name` is as in "org/demo/Map$Entry". Returns the path of the file that declares the class,
 * and sets `n_lines` to its length; or returns NULL.
 *
 * Where there is no source, it returns the relative path that Java demands of a public class, with
 * G_MAXUINT32 lines; but not once a class of another language has been noted. */
char *hl_java_sources_find (HlJavaSources *self, const char *class_name, guint32 *n_lines);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlJavaSources, hl_java_sources_free)

G_END_DECLS
