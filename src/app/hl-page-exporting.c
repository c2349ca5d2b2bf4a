/* How a page exports what it shows: it asks for a format, a file, and perhaps about source. */

#include "app/hl-page-private.h"

#include <glib/gi18n.h>

#include "base/hl-output-file.h"
#include "run/store/hl-export-run.h"
#include "views/flame/hl-export-png.h"
#include "widgets/hl-dialogs.h"

/* Shared by the page and its worker, which never use it at the same time. */
struct _HlExportRequest
{
  HlCallGraph *graph;
  char *folder;
  const HlExporter *exporter; /* NULL for a .hotline file */
  char *path;
  HlExportOptions options; /* its folder is the one above */
};

static void
clear_request (gpointer data)
{
  HlExportRequest *request = data;

  hl_call_graph_unref (request->graph);
  g_free (request->folder);
  g_free (request->path);
}

static void
release_request (gpointer request)
{
  g_atomic_rc_box_release_full (request, clear_request);
}

static gpointer
write_file (gpointer input, GCancellable *cancellable, GError **error)
{
  const HlExportRequest *request = input;
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (HlRedaction) run = NULL;

  if (!request->exporter)
    run = hl_export_run (request->graph, &request->options, request->path, error);
  else if ((bytes =
                hl_export_profile (request->exporter, request->graph, &request->options, error)))
    hl_output_file_save (bytes, request->path, error);
  return NULL;
}

static void
tell_outcome (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  g_autofree char *name = g_filename_display_basename (((HlExportRequest *) input)->path);

  if (error)
    hl_document_tell (HL_PAGE (owner)->document, "%s", error->message);
  else
    hl_document_tell (HL_PAGE (owner)->document, _ ("Exported to %s"), name);
  hl_page_stop_exporting (owner);
}

static void
start_writing (HlPage *self)
{
  static const HlJobKind kind = { write_file, tell_outcome, release_request };

  hl_job_start (&self->export_job, self, &kind, g_atomic_rc_box_acquire (self->export));
}

static void
on_source_decided (HlPage *self, const char *response)
{
  if (!self->export || g_str_equal (response, "cancel"))
    return;
  self->export->options.with_source = g_str_equal (response, "with");
  start_writing (self);
}

static gpointer
list_files (gpointer input, GCancellable *cancellable, GError **error)
{
  const HlExportRequest *request = input;

  return hl_export_run_list_files (request->graph, &request->options);
}

static void
ask_about_source (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  g_auto (GStrv) files = result;
  g_autoptr (GStrvBuilder) rows = g_strv_builder_new ();
  g_auto (GStrv) pairs = NULL;
  AdwMessageDialog *dialog;

  if (!*files)
    {
      start_writing (owner);
      return;
    }
  for (GStrv path = files; *path; path++)
    {
      g_autofree char *name = g_filename_display_name (*path);

      g_strv_builder_add_many (rows, "•", name, NULL);
    }
  pairs = g_strv_builder_end (rows);
  dialog = hl_dialog_new_with_list (owner, _ ("Include Your Source?"),
                                    _ ("Whoever gets the file could then read these source files, "
                                       "and the hottest machine code of these programs."),
                                    (const char *const *) pairs);
  adw_message_dialog_add_responses (dialog, "without", _ ("_Leave Out"), "with", _ ("_Include"),
                                    NULL);
  adw_message_dialog_set_default_response (dialog, "without");
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_source_decided), owner,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_file_chosen (gpointer widget, GListModel *files)
{
  static const HlJobKind kind = { list_files, ask_about_source, release_request,
                                  (GDestroyNotify) g_strfreev };
  HlPage *self = widget;

  if (!self->export)
    return;
  if (!(self->export->path = hl_dup_chosen_path (files)))
    hl_document_tell (self->document, _ ("Choose a folder on this computer"));
  else if (self->export->exporter)
    start_writing (self);
  else
    hl_job_start (&self->export_job, self, &kind, g_atomic_rc_box_acquire (self->export));
}

static void
on_format_decided (HlPage *self, const char *response)
{
  g_autofree char *name = NULL;

  if (!self->export || g_str_equal (response, "cancel"))
    return;
  name = g_strconcat (
      _ ("profile"), self->export->exporter ? self->export->exporter->extension : ".hotline", NULL);
  hl_ask_for_files (self,
                    &(HlFileQuestion){ _ ("Export"), GTK_FILE_CHOOSER_ACTION_SAVE,
                                       .folder = self->export->folder, .name = name },
                    on_file_chosen);
}

/* The list has a .hotline file, then PNG, then the formats of the command line. */
static void
on_format_selected (HlPage *self, GParamSpec *pspec, GtkDropDown *formats)
{
  guint position = gtk_drop_down_get_selected (formats);
  HlExportRequest *request = self->export;
  g_autofree char *loss = NULL;

  if (!request)
    return;
  request->exporter = position == 0   ? NULL
                      : position == 1 ? &hl_png_exporter
                                      : hl_exporters[position - 2];
  loss = request->exporter ? hl_export_describe_loss (request->exporter, request->graph)
                           : g_strdup (hl_export_run_describe (request->graph));
  gtk_label_set_label (GTK_LABEL (gtk_widget_get_next_sibling (GTK_WIDGET (formats))), loss);
}

static void
on_private_toggled (HlPage *self, GtkCheckButton *check)
{
  if (self->export)
    self->export->options.with_private = gtk_check_button_get_active (check);
}

static GtkWidget *
make_format_chooser (HlPage *self)
{
  GtkStringList *titles = gtk_string_list_new (
      (const char *[]){ _ ("Hotline profile"), _ (hl_png_exporter.title), NULL });
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 12);
  GtkCheckButton *check;
  GtkWidget *formats;

  for (const HlExporter *const *exporter = hl_exporters; *exporter; exporter++)
    gtk_string_list_append (titles, _ ((*exporter)->title));
  formats = gtk_drop_down_new (G_LIST_MODEL (titles), NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (formats), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Format"), -1);
  gtk_box_append (GTK_BOX (box), formats);
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "wrap", TRUE, "xalign", 0.0,
                                               "width-chars", 40, "max-width-chars", 40, NULL));
  check = hl_dialog_add_private_choice (GTK_BOX (box));
  g_signal_connect_object (check, "toggled", G_CALLBACK (on_private_toggled), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (formats, "notify::selected", G_CALLBACK (on_format_selected), self,
                           G_CONNECT_SWAPPED);
  on_format_selected (self, NULL, GTK_DROP_DOWN (formats));
  return box;
}

static void
ask_for_format (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlPage *self = data;
  HlCallGraph *graph = hl_document_get_graph (self->document);
  AdwMessageDialog *dialog;

  if (!graph || hl_job_is_running (&self->export_job))
    {
      hl_document_tell (self->document, "%s",
                        graph ? _ ("The last export is still being written")
                              : _ ("There is no profile to export yet"));
      return;
    }
  hl_page_stop_exporting (self);
  self->export = g_atomic_rc_box_new0 (HlExportRequest);
  self->export->graph = hl_call_graph_ref (graph);
  self->export->folder = g_strdup (hl_document_get_folder (self->document));
  self->export->options.folder = self->export->folder;

  dialog = hl_dialog_new (self, _ ("Export"), _ ("The filters that are active now apply."));
  adw_message_dialog_set_extra_child (dialog, make_format_chooser (self));
  adw_message_dialog_add_response (dialog, "export", _ ("_Save As…"));
  adw_message_dialog_set_response_appearance (dialog, "export", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "export");
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_format_decided), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

void
hl_page_stop_exporting (HlPage *self)
{
  hl_job_cancel (&self->export_job);
  g_clear_pointer (&self->export, release_request);
}

void
hl_page_init_exporting (HlPage *self)
{
  static const GActionEntry entries[] = { { "export", ask_for_format } };

  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
}
