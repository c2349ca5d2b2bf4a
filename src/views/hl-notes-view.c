/* Joins all remarks on the profile into one bar, which stays dismissed until they change. */

#include "config.h"

#include "views/hl-notes-view.h"

#include <glib/gi18n.h>

#include "present/hl-present.h"

struct _HlNotesView
{
  HlView parent_instance;

  GtkWidget *bar;
  GtkLabel *label;
  GtkWidget *symbols; /* offered if a module's binary was not found, or does not fit */
  char *dismissed;    /* the text that the user closed; nullable */
};

G_DEFINE_FINAL_TYPE (HlNotesView, hl_notes_view, HL_TYPE_VIEW)

static void
show_notes (HlView *view)
{
  HlNotesView *self = HL_NOTES_VIEW (view);
  const HlCallGraph *graph = hl_document_get_graph (hl_view_get_document (view));
  const HlProfile *profile = graph->profile;
  g_autoptr (GString) text = g_string_new (NULL);

  if (hl_profile_is_partial (profile))
    g_string_append (text, _ ("This profile is partial."));
  else if (graph->magnitude == 0 && profile->n_notes == 0)
    g_string_append (text, _ ("There is no cost to show for this metric."));
  for (guint i = 0; i < profile->n_notes; i++)
    hl_add_sentence (text, "%s", profile->notes[i].text);
  if (graph->magnitude != graph->total)
    {
      g_autofree char *signs = hl_present_negative_costs (graph->magnitude, graph->unit);

      hl_add_sentence (text, "%s", signs);
    }
  gtk_widget_set_visible (self->symbols, FALSE);
  for (HlId m = 0; m < profile->n_modules; m++)
    if (profile->modules[m].state > HL_MODULE_FOUND)
      gtk_widget_set_visible (self->symbols, TRUE);
  gtk_label_set_text (self->label, text->str);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->label), text->str);
  gtk_widget_set_visible (self->bar, text->len > 0 && g_strcmp0 (text->str, self->dismissed) != 0);
}

static void
on_dismiss (HlNotesView *self)
{
  g_free (self->dismissed);
  self->dismissed = g_strdup (gtk_label_get_text (self->label));
  gtk_widget_set_visible (self->bar, FALSE);
}

static void
hl_notes_view_finalize (GObject *object)
{
  g_free (HL_NOTES_VIEW (object)->dismissed);

  G_OBJECT_CLASS (hl_notes_view_parent_class)->finalize (object);
}

static void
hl_notes_view_class_init (HlNotesViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_notes_view_finalize;
  HL_VIEW_CLASS (klass)->graph_changed = show_notes;
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-notes-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlNotesView, bar);
  gtk_widget_class_bind_template_child (widget_class, HlNotesView, label);
  gtk_widget_class_bind_template_child (widget_class, HlNotesView, symbols);
  gtk_widget_class_bind_template_callback (widget_class, on_dismiss);
}

static void
hl_notes_view_init (HlNotesView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
