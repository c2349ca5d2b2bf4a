/* Chromium's trace-event JSON, which Clang, uftrace and PyTorch write too. */

#include <glib/gi18n.h>

#include "formats/hl-registry.h"
#include "formats/hl-spans.h"
#include "formats/hl-v8.h"

/* Spans and samples cover the same time, so they never share a metric. */
#define V8_METRIC "javascript"

#define N_RECENT 64

enum
{
  EVENTS = HL_V8_N_PLACES,
  EVENT,
  PHASE,
  TIME,
  LENGTH,
  PID,
  TID,
  NAME,
  CATEGORY,
  ID,
  ARGUMENTS,
  GIVEN_NAME,
  AVERAGE,
  DATA,
  V8_PROFILE,
};

static const HlJsonRoute routes[] = {
  { HL_JSON_TOP, "traceEvents", EVENTS },
  { HL_JSON_TOP, NULL, EVENT },
  { EVENTS, NULL, EVENT },
  { EVENT, "ts", TIME },
  { EVENT, "ph", PHASE },
  { EVENT, "pid", PID },
  { EVENT, "name", NAME },
  { EVENT, "tid", TID },
  { EVENT, "dur", LENGTH },
  { EVENT, "args", ARGUMENTS },
  { EVENT, "cat", CATEGORY },
  { EVENT, "id", ID },
  { ARGUMENTS, "name", GIVEN_NAME },
  { ARGUMENTS, "avg ms", AVERAGE },
  { ARGUMENTS, "data", DATA },
  { DATA, "cpuProfile", V8_PROFILE },
  HL_V8_TIME_ROUTES (DATA),
  HL_V8_ROUTES (V8_PROFILE),
};

/* A thread or, without a tid, the process itself. */
typedef struct
{
  gint64 pid, tid;
  const char *name; /* nullable */
  GArray *spans;
} Track;

typedef struct
{
  Track *track;
  HlV8 *v8;
} Script;

typedef struct
{
  gint64 time_ns, length_ns, pid, tid; /* or HL_UNKNOWN */
  const char *thread_label;            /* a tid that is text */
  const char *given_name;
  char phase;
  gboolean is_summary; /* of other events, and no work itself */
  gboolean is_python;
} Event;

typedef struct
{
  HlBuilder *builder;
  gboolean is_bare_array;
  gint64 end_ns;

  Event event;
  GString *name, *id;
  HlV8 *chunk; /* nullable */
  /* A ring of the spans that began last. An end usually names the top one: no look-up then. */
  struct
  {
    const char *name;
    HlId location;
  } recent[N_RECENT];
  guint depth;

  GPtrArray *tracks;
  GHashTable *track_index;
  Track *last_track;
  GHashTable *labels; /* from interned text to the number that stands for it */
  GPtrArray *scripts;
  GHashTable *script_index; /* by pid and id */
} Reader;

static HlScore
score (const char *prefix, gsize length)
{
  if (hl_json_has_key (prefix, "traceEvents"))
    return HL_SCORE_CERTAIN;
  return prefix[strspn (prefix, " \t\r\n")] == '[' && hl_json_has_key (prefix, "ph")
                 && (hl_json_has_key (prefix, "ts") || hl_json_has_key (prefix, "pid"))
             ? HL_SCORE_LIKELY
             : HL_SCORE_NO;
}

static guint
hash_track (gconstpointer key)
{
  const Track *track = key;

  return (guint) track->pid * 65599 + (guint) track->tid;
}

static gboolean
track_equal (gconstpointer left, gconstpointer right)
{
  const Track *a = left, *b = right;

  return a->pid == b->pid && a->tid == b->tid;
}

static void
free_track (gpointer track)
{
  g_clear_pointer (&((Track *) track)->spans, g_array_unref);
  g_free (track);
}

static void
free_script (gpointer script)
{
  hl_v8_free (((Script *) script)->v8);
  g_free (script);
}

static Track *
intern_track (Reader *self, gint64 pid, gint64 tid)
{
  Track key = { pid, tid, self->event.thread_label };

  if (self->last_track && track_equal (self->last_track, &key))
    return self->last_track;
  if (!(self->last_track = g_hash_table_lookup (self->track_index, &key)))
    {
      key.spans = g_array_new (FALSE, FALSE, sizeof (HlSpan));
      self->last_track = g_memdup2 (&key, sizeof key);
      g_ptr_array_add (self->tracks, self->last_track);
      g_hash_table_add (self->track_index, self->last_track);
    }
  return self->last_track;
}

/* uftrace gives the main thread no tid. */
static Track *
get_track (Reader *self)
{
  const Event *event = &self->event;

  return intern_track (self, event->pid, event->tid == HL_UNKNOWN ? event->pid : event->tid);
}

/* PyTorch has ids such as "stream 7". Each gets a number below 0. */
static gint64
read_id (Reader *self, const HlJsonValue *value)
{
  const char *label;
  gint64 id;

  if (hl_json_get_fixed (value, 0, &id))
    return id;
  if (!(label = hl_json_intern_string (value, self->builder)))
    return HL_UNKNOWN;
  if (value->place == TID)
    self->event.thread_label = label;
  if (!g_hash_table_contains (self->labels, label))
    g_hash_table_insert (self->labels, (gpointer) label,
                         GUINT_TO_POINTER (g_hash_table_size (self->labels)));
  return -2 - (gint64) GPOINTER_TO_UINT (g_hash_table_lookup (self->labels, label));
}

/* PyTorch names a Python function as in "model.py(12): forward". */
static HlId
intern_name (Reader *self)
{
  const char *name = self->name->str;
  const char *close = self->event.is_python ? strstr (name, "): ") : NULL;
  const char *open = close ? g_strrstr_len (name, close - name, "(") : NULL;
  HlFunction function = { .module = HL_NONE };

  if (self->name->len == 0)
    return hl_builder_intern_placeholder (self->builder, "(unnamed)");
  if (!open || !g_ascii_isdigit (open[1]))
    return hl_builder_intern_named_location (self->builder, name, self->name->len);
  function.name = close + strlen ("): ");
  function.file = hl_builder_intern_file (self->builder, name, open - name);
  function.line = MIN (g_ascii_strtoull (open + 1, NULL, 10), G_MAXINT32);
  return hl_builder_intern_location (
      self->builder,
      &(HlLocation){ hl_builder_intern_function (self->builder, &function, function.line),
                     function.file, function.line });
}

static HlId
locate (Reader *self, HlSpanKind kind)
{
  const HlProfile *tables;
  HlId location;
  guint top;

  if (kind == HL_SPAN_END)
    {
      top = --self->depth % N_RECENT;
      if (self->name->len == 0)
        return HL_NONE;
      if (self->recent[top].name && g_str_equal (self->recent[top].name, self->name->str))
        return self->recent[top].location;
    }
  location = intern_name (self);
  if (kind == HL_SPAN_BEGIN && !self->event.is_python)
    {
      tables = hl_builder_peek (self->builder);
      top = self->depth++ % N_RECENT;
      self->recent[top].name = tables->functions[tables->locations[location].function].name;
      self->recent[top].location = location;
    }
  return location;
}

static void
add_span (Reader *self)
{
  const Event *event = &self->event;
  HlSpan span = { event->time_ns, event->time_ns, HL_NONE, HL_SPAN_WHOLE };

  if (event->time_ns == HL_UNKNOWN)
    {
      hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                           _ ("Spans without a valid time are left out."));
      return;
    }
  if (event->phase != 'X')
    span.kind = event->phase == 'B' ? HL_SPAN_BEGIN : HL_SPAN_END;
  else if (event->length_ns < 0)
    span.kind = HL_SPAN_UNFINISHED;
  else
    span.end = MIN (span.start + event->length_ns, HL_MAX_TIME_NS);
  span.location = locate (self, span.kind);
  self->end_ns = MAX (self->end_ns, span.end);
  g_array_append_val (get_track (self)->spans, span);
}

/* "Profile" comes from the profiled thread, and its chunks from the sampling one. "CpuProfile" is
 * a whole profile. An id may be used again once its profile has ended. */
static void
add_chunk (Reader *self)
{
  gboolean is_first =
      g_str_equal (self->name->str, "Profile") || g_str_equal (self->name->str, "CpuProfile");
  g_autofree char *key = NULL;
  Script *script;

  if (!is_first && !g_str_equal (self->name->str, "ProfileChunk"))
    return;
  key = g_strdup_printf ("%" G_GINT64_FORMAT " %s", self->event.pid, self->id->str);
  if (is_first || !(script = g_hash_table_lookup (self->script_index, key)))
    {
      script = g_memdup2 (&(Script){ get_track (self), hl_v8_new (self->builder) }, sizeof *script);
      g_ptr_array_add (self->scripts, script);
      g_hash_table_insert (self->script_index, g_steal_pointer (&key), script);
    }
  hl_v8_append (script->v8, self->chunk);
}

static void
end_event (Reader *self)
{
  const Event *event = &self->event;

  if (event->phase == 'X' || event->phase == 'B' || event->phase == 'E')
    {
      if (!event->is_summary)
        add_span (self);
    }
  else if (event->phase == 'M' && g_str_equal (self->name->str, "thread_name"))
    get_track (self)->name = event->given_name;
  else if (event->phase == 'M' && g_str_equal (self->name->str, "process_name"))
    intern_track (self, event->pid, HL_UNKNOWN)->name = event->given_name;
  else if (self->chunk)
    add_chunk (self);
}

static inline void
set_text (GString *string, const char *text, gsize length)
{
  if (G_UNLIKELY (length >= string->allocated_len))
    g_string_set_size (string, length);
  memcpy (string->str, text, length);
  string->str[string->len = length] = '\0';
}

static const char *
visit (const HlJsonValue *value, gpointer data)
{
  Reader *self = data;
  Event *event = &self->event;

  switch (value->place)
    {
    case HL_JSON_TOP:
      self->is_bare_array |= value->kind == HL_JSON_ARRAY;
      break;
    case EVENT:
      if (value->kind == HL_JSON_END)
        end_event (self);
      *event = (Event){ HL_UNKNOWN, HL_UNKNOWN, HL_UNKNOWN, HL_UNKNOWN };
      set_text (self->name, "", 0);
      set_text (self->id, "", 0);
      g_clear_pointer (&self->chunk, hl_v8_free);
      break;
    case PHASE:
      if (value->length == 1)
        event->phase = value->text[0];
      break;
    case TIME:
      event->time_ns = hl_json_get_microseconds_as_ns (value);
      break;
    case LENGTH:
      event->length_ns = hl_json_get_microseconds_as_ns (value);
      break;
    case PID:
      event->pid = read_id (self, value);
      break;
    case TID:
      event->tid = read_id (self, value);
      break;
    case NAME:
    case ID:
      set_text (value->place == NAME ? self->name : self->id, value->text, value->length);
      break;
    case CATEGORY:
      /* PyTorch marks the length of the recording with a span of this category. */
      event->is_summary |= hl_json_is_string (value, "Trace");
      event->is_python = hl_json_is_string (value, "python_function");
      break;
    case AVERAGE:
      /* Clang's "Total Frontend" and the like. */
      event->is_summary = TRUE;
      break;
    case GIVEN_NAME:
      event->given_name = hl_json_intern_string (value, self->builder);
      break;
    default:
      if (value->place >= HL_V8_N_PLACES)
        break;
      if (!self->chunk)
        self->chunk = hl_v8_new (self->builder);
      return hl_v8_visit (value, self->chunk);
    }
  return NULL;
}

static HlId
intern_thread (Reader *self, const Track *track)
{
  /* uftrace names a thread as if it were a process. */
  const Track namers[] = { *track, { track->tid, track->tid }, { track->pid, HL_UNKNOWN } };
  HlThread thread = { NULL, track->pid, track->tid };

  for (guint i = 0; i < G_N_ELEMENTS (namers) && !thread.name; i++)
    {
      const Track *namer = g_hash_table_lookup (self->track_index, &namers[i]);

      thread.name = namer ? namer->name : NULL;
    }
  return hl_builder_intern_thread (self->builder, &thread);
}

static void
add_samples (Reader *self)
{
  HlSpanTarget target = { self->builder, .end = self->end_ns, .counts_calls = TRUE };
  HlId metric;

  for (guint i = 0; i < self->tracks->len; i++)
    {
      Track *track = self->tracks->pdata[i];
      g_autoptr (GArray) spans = g_steal_pointer (&track->spans);

      if (spans->len == 0)
        continue;
      target.thread = intern_thread (self, track);
      target.metric = hl_builder_intern_metric (self->builder, "time", _ ("Time in spans"),
                                                HL_UNIT_NANOSECONDS);
      hl_spans_add_samples (spans, &target);
    }
  hl_spans_add_notes (&target);

  for (guint i = 0; i < self->scripts->len; i++)
    {
      const Script *script = self->scripts->pdata[i];

      hl_v8_add_samples (script->v8, intern_thread (self, script->track), V8_METRIC,
                         "samples:" V8_METRIC);
    }
  if ((metric = hl_profile_find_metric (hl_builder_peek (self->builder), V8_METRIC)) != HL_NONE)
    hl_builder_set_default_metric (self->builder, metric);
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_autoptr (GString) name = g_string_new (NULL);
  g_autoptr (GString) id = g_string_new (NULL);
  g_autoptr (GPtrArray) tracks = g_ptr_array_new_with_free_func (free_track);
  g_autoptr (GHashTable) track_index = g_hash_table_new (hash_track, track_equal);
  g_autoptr (GHashTable) labels = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) scripts = g_ptr_array_new_with_free_func (free_script);
  g_autoptr (GHashTable) script_index =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GError) damage = NULL;
  Reader self = { context->builder, .end_ns = -HL_MAX_TIME_NS, .name = name,
                  .id = id,         .tracks = tracks,          .track_index = track_index,
                  .labels = labels, .scripts = scripts,        .script_index = script_index };
  HlJsonFailure failure;

  if (!hl_json_read (context->input, routes, G_N_ELEMENTS (routes), visit, &self, &failure,
                     &damage))
    {
      /* A bare array need not be closed, and a comma may follow the last event. */
      if (failure.is_at_end && failure.depth == (self.is_bare_array ? 1 : 2)
          && (self.is_bare_array || !failure.is_cut))
        g_clear_error (&damage);
    }
  g_clear_pointer (&self.chunk, hl_v8_free);
  add_samples (&self);
  return hl_json_conclude (
      self.builder, damage,
      _ ("The trace has no spans that take time. Instant, counter and asynchronous events are not "
         "shown."),
      error);
}

HL_DEFINE_FORMAT (HlTraceEventFormat, hl_trace_event, "trace-event", score, load)
