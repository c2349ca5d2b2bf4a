/* Where the classes of a Java command come from. These calls look at files, and so block. */

#pragma once

#include "model/hl-profile.h"
#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

/* The folders that may hold the program's sources, the likeliest first. */
GStrv hl_java_command_list_source_folders (const HlRunConfig *config);
/* Returns, for each file of the profile, whether it has changed since its classes were compiled. */
guint8 *hl_java_command_find_newer_sources (const HlRunConfig *config, const HlProfile *profile);

G_END_DECLS
