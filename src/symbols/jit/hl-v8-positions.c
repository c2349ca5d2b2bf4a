/* Functions of different files may have code at the same line and column. The code of one function
 * tends to stay together, so the one that also has the neighbouring positions is taken. */

#include "symbols/jit/hl-v8-positions.h"

#include "base/hl-id-table.h"

#define MAX_NEIGHBOURS 8
/* Code that a program generates may have very many functions at one position. */
#define MAX_CANDIDATES 256

/* A function that has a position. Those of a position form a list, whose head has no function. */
typedef struct
{
  guint32 line, column;
  HlId function;
  HlId next;
} Row;

struct _HlV8Positions
{
  GArray *rows;
  HlIdTable index;
};

HlV8Positions *
hl_v8_positions_new (void)
{
  HlV8Positions *self = g_new0 (HlV8Positions, 1);

  self->rows = g_array_new (FALSE, FALSE, sizeof (Row));
  return self;
}

void
hl_v8_positions_free (HlV8Positions *self)
{
  g_array_unref (self->rows);
  hl_id_table_clear (&self->index);
  g_free (self);
}

#define ROW(self, id) (g_array_index ((self)->rows, Row, id))

static inline gboolean
row_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  return memcmp ((const Row *) rows + id, key, offsetof (Row, next)) == 0;
}

/* Without `adds`, returns HL_NONE if there is no such row. */
static HlId
find_row (HlV8Positions *self, HlId function, guint32 line, guint32 column, gboolean adds)
{
  Row row = { .line = line, .column = column, .function = function, .next = HL_NONE };
  HlId id =
      hl_id_table_intern (&self->index, hl_hash_pair ((guint64) line << 32 | column, function),
                          row_equal, self->rows->data, &row, adds ? self->rows->len : HL_NONE);

  if (id == self->rows->len)
    g_array_append_val (self->rows, row);
  return id;
}

void
hl_v8_positions_add (HlV8Positions *self, HlId function, guint32 line, guint32 column)
{
  HlId head = find_row (self, HL_NONE, line, column, TRUE);
  guint n_rows = self->rows->len;

  if (find_row (self, function, line, column, TRUE) != n_rows)
    return;
  ROW (self, n_rows).next = ROW (self, head).next;
  ROW (self, head).next = n_rows;
}

static gboolean
has_position (HlV8Positions *self, HlId function, const HlJitLine *line)
{
  return find_row (self, function, line->line, line->column, FALSE) != HL_NONE;
}

/* Counts the lines on both sides of one that a function has too, up to the first that it lacks. */
static guint
count_neighbours (HlV8Positions *self,
                  HlId function,
                  const HlJitLine *lines,
                  guint n_lines,
                  guint index)
{
  guint n_before = 0, n_after = 0;

  while (n_before < MIN (index, MAX_NEIGHBOURS)
         && has_position (self, function, &lines[index - n_before - 1]))
    n_before++;
  while (n_after < MIN (n_lines - index - 1, MAX_NEIGHBOURS)
         && has_position (self, function, &lines[index + n_after + 1]))
    n_after++;
  return n_before + n_after;
}

HlId
hl_v8_positions_find_owner (HlV8Positions *self,
                            HlId outer,
                            const HlJitLine *lines,
                            guint n_lines,
                            guint index)
{
  HlId head = find_row (self, HL_NONE, lines[index].line, lines[index].column, FALSE);
  HlId owner = HL_NONE;
  guint best_score = 0, n_candidates = 0;

  for (HlId id = head == HL_NONE ? HL_NONE : ROW (self, head).next; id != HL_NONE;
       id = ROW (self, id).next)
    {
      HlId function = ROW (self, id).function;
      /* Among equals, the outer function is the one that is known to be there. */
      guint score = 2 * count_neighbours (self, function, lines, n_lines, index)
                    + (function == outer ? 2 : 1);

      if (++n_candidates > MAX_CANDIDATES)
        return has_position (self, outer, &lines[index]) ? outer : HL_NONE;
      if (score >= best_score)
        owner = score > best_score ? function : HL_NONE;
      best_score = MAX (best_score, score);
    }
  return owner;
}
