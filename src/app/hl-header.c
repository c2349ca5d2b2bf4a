/* The header watches the current tab's document and session, and redoes all of itself when either
 * changes. */

#include "config.h"

#include "app/hl-header.h"

#include <glib/gi18n.h>

#include "model/record/hl-record.h"
#include "present/hl-figure-words.h"
#include "run/prove/hl-run-figure.h"

struct _HlHeader
{
  AdwBin parent_instance;

  AdwWindowTitle *title;
  GtkWidget *page_start;
  GtkWidget *find;
  GtkButton *pause;
  GtkStack *run_or_stop;
  AdwButtonContent *run_label;
  GtkMenuButton *metrics;
  GtkLabel *metric_name;

  GSignalGroup *document;
  GSignalGroup *session;
  GSimpleAction *metric_action;
};

G_DEFINE_FINAL_TYPE (HlHeader, hl_header, ADW_TYPE_BIN)

/* Returns the subtitle, as in "1.2 s elapsed · 4.1 s processor time · 4 threads · perf". */
static char *
summarise (const HlCallGraph *graph)
{
  const HlProfile *profile = graph->profile;
  const HlRunFacts *facts = hl_profile_get_run_facts (graph->original);
  /* A count that a run is judged by is a profile's total already. */
  g_autofree char *elapsed =
      hl_find_judged_metric (facts).unit == HL_UNIT_NANOSECONDS ? hl_run_figure_dup (facts) : NULL;
  g_autofree char *total =
      hl_present_named_cost (graph->total, graph->unit, hl_call_graph_name_cost (graph));
  GString *text = g_string_new (elapsed);

  g_string_append_printf (text, "%s%s", elapsed ? " · " : "", total);
  if (profile->n_threads > 1)
    {
      g_string_append (text, " · ");
      g_string_append_printf (text, ngettext ("%u thread", "%u threads", profile->n_threads),
                              profile->n_threads);
    }
  if (profile->n_parts > 1)
    {
      g_string_append (text, " · ");
      if (profile->n_threads > 0 && profile->threads[0].has_rank)
        g_string_append_printf (text, ngettext ("%u rank", "%u ranks", profile->n_parts),
                                profile->n_parts);
      else
        g_string_append_printf (text, ngettext ("%u file", "%u files", profile->n_parts),
                                profile->n_parts);
    }
  g_string_append_printf (text, " · %s", profile->format);
  if (hl_profile_is_partial (profile))
    g_string_append_printf (text, " · %s", _ ("partial"));
  return g_string_free (text, FALSE);
}

static void
update_metrics (HlHeader *self, const HlCallGraph *graph)
{
  const HlProfile *profile = graph->original;
  const char *name = graph->profile->metrics[graph->metric].name;
  g_autoptr (GMenu) menu = g_menu_new ();

  for (const HlMetric *m = profile->metrics; m < profile->metrics + profile->n_metrics; m++)
    {
      g_autoptr (GString) label = g_string_new (m->name);
      g_autoptr (GMenuItem) item = g_menu_item_new (NULL, NULL);

      if (m->description)
        g_string_append_printf (label, " — %s", m->description);
      /* In a menu, a single underscore would mark a mnemonic. */
      g_string_replace (label, "_", "__", 0);
      g_menu_item_set_label (item, label->str);
      g_menu_item_set_action_and_target (item, "header.metric", "s", m->name);
      g_menu_append_item (menu, item);
    }
  g_simple_action_set_state (self->metric_action, g_variant_new_string (name));
  gtk_label_set_text (self->metric_name, name);
  gtk_menu_button_set_menu_model (self->metrics, G_MENU_MODEL (menu));
}

static void
update_pause (HlHeader *self, HlSession *session)
{
  gboolean is_paused = session && hl_session_is_paused (session);
  const char *name =
      is_paused ? _ ("Resume recording") : _ ("Pause recording; the program runs on");

  gtk_widget_set_visible (GTK_WIDGET (self->pause), session && hl_session_can_pause (session));
  gtk_button_set_icon_name (self->pause,
                            is_paused ? "media-record-symbolic" : "media-playback-pause-symbolic");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->pause), name);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->pause), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                  -1);
}

static void
update (HlHeader *self)
{
  g_autoptr (HlDocument) document = g_signal_group_dup_target (self->document);
  g_autoptr (HlSession) session = g_signal_group_dup_target (self->session);
  const HlCallGraph *graph = document ? hl_document_get_graph (document) : NULL;
  const char *status = session ? hl_session_get_status (session) : NULL;
  g_autofree char *summary = graph ? summarise (graph) : NULL;

  adw_window_title_set_title (self->title, document ? hl_document_get_title (document) : "Hotline");
  adw_window_title_set_subtitle (self->title, status ? status : summary);
  gtk_widget_set_visible (self->page_start, document != NULL);
  gtk_widget_set_visible (self->find, document != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->metrics), graph && graph->original->n_metrics > 1);
  gtk_stack_set_visible_child_name (self->run_or_stop, status ? "stop" : "run");
  adw_button_content_set_label (
      self->run_label, session && hl_session_get_result (session) ? _ ("_Run Again") : _ ("_Run"));
  update_pause (self, session);
  if (graph)
    update_metrics (self, graph);
}

static void
on_metric_chosen (HlHeader *self, GVariant *name)
{
  g_autoptr (HlDocument) document = g_signal_group_dup_target (self->document);
  HlQuery query = *hl_document_get_query (document);

  query.metric = (char *) g_variant_get_string (name, NULL);
  hl_document_set_query (document, &query);
}

static void
hl_header_dispose (GObject *object)
{
  g_clear_object (&HL_HEADER (object)->document);
  g_clear_object (&HL_HEADER (object)->session);
  g_clear_object (&HL_HEADER (object)->metric_action);

  G_OBJECT_CLASS (hl_header_parent_class)->dispose (object);
}

static void
hl_header_class_init (HlHeaderClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_header_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-header.ui");
  gtk_widget_class_bind_template_child (widget_class, HlHeader, title);
  gtk_widget_class_bind_template_child (widget_class, HlHeader, page_start);
  gtk_widget_class_bind_template_child (widget_class, HlHeader, find);
  gtk_widget_class_bind_template_child (widget_class, HlHeader, pause);
  gtk_widget_class_bind_template_child (widget_class, HlHeader, run_or_stop);
  gtk_widget_class_bind_template_child (widget_class, HlHeader, run_label);
  gtk_widget_class_bind_template_child (widget_class, HlHeader, metrics);
  gtk_widget_class_bind_template_child (widget_class, HlHeader, metric_name);
}

static void
hl_header_init (HlHeader *self)
{
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  self->metric_action =
      g_simple_action_new_stateful ("metric", G_VARIANT_TYPE_STRING, g_variant_new_string (""));
  g_signal_connect_swapped (self->metric_action, "change-state", G_CALLBACK (on_metric_chosen),
                            self);
  g_action_map_add_action (G_ACTION_MAP (actions), G_ACTION (self->metric_action));
  gtk_widget_insert_action_group (GTK_WIDGET (self), "header", G_ACTION_GROUP (actions));

  self->document = g_signal_group_new (HL_TYPE_DOCUMENT);
  self->session = g_signal_group_new (HL_TYPE_SESSION);
  g_signal_group_connect_swapped (self->document, "graph-changed", G_CALLBACK (update), self);
  g_signal_group_connect_swapped (self->document, "notify::title", G_CALLBACK (update), self);
  g_signal_group_connect_swapped (self->session, "progressed", G_CALLBACK (update), self);
  g_signal_group_connect_swapped (self->session, "changed", G_CALLBACK (update), self);
  update (self);
}

void
hl_header_set_page (HlHeader *self, HlPage *page)
{
  g_return_if_fail (HL_IS_HEADER (self));
  g_return_if_fail (page == NULL || HL_IS_PAGE (page));

  g_signal_group_set_target (self->document, page ? hl_page_get_document (page) : NULL);
  g_signal_group_set_target (self->session, page ? hl_page_get_session (page) : NULL);
  update (self);
}
