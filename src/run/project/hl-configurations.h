/* The named configurations of a project's folder. Each is stored as hl-project.h stores a
 * program's, and so has a history of its own. These calls block. */

#pragma once

#include "run/targets/hl-targets.h"

G_BEGIN_DECLS

/* Returns an array of HlRunConfig, the last saved first. */
GPtrArray *hl_configurations_list (const char *project);
/* The one that was saved last; or an empty one. */
HlRunConfig *hl_configurations_open (const char *project);
/* A configuration with nothing to run yet. It is not saved. */
HlRunConfig *hl_configurations_make_empty (const char *project);

/* Saves a copy of a configuration as a further one of its project, with no history yet. A number is
 * added to a name that is taken. */
HlRunConfig *hl_configurations_add (const HlRunConfig *model, const char *name, GError **error);
/* The same for a target, with a recorder that suits it. */
HlRunConfig *hl_configurations_add_target (const HlTarget *target, GError **error);
/* Deletes the configuration and all its runs. */
gboolean hl_configurations_remove (const HlRunConfig *config, GError **error);

G_END_DECLS
