/* A region's name, "solve::{parallel#2}", has a number rather than a line, so that it is the same
 * in the next version of the program.
 *
 * GCC's symbols hold the function and the number, but its entries have no line. Clang's have lines,
 * but its numbers run through the whole unit, and some of its symbols name no function. That is
 * then found by the call that starts the region, which has the directive's line. */

#include "symbols/elf/hl-regions.h"

#include <string.h>

#include "symbols/elf/hl-binary-private.h"
#include "symbols/hl-demangle.h"
#include "symbols/hl-outlined.h"

#define FORTRAN_MAIN "MAIN__"

typedef struct Region
{
  HlOutlined outlined;
  const char *file;
  guint32 line;
  const char *owner; /* the symbol of the enclosing function, interned; "" if it is not known */
  const char *name;
  const struct Region *whole; /* itself or, for a body, the region that calls it */
} Region;

struct _HlRegions
{
  HlBinary *binary;
  GPtrArray *regions;    /* by their lines, a body after its region */
  GHashTable *by_symbol; /* the keys lack the suffixes of clones */
};

static char *
dup_base_symbol (const char *symbol)
{
  return g_strndup (symbol, hl_measure_base_symbol (symbol));
}

static const char *
intern (const HlRegions *self, const char *text, gsize length)
{
  g_autofree char *copy = g_strndup (text, length);

  return g_string_chunk_insert_const (self->binary->strings, copy);
}

/* Returns the region that a frame is, or is the body of; or NULL. */
static const Region *
find_region (const HlRegions *self, const HlFrame *frame)
{
  g_autofree char *key = frame->symbol ? dup_base_symbol (frame->symbol) : NULL;
  const Region *region = key ? g_hash_table_lookup (self->by_symbol, key) : NULL;

  return region ? region->whole : NULL;
}

/* Listing */

/* Adds the region that starts at a row, if one does. Where its entry has no line, its first
 * statement has the directive's; earlier rows at that address belong to the function before it. */
static void
add_region (HlRegions *self, const HlLineRow *row, HlDescribeFunc describe)
{
  const HlSymbol *symbol = hl_binary_find_symbol (self->binary, row->address);
  g_autofree char *key = NULL;
  g_autoptr (GArray) frames = NULL;
  const HlFrame *declared;
  HlOutlined outlined;
  Region *region;

  if (!symbol || symbol->start != row->address)
    return;
  outlined = hl_outlined_parse (symbol->name);
  key = dup_base_symbol (symbol->name);
  if (outlined.kind == HL_OUTLINED_NONE || g_str_has_suffix (symbol->name, ".cold")
      || g_hash_table_contains (self->by_symbol, key))
    return;

  frames = g_array_new (FALSE, FALSE, sizeof (HlFrame));
  describe (self->binary, row->address, frames);
  declared = &g_array_index (frames, HlFrame, 0);
  if (declared->function_line == 0 && !row->is_statement)
    return;

  region = g_new (Region, 1);
  *region = (Region){
    .outlined = outlined,
    .file = declared->function_line > 0 ? declared->function_file : row->file,
    .line = declared->function_line > 0 ? declared->function_line : row->line,
    .owner = intern (self, symbol->name, outlined.owner_length),
    .whole = region,
  };
  g_ptr_array_add (self->regions, region);
  g_hash_table_insert (self->by_symbol, g_steal_pointer (&key), region);
}

static int
compare_regions (gconstpointer first, gconstpointer second)
{
  const Region *a = *(const Region *const *) first;
  const Region *b = *(const Region *const *) second;

  if (a->line != b->line)
    return a->line < b->line ? -1 : 1;
  return (int) a->outlined.kind - (int) b->outlined.kind;
}

static gboolean
are_siblings (const Region *a, const Region *b)
{
  return a->owner == b->owner && a->file == b->file;
}

/* A body has the line of the statement after the directive. */
static void
join_body (HlRegions *self, guint index)
{
  Region *body = self->regions->pdata[index];

  for (guint i = index; i-- > 0 && body->whole == body;)
    {
      const Region *other = self->regions->pdata[i];

      if (other->outlined.kind == HL_OUTLINED_CLANG && are_siblings (body, other))
        body->whole = other;
    }
}

/* Owners */

/* Returns the symbol of the function that code at a region's line is written in, or NULL if the
 * code is the region's own. */
static const char *
read_owner (const HlRegions *self, const Region *region, const GArray *frames)
{
  const char *symbol = g_array_index (frames, HlFrame, frames->len - 1).symbol;
  const Region *outer;

  if (hl_outlined_parse (symbol).kind == HL_OUTLINED_NONE)
    return symbol ? intern (self, symbol, hl_measure_base_symbol (symbol)) : NULL;
  outer = find_region (self, &g_array_index (frames, HlFrame, 0));
  return outer && outer->line < region->line ? outer->owner : NULL;
}

/* Returns the name of a template, without the arguments of one of its instances. */
static const char *
name_template (const HlRegions *self, const char *instance)
{
  g_autofree char *name = hl_demangle_as_scope (instance);
  g_autoptr (GString) bare = g_string_new (NULL);
  int depth = 0;

  for (const char *p = name; *p; p++)
    if (*p == '<')
      depth++;
    else if (*p == '>')
      depth--;
    else if (depth == 0)
      g_string_append_c (bare, *p);
  return intern (self, bare->str, bare->len);
}

static const char *
find_owner (const HlRegions *self,
            const Region *region,
            const GArray *rows,
            HlDescribeFunc describe)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (HlFrame));
  const char *owner = NULL;

  for (guint i = 0; i + 1 < rows->len; i++)
    {
      const HlLineRow *row = &g_array_index (rows, HlLineRow, i);
      const char *found;

      /* Of the rows at one address, only the last has any code. */
      if (row->line != region->line || row->file != region->file || row[1].address == row->address)
        continue;
      g_array_set_size (frames, 0);
      describe (self->binary, row->address, frames);
      found = read_owner (self, region, frames);
      /* The instances of a template share their lines. */
      if (found && owner && found != owner)
        return name_template (self, owner);
      if (found)
        owner = found;
    }
  return owner ? owner : region->owner;
}

/* Naming */

/* Counts lines rather than regions, since one directive may have become several functions. */
static guint
number_region (const HlRegions *self, guint index)
{
  const Region *region = self->regions->pdata[index];
  guint32 last_line = 0;
  guint number = 0;

  if (region->outlined.kind == HL_OUTLINED_GCC)
    return region->outlined.number;
  for (guint i = 0; i <= index; i++)
    {
      const Region *other = self->regions->pdata[i];

      if (other->outlined.kind == region->outlined.kind && are_siblings (region, other)
          && (number == 0 || other->line != last_line))
        {
          last_line = other->line;
          number++;
        }
    }
  return number;
}

static void
name_region (HlRegions *self, guint index, const char *program)
{
  Region *region = self->regions->pdata[index];
  gboolean is_in_program = program && g_str_equal (region->owner, FORTRAN_MAIN);
  g_autofree char *owner = hl_demangle_as_scope (is_in_program ? program : region->owner);
  g_autofree char *name =
      hl_outlined_format_name (owner, region->outlined.kind, number_region (self, index));

  region->name = intern (self, name, strlen (name));
}

HlRegions *
hl_regions_new (HlBinary *binary, const GArray *rows, const char *program, HlDescribeFunc describe)
{
  HlRegions *self = g_new0 (HlRegions, 1);

  self->binary = binary;
  self->regions = g_ptr_array_new_with_free_func (g_free);
  self->by_symbol = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < rows->len; i++)
    add_region (self, &g_array_index (rows, HlLineRow, i), describe);
  g_ptr_array_sort (self->regions, compare_regions);

  for (guint i = 0; i < self->regions->len; i++)
    if (((Region *) self->regions->pdata[i])->outlined.kind == HL_OUTLINED_CLANG_BODY)
      join_body (self, i);
  /* In this order, an outer region has its owner before those in it ask for that. */
  for (guint i = 0; i < self->regions->len; i++)
    {
      Region *region = self->regions->pdata[i];

      if (region->whole != region)
        continue;
      if (region->outlined.owner_length == 0)
        region->owner = find_owner (self, region, rows, describe);
      name_region (self, i, program);
    }
  return self;
}

void
hl_regions_free (HlRegions *self)
{
  g_hash_table_unref (self->by_symbol);
  g_ptr_array_unref (self->regions);
  g_free (self);
}

static gboolean
is_body_of (const HlFrame *frame, const HlFrame *caller)
{
  HlOutlinedKind inner = hl_outlined_parse (frame->symbol).kind;
  HlOutlinedKind outer = hl_outlined_parse (caller->symbol).kind;

  return (inner == HL_OUTLINED_CLANG_BODY && outer == HL_OUTLINED_CLANG)
         || (inner == HL_OUTLINED_CLANG && outer == HL_OUTLINED_CLANG_TASK);
}

void
hl_regions_name_frames (const HlRegions *self, GArray *frames, guint first)
{
  for (guint i = frames->len; i-- > first;)
    {
      HlFrame *frame = &g_array_index (frames, HlFrame, i);
      const Region *region = find_region (self, frame);

      if (i > first && is_body_of (frame, frame - 1))
        {
          frame[-1].file = frame->file;
          frame[-1].line = frame->line;
          g_array_remove_index (frames, i);
        }
      else if (region)
        {
          frame->name = region->name;
          frame->function_file = region->file;
          frame->function_line = region->line;
          /* Overloads of a function have one name here. */
          frame->distinction = region->line;
        }
    }
}
