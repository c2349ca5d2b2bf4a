/* A figure made of a profile's metrics: one metric, a sum, or a ratio of sums, as in
 * "Miss rate = (D1mr + D1mw) / (Dr + Dw) %".  */

#pragma once

#include "analysis/query/hl-context.h"
#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef struct
{
  char *title;
  char *text;          /* without the title */
  GArray *numerator;   /* guint, a metric for each term */
  GArray *denominator; /* the same; empty unless it is a ratio */
  gboolean is_percentage;
} HlFormula;

/* `text` may also be the title of a known ratio, translated or not. */
HlFormula *hl_formula_parse (const HlProfile *profile,
                             const char *text,
                             const HlContext *context,
                             GError **error);
void hl_formula_free (HlFormula *self);

/* Returns an array of HlFormula: the ratios, the context's and the well-known ones, whose metrics
 * the profile has. */
GPtrArray *hl_formula_list_ratios (const HlProfile *profile, const HlContext *context);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlFormula, hl_formula_free)

G_END_DECLS
