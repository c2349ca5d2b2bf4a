#include "formats/hl-names.h"

#include <string.h>

#include "symbols/hl-demangle.h"

/* DTrace puts it between a module and a symbol. */
#define MODULE_MARK '`'
#define SYMBOL_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_$.@"

struct _HlNames
{
  HlBuilder *builder;
  GHashTable *locations; /* from an interned name to one more than its location */
};

HlNames *
hl_names_new (HlBuilder *builder)
{
  HlNames *self = g_new0 (HlNames, 1);

  self->builder = builder;
  self->locations = g_hash_table_new (NULL, NULL);
  return self;
}

void
hl_names_free (HlNames *self)
{
  g_hash_table_unref (self->locations);
  g_free (self);
}

char *
hl_names_decode (const char *name)
{
  const char *mark = strchr (name, MODULE_MARK);
  const char *start = mark ? mark + 1 : name;
  const char *end;
  g_autofree char *symbol = NULL;
  g_autofree char *plain = NULL;

  if (*start != '_')
    return NULL;
  end = start + strspn (start, SYMBOL_CHARACTERS);
  /* FlameGraph's marks, such as "_[k]" for the kernel. */
  if (*end == '[' && end[-1] == '_')
    end--;
  symbol = g_strndup (start, end - start);
  plain = hl_demangle (symbol);
  /* If only a suffix was dropped, it was not mangled. */
  if (!plain || g_str_has_prefix (symbol, plain))
    return NULL;
  return g_strdup_printf ("%.*s%s%s", (int) (start - name), name, plain, end);
}

static HlId
add_location (HlNames *self, const char *symbol)
{
  g_autofree char *plain = hl_names_decode (symbol);
  HlFunction function = {
    .name = plain ? plain : symbol,
    .symbol = symbol,
    .module = HL_NONE,
    .file = HL_NONE,
  };
  HlLocation location = {
    .function = hl_builder_intern_function (self->builder, &function, 0),
    .file = HL_NONE,
  };

  return hl_builder_intern_location (self->builder, &location);
}

HlId
hl_names_locate (HlNames *self, const char *name, gsize length)
{
  const char *symbol;
  HlId location;

  if (G_LIKELY (name[0] != '_' && !memchr (name, MODULE_MARK, length)))
    return hl_builder_intern_named_location (self->builder, name, (gssize) length);

  symbol = hl_builder_intern_string (self->builder, name, (gssize) length);
  location = GPOINTER_TO_UINT (g_hash_table_lookup (self->locations, symbol)) - 1;
  if (location == HL_NONE)
    {
      location = add_location (self, symbol);
      g_hash_table_insert (self->locations, (gpointer) symbol, GUINT_TO_POINTER (location + 1));
    }
  return location;
}
