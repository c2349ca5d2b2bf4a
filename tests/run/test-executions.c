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
  return g_test_run ();
}
