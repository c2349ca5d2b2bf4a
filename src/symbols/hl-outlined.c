/* GCC writes "solve._omp_fn.0". Clang writes "solve.omp_outlined", "solve.omp_outlined_debug__" and
 * ".omp_task_entry.", or in older versions ".omp_outlined." and ".omp_outlined._debug__". To a name
 * that its unit has already, it adds a dot and a number. */

#include "symbols/hl-outlined.h"

#include <string.h>

/* What a demangler puts before a suffix. */
#define CLONE " [clone "

/* A mark comes before any that it starts with. */
static const struct
{
  const char *text;
  HlOutlinedKind kind;
} marks[] = {
  { .text = "._omp_fn", .kind = HL_OUTLINED_GCC },
  { .text = ".omp_outlined._debug__", .kind = HL_OUTLINED_CLANG_BODY },
  { .text = ".omp_outlined_debug__", .kind = HL_OUTLINED_CLANG_BODY },
  { .text = ".omp_outlined", .kind = HL_OUTLINED_CLANG },
  { .text = ".omp_task_entry", .kind = HL_OUTLINED_CLANG_TASK },
};

/* Returns the end of the mark at `text` and of its number, or NULL if there is no mark. */
static const char *
read_mark (const char *text, HlOutlined *outlined)
{
  for (guint i = 0; i < G_N_ELEMENTS (marks); i++)
    if (g_str_has_prefix (text, marks[i].text))
      {
        const char *end = text + strlen (marks[i].text);
        const char *digits = end + strspn (end, ".");
        gsize n_digits = strspn (digits, G_CSET_DIGITS);
        guint64 number = n_digits > 0 ? g_ascii_strtoull (digits, NULL, 10) : 0;

        if (n_digits > 0)
          end = digits + n_digits;
        if (*end != '\0' && *end != '.' && *end != ']')
          return NULL;
        outlined->kind = marks[i].kind;
        outlined->number = MIN (number, G_MAXINT) + 1;
        return end;
      }
  return NULL;
}

HlOutlined
hl_outlined_parse (const char *symbol)
{
  HlOutlined outlined = { .kind = HL_OUTLINED_NONE };
  const char *first = NULL;

  if (!symbol || !strstr (symbol, "omp_"))
    return outlined;

  /* Clang names a nested region after the outer one. The last mark is then its own. */
  for (const char *dot = strchr (symbol, '.'); dot;)
    {
      const char *end = read_mark (dot, &outlined);

      if (end && !first)
        first = dot;
      dot = strchr (end ? end : dot + 1, '.');
    }
  if (first)
    {
      const char *clone = g_strstr_len (symbol, first - symbol, CLONE);

      outlined.owner_length = (clone ? clone : first) - symbol;
    }
  return outlined;
}

char *
hl_outlined_format_name (const char *owner, HlOutlinedKind kind, guint number)
{
  g_return_val_if_fail (owner != NULL, NULL);

  return g_strdup_printf ("%s%s{%s#%u}", owner, owner[0] != '\0' ? "::" : "",
                          kind == HL_OUTLINED_CLANG_TASK ? "task" : "parallel", number);
}
