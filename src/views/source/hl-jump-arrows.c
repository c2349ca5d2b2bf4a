/* The jumps to one row form a bundle. Bundles take the nearest free lane, the shortest first. */

#include "views/source/hl-jump-arrows.h"

#define N_LANES 7
#define ALL_LANES ((1U << N_LANES) - 1)
#define LANE_PX 6
#define HEAD_PX 5

/* The jumps to one row. */
typedef struct
{
  HlId target;
  HlId first, last; /* the rows that its lane spans */
} Bundle;

static int
compare_lengths (gconstpointer left, gconstpointer right)
{
  const Bundle *a = left;
  const Bundle *b = right;

  return (int) (a->last - a->first) - (int) (b->last - b->first);
}

static void
place_bundle (HlJumpArrows *rows, const Bundle *bundle)
{
  guint taken = 0, lane = 1;

  for (HlId row = bundle->first; row <= bundle->last && taken != ALL_LANES; row++)
    taken |= rows[row].up | rows[row].down;
  if (taken == ALL_LANES)
    return;
  while (taken & lane)
    lane <<= 1;
  for (HlId row = bundle->first; row <= bundle->last; row++)
    {
      rows[row].up |= row > bundle->first ? lane : 0;
      rows[row].down |= row < bundle->last ? lane : 0;
      rows[row].backward |= bundle->last > bundle->target ? lane : 0;
    }
  rows[bundle->target].arriving = lane;
}

HlJumpArrows *
hl_jump_arrows_new (const HlListing *listing)
{
  g_autoptr (GArray) bundles = g_array_new (FALSE, FALSE, sizeof (Bundle));
  HlJumpArrows *rows;

  g_return_val_if_fail (listing != NULL, NULL);

  rows = g_new0 (HlJumpArrows, listing->n_rows);
  for (HlId row = 0; row < listing->n_rows; row++)
    g_array_append_vals (bundles, &(Bundle){ .target = row, .first = row, .last = row }, 1);
  for (HlId row = 0; row < listing->n_rows; row++)
    if (listing->rows[row].target != HL_NONE)
      {
        Bundle *bundle = &g_array_index (bundles, Bundle, listing->rows[row].target);

        bundle->first = MIN (bundle->first, row);
        bundle->last = MAX (bundle->last, row);
      }
  g_array_sort (bundles, compare_lengths);
  for (guint i = 0; i < bundles->len; i++)
    if (g_array_index (bundles, Bundle, i).first != g_array_index (bundles, Bundle, i).last)
      place_bundle (rows, &g_array_index (bundles, Bundle, i));
  for (HlId row = 0; row < listing->n_rows; row++)
    if (listing->rows[row].target != HL_NONE)
      rows[row].leaving = rows[listing->rows[row].target].arriving;
  return rows;
}

void
hl_jump_arrows_draw (const HlJumpArrows *self,
                     GtkWidget *widget,
                     GtkSnapshot *snapshot,
                     const graphene_rect_t *box)
{
  GtkStyleContext *style = gtk_widget_get_style_context (widget);
  double end = box->origin.x + box->size.width;
  double middle = floor (box->size.height / 2.0) + 0.5;
  GdkRGBA plain, accent;
  cairo_t *cr;

  if (!(self->up | self->down))
    return;
  gtk_style_context_get_color (style, &plain);
  gtk_style_context_lookup_color (style, "accent_color", &accent);
  plain.alpha *= 0.55F;
  cr = gtk_snapshot_append_cairo (snapshot, box);
  cairo_set_line_width (cr, 1);
  for (guint i = 0, lane = 1; i < N_LANES; i++, lane <<= 1)
    {
      double x = end - HEAD_PX - (i + 1) * LANE_PX + 0.5;

      gdk_cairo_set_source_rgba (cr, self->backward & lane ? &accent : &plain);
      cairo_move_to (cr, x, self->up & lane ? 0 : middle);
      cairo_line_to (cr, x, self->down & lane ? box->size.height : middle);
      if ((self->leaving | self->arriving) & lane)
        {
          cairo_move_to (cr, x, middle);
          cairo_line_to (cr, self->arriving & lane ? end - HEAD_PX : end, middle);
        }
      cairo_stroke (cr);
      if (self->arriving & lane)
        {
          cairo_move_to (cr, end, middle);
          cairo_rel_line_to (cr, -HEAD_PX - 1, -3.5);
          cairo_rel_line_to (cr, 0, 7);
          cairo_fill (cr);
        }
    }
  cairo_destroy (cr);
}
