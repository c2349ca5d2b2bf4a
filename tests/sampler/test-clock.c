/* Checks the clock for processor time: its parts on made-up figures, and the whole on programs of
 * many shapes. Their bounds are wide enough for chance on a busy machine, and far from what a clock
 * of the time of day gives; tests/bench/shapes has the narrow ones. */

#include "sampler/hl-test-sampling.h"

#include "sampler/clock/hl-beat.h"
#include "sampler/clock/hl-scales.h"

#define TICK_NS (4 * MS)

/* Whatever the stretches are, their samples and what is unplaced add up to the time that was run.
 */
static void
test_scales_add_up (void)
{
  static const char *const programs[] = { NULL, "a", "b" };
  g_autoptr (GRand) random = g_rand_new_with_seed (15);

  for (guint trial = 0; trial < 300; trial++)
    {
      HlStretch stretches[40];
      guint n = g_rand_int_range (random, 1, G_N_ELEMENTS (stretches));
      g_autofree HlScale *scales = NULL;
      double ran_ns = 0, shown_ns = 0;

      for (guint i = 0; i < n; i++)
        stretches[i] = (HlStretch){
          .program = programs[g_rand_int_range (random, 0, G_N_ELEMENTS (programs))],
          .previous = i > 0 && hl_stretch_is_full (&stretches[i - 1]) ? i - 1 : HL_NONE,
          .ran_ns = g_rand_int_range (random, 1, 1 << g_rand_int_range (random, 10, 29)),
          .sampled_ns =
              g_rand_int_range (random, 0, 1 << g_rand_int_range (random, 0, 6)) * TICK_NS,
        };
      scales = hl_scales_compute (stretches, n);
      for (guint i = 0; i < n; i++)
        {
          ran_ns += stretches[i].ran_ns;
          shown_ns += stretches[i].sampled_ns * scales[i].factor + scales[i].unplaced_ns;
        }
      g_assert_cmpfloat_with_epsilon (shown_ns, ran_ns, n + 1);
    }
}

/* Short threads lend each other their samples, but not to another program; and one sample does not
 * carry a second. */
static void
test_scales_keep_apart (void)
{
  const char *a = "a", *b = "b";
  const HlStretch stretches[] = {
    { .program = a, .previous = HL_NONE, .ran_ns = 3 * MS },
    { .program = a, .previous = HL_NONE, .ran_ns = 3 * MS, .sampled_ns = TICK_NS },
    { .program = b, .previous = HL_NONE, .ran_ns = 3 * MS },
    { .program = a, .previous = HL_NONE, .ran_ns = 1000 * MS, .sampled_ns = TICK_NS },
  };
  g_autofree HlScale *scales = hl_scales_compute (stretches, G_N_ELEMENTS (stretches));

  g_assert_cmpfloat_with_epsilon (scales[1].factor, 1.5, 1e-9);
  g_assert_cmpint (scales[0].unplaced_ns + scales[1].unplaced_ns, ==, 0);
  g_assert_cmpint (scales[2].unplaced_ns, ==, 3 * MS);
  g_assert_cmpint (scales[3].unplaced_ns, >, 950 * MS);
}

/* Looks for ten seconds at a thread that runs for the first `busy_ns` of each period. */
static gboolean
finds_beat (GRand *random, gint64 period_ns, gint64 busy_ns)
{
  HlBeat beat = { 0 };

  for (gint64 now_ns = 0; now_ns < 10000 * MS;
       now_ns += g_rand_int_range (random, 2500000, 7500000))
    {
      HlPhase phase = hl_phase_at (now_ns, TICK_NS);

      if (hl_beat_add_look (&beat, &phase, now_ns % period_ns < busy_ns))
        return TRUE;
    }
  return FALSE;
}

static void
test_beats (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (15);

  g_assert_true (finds_beat (random, MS, MS / 4));
  g_assert_true (finds_beat (random, 4 * MS, 2 * MS));
  g_assert_true (finds_beat (random, 5 * MS / 2, MS / 5));
  g_assert_true (finds_beat (random, 10 * MS, MS));
  g_assert_true (finds_beat (random, 100 * MS, 2 * MS));
  g_assert_false (finds_beat (random, 4 * MS, 4 * MS));
  g_assert_false (finds_beat (random, 4 * MS, 0));
  for (guint i = 0; i < 10; i++)
    g_assert_false (finds_beat (random, 1237131 + i * 100003, MS / 2));
}

/* In each of these shapes, first() has about seven tenths of the time. */
static void
test_shape (gconstpointer shape)
{
  g_autofree char *arguments = g_strconcat (shape, " 1", NULL);
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("shapes.c", "-O2");
  result = record ("./w", arguments);
  g_assert_cmpfloat (get_share (result->profile, "cpu", "first"), >, 0.35);
  g_assert_cmpfloat (get_share (result->profile, "cpu", "first"), <, 0.92);
  g_assert_cmpfloat (get_share (result->profile, "cpu", "ignore"), <, 0.05);
}

/* The program runs for a fifth of a second by its own clock. */
static void
test_short_run (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("workloads.c", "-O2");
  result = record ("./w", "leak");
  g_assert_cmpint (get_total (result->profile, "samples", "heavy"), >=, 15);
  g_assert_cmpfloat_with_epsilon (get_total (result->profile, "cpu", "heavy"), 200 * MS, 30 * MS);
}

static void
test_without_timer (gconstpointer mode)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("company.c", "-O2");
  result = record ("./w", mode);
  g_assert_cmpint (result->status, ==, 0);
  g_assert_cmpfloat (get_share (result->profile, "cpu", "work"), >, 0.5);
  if (g_str_equal (mode, "filtered"))
    hl_test_check_note (result->profile, HL_NOTE_MISSING, "filters its system calls");
}

static void
test_timers_do_not_pile_up (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("company.c", "-O2");
  result = record ("./w", "timers");
  g_assert_cmpint (result->status, >=, 0);
  g_assert_cmpint (result->status, <, 20);
}

static void
test_signal_is_shared (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("company.c", "-O2");
  result = record ("./w", "signal");
  g_assert_cmpint (result->status, ==, 0);
  g_assert_cmpint (get_total (result->profile, "cpu", "work"), >, 250 * MS);
}

/* The program does nothing but take signals, each of which stops it. */
static void
test_slowdown_is_said (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_write_file ("p.c", "#include <signal.h>\n"
                                     "int main (void) { signal (SIGUSR1, SIG_IGN); "
                                     "for (int i = 0; i < 10000; i++) raise (SIGUSR1); }\n"));
  g_free (hl_test_run ("gcc -o p p.c"));
  result = record ("./p", "");
  hl_test_check_note (result->profile, HL_NOTE_INFO, "Recording slowed the program by about");
}

int
main (int argc, char **argv)
{
  static const char *const shapes[] = { "requests", "short-threads", "forks", "signals", "crowd" };

  hl_test_init (&argc, &argv);
  g_test_add_func ("/clock/scales/add-up", test_scales_add_up);
  g_test_add_func ("/clock/scales/keep-apart", test_scales_keep_apart);
  g_test_add_func ("/clock/beats", test_beats);
  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
    {
      g_autofree char *path = g_strconcat ("/clock/shape/", shapes[i], NULL);

      g_test_add_data_func (path, shapes[i], test_shape);
    }
  g_test_add_func ("/clock/short-run", test_short_run);
  g_test_add_data_func ("/clock/without-timer/filtered", "filtered", test_without_timer);
  g_test_add_data_func ("/clock/without-timer/deaf", "deaf", test_without_timer);
  g_test_add_func ("/clock/timers-do-not-pile-up", test_timers_do_not_pile_up);
  g_test_add_func ("/clock/signal-is-shared", test_signal_is_shared);
  g_test_add_func ("/clock/slowdown-is-said", test_slowdown_is_said);
  return g_test_run ();
}
