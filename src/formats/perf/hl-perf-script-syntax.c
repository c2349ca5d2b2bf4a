/* Tries each shape of line in turn: a heading with a time, a frame, a place in the source, and last
 * a heading without a time. */

#include "formats/perf/hl-perf-script-syntax.h"

#include "formats/io/hl-scan.h"

/* perf pads these fields on the left, which tells them from other numbers. */
#define ADDRESS_COLUMNS 16
#define PERIOD_COLUMNS 10

#define RECORD_PREFIX "PERF_RECORD_"
/* Summaries have times just below 2^64 ns, so that they sort last. */
#define SUMMARY_TIME_PREFIX "184467440"

/* Words */

static HlPerfSpan
first_word (const char *start, const char *end)
{
  const char *first = MIN (hl_skip_blanks (start), end);
  HlPerfSpan word = { .start = first, .end = first };

  while (word.end < end && !hl_is_blank (*word.end))
    word.end++;
  return word;
}

static HlPerfSpan
last_word (const char *start, const char *end)
{
  const char *last = hl_trim_end (start, end);
  HlPerfSpan word = { .start = last, .end = last };

  while (word.start > start && !hl_is_blank (word.start[-1]))
    word.start--;
  return word;
}

static gboolean
consists_of (HlPerfSpan word, const char *characters)
{
  return word.start < word.end && word.start + strspn (word.start, characters) >= word.end;
}

/* As g_str_has_prefix(), but without a call where the first letter differs, as it nearly always
 * does. It runs for every word. */
static inline gboolean
has_prefix (const char *text, const char *prefix)
{
  return *text == *prefix && g_str_has_prefix (text, prefix);
}

static gboolean
cut_suffix (HlPerfSpan *text, const char *suffix)
{
  gsize length = strlen (suffix);

  if (hl_perf_span_get_length (*text) < length || memcmp (text->end - length, suffix, length) != 0)
    return FALSE;
  text->end = hl_trim_end (text->start, text->end - length);
  return TRUE;
}

static gboolean
parse_number (HlPerfSpan word, gint64 *number)
{
  guint64 value;

  if (!hl_scan_decimal (&word.start, &value) || word.start != word.end || value > G_MAXINT64)
    return FALSE;
  *number = (gint64) value;
  return TRUE;
}

static gboolean
parse_address (HlPerfSpan word, guint64 *address)
{
  return hl_scan_hex (&word.start, address) && word.start == word.end;
}

static gboolean
parse_time (HlPerfSpan word, gint64 *time_ns)
{
  const char *p = word.start;
  gint64 value;

  if (!hl_scan_fixed (&p, 9, &value))
    {
      if (!has_prefix (p, SUMMARY_TIME_PREFIX))
        return FALSE;
      p += strspn (p, "0123456789.");
      value = HL_PERF_SCRIPT_SUMMARY_TIME;
    }
  if (*p != ':' || p + 1 != word.end || consists_of (word, "0123456789:"))
    return FALSE;
  *time_ns = value;
  return TRUE;
}

static gboolean
is_thread_id (HlPerfSpan word)
{
  return consists_of (word, "0123456789/-") && hl_is_digit (word.end[-1]);
}

/* Frames */

/* Returns where the text about the instruction and the registers starts, or its end. */
static const char *
find_machine_state (HlPerfSpan text)
{
  for (HlPerfSpan word = first_word (text.start, text.end); word.start < text.end;
       word = first_word (word.end, text.end))
    if (has_prefix (word.start, "insn: ") || has_prefix (word.start, "ilen: ")
        || (has_prefix (word.start, "ABI:") && hl_is_digit (word.end[-1])))
      return hl_trim_end (text.start, word.start);
  return text.end;
}

/* Cuts an ending such as "+0x12". */
static void
cut_offset (HlPerfSpan *text)
{
  HlPerfSpan rest = *text;

  while (rest.end > rest.start && g_ascii_isxdigit (rest.end[-1]))
    rest.end--;
  if (cut_suffix (&rest, "+0x"))
    *text = rest;
}

/* Symbols and paths hold parentheses too, so the module is the last balanced group. */
static HlPerfSpan
cut_module (HlPerfSpan *text)
{
  const char *p = text->end;
  gssize depth = 0;
  HlPerfSpan module;

  do
    {
      p--;
      if (*p == ')')
        depth++;
      else if (*p == '(')
        depth--;
    }
  while (depth > 0 && p > text->start);
  if (depth != 0 || *p != '(' || !hl_is_blank (p[-1]))
    return (HlPerfSpan){ 0 };
  module = (HlPerfSpan){ .start = p + 1, .end = text->end - 1 };
  text->end = hl_trim_end (text->start, p);
  return module;
}

static gboolean
parse_frame (HlPerfSpan text, HlPerfScriptFrame *frame)
{
  HlPerfSpan address = first_word (text.start, text.end);
  HlPerfSpan next = first_word (address.end, text.end);

  /* A thread's name or a folded stack may look like an address, as "dd" does, but then a number
   * follows. */
  if (!parse_address (address, &frame->address) || hl_perf_span_is_empty (next)
      || (consists_of (next, "0123456789/-+.,eE") && hl_is_digit (next.end[-1])))
    return FALSE;

  frame->symbol = (HlPerfSpan){ .start = next.start, .end = text.end };
  frame->is_inlined = cut_suffix (&frame->symbol, " (inlined)");
  if (!frame->is_inlined)
    frame->module = cut_module (&frame->symbol);
  cut_offset (&frame->symbol);
  cut_offset (&frame->module);
  return TRUE;
}

/* Code without lines has "??:0", or a module and an address, as in "libc.so.6[2724a]". */
static gboolean
parse_source (HlPerfSpan text, HlPerfScriptSource *source)
{
  const char *colon;
  gint64 line;

  source->is_inlined = cut_suffix (&text, " (inlined)");
  colon = memrchr (text.start, ':', hl_perf_span_get_length (text));
  if (colon && parse_number ((HlPerfSpan){ .start = colon + 1, .end = text.end }, &line))
    {
      if (line > 0 && line <= G_MAXUINT32 && *text.start != '?')
        *source = (HlPerfScriptSource){
          .file = { .start = text.start, .end = colon },
          .line = line,
          .is_inlined = source->is_inlined,
        };
      return TRUE;
    }
  if (!cut_suffix (&text, "]"))
    return cut_suffix (&text, ":?");
  while (text.end > text.start && g_ascii_isxdigit (text.end[-1]))
    text.end--;
  return text.end > text.start + 1 && text.end[-1] == '[' && !hl_is_blank (text.end[-2]);
}

/* Headings */

/* A tracepoint's arguments or the address of data may stand before the frame. */
static const char *
find_padded_address (const char *start, const char *end)
{
  const char *found = end;
  guint64 address;

  for (HlPerfSpan word = first_word (start, end); word.end < end; word = first_word (start, end))
    {
      if (word.end - start > ADDRESS_COLUMNS && parse_address (word, &address))
        found = word.start;
      start = word.end;
    }
  return found;
}

/* Reads "name pid/tid [cpu] mode" from the right, since a name holds spaces and digits. */
static void
parse_thread (const char *start, const char *end, HlPerfScriptHeading *heading)
{
  HlPerfSpan word = last_word (start, end);

  if (word.start > start && consists_of (word, "KUHGgMESp"))
    word = last_word (start, word.start);
  if (*word.start == '[' && consists_of (word, "[0123456789-]"))
    {
      end = word.start;
      word = last_word (start, end);
    }
  if (is_thread_id (word))
    {
      const char *slash = memchr (word.start, '/', hl_perf_span_get_length (word));

      end = word.start;
      if (slash)
        parse_number ((HlPerfSpan){ .start = word.start, .end = slash }, &heading->pid);
      parse_number ((HlPerfSpan){ .start = slash ? slash + 1 : word.start, .end = word.end },
                    &heading->tid);
    }
  heading->name = (HlPerfSpan){ .start = start, .end = hl_trim_end (start, end) };
}

/* Reads "period event: arguments frame". */
static void
parse_sample (const char *start, const char *end, HlPerfScriptLine *line)
{
  HlPerfScriptHeading *heading = &line->heading;
  HlPerfSpan frame = { .start = find_padded_address (start, end), .end = end };
  HlPerfSpan word = first_word (start, frame.start);

  if (parse_number (word, &heading->period))
    word = first_word (word.end, frame.start);
  if (word.start < word.end && word.end[-1] == ':')
    {
      heading->event = (HlPerfSpan){ .start = word.start, .end = word.end - 1 };
      /* A paste may have lost the padding. */
      if (frame.start == end && end[-1] == ')')
        frame.start = first_word (word.end, end).start;
    }
  if (parse_frame (frame, &line->frame))
    heading->frame = frame;
}

static gboolean
parse_timed_heading (HlPerfSpan text, HlPerfScriptLine *line)
{
  for (HlPerfSpan word = first_word (text.start, text.end); word.start < text.end;
       word = first_word (word.end, text.end))
    {
      const char *p = word.start;

      if (parse_time (word, &line->heading.time_ns))
        p = word.end;
      else if (!has_prefix (p, RECORD_PREFIX))
        continue;

      parse_thread (text.start, word.start, &line->heading);
      if (has_prefix (hl_skip_blanks (p), RECORD_PREFIX))
        line->heading.record = hl_skip_blanks (p) + strlen (RECORD_PREFIX);
      else
        parse_sample (p, text.end, line);
      return TRUE;
    }
  return FALSE;
}

/* Without a time between the thread and the sample, the sample starts at its period, its event or
 * its frame. */
static void
parse_untimed_heading (HlPerfSpan text, HlPerfScriptLine *line)
{
  HlPerfSpan word = first_word (text.start, text.end);
  const char *frame = find_padded_address (word.end, text.end);
  const char *split;
  gint64 period;

  while (word.start < frame && word.end[-1] != ':')
    word = first_word (word.end, frame);
  split = hl_trim_end (text.start, word.start);

  word = last_word (text.start, split);
  if (parse_number (word, &period)
      && word.end - hl_trim_end (text.start, word.start) > PERIOD_COLUMNS)
    split = hl_trim_end (text.start, word.start);
  parse_thread (text.start, split, &line->heading);
  parse_sample (split, text.end, line);
}

void
hl_perf_script_parse_line (HlPerfSpan text, HlPerfScriptLine *line)
{
  *line = (HlPerfScriptLine){
    .heading = { .pid = HL_UNKNOWN,
                 .tid = HL_UNKNOWN,
                 .time_ns = HL_UNKNOWN,
                 .period = HL_UNKNOWN },
  };
  if (hl_perf_span_is_empty (text))
    return;

  text.end = find_machine_state (text);
  /* A bar starts a line of source code. */
  if (hl_perf_span_is_empty (text) || *text.start == '#' || *text.start == '|')
    line->kind = HL_PERF_SCRIPT_COMMENT;
  else if (parse_timed_heading (text, line))
    line->kind = HL_PERF_SCRIPT_HEADING;
  else if (parse_frame (text, &line->frame))
    line->kind = HL_PERF_SCRIPT_FRAME;
  else if (parse_source (text, &line->source))
    line->kind = HL_PERF_SCRIPT_SOURCE;
  else
    {
      line->kind = HL_PERF_SCRIPT_UNTIMED;
      parse_untimed_heading (text, line);
    }
}
