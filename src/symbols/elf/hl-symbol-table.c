/* Sorts symbols by address, keeps one of each group of aliases, and finds them by binary search. */

#include "symbols/elf/hl-symbol-table.h"

#include <string.h>

#define RADIX_BITS 11
#define RADIX (1 << RADIX_BITS)
/* How far back to look for a symbol around one that is nested in it. */
#define MAX_NESTED 4

static inline guint64
key_at (const char *rows, gsize size, guint i)
{
  return *(const guint64 *) (rows + i * size);
}

/* A radix sort: four times as quick as g_array_sort() on the symbols of a large program. */
void
hl_sort_by_key (GArray *rows)
{
  g_autofree char *scratch = NULL;
  gboolean is_sorted = TRUE;
  guint64 differing = 0; /* the bits in which any two keys differ */
  char *from, *to;
  gsize size;

  g_return_if_fail (rows != NULL);

  size = g_array_get_element_size (rows);
  from = rows->data;
  for (guint i = 1; i < rows->len; i++)
    {
      differing |= key_at (from, size, i) ^ key_at (from, size, 0);
      is_sorted &= key_at (from, size, i) >= key_at (from, size, i - 1);
    }
  if (is_sorted)
    return;

  scratch = g_malloc_n (rows->len, size);
  to = scratch;
  for (guint shift = 0; shift < 64; shift += RADIX_BITS)
    {
      guint next[RADIX + 1] = { 0 }; /* for each digit, where its next row goes */
      char *done = to;

      if ((differing >> shift) % RADIX == 0)
        continue;
      for (guint i = 0; i < rows->len; i++)
        next[(key_at (from, size, i) >> shift) % RADIX + 1]++;
      for (guint digit = 0; digit < RADIX; digit++)
        next[digit + 1] += next[digit];
      for (guint i = 0; i < rows->len; i++)
        {
          guint digit = (key_at (from, size, i) >> shift) % RADIX;

          memcpy (to + next[digit] * size, from + i * size, size);
          next[digit]++;
        }
      to = from;
      from = done;
    }
  if (from != rows->data)
    memcpy (rows->data, from, rows->len * size);
}

/* Whether `a` is the better known of two aliases. The choice is perf's, so that names agree with
 * its own. */
static gboolean
is_better (const HlSymbol *a, const HlSymbol *b)
{
  gsize a_underscores, b_underscores;

  if ((a->end > a->start) != (b->end > b->start))
    return a->end > a->start;
  if (a->rank != b->rank)
    return a->rank > b->rank;
  a_underscores = strspn (a->name, "_");
  b_underscores = strspn (b->name, "_");
  if (a_underscores != b_underscores)
    return a_underscores < b_underscores;
  return strlen (a->name) > strlen (b->name);
}

void
hl_symbols_sort (GArray *symbols, guint64 limit, GArray *aliases)
{
  HlSymbol *rows;
  guint n = 0;

  g_return_if_fail (symbols != NULL);

  hl_sort_by_key (symbols);
  rows = (HlSymbol *) symbols->data;
  for (guint i = 0; i < symbols->len; i++)
    if (n == 0 || rows[i].start != rows[n - 1].start)
      rows[n++] = rows[i];
    else
      {
        gboolean wins = is_better (&rows[i], &rows[n - 1]);

        if (aliases)
          g_array_append_vals (aliases, wins ? &rows[n - 1] : &rows[i], 1);
        if (wins)
          rows[n - 1] = rows[i];
      }
  g_array_set_size (symbols, n);

  /* A symbol of unknown size reaches the next one. */
  for (guint i = 0; i < n; i++)
    if (rows[i].end == rows[i].start)
      {
        rows[i].lacks_size = TRUE;
        rows[i].end = MAX (rows[i].start, i + 1 < n ? MIN (rows[i + 1].start, limit) : limit);
      }
}

const HlSymbol *
hl_symbols_find (const GArray *symbols, guint64 address)
{
  const HlSymbol *rows = (const HlSymbol *) symbols->data;
  guint n = hl_count_at_or_below (rows, symbols->len, sizeof (HlSymbol), address);

  for (guint i = n; i > 0 && n - i < MAX_NESTED; i--)
    if (address < rows[i - 1].end)
      return &rows[i - 1];
  return NULL;
}
