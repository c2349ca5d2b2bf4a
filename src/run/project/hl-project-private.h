/* What hl-project.c and hl-project-upgrade.c, which moves the histories of version 0.1.0, ask of
 * each other. */

#pragma once

#include "run/project/hl-project.h"

G_BEGIN_DECLS

#define HL_PROJECT_CONFIG_NAME "run.ini"

/* The folder of a configuration; and the one that version 0.1.0 gave it, which went by the first
 * word of the command alone. For most programs they are the same. */
char *hl_project_locate (const HlRunConfig *config);
char *hl_project_locate_by_program (const HlRunConfig *config);

/* Moves each run, with its pin and configuration, out of a folder of the second kind and into its
 * own. What cannot be moved stays, and is tried again at the next call. */
void hl_project_upgrade (const char *folder);

G_END_DECLS
