/* What the user has said may differ between two results, and the comparing of texts by that. */

#pragma once

#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

typedef struct
{
  GRegex *ignored_lines; /* nullable */
  GStrv ignored_files;   /* patterns */
  GStrv checked_files;   /* if there are any, they alone are the result */
  double tolerance;
} HlCheckRules;

/* Fails if a rule makes no sense, and leaves that one out. Clear it in either case. */
gboolean hl_check_rules_init (HlCheckRules *self, const HlRunConfig *config, GError **error);
void hl_check_rules_clear (HlCheckRules *self);

gboolean hl_check_rules_ignore_file (const HlCheckRules *self, const char *name);
/* The text without the lines to ignore. */
GBytes *hl_check_rules_filter (const HlCheckRules *self, GBytes *text);

/* Returns a sentence on the first line that differs, or NULL if none does. `pattern` gets a regular
 * expression for lines of that kind, or NULL if they have no words in common. */
char *hl_check_rules_find_difference (const HlCheckRules *self,
                                      GBytes *before,
                                      GBytes *after,
                                      char **pattern);

/* One more thing to ignore, as the key of a configuration's field and what to add to it. */
typedef struct
{
  const char *key; /* NULL for nothing */
  char *value;
} HlIgnoring;

/* `is_numbered` says that the name changes from run to run, by its digits. */
HlIgnoring hl_ignoring_for_file (const char *name, gboolean is_numbered);
/* Takes `pattern`. */
HlIgnoring hl_ignoring_for_lines (char *pattern);
void hl_ignoring_clear (HlIgnoring *self);
/* Adds it to the field, unless that has it already. */
void hl_ignoring_apply (const HlIgnoring *self, HlRunConfig *config);
gboolean hl_ignoring_is_applied (const HlIgnoring *self, const HlRunConfig *config);
/* For a button, as in "Ignore run.log". */
char *hl_ignoring_dup_label (const HlIgnoring *self);
/* As in "--ignore '^Time'". */
char *hl_ignoring_dup_option (const HlIgnoring *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlCheckRules, hl_check_rules_clear)

G_END_DECLS
