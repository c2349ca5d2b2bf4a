/* The placeholder is a status page, whose buttons only name actions of the tab. */

#include "config.h"

#include "app/hl-placeholder.h"

struct _HlPlaceholder
{
  AdwBin parent_instance;

  AdwStatusPage *status;
  GtkWidget *choose_executable;
  GtkWidget *try_again;
  GtkWidget *stop_proof;
};

G_DEFINE_FINAL_TYPE (HlPlaceholder, hl_placeholder, ADW_TYPE_BIN)

static void
hl_placeholder_class_init (HlPlaceholderClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-placeholder.ui");
  gtk_widget_class_bind_template_child (widget_class, HlPlaceholder, status);
  gtk_widget_class_bind_template_child (widget_class, HlPlaceholder, choose_executable);
  gtk_widget_class_bind_template_child (widget_class, HlPlaceholder, try_again);
  gtk_widget_class_bind_template_child (widget_class, HlPlaceholder, stop_proof);
}

static void
hl_placeholder_init (HlPlaceholder *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
hl_placeholder_show (HlPlaceholder *self, const HlPlaceholderContent *content)
{
  g_autofree char *markup = NULL;

  g_return_if_fail (HL_IS_PLACEHOLDER (self));
  g_return_if_fail (content != NULL);

  markup = g_markup_escape_text (content->text ? content->text : "", -1);
  adw_status_page_set_icon_name (self->status, content->icon_name);
  adw_status_page_set_title (self->status, content->title ? content->title : "");
  adw_status_page_set_description (self->status, markup);
  gtk_widget_set_visible (self->choose_executable, content->offers_executable);
  gtk_widget_set_visible (self->try_again, content->offers_retry);
  gtk_widget_set_visible (self->stop_proof, content->offers_stop);
}
