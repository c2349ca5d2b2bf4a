/* How figures are written for people, the same in the window and on the command line.
 * Figures follow the locale, and are "" where unknown. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

/* As in "1.24 s", "38 MiB" or "1,240,000". An estimate starts with "≈". */
char *hl_present_cost (gint64 cost, HlUnit unit, gboolean is_estimated);
/* A cost in a few characters: a large count reads as in "12.4 M". */
char *hl_present_brief (gint64 cost, HlUnit unit, gboolean is_estimated);
/* A figure that need not be whole, such as a cost per call. NAN is unknown. */
char *hl_present_mean (double cost, HlUnit unit, gboolean is_estimated);
/* A time that is only planned, rounded up, as in "10 s" or "3 min". */
char *hl_present_rough_time (gint64 time_ns);
/* As in "−1.4 s" or "+12". */
char *hl_present_difference (double difference, HlUnit unit);
/* As in "27.0%". A cost that is not zero never reads as 0.0%. */
char *hl_present_share (gint64 cost, gint64 total, gboolean is_estimated);
/* The sentences that say what shares are of where some costs are below zero. */
char *hl_present_negative_costs (gint64 magnitude, HlUnit unit);

/* Appends a sentence to a paragraph. */
void hl_add_sentence (GString *text, const char *format, ...) G_GNUC_PRINTF (2, 3);

G_END_DECLS
