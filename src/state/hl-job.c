/* Each request is a GTask with a cancellable of its own, which also marks it as overtaken. */

#include "state/hl-job.h"

typedef struct
{
  HlJob *job;
  gpointer owner;
  const HlJobKind *kind;
  gpointer input;
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  if (request->kind->free_input != NULL)
    request->kind->free_input (request->input);
  g_free (request);
}

static void
work_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  GError *error = NULL;
  gpointer result;

  if (g_task_return_error_if_cancelled (task))
    return;

  result = request->kind->work (request->input, cancellable, &error);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, result, result != NULL ? request->kind->free_result : NULL);
}

static void
on_finished (GObject *source, GAsyncResult *async_result, gpointer data)
{
  GTask *task = G_TASK (async_result);
  Request *request = g_task_get_task_data (task);
  g_autoptr (GError) error = NULL;
  gpointer result;

  /* The owner of a cancelled job may be gone. */
  if (g_cancellable_is_cancelled (g_task_get_cancellable (task)))
    return;

  g_clear_object (&request->job->cancellable);
  result = g_task_propagate_pointer (task, &error);
  request->kind->done (request->owner, request->input, result, error);
}

void
hl_job_start (HlJob *self, gpointer owner, const HlJobKind *kind, gpointer input)
{
  g_autoptr (GTask) task = NULL;
  Request *request;

  g_return_if_fail (self != NULL);
  g_return_if_fail (kind != NULL && kind->work != NULL && kind->done != NULL);

  hl_job_cancel (self);
  self->cancellable = g_cancellable_new ();
  request = g_new (Request, 1);
  *request = (Request){ .job = self, .owner = owner, .kind = kind, .input = input };

  task = g_task_new (NULL, self->cancellable, on_finished, NULL);
  g_task_set_task_data (task, request, request_free);
  g_task_run_in_thread (task, work_in_thread);
}

void
hl_job_cancel (HlJob *self)
{
  g_return_if_fail (self != NULL);

  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
}

gboolean
hl_job_is_running (const HlJob *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->cancellable != NULL;
}

static void
free_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  /* Replacing a task's data frees the old. */
  g_task_set_task_data (task, NULL, NULL);
  g_task_return_boolean (task, TRUE);
}

void
hl_job_discard (gpointer data, GDestroyNotify free_data)
{
  g_autoptr (GTask) task = NULL;

  g_return_if_fail (free_data != NULL);

  if (!data)
    return;
  task = g_task_new (NULL, NULL, NULL, NULL);
  g_task_set_task_data (task, data, free_data);
  g_task_run_in_thread (task, free_in_thread);
}
