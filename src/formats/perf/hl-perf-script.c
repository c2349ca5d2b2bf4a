/* Reads the text of perf script: for each sample a heading, and under it the frames of its stack.
 * Which fields were printed is not stated, so a survey of the first lines finds that out. */

#include <glib/gi18n.h>

#include "formats/hl-format.h"
#include "formats/io/hl-scan.h"
#include "formats/perf/hl-perf-script-events.h"
#include "formats/perf/hl-perf-script-stacks.h"

#define MAX_TITLE_LINES 5

/* How many of a prefix's lines have each shape. */
typedef struct
{
  guint n_timed;   /* headings with a time */
  guint n_events;  /* those of them that also name a thread and an event */
  guint n_untimed; /* lines that could be headings without a time */
  guint n_frames;
  guint n_modules;     /* frames that name their module */
  guint n_in_headings; /* frames on the line of their heading */
  guint n_indented;    /* frames after a tab, as in a stack */
  gboolean has_header;
} Survey;

typedef enum
{
  OUTSIDE,  /* no sample has begun */
  IN_STACK, /* more frames may follow */
  AT_BLANK, /* the sample is whole, unless a paste has doubled its line ends */
  ONE_LINE, /* the heading held a frame */
  SKIPPING, /* the frames belong to no sample */
} State;

typedef struct
{
  HlBuilder *builder;
  HlPerfScriptStacks *stacks;
  HlPerfScriptEvents *events;
  Survey survey;
  State state;
  guint64 line_number;
  GString *copy; /* of the line, to end it in NUL */
  HlPerfScriptSample sample;
  gboolean has_begun; /* the title is over */
} Reader;

static gboolean
has_frame (const HlPerfScriptLine *line)
{
  return line->kind == HL_PERF_SCRIPT_FRAME || !hl_perf_span_is_empty (line->heading.frame);
}

static Survey
survey_lines (const char *prefix)
{
  Survey survey = { 0 };
  const char *cursor = prefix;
  HlPerfSpan text;

  for (const char *raw = cursor; (text.start = hl_next_line (&cursor, &text.end)); raw = cursor)
    {
      HlPerfScriptLine line;
      const HlPerfScriptHeading *heading = &line.heading;

      hl_perf_script_parse_line (text, &line);
      if (heading->time_ns != HL_UNKNOWN)
        survey.n_timed++;
      if (heading->time_ns != HL_UNKNOWN && heading->tid != HL_UNKNOWN
          && (heading->record || !hl_perf_span_is_empty (heading->event)))
        survey.n_events++;
      if (line.kind == HL_PERF_SCRIPT_UNTIMED && hl_perf_span_is_empty (heading->frame))
        survey.n_untimed++;
      if (has_frame (&line))
        survey.n_frames++;
      if (!hl_perf_span_is_empty (line.frame.module))
        survey.n_modules++;
      if (!hl_perf_span_is_empty (heading->frame))
        survey.n_in_headings++;
      if (line.kind == HL_PERF_SCRIPT_FRAME && *raw == '\t')
        survey.n_indented++;
      survey.has_header |= g_str_has_prefix (text.start, "# captured on");
    }
  return survey;
}

static HlScore
score (const char *prefix, gsize length)
{
  Survey survey = survey_lines (prefix);

  if (survey.n_untimed > MAX_TITLE_LINES + survey.n_timed + survey.n_frames)
    return HL_SCORE_NO;
  if (survey.has_header || survey.n_events > 0 || (survey.n_timed > 0 && survey.n_frames > 0))
    return HL_SCORE_LIKELY;
  /* Without times, only the frames are telling. They outrank folded stacks, which a heading such
   * as "node 8490" resembles. */
  if (2 * MAX (survey.n_modules, survey.n_indented + survey.n_in_headings) > survey.n_frames
      && survey.n_untimed <= survey.n_frames + 1 && strlen (prefix) == length)
    return HL_SCORE_LIKELY;
  return HL_SCORE_NO;
}

static void
end_sample (Reader *self)
{
  /* A line with neither a time nor frames was no heading after all. */
  if (self->state != OUTSIDE && self->state != SKIPPING
      && (self->sample.time_ns != HL_UNKNOWN || hl_perf_script_stacks_has_frames (self->stacks)))
    {
      self->sample.stack = hl_perf_script_stacks_finish (self->stacks);
      hl_perf_script_events_add_sample (self->events, &self->sample);
    }
  self->state = OUTSIDE;
}

static void
skip_line (Reader *self, const char *cause)
{
  hl_format_skip_line (self->builder, self->line_number, cause);
}

static void
read_heading (Reader *self, const HlPerfScriptLine *line)
{
  end_sample (self);
  self->has_begun = TRUE;
  if (line->heading.record)
    {
      hl_perf_script_events_add_record (self->events, &line->heading);
      return;
    }

  self->sample = hl_perf_script_events_start_sample (self->events, &line->heading);
  self->state = has_frame (line) ? ONE_LINE : IN_STACK;
  if (has_frame (line))
    hl_perf_script_stacks_push (self->stacks, line->heading.frame, &line->frame);
}

static void
read_frame (Reader *self, HlPerfSpan text, const HlPerfScriptLine *line)
{
  gboolean has_times = self->survey.n_timed > 0;

  /* Where perf printed no headings, a frame starts a sample. */
  if (!has_times && self->state != IN_STACK
      && (self->state != AT_BLANK || self->sample.thread == HL_NONE))
    {
      end_sample (self);
      self->sample = hl_perf_script_events_start_sample (self->events, &line->heading);
      hl_perf_script_stacks_push (self->stacks, text, &line->frame);
      self->state = self->survey.n_indented > 0 ? IN_STACK : ONE_LINE;
      return;
    }

  if (self->state == OUTSIDE)
    skip_line (self, _ ("it starts a stack that has no heading"));
  if (self->state == OUTSIDE || self->state == SKIPPING)
    {
      self->state = SKIPPING;
      return;
    }
  /* Above a stack, what looked like a frame was the address of data. */
  if (self->state == ONE_LINE)
    hl_perf_script_stacks_drop_frames (self->stacks);
  hl_perf_script_stacks_push (self->stacks, text, &line->frame);
  self->state = IN_STACK;
}

/* A line of no known shape after a whole sample is probably a damaged heading, so the frames under
 * it must not join that sample. */
static void
read_stray_line (Reader *self)
{
  if (!self->has_begun)
    return;
  skip_line (self, _ ("it is neither a sample nor a frame"));
  if (self->state != IN_STACK)
    {
      end_sample (self);
      self->state = SKIPPING;
    }
}

static void
read_comment (Reader *self, const char *text)
{
  if (g_str_has_prefix (text, "# cmdline : "))
    {
      const char *program = strstr (text, " -- ");
      g_autofree char *command = g_strdup (program ? program + 4 : strchr (text, ':') + 1);

      hl_builder_set_command (self->builder, g_strstrip (command));
    }
}

/* Whether the text was cut in this line. A missing line end alone proves nothing, since pastes lose
 * theirs, so the line must also lack a field that the others have. */
static gboolean
is_cut (const Reader *self, HlPerfSpan raw, const HlPerfScriptLine *line)
{
  if (raw.end[-1] == '\n' || line->kind == HL_PERF_SCRIPT_BLANK
      || line->kind == HL_PERF_SCRIPT_SOURCE || line->heading.record)
    return FALSE;
  if (!has_frame (line))
    return self->survey.n_frames > 0;
  return self->survey.n_modules > 0 && hl_perf_span_is_empty (line->frame.module);
}

static void
note_cut (Reader *self)
{
  hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                       _ ("The text is cut short at line %llu, so its last sample is left out."),
                       (unsigned long long) self->line_number);
  if (self->state == IN_STACK)
    self->state = SKIPPING;
}

static void
read_line (Reader *self, HlPerfSpan raw)
{
  const char *end = raw.end[-1] == '\n' ? raw.end - 1 : raw.end;
  HlPerfScriptLine line;
  HlPerfSpan text;

  g_string_truncate (self->copy, 0);
  g_string_append_len (self->copy, raw.start, end - raw.start);
  text.start = hl_skip_blanks (self->copy->str);
  text.end = hl_trim_end (text.start, self->copy->str + self->copy->len);
  hl_perf_script_parse_line (text, &line);

  self->line_number++;
  if (is_cut (self, raw, &line))
    {
      note_cut (self);
      return;
    }

  switch (line.kind)
    {
    case HL_PERF_SCRIPT_BLANK:
      if (self->state == IN_STACK)
        self->state = AT_BLANK;
      break;
    case HL_PERF_SCRIPT_COMMENT:
      read_comment (self, text.start);
      break;
    case HL_PERF_SCRIPT_FRAME:
      read_frame (self, raw, &line);
      break;
    case HL_PERF_SCRIPT_SOURCE:
      hl_perf_script_stacks_set_source (self->stacks, &line.source);
      break;
    case HL_PERF_SCRIPT_HEADING:
    case HL_PERF_SCRIPT_UNTIMED:
    default:
      if (line.kind == HL_PERF_SCRIPT_HEADING || self->survey.n_timed == 0)
        read_heading (self, &line);
      else
        read_stray_line (self);
    }
}

static void
read_lines (Reader *self, HlPerfSpan lines)
{
  while (lines.start < lines.end)
    {
      const char *stop = memchr (lines.start, '\n', hl_perf_span_get_length (lines));
      HlPerfSpan raw = { .start = lines.start, .end = stop ? stop + 1 : lines.end };

      read_line (self, raw);
      lines.start = raw.end;
      if (self->state == IN_STACK)
        self->line_number += hl_perf_script_stacks_push_known (self->stacks, &lines);
    }
}

/* perf ends each stack with a blank line, but so many pastes lack the last that it proves no cut.
 */
static void
check_last_stack (Reader *self)
{
  if (self->state != IN_STACK || self->survey.n_frames == 0)
    return;
  if (hl_perf_script_stacks_has_frames (self->stacks))
    hl_builder_add_note (self->builder, HL_NOTE_INFO,
                         _ ("No blank line ends the last stack, so the text may be cut short."));
  else
    note_cut (self);
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_autoptr (HlPerfScriptStacks) stacks = hl_perf_script_stacks_new (context->builder);
  g_autoptr (HlPerfScriptEvents) events = hl_perf_script_events_new (context->builder);
  g_autoptr (GString) copy = g_string_new (NULL);
  gsize length;
  const char *text = hl_input_peek (context->input, HL_FORMAT_PREFIX_BYTES, &length);
  Reader self = {
    .builder = context->builder,
    .stacks = stacks,
    .events = events,
    .survey = survey_lines (text),
    .copy = copy,
  };

  while ((text = hl_input_read_lines (context->input, &length)))
    read_lines (&self, (HlPerfSpan){ .start = text, .end = text + length });
  check_last_stack (&self);
  end_sample (&self);
  hl_perf_script_events_finish (events);
  return TRUE;
}

const HlFormat hl_perf_script_format = {
  .name = "perf-script",
  .score = score,
  .load = load,
};
