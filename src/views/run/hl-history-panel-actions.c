/* What can be done to a run in the history. */

#include "views/run/hl-history-panel-private.h"

#include <glib/gi18n.h>

#include "formats/hl-loader.h"
#include "formats/hl-run-file.h"
#include "model/hl-record.h"
#include "present/hl-run-words.h"
#include "run/store/hl-run-saving.h"
#include "widgets/hl-dialogs.h"

/* Gives the run's row the focus, which its menu has left nowhere. Returns NULL if the run has gone
 * from the list meanwhile. */
static const HlStoredRun *
focus_run (HlHistoryPanel *self, const char *path)
{
  GtkListBoxRow *row;

  for (int i = 0; (row = gtk_list_box_get_row_at_index (self->list, i)); i++)
    if (g_str_equal (((HlStoredRun *) self->runs->pdata[i])->path, path))
      {
        gtk_widget_grab_focus (GTK_WIDGET (row));
        return self->runs->pdata[i];
      }
  return NULL;
}

static void
conclude (HlHistoryPanel *self, GError *error)
{
  if (error)
    hl_document_tell (self->document, "%s", error->message);
  g_clear_error (&error);
  hl_history_panel_refresh (self);
}

static void
on_response (HlHistoryPanel *self, const char *response, AdwMessageDialog *dialog)
{
  const HlStoredRun *run = focus_run (self, g_object_get_data (G_OBJECT (dialog), "path"));
  GtkEditable *entry = (GtkEditable *) adw_message_dialog_get_extra_child (dialog);
  GError *error = NULL;

  if (run && g_str_equal (response, "delete"))
    hl_history_delete (run, &error);
  else if (run && g_str_equal (response, "rename"))
    hl_run_file_set_name (run->path, gtk_editable_get_text (entry), &error);
  conclude (self, error);
}

static void
ask (HlHistoryPanel *self, AdwMessageDialog *dialog, GVariant *path)
{
  g_object_set_data_full (G_OBJECT (dialog), "path", g_variant_dup_bytestring (path, NULL), g_free);
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_response), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
rename_run (GSimpleAction *action, GVariant *path, gpointer data)
{
  const HlStoredRun *run = focus_run (data, g_variant_get_bytestring (path));
  const char *name = run ? run->facts->name : NULL;
  AdwMessageDialog *dialog = hl_dialog_new (data, _ ("Name the Run"), NULL);
  GtkWidget *entry =
      g_object_new (GTK_TYPE_ENTRY, "text", name ? name : "", "activates-default", TRUE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Name"),
                                  -1);
  adw_message_dialog_set_extra_child (dialog, entry);
  adw_message_dialog_add_response (dialog, "rename", _ ("_Rename"));
  adw_message_dialog_set_default_response (dialog, "rename");
  ask (data, dialog, path);
  gtk_widget_grab_focus (entry);
}

static void
delete_run (GSimpleAction *action, GVariant *path, gpointer data)
{
  const HlStoredRun *run = focus_run (data, g_variant_get_bytestring (path));
  g_autofree char *title = run ? hl_stored_run_dup_title (run) : NULL;
  AdwMessageDialog *dialog;

  if (!run)
    return;
  dialog = hl_dialog_new (data, NULL, _ ("Its profile, source and output are lost for good."));
  adw_message_dialog_format_heading (dialog, _ ("Delete “%s”?"), title);
  adw_message_dialog_add_response (dialog, "delete", _ ("_Delete"));
  adw_message_dialog_set_response_appearance (dialog, "delete", ADW_RESPONSE_DESTRUCTIVE);
  ask (data, dialog, path);
}

static void
pin_run (GSimpleAction *action, GVariant *path, gpointer data)
{
  HlHistoryPanel *self = data;
  const HlStoredRun *run = focus_run (self, g_variant_get_bytestring (path));
  GtkListBoxRow *shown = gtk_list_box_get_selected_row (self->list);
  GError *error = NULL;

  if (run
      && hl_history_pin (hl_session_get_config (self->session), run->is_pinned ? NULL : run, &error)
      && shown)
    hl_history_panel_open (self, self->runs->pdata[gtk_list_box_row_get_index (shown)]);
  conclude (self, error);
}

static void
show_details (GSimpleAction *action, GVariant *path, gpointer data)
{
  const HlStoredRun *run = focus_run (data, g_variant_get_bytestring (path));
  g_autofree char *title = run ? hl_stored_run_dup_title (run) : NULL;
  g_auto (GStrv) pairs = run ? hl_run_describe (run->facts) : NULL;
  AdwMessageDialog *dialog;

  if (!run)
    return;
  dialog = hl_dialog_new_with_list (data, title, NULL, (const char *const *) pairs);
  adw_message_dialog_set_response_label (dialog, "cancel", _ ("_Close"));
  gtk_window_present (GTK_WINDOW (dialog));
}

/* A run on its way to another file. The panel keeps it as its data "saving". */
typedef struct
{
  HlRedaction *run;
  gboolean with_private;
} Saving;

static void
saving_free (gpointer data)
{
  hl_redaction_free (((Saving *) data)->run);
  g_free (data);
}

static void
on_target_chosen (gpointer widget, GListModel *files)
{
  const Saving *saving = g_object_get_data (widget, "saving");
  g_autofree char *path = hl_dup_chosen_path (files);
  GError *error = NULL;

  if (!path)
    hl_document_tell (HL_HISTORY_PANEL (widget)->document, _ ("Choose a folder on this computer"));
  else if (saving)
    hl_run_save_copy (saving->run, saving->with_private, path, &error);
  g_object_set_data (widget, "saving", NULL);
  conclude (widget, error);
}

static void
on_contents_accepted (HlHistoryPanel *self)
{
  hl_ask_for_files (
      self,
      &(HlFileQuestion){ _ ("Save the Run"), GTK_FILE_CHOOSER_ACTION_SAVE, .name = "run.hotline" },
      on_target_chosen);
}

static void
on_private_toggled (HlHistoryPanel *self, GtkCheckButton *check)
{
  Saving *saving = g_object_get_data (G_OBJECT (self), "saving");

  if (saving)
    saving->with_private = gtk_check_button_get_active (check);
}

static void
add_private_choice (HlHistoryPanel *self, AdwMessageDialog *dialog)
{
  g_autoptr (GtkWidget) list = g_object_ref (adw_message_dialog_get_extra_child (dialog));
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 12);

  adw_message_dialog_set_extra_child (dialog, box);
  gtk_box_append (GTK_BOX (box), list);
  g_signal_connect_object (hl_dialog_add_private_choice (GTK_BOX (box)), "toggled",
                           G_CALLBACK (on_private_toggled), self, G_CONNECT_SWAPPED);
}

static void
save_copy (GSimpleAction *action, GVariant *path, gpointer data)
{
  g_autoptr (GFile) file = g_file_new_for_path (g_variant_get_bytestring (path));
  GError *error = NULL;
  g_autoptr (HlProfile) profile = hl_load_file (file, NULL, NULL, NULL, &error);
  g_auto (GStrv) pairs = NULL;
  AdwMessageDialog *dialog;
  Saving *saving;

  if (!profile || !hl_profile_is_stored_run (profile))
    {
      conclude (data, error);
      return;
    }
  saving = g_new0 (Saving, 1);
  saving->run = hl_redaction_new (profile->record, NULL);
  g_object_set_data_full (data, "saving", saving, saving_free);

  pairs = hl_run_describe_sources (saving->run->shared);
  dialog = hl_dialog_new_with_list (
      data, _ ("Save a Copy"),
      _ ("Whoever gets the file can read its source files, and how the program was run."),
      (const char *const *) pairs);
  if (saving->run->hides_values || *saving->run->private_sources)
    add_private_choice (data, dialog);
  adw_message_dialog_add_response (dialog, "save", _ ("_Save As…"));
  adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "save");
  g_signal_connect_object (dialog, "response::save", G_CALLBACK (on_contents_accepted), data,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

void
hl_history_panel_init_actions (HlHistoryPanel *self)
{
  static const GActionEntry entries[] = {
    { "rename", rename_run, "ay" },    { "delete", delete_run, "ay" }, { "pin", pin_run, "ay" },
    { "details", show_details, "ay" }, { "save", save_copy, "ay" },
  };
  g_autoptr (GSimpleActionGroup) group = g_simple_action_group_new ();

  g_action_map_add_action_entries (G_ACTION_MAP (group), entries, G_N_ELEMENTS (entries), self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "history", G_ACTION_GROUP (group));
}

GMenuModel *
hl_history_panel_make_menu (const HlStoredRun *run)
{
  const char *items[][2] = {
    { _ ("D_etails"), "history.details" },
    { run->is_pinned ? _ ("Un_pin") : _ ("_Pin as Baseline"), "history.pin" },
    { _ ("_Rename…"), "history.rename" },
    { _ ("_Save a Copy…"), "history.save" },
    { _ ("_Delete…"), "history.delete" },
  };
  GMenu *menu = g_menu_new ();

  for (guint i = 0; i < G_N_ELEMENTS (items); i++)
    {
      g_autoptr (GMenuItem) item = g_menu_item_new (items[i][0], NULL);

      g_menu_item_set_action_and_target (item, items[i][1], "^ay", run->path);
      g_menu_append_item (menu, item);
    }
  return G_MENU_MODEL (menu);
}
