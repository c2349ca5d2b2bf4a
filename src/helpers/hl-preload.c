/* Loaded into the user's program. The C library writes gmon.out only at exit(); this also has it
 * written when a signal or _exit() ends the program. It does nothing in one built without -pg.
 */

#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/gmon.h>
#include <sys/syscall.h>

#include "helpers/hotline.h"

#define MAX_SAVING_S 5

/* The process that started profiling. A child of vfork() shares its memory, and must not save. */
static pid_t owner;
static atomic_flag is_saved = ATOMIC_FLAG_INIT;
static void (*real_mcleanup) (void);

/* Replaces the function that writes gmon.out. The real one frees its tables, so it must not run
 * twice. A second signal, as from a launcher that passes on Ctrl+C, must not cut it short. */
void
_mcleanup (void)
{
  sigset_t held, before;

  sigemptyset (&held);
  sigaddset (&held, SIGINT);
  sigaddset (&held, SIGTERM);
  sigprocmask (SIG_BLOCK, &held, &before);
  if (real_mcleanup && !atomic_flag_test_and_set (&is_saved))
    real_mcleanup ();
  sigprocmask (SIG_SETMASK, &before, NULL);
}

/* Saving is not safe in a signal handler: at its end it may wait for a lock of malloc() that the
 * program holds. The alarm ends that wait. */
static void
save_before_death (void)
{
  if (getpid () != owner)
    return;
  signal (SIGALRM, SIG_DFL);
  alarm (MAX_SAVING_S);
  _mcleanup ();
}

static void
on_fatal_signal (int number)
{
  save_before_death ();
  signal (number, SIG_DFL);
  raise (number);
}

void
_exit (int status)
{
  save_before_death ();
  for (;;)
    syscall (SYS_exit_group, status);
}

/* Replaces the function with which a program built with -pg starts profiling. */
void
__monstartup (unsigned long low, unsigned long high) /* NOLINT(readability-inconsistent-*) */
{
  static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGILL,  SIGABRT,
                               SIGBUS, SIGFPE, SIGSEGV, SIGPIPE, SIGTERM };
  void (*start) (unsigned long, unsigned long) = dlsym (RTLD_NEXT, "__monstartup");
  struct sigaction action = { .sa_handler = on_fatal_signal };
  struct sigaction old;

  real_mcleanup = dlsym (RTLD_NEXT, "_mcleanup");
  owner = getpid ();
  start (low, high);
  if (getenv ("HOTLINE_START_PAUSED"))
    hotline_moncontrol_ (0);

  sigfillset (&action.sa_mask);
  sigdelset (&action.sa_mask, SIGALRM);
  for (unsigned i = 0; i < sizeof fatal / sizeof *fatal; i++)
    if (sigaction (fatal[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
      sigaction (fatal[i], &action, NULL);
}
