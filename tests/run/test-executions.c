/* How often a program is started, and which version of it. Each program notes its starts in a
 * hidden file, which is no part of its result. */

#include "support/hl-test-runner.h"

#include "run/project/hl-history.h"
#include "run/prove/hl-report.h"

/* The program appends `version` to ".starts", and then executes `body`. */
static void
write_program (char version, const char *body)
{
  g_autofree char *text = g_strdup_printf ("#include <stdio.h>\n#include <unistd.h>\n"
                                           "int main (void)\n{\n"
                                           "  FILE *starts = fopen (\".starts\", \"a\");\n"
                                           "  fputc ('%c', starts);\n"
                                           "  fclose (starts);\n"
                                           "  %s;\n}\n",
                                           version, body);

  g_free (hl_test_write_file ("p.c", text));
}

static HlRunConfig *
configure (const char *repeats)
{
  return hl_test_configure (
      (const char *[]){ "recorder", "gprof", "program", "p.c", "repeats", repeats, NULL });
}

static char *
take_starts (void)
{
  return hl_test_run ("cat .starts; rm .starts");
}

static void
assert_starts (const char *wanted)
{
  g_autofree char *starts = take_starts ();

  g_assert_cmpstr (starts, ==, wanted);
}

static const HlRunFacts *
get_facts (const HlRunResult *result)
{
  return hl_profile_get_run_facts (result->profile);
}

static const HlRunProblem *
find_problem (const HlRunResult *result, const char *text)
{
  for (guint i = 0; i < result->problems->len; i++)
    if (strstr (((HlRunProblem *) result->problems->pdata[i])->text, text))
      return result->problems->pdata[i];
  g_error ("No problem says “%s”", text);
}

static void
test_once (void)
{
  g_autoptr (HlRunConfig) config = configure ("");

  write_program ('A', "");
  hl_run_result_free (hl_test_record_config (config));
  write_program ('B', "");
  hl_run_result_free (hl_test_record_config (config));
  g_free (hl_test_run ("$HOTLINE_CLI record --with gprof p.c"));
  assert_starts ("ABB");
}

static void
test_repeats_leave_old_build_alone (void)
{
  g_autoptr (HlRunConfig) config = configure ("3");

  write_program ('A', "");
  hl_run_result_free (hl_test_record_config (config));
  write_program ('B', "");
  hl_run_result_free (hl_test_record_config (config));
  assert_starts ("AAABBB");
}

static void
test_unlike_repeats (void)
{
  static const struct
  {
    const char *body;
    const char *reason;
    const char *quote;
  } cases[] = {
    { .body = "printf (\"%d files\\n\", remove (\"inbox\") == 0)",
      .reason = "the output differs",
      .quote = "Line 1 was “1 files”, and is now “0 files”." },
    { .body = "remove (\"inbox\")",
      .reason = "the files differ",
      .quote = "inbox was not deleted this time." },
    { .body = "fputs (\"paid\\n\", fopen (\"ledger\", \"a\"))",
      .reason = "the files differ",
      .quote = "ledger: Line 2 was “(the end)”, and is now “paid”." },
    { .body = "return remove (\"inbox\") != 0",
      .reason = "the exit status differs",
      .quote = "It was 0, and is now 1." },
    { .body =
          "if (access (\".cache/filled\", F_OK) != 0) sleep (3); fopen (\".cache/filled\", \"w\")",
      .reason = "as one took" },
  };
  g_autoptr (HlRunConfig) config = configure ("6");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlRunResult) result = NULL;

      g_free (hl_test_write_file ("inbox", "letter"));
      write_program ('A', cases[i].body);
      result = hl_test_record_config (config);
      assert_starts ("AA");
      g_assert_true (result->was_unlike);
      g_assert_cmpstr (find_problem (result, cases[i].reason)->quote, ==, cases[i].quote);
      /* The profile is that of the execution that did the work. */
      g_assert_cmpuint (get_facts (result)->repeats->len, ==, 1);
    }
}

/* A test command lets the output vary, but a program that uses up its input is still stopped. */
static void
test_unlike_despite_test (void)
{
  g_autoptr (HlRunConfig) config = configure ("4");

  hl_run_config_set (config, "test", "true");
  write_program ('A', "printf (\"%d\", getpid ())");
  hl_run_result_free (hl_test_record_config (config));
  g_free (hl_test_write_file ("inbox", "letter"));
  write_program ('B', "remove (\"inbox\")");
  hl_run_result_free (hl_test_record_config (config));
  assert_starts ("AAAABB");
}

/* One cold start against warm ones says nothing of the program. */
static void
test_no_verdict_after_unlike_length (void)
{
  write_program ('A', "if (access (\".filled\", F_OK) != 0) sleep (3); fopen (\".filled\", \"w\")");
  hl_test_check_output (
      "for n in a b; do $HOTLINE_CLI record --with gprof --repeat 3 -o $n.hotline "
      "p.c; done; $HOTLINE_CLI diff --fail-above 5 --format json b.hotline "
      "a.hotline >said; echo $? $(jq -r .reason said)",
      "3 unlike-repeats");
}

static void
test_ignore_rules_let_repeats_go_on (void)
{
  g_autoptr (HlRunConfig) config = configure ("3");
  guint n_rules = 0;

  write_program ('A', "printf (\"pid %d\\n42\\n\", getpid ()); "
                      "fprintf (fopen (\"my run.log\", \"a\"), \"ran\\n\")");
  for (;; n_rules++)
    {
      g_autoptr (HlRunResult) result = hl_test_record_config (config);

      if (!result->was_unlike)
        break;
      g_assert_cmpuint (n_rules, <, 2);
      hl_ignore_rule_apply (&find_problem (result, "unlike the first")->ignore_rule, config);
    }
  assert_starts ("AAAAAAA");
  g_assert_cmpstr (config->ignore_files, ==, "'my run.log'");
}

static HlOffer
get_offer (const HlRunResult *before, const HlRunResult *after)
{
  GPtrArray old = { .pdata = (gpointer *) &before->profile, .len = 1 };
  GPtrArray new = { .pdata = (gpointer *) &after->profile, .len = 1 };
  g_autoptr (HlComparison) comparison =
      hl_comparison_new (&old, &new, NULL, HL_LEAST_EFFECT, NULL, NULL);
  g_autoptr (HlReport) report = hl_report_new (
      &(HlReportedRun){ .facts = hl_profile_get_run_facts (before->profile), .path = before->path },
      &(HlReportedRun){ .facts = hl_profile_get_run_facts (after->profile), .path = after->path },
      1, comparison);

  return report->offer;
}

static void
test_turns (void)
{
  g_autoptr (HlRunConfig) config = configure ("");
  g_autoptr (HlRunResult) old = NULL;
  g_autoptr (HlRunResult) new = NULL;
  g_autoptr (HlRunResult) repeated = NULL;
  g_autoptr (HlRunResult) turned = NULL;
  g_autofree char *starts = NULL;

  write_program ('A', "fputs (\"old\", fopen (\"result\", \"w\"))");
  old = hl_test_record_config (config);
  write_program ('B', "fputs (\"new\", fopen (\"result\", \"w\"))");
  new = hl_test_record_config (config);
  g_assert_cmpint (get_offer (old, new), ==, HL_OFFER_TURNS);

  repeated = hl_test_confirm (config, old, new, FALSE);
  assert_starts ("ABBBBBB");
  g_assert_cmpstr (repeated->baseline_path, ==, old->path);

  turned = hl_test_confirm (config, old, new, TRUE);
  starts = take_starts ();
  g_assert_true (g_regex_match_simple ("^BBA(AB|BA){3}AB$", starts, 0, 0));
  g_assert_cmpuint (get_facts (turned)->turns->len, ==, HL_CONFIRMING_REPEATS);
  g_assert_cmpuint (get_facts (turned)->baseline_turns->len, ==, HL_CONFIRMING_REPEATS);
  hl_test_check_output ("cat result", "new");
}

/* If the program is the very same, something else has changed, and turns would show that to both
 * sides alike. */
static void
test_same_program_takes_no_turns (void)
{
  g_autoptr (HlRunConfig) config = configure ("");
  g_autoptr (HlRunResult) old = NULL;
  g_autoptr (HlRunResult) new = NULL;

  write_program ('A', "");
  old = hl_test_record_config (config);
  new = hl_test_record_config (config);
  g_assert_cmpint (get_offer (old, new), ==, HL_OFFER_REPEATS);
}

static void
test_turns_stop (void)
{
  static const struct
  {
    const char *old_body;
    const char *new_body;
    const char *starts;
  } cases[] = {
    /* A program that cannot be repeated is found out before its old version runs. */
    { .old_body = "",
      .new_body = "fputs (\"paid\\n\", fopen (\"ledger\", \"a\"))",
      .starts = "ABB" },
    /* The old version does something new to a new file, and the new one still ends the turns. */
    { .old_body = "remove (\"thesis\")", .new_body = "", .starts = "ABBAB" },
  };
  g_autoptr (HlRunConfig) config = configure ("");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlRunResult) old = NULL;
      g_autoptr (HlRunResult) new = NULL;

      g_free (hl_test_run ("rm -f thesis"));
      write_program ('A', cases[i].old_body);
      old = hl_test_record_config (config);
      g_free (hl_test_write_file ("thesis", "draft"));
      write_program ('B', cases[i].new_body);
      new = hl_test_confirm (config, old, NULL, TRUE);
      assert_starts (cases[i].starts);
      g_assert_true (new->was_unlike);
      g_assert_cmpuint (get_facts (new)->turns->len, ==, 0);
    }
}

/* The five repeats of a confirmation would be like each other, but all on an empty inbox. */
static void
test_confirming_a_used_up_input (void)
{
  g_autoptr (HlRunConfig) config = configure ("");
  g_autoptr (HlRunResult) old = NULL;
  g_autoptr (HlRunResult) new = NULL;
  g_autoptr (HlRunResult) confirming = NULL;

  write_program ('A', "remove (\"inbox\")");
  g_free (hl_test_write_file ("inbox", "letter"));
  old = hl_test_record_config (config);
  g_free (hl_test_write_file ("inbox", "letter"));
  new = hl_test_record_config (config);
  confirming = hl_test_confirm (config, old, new, FALSE);
  assert_starts ("AAA");
  g_assert_nonnull (strstr (find_problem (confirming, "unlike the first")->quote, "inbox"));
}

/* The new version is stopped in its second turn, before it has written anything. */
static void
test_stopped_turns (void)
{
  g_autoptr (HlRunConfig) config = configure ("");
  g_autoptr (HlRunResult) old = NULL;
  g_autoptr (HlRunResult) new = NULL;

  hl_run_config_set (config, "ignore-files", "stop");
  write_program ('A', "fputs (\"old\", fopen (\"result\", \"w\"))");
  old = hl_test_record_config (config);
  write_program ('B', "starts = fopen (\".starts\", \"r\"); fseek (starts, 0, SEEK_END); "
                      "if (ftell (starts) > 4) { FILE *stop = fopen (\"stop\", \"w\"); "
                      "fputc ('x', stop); fclose (stop); pause (); } "
                      "fputs (\"new\", fopen (\"result\", \"w\"))");
  new = hl_test_confirm (config, old, NULL, TRUE);
  hl_test_check_output ("cat result", "old");
  g_assert_nonnull (find_problem (new, "files that it wrote are in place"));
}

/* The user agreed to one old version, and no other may stand in for it. */
static void
test_deleted_baseline (void)
{
  g_autoptr (HlRunConfig) config = configure ("");
  g_autoptr (HlRunResult) second = NULL;
  g_autoptr (GPtrArray) runs = NULL;

  write_program ('A', "");
  hl_run_result_free (hl_test_record_config (config));
  write_program ('B', "");
  second = hl_test_record_config (config);
  runs = hl_history_list (config);
  g_assert_true (hl_history_delete (runs->pdata[0], NULL));
  write_program ('C', "");
  hl_run_result_free (hl_test_confirm (config, second, NULL, TRUE));
  assert_starts ("ABCCCCC");
}

/* Returns the number of turns that the first of two versions of a script takes. */
static guint
count_script_turns (const char *imports)
{
  g_autoptr (HlRunConfig) config =
      hl_test_configure ((const char *[]){ "recorder", "cprofile", "program", "p.py", NULL });
  g_autofree char *first = g_strdup_printf ("import %s\n", imports);
  g_autofree char *second = g_strdup_printf ("import %s\npass\n", imports);
  g_autoptr (HlRunResult) old = NULL;
  g_autoptr (HlRunResult) new = NULL;

  g_free (hl_test_write_file ("p.py", first));
  old = hl_test_record_config (config);
  g_free (hl_test_write_file ("p.py", second));
  new = hl_test_confirm (config, old, NULL, TRUE);
  return get_facts (new)->baseline_turns->len;
}

static void
test_script_takes_turns (void)
{
  g_assert_cmpuint (count_script_turns ("json"), ==, HL_CONFIRMING_REPEATS);
  g_free (hl_test_write_file ("mine.py", ""));
  g_assert_cmpuint (count_script_turns ("sys; sys.path.append ('.'); import mine"), ==, 0);
}

static void
build_library (const char *body)
{
  g_free (hl_test_run ("printf '#include <time.h>\\nvoid work (void) { %s }\\n' >l.c && "
                       "gcc -g -shared -fPIC l.c -o libl.so",
                       body));
}

/* A copy of the baseline would load the new library, and so hide that it is slower. */
static void
test_library_takes_no_turns (gconstpointer recorder)
{
  g_autoptr (HlRunConfig) config =
      hl_test_configure ((const char *[]){ "recorder", recorder, "program", "./p", NULL });
  const char *flags = g_str_equal (recorder, "gprof") ? "-g -pg" : "-g";
  g_autoptr (HlRunResult) old = NULL;
  g_autoptr (HlRunResult) new = NULL;

  if (!hl_test_needs_recorder (recorder))
    return;
  build_library ("");
  write_program ('A', "void work (void); work ()");
  g_free (hl_test_run ("gcc %s p.c -o p -L. -ll -Wl,-rpath,\"$PWD\"", flags));
  old = hl_test_record_config (config);
  build_library ("while (clock () < CLOCKS_PER_SEC / 5);");
  write_program ('B', "void work (void); work ()");
  g_free (hl_test_run ("gcc %s p.c -o p -L. -ll -Wl,-rpath,\"$PWD\"", flags));
  new = hl_test_confirm (config, old, NULL, TRUE);
  assert_starts ("ABBBBB");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/executions/once", test_once);
  g_test_add_func ("/executions/repeats-leave-old-build-alone", test_repeats_leave_old_build_alone);
  g_test_add_func ("/executions/unlike-repeats", test_unlike_repeats);
  g_test_add_func ("/executions/unlike-despite-test", test_unlike_despite_test);
  g_test_add_func ("/executions/no-verdict-after-unlike-length",
                   test_no_verdict_after_unlike_length);
  g_test_add_func ("/executions/ignore-rules-let-repeats-go-on",
                   test_ignore_rules_let_repeats_go_on);
  g_test_add_func ("/executions/turns", test_turns);
  g_test_add_func ("/executions/same-program-takes-no-turns", test_same_program_takes_no_turns);
  g_test_add_func ("/executions/turns-stop", test_turns_stop);
  g_test_add_func ("/executions/confirming-a-used-up-input", test_confirming_a_used_up_input);
  g_test_add_func ("/executions/stopped-turns", test_stopped_turns);
  g_test_add_func ("/executions/deleted-baseline", test_deleted_baseline);
  g_test_add_func ("/executions/script-takes-turns", test_script_takes_turns);
  g_test_add_data_func ("/executions/library-takes-no-turns/gprof", "gprof",
                        test_library_takes_no_turns);
#ifdef __x86_64__
  g_test_add_data_func ("/executions/library-takes-no-turns/sampler", "sampler",
                        test_library_takes_no_turns);
#endif
  return g_test_run ();
}
