/* Each page of the stack is an empty bin until its view is first needed. */

#include "config.h"

#include "views/hl-pane.h"

#include <glib/gi18n.h>

struct _HlPane
{
  GtkBox parent_instance;

  GtkStack *stack;        /* NULL once disposed */
  GtkMenuButton *chooser; /* in place of the tabs, where those do not fit */
  AdwBin *tools;
  HlDocument *document;
  const HlPaneEntry *entries;
};

G_DEFINE_FINAL_TYPE (HlPane, hl_pane, GTK_TYPE_BOX)

static void
on_view_changed (HlPane *self)
{
  AdwBin *holder = (AdwBin *) gtk_stack_get_visible_child (self->stack);
  const HlPaneEntry *entry = holder ? g_object_get_data (G_OBJECT (holder), "entry") : NULL;

  if (entry && !adw_bin_get_child (holder))
    {
      HlView *view = g_object_new (entry->get_type (), NULL);

      if (entry->set_up)
        entry->set_up (view);
      hl_view_set_document (view, self->document);
      adw_bin_set_child (holder, GTK_WIDGET (view));
    }
  if (entry)
    gtk_menu_button_set_label (self->chooser, _ (entry->title));
  gtk_menu_button_popdown (self->chooser);
  adw_bin_set_child (self->tools,
                     holder ? hl_view_get_tools (HL_VIEW (adw_bin_get_child (holder))) : NULL);
}

static void
make_choices (GtkMenuButton *chooser, gpointer stack)
{
  if (!gtk_menu_button_get_popover (chooser))
    gtk_menu_button_set_popover (
        chooser, g_object_new (GTK_TYPE_POPOVER, "child",
                               g_object_new (GTK_TYPE_STACK_SWITCHER, "orientation",
                                             GTK_ORIENTATION_VERTICAL, "stack", stack, NULL),
                               NULL));
}

static gboolean
is_offered (HlPane *self, const HlPaneEntry *entry)
{
  if (!entry->suits)
    return TRUE;
  return hl_document_get_graph (self->document) && entry->suits (self->document);
}

static void
update_offered_views (HlPane *self)
{
  if (!self->stack)
    return;
  for (const HlPaneEntry *entry = self->entries; entry->title; entry++)
    {
      GtkWidget *holder = gtk_stack_get_child_by_name (self->stack, entry->title);

      gtk_stack_page_set_visible (gtk_stack_get_page (self->stack, holder),
                                  is_offered (self, entry));
    }
}

static void
hl_pane_dispose (GObject *object)
{
  HlPane *self = HL_PANE (object);

  if (self->stack)
    g_signal_handlers_disconnect_by_data (g_steal_pointer (&self->stack), self);
  g_clear_object (&self->document);

  G_OBJECT_CLASS (hl_pane_parent_class)->dispose (object);
}

static void
hl_pane_class_init (HlPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_pane_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, HlPane, stack);
  gtk_widget_class_bind_template_child (widget_class, HlPane, chooser);
  gtk_widget_class_bind_template_child (widget_class, HlPane, tools);
  gtk_widget_class_bind_template_callback (widget_class, on_view_changed);
}

static void
hl_pane_init (HlPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_menu_button_set_create_popup_func (self->chooser, make_choices, self->stack, NULL);
}

void
hl_pane_fill (HlPane *self, HlDocument *document, const HlPaneEntry *entries)
{
  g_return_if_fail (HL_IS_PANE (self));
  g_return_if_fail (HL_IS_DOCUMENT (document));
  g_return_if_fail (entries != NULL);

  self->document = g_object_ref (document);
  self->entries = entries;
  for (const HlPaneEntry *entry = entries; entry->title; entry++)
    {
      GtkWidget *holder = adw_bin_new ();

      g_object_set_data (G_OBJECT (holder), "entry", (gpointer) entry);
      gtk_stack_add_titled (self->stack, holder, entry->title, _ (entry->title));
    }
  g_object_connect (document, "swapped-object-signal::graph-changed", update_offered_views, self,
                    "swapped-object-signal::comparison-changed", update_offered_views, self, NULL);
  update_offered_views (self);
}

HlView *
hl_pane_show (HlPane *self, const char *title)
{
  g_return_val_if_fail (HL_IS_PANE (self), NULL);
  g_return_val_if_fail (title != NULL, NULL);

  gtk_stack_set_visible_child_name (self->stack, title);
  return HL_VIEW (adw_bin_get_child (ADW_BIN (gtk_stack_get_visible_child (self->stack))));
}

void
hl_pane_add_tools (HlPane *self, GtkWidget *tools)
{
  g_return_if_fail (HL_IS_PANE (self));
  g_return_if_fail (GTK_IS_WIDGET (tools));

  gtk_box_append (GTK_BOX (gtk_widget_get_parent (GTK_WIDGET (self->tools))), tools);
}
