/* The names of Java's methods, as the JDK's "jfr" command prints them. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Makes "java.util.List.add(int, Object)" of "java/util/List", "add" and "(ILjava/lang/Object;)V".
 */
char *hl_jfr_format_method (const char *class_name, const char *name, const char *descriptor);

G_END_DECLS
