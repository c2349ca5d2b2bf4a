/* A job reads and redacts the run, two dialogs ask about its contents and its place, and the write
 * queue saves it. To follow the steps, start at redact() and read up. */

#include "views/run/hl-run-copier.h"

#include <glib/gi18n.h>

#include "formats/hl-loader.h"
#include "present/hl-run-words.h"
#include "run/store/hl-run-saving.h"
#include "state/hl-write-queue.h"
#include "widgets/hl-dialogs.h"

typedef struct
{
  HlRedaction *run;
  gboolean with_private;
  char *target_path; /* NULL until it is chosen */
} Copy;

struct _HlRunCopier
{
  GObject parent_instance;

  GtkWidget *parent;
  HlDocument *document;

  HlJob redacting;
  Copy *copy; /* that the dialogs ask about; nullable */
};

G_DEFINE_FINAL_TYPE (HlRunCopier, hl_run_copier, G_TYPE_OBJECT)

static void
copy_free (gpointer data)
{
  Copy *copy = data;

  hl_redaction_free (copy->run);
  g_free (copy->target_path);
  g_free (copy);
}

static gpointer
write_copy (gpointer input, GCancellable *cancellable, GError **error)
{
  const Copy *copy = input;

  hl_run_save_copy (copy->run, copy->with_private, copy->target_path, error);
  return NULL;
}

static void
on_written (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  if (error)
    hl_document_tell (HL_RUN_COPIER (owner)->document, "%s", error->message);
}

static void
on_target_chosen (gpointer owner, GListModel *files)
{
  static const HlJobKind kind = { .work = write_copy, .done = on_written, .free_input = copy_free };
  HlRunCopier *self = owner;
  Copy *copy = g_steal_pointer (&self->copy);

  if (!copy)
    return;

  copy->target_path = hl_dup_chosen_path (files);
  if (!copy->target_path)
    {
      hl_document_tell (self->document, _ ("Choose a folder on this computer"));
      copy_free (copy);
      return;
    }
  hl_write_queue_add_export (self, &kind, copy);
}

static void
ask_for_target (HlRunCopier *self)
{
  HlFileQuestion question = { .title = _ ("Save the Run"),
                              .action = GTK_FILE_CHOOSER_ACTION_SAVE,
                              .name = "run.hotline",
                              .owner = self };

  hl_ask_for_files (self->parent, &question, on_target_chosen);
}

static void
on_private_toggled (HlRunCopier *self, GtkCheckButton *check)
{
  if (self->copy)
    self->copy->with_private = gtk_check_button_get_active (check);
}

static void
add_private_choice (HlRunCopier *self, AdwMessageDialog *dialog)
{
  g_autoptr (GtkWidget) list = g_object_ref (adw_message_dialog_get_extra_child (dialog));
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 12);

  adw_message_dialog_set_extra_child (dialog, box);
  gtk_box_append (GTK_BOX (box), list);
  g_signal_connect_object (hl_dialog_add_private_choice (GTK_BOX (box)), "toggled",
                           G_CALLBACK (on_private_toggled), self, G_CONNECT_SWAPPED);
}

static void
ask_about_contents (HlRunCopier *self)
{
  const HlRedaction *run = self->copy->run;
  g_auto (GStrv) pairs = hl_run_describe_sources (run->shared);
  AdwMessageDialog *dialog = hl_dialog_new_with_list (
      self->parent, _ ("Save a Copy"),
      _ ("Whoever gets the file can read its source files, and how the program was run."),
      (const char *const *) pairs);

  if (run->hides_values || *run->private_sources)
    add_private_choice (self, dialog);
  adw_message_dialog_add_response (dialog, "save", _ ("_Save As…"));
  adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "save");
  g_signal_connect_object (dialog, "response::save", G_CALLBACK (ask_for_target), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
take_redaction (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlRunCopier *self = owner;

  if (error)
    hl_document_tell (self->document, "%s", error->message);
  if (!result)
    return;

  g_clear_pointer (&self->copy, copy_free);
  self->copy = g_new0 (Copy, 1);
  self->copy->run = result;
  ask_about_contents (self);
}

/* Returns NULL, with no error, for a file that holds some other profile than a stored run. */
static gpointer
redact (gpointer path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (HlProfile) profile = NULL;

  /* The copy must have a name that the run was just given. */
  hl_write_queue_wait (cancellable);
  profile = hl_load_file (file, NULL, NULL, cancellable, error);
  if (!profile || !hl_profile_is_stored_run (profile))
    return NULL;
  return hl_redaction_new (profile->record, NULL);
}

static void
hl_run_copier_finalize (GObject *object)
{
  HlRunCopier *self = HL_RUN_COPIER (object);

  hl_job_cancel (&self->redacting);
  g_clear_pointer (&self->copy, copy_free);

  G_OBJECT_CLASS (hl_run_copier_parent_class)->finalize (object);
}

static void
hl_run_copier_class_init (HlRunCopierClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hl_run_copier_finalize;
}

static void
hl_run_copier_init (HlRunCopier *self)
{
}

HlRunCopier *
hl_run_copier_new (GtkWidget *parent, HlDocument *document)
{
  HlRunCopier *self;

  g_return_val_if_fail (GTK_IS_WIDGET (parent) && HL_IS_DOCUMENT (document), NULL);

  self = g_object_new (HL_TYPE_RUN_COPIER, NULL);
  self->parent = parent;
  self->document = document;
  return self;
}

void
hl_run_copier_start (HlRunCopier *self, const char *path)
{
  static const HlJobKind kind = { .work = redact,
                                  .done = take_redaction,
                                  .free_input = g_free,
                                  .free_result = (GDestroyNotify) hl_redaction_free };

  g_return_if_fail (HL_IS_RUN_COPIER (self) && path != NULL);

  hl_job_start (&self->redacting, self, &kind, g_strdup (path));
}
