/* Gathers samples, names their stacks and writes the profile. The calls that the tracer's thread
 * makes only queue a message, and never wait: the work is done on the thread that calls
 * hl_journal_serve(). */

#pragma once

#include "model/record/hl-run-facts.h"
#include "sampler/mappings/hl-mappings.h"
#include "symbols/unwind/hl-raw-stack.h"

G_BEGIN_DECLS

typedef struct _HlJournal HlJournal;

/* A time for which a thread ran, or was blocked, with one stack. */
typedef struct
{
  gboolean is_blocked;
  gint64 start_ns;
  gint64 length_ns;
  gint64 spent_ns; /* on a core, or blocked */
  gint64 wall_ns;  /* the part of that which counts as wall time */
  gint64 n_samples;
} HlThreadSpan;

/* `output` is the file for the profile, and `live` one for the profile so far. `live` and `command`
 * may be NULL. The strings must outlive the journal. */
HlJournal *hl_journal_new (const char *output, const char *live, const char *command);
void hl_journal_free (HlJournal *self);

/* Returns when hl_journal_finish() has been called, and the profile is written. */
gboolean hl_journal_serve (HlJournal *self, GError **error);

/* Announces a thread, before its first span. With a `name` it names the thread; with NULL it says
 * that the thread starts afresh, as after exec. */
void hl_journal_add_thread (HlJournal *self, int pid, int tid, const char *name);
/* `mappings` are those with which the stack was unwound, or NULL. Without a stack, the span gets
 * the stack of the thread's last span of its kind. A blocked span replaces the last one if it has
 * the same start. */
void hl_journal_add_span (HlJournal *self,
                          int tid,
                          const HlThreadSpan *span,
                          const HlRawStack *stack,
                          HlMappings *mappings);
/* A note that is added several times is kept once. */
void hl_journal_add_note (HlJournal *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Asks for the profile so far: in the live file, or in the output if the sampler may soon be
 * killed. */
void hl_journal_request_snapshot (HlJournal *self, gboolean is_for_output);
/* Ends the journal. `start_ns` is when the program started. */
void hl_journal_finish (HlJournal *self, gint64 start_ns, const HlRepeat *repeat);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlJournal, hl_journal_free)

G_END_DECLS
