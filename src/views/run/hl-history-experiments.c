/* A job reads the files, which are small, for a few words on each. Opening one reads it anew. */

#include "config.h"

#include "views/run/hl-history-experiments.h"

#include <glib/gi18n.h>

#include "run/experiment/hl-experiment-file.h"
#include "run/experiment/hl-experiment-history.h"
#include "state/hl-write-queue.h"
#include "views/run/hl-experiment-window.h"
#include "views/run/hl-list-rows.h"
#include "widgets/hl-dialogs.h"

#define ROWS_AT_A_TIME 5

struct _HlHistoryExperiments
{
  GtkBox parent_instance;

  GtkListBox *list;
  GtkWidget *more;

  HlSession *session;
  HlDocument *document;
  guint max_rows;
  HlJob listing_job;
};

G_DEFINE_FINAL_TYPE (HlHistoryExperiments, hl_history_experiments, GTK_TYPE_BOX)

typedef struct
{
  char *path;
  const char *title;
  char *date; /* nullable */
  char *summary;
  gboolean is_readable;
} Entry;

typedef struct
{
  HlRunConfig *config;
  guint max_rows;
  gboolean has_more; /* the job sets it */
} Request;

static void
entry_clear (gpointer data)
{
  Entry *entry = data;

  g_free (entry->path);
  g_free (entry->date);
  g_free (entry->summary);
}

static void
request_free (gpointer data)
{
  Request *request = data;

  hl_run_config_free (request->config);
  g_free (request);
}

static Entry
read_entry (const char *path)
{
  g_autoptr (HlExperiment) experiment = hl_experiment_load (path, NULL);

  if (!experiment)
    return (Entry){ .path = g_strdup (path),
                    .title = _ ("Experiment"),
                    .summary = g_strdup (_ ("Cannot be read")) };
  return (Entry){ .path = g_strdup (path),
                  .title = hl_experiment_present_kind (experiment),
                  .date = hl_experiment_present_date (experiment),
                  .summary = experiment->mixture.state == HL_MIXTURE_BETTER
                                 ? hl_experiment_describe_mixture (experiment)
                                 : hl_experiment_describe (experiment),
                  .is_readable = TRUE };
}

static gpointer
list_entries (gpointer input, GCancellable *cancellable, GError **error)
{
  Request *request = input;
  g_auto (GStrv) paths = hl_experiment_history_list (request->config);
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  g_array_set_clear_func (entries, entry_clear);
  for (guint i = 0; paths[i] && i < request->max_rows; i++)
    {
      Entry entry = read_entry (paths[i]);

      g_array_append_val (entries, entry);
    }
  request->has_more = paths[entries->len] != NULL;
  return entries;
}

static GtkWidget *
make_caption (const char *text, const char *style)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "tooltip-text", text, "xalign", 0.0,
                       "ellipsize", PANGO_ELLIPSIZE_END, "css-classes",
                       (const char *[]){ "caption", style, NULL }, NULL);
}

static void
fill_row (GtkListBoxRow *row, const Entry *entry)
{
  const char *hint = _ ("Delete this experiment");
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 6, NULL);
  GtkWidget *heading = g_object_new (GTK_TYPE_LABEL, "label", entry->title, "xalign", 0.0,
                                     "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic",
                                    "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, "tooltip-text",
                                    hint, "action-target", g_variant_new_bytestring (entry->path),
                                    "action-name", "experiments.delete", NULL);

  gtk_widget_add_css_class (heading, "heading");
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, hint, -1);
  gtk_grid_attach (grid, heading, 0, 0, 1, 1);
  gtk_grid_attach (grid, make_caption (entry->summary, entry->is_readable ? NULL : "error"), 0, 1,
                   1, 1);
  if (entry->date)
    gtk_grid_attach (grid, make_caption (entry->date, "dim-label"), 0, 2, 1, 1);
  gtk_grid_attach (grid, button, 1, 0, 1, 3);
  gtk_list_box_row_set_child (row, GTK_WIDGET (grid));
  g_object_set_data_full (G_OBJECT (row), "path", g_strdup (entry->path), g_free);
}

static void
show_entries (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlHistoryExperiments *self = owner;
  const Request *request = input;
  g_autoptr (GArray) entries = result;

  hl_list_box_set_n_rows (self->list, (int) entries->len);
  for (guint i = 0; i < entries->len; i++)
    fill_row (gtk_list_box_get_row_at_index (self->list, (int) i),
              &g_array_index (entries, Entry, i));
  gtk_widget_set_visible (self->more, request->has_more);
  gtk_widget_set_visible (GTK_WIDGET (self), entries->len > 0);
}

static void
refresh (HlHistoryExperiments *self)
{
  static const HlJobKind kind = { .work = list_entries,
                                  .done = show_entries,
                                  .free_input = request_free,
                                  .free_result = (GDestroyNotify) g_array_unref };
  Request *request = g_new (Request, 1);

  *request = (Request){ .config = hl_run_config_copy (hl_session_get_config (self->session)),
                        .max_rows = self->max_rows };
  hl_job_start (&self->listing_job, self, &kind, request);
}

static void
on_more (HlHistoryExperiments *self)
{
  self->max_rows += ROWS_AT_A_TIME;
  refresh (self);
}

static void
on_row_activated (HlHistoryExperiments *self, GtkListBoxRow *row)
{
  GtkWindow *parent = GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self)));

  gtk_window_present (
      hl_experiment_window_new_for_file (parent, g_object_get_data (G_OBJECT (row), "path")));
}

static gpointer
delete_file (gpointer path, GCancellable *cancellable, GError **error)
{
  hl_experiment_history_delete (path, error);
  return NULL;
}

static void
on_deleted (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlHistoryExperiments *self = owner;

  if (error)
    hl_document_tell (self->document, "%s", error->message);
  refresh (self);
}

static void
on_delete_confirmed (HlHistoryExperiments *self, const char *response, GObject *dialog)
{
  static const HlJobKind kind = { .work = delete_file, .done = on_deleted, .free_input = g_free };

  hl_write_queue_add (self, &kind, g_strdup (g_object_get_data (dialog, "path")));
}

static void
ask_to_delete (GtkWidget *widget, const char *action, GVariant *path)
{
  AdwMessageDialog *dialog =
      hl_dialog_new (widget, _ ("Delete the Experiment?"), _ ("Its results are lost for good."));

  adw_message_dialog_add_response (dialog, "delete", _ ("_Delete"));
  adw_message_dialog_set_response_appearance (dialog, "delete", ADW_RESPONSE_DESTRUCTIVE);
  g_object_set_data_full (G_OBJECT (dialog), "path", g_variant_dup_bytestring (path, NULL), g_free);
  g_signal_connect_object (dialog, "response::delete", G_CALLBACK (on_delete_confirmed), widget,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
hl_history_experiments_dispose (GObject *object)
{
  HlHistoryExperiments *self = HL_HISTORY_EXPERIMENTS (object);

  hl_job_cancel (&self->listing_job);
  if (self->session)
    g_signal_handlers_disconnect_by_data (self->session, self);
  g_clear_object (&self->session);
  g_clear_object (&self->document);

  G_OBJECT_CLASS (hl_history_experiments_parent_class)->dispose (object);
}

static void
hl_history_experiments_class_init (HlHistoryExperimentsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_history_experiments_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-history-experiments.ui");
  gtk_widget_class_bind_template_child (widget_class, HlHistoryExperiments, list);
  gtk_widget_class_bind_template_child (widget_class, HlHistoryExperiments, more);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_more);
  gtk_widget_class_install_action (widget_class, "experiments.delete", "ay", ask_to_delete);
}

static void
hl_history_experiments_init (HlHistoryExperiments *self)
{
  self->max_rows = ROWS_AT_A_TIME;
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
hl_history_experiments_set_up (HlHistoryExperiments *self, HlSession *session, HlDocument *document)
{
  g_return_if_fail (HL_IS_HISTORY_EXPERIMENTS (self) && self->session == NULL);
  g_return_if_fail (HL_IS_SESSION (session) && HL_IS_DOCUMENT (document));

  self->session = g_object_ref (session);
  self->document = g_object_ref (document);
  g_signal_connect_swapped (session, "changed", G_CALLBACK (refresh), self);
  g_signal_connect_swapped (session, "experimented", G_CALLBACK (refresh), self);
  refresh (self);
}
