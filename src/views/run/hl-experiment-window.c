/* The experiment is a GTask rather than a job, as stopping it must still give its results. */

#include "config.h"

#include "views/run/hl-experiment-window.h"

#include <glib/gi18n.h>

#include "run/record/hl-recorder.h"
#include "views/run/hl-experiment-view.h"

#define POLL_MS 100

struct _HlExperimentWindow
{
  AdwWindow parent_instance;

  GtkWidget *form;
  GtkStack *kinds;
  GtkEditable *sets;
  GtkEditable *sizes;
  GtkEditable *arguments;
  GtkDropDown *recorder;
  GtkWidget *start;
  GtkWidget *stop;
  GtkProgressBar *progress;
  GtkStack *pages;
  AdwStatusPage *status;
  HlExperimentView *view;

  HlRunConfig *config;

  /* The rest describes the experiment that is going on. */
  HlExperiment *experiment; /* NULL between experiments */
  GCancellable *cancellable;
  int trial; /* the one under way; the worker sets it atomically */
  guint poll_source;
};

G_DEFINE_FINAL_TYPE (HlExperimentWindow, hl_experiment_window, ADW_TYPE_WINDOW)

static void
show_status (HlExperimentWindow *self, const char *icon, const char *title, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);

  adw_status_page_set_icon_name (self->status, icon);
  adw_status_page_set_title (self->status, title);
  adw_status_page_set_description (self->status, markup);
  gtk_stack_set_visible_child (self->pages, GTK_WIDGET (self->status));
}

static void
show_running (HlExperimentWindow *self, gboolean is_running)
{
  gtk_widget_set_visible (self->start, !is_running);
  gtk_widget_set_visible (self->stop, is_running);
  gtk_widget_set_visible (GTK_WIDGET (self->progress), is_running);
  gtk_widget_grab_focus (is_running ? self->stop : self->start);
  gtk_widget_set_sensitive (self->form, !is_running);
}

static gboolean
poll_progress (gpointer data)
{
  HlExperimentWindow *self = data;
  guint trial = g_atomic_int_get (&self->trial);
  guint n_trials = self->experiment->n_trials;
  g_autofree char *text = g_strdup_printf (
      _ ("Trying %s, %u of %u…"), self->experiment->trials[trial].label, trial + 1, n_trials);
  const char *shown = g_cancellable_is_cancelled (self->cancellable) ? _ ("Stopping…") : text;

  /* How many rounds the trials will take is not known. */
  gtk_progress_bar_pulse (self->progress);
  adw_status_page_set_title (self->status, shown);
  return G_SOURCE_CONTINUE;
}

static void
note_trial (gpointer data, guint trial)
{
  g_atomic_int_set ((int *) data, trial);
}

static void
run_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *unused)
{
  HlExperimentWindow *self = source;
  GError *error = NULL;

  if (hl_experiment_run (self->experiment, note_trial, &self->trial, self->cancellable, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_finished (GObject *source, GAsyncResult *result, gpointer data)
{
  HlExperimentWindow *self = HL_EXPERIMENT_WINDOW (source);
  g_autoptr (HlExperiment) experiment = g_steal_pointer (&self->experiment);
  g_autoptr (GError) error = NULL;

  g_clear_handle_id (&self->poll_source, g_source_remove);
  g_clear_object (&self->cancellable);
  g_application_release (g_application_get_default ());
  /* The window may have been closed, which is one way to stop the experiment. */
  if (!gtk_widget_get_realized (GTK_WIDGET (self)))
    return;
  show_running (self, FALSE);
  if (!g_task_propagate_boolean (G_TASK (result), &error))
    {
      show_status (self, "dialog-warning-symbolic", _ ("No Results"), error->message);
      return;
    }
  hl_experiment_view_show (self->view, g_steal_pointer (&experiment));
  gtk_stack_set_visible_child (self->pages, GTK_WIDGET (self->view));
}

static HlExperiment *
read_form (HlExperimentWindow *self, GError **error)
{
  g_autoptr (HlRunConfig) config = hl_run_config_copy (self->config);
  const char *recorder = hl_recorders[gtk_drop_down_get_selected (self->recorder)]->name;

  if (hl_recorder_find (recorder) != hl_recorder_find (config->recorder))
    {
      hl_run_config_set (config, "recorder", recorder);
      hl_run_config_set (config, "preset", "");
    }
  if (g_str_equal (gtk_stack_get_visible_child_name (self->kinds), "options"))
    return hl_experiment_new (HL_EXPERIMENT_OPTIONS, config, gtk_editable_get_text (self->sets),
                              error);
  hl_run_config_set (config, "arguments", gtk_editable_get_text (self->arguments));
  return hl_experiment_new (HL_EXPERIMENT_SCALING, config, gtk_editable_get_text (self->sizes),
                            error);
}

static void
start (HlExperimentWindow *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GTask) task = NULL;

  if (self->experiment)
    return;
  self->experiment = read_form (self, &error);
  if (!self->experiment)
    {
      show_status (self, "dialog-warning-symbolic", _ ("Cannot Start"), error->message);
      return;
    }
  self->cancellable = g_cancellable_new ();
  self->trial = 0;
  self->poll_source = g_timeout_add (POLL_MS, poll_progress, self);
  show_status (self, "system-run-symbolic", "", _ ("Stopping keeps the runs that have ended."));
  show_running (self, TRUE);
  poll_progress (self);
  /* The application must outlive its windows until the program has been ended. */
  g_application_hold (g_application_get_default ());
  task = g_task_new (self, NULL, on_finished, NULL);
  g_task_run_in_thread (task, run_in_thread);
}

static void
stop (HlExperimentWindow *self)
{
  g_cancellable_cancel (self->cancellable);
}

GtkWindow *
hl_experiment_window_new (GtkWindow *parent, const HlRunConfig *config)
{
  g_autofree char *arguments = NULL;
  HlExperimentWindow *self;

  g_return_val_if_fail (config != NULL, NULL);

  self = g_object_new (HL_TYPE_EXPERIMENT_WINDOW, "transient-for", parent, NULL);
  self->config = hl_run_config_copy (config);
  /* A program that is given nothing yet is most likely to take its size as an argument. */
  if (*config->arguments || *config->input)
    arguments = g_utf8_make_valid (config->arguments, -1);
  gtk_editable_set_text (self->arguments, arguments ? arguments : HL_SIZE_MARK);
  for (guint i = 0; hl_recorders[i]; i++)
    if (hl_recorders[i] == hl_recorder_find (config->recorder))
      gtk_drop_down_set_selected (self->recorder, i);
  gtk_widget_grab_focus (GTK_WIDGET (self->sets));
  return GTK_WINDOW (self);
}

static void
hl_experiment_window_finalize (GObject *object)
{
  g_clear_pointer (&HL_EXPERIMENT_WINDOW (object)->config, hl_run_config_free);

  G_OBJECT_CLASS (hl_experiment_window_parent_class)->finalize (object);
}

static void
hl_experiment_window_class_init (HlExperimentWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_experiment_window_finalize;
  g_type_ensure (HL_TYPE_EXPERIMENT_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-experiment-window.ui");
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, form);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, kinds);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, sets);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, sizes);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, arguments);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, recorder);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, start);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, stop);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, progress);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, pages);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, status);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, view);
  gtk_widget_class_bind_template_callback (widget_class, start);
  gtk_widget_class_bind_template_callback (widget_class, stop);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_w, GDK_CONTROL_MASK, "window.close",
                                       NULL);
}

static void
hl_experiment_window_init (HlExperimentWindow *self)
{
  g_autoptr (GtkStringList) recorders = gtk_string_list_new (NULL);

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_editable_set_text (self->sets, HL_DEFAULT_OPTION_SETS);
  for (guint i = 0; hl_recorders[i]; i++)
    gtk_string_list_append (recorders, _ (hl_recorders[i]->title));
  gtk_drop_down_set_model (self->recorder, G_LIST_MODEL (recorders));
}
