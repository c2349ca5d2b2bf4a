/* What the user has said may differ between two results, and the comparing of texts by that. */

#pragma once

#include "run/check/hl-ignore-rule.h"
#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

typedef struct
{
  GRegex *ignored_lines; /* nullable */
  GStrv ignored_files;   /* patterns */
  GStrv checked_files;   /* if there are any, they alone are the result */
  double tolerance;      /* by which numbers may differ, relative to their size */
} HlCheckRules;

/* Fails at the first rule that makes no sense, and keeps those before it. Clear it in either case.
 */
gboolean hl_check_rules_init (HlCheckRules *self, const HlRunConfig *config, GError **error);
void hl_check_rules_clear (HlCheckRules *self);

gboolean hl_check_rules_ignore_file (const HlCheckRules *self, const char *name);
/* Returns the text without the lines to ignore. */
GBytes *hl_check_rules_filter (const HlCheckRules *self, GBytes *text);

/* Returns a sentence on the first line that differs, or NULL if none does. `pattern` gets a regular
 * expression for lines of that kind, or NULL if they have no words in common. */
char *hl_check_rules_find_difference (const HlCheckRules *self,
                                      GBytes *before,
                                      GBytes *after,
                                      char **pattern);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlCheckRules, hl_check_rules_clear)

G_END_DECLS
