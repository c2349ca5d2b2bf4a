/* Does the same work in each way that a process can begin or end. */

#include <hotline.h>
#include <spawn.h>
#include <sys/wait.h>

#define WORK(name)                                                                                 \
  __attribute__ ((noipa)) static void name (void)                                                  \
  {                                                                                                \
    for (int i = 0; i < 100; i++)                                                                  \
      block = malloc (20000);                                                                      \
  }

extern char **environ;
static void *volatile block;

/* The blocks are meant to leak, so a build with AddressSanitizer must not report them. */
const char *__asan_default_options (void);

const char *
__asan_default_options (void)
{
  return "detect_leaks=0";
}

WORK (before_fork)
WORK (in_child)
WORK (before_spawn)
WORK (before_exec)
WORK (after_exec)

__attribute__ ((noipa)) static void
resume (void)
{
  hotline_resume ();
}

static void
run_child (void)
{
  if (fork () == 0)
    {
      resume ();
      in_child ();
      exit (0);
    }
  wait (NULL);
}

int
main (int argc, char **argv)
{
  const char *mode = argc > 1 ? argv[1] : "";
  char *missing[] = { "/no/such/program", NULL };
  pid_t pid;

  if (strcmp (mode, "alone") == 0 || strcmp (mode, "again") == 0)
    {
      after_exec ();
      if (strcmp (mode, "again") == 0)
        run_child ();
      return 0;
    }

  before_fork ();
  if (strcmp (mode, "paused") == 0)
    hotline_pause ();
  run_child ();
  resume ();
  before_spawn ();
  posix_spawn (&pid, missing[0], NULL, NULL, missing, environ);
  wait (NULL);
  before_exec ();
  if (strcmp (mode, "exec") == 0)
    execl (argv[0], argv[0], "again", NULL);
  return 0;
}
