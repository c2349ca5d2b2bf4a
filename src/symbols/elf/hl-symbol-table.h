/* Named ranges of addresses: of a binary, of the kernel, or of code made at run time. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  guint64 start;
  guint64 end;         /* equal to the start if unknown; it then reaches the next symbol */
  const char *name;    /* not owned */
  guint32 rank;        /* of those at one address, the highest is kept */
  guint8 lacks_size;   /* set by hl_symbols_sort() */
  guint8 may_be_alias; /* if it shares its address, it is no function of its own */
} HlSymbol;

/* Makes an array of HlSymbol ready for look-ups. No symbol of unknown size passes `limit`. Those
 * that lose their address to another move to `aliases`, in order, unless that is NULL. */
void hl_symbols_sort (GArray *symbols, guint64 limit, GArray *aliases);
/* Returns the symbol that holds an address, or NULL. */
const HlSymbol *hl_symbols_find (const GArray *symbols, guint64 address);

/* Counts the rows whose key is at or below `key`, by binary search. Each row begins with its key, a
 * guint64, and the rows are sorted by it. */
static inline guint
hl_count_at_or_below (gconstpointer rows, guint n_rows, gsize row_size, guint64 key)
{
  guint low = 0;

  while (n_rows > 0)
    {
      guint half = n_rows / 2;
      gboolean is_below = *(const guint64 *) ((const char *) rows + (low + half) * row_size) <= key;

      low = is_below ? low + half + 1 : low;
      n_rows = is_below ? n_rows - half - 1 : half;
    }
  return low;
}

/* Sorts rows by the guint64 with which each begins, keeping the order of equal ones. */
void hl_sort_by_key (GArray *rows);

G_END_DECLS
