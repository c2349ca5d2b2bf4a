/* Finds the files that a program wrote or deleted, by looking before and after it runs. That works
 * for any program under any recorder, and does not touch it. These calls block. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _HlSurvey HlSurvey;

/* Looks at `folder`, and at whatever else the words of a command name, as "-o /tmp/x.csv" does. It
 * passes over hidden files and Python's caches. */
HlSurvey *hl_survey_new (const char *folder, const char *const *words);
void hl_survey_free (HlSurvey *self);

/* Looks again, and returns the sorted absolute paths of the files that have changed, come or gone.
 * A file that some process still has open for writing, such as the log of a shell's redirection, is
 * that process's. `is_whole` is set to FALSE if there were too many files to look at all. */
GStrv hl_survey_list_changes (const HlSurvey *self, gboolean *is_whole);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSurvey, hl_survey_free)

G_END_DECLS
