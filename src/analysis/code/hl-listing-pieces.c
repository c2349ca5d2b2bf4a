/* Finds the code that a profile was taken of, and makes sure that it is that code. */

#include "analysis/code/hl-listing-private.h"

#include <gio/gio.h>
#include <glib/gi18n.h>

#include "analysis/graph/hl-call-graph-private.h"
#include "symbols/elf/hl-module.h"

#define MAX_PIECES 8

typedef struct
{
  guint64 address;
  gint64 cost;
} Place;

static int
compare_places (gconstpointer a, gconstpointer b)
{
  return hl_compare_descending (((const Place *) a)->cost, ((const Place *) b)->cost);
}

/* Returns an array of Place, costliest first. */
static GArray *
list_places (const HlCallGraph *graph, HlId function)
{
  const HlCallGraphPrivate *sums = hl_call_graph_get_private (graph);
  const HlProfile *profile = graph->profile;
  GArray *places = g_array_new (FALSE, FALSE, sizeof (Place));

  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      const HlLocation *at = &profile->locations[profile->stack_location[s]];

      if (at->function == function && at->address != 0)
        g_array_append_vals (
            places,
            &(Place){ .address = at->address, .cost = hl_call_graph_get_stack_total (sums, s) }, 1);
    }
  for (HlId i = 0; i < profile->n_arcs; i++)
    {
      const HlLocation *at = &profile->locations[profile->arcs[i].site];

      if (at->function == function && at->address != 0)
        g_array_append_vals (places, &(Place){ .address = at->address }, 1);
    }
  g_array_sort (places, compare_places);
  return places;
}

static int
compare_pieces (gconstpointer left, gconstpointer right)
{
  const HlMachineCode *a = *(HlMachineCode *const *) left;
  const HlMachineCode *b = *(HlMachineCode *const *) right;

  return (a->start > b->start) - (a->start < b->start);
}

static gboolean
overlaps (const GPtrArray *pieces, guint64 first, guint64 last)
{
  for (guint i = 0; i < pieces->len; i++)
    {
      const HlMachineCode *piece = pieces->pdata[i];

      if (first < piece->end && last >= piece->start)
        return TRUE;
    }
  return FALSE;
}

/* Reads the code around the costliest places, from the binary or, if that is NULL, the stored run.
 */
static gboolean
read_pieces (HlListing *self, HlBinary *binary, const GArray *places, GError **error)
{
  for (guint i = 0; i < places->len; i++)
    {
      guint64 address = g_array_index (places, Place, i).address;
      g_autoptr (HlMachineCode) piece = NULL;
      GError *failure = NULL;

      if (overlaps (self->pieces, address, address))
        continue;
      if (self->pieces->len == MAX_PIECES)
        {
          self->is_truncated = TRUE;
          break;
        }
      piece = binary ? hl_machine_code_read (binary, address, &failure)
                     : hl_machine_code_restore (self->graph->original->record, self->module->path,
                                                address, &failure);
      if (failure)
        {
          g_propagate_error (error, failure);
          return FALSE;
        }
      if (piece && !overlaps (self->pieces, piece->start, piece->end - 1))
        g_ptr_array_add (self->pieces, g_steal_pointer (&piece));
    }
  g_ptr_array_sort (self->pieces, compare_pieces);
  return TRUE;
}

static void
refuse_build (const HlModule *module, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
               _ ("%s is not the build that was profiled. Record it again"), module->path);
}

static void
explain_absence (const HlModule *module, gboolean has_binary, GError **error)
{
  if (has_binary)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("%s has no symbol that tells where this code starts and ends"), module->path);
  else if (module->build_id && g_file_test (module->path, G_FILE_TEST_IS_REGULAR))
    refuse_build (module, error);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("The machine code is in %s, which cannot be read here"), module->path);
}

gboolean
hl_listing_find_pieces (HlListing *self, GError **error)
{
  const HlProfile *profile = self->graph->profile;
  HlId module = profile->functions[self->function].module;
  g_autoptr (GArray) places = list_places (self->graph, self->function);
  g_autoptr (HlBinary) binary = NULL;

  if (module == HL_NONE || places->len == 0)
    {
      g_set_error_literal (
          error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
          _ ("The profile has no addresses for this function. For compiled code, but not for a "
             "script, the sampler, perf and Callgrind with --dump-instr=yes record them"));
      return FALSE;
    }
  self->module = &profile->modules[module];
  binary = hl_binary_open_module (self->module);
  /* Without a build id, the binary may be another, so the stored run's copy comes first. That
   * copy goes by the path, and so is never of a displaced module. */
  if ((!binary || !self->module->build_id) && self->module->displaced_us <= 0
      && !read_pieces (self, NULL, places, error))
    return FALSE;
  self->is_stored = self->pieces->len > 0;
  if (binary && !self->is_stored && !read_pieces (self, binary, places, error))
    return FALSE;
  if (self->pieces->len == 0 && binary && !self->module->build_id
      && hl_binary_get_facts (binary)->has_symbols
      && profile->functions[self->function].file != HL_NONE)
    refuse_build (self->module, error);
  else if (self->pieces->len == 0)
    explain_absence (self->module, binary != NULL, error);
  return self->pieces->len > 0;
}

static gboolean
has_other_line (const HlListingRow *row, guint32 line)
{
  for (guint i = 0; i < row->n_frames; i++)
    if (row->frames[i].line == line || row->frames[i].line == 0)
      return FALSE;
  return line != 0 && row->n_frames > 0;
}

/* Whether no instruction starts at an address, which lies in `row` or, for HL_NONE, in no row. Code
 * outside the rows proves nothing if some pieces may have been left out. */
static gboolean
misses_instruction (const HlListing *self, HlId row, guint64 address)
{
  if (row == HL_NONE)
    return !self->is_stored && self->pieces->len < MAX_PIECES;
  return self->rows[row].instruction->address != address;
}

gboolean
hl_listing_check_build (HlListing *self, GError **error)
{
  const HlProfile *profile = self->graph->profile;
  guint n_places = 0, n_other_lines = 0;
  gboolean is_astray = FALSE;

  if (self->module->build_id)
    return TRUE;
  for (const HlLocation *at = profile->locations; at < profile->locations + profile->n_locations;
       at++)
    {
      HlId row = at->function == self->function ? hl_listing_find (self, at->address) : HL_NONE;

      /* A profile of arcs gives the exact start of every instruction that ran. */
      if (at->function == self->function && at->address != 0 && profile->shape == HL_SHAPE_ARCS)
        is_astray |= misses_instruction (self, row, at->address);
      if (row == HL_NONE)
        continue;
      n_places++;
      if (has_other_line (&self->rows[row], at->line))
        n_other_lines++;
    }
  /* Tools differ over a few lines even of one build. */
  if (is_astray || n_other_lines > n_places / 4)
    {
      refuse_build (self->module, error);
      return FALSE;
    }
  self->is_unproven = !self->is_stored;
  return TRUE;
}
