#include "config.h"

#include "views/hl-counter-chooser.h"

#include "analysis/query/hl-formula.h"

struct _HlCounterChooser
{
  AdwBin parent_instance;

  GtkBox *choices; /* a GtkCheckButton for each, labelled with its title */
  GtkEditable *entry;
  GtkLabel *complaint;
  HlCallGraph *graph;
};

G_DEFINE_FINAL_TYPE (HlCounterChooser, hl_counter_chooser, ADW_TYPE_BIN)

static guint chosen_signal;

static void
on_toggled (HlCounterChooser *self)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) counters = NULL;

  for (GtkWidget *choice = gtk_widget_get_first_child (GTK_WIDGET (self->choices)); choice;
       choice = gtk_widget_get_next_sibling (choice))
    if (gtk_check_button_get_active (GTK_CHECK_BUTTON (choice)))
      g_strv_builder_add (builder, gtk_check_button_get_label (GTK_CHECK_BUTTON (choice)));
  counters = g_strv_builder_end (builder);
  g_signal_emit (self, chosen_signal, 0, counters);
}

static void
add_choice (HlCounterChooser *self, const char *title, const char *explanation, gboolean is_chosen)
{
  GtkWidget *choice = g_object_new (GTK_TYPE_CHECK_BUTTON, "label", title, "tooltip-text",
                                    explanation, "active", is_chosen, NULL);

  g_signal_connect_swapped (choice, "toggled", G_CALLBACK (on_toggled), self);
  gtk_box_append (self->choices, choice);
}

/* `fresh`, which may be NULL, is the title of a ratio that is chosen as well. */
static void
list_choices (HlCounterChooser *self, const char *fresh)
{
  const HlProfile *profile = self->graph->profile;
  const char *const *chosen = (const char *const *) self->graph->query->counters;
  g_autoptr (GPtrArray) ratios = hl_formula_list_ratios (profile);
  GtkWidget *old;

  while ((old = gtk_widget_get_first_child (GTK_WIDGET (self->choices))))
    gtk_box_remove (self->choices, old);
  for (guint i = 0; i < ratios->len; i++)
    {
      const HlFormula *ratio = ratios->pdata[i];

      add_choice (self, ratio->title, ratio->text,
                  !chosen || g_strv_contains (chosen, ratio->title)
                      || g_strcmp0 (fresh, ratio->title) == 0);
    }
  for (const HlMetric *m = profile->metrics; m < profile->metrics + profile->n_metrics; m++)
    add_choice (self, m->name, m->description, chosen && g_strv_contains (chosen, m->name));
}

static void
on_shown (HlCounterChooser *self)
{
  list_choices (self, NULL);
}

static void
on_defined (HlCounterChooser *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HlFormula) formula =
      hl_formula_parse (self->graph->profile, gtk_editable_get_text (self->entry), &error);

  if (formula && hl_formula_save (formula, &error))
    {
      gtk_editable_set_text (self->entry, "");
      list_choices (self, formula->title);
      on_toggled (self);
    }
  gtk_label_set_text (self->complaint, error ? error->message : NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->complaint), error != NULL);
}

static void
hl_counter_chooser_finalize (GObject *object)
{
  g_clear_pointer (&HL_COUNTER_CHOOSER (object)->graph, hl_call_graph_unref);

  G_OBJECT_CLASS (hl_counter_chooser_parent_class)->finalize (object);
}

static void
hl_counter_chooser_class_init (HlCounterChooserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_counter_chooser_finalize;
  chosen_signal = g_signal_new ("chosen", HL_TYPE_COUNTER_CHOOSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_STRV);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-counter-chooser.ui");
  gtk_widget_class_bind_template_child (widget_class, HlCounterChooser, choices);
  gtk_widget_class_bind_template_child (widget_class, HlCounterChooser, entry);
  gtk_widget_class_bind_template_child (widget_class, HlCounterChooser, complaint);
  gtk_widget_class_bind_template_callback (widget_class, on_shown);
  gtk_widget_class_bind_template_callback (widget_class, on_defined);
}

static void
hl_counter_chooser_init (HlCounterChooser *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
hl_counter_chooser_set_graph (HlCounterChooser *self, HlCallGraph *graph)
{
  g_autoptr (HlCallGraph) old = self->graph;

  self->graph = hl_call_graph_ref (graph);
  gtk_widget_set_visible (GTK_WIDGET (self), graph->profile->n_metrics > 1);
}
