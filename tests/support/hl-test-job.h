/* Makes up the profiles of an MPI job, as the sampler would record each rank. */

#pragma once

#include "support/hl-test.h"

G_BEGIN_DECLS

/* In each step, a rank computes in "solve" at solve.c:10, and then waits in MPI_Allreduce from
 * main.c:20 until the slowest has done so too. */
typedef struct
{
  guint n_ranks, n_steps;
  gint64 work_us;     /* of each rank but the slow one */
  gint64 slow_us;     /* the same as that, if none is slow */
  gint64 exchange_us; /* that all ranks then spend in MPI */
  guint slow_rank;
  gboolean takes_turns; /* each step has the next rank as its slow one */
  gboolean is_serial;   /* the slow rank does its further work in "load" */
} HlTestJob;

/* Each rank's clock and ticks are its own, and are taken from the test's random numbers. */
HlProfile *hl_test_make_rank (const HlTestJob *job, guint rank);
/* All ranks, merged. */
HlProfile *hl_test_make_job (const HlTestJob *job);

G_END_DECLS
