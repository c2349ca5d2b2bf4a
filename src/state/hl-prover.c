/* A proof is an HlJob, whose progress is polled. */

#include "state/hl-prover.h"

#include <glib/gi18n.h>

#include "state/hl-write-queue.h"

#define POLL_MS 100

/* The job owns it, so it lasts for as long as the job is running. */
typedef struct
{
  const HlProofKind *kind;
  gpointer owner;
  gpointer input;
  gpointer product;
  HlRunResult *result;
  HlRunProgress progress;
} Task;

struct _HlProver
{
  GObject parent_instance;

  HlDocument *document;
  HlJob job;
  Task *task; /* NULL between proofs */
  guint poll_source;
};

G_DEFINE_FINAL_TYPE (HlProver, hl_prover, G_TYPE_OBJECT)

static void
task_free (gpointer data)
{
  Task *task = data;

  task->kind->free_input (task->input);
  g_clear_pointer (&task->product, task->kind->free_product);
  hl_run_result_free (task->result);
  g_free (task);
}

static void
show_status (HlProver *self, const char *text, double fraction)
{
  const Task *task = self->task;
  g_autofree char *step =
      task->kind->describe_step ? task->kind->describe_step (task->input) : NULL;
  g_autofree char *both = step ? g_strjoin (" ", step, text, NULL) : NULL;

  hl_document_set_proof_status (self->document, both ? both : text, fraction);
}

static gboolean
show_progress (gpointer data)
{
  HlProver *self = data;
  HlRunStage stage = g_atomic_int_get (&self->task->progress.stage);
  int n_done = g_atomic_int_get (&self->task->progress.repeat);
  int n_most = g_atomic_int_get (&self->task->progress.n_repeats);
  const char *waiting = g_atomic_pointer_get (&self->task->progress.waiting);
  g_autofree char *turn =
      /* Translators: the number of this turn, and of the most that there will be */
      g_strdup_printf (_ ("Proving: turn %d of at most %d…"), n_done + 1, n_most);

  if (waiting)
    show_status (self, waiting, 0);
  else if (stage == HL_RUN_STAGE_BUILDING)
    show_status (self, _ ("Proving: preparing both versions…"), 0);
  else if (stage != HL_RUN_STAGE_TIMING)
    show_status (self, _ ("Proving: recording both versions…"), 1);
  else if (n_most == 0)
    show_status (self, _ ("Proving: first turn…"), 0);
  else
    show_status (self, turn, (double) n_done / n_most);
  return G_SOURCE_CONTINUE;
}

static gpointer
work (gpointer input, GCancellable *cancellable, GError **error)
{
  Task *task = input;
  HlRunControls controls = { .terminal_fd = HL_HOST_NO_STREAMS,
                             .progress = &task->progress,
                             .cancellable = cancellable };

  /* The proof must find the rules and the history as the user left them. */
  hl_write_queue_wait (cancellable);
  task->product = task->kind->work (task->input, &controls, task->result);
  return NULL;
}

static void
finish (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  const Task *task = input;

  hl_prover_stop (owner);
  task->kind->done (task->owner, task->input, task->product, task->result);
}

void
hl_prover_start (HlProver *self, gpointer owner, const HlProofKind *kind, gpointer input)
{
  static const HlJobKind job_kind = { .work = work, .done = finish, .free_input = task_free };

  g_return_if_fail (HL_IS_PROVER (self) && kind != NULL);

  hl_prover_stop (self);
  self->task = g_new0 (Task, 1);
  *self->task =
      (Task){ .kind = kind, .owner = owner, .input = input, .result = hl_run_result_new () };
  self->poll_source = g_timeout_add (POLL_MS, show_progress, self);
  show_progress (self);
  hl_job_start (&self->job, self, &job_kind, self->task);
}

void
hl_prover_stop (HlProver *self)
{
  g_return_if_fail (HL_IS_PROVER (self));

  if (!self->task)
    return;
  self->task = NULL;
  hl_job_cancel (&self->job);
  g_clear_handle_id (&self->poll_source, g_source_remove);
  hl_document_set_proof_status (self->document, NULL, 0);
}

gconstpointer
hl_prover_get_input (HlProver *self, const HlProofKind *kind)
{
  g_return_val_if_fail (HL_IS_PROVER (self), NULL);

  return self->task && self->task->kind == kind ? self->task->input : NULL;
}

static void
on_session_changed (HlProver *self, HlSession *session)
{
  if (hl_session_get_status (session))
    hl_prover_stop (self);
}

static void
hl_prover_dispose (GObject *object)
{
  hl_prover_stop (HL_PROVER (object));

  G_OBJECT_CLASS (hl_prover_parent_class)->dispose (object);
}

static void
hl_prover_class_init (HlProverClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = hl_prover_dispose;
}

static void
hl_prover_init (HlProver *self)
{
}

HlProver *
hl_prover_new (HlDocument *document, HlSession *session)
{
  HlProver *self;

  g_return_val_if_fail (HL_IS_DOCUMENT (document) && HL_IS_SESSION (session), NULL);

  self = g_object_new (HL_TYPE_PROVER, NULL);
  self->document = document;
  g_signal_connect_object (session, "changed", G_CALLBACK (on_session_changed), self,
                           G_CONNECT_SWAPPED);
  return self;
}
