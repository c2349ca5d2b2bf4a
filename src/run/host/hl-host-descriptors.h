/* The descriptors that this process was started with, which are meant for the user's program. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Appends those past standard error to an array of int. */
void hl_host_add_inherited_fds (GArray *fds);
/* Lets a repeat read what the first execution read from those that are input files. */
void hl_host_rewind_inherited_inputs (void);

G_END_DECLS
