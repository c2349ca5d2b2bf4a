/* Gives the sampler's timesheet threads whose every moment is known, and checks the critical path
 * and the holders that it finds. */

#include "sampler/hl-test-sampling.h"

#include "sampler/waits/hl-timesheet.h"

#define ORIGIN_NS (1000 * MS)
#define TICK_NS (4 * MS)
#define MAX_THREADS 8
#define FIRST_TID 100

typedef struct
{
  HlId stack;
  HlThreadSpan span;
} Entry;

typedef struct
{
  HlLife life;
  GArray *entries, *holds;
} Thread;

typedef struct
{
  HlBuilder *builder;
  GArray *pauses;
  guint n_threads;
  Thread threads[MAX_THREADS];
} Scene;

static Scene
begin_scene (void)
{
  return (Scene){ .builder = hl_builder_new (),
                  .pauses = g_array_new (FALSE, FALSE, sizeof (HlPause)) };
}

/* `creator` may be NULL. */
static Thread *
start (Scene *scene, const Thread *creator, gboolean is_process, gint64 born_ms)
{
  Thread *thread = &scene->threads[scene->n_threads];
  gint64 tid = FIRST_TID + scene->n_threads++;

  *thread = (Thread){
    .life = { .facts = { .pid = is_process ? tid : creator->life.facts.pid, .tid = tid },
              .creator = creator ? (HlId) (creator - scene->threads) : HL_NONE,
              .born_ns = ORIGIN_NS + born_ms * MS,
              .end_ns = ORIGIN_NS + born_ms * MS },
    .entries = g_array_new (FALSE, FALSE, sizeof (Entry)),
    .holds = g_array_new (FALSE, FALSE, sizeof (HlHold)),
  };
  return thread;
}

static void
add_span (Scene *scene, Thread *thread, const char *function, HlThreadSpan span)
{
  Entry entry = { .span = span };

  entry.stack = hl_builder_intern_stack (
      scene->builder, HL_NONE, hl_builder_intern_named_location (scene->builder, function, -1));
  entry.span.start_ns = thread->life.end_ns;
  entry.span.spent_ns = entry.span.shared_ns = span.length_ns;
  thread->life.end_ns += span.length_ns;
  g_array_append_val (thread->entries, entry);
}

static void
work_holding (Scene *scene, Thread *thread, const char *function, gint64 length_ms, guint64 locks)
{
  for (gint64 left_ns = length_ms * MS; left_ns > 0; left_ns -= TICK_NS)
    add_span (
        scene, thread, function,
        (HlThreadSpan){ .length_ns = MIN (left_ns, TICK_NS), .n_samples = 1, .held_locks = locks });
}

static void
work (Scene *scene, Thread *thread, const char *function, gint64 length_ms)
{
  work_holding (scene, thread, function, length_ms, 0);
}

static void
wait_in (Scene *scene,
         Thread *thread,
         const char *function,
         gint64 length_ms,
         HlWaitCall call,
         gint64 n_sleeps)
{
  if (length_ms > 0)
    add_span (scene, thread, function,
              (HlThreadSpan){ .kind = HL_SPAN_BLOCKED,
                              .length_ns = length_ms * MS,
                              .call = call,
                              .n_sleeps = n_sleeps });
}

static void
wait_for (Scene *scene, Thread *thread, HlState state, gint64 length_ms)
{
  wait_in (scene, thread, "waiting", length_ms, (HlWaitCall){ .state = state }, 1);
}

static void
join (Scene *scene, Thread *thread, const Thread *other)
{
  HlWaitCall call = { .state = HL_STATE_CHILD,
                      .awaited_tid = (int) other->life.facts.tid,
                      .address = 8 };

  wait_in (scene, thread, "joining", (other->life.end_ns - thread->life.end_ns) / MS, call, 1);
}

static void
wait_for_lock (Scene *scene,
               Thread *thread,
               gint64 length_ms,
               const Thread *holder,
               gboolean is_blocked)
{
  HlHold hold = { .kind = is_blocked ? HL_HOLD_BLOCKED : HL_HOLD_RUNNING,
                  .holder_tid = (int) holder->life.facts.tid,
                  .bit = 1,
                  .since_ns = thread->life.end_ns,
                  .seen_ns = thread->life.end_ns + MS,
                  .holder_seen_ns = thread->life.end_ns + MS };

  g_array_append_val (thread->holds, hold);
  wait_for (scene, thread, HL_STATE_BARE_LOCK, length_ms);
}

/* The run ends with the first thread. */
static HlProfile *
finish (Scene *scene)
{
  g_autoptr (HlBuilder) builder = scene->builder;
  g_autoptr (HlTimesheet) timesheet = hl_timesheet_new (builder);
  HlProfile *profile;

  for (guint t = 0; t < scene->n_threads; t++)
    hl_timesheet_add_thread (timesheet, &scene->threads[t].life, scene->threads[t].holds);
  for (guint t = 0; t < scene->n_threads; t++)
    for (guint i = 0; i < scene->threads[t].entries->len; i++)
      {
        const Entry *entry = &g_array_index (scene->threads[t].entries, Entry, i);

        hl_timesheet_add_span (timesheet, t, entry->stack, &entry->span);
      }
  hl_timesheet_finish (timesheet, 0, ORIGIN_NS, scene->pauses);
  for (guint t = 0; t < scene->n_threads; t++)
    {
      g_array_unref (scene->threads[t].entries);
      g_array_unref (scene->threads[t].holds);
    }
  g_array_unref (scene->pauses);
  profile = hl_builder_finish (builder, NULL);
  g_assert_nonnull (profile);
  return profile;
}

/* A sample stands for the time on both sides of it, which shifts half a tick at each change. */
#define assert_path(profile, function, length_ms, n_changes)                                       \
  g_assert_cmpfloat_with_epsilon (get_total (profile, "critical", function), (length_ms) *MS,      \
                                  (n_changes) *TICK_NS / 2.0 + 1)

/* The time for which each wait for a lock had a holder with this function. */
static gint64
sum_held_ns (const HlProfile *profile, const char *function)
{
  gint64 held_ns = 0;

  for (HlId i = 0; i < profile->n_samples; i++)
    {
      HlId holder = hl_profile_get_sample_holder (profile, i);

      if (holder != HL_NONE
          && g_str_equal (profile->functions[hl_profile_get_stack_function (profile, holder)].name,
                          function))
        held_ns += profile->sample_length_ns[i];
    }
  return held_ns;
}

/* In each round some thread is slowest, and then the first works alone. */
static void
test_random_barriers (void)
{
  for (guint attempt = 0; attempt < 30; attempt++)
    {
      Scene scene = begin_scene ();
      guint n_threads = g_test_rand_int_range (2, MAX_THREADS + 1), n_rounds = 10;
      g_autoptr (HlProfile) profile = NULL;
      gint64 slow_ms = 0, alone_ms = 0;

      for (guint t = 0; t < n_threads; t++)
        start (&scene, t > 0 ? scene.threads : NULL, t == 0, 0);
      for (guint round = 0; round < n_rounds; round++)
        {
          guint slow = g_test_rand_int_range (0, (int) n_threads);
          gint64 length_ms = g_test_rand_int_range (40, 100),
                 serial_ms = g_test_rand_int_range (10, 40);

          for (guint t = 0; t < n_threads; t++)
            {
              gint64 own_ms =
                  t == slow ? length_ms : g_test_rand_int_range (1, (int) length_ms - 10);

              work (&scene, &scene.threads[t], t == slow ? "slow" : "quick", own_ms);
              wait_for (&scene, &scene.threads[t], HL_STATE_BARRIER, length_ms - own_ms);
              wait_for (&scene, &scene.threads[t], HL_STATE_BARRIER, t > 0 ? serial_ms : 0);
            }
          work (&scene, scene.threads, "alone", serial_ms);
          slow_ms += length_ms;
          alone_ms += serial_ms;
        }
      profile = finish (&scene);
      assert_path (profile, NULL, slow_ms + alone_ms, 0);
      assert_path (profile, "slow", slow_ms, 2 * n_rounds);
      assert_path (profile, "alone", alone_ms, 2 * n_rounds);
      assert_path (profile, "quick", 0, n_rounds);
    }
}

/* Whatever the threads do, the path is as long as the run, and no part exceeds it. */
static void
test_random_threads (void)
{
  for (guint attempt = 0; attempt < 300; attempt++)
    {
      Scene scene = begin_scene ();
      guint n_threads = g_test_rand_int_range (1, MAX_THREADS + 1);
      g_autoptr (HlProfile) profile = NULL;
      gint64 length_ns;

      for (guint t = 0; t < n_threads; t++)
        {
          const Thread *creator = t > 0 ? &scene.threads[g_test_rand_int_range (0, (int) t)] : NULL;
          gint64 born_ms =
              creator ? (creator->life.born_ns - ORIGIN_NS) / MS + g_test_rand_int_range (0, 9) : 0;
          Thread *thread = start (&scene, creator, t == 0 || g_test_rand_bit (), born_ms);

          work (&scene, thread, "start", 10);
          for (int n = g_test_rand_int_range (0, 20); n > 0; n--)
            {
              HlWaitCall call = { .state = g_test_rand_int_range (HL_STATE_BARE_LOCK, HL_N_STATES),
                                  .may_have_peer = g_test_rand_bit (),
                                  .awaited_tid =
                                      FIRST_TID + g_test_rand_int_range (0, MAX_THREADS) };

              work_holding (&scene, thread, "work", g_test_rand_int_range (0, 12),
                            g_test_rand_bit ());
              if (call.state == HL_STATE_BARE_LOCK)
                wait_for_lock (&scene, thread, g_test_rand_int_range (2, 30),
                               &scene.threads[g_test_rand_int_range (0, (int) t + 1)],
                               g_test_rand_bit ());
              else
                wait_in (&scene, thread, "waiting", g_test_rand_int_range (1, 40), call,
                         g_test_rand_int_range (1, 4));
            }
        }
      length_ns = scene.threads[0].life.end_ns - ORIGIN_NS;
      profile = finish (&scene);
      g_assert_cmpint (get_total (profile, "critical", NULL), ==, length_ns);
      for (guint m = hl_profile_find_metric (profile, "critical") + 1; m < profile->n_metrics; m++)
        g_assert_cmpint (get_total (profile, profile->metrics[m].name, NULL), <=, length_ns);
    }
}

/* The holder stands in for the wait alone: its long sleep before that is off the path. So is all of
 * its life, though it is joined at the end. */
static void
test_janitor (void)
{
  Scene scene = begin_scene ();
  Thread *main_thread = start (&scene, NULL, TRUE, 0);
  Thread *janitor = start (&scene, main_thread, FALSE, 0);
  const HlWaitCall sleep = { .state = HL_STATE_SLEEP };
  g_autoptr (HlProfile) profile = NULL;

  for (guint round = 0; round < 5; round++)
    {
      wait_in (&scene, janitor, "dozing", 80, sleep, 1);
      wait_in (&scene, janitor, "flushing", 20, sleep, 1);
      wait_in (&scene, main_thread, "reading", 80, (HlWaitCall){ .state = HL_STATE_IO }, 1);
      wait_for_lock (&scene, main_thread, 20, janitor, TRUE);
    }
  wait_in (&scene, janitor, "dozing", 80, sleep, 1);
  join (&scene, main_thread, janitor);
  profile = finish (&scene);
  assert_path (profile, "reading", 400, 0);
  assert_path (profile, "flushing", 100, 0);
  assert_path (profile, "dozing", 80, 0);
  g_assert_cmpint (get_total (profile, "critical-locked", "flushing"), ==, 100 * MS);
  g_assert_cmpint (sum_held_ns (profile, "flushing"), ==, 100 * MS);
}

/* A thread that works, or waits for input, until it is told to stop is not what the run waits for.
 */
static void
test_told_to_stop (void)
{
  for (guint works = 0; works < 2; works++)
    {
      Scene scene = begin_scene ();
      Thread *main_thread = start (&scene, NULL, TRUE, 0);
      Thread *other = start (&scene, main_thread, FALSE, 0);
      g_autoptr (HlProfile) profile = NULL;

      work (&scene, main_thread, "solve", 1000);
      if (works)
        work (&scene, other, "background", 1016);
      else
        wait_in (&scene, other, "background", 1016,
                 (HlWaitCall){ .state = HL_STATE_IO, .may_have_peer = TRUE }, 1);
      join (&scene, main_thread, other);
      profile = finish (&scene);
      assert_path (profile, "solve", 1000, 0);
      /* Only a thread that works may have been in a race. */
      g_assert_cmpint (hl_profile_find_metric (profile, "critical-guessed") != HL_NONE, ==, works);
    }
}

/* The first thread waits for the second, which waits for the third. That one's samples outside the
 * lock are no holders. */
static void
test_nested_locks (void)
{
  Scene scene = begin_scene ();
  Thread *first = start (&scene, NULL, TRUE, 0);
  Thread *second = start (&scene, first, FALSE, 0), *third = start (&scene, first, FALSE, 0);
  g_autoptr (HlProfile) profile = NULL;

  wait_for_lock (&scene, first, 200, second, TRUE);
  wait_for_lock (&scene, second, 200, third, FALSE);
  for (guint i = 0; i < 25; i++)
    {
      work_holding (&scene, third, "inside", 4, 1);
      work (&scene, third, "outside", 4);
    }
  profile = finish (&scene);
  assert_path (profile, "inside", 200, 0);
  g_assert_cmpint (sum_held_ns (profile, "waiting"), ==, 200 * MS);
  g_assert_cmpint (sum_held_ns (profile, "inside"), ==, 200 * MS);
}

/* Three threads take turns at a lock that names no holder, and also work outside it. */
static void
test_bare_lock (void)
{
  Scene scene = begin_scene ();
  g_autoptr (HlProfile) profile = NULL;

  for (gint64 t = 0; t < 3; t++)
    {
      Thread *thread = start (&scene, t > 0 ? scene.threads : NULL, t == 0, 40 * t);

      for (guint round = 0; round < 10; round++)
        {
          work (&scene, thread, "inside", 40);
          work (&scene, thread, "outside", 60);
          wait_for (&scene, thread, HL_STATE_BARE_LOCK, 20);
        }
    }
  profile = finish (&scene);
  g_assert_cmpint (sum_held_ns (profile, "inside"), >, 500 * MS);
  g_assert_cmpint (sum_held_ns (profile, "outside"), <, 50 * MS);
  g_assert_cmpint (get_total (profile, "critical-guessed", "inside"), >, 150 * MS);
}

/* As make does: one long wait, in which one child follows another, beside a short one. */
static void
test_children (void)
{
  Scene scene = begin_scene ();
  Thread *parent = start (&scene, NULL, TRUE, 0);
  g_autoptr (HlProfile) profile = NULL;

  wait_in (&scene, parent, "reaping", 500, (HlWaitCall){ .state = HL_STATE_CHILD }, 3);
  work (&scene, start (&scene, parent, TRUE, 0), "compile", 300);
  work (&scene, start (&scene, parent, TRUE, 0), "document", 200);
  work (&scene, start (&scene, parent, TRUE, 300), "link", 200);
  profile = finish (&scene);
  assert_path (profile, "compile", 300, 0);
  assert_path (profile, "link", 200, 0);
}

/* A thread that polls for another's end waits for that work. One that reads a file does not. */
static void
test_sleep_and_input (void)
{
  for (guint polls = 0; polls < 2; polls++)
    {
      Scene scene = begin_scene ();
      Thread *main_thread = start (&scene, NULL, TRUE, 0);
      g_autoptr (HlProfile) profile = NULL;

      wait_in (&scene, main_thread, "blocked", 500,
               (HlWaitCall){ .state = polls ? HL_STATE_SLEEP : HL_STATE_IO }, 10);
      work (&scene, start (&scene, main_thread, FALSE, 0), "work", 460);
      profile = finish (&scene);
      assert_path (profile, "work", polls ? 460 : 0, 5);
    }
}

static void
test_pause (void)
{
  Scene scene = begin_scene ();
  Thread *thread = start (&scene, NULL, TRUE, 0);
  HlPause pause = { .start_ns = ORIGIN_NS + 100 * MS, .end_ns = ORIGIN_NS + 900 * MS };
  g_autoptr (HlProfile) profile = NULL;

  work (&scene, thread, "before", 100);
  thread->life.end_ns = pause.end_ns;
  work (&scene, thread, "after", 40);
  g_array_append_val (scene.pauses, pause);
  profile = finish (&scene);
  assert_path (profile, "before", 100, 0);
  assert_path (profile, "after", 40, 0);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/critical-path/random-barriers", test_random_barriers);
  g_test_add_func ("/critical-path/random-threads", test_random_threads);
  g_test_add_func ("/critical-path/janitor", test_janitor);
  g_test_add_func ("/critical-path/told-to-stop", test_told_to_stop);
  g_test_add_func ("/critical-path/nested-locks", test_nested_locks);
  g_test_add_func ("/critical-path/bare-lock", test_bare_lock);
  g_test_add_func ("/critical-path/children", test_children);
  g_test_add_func ("/critical-path/sleep-and-input", test_sleep_and_input);
  g_test_add_func ("/critical-path/pause", test_pause);
  return g_test_run ();
}
