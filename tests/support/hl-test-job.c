/* Samples the job's schedule once in each tick. Alone, a rank's critical path is its own thread. */

#include "support/hl-test-job.h"

#include "model/hl-merge.h"

#define TICK_US 4000
#define START_US G_GINT64_CONSTANT (1700000000000000)

enum
{
  WALL,
  CPU,
  BLOCKED,
  SAMPLES,
  CRITICAL,
  N_VALUES,
};

/* `file` is NULL for a function of the MPI library. */
static HlId
add_frame (HlBuilder *builder, HlId parent, const char *name, const char *file, guint32 line)
{
  HlModule module = { .path = file ? "/project/job" : "/opt/mpi/lib/libmpi.so.40" };
  HlFunction function = { .name = name,
                          .module = hl_builder_intern_module (builder, &module),
                          .file = file ? hl_builder_intern_file (builder, file, -1) : HL_NONE };
  HlLocation location = { .function = hl_builder_intern_function (builder, &function, 0),
                          .file = function.file,
                          .line = line };

  return hl_builder_intern_stack (builder, parent, hl_builder_intern_location (builder, &location));
}

static void
add_sample (HlBuilder *builder,
            HlId stack,
            HlId thread,
            gint64 time_us,
            gint64 length_us,
            HlState state)
{
  HlId sample = hl_builder_add_sample (builder, stack, thread, time_us * 1000);
  gint64 length_ns = length_us * 1000;
  const gint64 running[N_VALUES] = {
    [WALL] = length_ns, [CPU] = length_ns, [SAMPLES] = 1, [CRITICAL] = length_ns
  };
  const gint64 idle[N_VALUES] = { [BLOCKED] = length_ns };

  hl_builder_set_sample_length (builder, sample, length_ns);
  hl_builder_set_sample_state (builder, sample, state);
  hl_builder_add_sample_values (builder, sample, state == HL_STATE_IDLE ? idle : running, N_VALUES);
}

HlProfile *
hl_test_make_rank (const HlTestJob *job, guint rank)
{
  static const char *const metrics[] = { "wall",    "cpu",      "blocked",
                                         "samples", "critical", "critical-guessed" };
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  HlThread facts = {
    .name = "job", .pid = 1000 + rank % 8, .tid = 1000 + rank % 8, .has_rank = TRUE, .rank = rank
  };
  HlId thread = hl_builder_intern_thread (builder, &facts);
  HlId working = add_frame (builder, HL_NONE, "main", "/project/main.c", 19);
  HlId solve = add_frame (builder, working, "solve", "/project/solve.c", 10);
  HlId load = add_frame (builder, working, "load", "/project/solve.c", 30);
  HlId mpi = add_frame (builder, add_frame (builder, HL_NONE, "main", "/project/main.c", 20),
                        "PMPI_Allreduce", NULL, 0);
  HlId spin = add_frame (builder, mpi, HL_UNKNOWN_FUNCTION, NULL, 0);
  gint64 step_us = job->slow_us + job->exchange_us, length_us = job->n_steps * step_us;
  gint64 first_us = g_test_rand_int_range (0, TICK_US),
         clock_us = g_test_rand_int_range (1, 1000000000);
  HlProfile *profile;

  hl_builder_set_format (builder, "sampler");
  hl_builder_set_recorded (builder, START_US + first_us);
  for (guint m = 0; m < G_N_ELEMENTS (metrics); m++)
    hl_builder_intern_metric (builder, metrics[m], NULL,
                              m == SAMPLES ? HL_UNIT_COUNT : HL_UNIT_NANOSECONDS);
  for (gint64 time_us = first_us + TICK_US; time_us < length_us; time_us += TICK_US)
    {
      /* Steps that are shorter than a tick are never quite in time with it. */
      gint64 offset_us =
          step_us < TICK_US ? g_test_rand_int_range (0, (int) step_us) : time_us % step_us;
      guint slow = (job->slow_rank + (job->takes_turns ? time_us / step_us : 0)) % job->n_ranks;
      HlId stack =
          rank == slow && offset_us < job->slow_us ? (job->is_serial ? load : solve) : spin;

      stack = offset_us < job->work_us ? solve : stack;
      add_sample (builder, stack, thread, clock_us + time_us - TICK_US, TICK_US,
                  stack == spin ? HL_STATE_MPI : HL_STATE_WORKING);
    }
  facts.tid += 100;
  add_sample (builder, add_frame (builder, HL_NONE, "progress_thread", NULL, 0),
              hl_builder_intern_thread (builder, &facts), clock_us + first_us, length_us - first_us,
              HL_STATE_IDLE);
  profile = hl_builder_finish (builder, NULL);
  g_assert_nonnull (profile);
  return profile;
}

HlProfile *
hl_test_make_job (const HlTestJob *job)
{
  g_autoptr (GPtrArray) ranks = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_profile_unref);
  g_autofree HlPart *parts = g_new0 (HlPart, job->n_ranks);
  HlProfile *profile;

  for (guint rank = 0; rank < job->n_ranks; rank++)
    {
      parts[rank] = (HlPart){ .name = "rank", .profile = hl_test_make_rank (job, rank) };
      g_ptr_array_add (ranks, parts[rank].profile);
    }
  profile = hl_merge_profiles (parts, job->n_ranks, NULL);
  g_assert_nonnull (profile);
  return profile;
}
