/* Between the history's list and what can be done to a run in it. */

#pragma once

#include "run/project/hl-history.h"
#include "state/hl-job.h"
#include "views/run/hl-history-panel.h"

G_BEGIN_DECLS

struct _HlHistoryPanel
{
  AdwBin parent_instance;

  GtkListBox *list;
  GtkLabel *size;
  GtkWidget *more;
  guint n_shown;

  HlSession *session;
  HlDocument *document;
  HlJob job;
  GPtrArray *runs; /* HlStoredRun, for the rows; nullable */
};

void hl_history_panel_refresh (HlHistoryPanel *self);
void hl_history_panel_open (HlHistoryPanel *self, const HlStoredRun *run);

/* The actions have the prefix "history", and take a run's path. */
void hl_history_panel_init_actions (HlHistoryPanel *self);
GMenuModel *hl_history_panel_make_menu (const HlStoredRun *run);

G_END_DECLS
