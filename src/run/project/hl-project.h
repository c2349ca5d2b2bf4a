/* What is kept for each program or script that the user has run, and for each named configuration,
 * in a folder of its own among the user's data. These calls block. */

#pragma once

#include "model/hl-profile.h"
#include "run/project/hl-local-config.h"
#include "run/server/hl-process-list.h"

G_BEGIN_DECLS

/* The folder need not exist yet. */
char *hl_project_dup_folder (const HlRunConfig *config);
/* A configuration whose private values were left out is not saved. */
gboolean hl_project_save (const HlRunConfig *config, GError **error);
/* Saves it only if there is none yet, so as to keep what the user has set up in the window. */
void hl_project_save_if_new (const HlRunConfig *config);
/* The configuration in a project's folder, or else the defaults. */
HlRunConfig *hl_project_load (const char *folder);
/* How to run a program or a source file: as last time, or else as seems likely. */
HlRunConfig *hl_project_propose (const char *program);
/* How to run a command that was typed in a folder, with all else as it was set up last time. */
HlRunConfig *hl_project_propose_for_command (const char *const *argv, const char *folder);
/* How to record a running process, with all else as for the last one of that name and folder. */
HlRunConfig *hl_project_propose_for_process (const HlProcess *process);
/* How to record a profile again. `folder`, which may be NULL, is where it is. */
HlRunConfig *hl_project_propose_for_profile (const HlProfile *profile, const char *folder);
/* Returns an array of HlRunConfig, the last saved first. */
GPtrArray *hl_project_list (void);

G_END_DECLS
