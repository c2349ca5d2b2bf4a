/* The adopter is a process of its own, since it must wait for any child, which would take the
 * statuses of the others away from whoever started them. */

#include "run/remote/hl-leftovers.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run/server/hl-process-tree.h"

/* A process that waits for a dead disk does not die when it is killed. */
#define MAX_KILLING_ROUNDS 100
#define KILLING_PAUSE_US 20000

static GPid adopter; /* 0 if there is none */

/* Returns whether any was alive. hotline-sweep ends by itself, once it has tidied up after them. */
static gboolean
kill_descendants (GPid root)
{
  g_autoptr (GArray) tree = hl_process_tree_read (root);
  g_autoptr (GHashTable) spared = g_hash_table_new (NULL, NULL);
  gboolean has_killed = FALSE;

  for (guint i = 0; i < tree->len; i++)
    {
      const HlProcessStat *process = &g_array_index (tree, HlProcessStat, i);

      if (g_str_equal (process->name, "hotline-sweep")
          || g_hash_table_contains (spared, GINT_TO_POINTER (process->parent)))
        g_hash_table_add (spared, GINT_TO_POINTER (process->pid));
      else if (process->pid != root && process->pid != getpid ())
        has_killed |= kill (process->pid, SIGKILL) == 0 && process->state != 'Z';
    }
  return has_killed;
}

void
hl_leftovers_end (void)
{
  GPid root = adopter == getppid () ? adopter : getpid ();

  for (int i = 0; i < MAX_KILLING_ROUNDS && kill_descendants (root); i++)
    g_usleep (KILLING_PAUSE_US);
}

void
hl_leftovers_adopt (void)
{
  GPid parent = getpid (), child, ended;
  int status = 0;

  prctl (PR_SET_CHILD_SUBREAPER, 1);
  child = fork ();
  if (child <= 0)
    {
      adopter = child == 0 ? parent : 0;
      return;
    }
  /* Slurm signals every process, and would take this one's end for that of the job. */
  signal (SIGINT, SIG_IGN);
  signal (SIGTERM, SIG_IGN);
  do
    ended = TEMP_FAILURE_RETRY (wait (&status));
  while (ended > 0 && ended != child);
  if (WIFSIGNALED (status))
    hl_leftovers_end ();
  _exit (WIFEXITED (status) ? WEXITSTATUS (status) : EXIT_FAILURE);
}
