/* The place is the selection's own line if it has one; or else its call of the preferred callee, or
 * its hottest line. */

#include "views/source/hl-source-place.h"

#include <math.h>

#define MAX_CALLERS_TRIED 16
/* Lines of other functions list a call, and count as hot, from this share of the whole. */
#define LEAST_SHARE 0.01

static void
list_parts (HlSourcePlace *self, const HlLines *lines)
{
  HlSourcePart *part = NULL;

  for (const HlLine *line = lines->lines; line < lines->lines + lines->n_lines; line++)
    {
      if (!part || part->file != line->file)
        {
          HlSourcePart next = { .file = line->file,
                                .line = hl_lines_find_hottest (lines, line->file)->line };

          g_array_append_val (self->parts, next);
          part = &g_array_index (self->parts, HlSourcePart, self->parts->len - 1);
        }
      part->self += line->self;
    }
}

/* The line with the costliest call of a function, or NULL. */
static const HlLine *
find_call (const HlLines *lines, HlId callee)
{
  const HlLine *best = NULL;
  gint64 most = 0;

  for (const HlLine *line = lines->lines; line < lines->lines + lines->n_lines; line++)
    for (const HlLineCall *call = line->calls; call < line->calls + line->n_calls; call++)
      if (call->call.function == callee && (!best || call->call.total > most))
        {
          best = line;
          most = call->call.total;
        }
  return best;
}

static gboolean
has_source (const HlViewRequest *request, HlId file)
{
  g_autoptr (HlSource) source =
      file != HL_NONE ? hl_source_find (request->graph->profile, file, request->folder) : NULL;

  return source != NULL;
}

static void
choose_line (HlSourcePlace *self, const HlViewRequest *request, const HlLines *lines)
{
  const HlProfile *profile = self->graph->profile;
  const HlFunction *function = &profile->functions[self->function];
  const HlLine *line = find_call (lines, request->selection.callee);

  if (!line)
    line = hl_lines_find_hottest (lines, HL_NONE);
  /* A line of a system header says less than the function that it was inlined into. */
  if (line && line->file != function->file && function->file != HL_NONE
      && (g_str_has_prefix (profile->files[line->file], "/usr/")
          || !has_source (request, line->file)))
    line = hl_lines_find_hottest (lines, function->file);
  self->file = line ? line->file : function->file;
  self->line = line ? line->line : function->line;
}

/* Looks for the nearest caller that has a source, going up by the costliest call each time. */
static void
find_caller (HlSourcePlace *self, const HlViewRequest *request)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  HlId function = self->function;

  while (function != HL_NONE && g_hash_table_size (seen) < MAX_CALLERS_TRIED)
    {
      g_autoptr (GArray) callers = hl_call_graph_list_callers (self->graph, function);

      g_hash_table_add (seen, GUINT_TO_POINTER (function));
      self->callee = function;
      function = HL_NONE;
      for (guint i = 0; i < callers->len && function == HL_NONE; i++)
        if (!g_hash_table_contains (seen,
                                    GUINT_TO_POINTER (g_array_index (callers, HlCall, i).function)))
          function = g_array_index (callers, HlCall, i).function;
      if (function != HL_NONE
          && has_source (request, self->graph->profile->functions[function].file))
        {
          self->caller = function;
          return;
        }
    }
}

static gint64
find_hottest_total (const HlSourcePlace *self)
{
  gint64 total = 0;

  for (guint i = 0; i < self->lines->n_lines; i++)
    if (self->lines->lines[i].function == self->function)
      total = MAX (total, self->lines->lines[i].total);
  return total;
}

HlSourcePlace *
hl_source_place_new (const HlViewRequest *request)
{
  g_autoptr (HlSourcePlace) self = NULL;
  g_autoptr (HlLines) lines = NULL;

  g_return_val_if_fail (request != NULL, NULL);

  self = g_new (HlSourcePlace, 1);
  *self = (HlSourcePlace){
    .graph = hl_call_graph_ref (request->graph),
    .function = request->selection.function,
    .parts = g_array_new (FALSE, FALSE, sizeof (HlSourcePart)),
    .file = request->selection.file,
    .line = request->selection.line,
    .caller = HL_NONE,
  };
  if (self->function == HL_NONE)
    return g_steal_pointer (&self);

  lines = hl_lines_new (self->graph, self->function, HL_NONE, request->cancellable);
  if (!lines)
    return NULL;
  list_parts (self, lines);
  if (self->file == HL_NONE)
    choose_line (self, request, lines);
  if (self->file != HL_NONE)
    self->source = hl_source_find (self->graph->profile, self->file, request->folder);
  if (!self->source)
    {
      find_caller (self, request);
      return g_steal_pointer (&self);
    }
  self->lines = hl_lines_new (self->graph, HL_NONE, self->file, request->cancellable);
  if (!self->lines)
    return NULL;
  self->hottest_total = find_hottest_total (self);
  self->counters = hl_count_lines (self->graph, self->lines, request->cancellable);
  self->splits = hl_line_splits_new (self->graph, self->lines, request->cancellable);
  if (g_cancellable_is_cancelled (request->cancellable))
    return NULL;
  return g_steal_pointer (&self);
}

void
hl_source_place_free (HlSourcePlace *self)
{
  g_clear_pointer (&self->source, hl_source_free);
  g_clear_pointer (&self->splits, hl_line_splits_free);
  g_clear_pointer (&self->lines, hl_lines_free);
  g_clear_pointer (&self->counters, g_ptr_array_unref);
  g_array_unref (self->parts);
  hl_call_graph_unref (self->graph);
  g_free (self);
}

static guint
count_listed_calls (const HlSourcePlace *self, const HlLine *line)
{
  guint most = MIN (line->n_calls, HL_MAX_LISTED_CALLS);
  guint n = 0;

  if (line->function == self->function)
    return most;
  while (n < most && line->calls[n].call.total >= LEAST_SHARE * self->graph->magnitude)
    n++;
  return n;
}

/* The selected function's lines are measured against its hottest. Those of other functions are
 * measured against the whole profile, and stay faint. */
static GdkRGBA
get_heat_color (const HlSourcePlace *self, const HlLine *line)
{
  gboolean is_own = line->function == self->function;
  gint64 full = is_own ? self->hottest_total : self->graph->magnitude;
  double share = (double) line->total / MAX (1, full);
  double heat = CLAMP (share, 0, 1) * (is_own ? 1 : 0.25);

  return (GdkRGBA){
    .red = 1,
    .green = 0.6 - 0.27 * heat,
    .blue = 0.15,
    .alpha = line->total > 0 ? 0.05 + 0.37 * sqrt (heat) : 0,
  };
}

gboolean
hl_source_place_get_note (const HlSourcePlace *self, guint32 number, HlLineNote *note)
{
  const HlLine *line;

  g_return_val_if_fail (self != NULL && self->lines != NULL, FALSE);
  g_return_val_if_fail (note != NULL, FALSE);

  line = hl_lines_find (self->lines, self->file, number);
  if (!line)
    return FALSE;
  note->line = line;
  note->split = hl_line_splits_get (self->splits, line);
  note->n_calls = count_listed_calls (self, line);
  note->is_own = line->function == self->function;
  note->is_hottest = note->is_own && line->total == self->hottest_total;
  note->is_hot = note->is_hottest || line->total >= LEAST_SHARE * self->graph->magnitude;
  note->heat = get_heat_color (self, line);
  return TRUE;
}
