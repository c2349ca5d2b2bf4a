/* How a built program is started with no recorder. */

#pragma once

#include "run/hl-run-setup.h"

G_BEGIN_DECLS

typedef struct
{
  GStrv argv;
  GStrv environment; /* NAME=VALUE, on top of the host's */
} HlLaunch;

/* Whether the program that a configuration means is built in a folder of Hotline's, as a lone
 * source file or one with extra flags is. Otherwise it is the user's own file. */
gboolean hl_launch_is_private (const HlRunConfig *config);

/* `path` is the program's. */
HlLaunch *
hl_launch_new (const HlRunSetup *setup, const char *path, GStrv arguments, GStrv environment);
/* Starts the file that the user chose, as they built it. */
HlLaunch *hl_launch_new_as_chosen (const HlRunSetup *setup);
void hl_launch_free (HlLaunch *self);

#define HL_LAUNCH_TYPE "(aayaay)"
/* `self` may be NULL, and is then decoded as NULL. */
GVariant *hl_launch_encode (const HlLaunch *self);
HlLaunch *hl_launch_decode (GVariant *encoded);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlLaunch, hl_launch_free)

G_END_DECLS
