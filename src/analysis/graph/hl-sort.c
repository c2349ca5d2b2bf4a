/* A merge sort, which leaves short runs to GLib's own. */

#include "analysis/graph/hl-sort.h"

#include <string.h>

#include "base/hl-cancel.h"

/* Sorting so many rows takes about a millisecond. */
#define MAX_RUN_ROWS 8192

typedef struct
{
  gsize row_bytes;
  GCompareDataFunc compare;
  gpointer data;
  GCancellable *cancellable;
  char *scratch; /* as large as the array */
} Sort;

/* Merges the sorted rows from `first` up to `middle` with those from there up to `end`. */
static void
merge (const Sort *self, char *first, const char *middle, const char *end)
{
  gsize size = self->row_bytes;
  const char *left = first, *right = middle;
  char *out = self->scratch;

  for (guint step = 0; left < middle && right < end; step++, out += size)
    {
      if (hl_is_cancelled_at (self->cancellable, step))
        return;
      if (self->compare (left, right, self->data) <= 0)
        {
          memcpy (out, left, size);
          left += size;
        }
      else
        {
          memcpy (out, right, size);
          right += size;
        }
    }
  /* What remains of the right half is in its place already. */
  memmove (first + (out - self->scratch), left, middle - left);
  memcpy (first, self->scratch, out - self->scratch);
}

static void
sort_rows (const Sort *self, char *first, guint n_rows)
{
  char *middle = first + n_rows / 2 * self->row_bytes;

  if (g_cancellable_is_cancelled (self->cancellable))
    return;
  if (n_rows <= MAX_RUN_ROWS)
    {
      g_qsort_with_data (first, n_rows, self->row_bytes, self->compare, self->data);
      return;
    }
  sort_rows (self, first, n_rows / 2);
  sort_rows (self, middle, n_rows - n_rows / 2);
  merge (self, first, middle, first + n_rows * self->row_bytes);
}

void
hl_sort (GArray *array, GCompareDataFunc compare, gpointer data, GCancellable *cancellable)
{
  Sort self = { .compare = compare, .data = data, .cancellable = cancellable };

  g_return_if_fail (array != NULL && compare != NULL);

  if (!cancellable || array->len <= MAX_RUN_ROWS)
    {
      g_array_sort_with_data (array, compare, data);
      return;
    }
  self.row_bytes = g_array_get_element_size (array);
  self.scratch = g_malloc_n (array->len, self.row_bytes);
  sort_rows (&self, array->data, array->len);
  g_free (self.scratch);
}
