/* Turns the tables of hl-mat-tables.h into a profile. Each returns FALSE if a figure or an index is
 * out of its range. */

#pragma once

#include "formats/hotline-plugin.h"
#include "plugins/mat/hl-mat-tables.h"

G_BEGIN_DECLS

gboolean hl_matlab_add_profile (HotlineReader *reader, GVariant *functions);
gboolean hl_octave_add_profile (HotlineReader *reader, GVariant *functions, GVariant *nodes);

G_END_DECLS
