/* A run, an experiment or a comparison of revisions starts only after three steps, any of which may
 * have to wait: the panel has a configuration, the user consents to one that came from a file, and
 * edits are saved. */

#include "app/hl-running.h"

#include <glib/gi18n.h>

#include "app/hl-run-dialogs.h"
#include "model/record/hl-record.h"
#include "run/project/hl-project.h"
#include "state/hl-write-queue.h"
#include "views/run/hl-experiment-window.h"
#include "views/run/hl-run-panel.h"

typedef void (*StartFunc) (HlRunning *self);

struct _HlRunning
{
  GObject parent_instance;

  HlDocument *document;
  HlSession *session; /* NULL once this object is disposed */
  HlRunningWidgets widgets;
  GActionMap *actions;

  HlRunPanel *panel;      /* NULL until the sidebar has been shown, and there is a configuration */
  HlJob proposing;        /* finds that configuration for a profile that was opened */
  gboolean needs_consent; /* the configuration came from a file */
  gboolean awaits_proposal; /* the start was ordered just after a program was chosen */

  StartFunc start; /* what the user last asked for; nullable */

  gboolean keeps_console; /* the user opened the terminal, so it stays open after a run */
  gboolean is_live;
};

G_DEFINE_FINAL_TYPE (HlRunning, hl_running, G_TYPE_OBJECT)

enum
{
  RUN_ENDED,
  RUN_CHOSEN,
  REVISIONS_WANTED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

static gboolean
is_running (HlRunning *self)
{
  return hl_session_get_status (self->session) != NULL;
}

static gboolean
has_something_to_run (const HlRunConfig *config)
{
  return *config->program || *config->attach;
}

static HlSourceView *
get_source_view (HlRunning *self)
{
  return hl_workspace_get_source_view (self->widgets.workspace);
}

static void
enable_action (HlRunning *self, const char *name, gboolean is_enabled)
{
  g_object_set (g_action_map_lookup_action (self->actions, name), "enabled", is_enabled, NULL);
}

static void
update_actions (HlRunning *self)
{
  enable_action (self, "run", !is_running (self));
  enable_action (self, "compare-revisions", !is_running (self));
  enable_action (self, "stop", is_running (self));
  enable_action (self, "pause", hl_session_can_pause (self->session));
}

/* Starting */

static gpointer
save_config (gpointer config, GCancellable *cancellable, GError **error)
{
  hl_project_save (config, error);
  return NULL;
}

static void
on_config_saved (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  if (error)
    hl_document_tell (HL_RUNNING (owner)->document, "%s", error->message);
}

static void
remember_config (HlRunning *self)
{
  static const HlJobKind saving = { .work = save_config,
                                    .done = on_config_saved,
                                    .free_input = (GDestroyNotify) hl_run_config_free };

  hl_write_queue_add (self, &saving, hl_run_config_copy (hl_session_get_config (self->session)));
}

/* `ticket` is as for hl_session_start(). */
static void
start_session (HlRunning *self, const char *ticket)
{
  HlConsole *console = self->widgets.console;
  gboolean keeps_console = self->keeps_console && gtk_widget_get_visible (GTK_WIDGET (console));
  g_autoptr (GError) error = NULL;
  int terminal_fd;

  if (is_running (self))
    return;

  terminal_fd = hl_console_open (console, &error);
  /* Opening the console has shown it, which must not pass for the user's doing. */
  self->keeps_console = keeps_console;
  if (terminal_fd < 0)
    {
      hl_document_tell (self->document, "%s", error->message);
      return;
    }
  if (!ticket)
    remember_config (self);
  hl_session_start (self->session, terminal_fd, ticket);
}

static void
start_run (HlRunning *self)
{
  start_session (self, NULL);
}

static void
open_experiment_window (HlRunning *self)
{
  GtkWindow *parent = GTK_WINDOW (gtk_widget_get_root (self->widgets.sidebar));

  if (is_running (self))
    hl_document_tell (self->document, _ ("Wait for the run to end, or stop it"));
  else
    gtk_window_present (hl_experiment_window_new (parent, self->session));
}

static void
ask_for_revisions (HlRunning *self)
{
  if (is_running (self))
    return;
  if (hl_run_config_is_for_server (hl_session_get_config (self->session)))
    {
      hl_document_tell (self->document,
                        _ ("A server cannot be proven. Run each revision, and compare the runs."));
      return;
    }
  remember_config (self);
  g_signal_emit (self, signals[REVISIONS_WANTED], 0);
}

static void
on_edits_saved (gpointer object)
{
  HlRunning *self = object;

  /* The tab may have been closed during the save. */
  if (self->session)
    self->start (self);
}

static void
on_consent (HlRunning *self)
{
  self->needs_consent = FALSE;
  hl_source_view_save_then (get_source_view (self), on_edits_saved, self);
}

static void
ask (HlRunning *self, AdwMessageDialog *dialog, void (*on_yes) (HlRunning *self))
{
  g_signal_connect_object (dialog, "response::run", G_CALLBACK (on_yes), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
check_config (HlRunning *self)
{
  const HlRunConfig *config = hl_session_get_config (self->session);

  if (!has_something_to_run (config))
    {
      hl_running_focus_panel (self);
      hl_document_tell (self->document, _ ("Say what to run first"));
    }
  else if (self->needs_consent)
    ask (self, hl_consent_dialog_new (self->widgets.sidebar, config), on_consent);
  else
    on_consent (self);
}

/* Goes through the steps before a start. Without a panel, make_panel() takes them up later. */
static void
prepare (HlRunning *self, StartFunc start)
{
  self->start = start;
  if (!self->panel)
    hl_running_show_panel (self);
  else if (hl_run_panel_is_proposing (self->panel))
    self->awaits_proposal = TRUE;
  else
    check_config (self);
}

static void
on_proposed (HlRunning *self)
{
  if (!self->awaits_proposal)
    return;
  self->awaits_proposal = FALSE;
  check_config (self);
}

/* The panel */

static void
on_run_chosen (HlRunning *self, const char *path, const char *baseline_path)
{
  g_signal_emit (self, signals[RUN_CHOSEN], 0, path, baseline_path);
}

static void
make_panel (HlRunning *self)
{
  self->panel = hl_run_panel_new (self->session, self->document);
  g_signal_connect_object (hl_run_panel_get_history (self->panel), "run-chosen",
                           G_CALLBACK (on_run_chosen), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->panel, "proposed", G_CALLBACK (on_proposed), self,
                           G_CONNECT_SWAPPED);
  adw_bin_set_child (self->widgets.panel_holder, GTK_WIDGET (self->panel));
  update_actions (self);
  if (self->start)
    check_config (self);
}

typedef struct
{
  HlProfile *profile;
  char *folder; /* nullable */
} Proposal;

static void
proposal_free (gpointer data)
{
  Proposal *proposal = data;

  hl_profile_unref (proposal->profile);
  g_free (proposal->folder);
  g_free (proposal);
}

static gpointer
propose_config (gpointer input, GCancellable *cancellable, GError **error)
{
  const Proposal *proposal = input;

  return hl_project_propose_for_profile (proposal->profile, proposal->folder);
}

static void
take_proposed_config (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlRunning *self = owner;
  const Proposal *proposal = input;
  g_autoptr (HlRunConfig) config = result;
  gboolean is_stored_run = hl_profile_get_run_facts (proposal->profile)->id != NULL;

  self->needs_consent = has_something_to_run (config) || is_stored_run;
  hl_session_set_config (self->session, config);
  make_panel (self);
}

/* A tab that was opened for a profile proposes to record that profile again. */
static void
on_sidebar_shown (HlRunning *self)
{
  static const HlJobKind kind = { .work = propose_config,
                                  .done = take_proposed_config,
                                  .free_input = proposal_free,
                                  .free_result = (GDestroyNotify) hl_run_config_free };
  HlProfile *profile = hl_document_get_profile (self->document);
  Proposal *proposal;

  if (self->panel || hl_job_is_running (&self->proposing))
    return;
  if (!profile)
    {
      make_panel (self);
      return;
    }

  proposal = g_new (Proposal, 1);
  proposal->profile = hl_profile_ref (profile);
  proposal->folder = g_strdup (hl_document_get_folder (self->document));
  hl_job_start (&self->proposing, self, &kind, proposal);
}

/* Following the session */

static void
name_document (HlRunning *self)
{
  g_autofree char *title = hl_run_config_dup_title (hl_session_get_config (self->session));

  hl_document_set_title (self->document, title);
}

static void
show_profile (HlRunning *self, HlProfile *profile, const char *path)
{
  g_autofree char *folder = hl_run_config_dup_folder (hl_session_get_config (self->session));

  hl_document_show_profile (self->document, profile, path, folder, TRUE);
}

static void
on_live (HlRunning *self, HlProfile *profile)
{
  if (!self->is_live)
    hl_document_set_aside (self->document);
  self->is_live = TRUE;
  show_profile (self, profile, NULL);
}

/* A run that failed in a new way does not replace the results before it. */
static gboolean
is_worth_showing (HlRunning *self, const HlRunResult *result)
{
  const HlProfile *shown = hl_document_get_profile (self->document);
  const GArray *earlier;

  if (!result->profile)
    return FALSE;
  if (!result->failure || !result->path || !shown)
    return TRUE;
  earlier = hl_profile_get_run_facts (shown)->repeats;
  return earlier->len > 0 && g_array_index (earlier, HlRepeat, 0).status == result->status;
}

static void
on_session_finished (HlRunning *self)
{
  const HlRunResult *result = hl_session_get_result (self->session);
  const HlRunProblem *first = result->problems->len > 0 ? result->problems->pdata[0] : NULL;
  GtkWidget *console = GTK_WIDGET (self->widgets.console);
  gboolean console_had_focus = gtk_widget_get_focus_child (console) != NULL;
  GtkWidget *editor = hl_source_view_get_editor (get_source_view (self));

  if (self->is_live)
    hl_document_bring_back (self->document);
  self->is_live = FALSE;

  if (result->failure || result->was_unlike)
    hl_running_show_panel (self);
  if (result->failure && first && first->path)
    hl_document_request_location (self->document, first->path, first->line);
  if (is_worth_showing (self, result))
    g_signal_emit (self, signals[RUN_ENDED], 0, result->profile, result->path,
                   result->baseline_path);

  /* A load command prints its own measurements, such as requests a second. */
  if (!result->failure && !self->keeps_console && !*hl_session_get_config (self->session)->load)
    gtk_widget_set_visible (console, FALSE);
  if (console_had_focus && editor)
    gtk_widget_grab_focus (editor);
  else if (console_had_focus && !gtk_widget_get_visible (console))
    gtk_widget_grab_focus (GTK_WIDGET (self->widgets.workspace));
}

static void
on_console_shown (HlRunning *self)
{
  self->keeps_console = TRUE;
}

/* Actions */

static void
run (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  prepare (data, start_run);
}

/* It runs nothing that the user has not ordered before, and so needs no consent. */
static void
collect (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  start_session (data, g_variant_get_string (parameter, NULL));
}

static void
experiment (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  prepare (data, open_experiment_window);
}

static void
compare_revisions (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  prepare (data, ask_for_revisions);
}

static void
stop (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_session_stop (HL_RUNNING (data)->session);
}

static void
toggle_pause (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_session_toggle_pause (HL_RUNNING (data)->session);
}

static void
add_actions (HlRunning *self)
{
  static const GActionEntry entries[] = {
    { .name = "run", .activate = run },
    { .name = "collect", .activate = collect, .parameter_type = "s" },
    { .name = "experiment", .activate = experiment },
    { .name = "compare-revisions", .activate = compare_revisions },
    { .name = "stop", .activate = stop },
    { .name = "pause", .activate = toggle_pause },
  };
  g_autoptr (GPropertyAction) panel =
      g_property_action_new ("panel", self->widgets.sidebar, "visible");
  g_autoptr (GPropertyAction) terminal =
      g_property_action_new ("terminal", self->widgets.console, "visible");

  g_action_map_add_action_entries (self->actions, entries, G_N_ELEMENTS (entries), self);
  g_action_map_add_action (self->actions, G_ACTION (panel));
  g_action_map_add_action (self->actions, G_ACTION (terminal));
  update_actions (self);
}

/* The object */

static void
hl_running_dispose (GObject *object)
{
  HlRunning *self = HL_RUNNING (object);

  hl_job_cancel (&self->proposing);
  if (self->session)
    hl_session_leave (self->session);
  self->session = NULL;

  G_OBJECT_CLASS (hl_running_parent_class)->dispose (object);
}

static void
hl_running_class_init (HlRunningClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = hl_running_dispose;
  signals[RUN_ENDED] =
      g_signal_new ("run-ended", HL_TYPE_RUNNING, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 3, G_TYPE_POINTER, G_TYPE_STRING, G_TYPE_STRING);
  signals[RUN_CHOSEN] = g_signal_new ("run-chosen", HL_TYPE_RUNNING, G_SIGNAL_RUN_LAST, 0, NULL,
                                      NULL, NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_STRING);
  signals[REVISIONS_WANTED] = g_signal_new ("revisions-wanted", HL_TYPE_RUNNING, G_SIGNAL_RUN_LAST,
                                            0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
hl_running_init (HlRunning *self)
{
}

HlRunning *
hl_running_new (HlDocument *document,
                HlSession *session,
                const HlRunningWidgets *widgets,
                GActionMap *actions)
{
  HlRunning *self;

  g_return_val_if_fail (HL_IS_DOCUMENT (document) && HL_IS_SESSION (session), NULL);
  g_return_val_if_fail (widgets != NULL && G_IS_ACTION_MAP (actions), NULL);

  self = g_object_new (HL_TYPE_RUNNING, NULL);
  self->document = document;
  self->session = session;
  self->widgets = *widgets;
  self->actions = actions;
  add_actions (self);

  g_signal_connect_object (widgets->sidebar, "show", G_CALLBACK (on_sidebar_shown), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (widgets->console, "show", G_CALLBACK (on_console_shown), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (widgets->console, "typed", G_CALLBACK (hl_session_note_typing), session,
                           G_CONNECT_SWAPPED);
  g_object_connect (session, "swapped-object-signal::changed", update_actions, self,
                    "swapped-object-signal::progressed", update_actions, self,
                    "swapped-object-signal::live", on_live, self, "swapped-object-signal::finished",
                    on_session_finished, self, NULL);
  return self;
}

void
hl_running_show_panel (HlRunning *self)
{
  g_return_if_fail (HL_IS_RUNNING (self));

  gtk_widget_set_visible (self->widgets.sidebar, TRUE);
}

void
hl_running_focus_panel (HlRunning *self)
{
  g_return_if_fail (HL_IS_RUNNING (self));

  hl_running_show_panel (self);
  if (self->panel)
    gtk_widget_grab_focus (GTK_WIDGET (self->panel));
}

static const char *
describe_next_step (const HlRunConfig *config)
{
  if (*config->attach)
    return _ ("Press Run to record the process until you press Stop, or until a load command ends. "
              "The process is left running.");
  if (*config->program)
    return _ ("Add any arguments on the left, then press Run.");
  return _ ("Say what to run on the left, then press Run.");
}

void
hl_running_show_status (HlRunning *self, HlPlaceholder *placeholder)
{
  const HlRunResult *result;
  HlPlaceholderContent content = { 0 };
  const char *proof_status;
  double fraction;

  g_return_if_fail (HL_IS_RUNNING (self));

  name_document (self);
  result = hl_session_get_result (self->session);
  proof_status = hl_document_get_proof_status (self->document, &fraction);
  /* The profile of a run that went well is about to take the placeholder's place. */
  if (result && !result->failure)
    return;

  if (is_running (self))
    {
      content.icon_name = "system-run-symbolic";
      content.title = hl_session_get_status (self->session);
    }
  else if (proof_status)
    {
      content.icon_name = "system-run-symbolic";
      content.title = _ ("Comparing Revisions");
      content.text = proof_status;
      content.offers_stop = TRUE;
    }
  else if (result)
    {
      content.icon_name = "dialog-warning-symbolic";
      content.title = _ ("No Profile Yet");
      content.text = result->failure->text;
    }
  else
    {
      content.icon_name = "media-playback-start-symbolic";
      content.title = _ ("Ready to Run");
      content.text = describe_next_step (hl_session_get_config (self->session));
    }
  hl_placeholder_show (placeholder, &content);
}

void
hl_running_show_run (HlRunning *self, HlProfile *profile, const char *path)
{
  g_return_if_fail (HL_IS_RUNNING (self));

  name_document (self);
  show_profile (self, profile, path);
}

gboolean
hl_running_is_live (HlRunning *self)
{
  g_return_val_if_fail (HL_IS_RUNNING (self), FALSE);

  return self->is_live;
}
