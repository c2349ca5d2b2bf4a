/* The base of every view of a document.
 *
 * A view is told of changes only while it is on screen, and catches up when it is shown, so a
 * hidden view costs nothing. Its "tools" property, set in its template, is an optional row of
 * controls that its pane shows beside the view's title.
 */

#pragma once

#include <adwaita.h>

#include "state/hl-document.h"

G_BEGIN_DECLS

#define HL_TYPE_VIEW (hl_view_get_type ())
G_DECLARE_DERIVABLE_TYPE (HlView, hl_view, HL, VIEW, AdwBin)

struct _HlViewClass
{
  AdwBinClass parent_class;

  /* Each is optional, and called only once the document has a graph. A new graph comes with a new
   * selection, matches and comparison, yet only graph_changed is called for it. */
  void (*graph_changed) (HlView *self);
  void (*selection_changed) (HlView *self);
  void (*matches_changed) (HlView *self);
  void (*comparison_changed) (HlView *self);
};

/* The document is set once, straight after construction, and notifies "document". */
HlDocument *hl_view_get_document (HlView *self);
void hl_view_set_document (HlView *self, HlDocument *document);
GtkWidget *hl_view_get_tools (HlView *self);

/* The document's state at one moment, for a worker to read. */
typedef struct
{
  HlCallGraph *graph;
  HlMatches *matches;       /* nullable */
  HlComparison *comparison; /* nullable */
  HlSelection selection;
  char *folder;              /* nullable */
  int option;                /* as passed to hl_view_start_work() */
  GCancellable *cancellable; /* for analysis; cancelled once newer work replaces this */
} HlViewRequest;

typedef struct
{
  /* Runs on a worker. Once the request is cancelled, it may return NULL or an unfinished result:
   * that is freed, and never shown. */
  gpointer (*work) (const HlViewRequest *request);
  /* Runs on the main thread, and owns `result`. It is not called if the document has a newer graph
   * by then. */
  void (*show) (HlView *self, const HlViewRequest *request, gpointer result);
  GDestroyNotify free_result;
} HlViewWork;

/* Does `work` on another thread, in place of the view's earlier work. `work` must be static. */
void hl_view_start_work (HlView *self, const HlViewWork *work, int option);
/* Whether what the view shows may belong to an older graph or selection. */
gboolean hl_view_is_busy (HlView *self);

/* Makes actions, whose user data is the view, available to it and to its tools. Call it after the
 * template is built. The view owns the result. */
GActionMap *
hl_view_add_actions (HlView *self, const char *prefix, const GActionEntry *entries, int n_entries);

G_END_DECLS
