/* Folding leaves several symbols at one address, and so does an alias that a programmer declared.
 * Debug information is no help, as it is often missing, and lld leaves a folded function without an
 * address there. So aliases are known by the conventions of the libraries that use them. In doubt,
 * both names are shown. */

#include "symbols/elf/hl-folding.h"

#include <string.h>

#include "symbols/hl-demangle.h"

/* Of the hundreds of empty functions that may share one address. */
#define MAX_CANDIDATES 256

/* C reserves such names for its library, which has several for most functions. */
static gboolean
is_reserved (const char *name)
{
  return (g_str_has_prefix (name, "__") || g_str_has_prefix (name, "_IO_")) && !strstr (name, "::");
}

static void
add_name (GPtrArray *names, const HlSymbol *symbol)
{
  g_autofree char *plain = hl_demangle (symbol->name);
  const char *name = plain ? plain : symbol->name;

  /* The kinds of a C++ constructor have different symbols, but one name. */
  if (!symbol->may_be_alias && !is_reserved (name)
      && !g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
    g_ptr_array_add (names, g_strdup (name));
}

/* Drops "_exit" if there is "exit". */
static void
drop_private_names (GPtrArray *names)
{
  for (guint i = names->len; i-- > 0;)
    {
      const char *name = names->pdata[i];

      if (name[0] == '_' && g_ptr_array_find_with_equal_func (names, name + 1, g_str_equal, NULL))
        g_ptr_array_remove_index (names, i);
    }
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

char *
hl_name_folded_functions (const HlSymbol *symbol, const GArray *aliases)
{
  const HlSymbol *rows = (const HlSymbol *) aliases->data;
  guint end = hl_count_at_or_below (rows, aliases->len, sizeof (HlSymbol), symbol->start);
  g_autoptr (GPtrArray) names = NULL;
  GString *text;

  if (end == 0 || rows[end - 1].start != symbol->start)
    return NULL;

  names = g_ptr_array_new_with_free_func (g_free);
  add_name (names, symbol);
  for (guint i = end; i > 0 && end - i < MAX_CANDIDATES && rows[i - 1].start == symbol->start; i--)
    if (rows[i - 1].end == symbol->end)
      add_name (names, &rows[i - 1]);
  drop_private_names (names);
  if (names->len < 2)
    return NULL;

  /* In this order, the name is the same whichever function the linker keeps. */
  g_ptr_array_sort (names, compare_names);
  text = g_string_new (names->pdata[0]);
  for (guint i = 1; i < MIN (names->len, HL_MAX_FOLDED_NAMES); i++)
    g_string_append_printf (text, HL_FOLDED_SEPARATOR "%s", (const char *) names->pdata[i]);
  if (names->len > HL_MAX_FOLDED_NAMES)
    g_string_append (text, HL_FOLDED_OTHERS);
  return g_string_free (text, FALSE);
}

gboolean
hl_folded_name_lists (const char *folded_name, const char *name)
{
  g_auto (GStrv) names = NULL;

  if (!strstr (folded_name, HL_FOLDED_SEPARATOR))
    return FALSE;
  names = g_strsplit (folded_name, HL_FOLDED_SEPARATOR, HL_MAX_FOLDED_NAMES + 1);
  return g_strv_contains ((const char *const *) names, name);
}
