/* The ratios that are commonly read off the events of perf and of Valgrind. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  const char *title;   /* untranslated; gettext knows it in the context "ratio" */
  const char *formula; /* as in analysis/query/hl-formula.h */
} HlKnownRatio;

/* Ended by a NULL title. Of several with one title, the first that fits a profile is meant. */
extern const HlKnownRatio hl_known_ratios[];

G_END_DECLS
