/* The part of a tab that runs programs: it fills the sidebar with the run panel, starts the
 * session's runs and experiments once the user agrees, and shows their progress.
 *
 * Actions: run, experiment, compare-revisions, stop, pause, panel, terminal.
 *
 * Signals:
 *   run-ended   (HlProfile *profile, const char *path, const char *baseline_path) A run has left a
 *               profile that should replace the one on show. Either path may be NULL.
 *   run-chosen  (const char *path, const char *baseline_path, nullable) The user has picked a run
 *               in the history.
 *   revisions-wanted  The user wants to compare revisions, and the configuration may be run.
 */

#pragma once

#include "app/hl-placeholder.h"
#include "state/hl-session.h"
#include "views/hl-workspace.h"
#include "widgets/hl-console.h"

G_BEGIN_DECLS

typedef struct
{
  GtkWidget *sidebar;
  AdwBin *panel_holder; /* in the sidebar; empty at first */
  HlConsole *console;
  HlWorkspace *workspace;
} HlRunningWidgets;

#define HL_TYPE_RUNNING (hl_running_get_type ())
G_DECLARE_FINAL_TYPE (HlRunning, hl_running, HL, RUNNING, GObject)

/* It borrows its arguments, so dispose of it before them. That stops any run. */
HlRunning *hl_running_new (HlDocument *document,
                           HlSession *session,
                           const HlRunningWidgets *widgets,
                           GActionMap *actions);

void hl_running_show_panel (HlRunning *self);
/* Shows the run panel, with the cursor in the next field to fill in. */
void hl_running_focus_panel (HlRunning *self);

/* Names the document after the program, and says in the placeholder how the session stands. */
void hl_running_show_status (HlRunning *self, HlPlaceholder *placeholder);
/* Shows a profile of the session's program, under that program's name. `path` may be NULL. */
void hl_running_show_run (HlRunning *self, HlProfile *profile, const char *path);
/* Whether the document shows the profile of a run that is still going on. */
gboolean hl_running_is_live (HlRunning *self);

G_END_DECLS
