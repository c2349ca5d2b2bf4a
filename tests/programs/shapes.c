/* Programs of many shapes. Each spends its processor time in first(), in the way that gives the
 * shape its name, and in second(), which only computes.
 *
 * Usage: shapes NAME SECONDS [truth]
 *
 * SECONDS is roughly the processor time. The program prints the time for which it ran; and with
 * "truth", the shares of its processor time that the two functions took, by its own count. */

#define _GNU_SOURCE

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__ ((noipa))
#define BARRIER() __asm__ volatile("" ::: "memory")
#define N_WORKERS 8
#define PAGE_BYTES 4096

typedef struct
{
  const char *name;
  void (*round) (void);
  int round_us; /* roughly the processor time of a round */
} Shape;

/* It is shared with the children. */
static atomic_long *spent_ns;
static int is_counting;
static long steps_per_ms = 700000;
static volatile double sink;
static char block[64 << 10];

static long
get_ns (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

FRAME static void
compute (long us)
{
  double sum = 1;

  for (long i = us * steps_per_ms / 1000; i > 0; i--)
    sum = sum * 1.0000001 + 0.5;
  sink = sum;
}

#define COUNTED(name, index)                                                                       \
  FRAME static void name (void (*work) (long), long amount)                                        \
  {                                                                                                \
    long start_ns = is_counting ? get_ns (CLOCK_THREAD_CPUTIME_ID) : 0;                            \
                                                                                                   \
    work (amount);                                                                                 \
    if (is_counting)                                                                               \
      spent_ns[index] += get_ns (CLOCK_THREAD_CPUTIME_ID) - start_ns;                              \
    BARRIER ();                                                                                    \
  }

COUNTED (first, 0)
COUNTED (second, 1)

/* Kinds of work */

static void
make_calls (long n)
{
  while (n-- > 0)
    getppid ();
}

static void
ask_for_clock (long n)
{
  while (n-- > 0)
    clock ();
}

static void
read_blocks (long n)
{
  static int fd;

  if (fd == 0)
    fd = open ("/dev/zero", O_RDONLY);
  while (n-- > 0)
    if (read (fd, block, sizeof block) != sizeof block)
      exit (1);
}

static void
touch_pages (long n)
{
  char *pages =
      mmap (NULL, n * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  for (long i = 0; i < n; i++)
    pages[i * PAGE_BYTES] = 1;
  munmap (pages, n * PAGE_BYTES);
}

static void
ignore (int number)
{
}

static void *
run_task (void *us)
{
  first (compute, (long) us);
  return NULL;
}

static void *
run_other_task (void *us)
{
  second (compute, (long) us);
  return NULL;
}

static void
run_in_thread (long us)
{
  pthread_t thread;

  pthread_create (&thread, NULL, run_task, (void *) us); /* NOLINT(performance-no-int-to-ptr) */
  pthread_join (thread, NULL);
}

static void
run_in_child (long us)
{
  if (fork () == 0)
    {
      first (compute, us);
      _exit (0);
    }
  wait (NULL);
}

/* Rounds. Their lengths vary, as a real program's do. */

static long
about (long amount)
{
  return amount / 2 + random () % amount;
}

static void
steady (void)
{
  first (compute, about (7000));
  second (compute, about (3000));
}

static void
bursts (void)
{
  for (int i = 0; i < 100; i++)
    {
      usleep (500);
      first (compute, 40);
    }
  second (compute, about (1300));
}

static void
requests (void)
{
  first (compute, about (700));
  second (compute, about (300));
  usleep (1000);
}

/* It wakes on a beat, as a player or a control loop does, which may be that of the kernel's tick.
 */
static void
beats (void)
{
  const long period_ns = 4000000;
  long next_ns = (get_ns (CLOCK_MONOTONIC) / period_ns + 1) * period_ns;
  struct timespec next = { .tv_sec = next_ns / 1000000000, .tv_nsec = next_ns % 1000000000 };

  clock_nanosleep (CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
  first (compute, 1400);
  second (compute, 600);
}

static void
short_threads (void)
{
  for (int i = 0; i < 6; i++)
    run_in_thread (500);
  second (compute, about (1000));
}

static void
forks (void)
{
  for (int i = 0; i < 6; i++)
    run_in_child (600);
  second (compute, about (1000));
}

static void
signals (void)
{
  signal (SIGUSR1, ignore);
  for (int i = 0; i < 25; i++)
    {
      first (compute, 28);
      second (compute, 12);
      raise (SIGUSR1);
    }
}

static void
calls (void)
{
  first (make_calls, about (1000));
  second (compute, about (150));
}

static void
clock_calls (void)
{
  first (ask_for_clock, about (300));
  second (compute, about (150));
}

static void
large_reads (void)
{
  first (read_blocks, about (100));
  second (compute, about (150));
}

static void
page_faults (void)
{
  first (touch_pages, about (500));
  second (compute, about (500));
}

/* The workers block all signals, as those of many pools do. */
static void
crowd (void)
{
  pthread_t threads[N_WORKERS];
  sigset_t all;

  sigfillset (&all);
  pthread_sigmask (SIG_BLOCK, &all, NULL);
  for (int i = 0; i < N_WORKERS; i++)
    pthread_create (&threads[i], NULL, i < 6 ? run_task : run_other_task, (void *) 125000);
  for (int i = 0; i < N_WORKERS; i++)
    pthread_join (threads[i], NULL);
}

/* These are for measuring the slowdown. */

static void
call_each_4us (void)
{
  for (int i = 0; i < 250; i++)
    {
      first (make_calls, 1);
      second (compute, 4);
    }
}

static void
thread_each_150us (void)
{
  run_in_thread (150);
}

static void
fork_each_600us (void)
{
  run_in_child (450);
}

static const Shape shapes[] = {
  { .name = "steady", .round = steady, .round_us = 10000 },
  { .name = "bursts", .round = bursts, .round_us = 6000 },
  { .name = "requests", .round = requests, .round_us = 1000 },
  { .name = "beats", .round = beats, .round_us = 2000 },
  { .name = "short-threads", .round = short_threads, .round_us = 4000 },
  { .name = "forks", .round = forks, .round_us = 5500 },
  { .name = "signals", .round = signals, .round_us = 1000 },
  { .name = "calls", .round = calls, .round_us = 250 },
  { .name = "clock-calls", .round = clock_calls, .round_us = 250 },
  { .name = "large-reads", .round = large_reads, .round_us = 300 },
  { .name = "page-faults", .round = page_faults, .round_us = 1000 },
  { .name = "crowd", .round = crowd, .round_us = 1000000 },
  { .name = "call-each-4us", .round = call_each_4us, .round_us = 1000 },
  { .name = "thread-each-150us", .round = thread_each_150us, .round_us = 170 },
  { .name = "fork-each-600us", .round = fork_each_600us, .round_us = 600 },
};

static double
get_all_cpu_ns (void)
{
  struct rusage usage;

  getrusage (RUSAGE_CHILDREN, &usage);
  return (double) get_ns (CLOCK_PROCESS_CPUTIME_ID)
         + (double) (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e9
         + (double) (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e3;
}

int
main (int argc, char **argv)
{
  const char *pace = getenv ("STEPS_PER_MS");
  const Shape *shape = NULL;
  long start_ns = get_ns (CLOCK_MONOTONIC);

  for (size_t i = 0; argc > 2 && i < sizeof shapes / sizeof *shapes; i++)
    if (strcmp (argv[1], shapes[i].name) == 0)
      shape = &shapes[i];
  if (!shape)
    return 2;
  if (pace)
    steps_per_ms = strtol (pace, NULL, 10);
  is_counting = argc > 3;
  spent_ns = mmap (NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

  for (long left_us = (long) (strtod (argv[2], NULL) * 1e6); left_us > 0;
       left_us -= shape->round_us)
    shape->round ();

  printf ("%f", (double) (get_ns (CLOCK_MONOTONIC) - start_ns) / 1e9);
  if (is_counting)
    printf (" %f %f", (double) spent_ns[0] / get_all_cpu_ns (),
            (double) spent_ns[1] / get_all_cpu_ns ());
  printf ("\n");
  return 0;
}
