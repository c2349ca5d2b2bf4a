/* A window of tabs. */

#pragma once

#include "app/hl-page.h"

G_BEGIN_DECLS

#define HL_TYPE_WINDOW (hl_window_get_type ())
G_DECLARE_FINAL_TYPE (HlWindow, hl_window, HL, WINDOW, AdwApplicationWindow)

HlWindow *hl_window_new (GtkApplication *application);

/* A file that is open already has its tab brought forward instead. */
void hl_window_add_opener (HlWindow *self, HlOpener *opener);
/* Opens a project, a program or a profile, a moment later. */
void hl_window_add_file (HlWindow *self, GFile *file);
/* Opens a tab that is ready to run, and runs at once if `starts`. A project has one tab, so this
 * one takes the place of any that shows another of its configurations and is idle. */
void hl_window_add_run (HlWindow *self, const HlRunConfig *config, gboolean starts);
/* Opens a tab, a moment later, that runs a command as typed in `folder`, which may be NULL. */
void hl_window_add_command (HlWindow *self, const char *const *argv, const char *folder);

G_END_DECLS
