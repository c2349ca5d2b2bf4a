/* Sets aside the lines that two texts start and end with, and aligns those between by their longest
 * common subsequence. */

#include "analysis/compare/hl-alignment.h"

/* Where the lines that differ would need a larger table, they are set side by side as they come. */
#define MAX_TABLE_CELLS (16 << 20)

/* Returns a number for each line, the same for the same text. */
static guint *
number_lines (GHashTable *numbers, const char *const *lines, int n)
{
  guint *result = g_new (guint, n + 1);

  for (int i = 0; i < n; i++)
    {
      char *text = g_strstrip (g_strdup (lines[i]));
      gpointer known = g_hash_table_lookup (numbers, text);

      result[i] = known ? GPOINTER_TO_UINT (known) : g_hash_table_size (numbers) + 1;
      g_hash_table_insert (numbers, text, GUINT_TO_POINTER (result[i]));
    }
  return result;
}

/* Sets the lines from `at` up to the ends beside each other, and moves `at` there. */
static void
add_stretch (GArray *rows, int at[2], int end_before, int end_after, gboolean is_same)
{
  while (at[0] < end_before || at[1] < end_after)
    {
      HlAlignedLine row = { .line = { -1, -1 }, .is_same = is_same };

      if (at[0] < end_before)
        row.line[0] = at[0]++;
      if (at[1] < end_after)
        row.line[1] = at[1]++;
      g_array_append_val (rows, row);
    }
}

/* Aligns the `n` and the `m` lines from `at` on. COMMON (i, j) is the length of the longest common
 * subsequence of the lines from a[i] on and those from b[j] on. */
static void
align_middle (GArray *rows, int at[2], const guint *a, int n, const guint *b, int m)
{
  g_autofree guint16 *common = g_new0 (guint16, (gsize) (n + 1) * (m + 1));
  int start = at[0];

#define COMMON(i, j) common[(gsize) (i) * (m + 1) + (j)]
  for (int i = n; i-- > 0;)
    for (int j = m; j-- > 0;)
      COMMON (i, j) =
          a[i] == b[j] ? COMMON (i + 1, j + 1) + 1 : MAX (COMMON (i + 1, j), COMMON (i, j + 1));
  for (int i = 0, j = 0; i < n && j < m;)
    if (a[i] == b[j])
      {
        add_stretch (rows, at, start + i, start + j, FALSE);
        i++;
        j++;
        add_stretch (rows, at, start + i, start + j, TRUE);
      }
    else if (COMMON (i + 1, j) >= COMMON (i, j + 1))
      i++;
    else
      j++;
#undef COMMON
}

GArray *
hl_align_lines (const char *const *before, const char *const *after)
{
  g_autoptr (GHashTable) numbers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  int n;
  int m;
  g_autofree guint *a = NULL;
  g_autofree guint *b = NULL;
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (HlAlignedLine));
  int head = 0, tail = 0, at[2] = { 0 };

  g_return_val_if_fail (before != NULL && after != NULL, NULL);

  n = g_strv_length ((GStrv) before);
  m = g_strv_length ((GStrv) after);
  a = number_lines (numbers, before, n);
  b = number_lines (numbers, after, m);
  while (head < MIN (n, m) && a[head] == b[head])
    head++;
  while (head + tail < MIN (n, m) && a[n - 1 - tail] == b[m - 1 - tail])
    tail++;
  add_stretch (rows, at, head, head, TRUE);
  if ((gint64) (n - head - tail + 1) * (m - head - tail + 1) <= MAX_TABLE_CELLS)
    align_middle (rows, at, a + head, n - head - tail, b + head, m - head - tail);
  add_stretch (rows, at, n - tail, m - tail, FALSE);
  add_stretch (rows, at, n, m, TRUE);
  return rows;
}
