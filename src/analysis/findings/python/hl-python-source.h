/* The statements of the Python files that a run has stored, as evidence for findings.
 *
 * Only stored text is used: a file on the disk may have changed since the run. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef struct _HlPythonSources HlPythonSources;
typedef struct _HlStatement HlStatement;

/* A logical line. The statements of a file lie in one array, in their order. */
struct _HlStatement
{
  /* On one line, without indentation and comments. Of strings, only letters and digits are left. */
  char *text;
  guint indent;
  guint32 last_line;
  const HlStatement *parent; /* the one that opens its block, or NULL */
  guint n_inside;            /* so many of the following statements are in its own block */
};

/* `record` may be NULL. */
HlPythonSources *hl_python_sources_new (const HlRecord *record);
void hl_python_sources_free (HlPythonSources *self);

/* The statement that holds a line. Where that is not known, its text is empty. `path` may be NULL.
 */
const HlStatement *hl_python_sources_find (HlPythonSources *self, const char *path, guint32 line);

gboolean hl_statement_matches (const HlStatement *self, const char *pattern);
/* What the first group of a regular expression matches, or NULL. */
char *hl_statement_dup_match (const HlStatement *self, const char *pattern);

/* The innermost "for" or "while" within the same function that repeats it, or NULL. */
const HlStatement *hl_statement_find_loop (const HlStatement *self);
/* Whether its own "for", or one around it in the same function, sets a variable. */
gboolean hl_statement_has_loop_variable (const HlStatement *self, const char *name);

G_END_DECLS
