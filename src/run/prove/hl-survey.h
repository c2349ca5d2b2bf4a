/* Finds the files that a program wrote or deleted, by scanning before and after it runs. That works
 * for any program under any recorder, and does not touch it. These calls block. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _HlSurvey HlSurvey;

/* What the second scan has found. The paths are absolute. */
typedef struct
{
  GStrv paths; /* of the files that have changed, come or gone */
  /* The files that have changed, but that some process still has open for writing. Such a file is
   * unfinished, or not the program's at all, as the log of "tee" is. */
  GStrv busy_paths;
  gboolean is_whole; /* FALSE if there were too many files to look at all */
  /* From each path to where its contents are, unless they are at that path; nullable. */
  GHashTable *places;
} HlChanges;

void hl_changes_clear (HlChanges *self);

/* Scans `folder`, the repository around it, and whatever else the words of a command name,
 * as "-o /tmp/x.csv" does. It skips hidden files and Python's caches. */
HlSurvey *hl_survey_new (const char *folder, const char *const *words);
void hl_survey_free (HlSurvey *self);

/* Scans the same places again. */
HlChanges hl_survey_find_changes (const HlSurvey *self);

/* Scans nothing: it picks from the writes of a sealed execution those that a survey would find,
 * and any others in the home folder or beside `folder`.
 * `writes` is as hl_seal_list_writes() returns it, and must outlive the result. */
HlChanges hl_survey_pick_changes (const char *folder, const char *const *words, GHashTable *writes);
/* Returns the absolute paths that the words of a command name, as a survey takes them. */
GStrv hl_survey_list_named (const char *folder, const char *const *words);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlChanges, hl_changes_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSurvey, hl_survey_free)

G_END_DECLS
