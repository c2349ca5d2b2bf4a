/* Loaded into the user's program under Callgrind, so that each cost of each process is dumped once.
 */

#include <limits.h>
#include <pthread.h>
#include <stdio.h>

#include "helpers/hotline.h"

/* The numbers of Callgrind's client requests. */
#define ZERO_COSTS 0x43540001
#define TOGGLE_COLLECTING 0x43540002

/* The Fortran half of hotline.h looks this function up by its name. */
void hotline_preloaded (int is_on);

void
hotline_preloaded (int is_on)
{
  hotline_tell_callgrind_ (is_on);
}

/* A forked child must not repeat its parent's costs. They are usually dumped just before the fork,
 * but not while recording is paused. */
static void
forget_parents_costs (void)
{
  hotline_ask_callgrind_ (ZERO_COSTS);
}

/* After exec(), Callgrind numbers its dumps from 1 again, and would write over the earlier ones. */
static void
keep_earlier_dumps (const char *prefix)
{
  char path[PATH_MAX], kept[PATH_MAX];
  unsigned n_kept = 0;

  for (unsigned i = 1;; i++)
    {
      snprintf (path, sizeof path, "%s.%d.%u", prefix, getpid (), i);
      if (access (path, F_OK) != 0)
        return;
      do
        snprintf (kept, sizeof kept, "%s.%d.earlier.%u", prefix, getpid (), ++n_kept);
      while (access (kept, F_OK) == 0);
      rename (path, kept);
    }
}

__attribute__ ((constructor)) static void
start (void)
{
  const char *prefix;
  int old_errno;

  /* Collecting is switched off meanwhile, as this work is no cost of the program's. */
  hotline_ask_callgrind_ (TOGGLE_COLLECTING);
  old_errno = errno;
  prefix = getenv ("HOTLINE_CALLGRIND");
  if (prefix)
    {
      keep_earlier_dumps (prefix);
      pthread_atfork (NULL, NULL, forget_parents_costs);
    }
  errno = old_errno;
  hotline_ask_callgrind_ (TOGGLE_COLLECTING);
}
