/* A verdict is given only where neither load nor the recorder can explain it. The runs are made up,
 * so that nothing here depends on this machine's speed. */

#include "support/hl-test-runner.h"

#include <math.h>

#include "formats/hl-run-file.h"
#include "model/hl-profile-variant.h"
#include "run/prove/hl-report.h"

#define MS 1e6
#define N_CORES 4

/* A made-up program, and the conditions under which it runs. */
typedef struct
{
  double cpu_ms;
  double sleep_ms;
  double overhead_ms; /* that the recorder adds */
  double bound_ms;    /* the most that the recorder says it may have added */
  double n_others;    /* busy threads of other programs */
  double noise;
  guint n_repeats;
  const char *recorder;
  gboolean is_first_release;
} Situation;

static double
draw_normal (void)
{
  return sqrt (-2 * log (1 - g_test_rand_double ())) * cos (2 * G_PI * g_test_rand_double ());
}

/* Threads share the cores fairly, and slow each other by up to 40% through their caches. */
static HlRepeat
execute (const Situation *situation)
{
  double n_threads = situation->n_others + 1;
  double sharing = 1 + 0.4 * MIN (situation->n_others / (N_CORES - 1), 1);
  double cpu_ns = (situation->cpu_ms + situation->overhead_ms) * MS * sharing
                  * exp (situation->noise * draw_normal ());
  double wall_ns = cpu_ns * MAX (n_threads / N_CORES, 1) + situation->sleep_ms * MS;
  HlRepeat repeat = {
    .wall_ns = wall_ns,
    .user_ns = cpu_ns,
    .cost = cpu_ns,
    .overhead_ns = situation->bound_ms * MS,
    .others_ns = MIN (situation->n_others * wall_ns, N_CORES * wall_ns - cpu_ns),
    .n_cores = N_CORES,
  };

  if (situation->is_first_release)
    repeat.overhead_ns = repeat.queued_ns = repeat.others_ns = repeat.n_cores = HL_UNKNOWN;
  return repeat;
}

static void
add_repeat (HlRecord *record, const HlRepeat *repeat)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  HlId wall = hl_builder_intern_metric (builder, "wall", NULL, HL_UNIT_NANOSECONDS);
  HlId cpu = hl_builder_intern_metric (builder, "cpu", NULL, HL_UNIT_NANOSECONDS);
  HlId sample = hl_builder_intern_self_sample (
      builder, hl_builder_intern_named_location (builder, "work", 4));
  g_autoptr (HlProfile) profile = NULL;

  hl_builder_set_format (builder, "made-up");
  hl_builder_add_sample_value (builder, sample, wall, repeat->wall_ns);
  hl_builder_add_sample_value (builder, sample, cpu, repeat->user_ns);
  profile = hl_builder_finish (builder, NULL);
  hl_record_add_profile (record, profile);
  g_array_append_vals (record->facts->repeats, repeat, 1);
}

static void
add_turns (GArray *turns, const Situation *situation)
{
  for (guint i = 0; i < 5; i++)
    {
      HlRepeat turn = execute (situation);

      g_array_append_val (turns, turn);
    }
}

/* `turns` is NULL, or has the situations of the old and the new version in their turns. */
static HlProfile *
make_run (const char *id, const Situation *situation, const Situation *turns)
{
  g_autoptr (HlRecord) record = hl_record_new (hl_run_facts_new ());
  HlRunFacts *facts = record->facts;

  for (guint i = 0; i < (situation->n_repeats ? situation->n_repeats : 7); i++)
    {
      HlRepeat repeat = execute (situation);

      add_repeat (record, &repeat);
    }
  hl_run_config_set (facts->config, "recorder",
                     situation->recorder ? situation->recorder : "sampler");
  facts->id = g_strdup (id);
  facts->baseline_id = g_strdup ("old");
  if (turns)
    {
      add_turns (facts->baseline_turns, &turns[HL_BEFORE]);
      add_turns (facts->turns, &turns[HL_AFTER]);
    }
  return hl_run_file_open_record (record, NULL);
}

/* Reports on two made-up runs. It also checks that the history, which loads no profile, says what
 * the banner says; and that no function has a direction that the whole run lacks. */
static HlReport *
judge (Situation before, Situation after, const Situation *turns, const char *metric)
{
  g_autoptr (HlProfile) old = make_run ("old", &before, NULL);
  g_autoptr (HlProfile) new = make_run ("new", &after, turns);
  g_autoptr (HlComparison) comparison =
      hl_comparison_new (&(GPtrArray){ .pdata = (gpointer *) &old, .len = 1 },
                         &(GPtrArray){ .pdata = (gpointer *) &new, .len = 1 },
                         &(HlQuery){ .metric = (char *) metric }, HL_LEAST_EFFECT, NULL, NULL);
  HlReportedRun runs[] = { { .facts = hl_profile_get_run_facts (old) },
                           { .facts = hl_profile_get_run_facts (new) } };
  g_autoptr (HlReport) row = hl_report_new (&runs[HL_BEFORE], &runs[HL_AFTER], 1, NULL);
  HlReport *report = hl_report_new (&runs[HL_BEFORE], &runs[HL_AFTER], 1, comparison);

  if (!metric)
    g_assert_cmpstr (row->verdict, ==, report->verdict);
  if (report->judgement.change.doubt == HL_DOUBT_LOAD && before.cpu_ms == after.cpu_ms)
    g_assert_false (hl_change_has_direction (&comparison->rows[0].change));
  return report;
}

static HlGateOutcome
apply_gate (const HlReport *report)
{
  const char *reason;

  return hl_report_apply_gate (report, 0.05, &reason);
}

static void
test_situations (void)
{
  static const struct
  {
    Situation before, after;
    const char *verdict;
    HlGateOutcome gate;
    const char *metric;
  } cases[] = {
    { .before = { .cpu_ms = 200 },
      .after = { .cpu_ms = 200 },
      .verdict = "No clear change*",
      .gate = HL_GATE_PASSED },
    { .before = { .cpu_ms = 200 },
      .after = { .cpu_ms = 260 },
      .verdict = "30% slower*+18% to +43%*",
      .gate = HL_GATE_FAILED },
    { .before = { .cpu_ms = 200 },
      .after = { .cpu_ms = 100 },
      .verdict = "50% faster*",
      .gate = HL_GATE_PASSED },
    { .before = { .cpu_ms = 200 },
      .after = { .cpu_ms = 214 },
      .verdict = "No clear change*",
      .gate = HL_GATE_UNDECIDED },
    /* Load on either side */
    { .before = { .cpu_ms = 200 },
      .after = { .cpu_ms = 200, .n_others = 8 },
      .verdict = "No verdict*other work*",
      .gate = HL_GATE_UNDECIDED },
    { .before = { .cpu_ms = 200 },
      .after = { .cpu_ms = 120, .n_others = 8 },
      .verdict = "No verdict*other work*",
      .gate = HL_GATE_UNDECIDED },
    { .before = { .cpu_ms = 200, .n_others = 8 },
      .after = { .cpu_ms = 400 },
      .verdict = "No verdict*other work*",
      .gate = HL_GATE_UNDECIDED },
    { .before = { .cpu_ms = 200 },
      .after = { .cpu_ms = 20, .n_others = 8 },
      .verdict = "At least 65% faster*as measured.",
      .gate = HL_GATE_PASSED },
    /* A recorder that slows one side, and one that slows both alike */
    { .before = { .cpu_ms = 200 },
      .after = { .cpu_ms = 80, .overhead_ms = 400, .bound_ms = 900 },
      .verdict = "No verdict*recorder*",
      .gate = HL_GATE_UNDECIDED },
    { .before = { .cpu_ms = 100, .overhead_ms = 300, .bound_ms = 900 },
      .after = { .cpu_ms = 200 },
      .verdict = "No verdict*recorder*",
      .gate = HL_GATE_UNDECIDED },
    { .before = { .cpu_ms = 100, .overhead_ms = 300, .bound_ms = 900 },
      .after = { .cpu_ms = 300, .overhead_ms = 300, .bound_ms = 900 },
      .verdict = "At least 36% slower*",
      .gate = HL_GATE_FAILED },
    { .before = { .cpu_ms = 100, .overhead_ms = 300, .bound_ms = 900 },
      .after = { .cpu_ms = 115, .overhead_ms = 300, .bound_ms = 900 },
      .verdict = "No clear change*",
      .gate = HL_GATE_UNDECIDED },
    { .before = { .cpu_ms = 100, .overhead_ms = 300, .bound_ms = 900 },
      .after = { .cpu_ms = 300, .overhead_ms = 900, .bound_ms = 2700 },
      .verdict = "200% slower*",
      .gate = HL_GATE_FAILED },
    /* Single runs lead with their figure only if nothing else can have made it. */
    { .before = { .cpu_ms = 200, .n_repeats = 1 },
      .after = { .cpu_ms = 100, .n_repeats = 1 },
      .verdict = "−50%, unconfirmed*",
      .gate = HL_GATE_UNDECIDED },
    { .before = { .cpu_ms = 200, .n_repeats = 1 },
      .after = { .cpu_ms = 100, .n_others = 8, .n_repeats = 1 },
      .verdict = "No verdict*other work*",
      .gate = HL_GATE_UNDECIDED },
    /* A metric that is named decides. */
    { .before = { .cpu_ms = 40, .sleep_ms = 300 },
      .after = { .cpu_ms = 200 },
      .verdict = "41% faster*",
      .gate = HL_GATE_PASSED },
    { .before = { .cpu_ms = 40, .sleep_ms = 300 },
      .after = { .cpu_ms = 200 },
      .verdict = "400% more cpu*",
      .gate = HL_GATE_FAILED,
      .metric = "cpu" },
    /* Runs that stored neither load nor overhead */
    { .before = { .cpu_ms = 200, .is_first_release = TRUE },
      .after = { .cpu_ms = 100, .is_first_release = TRUE },
      .verdict = "50% faster*",
      .gate = HL_GATE_PASSED },
    { .before = { .cpu_ms = 200, .is_first_release = TRUE },
      .after = { .cpu_ms = 200, .n_others = 8, .is_first_release = TRUE },
      .verdict = "No verdict*other work*",
      .gate = HL_GATE_UNDECIDED },
    { .before = { .cpu_ms = 100,
                  .overhead_ms = 300,
                  .recorder = "cprofile",
                  .is_first_release = TRUE },
      .after = { .cpu_ms = 200, .recorder = "cprofile" },
      .verdict = "No verdict*recorder*",
      .gate = HL_GATE_UNDECIDED },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlReport) report = judge (cases[i].before, cases[i].after, NULL, cases[i].metric);

      if (!g_pattern_match_simple (cases[i].verdict, report->verdict)
          || apply_gate (report) != cases[i].gate)
        g_error ("Case %u: %s Gate: %d", i, report->verdict, apply_gate (report));
    }
}

static Situation
draw_situation (double cpu_ms)
{
  double overhead_ms = g_test_rand_bit () ? g_test_rand_double_range (0, 600) : 0;

  return (Situation){ .cpu_ms = cpu_ms,
                      .overhead_ms = overhead_ms,
                      .bound_ms = 2 * overhead_ms,
                      .n_others = g_test_rand_bit () ? g_test_rand_double_range (0, 12) : 0,
                      .noise = 0.03,
                      .n_repeats = g_test_rand_int_range (2, 8) };
}

static void
test_never_the_wrong_direction (void)
{
  guint n_verdicts = 0;

  for (guint round = 0; round < 500; round++)
    {
      double factor = round % 3 == 0 ? 1 : exp (g_test_rand_double_range (-2, 2));
      g_autoptr (HlReport) report =
          judge (draw_situation (200), draw_situation (200 * factor), NULL, NULL);
      HlVerdict verdict = report->judgement.change.verdict;

      g_assert_false (verdict == HL_VERDICT_FASTER && factor >= 1);
      g_assert_false (verdict == HL_VERDICT_SLOWER && factor <= 1);
      g_assert_false (apply_gate (report) == HL_GATE_FAILED && factor <= 1.05);
      g_assert_false (apply_gate (report) == HL_GATE_PASSED && factor >= 1.3);
      if (hl_change_has_direction (&report->judgement.change))
        n_verdicts++;
    }
  g_assert_cmpuint (n_verdicts, >, 50);
}

static void
test_turns (void)
{
  static const struct
  {
    Situation before, after, turns[2];
    const char *said;
  } cases[] = {
    /* Neither load nor the recorder of the two runs matters, and a small change is found. */
    { .before = { .cpu_ms = 200, .overhead_ms = 400, .bound_ms = 900 },
      .after = { .cpu_ms = 210 },
      .turns = { { .cpu_ms = 200, .n_others = 8 }, { .cpu_ms = 210, .n_others = 8 } },
      .said = "5.0% slower*|Old and new ran in turns, 5 times each." },
    { .before = { .cpu_ms = 200 },
      .after = { .cpu_ms = 200 },
      .turns = { { .cpu_ms = 200 }, { .cpu_ms = 200 } },
      .said = "No change*" },
    /* Both versions read a new settings file. */
    { .before = { .cpu_ms = 100 },
      .after = { .cpu_ms = 400 },
      .turns = { { .cpu_ms = 400 }, { .cpu_ms = 400 } },
      .said = "No verdict: something outside*took 100 ms in its own run, and takes 400 ms now*" },
    { .before = { .cpu_ms = 100 },
      .after = { .cpu_ms = 360 },
      .turns = { { .cpu_ms = 400 }, { .cpu_ms = 360 } },
      .said = "No verdict: something outside*" },
    { .before = { .cpu_ms = 400 },
      .after = { .cpu_ms = 50 },
      .turns = { { .cpu_ms = 100 }, { .cpu_ms = 50 } },
      .said = "50% faster*took 400 ms in its own run*" },
    { .before = { .cpu_ms = 100, .overhead_ms = 200, .bound_ms = 400 },
      .after = { .cpu_ms = 200, .overhead_ms = 400, .bound_ms = 800 },
      .turns = { { .cpu_ms = 200 }, { .cpu_ms = 200 } },
      .said = "No verdict: something outside*" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlReport) report = judge (cases[i].before, cases[i].after, cases[i].turns, NULL);
      g_autofree char *said = g_strjoin ("|", report->verdict, report->basis, NULL);

      if (!g_pattern_match_simple (cases[i].said, said))
        g_error ("Case %u: %s", i, said);
    }
}

static void
test_turns_against_noise (void)
{
  const Situation alike = { .cpu_ms = 200, .noise = 0.03, .n_repeats = 1 };
  const Situation slower = { .cpu_ms = 240, .noise = 0.03, .n_repeats = 1 };
  guint n_alarms = 0, n_found = 0;

  for (guint round = 0; round < 400; round++)
    {
      g_autoptr (HlReport) same = judge (alike, alike, (Situation[]){ alike, alike }, NULL);
      g_autoptr (HlReport) worse = judge (alike, slower, (Situation[]){ alike, slower }, NULL);

      if (hl_change_has_direction (&same->judgement.change))
        n_alarms++;
      if (worse->judgement.change.verdict == HL_VERDICT_SLOWER)
        n_found++;
    }
  g_test_message ("%u false alarms, and %u slowdowns found, in 400", n_alarms, n_found);
  g_assert_cmpuint (n_alarms, <=, 8);
  g_assert_cmpuint (n_found, >=, 380);
}

static HlRepeat
record_figures (const char *recorder, const char *program)
{
  g_autoptr (HlRunResult) result = hl_test_record ("recorder", recorder, "program", program);
  const GArray *repeats = hl_profile_get_run_facts (result->profile)->repeats;

  return g_array_index (repeats, HlRepeat, 0);
}

/* The bounds come from counts of events, so they are the same on any machine. */
static void
test_real_overhead (void)
{
  g_free (hl_test_write_file ("calls.py", "for i in range (200000): abs (i)\n"));
  g_assert_cmpint (record_figures ("cprofile", "calls.py").overhead_ns, >=, 200 * MS);
  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_write_file ("signals.c", "#include <signal.h>\nvoid pass (int number) {}\n"
                                           "int main (void) { signal (SIGUSR1, pass); "
                                           "for (int i = 0; i < 400; i++) raise (SIGUSR1); }\n"));
  g_assert_cmpint (record_figures ("sampler", "signals.c").overhead_ns, >=, 20 * MS);
}

/* A process that the program does not wait for is other work. It uses 0.4 s however busy the
 * machine is, and the program ends only after that. */
static void
test_real_load (void)
{
  HlRepeat figures;

  if (!hl_test_needs_command ("grep '^cpu ' /proc/stat"))
    return;
  g_free (hl_test_write_file ("p.c",
                              "#include <time.h>\n#include <unistd.h>\n"
                              "int main (void) { int fds[2]; char byte; pipe (fds);\n"
                              "  if (fork () == 0) { while (clock () < 400000); _exit (0); }\n"
                              "  close (fds[1]); return read (fds[0], &byte, 1); }\n"));
  figures = record_figures ("gprof", "p.c");
  g_assert_cmpint (figures.others_ns, >=, 200 * MS);
  g_assert_cmpint (figures.n_cores, >=, 1);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/verdicts/situations", test_situations);
  g_test_add_func ("/verdicts/never-the-wrong-direction", test_never_the_wrong_direction);
  g_test_add_func ("/verdicts/turns", test_turns);
  g_test_add_func ("/verdicts/turns-against-noise", test_turns_against_noise);
  g_test_add_func ("/verdicts/real-overhead", test_real_overhead);
  g_test_add_func ("/verdicts/real-load", test_real_load);
  return g_test_run ();
}
