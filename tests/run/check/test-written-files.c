/* The files that a run wrote are part of its result. */

#include "support/hl-test-runner.h"

#include "run/check/hl-check.h"
#include "run/project/hl-history.h"
#include "run/prove/hl-survey.h"

/* Runs a line of Python in the folder "work". */
static HlRunResult *
record (const char *line, const char *arguments)
{
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), "work", NULL);
  g_autofree char *text = g_strdup_printf (
      "import os, sys\ndef put (name, text): open (name, 'w').write (text)\n%s\n", line);
  HlRunResult *result;

  g_free (hl_test_run ("mkdir -p work/out elsewhere"));
  g_free (hl_test_write_file ("work/p.py", text));
  result = hl_test_record ("recorder", "cprofile", "program", "p.py", "folder", folder, "arguments",
                           arguments);
  g_assert_null (result->failure);
  return result;
}

static HlCheck
check_stored (const HlRunResult *before, const HlRunResult *after)
{
  g_autoptr (GFile) file = g_file_new_for_path (after->path);
  g_autoptr (HlProfile) reopened = hl_load_file (file, NULL, NULL, NULL, NULL);

  return hl_check_runs (hl_profile_get_run_facts (before->profile), before->path,
                        hl_profile_get_run_facts (reopened), after->path);
}

static char *
describe (const HlCheck *check)
{
  return g_strdup_printf ("%s|%s|%s", check->summary, check->detail ? check->detail : "",
                          check->compared ? check->compared : "");
}

static void
test_results (void)
{
  static const struct
  {
    const char *before;
    const char *after;
    const char *said;
  } cases[] = {
    { .before = "put ('out/r.csv', '190')",
      .after = "put ('out/r.csv', '1')",
      .said = "the files differ|out/r.csv: Line 1 was “190”, and is now “1”.|" },
    { .before = "put ('r.csv', '190')",
      .after = "put ('r.csv', str (190))",
      .said = "same files||Compared: r.csv." },
    { .before = "put ('r.csv', '1'); print (2)",
      .after = "print (2); put ('r.csv', '1')",
      .said = "same output and files||Compared: r.csv." },
    { .before = "print ('\\33[32m4 passed\\33[0m')",
      .after = "print ('\\33[31m3 passed\\33[0m')",
      .said = "the output differs|Line 1 was “4 passed”, and is now “3 passed”.|*" },
    { .before = "put ('r.bin', '\\0a')",
      .after = "put ('r.bin', '\\0b')",
      .said = "the files differ|r.bin has other contents.|" },
    { .before = "put ('big', 'a' * 2**24 + 'x')",
      .after = "put ('big', 'a' * 2**24 + 'y')",
      .said = "the files differ|big has other contents.|" },
    { .before = "put ('r.csv', '1')",
      .after = "pass",
      .said = "the files differ|r.csv was not written this time.|" },
    { .before = "pass",
      .after = "put ('r.csv', '1')",
      .said = "the files differ|r.csv was written only this time.|" },
    { .before = "pass",
      .after = "os.remove ('r.csv')",
      .said = "the files differ|r.csv was deleted this time.|" },
    { .before = "put ('at-0815', '1')",
      .after = "put ('at-0816', '1')",
      .said = "same files||Compared: at-0816." },
    { .before = "put ('good', '1')",
      .after = "put ('bad', '1')",
      .said = "the files differ|bad was written only this time.|" },
    { .before = "put (sys.argv[1][4:] + '.csv', '1')",
      .after = "put (sys.argv[1][4:] + '.csv', '2')",
      .said = "the files differ|*/elsewhere/r.csv: Line 1*" },
    { .before = "put (sys.argv[1][4:], '1')",
      .after = "put (sys.argv[1][4:], '2')",
      .said = "the files differ|*/elsewhere/r: Line 1 was “1”, and is now “2”.|" },
    { .before = "put ('tmp', '1'); os.remove ('tmp')",
      .after = "put ('.hidden', '2')",
      .said = "nothing compared|Only the exit status*" },
    { .before = "print (1)",
      .after = "print (1); open ('p.py', 'a').write ('# saved')",
      .said = "same output||No written file was found in its folder." },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlRunResult) before = record (cases[i].before, "out=../elsewhere/r");
      g_autoptr (HlRunResult) after = record (cases[i].after, "out=../elsewhere/r");
      g_auto (HlCheck) check = check_stored (before, after);
      g_autofree char *said = describe (&check);

      if (!g_pattern_match_simple (cases[i].said, said))
        g_error ("%s → %s: %s", cases[i].before, cases[i].after, said);
    }
}

/* Each rule that is offered sets aside only the difference on show, and so never hides another. */
static void
test_ignore_rules (void)
{
  static const char *const wanted[] = {
    "the output differs|Line 1 was “Took 12ms”*",
    "the files differ|r.csv: Line 1 was “# made on Monday 3”*",
    "the files differ|r.csv: Line 2 was “7”, and is now “8”.|",
    "the files differ|run.log: *",
    "same output||Ignored: r.csv, run.log. Some lines are ignored.",
  };
  g_autoptr (HlRunResult) before = record (
      "print ('Took 12ms\\nok'); put ('r.csv', '# made on Monday 3\\n7'); put ('run.log', 'at 1')",
      "");
  g_autoptr (HlRunResult) after = record (
      "print ('Took 9ms\\nok'); put ('r.csv', '# made on Friday 7\\n8'); put ('run.log', 'at 2')",
      "");
  const HlRunConfig *config = hl_profile_get_run_facts (after->profile)->config;

  for (guint i = 0; i < G_N_ELEMENTS (wanted); i++)
    {
      g_auto (HlCheck) check = check_stored (before, after);
      g_autofree char *said = describe (&check);

      if (!g_pattern_match_simple (wanted[i], said))
        g_error ("After %u rules: %s", i, said);
      if (check.ignore_rule.key)
        g_assert_true (hl_history_ignore (config, after->path, &check.ignore_rule, NULL));
    }
}

static void
test_numbers_in_patterns (void)
{
  static const struct
  {
    const char *before;
    const char *after;
    const char *pattern;
  } cases[] = {
    { .before = "size 32 in 78 ms\n",
      .after = "size 32 in 9 ms\n",
      .pattern = "^size\\s*32\\s*in.*ms\\s*$" },
    { .before = "took 78ms\n", .after = "took 9ms\n", .pattern = "^took.*ms\\s*$" },
    { .before = "seed f3c7a\n", .after = "seed 90b2a\n", .pattern = "^seed.*" },
    { .before = "step 1: 78\nstep 2: 7\n",
      .after = "step 1: 9\nstep 2: 8\n",
      .pattern = "^step\\s*[0-9.]+:.*" },
    { .before = "   user  system elapsed \n  0.550   0.010   1.501 \n",
      .after = "   user  system elapsed \n  0.062   0.001   0.172 \n",
      .pattern = "^\\s*[0-9.]+\\s+[0-9.]+\\s+[0-9.]+\\s*$" },
    { .before = "   user  system elapsed \n  0.550   0.010   1.501 \n1 2 3\n",
      .after = "   user  system elapsed \n  0.062   0.001   0.172 \n1 2 3\n",
      .pattern = NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GBytes) before = g_bytes_new_static (cases[i].before, strlen (cases[i].before));
      g_autoptr (GBytes) after = g_bytes_new_static (cases[i].after, strlen (cases[i].after));
      g_autofree char *pattern = NULL;

      g_free (hl_check_rules_find_difference (&(HlCheckRules){ 0 }, before, after, &pattern));
      g_assert_cmpstr (pattern, ==, cases[i].pattern);
    }
}

static void
append_random_word (GString *line)
{
  static const char *const words[] = { "time", "1.5", "-3", " ", "  ", "\t",  ":", "(",
                                       "ms",   "é",   "$",  "[", "\\", "7e3", "\r" };

  g_string_append (line, words[g_test_rand_int_range (0, G_N_ELEMENTS (words))]);
}

/* A pattern that is offered does away with the difference, and keeps bare figures in view. */
static void
test_patterns (void)
{
  guint n_offered = 0;

  for (guint round = 0; round < 3000; round++)
    {
      g_autoptr (HlRunConfig) config = hl_run_config_new ();
      g_autoptr (GBytes) figure = g_bytes_new_static ("42\n", 3);
      g_auto (HlCheckRules) rules = { 0 };
      g_autofree char *pattern = NULL;
      g_autofree char *next = NULL;
      GString *lines[] = { g_string_new (NULL), g_string_new (NULL) };
      g_autoptr (GBytes) before = NULL;
      g_autoptr (GBytes) after = NULL;
      g_autoptr (GBytes) kept = NULL;

      for (guint i = 0; i < 6; i++)
        {
          gsize length = lines[0]->len;

          append_random_word (lines[0]);
          if (g_test_rand_int_range (0, 4) == 0)
            append_random_word (lines[1]);
          else
            g_string_append (lines[1], lines[0]->str + length);
        }
      before = g_string_free_to_bytes (g_string_append_c (lines[0], '\n'));
      after = g_string_free_to_bytes (g_string_append_c (lines[1], '\n'));
      g_free (hl_check_rules_find_difference (&rules, before, after, &pattern));
      if (!pattern)
        continue;
      n_offered++;
      hl_run_config_set (config, "ignore", pattern);
      g_assert_true (hl_check_rules_init (&rules, config, NULL));
      if (hl_check_rules_find_difference (&rules, before, after, &next))
        g_error ("%s fails on %s%s", pattern, (const char *) g_bytes_get_data (before, NULL),
                 (const char *) g_bytes_get_data (after, NULL));
      kept = hl_check_rules_filter (&rules, figure);
      g_assert_true (g_bytes_equal (kept, figure));
    }
  g_assert_cmpuint (n_offered, >, 300);
}

/* The shell's own files are in the folder too, and differ from run to run. The program waits until
 * tee has written, since tee may start before or after Hotline first looks at the folder. */
static void
test_redirections (void)
{
  g_free (hl_test_write_file ("p.py",
                              "import os, sys, time\n"
                              "print (os.getpid (), file=sys.stderr)\n"
                              "print ('done', flush=True)\n"
                              "log = os.environ['LOG']\n"
                              "while not (os.path.exists (log) and os.path.getsize (log)):\n"
                              "  time.sleep (0.01)\n"
                              "open ('r', 'w').write ('1')\n"));
  hl_test_check_output (
      "for n in a b; do LOG=$n.out $HOTLINE_CLI record --with cprofile -o $n.hotline p.py "
      "2>$n.errors | tee $n.out; done; $HOTLINE_CLI diff a.hotline b.hotline",
      "Result: same output and files.\nCompared: r. Not compared: b.out.\n");
}

static void
test_gate (void)
{
  hl_test_check_output (
      "for n in 1 2; do $HOTLINE_CLI record --with callgrind -o $n.hotline -- "
      "sh -c \"echo $n >r.csv\"; done; $HOTLINE_CLI diff --fail-above 50 1.hotline 2.hotline "
      ">said; echo status $?; head -n 2 said",
      "status 1\nWarning: the files differ. r.csv has other contents.\n"
      "If that varies by right, record both with --ignore-files r.csv\n");
}

static void
test_survey (void)
{
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), "repo/bin", NULL);
  g_autoptr (HlSurvey) survey = NULL;
  g_auto (HlChanges) changes = { 0 };
  g_autofree char *found = NULL;

  g_free (
      hl_test_run ("mkdir -p repo/.git repo/bin scratch; echo 1 >scratch/r; cd repo/bin; "
                   "ln -s ../../scratch data; ln -s . circle; ln -s /proc kernel; mkfifo pipe"));
  survey = hl_survey_new (folder, (const char *[]){ "/", "/dev/stdout", NULL });
  /* The last process lives until the pipe is opened. */
  g_free (hl_test_run ("touch -r scratch/r stamp; echo 2 >scratch/r; touch -r stamp scratch/r; "
                       "echo 3 >repo/above; exec 3>repo/bin/held; "
                       "timeout 100 cat repo/bin/pipe >/dev/null 2>&1 &"));
  changes = hl_survey_find_changes (survey);
  g_free (hl_test_run (": >repo/bin/pipe"));
  found = g_strjoinv (" ", changes.paths);
  g_assert_true (changes.is_whole);
  g_assert_true (g_pattern_match_simple ("*/repo/above */repo/bin/data/r", found));
  g_assert_cmpuint (g_strv_length (changes.paths), ==, 2);
  g_assert_cmpuint (g_strv_length (changes.busy_paths), ==, 1);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/written/results", test_results);
  g_test_add_func ("/written/ignore-rules", test_ignore_rules);
  g_test_add_func ("/written/numbers-in-patterns", test_numbers_in_patterns);
  g_test_add_func ("/written/patterns", test_patterns);
  g_test_add_func ("/written/redirections", test_redirections);
  g_test_add_func ("/written/gate", test_gate);
  g_test_add_func ("/written/survey", test_survey);
  return g_test_run ();
}
