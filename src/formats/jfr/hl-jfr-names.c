/* Decodes the descriptors of methods, which section 4.3 of the JVM's specification defines. */

#include "formats/jfr/hl-jfr-names.h"

#include <string.h>

static const char *const primitive_names[G_MAXUINT8 + 1] = {
  ['B'] = "byte", ['C'] = "char", ['D'] = "double", ['F'] = "float",
  ['I'] = "int",  ['J'] = "long", ['S'] = "short",  ['Z'] = "boolean",
};

/* Appends a type without its package, and returns what follows it. */
static const char *
append_type (GString *out, const char *descriptor)
{
  gsize n_dimensions = strspn (descriptor, "[");
  const char *start = descriptor + n_dimensions;
  const char *end = start;

  if (*start == 'L')
    {
      for (start = ++end; *end && *end != ';'; end++)
        if (*end == '/')
          start = end + 1;
      g_string_append_len (out, start, end - start);
    }
  else if (primitive_names[(guint8) *start])
    g_string_append (out, primitive_names[(guint8) *start]);
  for (gsize i = 0; i < n_dimensions; i++)
    g_string_append (out, "[]");
  return *end ? end + 1 : end;
}

char *
hl_jfr_format_method (const char *class_name, const char *name, const char *descriptor)
{
  GString *out;
  const char *first;

  g_return_val_if_fail (class_name != NULL && name != NULL && descriptor != NULL, NULL);

  out = g_string_new (class_name);
  g_strdelimit (out->str, "/", '.');
  g_string_append_printf (out, "%s%s(", *class_name ? "." : "", name);
  first = *descriptor == '(' ? descriptor + 1 : "";
  for (const char *rest = first; *rest && *rest != ')'; rest = append_type (out, rest))
    if (rest != first)
      g_string_append (out, ", ");
  return g_string_free (g_string_append_c (out, ')'), FALSE);
}
