/* Reads Chromium's trace-event JSON, which Clang, uftrace and PyTorch write too. Events come in any
 * order, so spans, samples and V8's profiles are gathered first, and become the profile at the end.
 */

#include <glib/gi18n.h>

#include "formats/hl-format.h"
#include "formats/hl-spans.h"
#include "formats/trace/hl-trace-frames.h"
#include "formats/trace/hl-trace-tracks.h"

/* Spans, asynchronous spans and samples cover the same time, so they never share a metric. */
#define SPAN_METRIC "time"
#define ASYNC_METRIC "async"
#define V8_METRIC "javascript"
#define SAMPLE_METRIC "samples"

#define N_RECENT 64

enum
{
  EVENTS = HL_TRACE_N_PLACES,
  EVENT,
  SAMPLES,
  SAMPLE,
  PHASE,
  TIME,
  LENGTH,
  PID,
  TID,
  NAME,
  CATEGORY,
  ID,
  SCOPED_ID,
  GLOBAL_ID,
  FRAME,
  STACK,
  STACK_FRAME,
  WEIGHT,
  ARGUMENTS,
  GIVEN_NAME,
  AVERAGE,
  DATA,
  V8_PROFILE,
  SYSTEM_EVENTS,
};

/* clang-format off */
#define COMMON_ROUTES(place) \
  { .from = place, .key = "ts", .to = TIME }, \
  { .from = place, .key = "pid", .to = PID }, \
  { .from = place, .key = "name", .to = NAME }, \
  { .from = place, .key = "tid", .to = TID }
#define STACK_ROUTES(place) \
  { .from = place, .key = "sf", .to = FRAME }, \
  { .from = place, .key = "stack", .to = STACK }, \
  { .from = place, .key = "weight", .to = WEIGHT }
/* clang-format on */

static const HlJsonRoute routes[] = {
  { .from = HL_JSON_TOP, .key = "traceEvents", .to = EVENTS },
  { .from = HL_JSON_TOP, .key = NULL, .to = EVENT },
  { .from = EVENTS, .key = NULL, .to = EVENT },
  { .from = EVENT, .key = "ph", .to = PHASE },
  COMMON_ROUTES (EVENT),
  { .from = EVENT, .key = "dur", .to = LENGTH },
  { .from = EVENT, .key = "args", .to = ARGUMENTS },
  { .from = EVENT, .key = "cat", .to = CATEGORY },
  { .from = EVENT, .key = "id", .to = ID },
  { .from = EVENT, .key = "id2", .to = SCOPED_ID },
  { .from = SCOPED_ID, .key = "local", .to = ID },
  { .from = SCOPED_ID, .key = "global", .to = GLOBAL_ID },
  STACK_ROUTES (EVENT),
  { .from = STACK, .key = NULL, .to = STACK_FRAME },
  { .from = HL_JSON_TOP, .key = "samples", .to = SAMPLES },
  { .from = SAMPLES, .key = NULL, .to = SAMPLE },
  COMMON_ROUTES (SAMPLE),
  STACK_ROUTES (SAMPLE),
  HL_TRACE_FRAME_ROUTES (HL_JSON_TOP),
  { .from = HL_JSON_TOP, .key = "systemTraceEvents", .to = SYSTEM_EVENTS },
  { .from = ARGUMENTS, .key = "name", .to = GIVEN_NAME },
  { .from = ARGUMENTS, .key = "avg ms", .to = AVERAGE },
  { .from = ARGUMENTS, .key = "data", .to = DATA },
  { .from = DATA, .key = "cpuProfile", .to = V8_PROFILE },
  HL_V8_TIME_ROUTES (DATA),
  HL_V8_ROUTES (V8_PROFILE),
};

/* A profile of V8 inside the trace. */
typedef struct
{
  HlTraceTrack *track;
  HlV8 *v8;
} Script;

/* The asynchronous spans of one id. */
typedef struct
{
  HlTraceTrack *track; /* of the first */
  GArray *spans;
} Operation;

typedef struct
{
  HlTraceTrack *track;
  const char *metric;
  gint64 time_ns; /* or HL_UNKNOWN */
  gint64 weight;
  HlId frame; /* or HL_NONE */
} Sample;

/* One of Clang's "Source" spans that has not ended yet. */
typedef struct
{
  HlTraceTrack *track;
  guint span;
} Header;

typedef struct
{
  gint64 time_ns, length_ns, pid, tid; /* or HL_UNKNOWN */
  gint64 weight;
  const char *given_name;
  HlId frame; /* the last of its stack, or HL_NONE */
  char phase;
  gboolean is_summary; /* of other events, and no work itself */
  gboolean is_python;
  gboolean has_global_id;
} Event;

typedef struct
{
  HlBuilder *builder;
  HlNames *names;
  HlTraceFrames *frames;
  HlTraceTracks *tracks;
  gboolean is_bare_array;
  gboolean has_events;  /* the file has a list of them, even an empty one */
  gboolean has_unshown; /* events that are neither names nor of a kind that has a cost */
  gint64 end_ns;
  gint64 async_end_ns;

  Event event;
  GString *name, *id, *category;
  HlV8 *chunk; /* nullable */
  /* A ring of the spans that began last. An end usually names the top one, and so needs no look-up.
   */
  struct
  {
    const char *name;
    HlId location;
  } recent[N_RECENT];
  guint depth;

  GArray *headers;
  GArray *samples;
  GPtrArray *operations;
  GHashTable *operation_index; /* by pid, category and id */
  GPtrArray *scripts;
  GHashTable *script_index; /* by pid and id */
} Reader;

static HlScore
score (const char *prefix, gsize length)
{
  if (hl_json_has_key (prefix, "traceEvents"))
    return HL_SCORE_CERTAIN;
  if (hl_json_has_key (prefix, "stackFrames")
      || (hl_json_has_key (prefix, "samples") && hl_json_has_key (prefix, "sf")))
    return HL_SCORE_LIKELY;
  if (prefix[strspn (prefix, " \t\r\n")] == '[' && hl_json_has_key (prefix, "ph")
      && (hl_json_has_key (prefix, "ts") || hl_json_has_key (prefix, "pid")))
    return HL_SCORE_LIKELY;
  return HL_SCORE_NO;
}

static void
free_script (gpointer script)
{
  hl_v8_free (((Script *) script)->v8);
  g_free (script);
}

static void
free_operation (gpointer operation)
{
  g_array_unref (((Operation *) operation)->spans);
  g_free (operation);
}

/* uftrace gives the main thread no tid. */
static HlTraceTrack *
get_track (Reader *self)
{
  const Event *event = &self->event;

  return hl_trace_tracks_intern (self->tracks, event->pid,
                                 event->tid == HL_UNKNOWN ? event->pid : event->tid);
}

/* PyTorch names a Python function as in "model.py(12): forward". */
static HlId
intern_name (Reader *self)
{
  const char *name = self->name->str;
  const char *close = self->event.is_python ? strstr (name, "): ") : NULL;
  const char *open = close ? g_strrstr_len (name, close - name, "(") : NULL;
  HlFunction function = { .module = HL_NONE };
  HlLocation location;

  if (self->name->len == 0)
    return hl_builder_intern_placeholder (self->builder, "(unnamed)");
  if (!open || !g_ascii_isdigit (open[1]))
    return hl_names_locate (self->names, name, self->name->len);
  function.name = close + strlen ("): ");
  function.file = hl_builder_intern_file (self->builder, name, open - name);
  function.line = MIN (g_ascii_strtoull (open + 1, NULL, 10), G_MAXINT32);
  location = (HlLocation){
    .function = hl_builder_intern_function (self->builder, &function, function.line),
    .file = function.file,
    .line = function.line,
  };
  return hl_builder_intern_location (self->builder, &location);
}

static HlId
locate (Reader *self, HlSpanKind kind)
{
  const HlProfile *tables;
  HlId location;
  guint top;

  if (kind == HL_SPAN_END)
    {
      self->depth--;
      top = self->depth % N_RECENT;
      if (self->name->len == 0)
        return HL_NONE;
      if (self->recent[top].name && g_str_equal (self->recent[top].name, self->name->str))
        return self->recent[top].location;
    }
  location = intern_name (self);
  if (kind == HL_SPAN_BEGIN && !self->event.is_python)
    {
      tables = hl_builder_peek (self->builder);
      top = self->depth % N_RECENT;
      self->depth++;
      self->recent[top].name = tables->functions[tables->locations[location].function].symbol;
      self->recent[top].location = location;
    }
  return location;
}

static gboolean
check_time (Reader *self)
{
  if (self->event.time_ns == HL_UNKNOWN)
    hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                         _ ("Spans without a valid time are left out."));
  return self->event.time_ns != HL_UNKNOWN;
}

static void
add_span (Reader *self, HlSpanKind kind)
{
  const Event *event = &self->event;
  HlSpan span = {
    .start = event->time_ns,
    .end = event->time_ns,
    .location = locate (self, kind),
    .kind = kind,
    .callers = event->frame == HL_NONE ? 0 : event->frame + 1,
  };

  if (kind == HL_SPAN_WHOLE)
    span.end = MIN (span.start + event->length_ns, HL_MAX_TIME_NS);
  self->end_ns = MAX (self->end_ns, span.end);
  g_array_append_val (get_track (self)->spans, span);
}

/* Clang writes the time in each header as an asynchronous span, since it need not nest with the
 * declarations around it. It is still work of that thread, and no other span shows it. */
static void
add_header (Reader *self)
{
  Header header = { .track = get_track (self) };
  HlSpan *span;

  if (self->event.phase == 'b')
    {
      header.span = header.track->spans->len;
      g_array_append_val (self->headers, header);
      add_span (self, HL_SPAN_UNFINISHED);
    }
  else if (self->headers->len > 0)
    {
      header = g_array_index (self->headers, Header, self->headers->len - 1);
      g_array_set_size (self->headers, self->headers->len - 1);
      span = &g_array_index (header.track->spans, HlSpan, header.span);
      span->end = MAX (span->start, self->event.time_ns);
      span->kind = HL_SPAN_WHOLE;
      self->end_ns = MAX (self->end_ns, span->end);
    }
}

/* Asynchronous spans of one category and id nest, whichever threads they come from. The old phases
 * "S" and "F" do not nest, and are matched by their name too. */
static void
add_async_span (Reader *self)
{
  const Event *event = &self->event;
  gboolean is_end = event->phase == 'e' || event->phase == 'F';
  g_autofree char *key = g_strdup_printf (
      "%" G_GINT64_FORMAT "\n%s\n%s\n%s", event->has_global_id ? HL_UNKNOWN : event->pid,
      self->category->str, self->id->str, g_ascii_isupper (event->phase) ? self->name->str : "");
  Operation *operation = g_hash_table_lookup (self->operation_index, key);
  HlSpan span = {
    .start = event->time_ns,
    .end = event->time_ns,
    .location = is_end && self->name->len == 0 ? HL_NONE : intern_name (self),
    .kind = is_end ? HL_SPAN_END : HL_SPAN_BEGIN,
  };

  if (!operation)
    {
      operation = g_new (Operation, 1);
      operation->track = get_track (self);
      operation->spans = g_array_new (FALSE, FALSE, sizeof (HlSpan));
      g_ptr_array_add (self->operations, operation);
      g_hash_table_insert (self->operation_index, g_steal_pointer (&key), operation);
    }
  self->async_end_ns = MAX (self->async_end_ns, span.end);
  g_array_append_val (operation->spans, span);
}

/* `metric` is interned, or static. */
static void
add_sample (Reader *self, const char *metric)
{
  Sample sample = {
    .track = get_track (self),
    .metric = metric,
    .time_ns = self->event.time_ns,
    .weight = self->event.weight,
    .frame = self->event.frame,
  };

  g_array_append_val (self->samples, sample);
}

/* A listed sample is named for what was counted, as in "cycles", or not at all. */
static void
end_sample (Reader *self)
{
  const char *name = self->name->str;
  gboolean is_taken =
      g_strv_contains ((const char *[]){ "", SPAN_METRIC, ASYNC_METRIC, V8_METRIC, NULL }, name);

  add_sample (self, is_taken ? SAMPLE_METRIC : hl_builder_intern_string (self->builder, name, -1));
}

/* Adds an event's part of a V8 profile. Returns FALSE if the event is no such part.
 *
 * "Profile" comes from the profiled thread, and its chunks from the sampling one. "CpuProfile" is a
 * whole profile. An id may be used again once its profile has ended. */
static gboolean
add_chunk (Reader *self)
{
  gboolean is_first =
      g_str_equal (self->name->str, "Profile") || g_str_equal (self->name->str, "CpuProfile");
  g_autofree char *key = NULL;
  Script *script;

  if (!is_first && !g_str_equal (self->name->str, "ProfileChunk"))
    return FALSE;
  key = g_strdup_printf ("%" G_GINT64_FORMAT " %s", self->event.pid, self->id->str);
  script = is_first ? NULL : g_hash_table_lookup (self->script_index, key);
  if (!script)
    {
      script = g_new (Script, 1);
      script->track = get_track (self);
      script->v8 = hl_v8_new (self->builder);
      g_ptr_array_add (self->scripts, script);
      g_hash_table_insert (self->script_index, g_steal_pointer (&key), script);
    }
  hl_v8_append (script->v8, self->chunk);
  return TRUE;
}

static void
end_event (Reader *self)
{
  const Event *event = &self->event;

  switch (event->phase)
    {
    case 'X':
      if (!event->is_summary && check_time (self))
        add_span (self, event->length_ns < 0 ? HL_SPAN_UNFINISHED : HL_SPAN_WHOLE);
      break;
    case 'B':
    case 'E':
      if (!event->is_summary && check_time (self))
        add_span (self, event->phase == 'B' ? HL_SPAN_BEGIN : HL_SPAN_END);
      break;
    case 'b':
    case 'e':
    case 'S':
    case 'F':
      if (!check_time (self))
        break;
      if (g_ascii_islower (event->phase) && g_str_equal (self->name->str, "Source"))
        add_header (self);
      else
        add_async_span (self);
      break;
    case 'M':
      if (g_str_equal (self->name->str, "thread_name"))
        get_track (self)->name = event->given_name;
      else if (g_str_equal (self->name->str, "process_name"))
        hl_trace_tracks_intern (self->tracks, event->pid, HL_UNKNOWN)->name = event->given_name;
      break;
    default:
      if (event->phase == 'P' && event->frame != HL_NONE)
        add_sample (self, SAMPLE_METRIC);
      else if (!self->chunk || !add_chunk (self))
        self->has_unshown |= event->phase != '\0' || self->name->len > 0;
    }
}

/* As g_string_assign() with a length, but inline: it runs several times for each event. */
static inline void
set_text (GString *string, const char *text, gsize length)
{
  if (G_UNLIKELY (length >= string->allocated_len))
    g_string_set_size (string, length);
  memcpy (string->str, text, length);
  string->str[length] = '\0';
  string->len = length;
}

static void
begin_event (Reader *self)
{
  self->event = (Event){
    .time_ns = HL_UNKNOWN,
    .length_ns = HL_UNKNOWN,
    .pid = HL_UNKNOWN,
    .tid = HL_UNKNOWN,
    .weight = 1,
    .frame = HL_NONE,
  };
  set_text (self->name, "", 0);
  set_text (self->id, "", 0);
  set_text (self->category, "", 0);
  g_clear_pointer (&self->chunk, hl_v8_free);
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
    case SAMPLE:
      if (value->kind == HL_JSON_OBJECT || value->kind == HL_JSON_ARRAY)
        begin_event (self);
      else if (value->kind != HL_JSON_END)
        self->has_unshown |= value->length > 0;
      else if (value->place == EVENT)
        end_event (self);
      else
        end_sample (self);
      break;
    case EVENTS:
    case SAMPLES:
      self->has_events |= value->kind == HL_JSON_ARRAY;
      break;
    case SYSTEM_EVENTS:
      self->has_unshown |= value->kind == HL_JSON_STRING && value->length > 0;
      break;
    case PHASE:
      if (value->length == 1)
        event->phase = value->text[0];
      self->has_events = TRUE;
      break;
    case TIME:
      event->time_ns = hl_json_get_microseconds_as_ns (value);
      break;
    case LENGTH:
      event->length_ns = hl_json_get_microseconds_as_ns (value);
      break;
    case PID:
      event->pid = hl_trace_tracks_read_id (self->tracks, value);
      break;
    case TID:
      event->tid = hl_trace_tracks_read_id (self->tracks, value);
      break;
    case NAME:
      set_text (self->name, value->text, value->length);
      break;
    case ID:
    case GLOBAL_ID:
      set_text (self->id, value->text, value->length);
      event->has_global_id = value->place == GLOBAL_ID;
      break;
    case FRAME:
      event->frame = hl_trace_frames_find (self->frames, value);
      break;
    case STACK_FRAME:
      event->frame =
          hl_trace_frames_push (self->frames, value->index ? event->frame : HL_NONE, value);
      break;
    case WEIGHT:
      if (!hl_json_get_fixed (value, 0, &event->weight))
        event->weight = 1;
      break;
    case CATEGORY:
      set_text (self->category, value->text, value->length);
      /* PyTorch marks the length of the recording with a span of this category. */
      event->is_summary |= hl_json_is_string (value, "Trace");
      event->is_python = hl_json_is_string (value, "python_function");
      break;
    case AVERAGE:
      /* Only Clang's sums, such as "Total Frontend", have an average. */
      event->is_summary = TRUE;
      break;
    case GIVEN_NAME:
      event->given_name = hl_json_intern_string (value, self->builder);
      break;
    default:
      if (value->place >= HL_V8_N_PLACES)
        {
          hl_trace_frames_visit (self->frames, value);
          break;
        }
      if (!self->chunk)
        self->chunk = hl_v8_new (self->builder);
      return hl_v8_visit (value, self->chunk);
    }
  return NULL;
}

static void
add_spans (Reader *self, const GArray *stacks)
{
  const GPtrArray *tracks = hl_trace_tracks_list (self->tracks);
  HlSpanTarget target = {
    .builder = self->builder,
    .end = self->end_ns,
    .counts_calls = TRUE,
    .callers = (const HlId *) stacks->data,
  };

  for (guint i = 0; i < tracks->len; i++)
    {
      HlTraceTrack *track = tracks->pdata[i];
      g_autoptr (GArray) spans = g_steal_pointer (&track->spans);

      if (spans->len == 0)
        continue;
      target.thread = hl_trace_tracks_intern_thread (self->tracks, track);
      target.metric = hl_builder_intern_metric (self->builder, SPAN_METRIC, _ ("Time in spans"),
                                                HL_UNIT_NANOSECONDS);
      hl_spans_add_samples (spans, &target);
    }
  hl_spans_add_notes (&target);
}

static void
add_scripts (Reader *self)
{
  for (guint i = 0; i < self->scripts->len; i++)
    {
      const Script *script = self->scripts->pdata[i];

      hl_v8_add_samples (script->v8, hl_trace_tracks_intern_thread (self->tracks, script->track),
                         V8_METRIC, "samples:" V8_METRIC);
    }
}

static void
add_samples (Reader *self, const GArray *stacks)
{
  const HlTraceTrack *track = NULL;
  HlId thread = HL_NONE;

  for (guint i = 0; i < self->samples->len; i++)
    {
      const Sample *sample = &g_array_index (self->samples, Sample, i);
      guint metric = hl_builder_intern_metric (self->builder, sample->metric, NULL, HL_UNIT_COUNT);
      HlId stack = sample->frame == HL_NONE ? hl_format_intern_no_stack (self->builder)
                                            : g_array_index (stacks, HlId, sample->frame);

      if (sample->track != track)
        thread = hl_trace_tracks_intern_thread (self->tracks, sample->track);
      track = sample->track;
      hl_builder_add_sample_value (
          self->builder, hl_builder_add_sample (self->builder, stack, thread, sample->time_ns),
          metric, sample->weight);
    }
}

static void
add_operations (Reader *self)
{
  const HlProfile *tables = hl_builder_peek (self->builder);
  /* A function has one count of calls, and a profile one set of notes, for all its metrics. */
  gboolean is_alone = tables->n_samples == 0;
  HlSpanTarget target = {
    .builder = self->builder,
    .end = MAX (self->end_ns, self->async_end_ns),
    .counts_calls = is_alone,
  };

  if (self->operations->len == 0)
    return;
  target.metric = hl_builder_intern_metric (self->builder, ASYNC_METRIC,
                                            _ ("Time in asynchronous spans, which may overlap"),
                                            HL_UNIT_NANOSECONDS);
  for (guint i = 0; i < self->operations->len; i++)
    {
      const Operation *operation = self->operations->pdata[i];

      target.thread = hl_trace_tracks_intern_thread (self->tracks, operation->track);
      hl_spans_add_samples (operation->spans, &target);
    }
  if (!is_alone)
    return;
  hl_builder_set_default_metric (self->builder, target.metric);
  hl_spans_add_notes (&target);
}

static void
build_profile (Reader *self)
{
  g_autoptr (GArray) stacks = hl_trace_frames_intern_stacks (self->frames);
  const HlProfile *tables = hl_builder_peek (self->builder);
  HlId metric;

  add_spans (self, stacks);
  add_scripts (self);
  add_samples (self, stacks);
  metric = hl_profile_find_metric (tables, V8_METRIC);
  if (metric == HL_NONE && self->samples->len > 0)
    metric = hl_profile_find_metric (tables, g_array_index (self->samples, Sample, 0).metric);
  if (metric != HL_NONE)
    hl_builder_set_default_metric (self->builder, metric);
  add_operations (self);
}

static void
clear_reader (Reader *self)
{
  g_hash_table_unref (self->script_index);
  g_ptr_array_unref (self->scripts);
  g_hash_table_unref (self->operation_index);
  g_ptr_array_unref (self->operations);
  g_array_unref (self->samples);
  g_array_unref (self->headers);
  g_clear_pointer (&self->chunk, hl_v8_free);
  g_string_free (self->category, TRUE);
  g_string_free (self->id, TRUE);
  g_string_free (self->name, TRUE);
  hl_trace_tracks_free (self->tracks);
  hl_trace_frames_free (self->frames);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, clear_reader)

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_autoptr (HlNames) names = hl_names_new (context->builder);
  g_autoptr (GError) damage = NULL;
  g_auto (Reader) self = {
    .builder = context->builder,
    .names = names,
    .frames = hl_trace_frames_new (context->builder, names),
    .tracks = hl_trace_tracks_new (context->builder),
    .end_ns = -HL_MAX_TIME_NS,
    .async_end_ns = -HL_MAX_TIME_NS,
    .name = g_string_new (NULL),
    .id = g_string_new (NULL),
    .category = g_string_new (NULL),
    .headers = g_array_new (FALSE, FALSE, sizeof (Header)),
    .samples = g_array_new (FALSE, FALSE, sizeof (Sample)),
    .operations = g_ptr_array_new_with_free_func (free_operation),
    .operation_index = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .scripts = g_ptr_array_new_with_free_func (free_script),
    .script_index = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
  const HlProfile *tables = hl_builder_peek (self.builder);
  HlJsonFailure failure;

  if (!hl_json_read (context->input, routes, G_N_ELEMENTS (routes), visit, &self, &failure,
                     &damage))
    {
      guint events_depth = self.is_bare_array ? 1 : 2;

      /* A bare array need not be closed, and a comma may follow the last event. */
      if (failure.is_at_end && failure.depth == events_depth
          && (self.is_bare_array || !failure.is_cut))
        g_clear_error (&damage);
    }
  build_profile (&self);

  /* Each kind of event that could have a cost has left its metric. */
  if (!damage && tables->n_samples == 0 && (self.has_unshown || tables->n_metrics > 0))
    g_set_error (
        &damage, HL_ERROR, HL_ERROR_INVALID,
        _ ("The trace has events, but no samples and no spans that take time. Hotline does "
           "not show instant, counter, flow or system events"));
  return hl_json_conclude (self.builder, damage,
                           self.has_events ? _ ("The trace has no events.") : NULL, error);
}

const HlFormat hl_trace_event_format = {
  .name = "trace-event",
  .score = score,
  .load = load,
};
