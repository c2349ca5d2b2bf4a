/* How a page starts runs, and follows its session. */

#include "app/hl-page-private.h"

#include <glib/gi18n.h>

#include "model/hl-record.h"
#include "present/hl-run-words.h"
#include "run/project/hl-history.h"
#include "run/project/hl-project.h"
#include "widgets/hl-dialogs.h"

static void
take_program_name (HlPage *self)
{
  const HlRunConfig *config = hl_session_get_config (self->session);
  g_autofree char *name = *config->attach ? g_strdup_printf (_ ("Process %s"), config->attach)
                                          : g_filename_display_basename (config->program);

  hl_document_set_title (self->document,
                         *config->program || *config->attach ? name : _ ("New Run"));
}

static void
on_session_changed (HlPage *self)
{
  const char *status = hl_session_get_status (self->session);
  const HlRunResult *result = hl_session_get_result (self->session);

  hl_page_enable_action (self, "run", !status);
  hl_page_enable_action (self, "confirm", !status && self->panel);
  hl_page_enable_action (self, "ignore", !status && self->panel);
  hl_page_enable_action (self, "stop", status != NULL);
  hl_page_enable_action (self, "pause", hl_session_can_pause (self->session));
  if (self->opener)
    return;
  take_program_name (self);
  if (status)
    hl_page_show_status (self, "system-run-symbolic", status, NULL);
  else if (result && result->failure)
    hl_page_show_status (self, "dialog-warning-symbolic", _ ("No Profile Yet"),
                         result->failure->text);
  else if (!result)
    hl_page_show_status (self, "media-playback-start-symbolic", _ ("Ready to Run"),
                         _ ("Say what to run on the left, then press Run."));
}

static void
show_profile (HlPage *self, HlProfile *profile, const char *path)
{
  g_autofree char *folder = hl_run_config_dup_folder (hl_session_get_config (self->session));

  hl_document_show_profile (self->document, profile, path, folder, TRUE);
}

void
hl_page_show_run (HlPage *self, HlProfile *profile, const char *path, const char *baseline_path)
{
  hl_page_set_opener (self, NULL);
  take_program_name (self);
  show_profile (self, profile, path);
  hl_page_compare_with_path (self, baseline_path);
}

static void
on_live (HlPage *self, HlProfile *profile)
{
  if (!self->is_live)
    hl_document_set_aside (self->document);
  self->is_live = TRUE;
  show_profile (self, profile, NULL);
}

/* A run that failed in a new way does not replace the results before it. */
static gboolean
is_worth_showing (HlPage *self, const HlRunResult *result)
{
  const GArray *earlier;
  const HlProfile *shown = hl_document_get_profile (self->document);

  if (!result->profile || !result->failure || !result->path || !shown)
    return result->profile != NULL;
  earlier = hl_profile_get_run_facts (shown)->repeats;
  return earlier->len > 0 && g_array_index (earlier, HlRepeat, 0).status == result->status;
}

static void
on_session_finished (HlPage *self)
{
  const HlRunResult *result = hl_session_get_result (self->session);
  const HlRunProblem *first = result->problems->len ? result->problems->pdata[0] : NULL;
  gboolean has_focus = gtk_widget_get_focus_child (GTK_WIDGET (self->console)) != NULL;
  GtkWidget *editor = hl_source_view_get_editor (hl_page_get_source_view (self));

  if (self->is_live)
    hl_document_bring_back (self->document);
  self->is_live = FALSE;
  if (result->failure || result->was_unlike)
    hl_page_show_panel (self);
  if (result->failure && first && first->path)
    hl_document_request_location (self->document, first->path, first->line);
  if (is_worth_showing (self, result))
    hl_page_show_run (self, result->profile, result->path, result->baseline_path);
  if (!result->failure && !self->keeps_console)
    gtk_widget_set_visible (GTK_WIDGET (self->console), FALSE);
  if (has_focus && (editor || !gtk_widget_get_visible (GTK_WIDGET (self->console))))
    gtk_widget_grab_focus (editor ? editor : GTK_WIDGET (self->workspace));
}

static void
start (gpointer object)
{
  HlPage *self = object;
  gboolean is_kept = self->keeps_console && gtk_widget_get_visible (GTK_WIDGET (self->console));
  g_autoptr (GError) error = NULL;
  int terminal_fd;

  if (hl_session_get_status (self->session))
    return;
  if ((terminal_fd = hl_console_open (self->console, &error)) >= 0)
    {
      hl_session_start (self->session, terminal_fd, g_steal_pointer (&self->confirmation));
      hl_project_save (hl_session_get_config (self->session), &error);
    }
  self->keeps_console = is_kept;
  if (error)
    hl_document_tell (self->document, "%s", error->message);
}

static void
on_accepted (HlPage *self)
{
  self->needs_consent = FALSE;
  hl_source_view_save_then (hl_page_get_source_view (self), self->after_consent, self);
}

void
hl_page_prepare_then (HlPage *self, HlAfterSaving function)
{
  const HlRunConfig *config;
  g_auto (GStrv) fields = NULL;
  AdwMessageDialog *dialog;

  if (!self->panel)
    hl_page_show_panel (self);
  config = hl_session_get_config (self->session);
  self->after_consent = function;
  if (!*config->program && !*config->attach)
    {
      hl_page_focus_panel (self);
      hl_document_tell (self->document, _ ("Say what to run first"));
      return;
    }
  if (!self->needs_consent)
    {
      on_accepted (self);
      return;
    }
  fields = hl_run_config_describe (config);
  dialog = hl_dialog_new_with_list (
      self, _ ("Run This?"),
      _ ("It came from the file that you opened, and runs with your rights."),
      (const char *const *) fields);
  adw_message_dialog_add_response (dialog, "run", _ ("_Run"));
  g_signal_connect_object (dialog, "response::run", G_CALLBACK (on_accepted), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
run (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_clear_pointer (&HL_PAGE (data)->confirmation, hl_confirmation_free);
  hl_page_prepare_then (data, start);
}

static void
start_confirming (HlPage *self)
{
  hl_page_prepare_then (self, start);
}

static char *
describe_confirming (gboolean takes_turns)
{
  if (takes_turns)
    return g_strdup_printf (
        _ ("Hotline runs the new version once more for its profile, and then the old and the new "
           "one %d times each, in turns. They work on your files as they are now. If the old "
           "version overwrote or deleted something by mistake, it will do so again."),
        HL_CONFIRMING_REPEATS);
  return g_strdup_printf (
      _ ("Hotline starts the program up to %d times, on your files as they are now. If it has "
         "used up its input, it may overwrite its results with empty ones."),
      HL_CONFIRMING_REPEATS);
}

/* The program may use up its input, and its old version may have the very fault that was fixed. */
static void
ask_to_confirm (HlPage *self, const HlReport *report)
{
  gboolean takes_turns = report->offer == HL_OFFER_TURNS;
  g_autofree char *path = hl_run_config_dup_folder (hl_session_get_config (self->session));
  g_autofree char *folder = g_filename_display_name (path);
  g_autofree char *body = describe_confirming (takes_turns);
  const char *pairs[] = { _ ("Folder"), folder, _ ("Files changed so far"),
                          report->written ? report->written : _ ("None found"), NULL };
  AdwMessageDialog *dialog = hl_dialog_new_with_list (
      self, takes_turns ? _ ("Run the Old Version Too?") : _ ("Run It Again?"), body, pairs);

  adw_message_dialog_add_response (dialog, "run", takes_turns ? _ ("_Run Both") : _ ("_Run"));
  g_signal_connect_object (dialog, "response::run", G_CALLBACK (start_confirming), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
confirm (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlPage *self = data;
  const HlReport *report = hl_document_get_report (self->document);
  const HlComparison *comparison = hl_document_get_comparison (self->document);

  if (!report || report->offer == HL_OFFER_NONE)
    return;
  g_clear_pointer (&self->confirmation, hl_confirmation_free);
  self->confirmation =
      hl_confirmation_new (hl_profile_get_run_facts (comparison->graphs[HL_BEFORE]->original),
                           hl_profile_get_run_facts (comparison->graphs[HL_AFTER]->original),
                           report->offer == HL_OFFER_TURNS);
  if (report->offer == HL_OFFER_TURNS || report->written)
    ask_to_confirm (self, report);
  else
    start_confirming (self);
}

static void
stop (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_session_stop (HL_PAGE (data)->session);
}

static void
toggle_pause (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_session_toggle_pause (HL_PAGE (data)->session);
}

static void
make_panel (HlPage *self)
{
  const HlProfile *profile = hl_document_get_profile (self->document);
  g_autoptr (HlRunConfig) config = NULL;

  if (self->panel)
    return;
  self->panel = g_object_new (HL_TYPE_RUN_PANEL, NULL);
  if (profile)
    {
      config = hl_project_propose_for_profile (profile, hl_document_get_folder (self->document));
      self->needs_consent =
          *config->program || *config->attach || hl_profile_get_run_facts (profile)->id;
      hl_session_set_config (self->session, config);
    }
  hl_run_panel_set_up (self->panel, self->session, self->document);
  g_signal_connect_swapped (hl_run_panel_get_history (self->panel), "run-chosen",
                            G_CALLBACK (hl_page_open_run), self);
  adw_bin_set_child (self->panel_holder, GTK_WIDGET (self->panel));
}

/* A terminal that the user opened stays open after a run. */
static void
on_console_shown (HlPage *self)
{
  self->keeps_console = TRUE;
}

void
hl_page_show_panel (HlPage *self)
{
  gtk_widget_set_visible (self->sidebar, TRUE);
}

void
hl_page_init_running (HlPage *self)
{
  static const GActionEntry entries[] = {
    { "run", run }, { "confirm", confirm }, { "stop", stop }, { "pause", toggle_pause }
  };
  g_autoptr (GPropertyAction) panel = g_property_action_new ("panel", self->sidebar, "visible");
  g_autoptr (GPropertyAction) terminal =
      g_property_action_new ("terminal", self->console, "visible");
  GActionMap *map = G_ACTION_MAP (self->actions);

  g_action_map_add_action_entries (map, entries, G_N_ELEMENTS (entries), self);
  g_action_map_add_action (map, G_ACTION (panel));
  g_action_map_add_action (map, G_ACTION (terminal));
  for (guint i = 1; i < G_N_ELEMENTS (entries); i++)
    hl_page_enable_action (self, entries[i].name, FALSE);
  g_signal_connect_swapped (self->sidebar, "show", G_CALLBACK (make_panel), self);
  g_signal_connect_swapped (self->console, "show", G_CALLBACK (on_console_shown), self);

  self->session = hl_session_new ();
  g_signal_connect_object (self->console, "typed", G_CALLBACK (hl_session_note_typing),
                           self->session, G_CONNECT_SWAPPED);
  g_object_connect (self->session, "swapped-signal::changed", on_session_changed, self,
                    "swapped-signal::progressed", on_session_changed, self, "swapped-signal::live",
                    on_live, self, "swapped-signal::finished", on_session_finished, self, NULL);
}

void
hl_page_focus_panel (HlPage *self)
{
  hl_page_show_panel (self);
  gtk_widget_grab_focus (GTK_WIDGET (self->panel));
}
