/* A checkout is a layer. Under a seal it has only the files that differ from the project's, and
 * otherwise it is a copy of them all. */

#include "run/seal/hl-checkout.h"

#include <glib/gstdio.h>
#include <utime.h>

#include "base/hl-error.h"
#include "base/hl-sandbox.h"
#include "base/hl-time.h"
#include "run/host/hl-load-meter.h"
#include "run/seal/hl-layer.h"
#include "run/seal/hl-tree-copy.h"

struct _HlCheckout
{
  HlTestbed *testbed;
  char *layer;
  HlTreeCopy *copy; /* NULL under a seal */
};

HlCheckout *
hl_checkout_new (HlTestbed *testbed, GCancellable *cancellable, GError **error)
{
  g_autoptr (HlCheckout) self = g_new0 (HlCheckout, 1);
  g_autoptr (HlVersion) present = NULL;

  g_return_val_if_fail (testbed != NULL, NULL);

  self->testbed = testbed;
  self->layer = hl_testbed_dup_new_path (testbed, testbed->folder);
  if (g_mkdir (self->layer, 0700) != 0)
    {
      hl_error_set_from_errno (error, self->layer);
      return NULL;
    }
  if (testbed->seal)
    return g_steal_pointer (&self);
  present = hl_version_take ((const char *const *) testbed->roots,
                             &(HlVersionOptions){ .cancellable = cancellable }, error);
  if (present)
    self->copy = hl_tree_copy_new (testbed, self->layer, present, cancellable, error);
  return self->copy ? g_steal_pointer (&self) : NULL;
}

void
hl_checkout_free (HlCheckout *self)
{
  hl_host_remove (self->layer);
  g_clear_pointer (&self->copy, hl_tree_copy_free);
  g_free (self->layer);
  g_free (self);
}

gboolean
hl_checkout_put (HlCheckout *self, const HlVersionFile *file, const char *source, GError **error)
{
  g_autofree char *target = NULL;
  HlVersionFile relocated;

  g_return_val_if_fail (self != NULL && file != NULL, FALSE);

  target = hl_checkout_relocate (self, file->target);
  relocated = *file;
  relocated.target = target;
  if (!hl_layer_put (self->layer, &relocated, source, error))
    return FALSE;
  if (self->copy)
    hl_tree_copy_note_change (self->copy, file->path);
  return TRUE;
}

gboolean
hl_checkout_remove (HlCheckout *self, const char *path, GError **error)
{
  g_return_val_if_fail (self != NULL && path != NULL, FALSE);

  if (self->copy)
    hl_tree_copy_note_change (self->copy, path);
  return hl_layer_remove (self->layer, path, self->copy == NULL, error);
}

gboolean
hl_checkout_put_copy (HlCheckout *self, const char *path, const char *source, GError **error)
{
  g_autofree char *target = g_file_read_link (source, NULL);
  HlVersionFile file = { .path = path, .target = target ? target : "" };
  GStatBuf info;

  if (g_lstat (source, &info) != 0)
    return hl_checkout_remove (self, path, error);
  file.mode = info.st_mode;
  file.modified_ns = hl_timespec_to_ns (info.st_mtim);
  return hl_checkout_put (self, &file, source, error);
}

gboolean
hl_checkout_pin (HlCheckout *self, const char *path, GError **error)
{
  g_autofree char *place = NULL;
  GStatBuf info;

  g_return_val_if_fail (self != NULL && path != NULL, FALSE);

  place = g_strconcat (self->layer, path, NULL);
  if (self->copy || g_lstat (place, &info) == 0 || g_lstat (path, &info) != 0
      || !S_ISREG (info.st_mode))
    return TRUE;
  return hl_checkout_put_copy (self, path, path, error);
}

gboolean
hl_checkout_touch (HlCheckout *self, const char *path, GError **error)
{
  g_autofree char *place = g_strconcat (self->layer, path, NULL);
  g_autofree char *real = NULL;

  if (!hl_checkout_pin (self, path, error))
    return FALSE;
  /* A link on the way may lead to the user's own file. */
  real = hl_sandbox_resolve (place);
  if (g_str_equal (real, place))
    g_utime (place, NULL);
  return TRUE;
}

gboolean
hl_checkout_has_new_product (const HlCheckout *self, gint64 since_us)
{
  g_autoptr (HlVersion) files =
      hl_version_take ((const char *[]){ self->layer, NULL }, &(HlVersionOptions){ 0 }, NULL);

  return !files || hl_version_has_new_product (files, since_us * 1000);
}

char *
hl_checkout_relocate (const HlCheckout *self, const char *text)
{
  g_return_val_if_fail (self != NULL && text != NULL, NULL);

  return self->copy ? hl_tree_copy_relocate (self->copy, text) : g_strdup (text);
}

/* `texts` may be NULL. */
static GStrv
relocate_all (const HlCheckout *self, const char *const *texts)
{
  g_autoptr (GStrvBuilder) relocated = g_strv_builder_new ();

  for (; texts && *texts; texts++)
    {
      g_autofree char *text = hl_checkout_relocate (self, *texts);

      g_strv_builder_add (relocated, text);
    }
  return g_strv_builder_end (relocated);
}

/* Standard input is opened from outside, where the version's own file lies in the layer. */
static char *
locate_input (const HlCheckout *self, const char *path)
{
  g_autofree char *real = hl_sandbox_resolve (path);
  g_autofree char *own =
      self->copy ? hl_checkout_relocate (self, real) : g_strconcat (self->layer, real, NULL);

  return g_strdup (g_file_test (own, G_FILE_TEST_IS_REGULAR) ? own : path);
}

/* How a command is run, and who is told of its writes. */
typedef struct
{
  gboolean keeps_writes;
  HlWritesFunc on_writes; /* nullable */
  gpointer data;
  GCancellable *cancellable;
} Order;

static gboolean
start (const HlCheckout *self,
       HlHostCommand command,
       GStrv wrapper,
       const Order *order,
       HlHostExit *ending,
       GError **error)
{
  g_auto (GStrv) argv = relocate_all (self, command.argv);
  g_auto (GStrv) environment = relocate_all (self, command.environment);
  g_autofree char *real_folder = hl_sandbox_resolve (command.folder);
  g_autofree char *folder = self->copy ? hl_tree_copy_dup_folder (self->copy, real_folder) : NULL;
  g_autofree char *input = locate_input (self, command.input ? command.input : "/dev/null");
  HlLoadMeter meter = hl_load_meter_start ();

  if (self->copy)
    environment = hl_tree_copy_lead_here (self->copy, environment);
  command.argv = (const char *const *) argv;
  command.environment = (const char *const *) environment;
  command.folder = folder ? folder : command.folder;
  command.input = input;
  command.wrapper = (const char *const *) wrapper;
  if (!hl_host_run (&command, ending, order->cancellable, error))
    return FALSE;
  hl_load_meter_finish (&meter, &ending->repeat);
  return !g_cancellable_set_error_if_cancelled (order->cancellable, error);
}

static gboolean
attempt_sealed (HlCheckout *self,
                const HlHostCommand *command,
                const Order *order,
                HlHostExit *ending,
                GError **error)
{
  const HlSeal *seal = self->testbed->seal;
  g_autofree char *scratch = hl_testbed_dup_new_path (self->testbed, self->testbed->folder);
  g_auto (GStrv) wrapper = hl_seal_wrap (seal, self->layer, scratch, order->keeps_writes, error);
  gboolean has_run = wrapper && start (self, *command, wrapper, order, ending, error);

  if (has_run && order->on_writes)
    {
      g_autoptr (GHashTable) writes = hl_seal_list_writes (seal, scratch);

      order->on_writes (writes, ending, order->data);
    }
  hl_host_remove (scratch);
  return has_run;
}

static gboolean
run_sealed (HlCheckout *self,
            const HlHostCommand *command,
            const Order *order,
            HlHostExit *ending,
            GError **error)
{
  gsize n_said = command->transcript ? command->transcript->len : 0;

  for (guint attempt = 1;; attempt++)
    {
      g_autoptr (GError) failure = NULL;

      if (attempt_sealed (self, command, order, ending, &failure))
        return TRUE;
      if (attempt == HL_SEAL_MAX_ATTEMPTS || !self->testbed->seal->is_closed
          || !g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NOT_MOUNTED))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
      if (command->transcript)
        g_string_truncate (command->transcript, n_said);
    }
}

static gboolean
run_in_copy (HlCheckout *self,
             const HlHostCommand *command,
             const Order *order,
             HlHostExit *ending,
             GError **error)
{
  g_auto (GStrv) wrapper =
      order->keeps_writes ? hl_tree_copy_confine (self->copy) : g_new0 (char *, 1);
  gboolean has_run = hl_tree_copy_enter (self->copy, order->keeps_writes, error)
                     && start (self, *command, wrapper, order, ending, error);

  if (has_run && order->on_writes)
    {
      g_autoptr (GHashTable) writes = hl_tree_copy_list_writes (self->copy);

      order->on_writes (writes, ending, order->data);
    }
  return hl_tree_copy_leave (self->copy, has_run ? error : NULL) && has_run;
}

static gboolean
run (HlCheckout *self,
     const HlHostCommand *command,
     const Order *order,
     HlHostExit *ending,
     GError **error)
{
  g_return_val_if_fail (self != NULL && command != NULL && ending != NULL, FALSE);

  if (self->copy)
    return run_in_copy (self, command, order, ending, error);
  return run_sealed (self, command, order, ending, error);
}

gboolean
hl_checkout_change (HlCheckout *self,
                    const HlHostCommand *command,
                    HlHostExit *ending,
                    GCancellable *cancellable,
                    GError **error)
{
  return run (self, command, &(Order){ .keeps_writes = TRUE, .cancellable = cancellable }, ending,
              error);
}

gboolean
hl_checkout_execute (HlCheckout *self,
                     const HlHostCommand *command,
                     HlHostExit *ending,
                     HlWritesFunc on_writes,
                     gpointer data,
                     GCancellable *cancellable,
                     GError **error)
{
  Order order = { .on_writes = on_writes, .data = data, .cancellable = cancellable };

  return run (self, command, &order, ending, error);
}
