/* One more thing for the check of results to ignore: a kind of line, or a file. It is offered to
 * the user together with the difference that it would set aside. */

#pragma once

#include "model/record/hl-run-config.h"

G_BEGIN_DECLS

typedef struct
{
  const char *key; /* of the configuration's field; NULL if there is no rule */
  char *value;     /* what to add to that field */
} HlIgnoreRule;

/* `is_numbered` says that the name changes from run to run, by its digits. */
HlIgnoreRule hl_ignore_rule_for_file (const char *name, gboolean is_numbered);
/* `pattern` is a regular expression. */
HlIgnoreRule hl_ignore_rule_for_lines (const char *pattern);
void hl_ignore_rule_clear (HlIgnoreRule *self);

/* Adds the rule to its field, unless that has it already. */
void hl_ignore_rule_apply (const HlIgnoreRule *self, HlRunConfig *config);
gboolean hl_ignore_rule_is_applied (const HlIgnoreRule *self, const HlRunConfig *config);

/* For a button, as in "Ignore run.log". */
char *hl_ignore_rule_dup_label (const HlIgnoreRule *self);
/* For the command line, as in "--ignore '^Time'". */
char *hl_ignore_rule_dup_option (const HlIgnoreRule *self);

G_END_DECLS
