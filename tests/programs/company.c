/* Programs whose threads and processes are easy to take for something that they are not. The first
 * argument picks one. */

#define _GNU_SOURCE

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__ ((noipa))
#define BARRIER() __asm__ volatile("" ::: "memory")

FRAME static void
burn (long ms)
{
  for (clock_t end = clock () + ms * (CLOCKS_PER_SEC / 1000); clock () < end;)
    for (volatile int i = 0; i < 200000; i++)
      ;
}

static pthread_t
start (void *(*function) (void *) )
{
  pthread_t thread;

  pthread_create (&thread, NULL, function, NULL);
  return thread;
}

FRAME static void *
work (void *unused)
{
  burn (300);
  BARRIER ();
  return unused;
}

static void *
return_at_once (void *unused)
{
  return unused;
}

/* A server, and the threads of its allocator, its logger and its cache */

FRAME static void *
tidy_up (void *unused)
{
  pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t never = PTHREAD_COND_INITIALIZER;

  pthread_mutex_lock (&lock);
  for (;;)
    pthread_cond_timedwait (&never, &lock, &(struct timespec){ .tv_sec = time (NULL) + 100 });
  return unused;
}

FRAME static void *
flush_log (void *unused)
{
  while (sleep (100) == 0)
    ;
  return unused;
}

FRAME static void *
evict (void *unused)
{
  do
    burn (10);
  while (usleep (400000) == 0);
  return unused;
}

FRAME static void
await_client (void)
{
  poll (NULL, 0, 700);
  BARRIER ();
}

static void
serve (void)
{
  start (tidy_up);
  start (flush_log);
  burn (50);
  start (evict);
  await_client ();
}

/* Works a little whenever a wait times out, until the file is there. */
static int
tick (const char *path)
{
  int fd = epoll_create1 (0);

  while (access (path, F_OK) != 0)
    {
      if (epoll_wait (fd, &(struct epoll_event){ 0 }, 1, 100) != 0)
        return 1;
      burn (5);
    }
  return 0;
}

/* Daemons */

static void
become_daemon (void)
{
  if (fork () != 0)
    exit (0);
  setsid ();
  if (fork () != 0)
    exit (0);
}

/* The helper lives until the file is there. */
static void
leave_helper (const char *path)
{
  if (fork () == 0)
    {
      setsid ();
      while (access (path, F_OK) != 0)
        usleep (10000);
      _exit (0);
    }
  work (NULL);
}

/* Threads that cannot have a timer, or whose timer cannot be heard */

static void
forbid_timers (void)
{
  struct sock_filter code[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_timer_create, 0, 1),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog program = { .len = sizeof code / sizeof *code, .filter = code };

  if (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0
      || prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
    exit (1);
}

static void
block_every_signal (void)
{
  unsigned long all = -1UL;

  syscall (SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
}

/* Exits with the number of timers that are left after many threads, in tens. */
static int
count_timers (void)
{
  char line[100];
  int n = 0;
  FILE *timers;

  for (int i = 0; i < 2000; i++)
    pthread_join (start (return_at_once), NULL);
  timers = fopen ("/proc/self/timers", "r");
  while (timers && fgets (line, sizeof line, timers))
    n += strncmp (line, "ID:", 3) == 0;
  return n / 10;
}

static void
gather_crowd (void)
{
  for (int i = 0; i < 600; i++)
    start (flush_log);
  usleep (100000);
  work (NULL);
}

/* Freeing the children's memory takes most of the time. */
static void
outlive_large_children (void)
{
  const size_t size = 128 << 20;
  char *memory = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  madvise (memory, size, MADV_NOHUGEPAGE);
  memset (memory, 1, size);
  for (int i = 0; i < 200; i++)
    if (fork () == 0)
      _exit (0);
    else
      wait (NULL);
}

/* The C library has signals of its own, like the sampler's: to cancel a thread, to run the function
 * of a timer, and to change the user of all threads. */

static volatile sig_atomic_t n_rings;

static void
ring (union sigval unused)
{
  n_rings++;
  burn (30);
}

static int
share_the_signal (void)
{
  struct sigevent event = { .sigev_notify = SIGEV_THREAD, .sigev_notify_function = ring };
  pthread_t sleeper = start (flush_log);
  void *result;
  timer_t timer;

  burn (30);
  pthread_cancel (sleeper);
  pthread_join (sleeper, &result);
  timer_create (CLOCK_MONOTONIC, &event, &timer);
  timer_settime (timer, 0, &(struct itimerspec){ .it_value.tv_nsec = 1000000 }, NULL);
  if (setuid (getuid ()) != 0)
    return 1;
  work (NULL);
  while (n_rings == 0)
    usleep (1000);
  return result != PTHREAD_CANCELED || n_rings != 1;
}

int
main (int argc, char **argv)
{
  const char *mode = argc > 1 ? argv[1] : "";

  if (strcmp (mode, "server") == 0)
    serve ();
  else if (strcmp (mode, "ticker") == 0)
    return tick (argv[2]);
  else if (strcmp (mode, "crowd") == 0)
    gather_crowd ();
  else if (strcmp (mode, "heir") == 0)
    outlive_large_children ();
  else if (strcmp (mode, "daemon") == 0)
    {
      become_daemon ();
      work (NULL);
      return 7;
    }
  else if (strcmp (mode, "helper") == 0)
    leave_helper (argv[2]);
  else if (strcmp (mode, "filtered") == 0)
    {
      forbid_timers ();
      pthread_join (start (work), NULL);
    }
  else if (strcmp (mode, "deaf") == 0)
    {
      block_every_signal ();
      work (NULL);
      work (NULL);
    }
  else if (strcmp (mode, "timers") == 0)
    return count_timers ();
  else if (strcmp (mode, "signal") == 0)
    return share_the_signal ();
  return 0;
}
