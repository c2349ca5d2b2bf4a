/* An export asks for a format, then for a file, and then, if a .hotline file could draw on the
 * user's source, whether it should. To follow the steps, start at ask_for_format() and read up. */

#include "app/hl-exporting.h"

#include <glib/gi18n.h>

#include "base/hl-output-file.h"
#include "run/store/hl-export-run.h"
#include "state/hl-write-queue.h"
#include "views/flame/hl-export-png.h"
#include "widgets/hl-dialogs.h"

/* The positions in the list of formats. The formats of the command line come last. */
enum
{
  FORMAT_HOTLINE,
  FORMAT_PNG,
  FORMAT_FIRST_OF_CLI,
};

/* The answers so far. It is reference counted, and not changed while the write queue has it. */
typedef struct
{
  HlCallGraph *graph;
  char *folder;
  const HlExporter *exporter; /* NULL for a .hotline file */
  char *path;
  HlExportOptions options; /* borrows `folder` */
  gboolean is_source_decided;
} Request;

struct _HlExporting
{
  GObject parent_instance;

  HlDocument *document;
  GtkWidget *parent;

  Request *request; /* NULL between exports */
  gboolean is_writing;
};

G_DEFINE_FINAL_TYPE (HlExporting, hl_exporting, G_TYPE_OBJECT)

static void start_writing (HlExporting *self);

static void
request_clear (gpointer data)
{
  Request *request = data;

  hl_call_graph_unref (request->graph);
  g_free (request->folder);
  g_free (request->path);
}

static void
request_unref (gpointer request)
{
  g_atomic_rc_box_release_full (request, request_clear);
}

/* The dialogs' answers count only for an export that is still being set up. */
static gboolean
is_asking (HlExporting *self)
{
  return self->request != NULL && !self->is_writing;
}

static void
on_source_decided (HlExporting *self, const char *response)
{
  if (!is_asking (self) || g_str_equal (response, "cancel"))
    return;
  self->request->options.with_source = g_str_equal (response, "with");
  self->request->is_source_decided = TRUE;
  start_writing (self);
}

static void
ask_about_source (HlExporting *self, GStrv files)
{
  g_autoptr (GStrvBuilder) rows = g_strv_builder_new ();
  g_auto (GStrv) pairs = NULL;
  AdwMessageDialog *dialog;

  for (GStrv path = files; *path; path++)
    {
      g_autofree char *name = g_filename_display_name (*path);

      g_strv_builder_add_many (rows, "•", name, NULL);
    }
  pairs = g_strv_builder_end (rows);
  dialog = hl_dialog_new_with_list (self->parent, _ ("Include Your Source?"),
                                    _ ("Whoever gets the file could then read these source files, "
                                       "and the hottest machine code of these programs."),
                                    (const char *const *) pairs);
  adw_message_dialog_add_responses (dialog, "without", _ ("_Leave Out"), "with", _ ("_Include"),
                                    NULL);
  adw_message_dialog_set_default_response (dialog, "without");
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_source_decided), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

/* Returns NULL; or else writes nothing, and returns the files that the user must be asked about. */
static gpointer
write_file (gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;
  g_autoptr (HlRedaction) written = NULL;

  if (request->exporter)
    {
      g_autoptr (GBytes) bytes =
          hl_export_profile (request->exporter, request->graph, &request->options, error);

      if (bytes)
        hl_output_file_save (bytes, request->path, error);
      return NULL;
    }

  if (!request->is_source_decided)
    {
      g_auto (GStrv) files = hl_export_run_list_files (request->graph, &request->options);

      if (*files)
        return g_steal_pointer (&files);
    }
  written = hl_export_run (request->graph, &request->options, request->path, error);
  return NULL;
}

static void
on_written (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlExporting *self = owner;
  g_auto (GStrv) files_to_ask_about = result;
  g_autofree char *name = g_filename_display_basename (self->request->path);

  self->is_writing = FALSE;
  if (files_to_ask_about)
    {
      ask_about_source (self, files_to_ask_about);
      return;
    }

  if (error)
    hl_document_tell (self->document, "%s", error->message);
  else
    hl_document_tell (self->document, _ ("Exported to %s"), name);
  g_clear_pointer (&self->request, request_unref);
}

static void
start_writing (HlExporting *self)
{
  static const HlJobKind kind = { .work = write_file,
                                  .done = on_written,
                                  .free_input = request_unref,
                                  .free_result = (GDestroyNotify) g_strfreev };

  self->is_writing = TRUE;
  hl_write_queue_add_export (self, &kind, g_atomic_rc_box_acquire (self->request));
}

static void
on_file_chosen (gpointer owner, GListModel *files)
{
  HlExporting *self = owner;

  if (!is_asking (self))
    return;
  g_free (self->request->path);
  self->request->path = hl_dup_chosen_path (files);
  if (self->request->path)
    start_writing (self);
  else
    hl_document_tell (self->document, _ ("Choose a folder on this computer"));
}

static void
ask_for_file (HlExporting *self)
{
  const HlExporter *exporter;
  g_autofree char *name = NULL;

  if (!is_asking (self))
    return;
  exporter = self->request->exporter;
  name = g_strconcat (_ ("profile"), exporter ? exporter->extension : ".hotline", NULL);
  hl_ask_for_files (self->parent,
                    &(HlFileQuestion){ .title = _ ("Export"),
                                       .action = GTK_FILE_CHOOSER_ACTION_SAVE,
                                       .folder = self->request->folder,
                                       .name = name,
                                       .owner = self },
                    on_file_chosen);
}

static const HlExporter *
get_exporter (guint position)
{
  if (position == FORMAT_HOTLINE)
    return NULL;
  if (position == FORMAT_PNG)
    return &hl_png_exporter;
  return hl_exporters[position - FORMAT_FIRST_OF_CLI];
}

/* The label after the list of formats says what the chosen one loses. */
static void
on_format_selected (HlExporting *self, GParamSpec *pspec, GtkDropDown *formats)
{
  Request *request = self->request;
  g_autofree char *loss = NULL;

  if (!is_asking (self))
    return;
  request->exporter = get_exporter (gtk_drop_down_get_selected (formats));
  loss = request->exporter ? hl_export_describe_loss (request->exporter, request->graph)
                           : g_strdup (hl_export_run_describe (request->graph));
  gtk_label_set_label (GTK_LABEL (gtk_widget_get_next_sibling (GTK_WIDGET (formats))), loss);
}

static void
on_private_toggled (HlExporting *self, GtkCheckButton *check)
{
  if (is_asking (self))
    self->request->options.with_private = gtk_check_button_get_active (check);
}

static GtkWidget *
make_format_chooser (HlExporting *self)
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
  HlExporting *self = data;
  HlCallGraph *graph = hl_document_get_graph (self->document);
  AdwMessageDialog *dialog;

  if (!graph)
    {
      hl_document_tell (self->document, _ ("There is no profile to export yet"));
      return;
    }
  if (self->is_writing)
    {
      hl_document_tell (self->document, _ ("The last export is still being written"));
      return;
    }

  g_clear_pointer (&self->request, request_unref);
  self->request = g_atomic_rc_box_new0 (Request);
  self->request->graph = hl_call_graph_ref (graph);
  self->request->folder = g_strdup (hl_document_get_folder (self->document));
  self->request->options.folder = self->request->folder;

  dialog = hl_dialog_new (self->parent, _ ("Export"), _ ("The filters that are active now apply."));
  adw_message_dialog_set_extra_child (dialog, make_format_chooser (self));
  adw_message_dialog_add_response (dialog, "export", _ ("_Save As…"));
  adw_message_dialog_set_response_appearance (dialog, "export", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "export");
  g_signal_connect_object (dialog, "response::export", G_CALLBACK (ask_for_file), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
hl_exporting_dispose (GObject *object)
{
  g_clear_pointer (&HL_EXPORTING (object)->request, request_unref);

  G_OBJECT_CLASS (hl_exporting_parent_class)->dispose (object);
}

static void
hl_exporting_class_init (HlExportingClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = hl_exporting_dispose;
}

static void
hl_exporting_init (HlExporting *self)
{
}

HlExporting *
hl_exporting_new (HlDocument *document, GtkWidget *parent, GActionMap *actions)
{
  static const GActionEntry entries[] = { { .name = "export", .activate = ask_for_format } };
  HlExporting *self;

  g_return_val_if_fail (HL_IS_DOCUMENT (document), NULL);
  g_return_val_if_fail (GTK_IS_WIDGET (parent) && G_IS_ACTION_MAP (actions), NULL);

  self = g_object_new (HL_TYPE_EXPORTING, NULL);
  self->document = document;
  self->parent = parent;
  g_action_map_add_action_entries (actions, entries, G_N_ELEMENTS (entries), self);
  return self;
}
