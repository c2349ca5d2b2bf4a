/* Calls ptrace() without the casts. Each function returns FALSE on failure, and leaves errno set.
 */

#pragma once

#include <errno.h>
#include <glib.h>
#include <sys/ptrace.h>

G_BEGIN_DECLS

/* Makes a request that takes no address. */
static inline gboolean
hl_ptrace (int request, int tid, guint64 data)
{
  return ptrace (request, tid, NULL, GSIZE_TO_POINTER (data)) == 0;
}

static inline gboolean
hl_ptrace_read_word (int tid, guint64 address, guint64 *word)
{
  errno = 0;
  *word = ptrace (PTRACE_PEEKDATA, tid, GSIZE_TO_POINTER (address), NULL);
  return errno == 0;
}

/* Writes a word to the memory of a stopped thread, even where that is read-only. */
static inline gboolean
hl_ptrace_write_word (int tid, guint64 address, guint64 word)
{
  return ptrace (PTRACE_POKEDATA, tid, GSIZE_TO_POINTER (address), GSIZE_TO_POINTER (word)) == 0;
}

G_END_DECLS
