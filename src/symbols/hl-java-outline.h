/* What a source file of Java, Kotlin or Scala declares at its top level. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  char *package;      /* as in "java/util/", and "" for none */
  GPtrArray *classes; /* their names; interfaces, objects and the like too */
  gboolean has_main;  /* outside any class, as Java 25 allows */
  guint32 n_lines;
} HlJavaOutline;

HlJavaOutline hl_java_outline_read (const char *text);
void hl_java_outline_clear (HlJavaOutline *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlJavaOutline, hl_java_outline_clear)

G_END_DECLS
