#include "config.h"

#include "views/run/hl-history-panel-private.h"

#include <glib/gi18n.h>

#include "model/hl-record.h"
#include "present/hl-present.h"
#include "run/prove/hl-report.h"

#define ROWS_AT_A_TIME 20

G_DEFINE_FINAL_TYPE (HlHistoryPanel, hl_history_panel, ADW_TYPE_BIN)

static guint run_chosen_signal;

typedef struct
{
  char *text;
  const char *style;
} Summary;

typedef struct
{
  HlRunConfig *config;
  guint n_shown;
  GPtrArray *runs;
  GArray *summaries; /* Summary, for those that are shown */
} Listing;

static void
listing_free (gpointer data)
{
  Listing *listing = data;

  for (guint i = 0; i < listing->summaries->len; i++)
    g_free (g_array_index (listing->summaries, Summary, i).text);
  g_array_unref (listing->summaries);
  g_clear_pointer (&listing->runs, g_ptr_array_unref);
  hl_run_config_free (listing->config);
  g_free (listing);
}

static Summary
summarise_change (const HlStoredRun *baseline, const HlStoredRun *run)
{
  static const char *const styles[] = {
    [HL_REPORT_NEUTRAL] = "dim-label",
    [HL_REPORT_BETTER] = "success",
    [HL_REPORT_WORSE] = "warning",
    [HL_REPORT_WRONG] = "error",
  };
  g_autoptr (HlReport) report =
      hl_report_new (&(HlReportedRun){ .facts = baseline->facts, .path = baseline->path },
                     &(HlReportedRun){ .facts = run->facts, .path = run->path }, 1, NULL);

  return (Summary){ .text = g_strdup (report->brief), .style = styles[report->tone] };
}

static Summary
summarise_against (const HlStoredRun *baseline, const HlStoredRun *run)
{
  Summary summary = summarise_change (baseline, run);
  g_autofree char *change = summary.text;
  g_autofree char *title = hl_stored_run_dup_title (baseline);

  /* Translators: a run's name, and a change such as "35% faster" */
  summary.text = g_strdup_printf (_ ("Against %s: %s"), title, change);
  return summary;
}

static Summary
summarise (const GPtrArray *runs, const HlStoredRun *run)
{
  const char *wanted = run->facts->baseline_id;

  if (!run->is_readable)
    return (Summary){ g_strdup (_ ("Cannot be read")), "error" };
  if (run->facts->interruption)
    return (Summary){ g_strdup (_ ("Stopped early")), "dim-label" };
  for (guint i = 0; wanted && i < runs->len; i++)
    if (g_strcmp0 (((HlStoredRun *) runs->pdata[i])->facts->id, wanted) == 0)
      return i > 0 && runs->pdata[i - 1] == run ? summarise_change (runs->pdata[i], run)
                                                : summarise_against (runs->pdata[i], run);
  if (run->typical.status != 0)
    return (Summary){ g_strdup (_ ("The program failed")), "error" };
  return (Summary){ g_strdup (wanted ? _ ("Its baseline is deleted") : _ ("First run")),
                    "dim-label" };
}

static gpointer
list_runs (gpointer input, GCancellable *cancellable, GError **error)
{
  Listing *listing = input;

  listing->runs = hl_history_list (listing->config);
  for (guint i = 0; i < MIN (listing->runs->len, listing->n_shown); i++)
    {
      Summary summary = summarise (listing->runs, listing->runs->pdata[i]);

      g_array_append_val (listing->summaries, summary);
    }
  return NULL;
}

static GtkWidget *
make_label (const char *text, const char *style)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                       PANGO_ELLIPSIZE_END, "css-classes", (const char *[]){ style, NULL }, NULL);
}

static GtkWidget *
make_row (const HlStoredRun *run, const Summary *summary)
{
  g_autofree char *name = hl_stored_run_dup_title (run);
  g_autofree char *title =
      run->is_pinned ? g_strdup_printf (_ ("%s · baseline"), name) : g_strdup (name);
  g_autofree char *figure = hl_report_dup_figure (run->facts);
  g_autofree char *hint = g_strdup_printf (_ ("Actions for %s"), name);
  g_autoptr (GMenuModel) menu = hl_history_panel_make_menu (run);
  GtkWidget *button =
      g_object_new (GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic", "has-frame", FALSE,
                    "valign", GTK_ALIGN_CENTER, "menu-model", menu, "tooltip-text", hint, NULL);
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 6, NULL);
  GtkWidget *heading = make_label (title, "heading");
  GtkWidget *verdict = make_label (summary->text, summary->style);

  gtk_widget_set_hexpand (heading, TRUE);
  gtk_widget_add_css_class (verdict, "caption");
  gtk_widget_set_tooltip_text (verdict, summary->text);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, hint, -1);
  gtk_grid_attach (grid, heading, 0, 0, 1, 1);
  gtk_grid_attach (grid, g_object_new (GTK_TYPE_LABEL, "label", figure, NULL), 1, 0, 1, 1);
  gtk_grid_attach (grid, verdict, 0, 1, 2, 1);
  gtk_grid_attach (grid, button, 2, 0, 1, 2);
  return GTK_WIDGET (grid);
}

static void
mark_current (HlHistoryPanel *self)
{
  const HlCallGraph *graph = hl_document_get_graph (self->document);
  const char *id = graph ? hl_profile_get_run_facts (graph->original)->id : NULL;

  gtk_list_box_unselect_all (self->list);
  for (guint i = 0; id && self->runs && i < self->runs->len; i++)
    if (g_strcmp0 (((HlStoredRun *) self->runs->pdata[i])->facts->id, id) == 0)
      gtk_list_box_select_row (self->list, gtk_list_box_get_row_at_index (self->list, i));
}

/* Rows are kept, so that the focus stays on them. Else it falls to the program's field, where the
 * next key replaces its name. */
static void
set_n_rows (GtkListBox *list, int n_rows)
{
  GtkWidget *focused = gtk_widget_get_focus_child (GTK_WIDGET (list));
  GtkListBoxRow *row;

  while (n_rows > 0 && !gtk_list_box_get_row_at_index (list, n_rows - 1))
    gtk_list_box_append (list, gtk_list_box_row_new ());
  if (focused && n_rows > 0)
    gtk_widget_grab_focus (GTK_WIDGET (gtk_list_box_get_row_at_index (
        list, MIN (gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (focused)), n_rows - 1))));
  while ((row = gtk_list_box_get_row_at_index (list, n_rows)))
    gtk_list_box_remove (list, GTK_WIDGET (row));
}

static void
show_runs (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlHistoryPanel *self = owner;
  Listing *listing = input;
  g_autofree char *size = NULL;
  gint64 bytes = 0;

  set_n_rows (self->list, listing->summaries->len);
  g_clear_pointer (&self->runs, g_ptr_array_unref);
  self->runs = g_ptr_array_ref (listing->runs);
  for (guint i = 0; i < listing->summaries->len; i++)
    gtk_list_box_row_set_child (
        gtk_list_box_get_row_at_index (self->list, i),
        make_row (self->runs->pdata[i], &g_array_index (listing->summaries, Summary, i)));
  for (guint i = 0; i < self->runs->len; i++)
    bytes += ((HlStoredRun *) self->runs->pdata[i])->size;
  size = hl_present_cost (bytes, HL_UNIT_BYTES, FALSE);
  gtk_label_set_text (self->size, size);
  gtk_widget_set_visible (self->more, self->runs->len > listing->summaries->len);
  gtk_widget_set_visible (GTK_WIDGET (self), self->runs->len > 0);
  mark_current (self);
}

void
hl_history_panel_refresh (HlHistoryPanel *self)
{
  static const HlJobKind kind = { list_runs, show_runs, listing_free };
  Listing listing = { hl_run_config_copy (hl_session_get_config (self->session)), self->n_shown,
                      .summaries = g_array_new (FALSE, FALSE, sizeof (Summary)) };

  hl_job_start (&self->job, self, &kind, g_memdup2 (&listing, sizeof listing));
}

void
hl_history_panel_open (HlHistoryPanel *self, const HlStoredRun *run)
{
  g_autoptr (HlStoredRun) baseline =
      hl_history_find_baseline_of (hl_session_get_config (self->session), run->facts);

  g_signal_emit (self, run_chosen_signal, 0, run->path, baseline ? baseline->path : NULL);
}

static void
on_row_activated (HlHistoryPanel *self, GtkListBoxRow *row)
{
  hl_history_panel_open (self, self->runs->pdata[gtk_list_box_row_get_index (row)]);
}

static void
on_more (HlHistoryPanel *self)
{
  self->n_shown += ROWS_AT_A_TIME;
  hl_history_panel_refresh (self);
}

static void
hl_history_panel_dispose (GObject *object)
{
  HlHistoryPanel *self = HL_HISTORY_PANEL (object);

  hl_job_cancel (&self->job);
  if (self->session)
    {
      g_signal_handlers_disconnect_by_data (self->session, self);
      g_signal_handlers_disconnect_by_data (self->document, self);
    }
  g_clear_object (&self->session);
  g_clear_object (&self->document);
  g_clear_pointer (&self->runs, g_ptr_array_unref);

  G_OBJECT_CLASS (hl_history_panel_parent_class)->dispose (object);
}

static void
hl_history_panel_class_init (HlHistoryPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_history_panel_dispose;
  run_chosen_signal = g_signal_new ("run-chosen", HL_TYPE_HISTORY_PANEL, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_STRING);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-history-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, HlHistoryPanel, list);
  gtk_widget_class_bind_template_child (widget_class, HlHistoryPanel, size);
  gtk_widget_class_bind_template_child (widget_class, HlHistoryPanel, more);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_more);
}

static void
hl_history_panel_init (HlHistoryPanel *self)
{
  self->n_shown = ROWS_AT_A_TIME;
  gtk_widget_init_template (GTK_WIDGET (self));
  hl_history_panel_init_actions (self);
}

void
hl_history_panel_set_up (HlHistoryPanel *self, HlSession *session, HlDocument *document)
{
  self->session = g_object_ref (session);
  self->document = g_object_ref (document);
  g_signal_connect_swapped (session, "changed", G_CALLBACK (hl_history_panel_refresh), self);
  g_signal_connect_swapped (document, "graph-changed", G_CALLBACK (mark_current), self);
  hl_history_panel_refresh (self);
}
