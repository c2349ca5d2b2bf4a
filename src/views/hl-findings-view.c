#include "config.h"

#include "views/hl-findings-view.h"

#include <glib/gi18n.h>

#include "analysis/findings/hl-findings.h"

struct _HlFindingsView
{
  HlView parent_instance;

  GtkWidget *banner;
  GtkLabel *headline;
  GtkLabel *saving;
  GtkButton *more;
  GtkWidget *scroller;
  GtkListBox *list;
  GtkLabel *nothing;

  gboolean is_banner;
  GArray *findings; /* nullable */
};

G_DEFINE_FINAL_TYPE (HlFindingsView, hl_findings_view, HL_TYPE_VIEW)

static void
update_banner (HlView *view)
{
  HlFindingsView *self = HL_FINDINGS_VIEW (view);

  gtk_widget_set_visible (self->banner,
                          self->is_banner && self->findings && self->findings->len > 0
                              && !hl_document_has_baseline (hl_view_get_document (view)));
}

static void
fill_banner (HlFindingsView *self, const HlCallGraph *graph)
{
  const HlFinding *first = (const HlFinding *) self->findings->data;
  guint n_more = self->findings->len - 1;
  g_autofree char *saving = hl_finding_describe_saving (first, graph);
  g_autofree char *more =
      g_strdup_printf (ngettext ("%u More Finding", "%u More Findings", n_more), n_more);

  gtk_label_set_text (self->headline, first->title);
  gtk_label_set_text (self->saving, saving ? saving : first->advice);
  gtk_button_set_label (self->more, n_more > 0 ? more : _ ("What to Try"));
}

static GtkWidget *
make_row (const HlFinding *finding, const HlCallGraph *graph)
{
  g_autofree char *saving = hl_finding_describe_saving (finding, graph);
  g_autofree char *evidence =
      g_strjoin (" ", finding->evidence ? finding->evidence : "", saving, NULL);
  const char *texts[][2] = { { finding->title, "heading" },
                             { g_strstrip (evidence), "dim-label" },
                             { finding->advice } };
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 3);
  const char *tooltip = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    if (*texts[i][0])
      gtk_box_append (GTK_BOX (box),
                      g_object_new (GTK_TYPE_LABEL, "label", texts[i][0], "wrap", TRUE, "wrap-mode",
                                    PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "css-classes",
                                    (const char *[]){ texts[i][1], NULL }, NULL));
  if (finding->function != HL_NONE)
    tooltip = finding->line ? _ ("Show the line") : _ ("Show the function");
  return g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable",
                       finding->function != HL_NONE, "tooltip-text", tooltip, NULL);
}

static gpointer
find (const HlViewRequest *request)
{
  return hl_findings_new (request->graph);
}

static void
show_findings (HlView *view, const HlViewRequest *request, gpointer result)
{
  HlFindingsView *self = HL_FINDINGS_VIEW (view);
  GtkListBoxRow *row;

  g_clear_pointer (&self->findings, g_array_unref);
  self->findings = result;
  gtk_label_set_text (self->nothing, hl_findings_get_none_text (request->graph));
  update_banner (view);
  if (self->is_banner && self->findings->len > 0)
    fill_banner (self, request->graph);
  while ((row = gtk_list_box_get_row_at_index (self->list, 0)))
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  for (guint i = 0; !self->is_banner && i < self->findings->len; i++)
    gtk_list_box_append (self->list,
                         make_row (&g_array_index (self->findings, HlFinding, i), request->graph));
}

static void
request_findings (HlView *view)
{
  static const HlViewWork work = { find, show_findings, (GDestroyNotify) g_array_unref };

  hl_view_start_work (view, &work, 0);
}

static void
go_to (HlFindingsView *self, guint index)
{
  const HlFinding *finding = &g_array_index (self->findings, HlFinding, index);

  if (!hl_view_is_busy (HL_VIEW (self)) && finding->function != HL_NONE)
    hl_document_select_line (hl_view_get_document (HL_VIEW (self)), finding->function,
                             finding->line ? finding->file : HL_NONE, finding->line);
}

static void
on_headline_clicked (HlFindingsView *self)
{
  go_to (self, 0);
}

static void
on_row_activated (HlFindingsView *self, GtkListBoxRow *row)
{
  go_to (self, gtk_list_box_row_get_index (row));
}

static void
hl_findings_view_finalize (GObject *object)
{
  g_clear_pointer (&HL_FINDINGS_VIEW (object)->findings, g_array_unref);

  G_OBJECT_CLASS (hl_findings_view_parent_class)->finalize (object);
}

static void
hl_findings_view_class_init (HlFindingsViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_findings_view_finalize;
  HL_VIEW_CLASS (klass)->graph_changed = request_findings;
  HL_VIEW_CLASS (klass)->comparison_changed = update_banner;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-findings-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlFindingsView, banner);
  gtk_widget_class_bind_template_child (widget_class, HlFindingsView, headline);
  gtk_widget_class_bind_template_child (widget_class, HlFindingsView, saving);
  gtk_widget_class_bind_template_child (widget_class, HlFindingsView, more);
  gtk_widget_class_bind_template_child (widget_class, HlFindingsView, scroller);
  gtk_widget_class_bind_template_child (widget_class, HlFindingsView, list);
  gtk_widget_class_bind_template_child (widget_class, HlFindingsView, nothing);
  gtk_widget_class_bind_template_callback (widget_class, on_headline_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
hl_findings_view_init (HlFindingsView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
hl_findings_view_make_banner (HlFindingsView *self)
{
  self->is_banner = TRUE;
  gtk_widget_set_visible (self->scroller, FALSE);
}
