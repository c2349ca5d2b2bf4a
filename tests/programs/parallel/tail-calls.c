/* A program, and two libraries whose functions end in jumps. With -DRUNTIME it is a library like
 * MPI's, and with -DWRAPPER one that is built on that. Each call lasts a tenth of a second. */

#include <time.h>

void MPI_Barrier (void);
void MPI_Finalize (void);
void MPI_Allreduce (void);
void PMPI_Allreduce (void);
void mpi_allreduce_ (void);
void ompi_mpi_finalize (void);
void wrapper (void);

#if defined(RUNTIME)

static volatile int sink;

/* The work after the loop keeps the functions distinct, and on the stack. */
static inline __attribute__ ((always_inline)) void
spin (int mark)
{
  clock_t end = clock () + CLOCKS_PER_SEC / 10;

  while (clock () < end)
    sink = 0;
  sink = mark;
}

static __attribute__ ((noinline)) void
wait_namelessly (void)
{
  spin (1);
}

void
MPI_Barrier (void)
{
  wait_namelessly ();
}

__attribute__ ((noinline)) void
ompi_mpi_finalize (void)
{
  spin (2);
}

/* It does some of the work itself, so that it has frames of both kinds. */
void
MPI_Finalize (void)
{
  spin (3);
  ompi_mpi_finalize ();
}

__attribute__ ((noinline)) void
PMPI_Allreduce (void)
{
  spin (4);
}

void MPI_Allreduce (void) __attribute__ ((weak, alias ("PMPI_Allreduce")));

void
mpi_allreduce_ (void)
{
  PMPI_Allreduce ();
}

#elif defined(WRAPPER)

void
wrapper (void)
{
  ompi_mpi_finalize ();
}

#else

int
main (void)
{
  MPI_Barrier ();
  MPI_Allreduce ();
  mpi_allreduce_ ();
  wrapper ();
  MPI_Finalize ();
  return 0;
}

#endif
