/* Every change of what to load, or of the first file on disk, starts the same job afresh. */

#include "state/hl-opener.h"

#include <glib/gi18n.h>

#include "state/hl-job.h"

/* A file that is being written is left alone until it has been still for this long. */
#define SETTLE_MS 300

/* What to load. It is reference counted, and only its progress changes once a worker has it. */
typedef struct
{
  GPtrArray *files; /* GFile; empty for text */
  GBytes *text;
  char *executable;
  GStrv binaries;
  gboolean uses_debuginfod;
  HlProgress progress;
} Load;

struct _HlOpener
{
  GObject parent_instance;

  Load *load; /* shared with the worker, and replaced for each request */
  HlJob job;
  HlProfile *profile;
  GError *error;
  GFileMonitor *monitor;
  guint settle_source;
};

G_DEFINE_FINAL_TYPE (HlOpener, hl_opener, G_TYPE_OBJECT)

static guint changed_signal;

static void
load_clear (gpointer data)
{
  Load *load = data;

  g_ptr_array_unref (load->files);
  g_strfreev (load->binaries);
  g_clear_pointer (&load->text, g_bytes_unref);
  g_free (load->executable);
}

static void
load_unref (gpointer data)
{
  g_atomic_rc_box_release_full (data, load_clear);
}

static gpointer
read_profile (gpointer input, GCancellable *cancellable, GError **error)
{
  Load *load = input;
  HlLoadOptions options = { .executable = load->executable,
                            .binaries = (const char *const *) load->binaries,
                            .uses_debuginfod = load->uses_debuginfod };
  g_autoptr (GInputStream) stream = NULL;

  if (!load->text)
    return hl_load_files ((GFile **) load->files->pdata, load->files->len, &options,
                          &load->progress, cancellable, error);
  stream = g_memory_input_stream_new_from_bytes (load->text);
  return hl_load_stream (stream, _ ("Pasted text"), &options, cancellable, error);
}

static gboolean
on_settled (gpointer data)
{
  HL_OPENER (data)->settle_source = 0;
  hl_opener_reload (data);
  return G_SOURCE_REMOVE;
}

static void
on_file_changed (HlOpener *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
  g_clear_handle_id (&self->settle_source, g_source_remove);
  if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT)
    self->settle_source = g_timeout_add (SETTLE_MS, on_settled, self);
}

static void
set_outcome (HlOpener *self, HlProfile *profile, const GError *error)
{
  g_clear_pointer (&self->profile, hl_profile_unref);
  g_clear_error (&self->error);
  self->profile = profile;
  self->error = error ? g_error_copy (error) : NULL;
  g_signal_emit (self, changed_signal, 0);
}

static void
watch_file (HlOpener *self, GFile *file)
{
  self->monitor = g_file_monitor_file (file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (self->monitor)
    g_signal_connect_object (self->monitor, "changed", G_CALLBACK (on_file_changed), self,
                             G_CONNECT_SWAPPED);
}

static void
take_profile (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlOpener *self = owner;
  GFile *file = hl_opener_get_file (self);

  if (file && !self->monitor)
    watch_file (self, file);
  set_outcome (self, result, error);
}

/* Loads a copy of `like`, whose members are only borrowed. */
static void
start (HlOpener *self, Load like)
{
  static const HlJobKind kind = { .work = read_profile,
                                  .done = take_profile,
                                  .free_input = load_unref,
                                  .free_result = (GDestroyNotify) hl_profile_unref };
  Load *load = g_atomic_rc_box_new0 (Load);

  load->files = g_ptr_array_ref (like.files);
  load->text = like.text ? g_bytes_ref (like.text) : NULL;
  load->executable = g_strdup (like.executable);
  load->binaries = g_strdupv (like.binaries);
  load->uses_debuginfod = like.uses_debuginfod;
  g_clear_pointer (&self->load, load_unref);
  self->load = load;
  hl_job_start (&self->job, self, &kind, g_atomic_rc_box_acquire (load));
  set_outcome (self, NULL, NULL);
}

static void
hl_opener_finalize (GObject *object)
{
  HlOpener *self = HL_OPENER (object);

  hl_job_cancel (&self->job);
  g_clear_handle_id (&self->settle_source, g_source_remove);
  g_clear_object (&self->monitor);
  g_clear_pointer (&self->load, load_unref);
  g_clear_pointer (&self->profile, hl_profile_unref);
  g_clear_error (&self->error);

  G_OBJECT_CLASS (hl_opener_parent_class)->finalize (object);
}

static void
hl_opener_class_init (HlOpenerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hl_opener_finalize;
  changed_signal = g_signal_new ("changed", HL_TYPE_OPENER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
hl_opener_init (HlOpener *self)
{
}

HlOpener *
hl_opener_new_for_files (GFile *const *files, guint n_files, const char *executable)
{
  g_autoptr (GPtrArray) list = g_ptr_array_new_with_free_func (g_object_unref);
  HlOpener *self;

  g_return_val_if_fail (files != NULL && n_files > 0, NULL);

  self = g_object_new (HL_TYPE_OPENER, NULL);
  for (guint i = 0; i < n_files; i++)
    g_ptr_array_add (list, g_object_ref (files[i]));
  start (self, (Load){ .files = list, .executable = (char *) executable });
  return self;
}

HlOpener *
hl_opener_new_for_text (const char *text)
{
  g_autoptr (GPtrArray) no_files = g_ptr_array_new ();
  g_autoptr (GBytes) bytes = NULL;
  HlOpener *self;

  g_return_val_if_fail (text != NULL, NULL);

  self = g_object_new (HL_TYPE_OPENER, NULL);
  bytes = g_bytes_new (text, strlen (text));
  start (self, (Load){ .files = no_files, .text = bytes });
  return self;
}

void
hl_opener_reload (HlOpener *self)
{
  g_return_if_fail (HL_IS_OPENER (self));

  start (self, *self->load);
}

void
hl_opener_cancel (HlOpener *self)
{
  g_autoptr (GError) error =
      g_error_new (G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Loading was cancelled"));

  g_return_if_fail (HL_IS_OPENER (self));

  if (!hl_job_is_running (&self->job))
    return;
  hl_job_cancel (&self->job);
  set_outcome (self, NULL, error);
}

void
hl_opener_set_executable (HlOpener *self, const char *executable)
{
  g_return_if_fail (HL_IS_OPENER (self));

  Load load;

  load = *self->load;
  load.executable = (char *) executable;
  start (self, load);
}

void
hl_opener_add_binaries (HlOpener *self, const char *path)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) binaries = NULL;
  Load load;

  g_return_if_fail (HL_IS_OPENER (self));
  g_return_if_fail (path != NULL);

  load = *self->load;
  g_strv_builder_add (builder, path);
  if (load.binaries)
    g_strv_builder_addv (builder, (const char **) load.binaries);
  binaries = g_strv_builder_end (builder);
  load.binaries = binaries;
  start (self, load);
}

void
hl_opener_use_debuginfod (HlOpener *self)
{
  g_return_if_fail (HL_IS_OPENER (self));

  Load load;

  load = *self->load;
  load.uses_debuginfod = TRUE;
  start (self, load);
}

GFile *
hl_opener_get_file (HlOpener *self)
{
  g_return_val_if_fail (HL_IS_OPENER (self), NULL);

  return self->load->text ? NULL : self->load->files->pdata[0];
}

guint
hl_opener_get_n_files (HlOpener *self)
{
  g_return_val_if_fail (HL_IS_OPENER (self), 0);

  return self->load->files->len;
}

char *
hl_opener_dup_title (HlOpener *self)
{
  g_autofree char *base = NULL;
  g_autofree char *name = NULL;
  guint n_more;

  g_return_val_if_fail (HL_IS_OPENER (self), NULL);

  if (self->load->text)
    return g_strdup (_ ("Pasted text"));

  base = g_file_get_basename (hl_opener_get_file (self));
  name = base ? g_filename_display_name (base) : g_strdup ("");
  n_more = self->load->files->len - 1;
  if (n_more == 0)
    return g_steal_pointer (&name);
  /* Translators: a file's name, and the number of other files */
  return g_strdup_printf (ngettext ("%s and %u more", "%s and %u more", n_more), name, n_more);
}

gboolean
hl_opener_is_loading (HlOpener *self)
{
  g_return_val_if_fail (HL_IS_OPENER (self), FALSE);

  return hl_job_is_running (&self->job);
}

double
hl_opener_get_progress (HlOpener *self)
{
  g_return_val_if_fail (HL_IS_OPENER (self), 0);

  return g_atomic_int_get (&self->load->progress.permille) / 1000.0;
}

HlProfile *
hl_opener_get_profile (HlOpener *self)
{
  g_return_val_if_fail (HL_IS_OPENER (self), NULL);

  return self->profile;
}

const GError *
hl_opener_get_error (HlOpener *self)
{
  g_return_val_if_fail (HL_IS_OPENER (self), NULL);

  return self->error;
}
