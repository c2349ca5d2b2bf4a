/* Finds tracks by pid and tid. An id that is a word, here called a label, gets a number below 0. */

#include "formats/trace/hl-trace-tracks.h"

#include "formats/hl-id-map.h"
#include "formats/hl-spans.h"

/* Producers use -1 for "none". */
#define FIRST_LABEL_ID (-2)

struct _HlTraceTracks
{
  HlBuilder *builder;
  GPtrArray *tracks;
  GHashTable *index;
  HlTraceTrack *last;
  GPtrArray *labels;       /* interned; the ids count down from FIRST_LABEL_ID */
  GHashTable *label_index; /* an id map from a label to its place in `labels` */
};

static guint
hash_track (gconstpointer key)
{
  const HlTraceTrack *track = key;

  return (guint) track->pid * 65599 + (guint) track->tid;
}

static gboolean
track_equal (gconstpointer left, gconstpointer right)
{
  const HlTraceTrack *a = left, *b = right;

  return a->pid == b->pid && a->tid == b->tid;
}

static void
free_track (gpointer track)
{
  g_clear_pointer (&((HlTraceTrack *) track)->spans, g_array_unref);
  g_free (track);
}

HlTraceTracks *
hl_trace_tracks_new (HlBuilder *builder)
{
  HlTraceTracks *self;

  g_return_val_if_fail (builder != NULL, NULL);

  self = g_new0 (HlTraceTracks, 1);

  self->builder = builder;
  self->tracks = g_ptr_array_new_with_free_func (free_track);
  self->index = g_hash_table_new (hash_track, track_equal);
  self->labels = g_ptr_array_new ();
  self->label_index = g_hash_table_new (NULL, NULL);
  return self;
}

void
hl_trace_tracks_free (HlTraceTracks *self)
{
  g_hash_table_unref (self->label_index);
  g_ptr_array_unref (self->labels);
  g_hash_table_unref (self->index);
  g_ptr_array_unref (self->tracks);
  g_free (self);
}

/* Accepts "12", "-12" and "12.0". Not "1.5", "1e3" or "0x1f", which are labels to their producer.
 */
static inline gboolean
is_whole_number (const HlJsonValue *value)
{
  gsize i = value->text[0] == '-' ? 1 : 0;

  while (i < value->length && g_ascii_isdigit (value->text[i]))
    i++;
  return i == value->length
         || (i + 2 == value->length && value->text[i] == '.' && value->text[i + 1] == '0');
}

gint64
hl_trace_tracks_read_id (HlTraceTracks *self, const HlJsonValue *value)
{
  const char *label;
  HlId place;
  gint64 id;

  if (value->length == 0)
    return HL_UNKNOWN;
  if (is_whole_number (value) && hl_json_get_fixed (value, 0, &id) && id > FIRST_LABEL_ID)
    return id;
  label = hl_builder_intern_string (self->builder, value->text, (gssize) value->length);
  place = hl_id_map_lookup (self->label_index, label);
  if (place == HL_NONE)
    {
      place = self->labels->len;
      g_ptr_array_add (self->labels, (gpointer) label);
      hl_id_map_insert (self->label_index, label, place);
    }
  return FIRST_LABEL_ID - (gint64) place;
}

HlTraceTrack *
hl_trace_tracks_intern (HlTraceTracks *self, gint64 pid, gint64 tid)
{
  HlTraceTrack key = { .pid = pid, .tid = tid };

  if (self->last && track_equal (self->last, &key))
    return self->last;
  self->last = g_hash_table_lookup (self->index, &key);
  if (!self->last)
    {
      key.spans = g_array_new (FALSE, FALSE, sizeof (HlSpan));
      self->last = g_memdup2 (&key, sizeof key);
      g_ptr_array_add (self->tracks, self->last);
      g_hash_table_add (self->index, self->last);
    }
  return self->last;
}

const GPtrArray *
hl_trace_tracks_list (const HlTraceTracks *self)
{
  return self->tracks;
}

static const char *
get_label (HlTraceTracks *self, gint64 id)
{
  return id == HL_UNKNOWN || id > FIRST_LABEL_ID ? NULL : self->labels->pdata[FIRST_LABEL_ID - id];
}

static const char *
get_given_name (HlTraceTracks *self, gint64 pid, gint64 tid)
{
  const HlTraceTrack *track =
      g_hash_table_lookup (self->index, &(HlTraceTrack){ .pid = pid, .tid = tid });

  return track ? track->name : NULL;
}

HlId
hl_trace_tracks_intern_thread (HlTraceTracks *self, const HlTraceTrack *track)
{
  const char *process = get_label (self, track->pid);
  const char *const names[] = {
    track->name,
    track->tid == track->pid ? NULL : get_label (self, track->tid),
    /* uftrace names a thread as if it were a process. */
    get_given_name (self, track->tid, track->tid),
    get_given_name (self, track->pid, HL_UNKNOWN),
  };
  HlThread thread = { .pid = track->pid, .tid = track->tid };
  g_autofree char *joined = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (names) && !thread.name; i++)
    thread.name = names[i];
  /* A process has only a number in the profile, so its label goes into the names of its threads. */
  if (process && thread.name && thread.name != process)
    {
      joined = g_strconcat (process, ": ", thread.name, NULL);
      thread.name = joined;
    }
  else if (process)
    thread.name = process;
  return hl_builder_intern_thread (self->builder, &thread);
}
