/* Between the parts of the builder: its tables, and how their columns grow. */

#pragma once

#include <string.h>

#include "base/hl-error.h"
#include "base/hl-id-table.h"
#include "model/hl-builder.h"

G_BEGIN_DECLS

typedef struct
{
  const char *text;
  guint32 length;
  HlId file;           /* the file with this path, or HL_NONE */
  HlId named_location; /* or HL_NONE */
} String;

/* Maps the rows of one table to ids, and grows on demand. */
typedef struct
{
  HlId *ids;
  guint length;
} IdMap;

#define FEW_LOCATIONS 3

/* The locations of one function. Most functions have so few that they are just compared in turn:
 * a table for each of a million functions is slow to allocate, and as slow to free. */
typedef struct
{
  guint n_few;
  HlId few[FEW_LOCATIONS];
  HlIdTable table; /* has no slots until `few` overflows, and then holds them all */
} LocationIndex;

struct _HlBuilder
{
  HlProfile tables;
  GError *error;
  GCancellable *cancellable;

  GStringChunk *chunk;
  String *strings;
  guint n_strings;
  guint64 *distinctions; /* for each function */
  /* Files list a function's places together, so an index for each function stays in the cache. */
  LocationIndex *location_indexes;

  HlIdTable string_index;
  HlIdTable module_index;
  HlIdTable function_index;
  HlIdTable stack_index;
  HlIdTable thread_index;
  HlIdTable arc_index;
  IdMap location_root; /* roots skip the hash index: a profile of arcs has millions */
  IdMap stack_sample;
};

/* A column of n rows has room for the next power of two, so no capacity is stored. */
static inline gsize
capacity_for (guint n)
{
  return n <= 1 ? 1 : (gsize) 1 << g_bit_storage (n - 1);
}

static inline gboolean
is_full (guint n)
{
  return (n & (n - 1)) == 0;
}

/* Sets row n of a column that has n rows. The casts are safe: the builder owns the columns. */
#define APPEND(column, type, n, value)                                                             \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (G_UNLIKELY (is_full (n)))                                                                  \
      (column) = g_realloc_n ((gpointer) (column), capacity_for ((n) + 1), sizeof (type));         \
    ((type *) (column))[n] = (value);                                                              \
  }                                                                                                \
  G_STMT_END

/* Remembers the first limit that is passed. */
void hl_builder_refuse (HlBuilder *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
void hl_builder_refuse_overflow (HlBuilder *self);

static inline void
add_checked (HlBuilder *self, gint64 *sum, gint64 value)
{
  if (G_UNLIKELY (__builtin_add_overflow (*sum, value, sum)))
    hl_builder_refuse_overflow (self);
}

static inline void
add_to_known (HlBuilder *self, gint64 *sum, gint64 value)
{
  if (*sum == HL_UNKNOWN)
    *sum = value;
  else if (value != HL_UNKNOWN)
    add_checked (self, sum, value);
}

static inline gint64 *
new_column (guint n, gint64 fill)
{
  gint64 *column = g_new (gint64, capacity_for (n));

  for (guint i = 0; i < n; i++)
    column[i] = fill;
  return column;
}

static inline void
append_to_columns (const gint64 *const *columns, guint n_metrics, guint n, gint64 fill)
{
  gint64 **writable = (gint64 **) columns;

  for (guint metric = 0; metric < n_metrics; metric++)
    if (writable[metric])
      APPEND (writable[metric], gint64, n, fill);
}

/* Returns the column of a metric, which is made with `n` rows of `fill` if there is none yet. */
static inline gint64 *
ensure_column (const gint64 *const *columns, guint metric, guint n, gint64 fill)
{
  gint64 **writable = (gint64 **) columns;

  if (G_UNLIKELY (!writable[metric]))
    writable[metric] = new_column (n, fill);
  return writable[metric];
}

/* Returns the cell of a row, which starts as HL_NONE. It moves at the next call. */
static inline HlId *
id_map_at (IdMap *map, HlId row)
{
  if (G_UNLIKELY (row >= map->length))
    {
      guint length = row + row / 8 + 64;

      map->ids = g_renew (HlId, map->ids, length);
      memset (map->ids + map->length, 0xff, (length - map->length) * sizeof (HlId));
      map->length = length;
    }
  return &map->ids[row];
}

G_END_DECLS
