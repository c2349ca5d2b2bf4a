/* Two fields over one list, which fills in the field that last had the focus, and narrows to what
 * is typed there. Workers read the list, and look up what was typed. */

#include "config.h"

#include "views/compare/hl-revision-chooser.h"

#include <glib/gi18n.h>

#include "base/hl-error.h"
#include "run/bisect/hl-revision-order.h"
#include "state/hl-job.h"

struct _HlRevisionChooser
{
  AdwWindow parent_instance;

  GtkEditable *old_field;
  GtkEditable *new_field;
  GtkLabel *problem;
  GtkWidget *choices;
  GtkLabel *heading;
  GtkListBox *list;

  HlRunConfig *config;
  GtkEditable *filled; /* the field that the list fills in */
  gboolean is_filling; /* its text is being set, not typed */
  char *filter;        /* what the user is typing in it; nullable */
  HlJob listing;
  HlJob checking;
};

G_DEFINE_FINAL_TYPE (HlRevisionChooser, hl_revision_chooser, ADW_TYPE_WINDOW)

static guint chosen_signal;

static void
show_problem (HlRevisionChooser *self, const GError *error)
{
  gtk_label_set_text (self->problem, error ? error->message : "");
  gtk_widget_set_visible (GTK_WIDGET (self->problem), error != NULL);
}

static char *
find_repository (const HlRunConfig *config, const char *const *names, GError **error)
{
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  char *repository = hl_commits_resolve (config, names, NULL, result);

  if (!repository)
    g_set_error_literal (error, HL_ERROR, HL_ERROR_NOT_FOUND, result->failure->text);
  return repository;
}

/* The list */

static gpointer
list_commits (gpointer config, GCancellable *cancellable, GError **error)
{
  g_autofree char *repository = find_repository (config, (const char *[]){ "HEAD", NULL }, error);

  return repository ? hl_commits_list_choices (repository, cancellable, error) : NULL;
}

static GtkWidget *
make_label (const char *text, const char *style)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "css-classes",
                       (const char *[]){ style, NULL }, NULL);
}

static GtkWidget *
make_row (const HlCommit *commit)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);
  GtkWidget *name = make_label (commit->name, "monospace");
  GtkWidget *subject = make_label (commit->subject, NULL);
  GtkWidget *date = make_label (commit->date, "dim-label");
  g_autofree char *all = g_strjoin (" ", commit->name, commit->subject, NULL);

  g_object_set (name, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "width-chars", 11, "max-width-chars", 24,
                NULL);
  g_object_set (subject, "ellipsize", PANGO_ELLIPSIZE_END, "hexpand", TRUE, "max-width-chars", 1,
                NULL);
  gtk_widget_add_css_class (date, "numeric");
  gtk_box_append (GTK_BOX (box), name);
  gtk_box_append (GTK_BOX (box), subject);
  gtk_box_append (GTK_BOX (box), date);
  gtk_widget_set_tooltip_text (row, all);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, all, -1);
  g_object_set_data_full (G_OBJECT (row), "revision", g_strdup (commit->name), g_free);
  g_object_set_data_full (G_OBJECT (row), "words", g_utf8_casefold (all, -1), g_free);
  return row;
}

static gboolean
passes_filter (GtkListBoxRow *row, gpointer data)
{
  const HlRevisionChooser *self = data;

  return !self->filter || strstr (g_object_get_data (G_OBJECT (row), "words"), self->filter);
}

/* `text` may be NULL. */
static void
set_filter (HlRevisionChooser *self, const char *text)
{
  g_free (self->filter);
  self->filter = text ? g_utf8_casefold (text, -1) : NULL;
  gtk_list_box_invalidate_filter (self->list);
}

static void
show_commits (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlRevisionChooser *self = owner;
  g_autoptr (GPtrArray) commits = result;

  if (error)
    show_problem (self, error);
  gtk_widget_set_visible (self->choices, commits != NULL);
  for (guint i = 0; commits && i < commits->len; i++)
    gtk_list_box_append (self->list, make_row (commits->pdata[i]));
}

/* The list stays as it is under the pointer. */
static void
on_row_activated (HlRevisionChooser *self, GObject *row)
{
  self->is_filling = TRUE;
  gtk_editable_set_text (self->filled, g_object_get_data (row, "revision"));
  self->is_filling = FALSE;
}

static void
on_field_entered (HlRevisionChooser *self, GtkEventController *focus)
{
  GtkEditable *field = GTK_EDITABLE (gtk_event_controller_get_widget (focus));

  if (field != self->filled)
    set_filter (self, NULL);
  self->filled = field;
  gtk_label_set_text (self->heading, self->filled == self->old_field
                                         ? _ ("Choose the Old Revision")
                                         : _ ("Choose the New Revision"));
}

/* The answer */

/* Returns NULL if it is blank. */
static char *
dup_revision (GtkEditable *field)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (field)));

  return *text ? g_steal_pointer (&text) : NULL;
}

static void
on_field_changed (HlRevisionChooser *self)
{
  g_autofree char *old = dup_revision (self->old_field);

  if (!self->is_filling)
    set_filter (self, gtk_editable_get_text (self->filled));
  hl_job_cancel (&self->checking);
  if (gtk_widget_get_visible (self->choices))
    show_problem (self, NULL);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "revisions.choose", old != NULL);
}

static gpointer
check_order (gpointer input, GCancellable *cancellable, GError **error)
{
  const HlRevisionOrder *order = input;

  g_free (find_repository (order->config, (const char *const *) order->revisions, error));
  return NULL;
}

static void
on_order_checked (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  const HlRevisionOrder *order = input;

  show_problem (owner, error);
  if (error)
    return;
  g_signal_emit (owner, chosen_signal, 0, order->revisions[HL_BEFORE], order->revisions[HL_AFTER],
                 order->is_search);
  gtk_window_destroy (owner);
}

static void
choose (GtkWidget *widget, const char *action, GVariant *is_search)
{
  static const HlJobKind kind = { .work = check_order,
                                  .done = on_order_checked,
                                  .free_input = (GDestroyNotify) hl_revision_order_free };
  HlRevisionChooser *self = HL_REVISION_CHOOSER (widget);
  g_autofree char *old = dup_revision (self->old_field);
  g_autofree char *new = dup_revision (self->new_field);

  hl_job_start (&self->checking, self, &kind,
                hl_revision_order_new (self->config, (const char *[]){ old, new },
                                       g_variant_get_boolean (is_search)));
}

/* The object */

/* A window that is closed may be disposed of only later. */
static void
stop_jobs (HlRevisionChooser *self)
{
  hl_job_cancel (&self->listing);
  hl_job_cancel (&self->checking);
}

static void
hl_revision_chooser_dispose (GObject *object)
{
  HlRevisionChooser *self = HL_REVISION_CHOOSER (object);

  stop_jobs (self);
  g_clear_pointer (&self->config, hl_run_config_free);
  g_clear_pointer (&self->filter, g_free);

  G_OBJECT_CLASS (hl_revision_chooser_parent_class)->dispose (object);
}

static void
hl_revision_chooser_class_init (HlRevisionChooserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_revision_chooser_dispose;
  chosen_signal =
      g_signal_new ("chosen", HL_TYPE_REVISION_CHOOSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 3, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_BOOLEAN);
  gtk_widget_class_install_action (widget_class, "revisions.choose", "b", choose);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-revision-chooser.ui");
  gtk_widget_class_bind_template_child (widget_class, HlRevisionChooser, old_field);
  gtk_widget_class_bind_template_child (widget_class, HlRevisionChooser, new_field);
  gtk_widget_class_bind_template_child (widget_class, HlRevisionChooser, problem);
  gtk_widget_class_bind_template_child (widget_class, HlRevisionChooser, choices);
  gtk_widget_class_bind_template_child (widget_class, HlRevisionChooser, heading);
  gtk_widget_class_bind_template_child (widget_class, HlRevisionChooser, list);
  gtk_widget_class_bind_template_callback (widget_class, on_field_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_field_entered);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, stop_jobs);
}

static void
hl_revision_chooser_init (HlRevisionChooser *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->filled = self->old_field;
  gtk_list_box_set_filter_func (self->list, passes_filter, self, NULL);
}

GtkWindow *
hl_revision_chooser_new (GtkWindow *parent, const HlRunConfig *config, const char *const *revisions)
{
  static const HlJobKind kind = { .work = list_commits,
                                  .done = show_commits,
                                  .free_input = (GDestroyNotify) hl_run_config_free,
                                  .free_result = (GDestroyNotify) g_ptr_array_unref };
  HlRevisionChooser *self;

  g_return_val_if_fail (GTK_IS_WINDOW (parent) && config != NULL && revisions != NULL, NULL);

  self = g_object_new (HL_TYPE_REVISION_CHOOSER, "transient-for", parent, NULL);
  self->config = hl_run_config_copy (config);
  gtk_editable_set_text (self->old_field, revisions[HL_BEFORE] ? revisions[HL_BEFORE] : "HEAD");
  gtk_editable_set_text (self->new_field, revisions[HL_AFTER] ? revisions[HL_AFTER] : "");
  set_filter (self, NULL);
  gtk_widget_grab_focus (GTK_WIDGET (self->old_field));
  hl_job_start (&self->listing, self, &kind, hl_run_config_copy (config));
  return GTK_WINDOW (self);
}
