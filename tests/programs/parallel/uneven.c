/* OpenMP or, with -DWITH_MPI, MPI, in which one of two workers keeps the other waiting.
 *
 * Usage: uneven loop|serial|critical */

#include <string.h>
#include <time.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define N_STEPS 20

static _Thread_local volatile unsigned sink;

static double
get_cpu_ms (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);
  return (double) time.tv_sec * 1e3 + (double) time.tv_nsec / 1e6;
}

#define DEFINE_WORK(name, step)                                                                    \
  static __attribute__ ((noinline)) void name (int length_ms)                                      \
  {                                                                                                \
    for (double until = get_cpu_ms () + length_ms; get_cpu_ms () < until;)                         \
      for (int i = 0; i < 50000; i++)                                                              \
        sink += (step);                                                                            \
  }

DEFINE_WORK (solve, 1)
DEFINE_WORK (prepare, 2)

int
main (int argc, char **argv)
{
  const char *mode = argc > 1 ? argv[1] : "";
  int is_serial = strcmp (mode, "serial") == 0, slow_ms = is_serial ? 5 : 40;
#ifdef WITH_MPI
  int rank, sum;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  for (int step = 0; step < N_STEPS; step++)
    {
      if (is_serial && rank == 1)
        prepare (40);
      solve (rank == 1 ? slow_ms : 5);
      MPI_Allreduce (&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* the reduction */
    }
  MPI_Finalize ();
#else
  for (int step = 0; step < N_STEPS; step++)
    {
      if (is_serial)
        prepare (40);
#pragma omp parallel for num_threads(2) /* the region */
      for (int i = 0; i < 2; i++)
        {
          if (strcmp (mode, "critical") == 0)
            {
#pragma omp critical
              prepare (20);
            }
          else
            solve (i == 1 ? slow_ms : 5);
          sink++;
        }
    }
#endif
  return 0;
}
