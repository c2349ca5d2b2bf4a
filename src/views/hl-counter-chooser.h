/* A button for choosing the metrics and ratios that stand side by side, and for defining ratios.
 *
 * Signal: chosen (GStrv counters), with the titles that are checked, as a query takes them.
 */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_COUNTER_CHOOSER (hl_counter_chooser_get_type ())
G_DECLARE_FINAL_TYPE (HlCounterChooser, hl_counter_chooser, HL, COUNTER_CHOOSER, AdwBin)

/* The button hides itself if the graph's profile has only one metric. */
void hl_counter_chooser_set_graph (HlCounterChooser *self, HlCallGraph *graph);

G_END_DECLS
