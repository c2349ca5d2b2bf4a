/* Makes a row of each instruction of a function's code, and gives the rows the costs of the
 * profile's locations by their addresses. */

#include "analysis/code/hl-listing-private.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "base/hl-cancel.h"
#include "model/hl-metric.h"
#include "symbols/hl-demangle.h"

/* A stack, or an arc, that passes through a row. */
typedef struct
{
  HlId row;
  HlId stack; /* HL_NONE for an arc */
  gint64 total;
} Visit;

gboolean
hl_listing_is_possible (const HlProfile *profile)
{
  g_return_val_if_fail (profile != NULL, FALSE);

  for (const HlLocation *at = profile->locations; at < profile->locations + profile->n_locations;
       at++)
    if (at->address != 0 && profile->functions[at->function].module != HL_NONE)
      return TRUE;
  return FALSE;
}

HlId
hl_listing_find (const HlListing *self, guint64 address)
{
  for (guint i = 0, first_row = 0; i < self->pieces->len; i++)
    {
      const HlMachineCode *piece = self->pieces->pdata[i];
      HlId found = hl_machine_code_find (piece, address);

      if (found != HL_NONE)
        return first_row + found;
      first_row += piece->instructions->len;
    }
  return HL_NONE;
}

static gboolean
is_same_file (const char *a, const char *b)
{
  g_autofree char *left = NULL;
  g_autofree char *right = NULL;

  if (g_str_equal (a, b))
    return TRUE;
  if (!strstr (a, "./") && !strstr (b, "./"))
    return FALSE;
  left = g_canonicalize_filename (a, "/");
  right = g_canonicalize_filename (b, "/");
  return g_str_equal (left, right);
}

HlId
hl_listing_find_file (const HlListing *self, const char *path)
{
  const HlProfile *profile;

  g_return_val_if_fail (self != NULL, HL_NONE);

  profile = self->graph->profile;
  for (HlId file = 0; path && file < profile->n_files; file++)
    if (is_same_file (profile->files[file], path))
      return file;
  return HL_NONE;
}

gboolean
hl_listing_row_has_line (const HlListing *self, HlId index, HlId file, guint32 line)
{
  const HlListingRow *row;

  g_return_val_if_fail (self != NULL && index < self->n_rows, FALSE);

  row = &self->rows[index];
  if (file == HL_NONE || line == 0)
    return FALSE;
  for (const HlFrame *frame = row->frames; frame < row->frames + row->n_frames; frame++)
    if (frame->line == line && frame->file
        && is_same_file (frame->file, self->graph->profile->files[file]))
      return TRUE;
  return row->file == file && row->line == line;
}

/* The frame of a row that is of the listed function, which may have been inlined into another. */
static const HlFrame *
find_own_frame (const HlListing *self, const HlListingRow *row)
{
  const HlProfile *profile = self->graph->profile;
  const char *symbol = profile->functions[self->function].symbol;
  gsize length = hl_measure_base_symbol (symbol);

  for (guint i = row->n_frames; profile->shape == HL_SHAPE_STACKS && i-- > 1;)
    if (row->frames[i].symbol && hl_measure_base_symbol (row->frames[i].symbol) == length
        && strncmp (row->frames[i].symbol, symbol, length) == 0)
      return &row->frames[i];
  return row->n_frames > 0 ? row->frames : NULL;
}

static void
add_rows (HlListing *self)
{
  g_autoptr (GHashTable) files = g_hash_table_new (NULL, NULL);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (HlListingRow));

  for (guint p = 0; p < self->pieces->len; p++)
    {
      const HlMachineCode *piece = self->pieces->pdata[p];

      for (guint i = 0; i < piece->instructions->len; i++)
        {
          const HlInstruction *instruction = &g_array_index (piece->instructions, HlInstruction, i);
          const HlInstructionNote *note = &g_array_index (piece->notes, HlInstructionNote, i);
          HlListingRow row = {
            .instruction = instruction,
            .piece = piece,
            .target_name = note->target_name,
            .frames =
                note->n_frames ? &g_array_index (piece->frames, HlFrame, note->first_frame) : NULL,
            .n_frames = note->n_frames,
            .target = HL_NONE,
            .file = HL_NONE,
            .executions = HL_UNKNOWN,
          };
          const HlFrame *frame = find_own_frame (self, &row);

          if (instruction->target != 0 && instruction->flow != HL_FLOW_CALL)
            row.target = hl_listing_find (self, instruction->target);
          if (frame && frame->file)
            {
              if (!g_hash_table_contains (files, frame->file))
                g_hash_table_insert (files, (gpointer) frame->file,
                                     GUINT_TO_POINTER (hl_listing_find_file (self, frame->file)));
              row.file = GPOINTER_TO_UINT (g_hash_table_lookup (files, frame->file));
              row.line = frame->line;
            }
          g_array_append_val (rows, row);
        }
    }
  self->n_rows = rows->len;
  self->rows = (HlListingRow *) g_array_free (rows, FALSE);
}

/* Returns the row of each location, or HL_NONE. */
static HlId *
place_locations (HlListing *self, GCancellable *cancellable)
{
  const HlProfile *profile = self->graph->profile;
  HlId module = profile->functions[self->function].module;
  HlId *rows = g_new0 (HlId, profile->n_locations);

  for (HlId i = 0; i < profile->n_locations && !hl_is_cancelled_at (cancellable, i); i++)
    {
      const HlLocation *at = &profile->locations[i];

      rows[i] = at->address != 0 && profile->functions[at->function].module == module
                    ? hl_listing_find (self, at->address)
                    : HL_NONE;
      /* Some stored runs keep no lines with their code. */
      if (rows[i] != HL_NONE && at->function == self->function && self->rows[rows[i]].line == 0)
        {
          self->rows[rows[i]].file = at->file;
          self->rows[rows[i]].line = at->line;
        }
    }
  return rows;
}

static void
add_stacks (HlListing *self, const HlId *location_row, GCancellable *cancellable)
{
  const HlCallGraphPrivate *graph = hl_call_graph_get_private (self->graph);
  const HlProfile *profile = self->graph->profile;
  g_autofree HlId *covered_ends = g_new0 (HlId, self->n_rows);

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (cancellable, s); s++)
    {
      Visit visit = {
        .row = location_row[profile->stack_location[s]],
        .stack = s,
        .total = hl_call_graph_get_stack_total (graph, s),
      };

      if (visit.row == HL_NONE)
        continue;
      self->rows[visit.row].self += graph->stack_self[s];
      if (!hl_claim_subtree (profile, s, &covered_ends[visit.row]))
        continue;
      self->rows[visit.row].total += visit.total;
      g_array_append_val (self->visits, visit);
    }
}

/* Adds the cost of each call to its row. Estimates are left out, and so are calls inside a cycle,
 * which would count its cost again. */
static void
add_arcs (HlListing *self, const HlId *location_row, GCancellable *cancellable)
{
  const HlArcGraph *arcs = hl_call_graph_get_private (self->graph)->arcs;
  const HlProfile *profile = self->graph->profile;

  for (HlId i = 0; arcs && i < profile->n_arcs && !hl_is_cancelled_at (cancellable, i); i++)
    {
      Visit visit = { .row = location_row[profile->arcs[i].site], .stack = HL_NONE };
      HlEdge edge;
      HlCall call;

      if (visit.row == HL_NONE)
        continue;
      edge = hl_arc_graph_get_arc (arcs, i);
      call = hl_arc_graph_describe (arcs, &edge);
      if (call.total == HL_UNKNOWN || call.is_estimated || hl_arc_graph_is_inner (arcs, &edge))
        continue;
      visit.total = call.total;
      self->rows[visit.row].total = hl_add_known (self->rows[visit.row].total, call.total);
      g_array_append_val (self->visits, visit);
    }
}

/* A simulator's count of instructions is, for one instruction, how often it ran. */
static void
count_executions (HlListing *self, const HlId *location_row, GCancellable *cancellable)
{
  const HlProfile *profile = self->graph->profile;
  HlId metric = profile->shape == HL_SHAPE_ARCS
                    ? hl_profile_find_role (profile, HL_ROLE_SIMULATED_INSTRUCTIONS)
                    : HL_NONE;

  if (metric == HL_NONE)
    return;
  for (HlId row = 0; row < self->n_rows; row++)
    self->rows[row].executions = 0;
  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    {
      HlId row = location_row[profile->stack_location[profile->sample_stack[i]]];

      if (row != HL_NONE)
        self->rows[row].executions += hl_call_graph_weigh_sample (self->graph, metric, i);
    }
}

HlListing *
hl_listing_new (HlCallGraph *graph, HlId function, GCancellable *cancellable, GError **error)
{
  g_autoptr (HlListing) self = NULL;
  g_autofree HlId *location_row = NULL;

  g_return_val_if_fail (graph != NULL && function < graph->profile->n_functions, NULL);

  self = g_new0 (HlListing, 1);
  self->graph = hl_call_graph_ref (graph);
  self->function = function;
  self->pieces = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_machine_code_free);
  self->visits = g_array_new (FALSE, FALSE, sizeof (Visit));
  if (!hl_listing_find_pieces (self, error))
    return NULL;
  add_rows (self);
  if (!hl_listing_check_build (self, error))
    return NULL;
  location_row = place_locations (self, cancellable);
  add_stacks (self, location_row, cancellable);
  add_arcs (self, location_row, cancellable);
  count_executions (self, location_row, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
hl_listing_free (HlListing *self)
{
  g_array_unref (self->visits);
  g_free (self->rows);
  g_ptr_array_unref (self->pieces);
  hl_call_graph_unref (self->graph);
  g_free (self);
}

gint64
hl_listing_sum_total (const HlListing *self,
                      gboolean (*is_chosen) (HlId row, gconstpointer data),
                      gconstpointer data)
{
  HlId covered_end = 0;
  gint64 total = 0;

  g_return_val_if_fail (self != NULL && is_chosen != NULL, 0);

  for (guint i = 0; i < self->visits->len; i++)
    {
      const Visit *visit = &g_array_index (self->visits, Visit, i);

      if (is_chosen (visit->row, data)
          && (visit->stack == HL_NONE
              || hl_claim_subtree (self->graph->profile, visit->stack, &covered_end)))
        total = hl_add_known (total, visit->total);
    }
  return total;
}
