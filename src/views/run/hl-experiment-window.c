/* The experiment is a GTask rather than a job, as stopping it must still give its results. */

#include "config.h"

#include "views/run/hl-experiment-window.h"

#include <glib/gi18n.h>

#include "run/experiment/hl-experiment-file.h"
#include "run/experiment/hl-experiment-history.h"
#include "run/experiment/hl-trial-config.h"
#include "run/record/hl-recorder.h"
#include "state/hl-job.h"
#include "views/run/hl-experiment-view.h"
#include "widgets/hl-dialogs.h"

#define POLL_MS 100
#define DEFAULT_SIZES "1000, 2000, 4000, 8000, 16000"
#define N_KINDS (HL_EXPERIMENT_RANKS + 1)

/* What the form holds for one kind of scaling, while it shows another. */
typedef struct
{
  char *numbers;
  char *arguments;
} Draft;

struct _HlExperimentWindow
{
  AdwWindow parent_instance;

  AdwHeaderBar *header;
  GtkWidget *form;
  GtkStack *kinds;
  GtkEditable *sets;
  GtkDropDown *varied; /* lists the kinds from HL_EXPERIMENT_SCALING on */
  GtkEditable *numbers;
  GtkEditable *arguments;
  GtkEditable *launcher;
  GtkDropDown *recorder;
  GtkWidget *start;
  GtkWidget *stop;
  GtkProgressBar *progress;
  GtkStack *pages;
  AdwStatusPage *status;
  HlExperimentView *view;

  /* Both are NULL if it shows a stored experiment. */
  HlSession *session;
  HlRunConfig *config;
  HlJob loading;

  HlExperimentKind scaling_kind; /* the one that the form shows */
  Draft drafts[N_KINDS];

  /* The rest describes the experiment that is going on. */
  HlExperiment *experiment; /* NULL between experiments */
  GCancellable *cancellable;
  GAsyncQueue *steps;    /* the worker's words on each, until they are shown */
  GError *storing_error; /* the worker sets it; nullable */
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

  /* How many rounds the trials will take is not known. */
  gtk_progress_bar_pulse (self->progress);
  for (char *step; (step = g_async_queue_try_pop (self->steps)); g_free (step))
    adw_status_page_set_title (self->status, step);
  if (g_cancellable_is_cancelled (self->cancellable))
    adw_status_page_set_title (self->status, _ ("Stopping…"));
  return G_SOURCE_CONTINUE;
}

static void
note_step (gpointer steps, const char *step)
{
  g_async_queue_push (steps, g_strdup (step));
}

static void
run_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *unused)
{
  HlExperimentWindow *self = source;
  GError *error = NULL;

  if (!hl_experiment_run (self->experiment, note_step, self->steps, self->cancellable, &error))
    {
      g_task_return_error (task, error);
      return;
    }
  hl_experiment_history_add (self->config, self->experiment, &self->storing_error);
  g_task_return_boolean (task, TRUE);
}

/* Takes the experiment. */
static void
show_experiment (HlExperimentWindow *self, HlExperiment *experiment)
{
  hl_experiment_view_show (self->view, experiment);
  gtk_stack_set_visible_child (self->pages, GTK_WIDGET (self->view));
}

static void begin (HlExperimentWindow *self, gboolean is_in_place);

static void
on_consent (HlExperimentWindow *self)
{
  begin (self, TRUE);
}

static void
ask_to_run_in_place (HlExperimentWindow *self, const HlExperiment *experiment, const char *reason)
{
  guint n = hl_experiment_count_executions (experiment);
  g_autofree char *body = g_strdup_printf (
      ngettext ("Hotline runs the program up to %u time. It undoes what that writes in the "
                "project. What it does elsewhere is real: to other folders, to large data files, "
                "or over the network.",
                "Hotline runs the program up to %u times. It undoes what that writes in the "
                "project. What it does elsewhere is real: to other folders, to large data files, "
                "or over the network.",
                n),
      n);
  AdwMessageDialog *dialog =
      hl_dialog_new_with_list (self, _ ("Run the Experiment Unsealed?"), body,
                               (const char *[]){ _ ("Why it is not sealed"), reason, NULL });

  adw_message_dialog_add_response (dialog, "run", _ ("_Run Unsealed"));
  g_signal_connect_object (dialog, "response::run", G_CALLBACK (on_consent), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
tell_not_stored (HlExperimentWindow *self, const GError *error)
{
  AdwMessageDialog *dialog =
      hl_dialog_new (self, _ ("The Experiment Is Not Kept in the History"), error->message);

  adw_message_dialog_set_response_label (dialog, "cancel", _ ("_Close"));
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_finished (GObject *source, GAsyncResult *result, gpointer data)
{
  HlExperimentWindow *self = HL_EXPERIMENT_WINDOW (source);
  g_autoptr (HlExperiment) experiment = g_steal_pointer (&self->experiment);
  g_autoptr (GError) storing_error = g_steal_pointer (&self->storing_error);
  g_autoptr (GError) error = NULL;

  g_clear_handle_id (&self->poll_source, g_source_remove);
  g_clear_object (&self->cancellable);
  g_clear_pointer (&self->steps, g_async_queue_unref);
  hl_session_note_experiment (self->session);
  g_application_release (g_application_get_default ());
  /* The window may have been closed, which is one way to stop the experiment. */
  if (!gtk_widget_get_realized (GTK_WIDGET (self)))
    return;
  show_running (self, FALSE);
  if (!g_task_propagate_boolean (G_TASK (result), &error))
    {
      show_status (self, "dialog-warning-symbolic", _ ("No Results"), error->message);
      if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED))
        ask_to_run_in_place (self, experiment, error->message);
      return;
    }
  show_experiment (self, g_steal_pointer (&experiment));
  if (storing_error)
    tell_not_stored (self, storing_error);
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
  if (self->scaling_kind == HL_EXPERIMENT_RANKS)
    hl_run_config_set (config, "launcher", gtk_editable_get_text (self->launcher));
  return hl_experiment_new (self->scaling_kind, config, gtk_editable_get_text (self->numbers),
                            error);
}

static void
show_draft (HlExperimentWindow *self, HlExperimentKind kind)
{
  const char *hints[N_KINDS] = {
    [HL_EXPERIMENT_SCALING] = _ ("At least four, parted by commas"),
    [HL_EXPERIMENT_THREADS] =
        _ ("At least two, parted by commas. Each is put into OMP_NUM_THREADS and the like."),
    [HL_EXPERIMENT_RANKS] =
        _ ("At least two, parted by commas. Each becomes the launcher’s count."),
  };

  self->scaling_kind = kind;
  gtk_editable_set_text (self->numbers, self->drafts[kind].numbers);
  gtk_editable_set_text (self->arguments, self->drafts[kind].arguments);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->numbers), hints[kind]);
  gtk_widget_set_visible (GTK_WIDGET (self->launcher), kind == HL_EXPERIMENT_RANKS);
}

static void
on_varied_changed (HlExperimentWindow *self)
{
  Draft *draft = &self->drafts[self->scaling_kind];

  if (!self->config)
    return;
  g_free (draft->numbers);
  g_free (draft->arguments);
  *draft = (Draft){ .numbers = g_strdup (gtk_editable_get_text (self->numbers)),
                    .arguments = g_strdup (gtk_editable_get_text (self->arguments)) };
  show_draft (self, HL_EXPERIMENT_SCALING + gtk_drop_down_get_selected (self->varied));
}

/* The powers of two that this machine has processors for, and their number itself. */
static char *
propose_counts (void)
{
  guint most = MAX (g_get_num_processors (), 2);
  GString *list = g_string_new (NULL);

  for (guint count = 1; count < most; count *= 2)
    g_string_append_printf (list, "%u, ", count);
  g_string_append_printf (list, "%u", most);
  return g_string_free (list, FALSE);
}

static void
fill_in_scaling (HlExperimentWindow *self)
{
  const HlRunConfig *config = self->config;
  g_autofree char *arguments = g_utf8_make_valid (config->arguments, -1);
  g_autofree char *launcher = g_utf8_make_valid (config->launcher, -1);
  /* A program that is given nothing yet is most likely to take its size as an argument. */
  gboolean takes_size = !*arguments && !*config->input && !hl_config_has_size_mark (config);

  self->drafts[HL_EXPERIMENT_SCALING] =
      (Draft){ .numbers = g_strdup (DEFAULT_SIZES),
               .arguments = g_strdup (takes_size ? HL_SIZE_MARK : arguments) };
  for (HlExperimentKind kind = HL_EXPERIMENT_THREADS; kind < N_KINDS; kind++)
    self->drafts[kind] = (Draft){ .numbers = propose_counts (), .arguments = g_strdup (arguments) };
  gtk_editable_set_text (self->launcher, *launcher || hl_config_runs_launcher (config)
                                             ? launcher
                                             : HL_DEFAULT_LAUNCHER);
  show_draft (self, HL_EXPERIMENT_SCALING);
}

static void
begin (HlExperimentWindow *self, gboolean is_in_place)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GTask) task = NULL;

  if (self->experiment || !self->config)
    return;
  self->experiment = read_form (self, &error);
  if (!self->experiment)
    {
      show_status (self, "dialog-warning-symbolic", _ ("Cannot Start"), error->message);
      return;
    }
  self->cancellable = g_cancellable_new ();
  self->experiment->is_in_place = is_in_place;
  self->steps = g_async_queue_new_full (g_free);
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
start (HlExperimentWindow *self)
{
  begin (self, FALSE);
}

static void
stop (HlExperimentWindow *self)
{
  hl_job_cancel (&self->loading);
  g_cancellable_cancel (self->cancellable);
}

GtkWindow *
hl_experiment_window_new (GtkWindow *parent, HlSession *session)
{
  const HlRunConfig *config;
  HlExperimentWindow *self;

  g_return_val_if_fail (HL_IS_SESSION (session), NULL);

  config = hl_session_get_config (session);
  self = g_object_new (HL_TYPE_EXPERIMENT_WINDOW, "transient-for", parent, NULL);
  self->session = g_object_ref (session);
  self->config = hl_run_config_copy (config);
  fill_in_scaling (self);
  for (guint i = 0; hl_recorders[i]; i++)
    if (hl_recorders[i] == hl_recorder_find (config->recorder))
      gtk_drop_down_set_selected (self->recorder, i);
  gtk_widget_grab_focus (GTK_WIDGET (self->sets));
  return GTK_WINDOW (self);
}

static gpointer
load (gpointer path, GCancellable *cancellable, GError **error)
{
  return hl_experiment_load (path, error);
}

static void
on_loaded (gpointer owner, gpointer path, gpointer result, const GError *error)
{
  HlExperimentWindow *self = owner;
  g_autofree char *date = NULL;

  if (error)
    {
      show_status (self, "dialog-warning-symbolic", _ ("Cannot Open the Experiment"),
                   error->message);
      return;
    }
  date = hl_experiment_present_date (result);
  adw_header_bar_set_title_widget (
      self->header, adw_window_title_new (hl_experiment_present_kind (result), date ? date : ""));
  show_experiment (self, result);
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

GtkWindow *
hl_experiment_window_new_for_file (GtkWindow *parent, const char *path)
{
  static const HlJobKind kind = { .work = load,
                                  .done = on_loaded,
                                  .free_input = g_free,
                                  .free_result = (GDestroyNotify) hl_experiment_free };
  HlExperimentWindow *self;

  g_return_val_if_fail (path != NULL, NULL);

  self = g_object_new (HL_TYPE_EXPERIMENT_WINDOW, "transient-for", parent, NULL);
  gtk_window_set_modal (GTK_WINDOW (self), FALSE);
  gtk_widget_set_visible (self->form, FALSE);
  gtk_widget_set_visible (self->start, FALSE);
  adw_header_bar_set_title_widget (self->header, NULL);
  show_status (self, NULL, "", "");
  hl_job_start (&self->loading, self, &kind, g_strdup (path));
  return GTK_WINDOW (self);
}

static void
hl_experiment_window_finalize (GObject *object)
{
  HlExperimentWindow *self = HL_EXPERIMENT_WINDOW (object);

  hl_job_cancel (&self->loading);
  for (guint i = 0; i < N_KINDS; i++)
    {
      g_free (self->drafts[i].numbers);
      g_free (self->drafts[i].arguments);
    }
  g_clear_object (&self->session);
  g_clear_pointer (&self->config, hl_run_config_free);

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
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, header);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, form);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, kinds);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, sets);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, varied);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, numbers);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, launcher);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, arguments);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, recorder);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, start);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, stop);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, progress);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, pages);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, status);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentWindow, view);
  gtk_widget_class_bind_template_callback (widget_class, on_varied_changed);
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
