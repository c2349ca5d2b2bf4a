/* The user's ratios are in their settings, which are read on a worker and written through the write
 * queue. So that the popover opens at once, it starts with the ratios that the graph was made with.
 */

#include "config.h"

#include "views/hl-counter-chooser.h"

#include "analysis/query/hl-formula.h"
#include "run/project/hl-user-settings.h"
#include "state/hl-write-queue.h"

struct _HlCounterChooser
{
  AdwBin parent_instance;

  GtkBox *choices; /* a GtkCheckButton for each, labelled with its title */
  GtkEditable *entry;
  GtkLabel *complaint;
  HlCallGraph *graph;
  GPtrArray *ratios; /* HlFormula, as listed; nullable */
  HlJob reading;
};

/* A ratio that the user has typed, on its way to their settings. */
typedef struct
{
  HlProfile *profile;
  char *text;
  HlFormula *formula; /* set by the worker */
} Definition;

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

/* Takes `ratios`. `new_title`, which may be NULL, names one that is checked besides the query's. */
static void
list_choices (HlCounterChooser *self, GPtrArray *ratios, const char *new_title)
{
  const HlProfile *profile = self->graph->profile;
  const char *const *chosen = (const char *const *) self->graph->query->counters;
  GtkWidget *old;

  g_clear_pointer (&self->ratios, g_ptr_array_unref);
  self->ratios = ratios;
  while ((old = gtk_widget_get_first_child (GTK_WIDGET (self->choices))))
    gtk_box_remove (self->choices, old);
  for (guint i = 0; i < ratios->len; i++)
    {
      const HlFormula *ratio = ratios->pdata[i];

      /* A query that names no counters shows every ratio. */
      add_choice (self, ratio->title, ratio->text,
                  !chosen || g_strv_contains (chosen, ratio->title)
                      || g_strcmp0 (new_title, ratio->title) == 0);
    }
  for (const HlMetric *m = profile->metrics; m < profile->metrics + profile->n_metrics; m++)
    add_choice (self, m->name, m->description, chosen && g_strv_contains (chosen, m->name));
}

static GPtrArray *
load_ratios (const HlProfile *profile)
{
  g_autoptr (HlContext) context = hl_user_settings_load_context (NULL, NULL);

  return hl_formula_list_ratios (profile, context);
}

static gpointer
read_ratios (gpointer profile, GCancellable *cancellable, GError **error)
{
  hl_write_queue_wait (cancellable);
  return load_ratios (profile);
}

static gboolean
are_same_ratios (const GPtrArray *left, const GPtrArray *right)
{
  if (left->len != right->len)
    return FALSE;
  for (guint i = 0; i < left->len; i++)
    {
      const HlFormula *a = left->pdata[i];
      const HlFormula *b = right->pdata[i];

      if (!g_str_equal (a->title, b->title) || !g_str_equal (a->text, b->text))
        return FALSE;
    }
  return TRUE;
}

/* The list is made anew only if it has changed, as that takes the focus from its buttons. */
static void
on_ratios_read (gpointer owner, gpointer profile, gpointer result, const GError *error)
{
  HlCounterChooser *self = owner;
  g_autoptr (GPtrArray) ratios = result;

  if (profile == self->graph->profile && !are_same_ratios (ratios, self->ratios))
    list_choices (self, g_steal_pointer (&ratios), NULL);
}

static void
on_shown (HlCounterChooser *self)
{
  static const HlJobKind kind = {
    .work = read_ratios,
    .done = on_ratios_read,
    .free_input = (GDestroyNotify) hl_profile_unref,
    .free_result = (GDestroyNotify) g_ptr_array_unref,
  };

  list_choices (self, hl_formula_list_ratios (self->graph->profile, self->graph->context), NULL);
  hl_job_start (&self->reading, self, &kind, hl_profile_ref (self->graph->profile));
}

static void
definition_free (gpointer data)
{
  Definition *definition = data;

  g_clear_pointer (&definition->formula, hl_formula_free);
  hl_profile_unref (definition->profile);
  g_free (definition->text);
  g_free (definition);
}

/* Returns the ratios as they are afterwards. */
static gpointer
save_definition (gpointer input, GCancellable *cancellable, GError **error)
{
  g_autoptr (HlContext) context = hl_user_settings_load_context (NULL, NULL);
  Definition *definition = input;

  definition->formula = hl_formula_parse (definition->profile, definition->text, context, error);
  if (!definition->formula || !hl_user_settings_save_ratio (definition->formula, error))
    return NULL;
  return load_ratios (definition->profile);
}

static void
on_definition_saved (gpointer owner, gpointer input, gpointer ratios, const GError *error)
{
  HlCounterChooser *self = owner;
  const Definition *definition = input;

  gtk_label_set_text (self->complaint, error ? error->message : NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->complaint), error != NULL);
  if (error)
    return;
  if (g_str_equal (gtk_editable_get_text (self->entry), definition->text))
    gtk_editable_set_text (self->entry, "");
  hl_job_cancel (&self->reading);
  list_choices (self, ratios, definition->formula->title);
  on_toggled (self);
}

static void
on_defined (HlCounterChooser *self)
{
  static const HlJobKind kind = {
    .work = save_definition,
    .done = on_definition_saved,
    .free_input = definition_free,
    .free_result = (GDestroyNotify) g_ptr_array_unref,
  };
  Definition *definition = g_new0 (Definition, 1);

  definition->profile = hl_profile_ref (self->graph->profile);
  definition->text = g_strdup (gtk_editable_get_text (self->entry));
  hl_write_queue_add (self, &kind, definition);
}

static void
hl_counter_chooser_dispose (GObject *object)
{
  hl_job_cancel (&HL_COUNTER_CHOOSER (object)->reading);

  G_OBJECT_CLASS (hl_counter_chooser_parent_class)->dispose (object);
}

static void
hl_counter_chooser_finalize (GObject *object)
{
  g_clear_pointer (&HL_COUNTER_CHOOSER (object)->graph, hl_call_graph_unref);
  g_clear_pointer (&HL_COUNTER_CHOOSER (object)->ratios, g_ptr_array_unref);

  G_OBJECT_CLASS (hl_counter_chooser_parent_class)->finalize (object);
}

static void
hl_counter_chooser_class_init (HlCounterChooserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_counter_chooser_dispose;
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
  g_autoptr (HlCallGraph) old = NULL;

  g_return_if_fail (HL_IS_COUNTER_CHOOSER (self));
  g_return_if_fail (graph != NULL);

  old = self->graph;
  self->graph = hl_call_graph_ref (graph);
  gtk_widget_set_visible (GTK_WIDGET (self), graph->profile->n_metrics > 1);
}
