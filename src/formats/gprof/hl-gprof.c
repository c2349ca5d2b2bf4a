/* Reads gprof's text: the flat profile, the call graph or both, in either order, whole or in part.
 * All rows are gathered first, since each table fills gaps in the other. */

#include <glib/gi18n.h>
#include <math.h>

#include "formats/gprof/hl-gprof-rows.h"
#include "formats/hl-format.h"
#include "formats/hl-names.h"
#include "formats/io/hl-scan.h"
#include "present/hl-present.h"

/* The heading that names the dimension may follow the whole call graph. */
#define MAX_SURVEYED_BYTES (256 << 20)
/* The most that measure_likeness() returns. */
#define FULL_LIKENESS 3

/* What the call graph says under one index. Namesakes have different indexes. */
typedef struct _Entry Entry;
struct _Entry
{
  HlGprofRow row; /* its own if it has one; else worked out from the rows that call it */
  HlId location;
  gboolean is_in_flat_profile;
  Entry *namesake;
};

typedef struct
{
  Entry *caller;
  Entry *callee;
  gint64 count;
  gint64 cost;
} Arc;

typedef struct
{
  HlBuilder *builder;
  GArray *flat;      /* HlGprofRow */
  GArray *parents;   /* HlGprofRow: those above a primary row that is still to come */
  Entry *primary;    /* of the open part of the graph; nullable */
  gboolean is_cycle; /* that part lists the members of a cycle */
  GPtrArray *entries;
  GHashTable *indexes; /* from an index to its entry */
  GHashTable *names;   /* from a name to the first of its entries */
  GHashTable *arcs;    /* a set of Arc */
  HlGprofDimension dimension;
  HlGprofScales scales;
  GString *heading;     /* the last line of prose */
  gboolean is_in_table; /* a heading has come */
  guint64 unread_line;  /* the first there that starts like a row but is none; or 0 */
  gboolean is_by_line;
} Reader;

static HlScore
score (const char *prefix, gsize length)
{
  const HlGprofScales hundredths = { .cumulative = 2, .self = 2, .children = 2 };
  const char *line, *end;

  while ((line = hl_next_line (&prefix, &end)))
    {
      HlGprofRow row = hl_gprof_row_parse (line, end, &hundredths);

      /* A table of nothing but figures is some other table. */
      if ((row.kind == HL_GPROF_FLAT && !hl_is_digit (*row.name) && row.percent_e4 <= 1100000
           && row.cumulative + 1 >= row.own)
          || row.kind == HL_GPROF_PRIMARY || hl_gprof_is_flat_heading (line, end)
          || hl_scan_word (&line, "Each sample counts as ")
          || hl_scan_word (&line, "granularity: each sample hit"))
        return HL_SCORE_LIKELY;
    }
  return HL_SCORE_NO;
}

static guint
arc_hash (gconstpointer data)
{
  const Arc *arc = data;

  return g_direct_hash (arc->caller) * 31 + g_direct_hash (arc->callee);
}

static gboolean
arc_equal (gconstpointer left, gconstpointer right)
{
  const Arc *a = left, *b = right;

  return a->caller == b->caller && a->callee == b->callee;
}

static HlId
intern_location (Reader *self, const HlGprofRow *row, guint64 distinction)
{
  HlId file = row->file ? hl_builder_intern_file (self->builder, row->file, -1) : HL_NONE;
  HlFunction function = {
    .name = row->name,
    .module = HL_NONE,
    .file = file,
    .line = row->is_one_line ? 0 : row->line,
  };
  HlLocation at = {
    .function =
        hl_names_intern_symbol (self->builder, function, row->is_one_line ? 0 : distinction),
    .file = file,
    .line = row->is_one_line ? row->line : 0,
  };

  return hl_builder_intern_location (self->builder, &at);
}

static HlId
get_function (Reader *self, HlId location)
{
  return hl_builder_peek (self->builder)->locations[location].function;
}

static Entry *
find_entry (Reader *self, const HlGprofRow *row)
{
  Entry *entry = g_hash_table_lookup (self->indexes, &row->index);

  if (entry)
    return entry;

  entry = g_new0 (Entry, 1);
  entry->row = *row;
  entry->row.own = HL_UNKNOWN;
  entry->row.children = HL_UNKNOWN;
  entry->row.calls = HL_UNKNOWN;
  entry->namesake = g_hash_table_lookup (self->names, row->name);
  entry->location = intern_location (self, row, entry->namesake ? row->index : 0);
  g_ptr_array_add (self->entries, entry);
  g_hash_table_insert (self->indexes, &entry->row.index, entry);
  g_hash_table_insert (self->names, (gpointer) row->name, entry);
  return entry;
}

/* Each arc is printed twice, unless a paste left one out. */
static void
add_arc (Reader *self, Entry *caller, Entry *callee, const HlGprofRow *row)
{
  gboolean has_time = row->own != HL_UNKNOWN;
  Arc arc = {
    .caller = caller,
    .callee = callee,
    .count = row->calls,
    .cost = has_time ? row->own + row->children : 0,
  };

  g_hash_table_add (self->arcs, g_memdup2 (&arc, sizeof arc));

  /* A row that holds all calls of a function tells its figures, in case its own row is missing. */
  if (callee->row.kind != HL_GPROF_PRIMARY && has_time && !row->is_in_cycle
      && row->calls == row->all_calls)
    callee->row = *row;
  else if (callee->row.kind != HL_GPROF_PRIMARY && !row->is_in_cycle)
    callee->row.calls = row->all_calls;
}

static void
read_primary (Reader *self, const HlGprofRow *row)
{
  self->is_cycle = row->is_whole_cycle;
  self->primary = NULL;
  if (!self->is_cycle)
    {
      self->primary = find_entry (self, row);
      self->primary->row = *row;
      for (guint i = 0; i < self->parents->len; i++)
        {
          const HlGprofRow *parent = &g_array_index (self->parents, HlGprofRow, i);

          add_arc (self, find_entry (self, parent), self->primary, parent);
        }
    }
  g_array_set_size (self->parents, 0);
}

/* Whether a figure comes first, or after an index such as "[3]". The lines of gprof's "Index by
 * function name" start with an index too, but have no figure after it. */
static gboolean
starts_like_a_row (const char *line)
{
  line = hl_skip_blanks (line);
  if (*line == '[')
    {
      line += strspn (line, "[0123456789");
      line += strspn (line, "] ");
    }
  return hl_is_digit (*line);
}

static void
read_prose (Reader *self, HlInput *input, const char *line, const char *end)
{
  if (starts_like_a_row (line) && self->is_in_table && self->unread_line == 0)
    self->unread_line = hl_input_get_line_number (input);
  if (hl_skip_blanks (line) >= end)
    return;
  hl_gprof_scales_read_heading (&self->scales, &self->dimension, self->heading->str, line);
  g_string_assign (self->heading, line);
  self->is_in_table |= strstr (line, "/call") || strstr (line, "called");
}

static void
read_row (Reader *self, HlInput *input, const char *line, const char *end)
{
  HlGprofRow row = hl_gprof_row_parse (line, end, &self->scales);

  if (row.name)
    row.name = hl_builder_intern_string (self->builder, row.name, (gssize) row.name_length);
  if (row.file)
    row.file = hl_builder_intern_string (self->builder, row.file, (gssize) row.file_length);
  self->is_by_line |= row.is_one_line;

  if (row.kind == HL_GPROF_PROSE && hl_input_line_is_unterminated (input)
      && starts_like_a_row (line))
    hl_format_skip_line (self->builder, hl_input_get_line_number (input),
                         _ ("the text ends in the middle of it"));
  else if (row.kind == HL_GPROF_PROSE)
    read_prose (self, input, line, end);
  else if (row.kind == HL_GPROF_FLAT)
    g_array_append_val (self->flat, row);
  else if (row.kind == HL_GPROF_PRIMARY)
    read_primary (self, &row);
  else if (row.kind == HL_GPROF_SEPARATOR)
    {
      self->primary = NULL;
      g_array_set_size (self->parents, 0);
      self->is_cycle = FALSE;
    }
  else if (self->primary && !row.is_whole_cycle)
    add_arc (self, self->primary, find_entry (self, &row), &row);
  else if (!self->is_cycle && !row.is_whole_cycle)
    g_array_append_val (self->parents, row);
}

/* How well two rows' figures agree. A count of calls tells more than a rounded cost. */
static int
measure_likeness (const HlGprofRow *a, const HlGprofRow *b)
{
  int likeness = 0;

  if (a->calls == b->calls)
    likeness += 2;
  if (a->own == b->own)
    likeness += 1;
  return likeness;
}

/* The flat profile has no indexes, so namesakes are told apart by their figures. */
static Entry *
match_entry (Reader *self, const HlGprofRow *row)
{
  Entry *best = NULL;
  int best_score = -1;

  for (Entry *entry = g_hash_table_lookup (self->names, row->name);
       entry && best_score < FULL_LIKENESS; entry = entry->namesake)
    {
      int likeness = measure_likeness (&entry->row, row);

      if (!entry->is_in_flat_profile && entry->row.line == row->line && likeness > best_score)
        {
          best = entry;
          best_score = likeness;
        }
    }
  return best;
}

static void
add_figures (Reader *self, HlId location, const HlGprofRow *row)
{
  HlId sample = hl_builder_intern_self_sample (self->builder, location);

  hl_builder_add_sample_value (self->builder, sample, 0, MAX (row->own, 0));
  hl_builder_add_function_calls (self->builder, get_function (self, location), row->calls);
}

/* What the last of the two decimals in a row's self cost is worth. */
static gint64
get_precision (const HlGprofRow *row)
{
  return llround (pow (10, CLAMP (row->scales.self - 2, 0, 16)));
}

static gint64
round_as_printed (double cost, const HlGprofRow *row)
{
  return llround (MIN (cost, 1e17) / (double) get_precision (row)) * get_precision (row);
}

static double
get_cost_per_call (const HlGprofRow *row, guint column)
{
  return (double) row->per_call_e2[column] * pow (10, row->scales.per_call[column] - 2);
}

static void
add_flat_row (Reader *self, const HlGprofRow *row, guint position)
{
  Entry *entry = match_entry (self, row);
  gboolean has_namesake = g_hash_table_contains (self->names, row->name);
  HlId location = entry ? entry->location
                        : intern_location (self, row, has_namesake ? G_MAXUINT64 - position : 0);
  double children;

  add_figures (self, location, row);
  if (entry)
    entry->is_in_flat_profile = TRUE;
  else if (!has_namesake)
    g_hash_table_insert (self->names, (gpointer) row->name, NULL);

  /* Without the graph, a time per call gives the total, if it has three digits to go by. */
  if ((entry && entry->row.children != HL_UNKNOWN) || self->is_by_line || row->per_call_e2[1] < 100
      || !row->scales.knows_per_call)
    return;
  children = (get_cost_per_call (row, 1) - get_cost_per_call (row, 0)) * (double) row->calls;
  if (children >= 0 && children < 1e17)
    hl_builder_add_function_total (self->builder, get_function (self, location), 0,
                                   row->own + round_as_printed (children, row));
}

/* Returns the cost of the whole run, or 0 if no rows seem to be missing. Percentages are of the
 * whole, so they show how much of it a paste has left out. */
static gint64
find_whole (Reader *self, gint64 *precision)
{
  const HlGprofRow *top = NULL;
  double percent = 0, slack = 0.5;
  gint64 cumulative = 0;

  for (guint i = 0; i < self->flat->len; i++)
    {
      const HlGprofRow *row = &g_array_index (self->flat, HlGprofRow, i);

      if (!top || row->percent_e4 > top->percent_e4)
        top = row;
      percent += (double) row->percent_e4 / 1e4;
      /* A percentage is rounded to two decimals, or to one. */
      if (row->own != 0)
        slack += row->percent_e4 % 1000 != 0 ? 0.005 : 0.05;
      cumulative = MAX (cumulative, row->cumulative);
    }
  for (guint i = 0; self->flat->len == 0 && i < self->entries->len; i++)
    {
      const HlGprofRow *row = &((Entry *) self->entries->pdata[i])->row;

      if (row->kind == HL_GPROF_PRIMARY && (!top || row->percent_e4 > top->percent_e4))
        top = row;
    }

  if (!top || top->percent_e4 == 0 || percent + slack >= 100)
    return 0;
  percent = (double) top->percent_e4 / 1e6;
  *precision = get_precision (top);
  return MAX (cumulative,
              round_as_printed ((double) (top->own + MAX (top->children, 0)) / percent, top));
}

static void
add_unlisted (Reader *self)
{
  const HlProfile *profile = hl_builder_peek (self->builder);
  gint64 precision = 0;
  gint64 whole = find_whole (self, &precision);
  gint64 missing = whole;
  g_autofree char *whole_text = NULL;
  g_autofree char *missing_text = NULL;
  HlId location;

  for (HlId i = 0; i < profile->n_samples && missing > 0; i++)
    missing -= profile->sample_values[0][i];
  /* Each row of a graph is rounded, and a few such errors are no sign of missing rows. */
  if (missing <= (self->flat->len ? 0 : MAX (precision, whole / 50)))
    return;

  location = hl_builder_intern_placeholder (self->builder, "(not listed)");
  add_figures (self, location, &(HlGprofRow){ .own = missing, .calls = HL_UNKNOWN });
  whole_text = hl_present_cost (whole, self->dimension.unit, FALSE);
  missing_text = hl_present_cost (missing, self->dimension.unit, FALSE);
  hl_builder_add_note (self->builder, HL_NOTE_MISSING,
                       /* Translators: two costs, such as "1.20 s" */
                       _ ("The text leaves out rows. Its percentages show that the run took "
                          "%s, of which %s is not listed."),
                       whole_text, missing_text);
}

static int
compare_arcs (gconstpointer left, gconstpointer right)
{
  const Arc *a = left;
  const Arc *b = right;
  gint64 order = a->caller != b->caller ? a->caller->row.index - b->caller->row.index
                                        : a->callee->row.index - b->callee->row.index;

  return (order > 0) - (order < 0);
}

static void
build_profile (Reader *self)
{
  g_autoptr (GList) arcs = g_list_sort (g_hash_table_get_keys (self->arcs), compare_arcs);

  for (guint i = 0; i < self->flat->len; i++)
    add_flat_row (self, &g_array_index (self->flat, HlGprofRow, i), i);
  for (guint i = 0; i < self->entries->len; i++)
    {
      const Entry *entry = self->entries->pdata[i];

      if (!entry->is_in_flat_profile)
        add_figures (self, entry->location, &entry->row);
      if (entry->row.children != HL_UNKNOWN && !self->is_by_line)
        hl_builder_add_function_total (self->builder, get_function (self, entry->location), 0,
                                       entry->row.own + entry->row.children);
    }
  for (GList *l = arcs; l; l = l->next)
    {
      const Arc *arc = l->data;
      HlId id = hl_builder_intern_arc (self->builder, arc->caller->location,
                                       get_function (self, arc->callee->location), arc->count);

      /* By line, gprof shares out only the time of a callee's first line. */
      if (!self->is_by_line)
        hl_builder_add_arc_value (self->builder, id, 0, arc->cost);
    }
  add_unlisted (self);
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_autoptr (GArray) flat = g_array_new (FALSE, FALSE, sizeof (HlGprofRow));
  g_autoptr (GArray) parents = g_array_new (FALSE, FALSE, sizeof (HlGprofRow));
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) indexes = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GHashTable) names = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) arcs = g_hash_table_new_full (arc_hash, arc_equal, g_free, NULL);
  g_autoptr (GString) heading = g_string_new (NULL);
  Reader self = {
    .builder = context->builder,
    .flat = flat,
    .parents = parents,
    .entries = entries,
    .indexes = indexes,
    .names = names,
    .arcs = arcs,
    .heading = heading,
  };
  gboolean has_time = FALSE;
  const HlProfile *profile = hl_builder_peek (self.builder);
  const char *line;
  gsize length;

  hl_builder_set_shape (self.builder, HL_SHAPE_COUNTED_ARCS);
  self.dimension =
      hl_gprof_dimension_find (hl_input_peek (context->input, MAX_SURVEYED_BYTES, &length));
  self.scales = hl_gprof_scales_new (&self.dimension);
  hl_gprof_dimension_intern_metric (&self.dimension, self.builder);
  while ((line = hl_input_read_line (context->input, &length)))
    read_row (&self, context->input, line, hl_trim_end (line, line + strlen (line)));
  if (flat->len == 0 && entries->len == 0 && self.unread_line != 0)
    return hl_format_fail_at_line (
        error, self.unread_line, _ ("This is not a row as gprof prints it, and nor is any other"));
  build_profile (&self);

  for (HlId i = 0; i < profile->n_samples; i++)
    has_time |= profile->sample_values[0][i] != 0;
  if (!has_time)
    hl_builder_add_note (self.builder, HL_NOTE_INFO,
                         _ ("gprof took no samples. The program ran for under 0.01 s, or spent its "
                            "time waiting or in shared libraries."));
  return TRUE;
}

const HlFormat hl_gprof_format = {
  .name = "gprof",
  .score = score,
  .load = load,
};
