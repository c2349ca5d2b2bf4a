/* The queue is a thread pool of one thread, and exports have a second. Each write is then reported
 * on the main thread. */

#include "state/hl-write-queue.h"

typedef struct
{
  gpointer owner;            /* a weak pointer; nullable */
  GApplication *application; /* held until the write has been reported; nullable */
  const HlJobKind *kind;
  gpointer input;
  gpointer result;
  GError *error;
} Write;

/* Used by the main thread alone. */
static GThreadPool *writer;
static GThreadPool *exporter;
static guint n_unreported;

/* The lock guards the two counts, and the condition says that `n_written` has grown. */
static GMutex lock;
static GCond progressed;
static guint64 n_added;
static guint64 n_written;

static gboolean
report (gpointer data)
{
  g_autofree Write *request = data;
  g_autoptr (GApplication) application = request->application;
  g_autoptr (GError) error = request->error;
  gpointer owner = request->owner;

  g_clear_weak_pointer (&request->owner);
  if (owner)
    request->kind->done (owner, request->input, request->result, error);
  else if (error)
    g_printerr ("hotline: %s\n", error->message);
  else if (request->result)
    request->kind->free_result (request->result);

  if (request->kind->free_input)
    request->kind->free_input (request->input);
  n_unreported--;
  if (application)
    g_application_release (application);
  return G_SOURCE_REMOVE;
}

static void
write_in_thread (gpointer data, gpointer unused)
{
  Write *request = data;

  request->result = request->kind->work (request->input, NULL, &request->error);
  g_idle_add_full (G_PRIORITY_DEFAULT, report, request, NULL);
}

static void
write_and_count (gpointer request, gpointer unused)
{
  write_in_thread (request, NULL);
  g_mutex_lock (&lock);
  n_written++;
  g_cond_broadcast (&progressed);
  g_mutex_unlock (&lock);
}

static Write *
write_new (gpointer owner, const HlJobKind *kind, gpointer input)
{
  Write *request = g_new0 (Write, 1);

  request->kind = kind;
  request->input = input;
  g_set_weak_pointer (&request->owner, owner);
  g_set_object (&request->application, g_application_get_default ());
  if (request->application)
    g_application_hold (request->application);
  n_unreported++;
  return request;
}

void
hl_write_queue_add (gpointer owner, const HlJobKind *kind, gpointer input)
{
  g_return_if_fail (kind != NULL && kind->work != NULL);
  g_return_if_fail (owner == NULL || (G_IS_OBJECT (owner) && kind->done != NULL));

  g_mutex_lock (&lock);
  n_added++;
  g_mutex_unlock (&lock);

  if (!writer)
    writer = g_thread_pool_new (write_and_count, NULL, 1, FALSE, NULL);
  g_thread_pool_push (writer, write_new (owner, kind, input), NULL);
}

void
hl_write_queue_add_export (gpointer owner, const HlJobKind *kind, gpointer input)
{
  g_return_if_fail (kind != NULL && kind->work != NULL);
  g_return_if_fail (owner == NULL || (G_IS_OBJECT (owner) && kind->done != NULL));

  if (!exporter)
    exporter = g_thread_pool_new (write_in_thread, NULL, 1, FALSE, NULL);
  g_thread_pool_push (exporter, write_new (owner, kind, input), NULL);
}

gboolean
hl_write_queue_is_empty (void)
{
  return n_unreported == 0;
}

static void
wake_waiters (GCancellable *cancellable, gpointer unused)
{
  g_mutex_lock (&lock);
  g_cond_broadcast (&progressed);
  g_mutex_unlock (&lock);
}

void
hl_write_queue_wait (GCancellable *cancellable)
{
  gulong handler = 0;
  guint64 n_wanted;

  if (cancellable)
    handler = g_cancellable_connect (cancellable, G_CALLBACK (wake_waiters), NULL, NULL);

  g_mutex_lock (&lock);
  n_wanted = n_added;
  while (n_written < n_wanted && !g_cancellable_is_cancelled (cancellable))
    g_cond_wait (&progressed, &lock);
  g_mutex_unlock (&lock);

  g_cancellable_disconnect (cancellable, handler);
}
