/* Reads speedscope's JSON, sampled or evented. Each of its profiles becomes a thread. */

#include <glib/gi18n.h>

#include "formats/hl-format.h"
#include "formats/hl-json-profile.h"
#include "formats/hl-names.h"
#include "formats/hl-spans.h"

#define MAX_DECIMALS 9
#define FRACTION_DECIMALS 6

enum
{
  SHARED = HL_JSON_TOP + 1,
  FRAMES,
  FRAME,
  FRAME_NAME,
  PATH,
  LINE,
  PROFILES,
  PROFILE,
  NAME,
  UNIT,
  START,
  END,
  STACKS,
  STACK,
  STACK_FRAME,
  WEIGHTS,
  WEIGHT,
  EVENTS,
  EVENT,
  EVENT_TYPE,
  EVENT_FRAME,
  EVENT_TIME,
};

static const HlJsonRoute routes[] = {
  { .from = HL_JSON_TOP, .key = "shared", .to = SHARED },
  { .from = SHARED, .key = "frames", .to = FRAMES },
  { .from = FRAMES, .key = NULL, .to = FRAME },
  { .from = FRAME, .key = "name", .to = FRAME_NAME },
  { .from = FRAME, .key = "file", .to = PATH },
  { .from = FRAME, .key = "line", .to = LINE },
  { .from = HL_JSON_TOP, .key = "profiles", .to = PROFILES },
  { .from = PROFILES, .key = NULL, .to = PROFILE },
  { .from = PROFILE, .key = "name", .to = NAME },
  { .from = PROFILE, .key = "unit", .to = UNIT },
  { .from = PROFILE, .key = "startValue", .to = START },
  { .from = PROFILE, .key = "endValue", .to = END },
  { .from = PROFILE, .key = "samples", .to = STACKS },
  { .from = STACKS, .key = NULL, .to = STACK },
  { .from = STACK, .key = NULL, .to = STACK_FRAME },
  { .from = PROFILE, .key = "weights", .to = WEIGHTS },
  { .from = WEIGHTS, .key = NULL, .to = WEIGHT },
  { .from = PROFILE, .key = "events", .to = EVENTS },
  { .from = EVENTS, .key = NULL, .to = EVENT },
  { .from = EVENT, .key = "type", .to = EVENT_TYPE },
  { .from = EVENT, .key = "frame", .to = EVENT_FRAME },
  { .from = EVENT, .key = "at", .to = EVENT_TIME },
};

typedef struct
{
  const char *name;
  const char *metric;
  HlUnit unit;
  guint decimals;
} Unit;

static const Unit units[] = {
  { .name = "none", .metric = "weight", .unit = HL_UNIT_COUNT, .decimals = 0 },
  { .name = "bytes", .metric = "bytes", .unit = HL_UNIT_BYTES, .decimals = 0 },
  { .name = "nanoseconds", .metric = "time", .unit = HL_UNIT_NANOSECONDS, .decimals = 0 },
  { .name = "microseconds", .metric = "time", .unit = HL_UNIT_NANOSECONDS, .decimals = 3 },
  { .name = "milliseconds", .metric = "time", .unit = HL_UNIT_NANOSECONDS, .decimals = 6 },
  { .name = "seconds", .metric = "time", .unit = HL_UNIT_NANOSECONDS, .decimals = 9 },
};

/* A number as digits / 10^decimals, with decimals a multiple of 3. It cannot be converted at once,
 * since the unit may come later, and a double would lose the last digits of a large one. */
typedef struct
{
  gint64 digits;
  guint decimals;
} Number;

typedef struct
{
  Number time;
  HlId frame;
  HlSpanKind kind;
} Event;

typedef struct
{
  const char *name;
  const Unit *unit;
  Number start, end;
  gboolean has_fractions;
  GArray *stacks; /* indices of frames, with HL_NONE after each stack */
  GArray *weights;
  GArray *events;
} Profile;

/* Frames may follow the profiles, so everything is kept until the end. */
typedef struct
{
  HlBuilder *builder;
  GArray *locations; /* of each frame */
  GArray *profiles;
  HlFunction frame;
  Event event;
  gboolean has_profiles; /* the file has a list of them, even an empty one */
} Reader;

static HlScore
score (const char *prefix, gsize length)
{
  if (hl_json_has_key (prefix, "$schema") && strstr (prefix, "file-format-schema.json"))
    return HL_SCORE_CERTAIN;
  if (hl_json_has_key (prefix, "shared") && hl_json_has_key (prefix, "frames"))
    return HL_SCORE_LIKELY;
  if (hl_json_has_key (prefix, "profiles")
      && (strstr (prefix, "\"sampled\"") || strstr (prefix, "\"evented\"")))
    return HL_SCORE_LIKELY;
  return HL_SCORE_NO;
}

/* Keeps as many decimals as fit in 64 bits, and then drops those that are zeros. */
static const char *
read_number (Profile *profile, const HlJsonValue *value, Number *number)
{
  for (number->decimals = MAX_DECIMALS;
       !hl_json_get_fixed (value, number->decimals, &number->digits); number->decimals -= 3)
    if (number->decimals == 0)
      {
        *number = (Number){ 0 };
        return _ ("This is no number that 64 bits can hold");
      }
  for (; number->decimals > 0 && number->digits % 1000 == 0; number->decimals -= 3)
    number->digits /= 1000;
  profile->has_fractions |= number->decimals > 0;
  return NULL;
}

/* Returns the number as a whole number of 10^-decimals, rounded. */
static gint64
convert (Reader *self, Number number, guint decimals)
{
  static const gint64 powers[] = { 1, 1000, 1000000, 1000000000 };
  gint64 divisor;

  if (decimals >= number.decimals)
    return hl_builder_scale (self->builder, number.digits,
                             powers[(decimals - number.decimals) / 3]);
  divisor = powers[(number.decimals - decimals) / 3];
  return number.digits / divisor + number.digits % divisor * 2 / divisor;
}

static gint64
convert_time (Reader *self, Number number, guint decimals)
{
  gint64 time = convert (self, number, decimals);

  if (time >= -HL_MAX_TIME_NS && time <= HL_MAX_TIME_NS)
    return time;
  hl_builder_add_note (self->builder, HL_NOTE_PARTIAL, _ ("Some times are out of range."));
  return time < 0 ? -HL_MAX_TIME_NS : HL_MAX_TIME_NS;
}

/* py-spy and rbspy write a frame for each line, so the lowest stands for the definition. */
static void
add_frame (Reader *self)
{
  HlFunction *frame = &self->frame;
  HlId function, location;
  guint32 lowest_line;

  if (!frame->name)
    frame->name = HL_UNKNOWN_FUNCTION;
  function = hl_names_intern_function (self->builder, *frame, 0);
  lowest_line = hl_builder_peek (self->builder)->functions[function].line;
  if (frame->line > 0 && (lowest_line == 0 || frame->line < lowest_line))
    hl_builder_set_function_line (self->builder, function, frame->line);
  location = hl_builder_intern_location (
      self->builder,
      &(HlLocation){ .function = function, .file = frame->file, .line = frame->line });
  g_array_append_val (self->locations, location);
}

static const char *
visit_profile (Reader *self, Profile *profile, const HlJsonValue *value)
{
  const char *complaint = NULL;
  Number weight;

  switch (value->place)
    {
    case NAME:
      profile->name = hl_json_intern_string (value, self->builder);
      break;
    case UNIT:
      for (guint i = 0; i < G_N_ELEMENTS (units); i++)
        if (hl_json_is_string (value, units[i].name))
          {
            profile->unit = &units[i];
            return NULL;
          }
      return _ ("This is not one of speedscope's units");
    case START:
    case END:
      if (value->kind != HL_JSON_NULL)
        return read_number (profile, value,
                            value->place == START ? &profile->start : &profile->end);
      break;
    case STACK:
      if (value->kind != HL_JSON_ARRAY)
        g_array_append_vals (profile->stacks, &(HlId){ HL_NONE }, 1);
      break;
    case STACK_FRAME:
      g_array_append_vals (profile->stacks, &(HlId){ hl_json_get_natural (value, G_MAXINT32) }, 1);
      break;
    case WEIGHT:
      complaint = read_number (profile, value, &weight);
      if (!complaint)
        g_array_append_val (profile->weights, weight);
      break;
    case EVENT:
      if (value->kind == HL_JSON_END && self->event.kind == HL_SPAN_WHOLE)
        return _ ("This event neither opens nor closes a frame");
      if (value->kind == HL_JSON_END)
        g_array_append_val (profile->events, self->event);
      self->event = (Event){ .frame = HL_NONE };
      break;
    case EVENT_TYPE:
      if (hl_json_is_string (value, "O") || hl_json_is_string (value, "C"))
        self->event.kind = value->text[0] == 'O' ? HL_SPAN_BEGIN : HL_SPAN_END;
      break;
    case EVENT_FRAME:
      self->event.frame = hl_json_get_natural (value, HL_NONE);
      break;
    case EVENT_TIME:
      return read_number (profile, value, &self->event.time);
    default:
      break;
    }
  return complaint;
}

static const char *
visit (const HlJsonValue *value, gpointer data)
{
  Reader *self = data;

  switch (value->place)
    {
    case HL_JSON_TOP:
      if (value->index > 0)
        return _ ("A second profile follows the first. Keep each in a file of its own");
      break;
    case FRAME:
      if (value->kind != HL_JSON_OBJECT && value->kind != HL_JSON_ARRAY)
        add_frame (self);
      self->frame = (HlFunction){ .module = HL_NONE, .file = HL_NONE };
      break;
    case FRAME_NAME:
      self->frame.name = hl_json_intern_string (value, self->builder);
      break;
    case PATH:
      self->frame.file =
          hl_json_intern_url (self->builder, hl_json_intern_string (value, self->builder));
      break;
    case LINE:
      self->frame.line = hl_json_get_natural (value, 0);
      break;
    case PROFILES:
      self->has_profiles |= value->kind == HL_JSON_ARRAY;
      break;
    case PROFILE:
      if (value->kind == HL_JSON_OBJECT)
        g_array_append_vals (self->profiles,
                             &(Profile){ .unit = units,
                                         .stacks = g_array_new (FALSE, FALSE, sizeof (HlId)),
                                         .weights = g_array_new (FALSE, FALSE, sizeof (Number)),
                                         .events = g_array_new (FALSE, FALSE, sizeof (Event)) },
                             1);
      break;
    default:
      if (self->profiles->len > 0)
        return visit_profile (
            self, &g_array_index (self->profiles, Profile, self->profiles->len - 1), value);
    }
  return NULL;
}

static HlId
get_location (Reader *self, HlId frame)
{
  if (frame < self->locations->len)
    return g_array_index (self->locations, HlId, frame);
  hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                       _ ("Some stacks name a frame that the file lacks."));
  return hl_builder_intern_placeholder (self->builder, HL_UNKNOWN_FUNCTION);
}

/* Samples have no times. As in speedscope, each starts where the one before it ends. */
static void
add_stacks (Reader *self, const Profile *profile, const HlSpanTarget *target, guint decimals)
{
  gboolean is_time = profile->unit->unit == HL_UNIT_NANOSECONDS;
  gint64 now = convert_time (self, profile->start, decimals);
  HlId stack = HL_NONE;
  guint n_stacks = 0;

  for (guint i = 0; i < profile->stacks->len; i++)
    {
      HlId frame = g_array_index (profile->stacks, HlId, i), sample;
      gint64 weight;

      if (frame != HL_NONE)
        {
          stack = hl_builder_intern_stack (self->builder, stack, get_location (self, frame));
          continue;
        }
      n_stacks++;
      if (n_stacks > profile->weights->len)
        break;
      weight = convert (self, g_array_index (profile->weights, Number, n_stacks - 1), decimals);
      is_time &= weight <= HL_MAX_TIME_NS - MAX (now, 0);
      if (stack == HL_NONE)
        stack = hl_format_intern_no_stack (self->builder);
      sample =
          hl_builder_add_sample (self->builder, stack, target->thread, is_time ? now : HL_UNKNOWN);
      hl_builder_add_sample_value (self->builder, sample, target->metric, weight);
      if (is_time && weight > 0)
        {
          hl_builder_set_sample_length (self->builder, sample, weight);
          now += weight;
        }
      stack = HL_NONE;
    }
  if (n_stacks != profile->weights->len)
    hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                         _ ("Samples and weights differ in number. The surplus is left out."));
}

static void
add_events (Reader *self, const Profile *profile, HlSpanTarget *target, guint decimals)
{
  g_autoptr (GArray) spans = g_array_new (FALSE, FALSE, sizeof (HlSpan));

  target->end = convert_time (self, profile->end, decimals);
  for (guint i = 0; i < profile->events->len; i++)
    {
      const Event *event = &g_array_index (profile->events, Event, i);
      HlSpan span = {
        .start = convert_time (self, event->time, decimals),
        .location = get_location (self, event->frame),
        .kind = event->kind,
      };

      target->end = MAX (target->end, span.start);
      g_array_append_val (spans, span);
    }
  hl_spans_add_samples (spans, target);
}

/* Adds a count of samples, but only if all entries last equally long: otherwise each may be the sum
 * of several samples. */
static void
count_samples (Reader *self)
{
  const HlProfile *tables = hl_builder_peek (self->builder);
  guint metric;

  if (tables->n_samples < 2 || tables->n_metrics > 1 || !tables->sample_length_ns)
    return;
  for (HlId i = 1; i < tables->n_samples; i++)
    if (tables->sample_values[0][i] != tables->sample_values[0][0])
      return;
  metric = hl_builder_intern_metric (self->builder, "samples", NULL, HL_UNIT_COUNT);
  for (HlId i = 0; i < tables->n_samples; i++)
    hl_builder_add_sample_value (self->builder, i, metric, 1);
}

static void
add_profiles (Reader *self)
{
  const Profile *profiles = (Profile *) self->profiles->data;
  HlSpanTarget target = { .builder = self->builder };
  gboolean has_millionths = FALSE, has_events = FALSE;

  for (guint i = 0; i < self->profiles->len; i++)
    has_millionths |= profiles[i].has_fractions && profiles[i].unit->unit == HL_UNIT_COUNT;
  for (guint i = 0; i < self->profiles->len; i++)
    {
      const Unit *unit = profiles[i].unit;
      gboolean is_scaled = has_millionths && unit->unit == HL_UNIT_COUNT;
      guint decimals = is_scaled ? FRACTION_DECIMALS : unit->decimals;

      target.thread = hl_builder_intern_thread (
          self->builder, &(HlThread){ .name = profiles[i].name, .pid = HL_UNKNOWN, .tid = i + 1 });
      target.metric = hl_builder_intern_metric (
          self->builder, unit->metric, is_scaled ? _ ("Weight, in millionths") : NULL, unit->unit);
      add_stacks (self, &profiles[i], &target, decimals);
      add_events (self, &profiles[i], &target, decimals);
      has_events |= profiles[i].events->len > 0;
    }
  hl_spans_add_notes (&target);
  if (has_events && hl_builder_peek (self->builder)->n_samples == 0)
    hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                         _ ("No event has a time after the first."));
  if (!has_events)
    count_samples (self);
}

static void
clear_profile (gpointer data)
{
  Profile *profile = data;

  g_array_unref (profile->stacks);
  g_array_unref (profile->weights);
  g_array_unref (profile->events);
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_autoptr (GArray) locations = g_array_new (FALSE, FALSE, sizeof (HlId));
  g_autoptr (GArray) profiles = g_array_new (FALSE, FALSE, sizeof (Profile));
  g_autoptr (GError) damage = NULL;
  Reader self = {
    .builder = context->builder,
    .locations = locations,
    .profiles = profiles,
    .frame = { .module = HL_NONE, .file = HL_NONE },
  };

  g_array_set_clear_func (profiles, clear_profile);
  hl_json_read (context->input, routes, G_N_ELEMENTS (routes), visit, &self, NULL, &damage);
  /* Costs without any name are not worth showing. */
  if (!damage || locations->len > 0)
    add_profiles (&self);
  return hl_json_conclude (self.builder, damage,
                           self.has_profiles ? _ ("The file has no samples or events.") : NULL,
                           error);
}

const HlFormat hl_speedscope_format = {
  .name = "speedscope",
  .score = score,
  .load = load,
};
