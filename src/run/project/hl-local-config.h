/* A run configuration on this machine: its file, and where its paths lead. These calls block. */

#pragma once

#include "base/hl-words.h"
#include "model/record/hl-run-config.h"

G_BEGIN_DECLS

/* Reads the program, to pick a recorder that suits it. */
void hl_run_config_choose_recorder (HlRunConfig *self);
/* It picks the recorder likewise. `folder` may be NULL. */
HlRunConfig *hl_run_config_new_for_command (const char *const *argv, const char *folder);

/* A file that is missing or damaged gives the defaults. */
HlRunConfig *hl_run_config_load (const char *path);
gboolean hl_run_config_save (const HlRunConfig *self, const char *path, GError **error);

/* The paths that are returned are absolute. A leading "~/" is the home folder. */
char *hl_run_config_dup_folder (const HlRunConfig *self);
char *hl_run_config_resolve (const HlRunConfig *self, const char *path);
/* A bare name is looked for in the folder, then on PATH. The file need not exist. */
char *hl_run_config_dup_program (const HlRunConfig *self);

G_END_DECLS
