#include "config.h"

#include "views/hl-pane.h"

struct _HlPane
{
  GtkBox parent_instance;

  GtkStack *stack;
  AdwBin *tools;
};

G_DEFINE_FINAL_TYPE (HlPane, hl_pane, GTK_TYPE_BOX)

static void
on_view_changed (HlPane *self)
{
  GtkWidget *view = gtk_stack_get_visible_child (self->stack);

  adw_bin_set_child (self->tools, view ? hl_view_get_tools (HL_VIEW (view)) : NULL);
}

static void
hl_pane_dispose (GObject *object)
{
  HlPane *self = HL_PANE (object);

  if (self->stack)
    g_signal_handlers_disconnect_by_data (g_steal_pointer (&self->stack), self);

  G_OBJECT_CLASS (hl_pane_parent_class)->dispose (object);
}

static void
hl_pane_class_init (HlPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_pane_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, HlPane, stack);
  gtk_widget_class_bind_template_child (widget_class, HlPane, tools);
  gtk_widget_class_bind_template_callback (widget_class, on_view_changed);
}

static void
hl_pane_init (HlPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
hl_pane_add (HlPane *self, HlView *view, const char *title)
{
  gtk_stack_add_titled (self->stack, GTK_WIDGET (view), NULL, title);
}

void
hl_pane_show (HlPane *self, HlView *view)
{
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (view));
}

void
hl_pane_fit (HlPane *self, const HlCallGraph *graph)
{
  for (GtkWidget *view = gtk_widget_get_first_child (GTK_WIDGET (self->stack)); view;
       view = gtk_widget_get_next_sibling (view))
    if (HL_VIEW_GET_CLASS (view)->suits)
      gtk_stack_page_set_visible (gtk_stack_get_page (self->stack, view),
                                  graph && HL_VIEW_GET_CLASS (view)->suits (HL_VIEW (view), graph));
}

void
hl_pane_add_tools (HlPane *self, GtkWidget *tools)
{
  gtk_box_append (GTK_BOX (gtk_widget_get_parent (GTK_WIDGET (self->tools))), tools);
}
