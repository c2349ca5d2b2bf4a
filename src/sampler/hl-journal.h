/* Gathers samples, names their stacks and writes the profile. The tracer's thread only posts to
 * it, and never waits: the work is done on the thread that calls hl_journal_serve().
 */

#pragma once

#include "model/hl-run.h"
#include "symbols/unwind/hl-raw-stack.h"

G_BEGIN_DECLS

typedef struct _HlJournal HlJournal;

typedef struct
{
  gboolean is_blocked;
  gint64 start_ns;
  gint64 length_ns;
  gint64 spent_ns; /* on a core, or blocked */
  gint64 wall_ns;  /* the part of that which counts as wall time */
  gint64 n_samples;
} HlStretch;

/* `live` and `command` may be NULL. The strings must outlive the journal. */
HlJournal *hl_journal_new (const char *output, const char *live, const char *command);
void hl_journal_free (HlJournal *self);

/* Returns when hl_journal_post_end() has been called, and the profile is written. */
gboolean hl_journal_serve (HlJournal *self, GError **error);

/* `name` may be NULL. */
void hl_journal_post_thread (HlJournal *self, int pid, int tid, const char *name);
/* `maps` is a GRefString: the executable lines of /proc/PID/maps. Without a stack, the stretch adds
 * to the thread's last one of its kind. */
void hl_journal_post_stretch (HlJournal *self,
                              int tid,
                              const HlStretch *stretch,
                              const HlRawStack *stack,
                              char *maps);
void hl_journal_post_note (HlJournal *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Asks for the profile so far: in the live file, or in the output for fear of being killed. */
void hl_journal_post_snapshot (HlJournal *self, gboolean is_for_output);
void hl_journal_post_end (HlJournal *self, gint64 start_ns, const HlRepeat *repeat);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlJournal, hl_journal_free)

G_END_DECLS
