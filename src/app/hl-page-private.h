/* Between a page, its opening of files and its running of programs. */

#pragma once

#include "app/hl-page.h"
#include "views/hl-console.h"
#include "views/hl-run-panel.h"
#include "views/hl-workspace.h"

G_BEGIN_DECLS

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

G_END_DECLS
