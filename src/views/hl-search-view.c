/* The document does the searching. This view passes it the text, and steps through the matches. */

#include "config.h"

#include "views/hl-search-view.h"

#include <glib/gi18n.h>

#include "analysis/graph/hl-ranking.h"
#include "present/hl-present.h"

struct _HlSearchView
{
  HlView parent_instance;

  GtkSearchBar *bar;
  GtkEditable *entry;
  GtkLabel *sum;
  guint n_steps; /* how often Enter was pressed while the matches were being ranked */
};

G_DEFINE_FINAL_TYPE (HlSearchView, hl_search_view, HL_TYPE_VIEW)

static void
show_sum (HlView *view)
{
  const HlCallGraph *graph = hl_document_get_graph (hl_view_get_document (view));
  const HlMatches *matches = hl_document_get_matches (hl_view_get_document (view));
  g_autofree char *text = NULL;

  if (matches && matches->n_matches > 0)
    {
      g_autofree char *cost = hl_present_cost (matches->total, graph->unit, matches->is_estimated);
      g_autofree char *share =
          hl_present_share (matches->total, graph->magnitude, matches->is_estimated);

      text = g_strdup_printf (
          /* Translators: a count, a cost and a share */
          ngettext ("%u function · %s · %s", "%u functions · %s · %s", matches->n_matches),
          matches->n_matches, cost, share);
    }
  else if (matches)
    text = g_strdup (_ ("No match"));
  gtk_label_set_text (HL_SEARCH_VIEW (view)->sum, text);
}

static void
on_search_changed (HlSearchView *self)
{
  hl_document_set_search (hl_view_get_document (HL_VIEW (self)),
                          gtk_editable_get_text (self->entry));
}

static gpointer
rank_matches (const HlViewRequest *request)
{
  return hl_rank_functions (request->graph, HL_RANK_BY_SELF, FALSE, request->matches->is_match,
                            request->cancellable);
}

static void
select_next_match (HlView *view, const HlViewRequest *request, gpointer result)
{
  HlDocument *document = hl_view_get_document (view);
  g_autoptr (GArray) ranking = result;
  guint next = 0;

  if (ranking->len == 0)
    return;
  for (guint i = 0; i < ranking->len; i++)
    if (g_array_index (ranking, HlId, i) == hl_document_get_selection (document)->function)
      next = i + 1;
  next += HL_SEARCH_VIEW (view)->n_steps - 1;
  hl_document_select (document, g_array_index (ranking, HlId, next % ranking->len));
}

/* Selects the costliest match after the selected one, so that Enter steps through them all. */
static void
on_next (HlSearchView *self)
{
  static const HlViewWork work = { .work = rank_matches,
                                   .show = select_next_match,
                                   .free_result = (GDestroyNotify) g_array_unref };
  const HlMatches *matches = hl_document_get_matches (hl_view_get_document (HL_VIEW (self)));

  if (!matches || matches->n_matches == 0)
    return;
  self->n_steps = hl_view_is_busy (HL_VIEW (self)) ? self->n_steps + 1 : 1;
  hl_view_start_work (HL_VIEW (self), &work, 0);
}

static void
hl_search_view_class_init (HlSearchViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  HL_VIEW_CLASS (klass)->graph_changed = show_sum;
  HL_VIEW_CLASS (klass)->matches_changed = show_sum;
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-search-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlSearchView, bar);
  gtk_widget_class_bind_template_child (widget_class, HlSearchView, entry);
  gtk_widget_class_bind_template_child (widget_class, HlSearchView, sum);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_next);
}

static void
hl_search_view_init (HlSearchView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_bar_connect_entry (self->bar, self->entry);
}

void
hl_search_view_open (HlSearchView *self)
{
  g_return_if_fail (HL_IS_SEARCH_VIEW (self));

  gtk_search_bar_set_search_mode (self->bar, TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->entry));
  gtk_editable_select_region (self->entry, 0, -1);
}
