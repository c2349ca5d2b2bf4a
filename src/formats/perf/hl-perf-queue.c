/* Puts records in the order of time.
 *
 * perf copies each CPU's buffer in turn, and marks the end of each round. No record is older than
 * those of the round before the last, so only two rounds are held, however large the file is.
 */

#include "formats/perf/hl-perf-data-private.h"

/* A file without marks has its rounds ended at this size. */
#define MAX_ROUND_BYTES (256 << 20)

typedef struct
{
  guint64 time_ns;
  guint store, offset;
} Entry;

struct _HlPerfQueue
{
  HlPerfReader *reader;
  HlPerfDeliver deliver;
  GArray *entries;
  GByteArray *stores[2]; /* each HlPerfRecord, then its body */
  guint current;
  guint64 latest_ns;
  guint64 settled_ns; /* the latest time of earlier rounds */
};

HlPerfQueue *
hl_perf_queue_new (HlPerfReader *reader, HlPerfDeliver deliver)
{
  HlPerfQueue *self = g_new (HlPerfQueue, 1);

  *self = (HlPerfQueue){
    .reader = reader,
    .deliver = deliver,
    .entries = g_array_new (FALSE, FALSE, sizeof (Entry)),
    .stores = { g_byte_array_new (), g_byte_array_new () },
  };
  return self;
}

void
hl_perf_queue_free (HlPerfQueue *self)
{
  g_array_unref (self->entries);
  g_byte_array_unref (self->stores[0]);
  g_byte_array_unref (self->stores[1]);
  g_free (self);
}

void
hl_perf_queue_add (HlPerfQueue *self, const HlPerfRecord *record)
{
  GByteArray *store = self->stores[self->current];
  Entry entry = { .time_ns = record->time_ns, .store = self->current, .offset = store->len };

  g_array_append_val (self->entries, entry);
  g_byte_array_append (store, (const guint8 *) record, sizeof *record);
  g_byte_array_append (store, record->body.at, hl_cursor_get_left (&record->body));
  self->latest_ns = MAX (self->latest_ns, record->time_ns);
  if (store->len > MAX_ROUND_BYTES)
    hl_perf_queue_end_round (self);
}

void
hl_perf_queue_end_round (HlPerfQueue *self)
{
  const Entry *entries;
  guint n;

  hl_sort_by_key (self->entries);
  entries = (const Entry *) self->entries->data;
  n = hl_count_at_or_below (entries, self->entries->len, sizeof (Entry), self->settled_ns);
  for (guint i = 0; i < n; i++)
    {
      const guint8 *data = self->stores[entries[i].store]->data + entries[i].offset;
      HlPerfRecord record;

      memcpy (&record, data, sizeof record);
      record.body = hl_cursor_new (data + sizeof record, hl_cursor_get_left (&record.body),
                                   record.body.is_big_endian);
      self->deliver (self->reader, &record);
    }
  if (n > 0)
    g_array_remove_range (self->entries, 0, n);

  self->settled_ns = self->latest_ns;
  self->current = 1 - self->current;
  g_byte_array_set_size (self->stores[self->current], 0);
}

void
hl_perf_queue_flush (HlPerfQueue *self)
{
  hl_perf_queue_end_round (self);
  hl_perf_queue_end_round (self);
}
