/* Gathers samples, names their stacks and writes the profile. The calls that the tracer's thread
 * makes only queue a message, and never wait: the work is done on the thread that calls
 * hl_journal_serve(). */

#pragma once

#include "model/record/hl-run-facts.h"
#include "sampler/mappings/hl-mappings.h"
#include "symbols/unwind/hl-named-frames.h"
#include "symbols/unwind/hl-raw-stack.h"

G_BEGIN_DECLS

typedef struct _HlJournal HlJournal;

typedef enum
{
  HL_SPAN_SAMPLED, /* on a core; it is scaled as clock/hl-scales.h says */
  HL_SPAN_TRACING, /* the same, but on work that only tracing causes, and so left out */
  HL_SPAN_EXITING, /* on a core, after the last instruction */
  HL_SPAN_BLOCKED,
  HL_N_SPAN_KINDS,
} HlSpanKind;

/* A time that a thread spent in one way, with one stack. */
typedef struct
{
  HlSpanKind kind;
  gint64 start_ns;
  gint64 length_ns;
  gint64 spent_ns;
  gint64 wall_ns; /* the part of that which counts as wall time */
  gint64 ran_ns;  /* the processor time that was counted since the thread's last sample */
  gint64 gil_ns;  /* for which other threads have waited for Python's GIL, which this one held */
  gint64 n_samples;
} HlThreadSpan;

/* `output` is the file for the profile, and `live` one for the profile so far. `live` and `command`
 * may be NULL. The strings must outlive the journal. */
HlJournal *hl_journal_new (const char *output, const char *live, const char *command);
void hl_journal_free (HlJournal *self);

/* The table for the named frames in the stacks of spans. */
HlNamedFrames *hl_journal_get_named_frames (HlJournal *self);

/* Returns when hl_journal_finish() has been called, and the profile is written. */
gboolean hl_journal_serve (HlJournal *self, GError **error);

/* Announces a thread before its first span, and again after exec. `program` is an interned path, or
 * NULL. */
void
hl_journal_add_thread (HlJournal *self, int pid, int tid, const char *name, const char *program);
void hl_journal_name_thread (HlJournal *self, int tid, const char *name);
/* `mappings` are those with which the stack was unwound, or NULL. A blocked span replaces the last
 * one if it has the same start, and keeps its stack if it has none. */
void hl_journal_add_span (HlJournal *self,
                          int tid,
                          const HlThreadSpan *span,
                          const HlRawStack *stack,
                          HlMappings *mappings);
/* A note that is added several times is kept once. */
void hl_journal_add_note (HlJournal *self, HlNoteKind kind, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* Asks for the profile so far: in the live file, or in the output if the sampler may soon be
 * killed. */
void hl_journal_request_snapshot (HlJournal *self, gboolean is_for_output);
/* Says that no core is free at the moment. */
void hl_journal_note_crowding (HlJournal *self);
/* Ends the journal. `start_ns` is when the program started. */
void hl_journal_finish (HlJournal *self, gint64 start_ns, const HlRepeat *repeat);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlJournal, hl_journal_free)

G_END_DECLS
