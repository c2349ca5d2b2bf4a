/* Finds the mangled symbol inside a name, and has hl_demangle() decode it. */

#include "formats/hl-names.h"

#include <string.h>

#include "formats/hl-id-map.h"
#include "symbols/hl-demangle.h"
#include "symbols/hl-outlined.h"

/* DTrace puts this character between a module and a symbol. */
#define MODULE_MARK '`'
#define SYMBOL_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_$.@"

struct _HlNames
{
  HlBuilder *builder;
  GHashTable *locations; /* an id map, by interned name */
};

HlNames *
hl_names_new (HlBuilder *builder)
{
  HlNames *self;

  g_return_val_if_fail (builder != NULL, NULL);

  self = g_new0 (HlNames, 1);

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
  const char *mark, *start, *end;
  g_autofree char *symbol = NULL;
  g_autofree char *plain = NULL;

  g_return_val_if_fail (name != NULL, NULL);

  if (hl_outlined_parse (name).kind != HL_OUTLINED_NONE)
    return hl_demangle (name);
  mark = strchr (name, MODULE_MARK);
  start = mark ? mark + 1 : name;
  if (*start != '_')
    return NULL;
  end = start + strspn (start, SYMBOL_CHARACTERS);
  /* The underscore of FlameGraph's marks, such as "_[k]" for the kernel, is not the symbol's. */
  if (*end == '[' && end[-1] == '_')
    end--;
  symbol = g_strndup (start, end - start);
  plain = hl_demangle (symbol);
  /* If only a suffix was dropped, it was not mangled. */
  if (!plain || g_str_has_prefix (symbol, plain))
    return NULL;
  return g_strdup_printf ("%.*s%s%s", (int) (start - name), name, plain, end);
}

/* `decoded` is NULL if the function's name needs no decoding. */
static HlId
intern_decoded (HlBuilder *builder, HlFunction function, const char *decoded, guint64 distinction)
{
  if (decoded)
    {
      function.symbol = function.name;
      function.name = decoded;
    }
  return hl_builder_intern_function (builder, &function, distinction);
}

HlId
hl_names_intern_symbol (HlBuilder *builder, HlFunction function, guint64 distinction)
{
  g_autofree char *decoded = NULL;

  g_return_val_if_fail (builder != NULL, HL_NONE);
  g_return_val_if_fail (function.name != NULL, HL_NONE);

  decoded = hl_demangle (function.name);
  return intern_decoded (builder, function, decoded, distinction);
}

HlId
hl_names_intern_function (HlBuilder *builder, HlFunction function, guint64 distinction)
{
  g_autofree char *decoded = NULL;

  g_return_val_if_fail (builder != NULL, HL_NONE);
  g_return_val_if_fail (function.name != NULL, HL_NONE);

  decoded = hl_names_decode (function.name);
  return intern_decoded (builder, function, decoded, distinction);
}

static HlId
add_location (HlNames *self, const char *symbol)
{
  HlFunction function = { .name = symbol, .module = HL_NONE, .file = HL_NONE };
  HlLocation location = {
    .function = hl_names_intern_function (self->builder, function, 0),
    .file = HL_NONE,
  };

  return hl_builder_intern_location (self->builder, &location);
}

HlId
hl_names_locate (HlNames *self, const char *name, gsize length)
{
  const char *symbol;
  HlId location;

  if (G_LIKELY (name[0] != '_' && !memchr (name, MODULE_MARK, length)
                && !memmem (name, length, "omp_", strlen ("omp_"))))
    return hl_builder_intern_named_location (self->builder, name, (gssize) length);

  symbol = hl_builder_intern_string (self->builder, name, (gssize) length);
  location = hl_id_map_lookup (self->locations, symbol);
  if (location == HL_NONE)
    {
      location = add_location (self, symbol);
      hl_id_map_insert (self->locations, symbol, location);
    }
  return location;
}
