/* Detects the findings and puts them into words on a worker, whenever the graph changes. One
 * template holds both the banner and the list. */

#include "config.h"

#include "views/hl-findings-view.h"

#include <glib/gi18n.h>

#include "present/findings/hl-finding-words.h"

/* What the view keeps of a finding. */
typedef struct
{
  HlFindingPlace place;
  HlFindingWords *words;
} Item;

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
  GArray *items; /* NULL until the first are found */
};

G_DEFINE_FINAL_TYPE (HlFindingsView, hl_findings_view, HL_TYPE_VIEW)

static void
item_clear (gpointer data)
{
  Item *item = data;

  hl_finding_words_free (item->words);
}

static const Item *
get_item (HlFindingsView *self, guint index)
{
  return &g_array_index (self->items, Item, index);
}

static void
update_banner (HlView *view)
{
  HlFindingsView *self = HL_FINDINGS_VIEW (view);

  gtk_widget_set_visible (self->banner,
                          self->is_banner && self->items && self->items->len > 0
                              && !hl_document_has_baseline (hl_view_get_document (view)));
}

static void
fill_banner (HlFindingsView *self)
{
  const HlFindingWords *first = get_item (self, 0)->words;
  guint n_more = self->items->len - 1;
  g_autofree char *more =
      g_strdup_printf (ngettext ("%u More Finding", "%u More Findings", n_more), n_more);

  gtk_label_set_text (self->headline, first->title);
  gtk_label_set_text (self->saving, first->saving ? first->saving : first->advice);
  gtk_button_set_label (self->more, n_more > 0 ? more : _ ("What to Try"));
}

/* `style_class` may be NULL. */
static void
append_paragraph (GtkBox *box, const char *text, const char *style_class)
{
  GtkLabel *label = GTK_LABEL (gtk_label_new (text));

  gtk_label_set_wrap (label, TRUE);
  gtk_label_set_wrap_mode (label, PANGO_WRAP_WORD_CHAR);
  gtk_label_set_xalign (label, 0);
  if (style_class)
    gtk_widget_add_css_class (GTK_WIDGET (label), style_class);
  gtk_box_append (box, GTK_WIDGET (label));
}

static GtkWidget *
make_row (const Item *item)
{
  const HlFindingWords *words = item->words;
  g_autofree char *figures =
      g_strjoin (" ", words->evidence ? words->evidence : "", words->saving, NULL);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 3));
  gboolean has_place = item->place.function != HL_NONE;
  const char *tooltip = NULL;

  g_strstrip (figures);
  append_paragraph (box, words->title, "heading");
  if (*figures != '\0')
    append_paragraph (box, figures, "dim-label");
  append_paragraph (box, words->advice, NULL);
  if (has_place)
    tooltip = item->place.line != 0 ? _ ("Show the line") : _ ("Show the function");
  return g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", has_place,
                       "tooltip-text", tooltip, NULL);
}

static void
fill_list (HlFindingsView *self)
{
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (self->list, 0)))
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  for (guint i = 0; i < self->items->len; i++)
    gtk_list_box_append (self->list, make_row (get_item (self, i)));
}

/* Runs on a worker, and returns an array of Item, or NULL if it was cancelled. */
static gpointer
make_items (const HlViewRequest *request)
{
  g_autoptr (GArray) findings = hl_detect_findings (request->graph, request->cancellable);
  GArray *items;

  if (!findings)
    return NULL;
  items = g_array_new (FALSE, FALSE, sizeof (Item));
  g_array_set_clear_func (items, item_clear);
  for (guint i = 0; i < findings->len; i++)
    {
      const HlFinding *finding = &g_array_index (findings, HlFinding, i);
      Item item = { .place = finding->place,
                    .words = hl_finding_words_new (finding, request->graph) };

      g_array_append_val (items, item);
    }
  return items;
}

static void
show_items (HlView *view, const HlViewRequest *request, gpointer result)
{
  HlFindingsView *self = HL_FINDINGS_VIEW (view);

  g_clear_pointer (&self->items, g_array_unref);
  self->items = result;
  gtk_label_set_text (self->nothing, hl_present_no_findings (request->graph));
  update_banner (view);
  if (!self->is_banner)
    fill_list (self);
  else if (self->items->len > 0)
    fill_banner (self);
}

static void
request_findings (HlView *view)
{
  static const HlViewWork work = { .work = make_items,
                                   .show = show_items,
                                   .free_result = (GDestroyNotify) g_array_unref };

  hl_view_start_work (view, &work, 0);
}

static void
select_place (HlFindingsView *self, guint index)
{
  HlFindingPlace place = get_item (self, index)->place;

  /* While the view is busy, the ids of its items may be those of an older graph. */
  if (hl_view_is_busy (HL_VIEW (self)) || place.function == HL_NONE)
    return;
  hl_document_select_line (hl_view_get_document (HL_VIEW (self)), place.function,
                           place.line != 0 ? place.file : HL_NONE, place.line);
}

static void
on_headline_clicked (HlFindingsView *self)
{
  select_place (self, 0);
}

static void
on_row_activated (HlFindingsView *self, GtkListBoxRow *row)
{
  select_place (self, gtk_list_box_row_get_index (row));
}

static void
hl_findings_view_finalize (GObject *object)
{
  g_clear_pointer (&HL_FINDINGS_VIEW (object)->items, g_array_unref);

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
  g_return_if_fail (HL_IS_FINDINGS_VIEW (self));

  self->is_banner = TRUE;
  gtk_widget_set_visible (self->scroller, FALSE);
}
