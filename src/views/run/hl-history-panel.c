/* The panel shows a listing that a job makes, and makes it again after every change. Changes go
 * through the write queue. The "history" actions name a run by its path, as the listing may be
 * replaced while a menu or a dialog is open. */

#include "config.h"

#include "views/run/hl-history-panel.h"

#include <glib/gi18n.h>

#include "formats/hl-run-file.h"
#include "present/hl-present.h"
#include "present/hl-run-words.h"
#include "run/version/hl-run-version.h"
#include "state/hl-write-queue.h"
#include "views/run/hl-history-experiments.h"
#include "views/run/hl-history-listing.h"
#include "views/run/hl-list-rows.h"
#include "views/run/hl-run-copier.h"
#include "widgets/hl-dialogs.h"

#define ROWS_AT_A_TIME 20

struct _HlHistoryPanel
{
  AdwBin parent_instance;

  GtkListBox *list;
  GtkLabel *size;
  GtkWidget *more;
  HlHistoryExperiments *experiments;

  HlSession *session;
  HlDocument *document;
  HlRunCopier *copier;

  guint max_rows;
  HlHistoryListing *listing; /* the list has its rows; nullable */
  HlJob listing_job;
  HlJob baseline_job;
};

G_DEFINE_FINAL_TYPE (HlHistoryPanel, hl_history_panel, ADW_TYPE_BIN)

static guint run_chosen_signal;

/* The list */

static void
append_item (GMenu *menu, const char *label, const char *action, const HlStoredRun *run)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);

  g_menu_item_set_action_and_target (item, action, "^ay", run->path);
  g_menu_append_item (menu, item);
}

static GMenuModel *
make_menu (const HlStoredRun *run)
{
  GMenu *menu = g_menu_new ();

  append_item (menu, _ ("D_etails"), "history.details", run);
  append_item (menu, run->is_pinned ? _ ("Un_pin") : _ ("_Pin as Baseline"), "history.pin", run);
  append_item (menu, _ ("_Rename…"), "history.rename", run);
  append_item (menu, _ ("_Save a Copy…"), "history.save", run);
  append_item (menu, _ ("_Delete…"), "history.delete", run);
  return G_MENU_MODEL (menu);
}

static GtkWidget *
make_label (const char *text, const char *style)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                       PANGO_ELLIPSIZE_END, "css-classes", (const char *[]){ style, NULL }, NULL);
}

static GtkWidget *
make_row (const HlHistoryRow *row)
{
  const HlStoredRun *run = row->run;
  g_autofree char *name = hl_stored_run_dup_title (run);
  g_autofree char *title =
      run->is_pinned ? g_strdup_printf (_ ("%s · baseline"), name) : g_strdup (name);
  g_autofree char *hint = g_strdup_printf (_ ("Actions for %s"), name);
  g_autoptr (GMenuModel) menu = make_menu (run);
  GtkWidget *button =
      g_object_new (GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic", "has-frame", FALSE,
                    "valign", GTK_ALIGN_CENTER, "menu-model", menu, "tooltip-text", hint, NULL);
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 6, NULL);
  GtkWidget *heading = make_label (title, "heading");
  GtkWidget *verdict = make_label (row->verdict, row->style);

  gtk_widget_set_hexpand (heading, TRUE);
  gtk_widget_add_css_class (verdict, "caption");
  gtk_widget_set_tooltip_text (verdict, row->verdict);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, hint, -1);
  gtk_grid_attach (grid, heading, 0, 0, 1, 1);
  gtk_grid_attach (grid, g_object_new (GTK_TYPE_LABEL, "label", row->figure, NULL), 1, 0, 1, 1);
  gtk_grid_attach (grid, verdict, 0, 1, 2, 1);
  gtk_grid_attach (grid, button, 2, 0, 1, 2);
  if (row->version)
    {
      GtkWidget *version = make_label (row->version, "dim-label");

      gtk_widget_add_css_class (version, "caption");
      gtk_widget_set_tooltip_text (version, row->version);
      gtk_grid_attach (grid, version, 0, 2, 2, 1);
    }
  return GTK_WIDGET (grid);
}

static void
select_run_on_show (HlHistoryPanel *self)
{
  const HlCallGraph *graph = hl_document_get_graph (self->document);
  const char *id = graph ? hl_profile_get_run_facts (graph->original)->id : NULL;

  gtk_list_box_unselect_all (self->list);
  if (!id || !self->listing)
    return;
  for (guint i = 0; i < self->listing->n_rows; i++)
    if (g_strcmp0 (self->listing->rows[i].run->facts->id, id) == 0)
      gtk_list_box_select_row (self->list, gtk_list_box_get_row_at_index (self->list, i));
}

typedef struct
{
  HlRunConfig *config;
  guint max_rows;
} ListRequest;

static void
list_request_free (gpointer data)
{
  ListRequest *request = data;

  hl_run_config_free (request->config);
  g_free (request);
}

static gpointer
list_runs (gpointer input, GCancellable *cancellable, GError **error)
{
  const ListRequest *request = input;

  return hl_history_listing_new (request->config, request->max_rows, cancellable);
}

static void
show_unless_empty (HlHistoryPanel *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self),
                          (self->listing && self->listing->runs->len > 0)
                              || gtk_widget_get_visible (GTK_WIDGET (self->experiments)));
}

static void
show_listing (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlHistoryPanel *self = owner;
  HlHistoryListing *listing = result;
  g_autofree char *size = hl_present_cost (listing->size_bytes, HL_UNIT_BYTES, FALSE);

  hl_list_box_set_n_rows (self->list, listing->n_rows);
  g_clear_pointer (&self->listing, hl_history_listing_unref);
  self->listing = listing;
  for (guint i = 0; i < listing->n_rows; i++)
    gtk_list_box_row_set_child (gtk_list_box_get_row_at_index (self->list, i),
                                make_row (&listing->rows[i]));
  gtk_label_set_text (self->size, size);
  gtk_widget_set_visible (self->more, listing->runs->len > listing->n_rows);
  gtk_widget_set_visible (GTK_WIDGET (self->size), listing->runs->len > 0);
  show_unless_empty (self);
  select_run_on_show (self);
}

static void
refresh (HlHistoryPanel *self)
{
  static const HlJobKind kind = { .work = list_runs,
                                  .done = show_listing,
                                  .free_input = list_request_free,
                                  .free_result = (GDestroyNotify) hl_history_listing_unref };
  ListRequest *request = g_new (ListRequest, 1);

  request->config = hl_run_config_copy (hl_session_get_config (self->session));
  request->max_rows = self->max_rows;
  hl_job_start (&self->listing_job, self, &kind, request);
}

static void
on_more (HlHistoryPanel *self)
{
  self->max_rows += ROWS_AT_A_TIME;
  refresh (self);
}

/* Work on one run */

typedef struct
{
  HlHistoryListing *listing; /* keeps `run` alive */
  const HlStoredRun *run;
  HlRunConfig *config;
  char *name; /* for renaming; otherwise NULL */
} RunRequest;

static RunRequest *
run_request_new (HlHistoryPanel *self, const HlStoredRun *run, const char *name)
{
  RunRequest *request = g_new (RunRequest, 1);

  *request = (RunRequest){ .listing = hl_history_listing_ref (self->listing),
                           .run = run,
                           .config = hl_run_config_copy (hl_session_get_config (self->session)),
                           .name = g_strdup (name) };
  return request;
}

static void
run_request_free (gpointer data)
{
  RunRequest *request = data;

  hl_history_listing_unref (request->listing);
  hl_run_config_free (request->config);
  g_free (request->name);
  g_free (request);
}

static gpointer
find_baseline (gpointer input, GCancellable *cancellable, GError **error)
{
  const RunRequest *request = input;

  return hl_history_find_baseline_of (request->config, request->run->facts);
}

static void
announce_choice (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  const RunRequest *request = input;
  g_autoptr (HlStoredRun) baseline = result;

  g_signal_emit (owner, run_chosen_signal, 0, request->run->path, baseline ? baseline->path : NULL);
}

static void
on_row_activated (HlHistoryPanel *self, GtkListBoxRow *row)
{
  static const HlJobKind kind = { .work = find_baseline,
                                  .done = announce_choice,
                                  .free_input = run_request_free,
                                  .free_result = (GDestroyNotify) hl_stored_run_free };
  const HlStoredRun *run = self->listing->rows[gtk_list_box_row_get_index (row)].run;

  hl_job_start (&self->baseline_job, self, &kind, run_request_new (self, run, NULL));
}

static gpointer
write_name (gpointer input, GCancellable *cancellable, GError **error)
{
  const RunRequest *request = input;

  hl_run_file_set_name (request->run->path, request->name, error);
  return NULL;
}

static gpointer
delete_files (gpointer input, GCancellable *cancellable, GError **error)
{
  const RunRequest *request = input;

  if (hl_history_delete (request->run, error))
    hl_run_versions_prune (request->config);
  return NULL;
}

static gpointer
toggle_pin (gpointer input, GCancellable *cancellable, GError **error)
{
  const RunRequest *request = input;

  hl_history_pin (request->config, request->run->is_pinned ? NULL : request->run, error);
  return NULL;
}

static void
on_history_written (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlHistoryPanel *self = owner;

  if (error)
    hl_document_tell (self->document, "%s", error->message);
  refresh (self);
}

/* The pin may give the run on show another baseline, so that run is chosen again. */
static void
on_pin_written (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlHistoryPanel *self = owner;
  GtkListBoxRow *shown = gtk_list_box_get_selected_row (self->list);

  if (!error && shown)
    on_row_activated (self, shown);
  on_history_written (owner, input, result, error);
}

/* Actions */

/* Returns the run with this path, or NULL if it has gone from the list. Its row gets the focus,
 * which a closing menu or dialog leaves nowhere. */
static const HlStoredRun *
focus_run (HlHistoryPanel *self, const char *path)
{
  for (guint i = 0; self->listing && i < self->listing->n_rows; i++)
    if (g_str_equal (self->listing->rows[i].run->path, path))
      {
        gtk_widget_grab_focus (GTK_WIDGET (gtk_list_box_get_row_at_index (self->list, i)));
        return self->listing->rows[i].run;
      }
  return NULL;
}

static void
on_response (HlHistoryPanel *self, const char *response, AdwMessageDialog *dialog)
{
  static const HlJobKind deleting = { .work = delete_files,
                                      .done = on_history_written,
                                      .free_input = run_request_free };
  static const HlJobKind renaming = { .work = write_name,
                                      .done = on_history_written,
                                      .free_input = run_request_free };
  const HlStoredRun *run = focus_run (self, g_object_get_data (G_OBJECT (dialog), "path"));

  if (run && g_str_equal (response, "delete"))
    hl_write_queue_add (self, &deleting, run_request_new (self, run, NULL));
  else if (run && g_str_equal (response, "rename"))
    hl_write_queue_add (self, &renaming, run_request_new (self, run, hl_dialog_get_name (dialog)));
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

  ask (data,
       hl_dialog_new_for_name (data, _ ("Name the Run"), name ? name : "", "rename", _ ("_Rename")),
       path);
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
  static const HlJobKind kind = { .work = toggle_pin,
                                  .done = on_pin_written,
                                  .free_input = run_request_free };
  const HlStoredRun *run = focus_run (data, g_variant_get_bytestring (path));

  if (run)
    hl_write_queue_add (data, &kind, run_request_new (data, run, NULL));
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

static void
save_copy (GSimpleAction *action, GVariant *path, gpointer data)
{
  hl_run_copier_start (HL_HISTORY_PANEL (data)->copier, g_variant_get_bytestring (path));
}

static void
add_actions (HlHistoryPanel *self)
{
  static const GActionEntry entries[] = {
    { .name = "details", .activate = show_details, .parameter_type = "ay" },
    { .name = "pin", .activate = pin_run, .parameter_type = "ay" },
    { .name = "rename", .activate = rename_run, .parameter_type = "ay" },
    { .name = "save", .activate = save_copy, .parameter_type = "ay" },
    { .name = "delete", .activate = delete_run, .parameter_type = "ay" },
  };
  g_autoptr (GSimpleActionGroup) group = g_simple_action_group_new ();

  g_action_map_add_action_entries (G_ACTION_MAP (group), entries, G_N_ELEMENTS (entries), self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "history", G_ACTION_GROUP (group));
}

/* The object */

static void
hl_history_panel_dispose (GObject *object)
{
  HlHistoryPanel *self = HL_HISTORY_PANEL (object);

  hl_job_cancel (&self->listing_job);
  hl_job_cancel (&self->baseline_job);
  g_clear_object (&self->copier);
  if (self->session)
    {
      g_signal_handlers_disconnect_by_data (self->session, self);
      g_signal_handlers_disconnect_by_data (self->document, self);
    }
  g_clear_object (&self->session);
  g_clear_object (&self->document);
  g_clear_pointer (&self->listing, hl_history_listing_unref);

  G_OBJECT_CLASS (hl_history_panel_parent_class)->dispose (object);
}

static void
hl_history_panel_class_init (HlHistoryPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_history_panel_dispose;
  run_chosen_signal = g_signal_new ("run-chosen", HL_TYPE_HISTORY_PANEL, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_STRING);
  g_type_ensure (HL_TYPE_HISTORY_EXPERIMENTS);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-history-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, HlHistoryPanel, list);
  gtk_widget_class_bind_template_child (widget_class, HlHistoryPanel, size);
  gtk_widget_class_bind_template_child (widget_class, HlHistoryPanel, more);
  gtk_widget_class_bind_template_child (widget_class, HlHistoryPanel, experiments);
  gtk_widget_class_bind_template_callback (widget_class, show_unless_empty);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_more);
}

static void
hl_history_panel_init (HlHistoryPanel *self)
{
  self->max_rows = ROWS_AT_A_TIME;
  gtk_widget_init_template (GTK_WIDGET (self));
  add_actions (self);
}

void
hl_history_panel_set_up (HlHistoryPanel *self, HlSession *session, HlDocument *document)
{
  g_return_if_fail (HL_IS_HISTORY_PANEL (self) && self->session == NULL);
  g_return_if_fail (HL_IS_SESSION (session) && HL_IS_DOCUMENT (document));

  self->session = g_object_ref (session);
  self->document = g_object_ref (document);
  hl_history_experiments_set_up (self->experiments, session, document);
  self->copier = hl_run_copier_new (GTK_WIDGET (self), document);
  g_signal_connect_swapped (session, "changed", G_CALLBACK (refresh), self);
  g_signal_connect_swapped (document, "proven", G_CALLBACK (refresh), self);
  g_signal_connect_swapped (document, "graph-changed", G_CALLBACK (select_run_on_show), self);
  refresh (self);
}
