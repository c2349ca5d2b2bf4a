/* Gathers samples, names their stacks and writes the profile. The calls that the tracer's thread
 * makes only queue a message, and never wait: the work is done on the thread that calls
 * hl_journal_serve(). */

#pragma once

#include "model/record/hl-run-facts.h"
#include "sampler/hl-span.h"
#include "sampler/mappings/hl-mappings.h"
#include "symbols/unwind/hl-named-frames.h"
#include "symbols/unwind/hl-raw-stack.h"

G_BEGIN_DECLS

typedef struct _HlJournal HlJournal;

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
void hl_journal_add_thread (HlJournal *self,
                            const HlThread *facts,
                            int creator_tid,
                            const char *program);
void hl_journal_end_thread (HlJournal *self, int tid);
void hl_journal_name_thread (HlJournal *self, int tid, const char *name);
/* `mappings` are those with which the stack was unwound, or NULL. A blocked span replaces the last
 * one if it has the same start, and keeps its stack if it has none. */
void hl_journal_add_span (HlJournal *self,
                          int tid,
                          const HlThreadSpan *span,
                          const HlRawStack *stack,
                          HlMappings *mappings);
/* The same for a finished wait of some goroutines. Its time is the sum of theirs. They go to one
 * thread for each process, which has no tid, and whose spans may overlap. */
void hl_journal_add_goroutines (HlJournal *self,
                                int pid,
                                const HlThreadSpan *span,
                                const HlRawStack *stack,
                                HlMappings *mappings);
/* For the wait that the thread is in. */
void hl_journal_add_hold (HlJournal *self, int tid, const HlHold *hold);
/* Says that recording pauses, or resumes. */
void hl_journal_note_pause (HlJournal *self, gboolean is_paused);
/* A note that is added several times is kept once. */
void hl_journal_add_note (HlJournal *self, HlNoteKind kind, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* Asks for the profile so far: in the live file, or in the output if the sampler may soon be
 * killed. */
void hl_journal_request_snapshot (HlJournal *self, gboolean is_for_output);
/* Says that no core is free at the moment. */
void hl_journal_note_crowding (HlJournal *self);
/* Ends the journal. `start_ns` is when the program started, and `last_pid` the process with which
 * it has ended. */
void hl_journal_finish (HlJournal *self, int last_pid, gint64 start_ns, const HlRepeat *repeat);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlJournal, hl_journal_free)

G_END_DECLS
