/* Threads that wait for each other in the common ways.
 *
 * Usage: teamwork MODE THREADS UNIT_US [sleep]
 *        teamwork FUNCTION UNITS UNIT_US [sleep]    one step for make, which prints its start and
 * end
 *
 * Work is counted in units of processor time or, with "sleep", of sleeping. The program times
 * itself, and prints a line "NAME PERCENT" for each function that it has an answer for. That is the
 * share of the critical path; or, in the modes with locks, of the time that threads waited for the
 * lock. */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MAX_THREADS 16
#define RUN_US 1500000
#define N_ANSWERS 3
#define QUEUE_LENGTH 2
#define APART __attribute__ ((noinline))

static int n_threads, n_rounds, sleeps;
static long unit_us;
static double answers[N_ANSWERS];
static _Thread_local volatile unsigned sink;

static double
read_clock (clockid_t clock)
{
  struct timespec time;

  clock_gettime (clock, &time);
  return (double) time.tv_sec * 1e6 + (double) time.tv_nsec / 1e3;
}

static double
now (void)
{
  return read_clock (CLOCK_MONOTONIC);
}

/* Each has its own loop, and does not end in a jump, so that it is the innermost of its stack. */
#define DEFINE_PART(name, step)                                                                    \
  static APART void name (double units)                                                            \
  {                                                                                                \
    double until = read_clock (CLOCK_THREAD_CPUTIME_ID) + units * (double) unit_us;                \
                                                                                                   \
    if (sleeps)                                                                                    \
      usleep ((useconds_t) (units * (double) unit_us));                                            \
    while (!sleeps && read_clock (CLOCK_THREAD_CPUTIME_ID) < until)                                \
      for (int i = 0; i < 20000; i++)                                                              \
        sink++;                                                                                    \
    sink += (step);                                                                                \
  }

DEFINE_PART (first, 1)
DEFINE_PART (second, 2)
DEFINE_PART (third, 3)

static void (*const parts[N_ANSWERS]) (double) = { first, second, third };

static void
run_threads (void *(*body) (void *), int n, void (*meanwhile) (void))
{
  static int numbers[MAX_THREADS];
  pthread_t threads[MAX_THREADS];

  for (int i = 0; i < n; i++)
    {
      numbers[i] = i;
      pthread_create (&threads[i], NULL, body, &numbers[i]);
    }
  if (meanwhile)
    meanwhile ();
  for (int i = 0; i < n; i++)
    pthread_join (threads[i], NULL);
}

/* Barriers: in each round, another thread does much in first() while the rest do little in
 * second(). Then thread 0 does third() alone. */

static pthread_barrier_t barrier;
static double arrivals[MAX_THREADS];

static void *
meet (void *data)
{
  int number = *(int *) data;

  for (int round = 0; round < n_rounds; round++)
    {
      int slow = round % n_threads, last = 0;
      double start = now ();

      parts[number == slow ? 0 : 1](number == slow ? 8 : 4.0 / (n_threads - 1));
      arrivals[number] = now ();
      pthread_barrier_wait (&barrier);
      if (number == 0)
        {
          for (int i = 0; i < n_threads; i++)
            last = arrivals[i] > arrivals[last] ? i : last;
          third (2);
          answers[last == slow ? 0 : 1] += arrivals[last] - start;
          answers[2] += now () - arrivals[last];
        }
      pthread_barrier_wait (&barrier);
    }
  return NULL;
}

static void
run_barriers (void)
{
  pthread_barrier_init (&barrier, NULL, n_threads);
  run_threads (meet, n_threads, NULL);
}

/* Counted items, for the next two modes. */

typedef struct
{
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  int length;
} Queue;

static Queue queues[MAX_THREADS];

static void
change_length (Queue *queue, int change, int limit)
{
  pthread_mutex_lock (&queue->mutex);
  while (queue->length + change < 0 || queue->length + change > limit)
    pthread_cond_wait (&queue->changed, &queue->mutex);
  queue->length += change;
  pthread_cond_broadcast (&queue->changed);
  pthread_mutex_unlock (&queue->mutex);
}

/* A pipeline, whose stage in the middle is the slow one, and so nearly all of the path. */

static void *
pass_on (void *data)
{
  int number = *(int *) data, slow = n_threads / 2;

  for (int item = 0; item < n_rounds; item++)
    {
      if (number > 0)
        change_length (&queues[number - 1], -1, QUEUE_LENGTH);
      parts[number == slow ? 0 : 1](number == slow ? 10 : 4.0 / (n_threads - 1));
      if (number + 1 < n_threads)
        change_length (&queues[number], 1, QUEUE_LENGTH);
    }
  return NULL;
}

static void
run_pipeline (void)
{
  run_threads (pass_on, n_threads, NULL);
  answers[0] = 10.0 * n_rounds;
  answers[1] = 4;
}

/* A pool: the main thread prepares a batch in first(), the workers do it in second(), and the main
 * thread sums it up in third(). */

#define N_BATCHES 10
#define TASKS_PER_WORKER 3

static void *
serve (void *data)
{
  for (int task = 0; task < N_BATCHES * TASKS_PER_WORKER; task++)
    {
      change_length (&queues[0], -1, MAX_THREADS * TASKS_PER_WORKER);
      second ((sleeps ? 2.0 : 4.0 / n_threads) * n_rounds / N_BATCHES);
      change_length (&queues[1], 1, MAX_THREADS * TASKS_PER_WORKER);
      /* Each worker keeps to its part of a batch, so that all of them end. */
      if (task % TASKS_PER_WORKER == TASKS_PER_WORKER - 1)
        change_length (&queues[2 + *(int *) data % (MAX_THREADS - 2)], -1, 1);
    }
  return NULL;
}

static void
hand_out (void)
{
  int n_tasks = n_threads * TASKS_PER_WORKER;

  for (int batch = 0; batch < N_BATCHES; batch++)
    {
      double start = now (), prepared, done;

      first (3.0 * n_rounds / N_BATCHES);
      prepared = now ();
      change_length (&queues[0], n_tasks, n_tasks);
      change_length (&queues[1], -n_tasks, n_tasks);
      done = now ();
      for (int i = 0; i < n_threads; i++)
        change_length (&queues[2 + i], 1, 1);
      third (1.0 * n_rounds / N_BATCHES);
      answers[0] += prepared - start;
      answers[1] += done - prepared;
      answers[2] += now () - done;
    }
}

static void
run_pool (void)
{
  run_threads (serve, n_threads, hand_out);
}

/* Locks: each thread holds one for long in first(), and briefly in second(). It does third()
 * without. A holder notes how long others have waited meanwhile. */

static pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER, inner = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t books;
static enum { MUTEX, RWLOCK, NESTED } locking;
static int n_waiting;
static double waited, counted_until;

/* Returns all the waiting so far. */
static double
count_waiters (int change)
{
  double time, so_far;

  pthread_spin_lock (&books);
  time = now ();
  waited += n_waiting * (time - counted_until);
  counted_until = time;
  n_waiting += change;
  so_far = waited;
  pthread_spin_unlock (&books);
  return so_far;
}

static APART void
hold (int part, double units)
{
  double before;

  count_waiters (1);
  if (locking == RWLOCK)
    pthread_rwlock_wrlock (&table);
  else
    pthread_mutex_lock (&inner);
  before = count_waiters (-1);
  parts[part](units);
  answers[part] += count_waiters (0) - before;
  if (locking == RWLOCK)
    pthread_rwlock_unlock (&table);
  else
    pthread_mutex_unlock (&inner);
}

/* With nested locks, all threads but the first take the outer one on their way to the inner. */
static void *
take_turns (void *data)
{
  int is_nested = locking == NESTED && *(int *) data > 0;

  for (int round = 0; round < 2 * n_rounds / n_threads; round++)
    for (int part = 0; part < 2; part++)
      {
        if (is_nested)
          pthread_mutex_lock (&outer);
        hold (part, part == 0 ? 3 : 1);
        if (is_nested)
          pthread_mutex_unlock (&outer);
        third (0.2 + round % 3 * 0.3);
      }
  return NULL;
}

static void
run_locks (const char *mode)
{
  pthread_spin_init (&books, PTHREAD_PROCESS_PRIVATE);
  if (strcmp (mode, "mutex") != 0)
    locking = strcmp (mode, "rwlock") == 0 ? RWLOCK : NESTED;
  run_threads (take_turns, n_threads, NULL);
}

/* A janitor: it wakes now and then, holds the lock while it sleeps, and is told to stop
 * at the end. The path is the main thread's first(), and its waits for the janitor. */

static volatile int is_done;

static void *
tidy (void *data)
{
  while (!is_done)
    {
      pthread_mutex_lock (&inner);
      usleep (4 * unit_us);
      pthread_mutex_unlock (&inner);
      usleep (12 * unit_us);
    }
  return NULL;
}

static void
work_beside_janitor (void)
{
  for (int round = 0; round < 8 * n_rounds; round++)
    {
      double start = now (), locked;

      pthread_mutex_lock (&inner);
      pthread_mutex_unlock (&inner);
      locked = now ();
      first (1);
      answers[0] += now () - locked;
      answers[1] += locked - start;
    }
  is_done = 1;
}

int
main (int argc, char **argv)
{
  const char *names[N_ANSWERS] = { "first", "second", "third" };
  double sum = 0;

  if (argc < 4)
    return 2;
  n_threads = (int) strtol (argv[2], NULL, 10);
  unit_us = strtol (argv[3], NULL, 10);
  sleeps = argc > 4;
  for (int i = 0; i < N_ANSWERS; i++)
    if (strcmp (argv[1], names[i]) == 0)
      {
        double start = now ();

        parts[i](strtod (argv[2], NULL));
        printf ("%s %.0f %.0f\n", names[i], start, now ());
        return 0;
      }
  if (n_threads < 2 || n_threads > MAX_THREADS - 2 || unit_us < 1)
    return 2;
  n_rounds = (int) (RUN_US / (10 * unit_us));
  for (int i = 0; i < MAX_THREADS; i++)
    queues[i] = (Queue){ .mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER };

  if (strcmp (argv[1], "barriers") == 0)
    run_barriers ();
  else if (strcmp (argv[1], "pipeline") == 0)
    run_pipeline ();
  else if (strcmp (argv[1], "pool") == 0)
    run_pool ();
  else if (strcmp (argv[1], "janitor") == 0)
    {
      names[1] = "tidy";
      run_threads (tidy, 1, work_beside_janitor);
    }
  else
    run_locks (argv[1]);

  for (int i = 0; i < N_ANSWERS; i++)
    sum += answers[i];
  for (int i = 0; i < N_ANSWERS; i++)
    printf ("%s %.0f\n", names[i], 100 * answers[i] / sum);
  return 0;
}
