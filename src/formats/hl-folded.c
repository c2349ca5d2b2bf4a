/* Reads folded stacks: a line such as "root;caller;leaf weight" for each stack, or with two weights
 * on every line for a difference. */

#include <glib/gi18n.h>
#include <math.h>

#include "formats/hl-format.h"
#include "formats/hl-names.h"
#include "formats/io/hl-scan.h"

#define MAX_TITLE_LINES 5

typedef struct
{
  gint64 whole;
  double fraction;
} Weight;

typedef struct
{
  gsize end; /* the offset of the semicolon after it */
  HlId stack;
} Frame;

typedef struct
{
  HlBuilder *builder;
  HlNames *names;
  guint n_weights;
  /* Lines usually come sorted, so most of a stack is that of the line before. */
  GString *previous;
  GArray *frames;
  GArray *fractions; /* double: for each sample and weight, what is beyond the whole number */
} Reader;

/* Returns the start of the line's last word if that looks like a number, or NULL. */
static const char *
find_weight (const char *line, const char *end)
{
  const char *p = end;

  while (p > line && (hl_is_digit (p[-1]) || (p[-1] && strchr (".,eE+-", p[-1]))))
    p--;
  if (p == end || p == line || !hl_is_blank (p[-1]) || !hl_is_digit (end[-1]))
    return NULL;
  if (hl_is_digit (p[0]) || (p[0] == '-' && hl_is_digit (p[1])))
    return p;
  return NULL;
}

/* How many of a prefix's lines have each shape. */
typedef struct
{
  guint n_stacks;
  guint n_with_two_weights;
  guint n_with_callers;
  guint n_others;
} Survey;

static Survey
survey_lines (const char *prefix, gsize length)
{
  Survey survey = { 0 };
  const char *cursor = prefix, *line, *end;

  while ((line = hl_next_line (&cursor, &end)))
    {
      const char *weight = find_weight (line, end);
      gboolean has_callers = memchr (line, ';', end - line) != NULL;

      if (line == end || (*line == '#' && !has_callers))
        continue;
      if (length >= HL_FORMAT_PREFIX_BYTES && cursor[-1] != '\n')
        {
          /* The prefix ends inside this line, which may be one very deep stack, or JSON. */
          if (survey.n_stacks == 0 && has_callers && !strchr (line, '{'))
            survey.n_stacks = 1;
          break;
        }
      if (!weight)
        {
          survey.n_others++;
          continue;
        }
      survey.n_stacks++;
      if (has_callers)
        survey.n_with_callers++;
      if (find_weight (line, hl_trim_end (line, weight)))
        survey.n_with_two_weights++;
    }
  return survey;
}

static HlScore
score (const char *prefix, gsize length)
{
  Survey survey = survey_lines (prefix, length);
  guint tolerated = survey.n_with_callers > 0 ? MAX_TITLE_LINES + survey.n_stacks / 10 : 0;
  gboolean has_nul = strlen (prefix) < length;

  if (has_nul || survey.n_stacks == 0 || survey.n_others > MIN (tolerated, survey.n_stacks + 1))
    return HL_SCORE_NO;
  return HL_SCORE_MAYBE;
}

static gboolean
parse_weight (const char *text, const char *end, guint64 line, Weight *weight, GError **error)
{
  const char *p = text;
  g_autofree char *copy = NULL;
  char *comma, *stop;
  guint64 whole;
  double value;

  if (hl_scan_decimal (&p, &whole) && p == end && whole <= G_MAXINT64)
    {
      *weight = (Weight){ .whole = (gint64) whole, .fraction = 0 };
      return TRUE;
    }

  copy = g_strndup (text, end - text);
  comma = strchr (copy, ',');
  if (comma && strlen (comma) == 4 && copy[0] != '0')
    return hl_format_fail_at_line (error, line,
                                   _ ("The comma in “%s” may group digits or start a fraction. "
                                      "Write the weight without it, or with a point"),
                                   copy);
  if (comma)
    *comma = '.';
  value = g_ascii_strtod (copy, &stop);
  if (*stop || fabs (value) >= (double) G_MAXINT64)
    return hl_format_fail_at_line (error, line, _ ("“%.*s” is no weight that 64 bits can hold"),
                                   (int) MIN (end - text, 40), text);
  *weight = (Weight){ .whole = (gint64) value, .fraction = value - trunc (value) };
  return TRUE;
}

/* Returns how many frames the stack shares with the one before. */
static guint
count_shared_frames (const Reader *self, const char *text, gsize length)
{
  const Frame *frames = (const Frame *) self->frames->data;
  gsize limit = MIN (length, self->previous->len);
  guint n = self->frames->len;
  gsize same = 0;

  /* Finds the length of the common start in ever smaller steps, down to single bytes. */
  for (gsize step = 512; step > 0; step /= 8)
    while (same + step <= limit && memcmp (text + same, self->previous->str + same, step) == 0)
      same += step;
  while (n > 0 && frames[n - 1].end >= same)
    n--;
  return n;
}

static HlId
intern_stack (Reader *self, const char *text, gsize length)
{
  guint n_shared = count_shared_frames (self, text, length);
  Frame frame = { .stack = HL_NONE };
  gsize start = 0;

  if (n_shared > 0)
    {
      frame = g_array_index (self->frames, Frame, n_shared - 1);
      start = frame.end + 1;
    }
  g_array_set_size (self->frames, n_shared);
  g_string_truncate (self->previous, start);
  g_string_append_len (self->previous, text + start, (gssize) (length - start));

  /* One frame too many is enough for the builder to refuse the profile. */
  for (; start < length && self->frames->len <= HL_MAX_DEPTH; start = frame.end + 1)
    {
      const char *stop = memchr (text + start, ';', length - start);
      const char *name = hl_skip_blanks (text + start);

      frame.end = stop ? (gsize) (stop - text) : length;
      stop = hl_trim_end (name, text + frame.end);
      if (name >= stop)
        continue;
      frame.stack = hl_builder_intern_stack (self->builder, frame.stack,
                                             hl_names_locate (self->names, name, stop - name));
      g_array_append_val (self->frames, frame);
    }
  if (frame.stack == HL_NONE)
    return hl_format_intern_no_stack (self->builder);
  return frame.stack;
}

static void
add_weights (Reader *self, HlId stack, const Weight *weights)
{
  HlId sample = hl_builder_intern_sample (self->builder, stack);

  for (guint i = 0; i < self->n_weights; i++)
    {
      guint cell = sample * self->n_weights + i;

      hl_builder_add_sample_value (self->builder, sample, i, weights[i].whole);
      if (weights[i].fraction == 0)
        continue;
      g_array_set_size (self->fractions, MAX (self->fractions->len, cell + 1));
      g_array_index (self->fractions, double, cell) += weights[i].fraction;
    }
}

/* Costs are whole numbers, so fractions get a finer metric beside the rounded one. */
static void
add_fractions (Reader *self)
{
  const HlProfile *profile = hl_builder_peek (self->builder);

  g_array_set_size (self->fractions, profile->n_samples * self->n_weights);
  for (guint i = 0; i < self->n_weights; i++)
    {
      g_autofree char *name = g_strconcat (profile->metrics[i].name, "/1000000", NULL);
      guint fine = hl_builder_intern_metric (self->builder, name, _ ("Weight, in millionths"),
                                             HL_UNIT_COUNT);

      for (HlId sample = 0; sample < profile->n_samples; sample++)
        {
          double fraction = g_array_index (self->fractions, double, sample * self->n_weights + i);

          hl_builder_add_sample_value (
              self->builder, sample, fine,
              hl_builder_scale (self->builder, profile->sample_values[i][sample], 1000000));
          hl_builder_add_sample_value (self->builder, sample, fine, llround (fraction * 1e6));
          hl_builder_add_sample_value (self->builder, sample, i, llround (fraction));
        }
      hl_builder_set_default_metric (self->builder, fine);
    }
  hl_builder_add_note (self->builder, HL_NOTE_INFO,
                       _ ("The weights have fractions, so costs are shown in millionths."));
}

static gboolean
read_line (Reader *self, HlInput *input, const char *line, const char *end, GError **error)
{
  guint64 number = hl_input_get_line_number (input);
  Weight weights[2] = { 0 };

  for (guint i = self->n_weights; i-- > 0;)
    {
      const char *weight = find_weight (line, end);

      if (!weight)
        {
          /* Other text above the first stack is a title. */
          if (hl_builder_peek (self->builder)->n_samples > 0 || memchr (line, ';', end - line))
            hl_format_skip_line (self->builder, number, _ ("it does not end in a weight"));
          return TRUE;
        }
      if (!parse_weight (weight, end, number, &weights[i], error))
        return FALSE;
      end = hl_trim_end (line, weight);
    }
  add_weights (self, intern_stack (self, line, end - line), weights);
  return TRUE;
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_autoptr (GString) previous = g_string_new (NULL);
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (Frame));
  g_autoptr (GArray) fractions = g_array_new (FALSE, TRUE, sizeof (double));
  g_autoptr (HlNames) names = hl_names_new (context->builder);
  gsize length;
  const char *text = hl_input_peek (context->input, HL_FORMAT_PREFIX_BYTES, &length);
  Survey survey = survey_lines (text, length);
  gboolean is_difference = survey.n_stacks > 1 && survey.n_with_two_weights == survey.n_stacks;
  Reader self = {
    .builder = context->builder,
    .names = names,
    .n_weights = is_difference ? 2 : 1,
    .previous = previous,
    .frames = frames,
    .fractions = fractions,
  };

  if (is_difference)
    hl_builder_intern_metric (self.builder, "before", NULL, HL_UNIT_COUNT);
  hl_builder_set_default_metric (
      self.builder, hl_builder_intern_metric (self.builder, is_difference ? "after" : "samples",
                                              NULL, HL_UNIT_COUNT));

  while ((text = hl_input_read_line (context->input, &length)))
    {
      const char *line = hl_skip_blanks (text);
      const char *end = hl_trim_end (line, text + length);

      if (line == end || (*line == '#' && (hl_is_blank (line[1]) || !strchr (line, ';'))))
        continue;
      /* py-spy writes a sample without frames as a space and its weight. */
      if (line > text && line + strspn (line, "0123456789") == end)
        line = text;
      if (!read_line (&self, context->input, line, end, error))
        return FALSE;
    }
  if (fractions->len > 0)
    add_fractions (&self);
  return TRUE;
}

const HlFormat hl_folded_format = {
  .name = "folded",
  .score = score,
  .load = load,
};
