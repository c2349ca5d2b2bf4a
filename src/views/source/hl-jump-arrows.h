/* The arrows beside a listing, laid out so that each row can draw its own part. */

#pragma once

#include <gtk/gtk.h>

#include "analysis/code/hl-listing.h"

G_BEGIN_DECLS

/* One row's part of the arrows. Each member is a set of lanes, the lowest bit nearest to the text.
 */
typedef struct
{
  guint8 up, down; /* that reach the row's top and bottom */
  guint8 leaving, arriving;
  guint8 backward; /* whose arrow goes up the listing, as that of a loop does */
} HlJumpArrows;

/* Returns one for each row. Jumps to one place share a lane; where lanes run out, the longest jumps
 * go without. */
HlJumpArrows *hl_jump_arrows_new (const HlListing *listing);
void hl_jump_arrows_draw (const HlJumpArrows *self,
                          GtkWidget *widget,
                          GtkSnapshot *snapshot,
                          const graphene_rect_t *box);

G_END_DECLS
