/* Usage: side-stacks MODE
 * Computes in work(), on a stack that is not the first of the process:
 *
 *   signal   in a handler on an alternate stack, once
 *   signals  the same, briefly, for signals that two functions raise in turn
 *   fiber    in a context of makecontext()
 *   leader   in a thread that outlives the first
 *   jit      under code that is made at run time, and named in a map for perf (x86-64 only)
 */

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define STACK_BYTES (256 << 10)
#define RUN_TICKS (CLOCKS_PER_SEC * 3 / 10)

static volatile unsigned long sink;

__attribute__ ((noinline)) static void
work_briefly (void)
{
  for (int i = 0; i < 1000000; i++)
    sink++;
}

__attribute__ ((noinline)) static void
work (void)
{
  clock_t end = clock () + RUN_TICKS;

  while (clock () < end)
    work_briefly ();
}

/* Each function counts after its call, so that it stays on the stack. */

static void
handle (int number)
{
  if (number == SIGUSR1)
    work ();
  else
    work_briefly ();
  sink++;
}

__attribute__ ((noinline)) static void
raise_for_work (void)
{
  raise (SIGUSR1);
  sink++;
}

__attribute__ ((noinline)) static void
raise_for_brief_work (void)
{
  raise (SIGUSR2);
  sink++;
}

__attribute__ ((noinline)) static void
raise_for_nothing (void)
{
  raise (SIGWINCH);
  sink++;
}

static void
run_fiber (void)
{
  work ();
  sink++;
}

static void *
run_thread (void *unused)
{
  run_fiber ();
  return NULL;
}

static void
use_fiber (void *stack)
{
  ucontext_t first, fiber;

  getcontext (&fiber);
  fiber.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_BYTES };
  fiber.uc_link = &first;
  makecontext (&fiber, run_fiber, 0);
  swapcontext (&first, &fiber);
}

static void
use_jit (void)
{
  /* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
  static const char code[] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";
  void *page = mmap (NULL, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  void (*call) (void (*) (void));
  char path[64];
  FILE *map;

  snprintf (path, sizeof path, "/tmp/perf-%d.map", getpid ());
  map = fopen (path, "w");
  fprintf (map, "%lx %zx made_at_run_time\n", (unsigned long) page, sizeof code);
  fclose (map);
  *(void **) &call = memcpy (page, code, sizeof code);
  call (work);
}

int
main (int argc, char **argv)
{
  struct sigaction action = { .sa_handler = handle, .sa_flags = SA_ONSTACK };
  static char stack[STACK_BYTES];
  pthread_t thread;

  sigaltstack (&(stack_t){ .ss_sp = stack, .ss_size = STACK_BYTES }, NULL);
  sigaction (SIGUSR1, &action, NULL);
  sigaction (SIGUSR2, &action, NULL);
  if (strcmp (argv[1], "signal") == 0)
    raise_for_work ();
  else if (strcmp (argv[1], "signals") == 0)
    while (clock () < 2 * RUN_TICKS)
      {
        raise_for_brief_work ();
        raise_for_nothing ();
      }
  else if (strcmp (argv[1], "fiber") == 0)
    use_fiber (stack);
  else if (strcmp (argv[1], "jit") == 0)
    use_jit ();
  else if (pthread_create (&thread, NULL, run_thread, NULL) == 0)
    pthread_exit (NULL);
  return 0;
}
