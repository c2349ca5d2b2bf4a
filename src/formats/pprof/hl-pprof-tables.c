/* Most files number their rows from 1 in order, so only the rows that break that rule are hashed.
 */

#include "formats/pprof/hl-pprof-tables.h"

#include "formats/pprof/hl-pprof-fields.h"

HlPprofTable
hl_pprof_table_new (void)
{
  return (HlPprofTable){ .rows = g_array_new (FALSE, FALSE, sizeof (HlPprofRow)) };
}

void
hl_pprof_table_clear (HlPprofTable *self)
{
  g_array_unref (self->rows);
  hl_id_table_clear (&self->index);
}

static inline gboolean
has_id (gconstpointer rows, HlId row, gconstpointer id)
{
  return ((const HlPprofRow *) rows)[row].id == *(const guint64 *) id;
}

void
hl_pprof_table_add (HlPprofTable *self, HlCursor message)
{
  HlPprofRow row = {
    .id = hl_wire_read_numbers (message).at[ROW_ID],
    .message = message,
    .decoded = HL_NONE,
  };

  if (row.id != self->rows->len + 1)
    hl_id_table_intern (&self->index, hl_hash_pair (row.id, 0), has_id, self->rows->data, &row.id,
                        self->rows->len);
  g_array_append_val (self->rows, row);
}

HlPprofRow *
hl_pprof_table_find (HlPprofTable *self, guint64 id)
{
  HlPprofRow *rows = (HlPprofRow *) self->rows->data;
  HlId row;

  if (id - 1 < self->rows->len && rows[id - 1].id == id)
    return &rows[id - 1];
  row = hl_id_table_intern (&self->index, hl_hash_pair (id, 0), has_id, rows, &id, HL_NONE);
  return row == HL_NONE ? NULL : &rows[row];
}
