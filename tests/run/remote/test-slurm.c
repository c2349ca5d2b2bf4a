/* Batch jobs, in a real Slurm: on this machine, and behind ssh. */

#include "support/hl-test-host.h"

#define RANKS "--slurm-options '-n 2' --launcher srun "
#define QUEUE_IS_EMPTY "echo \"queue [$(squeue --noheader)]\"\n"
/* Once each rank has saved its profile twice, one of those has its work. */
#define AWAIT_SAVES                                                                                \
  "for turn in 1 2; do touch since; "                                                              \
  "await '[ $(find .cache -name \"rank.*\" ! -name \"rank.*.*\" -newer since | wc -l) = 2 ]'; "    \
  "done\n"

static void
test_behind_ssh (void)
{
  if (!hl_test_needs_slurm_host ())
    return;
  hl_assert_script ("mkdir 'a %j $b'; cd 'a %j $b'\n"
                    "cli record --host there --slurm-options \"-J 'x; y'\" -- sh -c "
                    "'printf \"[%s]\" \"$SLURM_JOB_NAME\" \"${PWD##*/}\" \"$@\"; exit 5' "
                    "sh '$(id)' \"it's\" '' '%j\n#SBATCH'; echo status $?",
                    "[x; y][a %j $b][$(id)][it's][][%j\n#SBATCH]", "Recorded 1 run", "status 5");
}

/* Both sides have one home folder, whose name Slurm would take for a pattern. */
static void
test_collect_later (void)
{
  if (!hl_test_needs_slurm_host ())
    return;
  hl_assert_script (
      "export XDG_DATA_HOME=\"$PWD/it's %j\"\n"
      "cli record --detach --slurm-options --hold -- ./loop 30000000; echo status $?\n"
      "cli collect; echo status $?; scontrol release $(squeue -h -o %i)\n"
      "await '[ -z \"$(squeue -h)\" ]'; cli collect; echo status $?; cli collect\n"
      "ls \"$XDG_DATA_HOME\"/hotline/projects/loop-*/runs | wc -l\n"
      "cli report \"$XDG_DATA_HOME\"/hotline/projects/loop-*/runs/1/run.hotline",
      "is in the queue (JobHeld", "status 0", "is in the queue", "status 3", "ready\ndone\n",
      "status 0", "No run is waiting on a host\n1\n", "work");
}

static void
test_refused (void)
{
  if (!hl_test_needs_slurm_host ())
    return;
  hl_assert_script (
      "cli record --slurm-options '-p none' -- true <loop.c; echo status $?; cli collect",
      "does not get the standard input", "Slurm did not take the job", "none", "status 1",
      "No run is waiting");
}

static void
test_stop_in_queue (void)
{
  if (!hl_test_needs_slurm_host ())
    return;
  hl_assert_script ("cli record --detach --slurm-options --hold -- touch ran\n"
                    "cli collect --stop; echo status $?; " QUEUE_IS_EMPTY "cli collect",
                    "was cancelled before it started", "status 0", "queue []", "No run is waiting");
}

static void
test_stop_ranks (void)
{
  if (!hl_test_needs_slurm_host ())
    return;
  hl_assert_script ("\"$HOTLINE_CLI\" record " RANKS "-o run.hotline -- ./loop 0 &\n"
                    "await_work 2; " AWAIT_SAVES
                    "kill -INT $!; wait $!; has_ended && echo ended\n" QUEUE_IS_EMPTY
                    "cli report run.hotline",
                    "is running", "stopped before its end", "ended", "queue []", "Least", "work");
}

/* Slurm itself loses track of a process that has left its parent. */
static void
test_stop_leftovers (void)
{
  if (!hl_test_needs_slurm_host ())
    return;
  hl_assert_script ("cli record --detach --slurm -- sh -c '(setsid ./loop 0 &); ./loop 0'\n"
                    "await_work 2; cli collect --stop; has_ended && echo ended",
                    "stopped before its end", "Recorded 1 run", "ended");
}

static void
test_cancelled (void)
{
  if (!hl_test_needs_slurm_host ())
    return;
  hl_assert_script ("cli record --detach " RANKS "-o run.hotline -- ./loop 0\n"
                    "await_work 2; " AWAIT_SAVES "scancel $(squeue -h -o %i)\n"
                    "cli collect --wait; cli report run.hotline",
                    "stopped before its end", "Least", "work");
}

/* A rank dies with its recorder, and Slurm ends the other. */
static void
test_dead_rank (void)
{
  if (!hl_test_needs_slurm_host ())
    return;
  hl_assert_script ("cli record --detach --slurm-options '-n 2' --launcher 'srun -K' "
                    "-o run.hotline -- ./loop 0; await_work 2; " AWAIT_SAVES
                    "rank=$(cat working.* | head -n 1)\n"
                    "kill -KILL $(sed -n 's/^PPid://p' /proc/$rank/status) $rank\n"
                    "cli collect --wait; cli report run.hotline",
                    "killed with", "Least", "work");
}

static void
test_prove (void)
{
  if (!hl_test_needs_slurm_host () || !hl_test_needs_seal ())
    return;
  hl_assert_script ("mkdir project; mv loop project; cd project\n"
                    "cli prove --host there --slurm --against-command './loop 40000000' -- "
                    "./loop 1000000",
                    "Job ", "faster", "sealed turns");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/slurm/behind-ssh", test_behind_ssh);
  g_test_add_func ("/slurm/collect-later", test_collect_later);
  g_test_add_func ("/slurm/refused", test_refused);
  g_test_add_func ("/slurm/stop-in-queue", test_stop_in_queue);
  g_test_add_func ("/slurm/stop-ranks", test_stop_ranks);
  g_test_add_func ("/slurm/stop-leftovers", test_stop_leftovers);
  g_test_add_func ("/slurm/cancelled", test_cancelled);
  g_test_add_func ("/slurm/dead-rank", test_dead_rank);
  g_test_add_func ("/slurm/prove", test_prove);
  return g_test_run ();
}
