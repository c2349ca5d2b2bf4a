/* The tickets are read anew whenever the session changes. */

#include "views/run/hl-waiting-runs.h"

#include <glib/gi18n.h>

#include "run/remote/hl-ticket.h"
#include "state/hl-write-queue.h"

struct _HlWaitingRuns
{
  AdwBin parent_instance;

  HlSession *session; /* NULL once it is disposed */
  HlJob listing;
};

G_DEFINE_FINAL_TYPE (HlWaitingRuns, hl_waiting_runs, ADW_TYPE_BIN)

static void refresh (HlWaitingRuns *self);

static gpointer
remove_ticket (gpointer id, GCancellable *cancellable, GError **error)
{
  hl_ticket_forget (id);
  return NULL;
}

static void
forget (HlWaitingRuns *self, const char *response, GObject *dialog)
{
  static const HlJobKind kind = { .work = remove_ticket, .free_input = g_free };

  hl_write_queue_add (NULL, &kind, g_object_steal_data (dialog, "ticket"));
  if (self->session)
    refresh (self);
}

static void
ask_to_forget (HlWaitingRuns *self, GtkActionable *collect)
{
  GVariant *id = gtk_actionable_get_action_target_value (collect);
  GtkWidget *dialog = adw_message_dialog_new (
      GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))), _ ("Forget This Run?"),
      _ ("It can then no longer be collected. A job that has not ended goes on."));

  adw_message_dialog_add_responses (ADW_MESSAGE_DIALOG (dialog), "cancel", _ ("_Cancel"), "forget",
                                    _ ("_Forget"), NULL);
  adw_message_dialog_set_response_appearance (ADW_MESSAGE_DIALOG (dialog), "forget",
                                              ADW_RESPONSE_DESTRUCTIVE);
  g_object_set_data_full (G_OBJECT (dialog), "ticket", g_variant_dup_string (id, NULL), g_free);
  g_signal_connect_object (dialog, "response::forget", G_CALLBACK (forget), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_forget_clicked (HlWaitingRuns *self, GtkWidget *button)
{
  ask_to_forget (self, GTK_ACTIONABLE (gtk_widget_get_prev_sibling (button)));
}

static GtkWidget *
make_row (HlWaitingRuns *self, const HlTicket *ticket)
{
  const char *forgetting = _ ("Forget this run");
  g_autofree char *text = hl_ticket_describe (ticket);
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);
  GtkWidget *buttons = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 3);
  GtkWidget *collect = gtk_button_new_with_label (_ ("Collect"));
  GtkWidget *button = gtk_button_new_from_icon_name ("user-trash-symbolic");

  gtk_box_append (GTK_BOX (row),
                  g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode",
                                PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "hexpand", TRUE, NULL));
  g_object_set (collect, "hexpand", TRUE, "tooltip-text",
                _ ("Ask the host about this run, and fetch it once it has ended"), NULL);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (collect), "s", ticket->id);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (collect), "page.collect");
  gtk_box_append (GTK_BOX (buttons), collect);
  g_object_set (button, "has-frame", FALSE, "tooltip-text", forgetting, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  forgetting, -1);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_forget_clicked), self);
  gtk_box_append (GTK_BOX (buttons), button);
  gtk_box_append (GTK_BOX (row), buttons);
  return g_object_new (GTK_TYPE_LIST_BOX_ROW, "activatable", FALSE, "child", row, NULL);
}

static gpointer
list_tickets (gpointer config, GCancellable *cancellable, GError **error)
{
  hl_write_queue_wait (cancellable);
  return hl_ticket_list (config);
}

static void
show_tickets (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  g_autoptr (GPtrArray) tickets = result;
  GtkWidget *list =
      g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "css-classes",
                    (const char *[]){ "boxed-list", "problems", NULL }, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Runs that are still on their host"), -1);
  for (guint i = 0; i < tickets->len; i++)
    gtk_list_box_append (GTK_LIST_BOX (list), make_row (owner, tickets->pdata[i]));
  adw_bin_set_child (owner, list);
  gtk_widget_set_visible (owner, tickets->len > 0);
}

static void
refresh (HlWaitingRuns *self)
{
  static const HlJobKind kind = { .work = list_tickets,
                                  .done = show_tickets,
                                  .free_input = (GDestroyNotify) hl_run_config_free,
                                  .free_result = (GDestroyNotify) g_ptr_array_unref };

  /* A run that is starting may not hold its ticket yet. */
  if (hl_session_get_status (self->session))
    {
      hl_job_cancel (&self->listing);
      gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
    }
  else
    hl_job_start (&self->listing, self, &kind,
                  hl_run_config_copy (hl_session_get_config (self->session)));
}

static void
hl_waiting_runs_dispose (GObject *object)
{
  HlWaitingRuns *self = HL_WAITING_RUNS (object);

  hl_job_cancel (&self->listing);
  if (self->session)
    g_signal_handlers_disconnect_by_data (self->session, self);
  g_clear_object (&self->session);

  G_OBJECT_CLASS (hl_waiting_runs_parent_class)->dispose (object);
}

static void
hl_waiting_runs_class_init (HlWaitingRunsClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = hl_waiting_runs_dispose;
}

static void
hl_waiting_runs_init (HlWaitingRuns *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}

void
hl_waiting_runs_set_up (HlWaitingRuns *self, HlSession *session)
{
  g_return_if_fail (HL_IS_WAITING_RUNS (self) && HL_IS_SESSION (session));

  self->session = g_object_ref (session);
  g_signal_connect_swapped (session, "changed", G_CALLBACK (refresh), self);
  refresh (self);
}
