/* A program with a serial fraction of a quarter. It sleeps, so that it scales on any machine.
 *
 * It starts as many threads as its argument says, or else OMP_NUM_THREADS. */

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define SERIAL_US 100000
#define PARALLEL_US 300000
#define MAX_THREADS 64

static int n_threads;

static void
pass_time (int time_us)
{
  usleep (time_us);
}

static void
prepare (void)
{
  pass_time (SERIAL_US);
}

static void *
solve (void *unused)
{
  pass_time (PARALLEL_US / n_threads);
  return unused;
}

int
main (int argc, char **argv)
{
  const char *count = argc > 1 ? argv[1] : getenv ("OMP_NUM_THREADS");
  pthread_t threads[MAX_THREADS];

  n_threads = count ? (int) strtol (count, NULL, 10) : 1;
  if (n_threads < 1 || n_threads > MAX_THREADS)
    return 1;
  prepare ();
  for (int i = 0; i < n_threads; i++)
    pthread_create (&threads[i], NULL, solve, NULL);
  for (int i = 0; i < n_threads; i++)
    pthread_join (threads[i], NULL);
  return 0;
}
