/* Reads what R's Rprof() writes:
 *
 *   memory profiling: GC profiling: line profiling: sample.interval=20000
 *   #File 1: model.R
 *   :319194:653668:23351664:3658:"<GC>" "c" 1#4 "grow" 1#9
 *
 * A sample has the sizes of R's heaps, and then its frames from the innermost outwards. "1#4" is
 * line 4 of file 1, within the function that follows it. Each appended run has a header, and
 * numbers its files anew.
 *
 * helpers/hotline-rprof.R adds lines that start with "#Hotline", and says why. */

#include <glib/gi18n.h>

#include "formats/hl-format.h"
#include "formats/io/hl-scan.h"
#include "formats/r/hl-rprof-frames.h"

#define MAX_TITLE_LINES 5
#define MAX_INTERVAL_US G_MAXINT32
#define MAX_HEAP_SIZE (G_GUINT64_CONSTANT (1) << 56)
/* R's buffer for one sample is full here, or in old versions there. */
#define LONGEST_SAMPLE_BYTES 10000
#define OLD_LONGEST_SAMPLE_BYTES 1000
#define OWN_FRAME_PREFIX ".hotline$"
/* Code that is in no file. */
#define CONSOLE "<stdin>"

enum
{
  METRIC_TIME,
  METRIC_SAMPLES,
  METRIC_MEMORY,
  N_METRICS
};

typedef struct
{
  gint64 interval_us;
  gboolean has_memory;
} Header;

typedef struct
{
  HlBuilder *builder;
  HlBuilder *written; /* the samples, with their frames as the file has them */
  GArray *texts;      /* HlRprofText */
  GArray *locations;  /* HlId; those of one sample */
  gboolean is_recorded;
  gboolean lacks_memory; /* in some run */
  guint64 n_frameless;

  /* Of the current run. */
  Header header;
  GHashTable *files; /* the index of a text by its number, or HL_NONE for the current statement */
  gboolean knows_heaps;
  guint64 heap_bytes[3];

  /* Of the current process. */
  HlId thread;
  const char *script; /* nullable */
  HlId statement;     /* the text of the file without a name */
} Reader;

static gboolean
parse_header (const char *line, const char *end, Header *header)
{
  gboolean has_memory = hl_scan_word (&line, "memory profiling: ");
  guint64 interval_us;

  hl_scan_word (&line, "GC profiling: ");
  hl_scan_word (&line, "line profiling: ");
  if (!hl_scan_word (&line, "sample.interval=") || !hl_scan_decimal (&line, &interval_us)
      || line != end || interval_us > MAX_INTERVAL_US)
    return FALSE;
  *header = (Header){ .interval_us = (gint64) interval_us, .has_memory = has_memory };
  return TRUE;
}

static HlScore
score (const char *prefix, gsize length)
{
  const char *cursor = prefix, *line, *end;
  guint n_others = 0;
  Header header;

  while (n_others <= MAX_TITLE_LINES && (line = hl_next_line (&cursor, &end)))
    if (parse_header (line, end, &header))
      return HL_SCORE_CERTAIN;
    else if (line < end && *line != '#')
      n_others++;
  return HL_SCORE_NO;
}

static HlId
add_text (Reader *self, HlRprofText text)
{
  g_array_append_val (self->texts, text);
  return self->texts->len - 1;
}

static HlRprofText *
get_statement (const Reader *self)
{
  return &g_array_index (self->texts, HlRprofText, self->statement);
}

static gboolean
scan_number (const char **cursor, guint32 *number)
{
  guint64 value;

  if (!hl_scan_decimal (cursor, &value) || value > G_MAXINT32)
    return FALSE;
  *number = (guint32) value;
  return TRUE;
}

/* Reads what follows "#File ". */
static gboolean
read_file (Reader *self, const char *p, const char *end)
{
  HlRprofText text = { 0 };
  const char *label;
  guint32 number;

  if (!scan_number (&p, &number) || *p != ':')
    return FALSE;
  p = MIN (p + strlen (": "), end);
  label = self->is_recorded ? g_strrstr (p, " +") : NULL;
  if (label)
    {
      const char *digits = label + strlen (" +");
      guint32 n_lines_above;

      if (scan_number (&digits, &n_lines_above) && digits == end)
        {
          text.n_lines_above = n_lines_above;
          end = label;
        }
    }
  text.path = hl_builder_intern_string (self->written, p, end - p);
  text.is_unplaced = self->is_recorded && g_str_equal (text.path, CONSOLE);
  g_hash_table_insert (self->files, GUINT_TO_POINTER (number),
                       GUINT_TO_POINTER (p == end ? HL_NONE : add_text (self, text)));
  return TRUE;
}

/* Reads what follows "#Hotline ". */
static void
read_directive (Reader *self, const char *p, const char *end)
{
  guint32 number;

  if (hl_scan_word (&p, "process ") && scan_number (&p, &number))
    {
      self->is_recorded = TRUE;
      self->thread = hl_builder_intern_thread (
          self->builder, &(HlThread){ .name = "R", .pid = number, .tid = number });
      self->script = NULL;
      self->statement = add_text (self, (HlRprofText){ .path = CONSOLE, .is_unplaced = TRUE });
    }
  else if (hl_scan_word (&p, "script "))
    self->script = hl_builder_intern_string (self->written, p, MAX (end - p, 0));
  /* The statement on this line is next, or none if it is 0. */
  else if (self->script && hl_scan_word (&p, "statement ") && scan_number (&p, &number))
    self->statement = add_text (self, (HlRprofText){ .path = self->script,
                                                     .n_lines_above = MAX (number, 1) - 1,
                                                     .is_unplaced = number == 0 });
  /* Another statement ran than the one that was announced. */
  else if (hl_scan_word (&p, "mistaken"))
    get_statement (self)->is_unplaced = TRUE;
  else if (hl_scan_word (&p, "displaced"))
    hl_builder_add_note (
        self->builder, HL_NOTE_MISSING,
        _ ("The script calls Rprof() itself. What ran under that is only in its own file."));
}

/* Sets `growth_bytes` as summaryRprof() does: to the sum of what each heap has gained. */
static gboolean
read_heaps (Reader *self, const char **cursor, gint64 *growth_bytes)
{
  static const guint bytes_per_unit[] = { 8, 8, 1 };
  guint64 sizes[4]; /* the last counts calls of duplicate() */

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    if (!hl_scan_word (cursor, ":") || !hl_scan_decimal (cursor, &sizes[i])
        || sizes[i] > MAX_HEAP_SIZE)
      return FALSE;
  if (!hl_scan_word (cursor, ":"))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (bytes_per_unit); i++)
    {
      guint64 bytes = sizes[i] * bytes_per_unit[i];

      if (self->knows_heaps && bytes > self->heap_bytes[i])
        *growth_bytes += (gint64) (bytes - self->heap_bytes[i]);
      self->heap_bytes[i] = bytes;
    }
  self->knows_heaps = TRUE;
  return TRUE;
}

/* Reads such a word as "1#4". */
static gboolean
scan_place (const char **cursor, guint32 *file, guint32 *line)
{
  return scan_number (cursor, file) && *(*cursor)++ == '#' && scan_number (cursor, line);
}

/* Names are not escaped, and may hold quotes and spaces, as x[["a b"]] does. So one ends only at a
 * quote after which another frame or the line's end comes. */
static const char *
find_name_end (const char *name, const char *end)
{
  for (const char *quote = name + 1; (quote = memchr (quote, '"', end - quote)); quote++)
    {
      const char *next = hl_skip_blanks (quote + 1);
      guint32 file, line;

      if (next >= end || (next > quote + 1 && (*next == '"' || scan_place (&next, &file, &line))))
        return quote;
    }
  return NULL;
}

static void
add_frame (Reader *self, const char *name, gssize length, HlId text, guint32 line)
{
  HlId location = hl_builder_intern_named_location (self->written, name, length);

  if (text != HL_NONE)
    {
      HlId function = hl_builder_peek (self->written)->locations[location].function;

      location = hl_builder_intern_location (
          self->written, &(HlLocation){ .function = function, .file = text, .line = line });
    }
  g_array_append_val (self->locations, location);
}

/* Fills `locations`, and leaves it empty for a sample of the recorder's own work. */
static gboolean
read_frames (Reader *self, const char *p, const char *end)
{
  HlId text = HL_NONE;
  guint32 line = 0;

  g_array_set_size (self->locations, 0);
  for (; p < end; p = hl_skip_blanks (p))
    if (*p == '"')
      {
        const char *name = p + 1;
        const char *name_end = name < end ? find_name_end (name, end) : NULL;

        if (!name_end)
          return FALSE;
        if (self->is_recorded && strncmp (name, OWN_FRAME_PREFIX, strlen (OWN_FRAME_PREFIX)) == 0)
          {
            g_array_set_size (self->locations, 0);
            return TRUE;
          }
        add_frame (self, name, name_end - name, text, line);
        text = HL_NONE;
        p = name_end + 1;
      }
    else
      {
        gpointer found;
        guint32 number;

        if (!scan_place (&p, &number, &line))
          return FALSE;
        if (g_hash_table_lookup_extended (self->files, GUINT_TO_POINTER (number), NULL, &found))
          text = GPOINTER_TO_UINT (found) == HL_NONE ? self->statement : GPOINTER_TO_UINT (found);
      }

  /* R has no line for a statement outside braces. */
  if (text == HL_NONE && (self->script || (self->is_recorded && self->locations->len == 0)))
    {
      text = self->statement;
      line = 1;
    }
  if (text != HL_NONE)
    add_frame (self, HL_RPROF_TOP_LEVEL, -1, text, line);
  self->n_frameless += self->locations->len == 0;
  return TRUE;
}

static gboolean
read_sample (Reader *self, const char *p, const char *end)
{
  gint64 values[N_METRICS] = {
    [METRIC_TIME] = self->header.interval_us * 1000, [METRIC_SAMPLES] = 1
  };
  HlId stack = HL_NONE;
  gboolean is_cut = end - p >= LONGEST_SAMPLE_BYTES;

  /* Some writers stop in the middle of a name. */
  if (end - p >= OLD_LONGEST_SAMPLE_BYTES && !hl_is_digit (end[-1])
      && (end[-1] != '"' || end[-2] == ' '))
    {
      const char *last = g_strrstr_len (p, end - p, " \"");

      is_cut = TRUE;
      end = last ? last : end;
    }
  if (is_cut)
    hl_builder_add_note (self->builder, HL_NOTE_MISSING,
                         _ ("R cut its deepest stacks short, so the totals of outer callers are "
                            "too low."));
  if ((self->header.has_memory && !read_heaps (self, &p, &values[METRIC_MEMORY]))
      || !read_frames (self, p, end))
    return FALSE;
  if (self->locations->len == 0)
    return TRUE;
  for (guint i = self->locations->len; i-- > 0;)
    stack =
        hl_builder_intern_stack (self->written, stack, g_array_index (self->locations, HlId, i));
  hl_builder_add_sample_values (
      self->written,
      self->is_recorded ? hl_builder_add_sample (self->written, stack, self->thread, HL_UNKNOWN)
                        : hl_builder_intern_sample (self->written, stack),
      values, N_METRICS);
  return TRUE;
}

static void
read_line (Reader *self, HlInput *input, const char *line, const char *end)
{
  guint64 number = hl_input_get_line_number (input);
  const char *p = line;

  if (hl_scan_word (&p, "#File "))
    {
      if (!read_file (self, p, end))
        hl_format_skip_line (self->builder, number, _ ("its file has no number"));
    }
  else if (hl_scan_word (&p, "#Hotline "))
    read_directive (self, p, end);
  else if (parse_header (line, end, &self->header))
    {
      self->lacks_memory |= !self->header.has_memory;
      self->knows_heaps = FALSE;
      g_hash_table_remove_all (self->files);
    }
  /* Other text above the first header is a title. */
  else if (line == end || *line == '#' || self->header.interval_us == HL_UNKNOWN)
    return;
  else if (!hl_input_line_is_unterminated (input))
    {
      if (!read_sample (self, line, end))
        hl_format_skip_line (self->builder, number, _ ("it is no sample of Rprof’s"));
    }
  /* The number of a line is whole only if a space follows it. */
  else if ((hl_is_digit (end[-1]) && !*end) || !read_sample (self, line, end))
    hl_format_skip_line (self->builder, number, _ ("the file ends within it"));
}

static void
add_metrics (HlBuilder *builder, gboolean is_processor_time, gboolean has_memory)
{
  /* A file does not say whether its clock was that of the processor. */
  hl_builder_intern_metric (builder, is_processor_time ? "cpu" : "time", NULL, HL_UNIT_NANOSECONDS);
  hl_builder_intern_metric (builder, "samples", NULL, HL_UNIT_COUNT);
  if (has_memory)
    hl_builder_intern_metric (builder, "memory", _ ("Growth of R’s heaps between samples"),
                              HL_UNIT_BYTES);
}

static void
copy_samples (const Reader *self)
{
  const HlProfile *written = hl_builder_peek (self->written);
  guint n_metrics = hl_builder_peek (self->builder)->n_metrics;
  g_autofree HlId *stacks = hl_rprof_frames_resolve (
      self->builder, written, (const HlRprofText *) self->texts->data, self->is_recorded);

  for (HlId i = 0; stacks && i < written->n_samples; i++)
    {
      HlId sample = hl_builder_add_sample (self->builder, stacks[written->sample_stack[i]],
                                           hl_profile_get_sample_thread (written, i), HL_UNKNOWN);

      for (guint m = 0; m < n_metrics; m++)
        hl_builder_add_sample_value (self->builder, sample, m, written->sample_values[m][i]);
    }
}

static void
add_notes (const Reader *self)
{
  const HlProfile *profile = hl_builder_peek (self->builder);

  if (self->n_frameless > 0)
    hl_builder_add_note (
        self->builder, HL_NOTE_MISSING,
        ngettext ("%llu sample outside all functions is left out, as in summaryRprof().",
                  "%llu samples outside all functions are left out, as in summaryRprof().",
                  self->n_frameless),
        (unsigned long long) self->n_frameless);
  if (profile->n_samples == 0)
    hl_builder_add_note (self->builder, HL_NOTE_INFO, _ ("R ended before its first sample."));
  else if (profile->n_files == 0 && !self->is_recorded)
    hl_builder_add_note (self->builder, HL_NOTE_INFO,
                         _ ("Without lines, your functions cannot be told from R’s. Run the script "
                            "in Hotline, or use line.profiling = TRUE and keep.source = TRUE."));
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_autoptr (HlBuilder) written = hl_builder_new ();
  g_autoptr (GArray) texts = g_array_new (FALSE, FALSE, sizeof (HlRprofText));
  g_autoptr (GArray) locations = g_array_new (FALSE, FALSE, sizeof (HlId));
  g_autoptr (GHashTable) files = g_hash_table_new (NULL, NULL);
  Reader self = { .builder = context->builder,
                  .written = written,
                  .texts = texts,
                  .locations = locations,
                  .header = { .interval_us = HL_UNKNOWN },
                  .files = files,
                  .thread = HL_NONE };
  const char *text;
  gsize length;

  add_metrics (written, FALSE, TRUE);
  self.statement = add_text (&self, (HlRprofText){ .path = CONSOLE });
  while ((text = hl_input_read_line (context->input, &length)))
    {
      const char *line = hl_skip_blanks (text);

      read_line (&self, context->input, line, hl_trim_end (line, text + length));
    }
  if (!hl_builder_check (written, error))
    return FALSE;
  add_metrics (self.builder, self.is_recorded, !self.lacks_memory);
  copy_samples (&self);
  add_notes (&self);
  return TRUE;
}

const HlFormat hl_rprof_format = {
  .name = "rprof",
  .score = score,
  .load = load,
};
