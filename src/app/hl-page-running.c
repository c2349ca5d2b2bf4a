/* How a page starts runs, and follows its session. */

#include "app/hl-page-private.h"

#include <glib/gi18n.h>

#include "run/hl-project.h"

static void
take_program_name (HlPage *self)
{
  const char *program = hl_session_get_config (self->session)->program;
  g_autofree char *name = g_filename_display_basename (program);

  hl_document_set_title (self->document, *program ? name : _ ("New Run"));
}

static void
on_session_changed (HlPage *self)
{
  const char *status = hl_session_get_status (self->session);
  const HlRunResult *result = hl_session_get_result (self->session);

  hl_page_enable_action (self, "run", !status);
  hl_page_enable_action (self, "stop", status != NULL);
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
on_session_finished (HlPage *self)
{
  const HlRunResult *result = hl_session_get_result (self->session);
  g_autofree char *folder = hl_run_config_dup_folder (hl_session_get_config (self->session));
  const HlRunProblem *first = result->problems->len ? result->problems->pdata[0] : NULL;

  if (result->failure)
    hl_page_show_panel (self);
  if (result->failure && first && first->path)
    hl_document_request_location (self->document, first->path, first->line);
  /* What a failed run left is shown only where it replaces nothing. */
  if (!result->profile || (result->failure && hl_document_get_graph (self->document)))
    return;

  hl_page_set_opener (self, NULL);
  take_program_name (self);
  hl_document_show_profile (self->document, result->profile, folder, TRUE);
  if (!result->failure && !self->keeps_console)
    {
      gtk_widget_set_visible (GTK_WIDGET (self->console), FALSE);
      gtk_widget_grab_focus (GTK_WIDGET (self->workspace));
    }
}

static void
start (gpointer object)
{
  HlPage *self = object;
  HlRunConfig *config = hl_session_get_config (self->session);
  gboolean is_kept = self->keeps_console && gtk_widget_get_visible (GTK_WIDGET (self->console));
  g_autoptr (GError) error = NULL;
  int terminal_fd;

  if (hl_session_get_status (self->session))
    return;
  if ((terminal_fd = hl_console_open (self->console, &error)) >= 0)
    {
      hl_session_start (self->session, terminal_fd);
      hl_project_save (config, &error);
    }
  self->keeps_console = is_kept;
  if (error)
    hl_document_tell (self->document, "%s", error->message);
}

static void
run (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlPage *self = data;

  /* A command that came from a file runs only once the user has had it in sight. */
  if (self->panel && *hl_session_get_config (self->session)->program)
    {
      hl_source_view_save_then (hl_page_get_source_view (self), start, self);
      return;
    }
  hl_page_show_panel (self);
  gtk_widget_grab_focus (GTK_WIDGET (self->panel));
  hl_document_tell (self->document, _ ("Check what to run, then press Run again"));
}

static void
stop (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_session_stop (HL_PAGE (data)->session);
}

static void
make_panel (HlPage *self)
{
  const HlCallGraph *graph = hl_document_get_graph (self->document);
  g_autoptr (HlRunConfig) config = NULL;

  if (self->panel)
    return;
  if (graph)
    {
      config =
          hl_project_propose_for_profile (graph->profile, hl_document_get_folder (self->document));
      hl_session_set_config (self->session, config);
    }
  self->panel = g_object_new (HL_TYPE_RUN_PANEL, NULL);
  hl_run_panel_set_up (self->panel, self->session, self->document);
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
  static const GActionEntry entries[] = { { "run", run }, { "stop", stop } };
  g_autoptr (GPropertyAction) panel = g_property_action_new ("panel", self->sidebar, "visible");
  g_autoptr (GPropertyAction) terminal =
      g_property_action_new ("terminal", self->console, "visible");
  GActionMap *map = G_ACTION_MAP (self->actions);

  g_action_map_add_action_entries (map, entries, G_N_ELEMENTS (entries), self);
  g_action_map_add_action (map, G_ACTION (panel));
  g_action_map_add_action (map, G_ACTION (terminal));
  hl_page_enable_action (self, "stop", FALSE);
  g_signal_connect_swapped (self->sidebar, "show", G_CALLBACK (make_panel), self);
  g_signal_connect_swapped (self->console, "show", G_CALLBACK (on_console_shown), self);

  self->session = hl_session_new ();
  g_object_connect (self->session, "swapped-signal::changed", on_session_changed, self,
                    "swapped-signal::finished", on_session_finished, self, NULL);
}
