/* What the exporters share. */

#pragma once

#include <glib/gi18n.h>

#include "analysis/query/hl-excerpt.h"
#include "export/hl-export.h"

G_BEGIN_DECLS

#define HL_LOSS_OF_ESTIMATED_STACKS                                                                \
  N_ ("This profile has no stacks, so they are estimated from its calls, for one metric, without " \
      "lines or call counts.")

/* Appends text with a space for each control character, so that it cannot start a line. */
void hl_export_append_plain (GString *out, const char *text);
/* Appends a line: `prefix` as it is, and then `text` as plain text. */
void hl_export_append_line (GString *out, const char *prefix, const char *text);
/* Appends the function's colour in the flame graph, as in "#ffaa77". */
void hl_export_append_color (GString *out, const HlCallGraph *graph, HlId function);

/* The name of a function, for a format without modules: there, all unknown code would merge. */
char *hl_export_dup_name (const HlProfile *profile, HlId function);

G_END_DECLS
