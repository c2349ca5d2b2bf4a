/* One version of a project, laid out in a testbed so that commands can run in it. It starts as the
 * project is now. All paths are the project's own. These calls block. */

#pragma once

#include "run/host/hl-host.h"
#include "run/seal/hl-testbed.h"

G_BEGIN_DECLS

typedef struct _HlCheckout HlCheckout;

/* The testbed must outlive it. */
HlCheckout *hl_checkout_new (HlTestbed *testbed, GCancellable *cancellable, GError **error);
void hl_checkout_free (HlCheckout *self);

/* As hl_layer_put(). */
gboolean
hl_checkout_put (HlCheckout *self, const HlVersionFile *file, const char *source, GError **error);
/* Puts a copy of the file or link at `source`, with its mode and its date; or if there is none,
 * removes `path`. */
gboolean
hl_checkout_put_copy (HlCheckout *self, const char *path, const char *source, GError **error);
gboolean hl_checkout_remove (HlCheckout *self, const char *path, GError **error);
/* Keeps a file as it is now, whatever the user does to their own. */
gboolean hl_checkout_pin (HlCheckout *self, const char *path, GError **error);

/* Dates a file now, so that a build takes it for changed. */
gboolean hl_checkout_touch (HlCheckout *self, const char *path, GError **error);
/* Whether it has a build product of its own that was made since this real time. */
gboolean hl_checkout_has_new_product (const HlCheckout *self, gint64 since_us);

/* Returns the text as a command in the checkout must have it: in a copy, with other paths. */
char *hl_checkout_relocate (const HlCheckout *self, const char *text);

/* Runs a command, and keeps what it writes to the project. Otherwise as hl_host_run(). */
gboolean hl_checkout_change (HlCheckout *self,
                             const HlHostCommand *command,
                             HlHostExit *ending,
                             GCancellable *cancellable,
                             GError **error);

/* Gets the writes of a command, as hl_seal_list_writes() has them. They are gone when it returns.
 */
typedef void (*HlWritesFunc) (GHashTable *writes, const HlHostExit *ending, gpointer data);

/* Runs a command, and throws away what it writes. `on_writes` may be NULL. */
gboolean hl_checkout_execute (HlCheckout *self,
                              const HlHostCommand *command,
                              HlHostExit *ending,
                              HlWritesFunc on_writes,
                              gpointer data,
                              GCancellable *cancellable,
                              GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlCheckout, hl_checkout_free)

G_END_DECLS
