/* Reads each header line with the function for its key. At the end of the file, it works out the
 * events that formulas define, and checks the totals. */

#include "formats/callgrind/hl-callgrind-header.h"

#include <glib/gi18n.h>

#include "formats/io/hl-scan.h"

static const struct
{
  const char *name;
  const char *description;
} known_events[] = {
  { .name = "Ir", .description = N_ ("Instructions") },
  { .name = "Dr", .description = N_ ("Data reads") },
  { .name = "Dw", .description = N_ ("Data writes") },
  { .name = "I1mr", .description = N_ ("First-level instruction misses") },
  { .name = "D1mr", .description = N_ ("First-level data read misses") },
  { .name = "D1mw", .description = N_ ("First-level data write misses") },
  { .name = "ILmr", .description = N_ ("Last-level instruction misses") },
  { .name = "DLmr", .description = N_ ("Last-level data read misses") },
  { .name = "DLmw", .description = N_ ("Last-level data write misses") },
  { .name = "Bc", .description = N_ ("Conditional branches") },
  { .name = "Bcm", .description = N_ ("Mispredicted conditional branches") },
  { .name = "Bi", .description = N_ ("Indirect branches") },
  { .name = "Bim", .description = N_ ("Mispredicted indirect branches") },
  { .name = "sysCount", .description = N_ ("System calls") },
};

/* An event's name or description ends in its unit, if it has one. */
static const struct
{
  const char *ending;
  HlUnit unit;
  gint64 factor;
} units[] = {
  { .ending = "(10ns)", .unit = HL_UNIT_NANOSECONDS, .factor = 10 },
  { .ending = "(ns)", .unit = HL_UNIT_NANOSECONDS, .factor = 1 },
  { .ending = " ns)", .unit = HL_UNIT_NANOSECONDS, .factor = 1 },
  { .ending = "nanoseconds", .unit = HL_UNIT_NANOSECONDS, .factor = 1 },
  { .ending = "(us)", .unit = HL_UNIT_NANOSECONDS, .factor = 1000 },
  { .ending = "(µs)", .unit = HL_UNIT_NANOSECONDS, .factor = 1000 },
  { .ending = " us)", .unit = HL_UNIT_NANOSECONDS, .factor = 1000 },
  { .ending = "microseconds", .unit = HL_UNIT_NANOSECONDS, .factor = 1000 },
  { .ending = "(ms)", .unit = HL_UNIT_NANOSECONDS, .factor = 1000000 },
  { .ending = " ms)", .unit = HL_UNIT_NANOSECONDS, .factor = 1000000 },
  { .ending = "milliseconds", .unit = HL_UNIT_NANOSECONDS, .factor = 1000000 },
  { .ending = "(bytes)", .unit = HL_UNIT_BYTES, .factor = 1 },
};

void
hl_callgrind_header_init (HlCallgrindHeader *self, HlBuilder *builder)
{
  *self = (HlCallgrindHeader){
    .builder = builder,
    .descriptions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .formulas = g_ptr_array_new_with_free_func (g_free),
  };
}

void
hl_callgrind_header_clear (HlCallgrindHeader *self)
{
  g_hash_table_unref (self->descriptions);
  g_ptr_array_unref (self->formulas);
}

gboolean
hl_callgrind_header_is_cachegrind (const HlCallgrindHeader *self)
{
  return self->producer == HL_PRODUCER_UNNAMED && hl_builder_peek (self->builder)->command;
}

static HlUnit
find_unit (const HlCallgrindHeader *self, const char *name, const char *description, gint64 *factor)
{
  g_autofree char *short_text = g_ascii_strdown (name, -1);
  g_autofree char *long_text = g_ascii_strdown (description ? description : "", -1);

  for (guint i = 0; i < G_N_ELEMENTS (units); i++)
    if (g_str_has_suffix (short_text, units[i].ending)
        || g_str_has_suffix (long_text, units[i].ending))
      {
        *factor = units[i].factor;
        return units[i].unit;
      }

  /* Xdebug 2 names no units. */
  if (self->producer == HL_PRODUCER_XDEBUG && g_str_equal (short_text, "time"))
    {
      *factor = 1000;
      return HL_UNIT_NANOSECONDS;
    }
  *factor = 1;
  if (self->producer == HL_PRODUCER_XDEBUG && g_str_has_suffix (short_text, "memory"))
    return HL_UNIT_BYTES;
  return HL_UNIT_COUNT;
}

static guint
intern_event (HlCallgrindHeader *self, const char *name)
{
  const char *description = g_hash_table_lookup (self->descriptions, name);
  gint64 factor;
  HlUnit unit = find_unit (self, name, description, &factor);
  guint metric;

  for (guint i = 0; !description && i < G_N_ELEMENTS (known_events); i++)
    if (g_str_equal (name, known_events[i].name))
      description = _ (known_events[i].description);
  metric = hl_builder_intern_metric (self->builder, name, description, unit);
  self->factors[metric] = factor;
  return metric;
}

static void
read_events (HlCallgrindHeader *self, char *value)
{
  char *rest = NULL;

  /* Each part names its events, and does not inherit the positions of the part before. */
  if (!self->has_positions)
    {
      self->n_positions = 1;
      self->line_column = 0;
      self->address_column = -1;
    }
  self->has_positions = FALSE;

  self->n_events = 0;
  for (char *name = strtok_r (value, " \t", &rest); name; name = strtok_r (NULL, " \t", &rest))
    {
      guint metric = intern_event (self, name);

      if (self->n_events < HL_MAX_METRICS)
        self->metrics[self->n_events++] = metric;
    }
  self->has_ending = FALSE;
}

/* Reads "NAME" or "NAME = FORMULA", either with an optional ": description". */
static void
read_event (HlCallgrindHeader *self, char *value)
{
  char *colon = strchr (value, ':');

  if (colon)
    {
      *colon = '\0';
      g_hash_table_insert (self->descriptions, g_strndup (value, strcspn (value, " \t=")),
                           g_strdup (hl_skip_blanks (colon + 1)));
    }
  if (strchr (value, '='))
    g_ptr_array_add (self->formulas, g_strdup (value));
}

static void
read_positions (HlCallgrindHeader *self, char *value)
{
  char *rest = NULL;

  self->has_positions = TRUE;
  self->n_positions = 0;
  self->line_column = -1;
  self->address_column = -1;
  for (char *name = strtok_r (value, " \t", &rest);
       name && self->n_positions < HL_CALLGRIND_MAX_POSITIONS; name = strtok_r (NULL, " \t", &rest))
    {
      if (g_ascii_strcasecmp (name, "line") == 0)
        self->line_column = (int) self->n_positions;
      else if (self->address_column < 0)
        self->address_column = (int) self->n_positions;
      self->n_positions++;
    }
}

static void
read_creator (HlCallgrindHeader *self, char *value)
{
  const char *name = value;

  if (hl_scan_word (&name, "callgrind"))
    self->producer = HL_PRODUCER_CALLGRIND;
  else if (hl_scan_word (&name, "xdebug"))
    self->producer = HL_PRODUCER_XDEBUG;
  else
    self->producer = HL_PRODUCER_OTHER;
}

/* Early Xdebug names no creator, and is known by the version that it states. */
static void
read_version (HlCallgrindHeader *self, char *value)
{
  if (self->producer == HL_PRODUCER_UNNAMED)
    self->producer = g_str_equal (value, "0.9.6") ? HL_PRODUCER_XDEBUG : HL_PRODUCER_OTHER;
}

static void
read_command (HlCallgrindHeader *self, char *value)
{
  hl_builder_set_command (self->builder, value);
}

/* Hotline's own exports use "desc: Note:" to say what in them was not measured. */
static void
read_note (HlCallgrindHeader *self, char *value)
{
  hl_builder_add_note (self->builder, HL_NOTE_INFO, "%s", value);
}

static void
read_totals (HlCallgrindHeader *self, char *value)
{
  const char *p = value;
  gint64 total;

  self->has_ending = TRUE;
  if (self->stated_total == HL_UNKNOWN || self->n_events == 0 || self->metrics[0] != 0
      || !hl_scan_fixed (&p, 0, &total)
      || __builtin_add_overflow (self->stated_total, total, &self->stated_total))
    self->stated_total = HL_UNKNOWN;
}

/* The figures of a summary are not used, since Callgrind's are often wrong. Callgrind writes it
 * first; any other producer closes the file with it. */
static void
read_summary (HlCallgrindHeader *self, char *value)
{
  self->has_ending |= self->producer != HL_PRODUCER_CALLGRIND;
}

gboolean
hl_callgrind_header_read (HlCallgrindHeader *self, const char *line, const char *end)
{
  static const struct
  {
    const char *key;
    void (*read) (HlCallgrindHeader *self, char *value);
  } keys[] = {
    { .key = "events:", .read = read_events },       { .key = "event:", .read = read_event },
    { .key = "positions:", .read = read_positions }, { .key = "creator:", .read = read_creator },
    { .key = "version:", .read = read_version },     { .key = "cmd:", .read = read_command },
    { .key = "totals:", .read = read_totals },       { .key = "summary:", .read = read_summary },
    { .key = "desc: Note:", .read = read_note },
  };

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    if (hl_scan_word (&line, keys[i].key))
      {
        g_autofree char *value = g_strndup (line, end - line);

        keys[i].read (self, g_strchug (value));
        return TRUE;
      }
  while (g_ascii_isalnum (*line))
    line++;
  return *line == ':';
}

/* Fills in the factor of each metric in "A + 2 B - 3 * C". */
static gboolean
parse_formula (const HlProfile *profile, const char *p, gint64 *factors)
{
  while (*(p = hl_skip_blanks (p)))
    {
      gint64 sign = *p == '-' ? -1 : 1;
      gint64 factor = 1;
      g_autofree char *name = NULL;
      HlId metric;

      if (*p == '+' || *p == '-')
        p = hl_skip_blanks (p + 1);
      hl_scan_fixed (&p, 0, &factor);
      p += strspn (p, " \t*");
      name = g_strndup (p, strcspn (p, " \t+-"));
      p += strlen (name);
      metric = hl_profile_find_metric (profile, name);
      if (metric == HL_NONE
          || __builtin_add_overflow (factors[metric], sign * factor, &factors[metric]))
        return FALSE;
    }
  return TRUE;
}

static void
add_term (HlBuilder *builder, guint derived, guint term, gint64 factor)
{
  const HlProfile *profile = hl_builder_peek (builder);

  for (HlId i = 0; i < profile->n_samples; i++)
    hl_builder_add_sample_value (
        builder, i, derived, hl_builder_scale (builder, profile->sample_values[term][i], factor));
  for (HlId i = 0; profile->arc_values[term] && i < profile->n_arcs; i++)
    hl_builder_add_arc_value (builder, i, derived,
                              hl_builder_scale (builder, profile->arc_values[term][i], factor));
}

static void
derive_event (HlCallgrindHeader *self, const char *formula)
{
  const HlProfile *profile = hl_builder_peek (self->builder);
  g_autofree char *name = g_strndup (formula, strcspn (formula, " \t="));
  gint64 factors[HL_MAX_METRICS] = { 0 };
  guint n_terms = profile->n_metrics;
  guint derived = HL_NONE;

  if (hl_profile_find_metric (profile, name) != HL_NONE)
    return;
  if (!parse_formula (profile, strchr (formula, '=') + 1, factors))
    {
      hl_builder_add_note (self->builder, HL_NOTE_INFO,
                           _ ("The event “%s” is left out: it needs one that was not recorded."),
                           name);
      return;
    }
  for (guint term = 0; term < n_terms; term++)
    if (factors[term] != 0)
      {
        if (derived == HL_NONE)
          derived = hl_builder_intern_metric (self->builder, name,
                                              g_hash_table_lookup (self->descriptions, name),
                                              profile->metrics[term].unit);
        add_term (self->builder, derived, term, factors[term]);
      }
}

void
hl_callgrind_header_finish (HlCallgrindHeader *self)
{
  const HlProfile *profile = hl_builder_peek (self->builder);
  gboolean is_callgrind = self->producer == HL_PRODUCER_CALLGRIND;
  guint64 sum = 0;

  for (guint i = 0; i < self->formulas->len; i++)
    derive_event (self, self->formulas->pdata[i]);
  for (HlId i = 0; i < profile->n_samples; i++)
    sum += profile->sample_values[0][i];

  if (!self->has_ending
      && (is_callgrind || self->producer == HL_PRODUCER_XDEBUG
          || hl_callgrind_header_is_cachegrind (self)))
    hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                         _ ("The file ends before its line of totals, so it was cut short."));
  else if (is_callgrind && self->stated_total > 0 && (guint64) self->stated_total > sum)
    hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                         /* Translators: two sums */
                         _ ("The costs add up to %llu, but the file’s totals say %llu."),
                         (unsigned long long) sum, (unsigned long long) self->stated_total);
}
