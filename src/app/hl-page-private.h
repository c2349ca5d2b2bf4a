/* Between a page, its opening of files, its running of programs and its comparing. */

#pragma once

#include "app/hl-page.h"
#include "state/hl-job.h"
#include "views/compare/hl-verdict-view.h"
#include "views/hl-workspace.h"
#include "views/run/hl-run-panel.h"
#include "widgets/hl-console.h"

G_BEGIN_DECLS

typedef struct _HlExportRequest HlExportRequest;

struct _HlPage
{
  AdwBin parent_instance;

  GtkWidget *sidebar;
  AdwBin *panel_holder;
  GtkStack *stack;
  AdwStatusPage *status;
  GtkWidget *choose_executable;
  GtkWidget *try_again;
  GtkWidget *loading;
  GtkProgressBar *progress;
  HlConsole *console;
  AdwToastOverlay *toasts;

  HlDocument *document;
  HlWorkspace *workspace;
  GSimpleActionGroup *actions;

  HlOpener *opener; /* nullable */
  guint progress_source;

  HlSession *session;
  HlRunPanel *panel; /* made when it is first shown */
  gboolean keeps_console;
  gboolean is_live;
  gboolean needs_consent; /* the configuration came from a file */
  HlAfterSaving after_consent;
  HlConfirmation *confirmation; /* that the next run is to be, if the user agrees; nullable */

  HlJob ignoring_job;
  HlJob loading_job; /* of a stored run or a baseline */

  HlExportRequest *export; /* nullable */
  HlJob export_job;
};

/* Fills the page in place of the views, unless they have something to show. */
void hl_page_show_status (HlPage *self, const char *icon, const char *title, const char *text);
void hl_page_enable_action (HlPage *self, const char *name, gboolean is_enabled);

void hl_page_class_init_opening (GtkWidgetClass *klass);
void hl_page_init_opening (HlPage *self);
/* `opener` may be NULL. */
void hl_page_set_opener (HlPage *self, HlOpener *opener);

void hl_page_init_running (HlPage *self);
void hl_page_show_panel (HlPage *self);
/* Calls `function` with the page once there is something to run, the user agrees, and edits are
 * saved. */
void hl_page_prepare_then (HlPage *self, HlAfterSaving function);
/* The paths may be NULL. */
void
hl_page_show_run (HlPage *self, HlProfile *profile, const char *path, const char *baseline_path);

void hl_page_init_comparing (HlPage *self);
void hl_page_open_run (HlPage *self, const char *path, const char *baseline_path);
void hl_page_compare_with_path (HlPage *self, const char *path);

void hl_page_init_experimenting (HlPage *self);

void hl_page_init_exporting (HlPage *self);
void hl_page_stop_exporting (HlPage *self);

G_END_DECLS
