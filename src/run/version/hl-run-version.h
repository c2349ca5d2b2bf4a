/* The version that a run in the history was made of, with all that is needed to execute it again.
 * It lies beside the run for as long as that may be a baseline. These calls block. */

#pragma once

#include "run/build/hl-built-program.h"
#include "run/project/hl-history.h"
#include "run/version/hl-launch.h"
#include "run/version/hl-version.h"

G_BEGIN_DECLS

typedef struct
{
  HlVersion *version;
  HlFileStore *store;
  HlLaunch *launch; /* NULL if the program was built for its recorder, and so must be built anew */
  guint n_columns;  /* of the terminal that took its output; 0 if that was no terminal */
  gint64 saved_ns;  /* the real time of its saving, just after the run; once it is loaded */
} HlRunVersion;

/* Takes the version of a program that is about to start. Returns NULL, with a warning if the user
 * should know, if it cannot be executed again. */
HlRunVersion *hl_run_version_take (const HlBuiltProgram *program,
                                   const HlRunControls *controls,
                                   HlRunResult *result);
/* `run_path` is that of a run's file. Returns NULL if the run has no version, or no longer. */
HlRunVersion *hl_run_version_load (const char *run_path);
gboolean hl_run_version_exists (const char *run_path);
gboolean hl_run_version_save (const HlRunVersion *self, const char *run_path, GError **error);
void hl_run_version_free (HlRunVersion *self);

/* The version of a run that was made on a host stays there, and the history has a note of that. */
void hl_run_version_note_elsewhere (const char *run_path);
gboolean hl_run_version_is_elsewhere (const char *run_path);

/* Removes the versions of the runs that are unlikely to be a baseline again, and all files that no
 * version has. */
void hl_run_versions_prune (const HlRunConfig *config);
/* The bytes that the versions of a history take. */
gint64 hl_run_versions_measure (const HlRunConfig *config);

/* Returns the names of the files that a person would say have changed: those that no build has
 * made, unless only such differ. `changes` are HlVersionChange. Names start from the repository or
 * `folder`. `left_behind`, which may be NULL, is a set of paths to leave out. */
GStrv hl_version_name_changes (const GArray *changes, const char *folder, GHashTable *left_behind);
/* Returns the set of the paths among `changes` that are as the version's own run left them, and so
 * no change of the user's. They are borrowed from the changes. The run's facts list most of what it
 * wrote; `written`, which may be NULL, is a set of further real paths that the program writes. */
GHashTable *hl_run_version_list_left_behind (const HlRunVersion *self,
                                             const HlRunFacts *facts,
                                             const GArray *changes,
                                             GHashTable *written);
/* The name of one file, likewise. */
char *hl_version_name_file (const char *path, const char *folder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRunVersion, hl_run_version_free)

G_END_DECLS
