/* Stored runs: what their files hold, how two are checked, and the history that keeps them. */

#include "support/hl-test-runner.h"

#include "analysis/compare/hl-comparison.h"
#include "formats/hl-run-file.h"
#include "model/hl-profile-variant.h"
#include "run/check/hl-check.h"
#include "run/project/hl-history.h"
#include "run/project/hl-project.h"

#define RECORD "$HOTLINE_CLI record --with gprof "

static void
write_program (const char *body)
{
  g_autofree char *text = g_strdup_printf ("#include <stdio.h>\n#include <unistd.h>\n"
                                           "int step (void)\n{\n  %s;\n  return 0;\n}\n"
                                           "int main (void) { return step (); }\n",
                                           body);

  g_free (hl_test_write_file ("p.c", text));
}

static void
test_round_trip (void)
{
  static const char *const texts[] = {
    "a;b 1\na;c 20\n",
    "events: Ir Dr\nob=/m\nfl=a.c\nfn=main\n2 5 1\ncfn=f\ncalls=3 5\n3 60 2\nfn=f\n5 60 2\n",
    " 75.00  0.03  0.03  12  2.50  2.50  pasted(int)\n 25.00  0.04  0.01   1 10.00 40.00  main\n",
    "p 1/2 5.000000: 9 cycles:\n\t1 f (/p)\n\t2 main (/p)\n\np 1/3 5.5: 7 cycles:\n\t2 main "
    "(/p)\n\n",
  };
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "run", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autoptr (HlProfile) profile = hl_test_try_load (texts[i], -1, NULL);
      g_autoptr (GVariant) encoded = g_variant_ref_sink (hl_profile_encode (profile));
      g_autofree char *bytes = NULL;
      gsize length;

      g_free (hl_test_write_file ("text", texts[i]));
      g_assert_true (hl_run_file_write_profile (path, profile, NULL, NULL));
      g_free (hl_test_run (
          "for f in text run; do for c in report threads; do $HOTLINE_CLI $c --format json $f; "
          "done >$f.json; done; cmp text.json run.json && [ $(stat -c %%a run) = 600 ]"));
      g_file_get_contents (path, &bytes, &length, NULL);
      hl_test_damage (bytes, length, NULL);

      /* The checksum stops nearly all damage to a file, but not what is made on purpose. */
      for (guint round = 0; round < 500; round++)
        {
          gsize size = g_variant_get_size (encoded);
          guint8 *copy = g_memdup2 (g_variant_get_data (encoded), size);
          g_autoptr (GVariant) forged = NULL;
          g_autoptr (HlProfile) decoded = NULL;

          copy[g_test_rand_int_range (0, size)] = g_test_rand_int_range (-1, 4);
          forged = g_variant_ref_sink (
              g_variant_new_from_data (G_VARIANT_TYPE_VARDICT, copy, size, FALSE, g_free, copy));
          if ((decoded = hl_profile_decode (forged, NULL)))
            hl_call_graph_unref (hl_test_analyse (decoded, NULL));
        }
    }
}

/* Version 1 must open for ever: the file is never to be made anew. */
static void
test_version_1 (void)
{
  g_autofree char *output = hl_test_run (
      "f=$PROGRAMS/../stored/version-1.hotline; $HOTLINE_CLI annotate step --format csv $f "
      "| grep volatile; $HOTLINE_CLI info --format csv $f | grep -E ',(Repeats|Exit)'");

  g_assert_true (
      g_pattern_match_simple ("*0000000,3,*volatile*\n2,Repeats\n0,Exit status\n", output));
}

static void
test_sharing (void)
{
  g_autofree char *output = NULL;

  write_program ("puts (\"sec\" \"ret\")");
  output =
      hl_test_run ("git init -q . && git add p.c && git -c user.name=t -c user.email=t@example.org "
                   "commit -qm t && "
                   "INHERITED=hidden $HOTLINE_CLI record --with callgrind --output r p.c && rm -rf "
                   "p.c .cache && ls r* && "
                   "$HOTLINE_CLI annotate step r | grep -c puts && $HOTLINE_CLI info r >facts && "
                   "grep -q \"$(git rev-parse --short HEAD)\" facts && grep -q 'GNU C.*-O2' facts "
                   "&& grep -q 'Peak memory.*MiB' facts && "
                   "n=$(od -An -tu4 -j12 -N4 r) && (head -c $((16 + n)) r; tail -c +$((17 + n)) r "
                   "| zstd -d) >plain && "
                   "grep -aq puts plain && ! grep -aqE 'secret|hidden' plain");
  g_assert_cmpstr (output, ==, "secret\nr\n1\n");
}

static void
test_status_and_input (void)
{
  g_autofree char *output = NULL;

  write_program (
      "int c = getchar (); FILE *f = fopen (\".log\", \"a\"); fputc (c, f); putchar (c); "
      "return c == 'x'");
  output = hl_test_run ("echo a | " RECORD "--repeat 3 -o r p.c; echo \" $?\"; "
                        "echo x | " RECORD "-o r p.c; echo \" $?\"; "
                        "echo b | " RECORD "--repeat 2 --input /dev/stdin -o r p.c; cat .log");
  g_assert_cmpstr (output, ==, "a 0\nx 1\nbaaaxbb");
}

static void
test_caught_interrupt (void)
{
  g_autofree char *output = NULL;

  g_free (hl_test_write_file ("p.py", "import os, signal\nsignal.signal (2, signal.SIG_IGN)\n"
                                      "os.kill (0, 2)\nopen ('log', 'a').write ('x')\n"));
  output =
      hl_test_run ("setsid -w $HOTLINE_CLI record --with cprofile --repeat 3 -o r p.py </dev/null; "
                   "cat log; $HOTLINE_CLI report r 2>&1 | grep -c 'stopped before its end'");
  g_assert_cmpstr (output, ==, "x1\n");
}

static void
test_other_files_stay (void)
{
  write_program ("puts (\"1\")");
  g_free (hl_test_run ("set -e; echo mine >r.result; " RECORD "-o r p.c; " RECORD "-o r p.c; "
                       "grep -q mine r.result; " RECORD
                       "--tolerance 0.1 -o s p.c; [ -f s.result ]; " RECORD
                       "-o s p.c; [ ! -e s.result ]; "
                       "ln -s r link; " RECORD "-o link p.c; [ -L link ]; "
                       "mkfifo pipe; " RECORD "-o pipe p.c || :; [ -p pipe ]"));
}

static void
test_reader_leaves (void)
{
  g_autofree char *output = NULL;

  write_program ("for (;;) puts (\"y\")");
  output = hl_test_run ("(timeout 100 " RECORD "-o r p.c; echo $? >status) | head -n 1; "
                        "cat status; $HOTLINE_CLI report r | grep -c step");
  g_assert_true (g_pattern_match_simple ("y\n141\n*", output));
}

/* The program ends with much still in its pipe, and the next pipe does not block. */
static void
test_slow_reader (void)
{
  g_autofree char *output = NULL;

  g_free (hl_test_write_file ("p.py", "import fcntl, sys\n"
                                      "fcntl.fcntl(1, 1031, 1 << 19)\n"
                                      "sys.stdout.write('x' * 500000)\n"));
  g_free (hl_test_write_file ("reader.py",
                              "import os, subprocess, sys, time\n"
                              "r, w = os.pipe()\n"
                              "os.set_blocking(w, False)\n"
                              "job = subprocess.Popen(sys.argv[1:], stdout=w)\n"
                              "os.close(w)\n"
                              "n = 0\n"
                              "while part := os.read(r, 65536): n += len(part); time.sleep(0.15)\n"
                              "print(n, job.wait())\n"));
  output = hl_test_run ("python3 reader.py $HOTLINE_CLI record --with cprofile -o r p.py");
  g_assert_cmpstr (output, ==, "500000 0\n");
}

/* gcov leaves no profile of the repeat that is stopped. */
static void
test_stopped_repeat (void)
{
  g_autoptr (HlRunResult) result = NULL;
  const GArray *repeats;

  write_program ("FILE *f = fopen (access (\"ran\", F_OK) ? \"ran\" : \"stop\", \"w\"); "
                 "FILE *stop = fopen (\"stop\", \"r\"); fputs (\"x\", f); fclose (f); "
                 "if (fgetc (stop) == 'x') pause ()");
  result = hl_test_record ("recorder", "gcov", "program", "p.c", "repeats", "3");
  g_assert_cmpstr (result->failure ? result->failure->text : NULL, ==, NULL);
  repeats = hl_profile_get_run_facts (result->profile)->repeats;
  g_assert_cmpuint (repeats->len, ==, 1);
}

static void
test_excerpt_keeps_notes (void)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "part", NULL);
  g_autoptr (HlRunResult) result = NULL;
  g_autoptr (HlCallGraph) part = NULL;

  write_program ("for (volatile int i = 0; i < 999999;) i++");
  result = hl_test_record ("recorder", "callgrind", "program", "p.c");
  g_free (hl_test_run ("$HOTLINE_CLI export --to hotline --focus step --output part '%s'",
                       result->path));
  part = hl_test_load_file (path, NULL, NULL);
  g_assert_cmpuint (part->original->record->code->len, >, 0);
  g_assert_nonnull (((HlStoredCode *) part->original->record->code->pdata[0])->notes);
}

static void
test_full_disk (void)
{
  write_program ("puts (\"1\")");
  /* With this much source, gmon.out fits within the limit and the run does not. */
  g_free (hl_test_run ("head -c 30000 /dev/urandom | base64 | sed 's|^|// |' >>p.c"));
  g_free (hl_test_run ("gcc -g -pg p.c -o p && " RECORD "-o r ./p && cp r whole && "
                       "! (trap '' XFSZ; ulimit -f 16; " RECORD "-o r ./p 2>errors) && "
                       "grep -q 'could not be stored' errors && cmp r whole && [ $(ls r*) = r ]"));
}

static void
test_killed (void)
{
  write_program ("puts (\"1\")");
  g_free (hl_test_run ("gcc -g -pg p.c -o p && " RECORD "-o r ./p && for ms in $(seq 2 2 60); do "
                       "timeout --foreground -s KILL 0.0$(printf %%02d $ms) " RECORD "-o r ./p; "
                       "$HOTLINE_CLI report r | grep -q step || exit 1; done"));
}

static void
assert_check (const char *before,
              const char *after,
              const char *key,
              const char *value,
              HlResultVerdict verdict,
              const char *detail)
{
  g_autoptr (HlRunResult) old = NULL;
  g_autoptr (HlRunResult) new = NULL;
  g_auto (HlCheck) check = { 0 };

  write_program (before);
  old = hl_test_record ("recorder", "gprof", "program", "p.c", "repeats", "2", key, value);
  write_program (after);
  new = hl_test_record ("recorder", "gprof", "program", "p.c", key, value);
  check = hl_check_runs (hl_profile_get_run_facts (old->profile), old->path,
                         hl_profile_get_run_facts (new->profile), new->path);
  if (check.verdict != verdict
      || !g_pattern_match_simple (detail, check.detail ? check.detail : ""))
    g_error ("%s → %s: %s. %s", before, after, check.summary, check.detail);
}

static void
test_checks (void)
{
  static const char pid[] = "printf (\"pid %d\\nsum 1\\n\", getpid ())";
  static const char file[] = "fputs (\"kept\", fopen (\"f\", \"w\"))";

  assert_check ("puts (\"1\")", "printf (\"%d\\n\", 1)", "flags", "", HL_RESULT_SAME, "");
  assert_check ("puts (\"a\\n1\")", "puts (\"a\\n2\")", "flags", "", HL_RESULT_DIFFERENT,
                "Line 2 was “1”, and is now “2”.");
  assert_check ("puts (\"a\\nb\")", "puts (\"a\")", "flags", "", HL_RESULT_DIFFERENT,
                "Line 2*the end*");
  assert_check ("", "return 3", "flags", "", HL_RESULT_DIFFERENT, "It was 0, and is now 3.");
  assert_check ("puts (\"x  9.9999999e0\")", "puts (\"x 10.0\")", "tolerance", "1e-6",
                HL_RESULT_SAME, "");
  assert_check ("puts (\"x 1.001\")", "puts (\"x 1.0\")", "tolerance", "0,01%", HL_RESULT_DIFFERENT,
                "Line 1*");
  assert_check (pid, pid, "flags", "", HL_RESULT_UNCHECKED, "*varies*pid*");
  assert_check (pid, pid, "ignore", "^pid", HL_RESULT_SAME, "");
  assert_check (file, "puts (\"noise\"); fputs (\"kept\", fopen (\"f\", \"w\"))", "check-files",
                "f", HL_RESULT_SAME, "");
  assert_check (file, "", "check-files", "f", HL_RESULT_DIFFERENT, "f");
  assert_check (file, file, "check-files", "misspelt", HL_RESULT_DIFFERENT, "misspelt");
  assert_check (file, "unlink (\"f\")", "test", "test -f f", HL_RESULT_DIFFERENT, "test -f f");
}

static void
test_gate_on_output (void)
{
  g_autofree char *output = NULL;

  write_program ("for (volatile int i = 0; i < 999999;) i++; puts (\"right\")");
  g_free (hl_test_run ("$HOTLINE_CLI record --with callgrind -o a p.c"));
  write_program ("puts (\"wrong\")");
  output = hl_test_run ("$HOTLINE_CLI record --with callgrind -o b p.c >/dev/null; "
                        "$HOTLINE_CLI diff --fail-above 5 a b >out; echo $?; head -n 1 out");
  g_assert_cmpstr (output, ==, "1\nWarning: the output differs.\n");
}

static void
test_mistakes (void)
{
  static const char *const cases[][2] = {
    { "-o p.c p.c", "so it is not replaced*\n1\n" },
    { "-o r --repeat 0 true", "Repeats are*\n2\n" },
    { "-o r --tolerance x true", "A tolerance is*\n2\n" },
    { "-o r --flags -O3 true", "Nothing is built*\n0\n" },
    { "-o r --test false true", "The test command failed*\n0\n" },
    { "-o r --check-files 'a,b' true", "did not write “a,b”*\n0\n" },
  };

  write_program ("");
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *output =
          hl_test_run ("$HOTLINE_CLI record --with callgrind %s 2>&1; echo $?", cases[i][0]);
      g_autofree char *pattern = g_strconcat ("*", cases[i][1], NULL);

      if (!g_pattern_match_simple (pattern, output))
        g_error ("%s gave %s", cases[i][0], output);
    }
  hl_test_check_output ("cat p.c", "main");
}

static void
test_lost_result (void)
{
  hl_test_check_output (
      "for n in 1 2; do $HOTLINE_CLI record --with callgrind --tolerance 1% -o $n "
      "/bin/echo 1.000$n; done; rm 1.result; $HOTLINE_CLI diff 1 2",
      "1.result is missing");
}

static void
test_judging_a_part (void)
{
  write_program ("usleep (20000)");
  hl_test_check_output ("$HOTLINE_CLI record -o r p.c; for part in --my-code '--focus main'; do "
                        "$HOTLINE_CLI diff --format json $part r r | jq -j .judged_by; done",
                        "elapsedmetric");
}

/* Each letter is a run's output, and each digit the run that it is to be compared with. */
static void
test_faults_and_undoing (void)
{
  g_autoptr (HlRunConfig) config = hl_test_configure (
      (const char *[]){ "recorder", "gprof", "program", "p.c", "repeats", "2", NULL });
  static const char outputs[] = "abbab", baselines[] = "-1214";

  for (guint i = 0; outputs[i]; i++)
    {
      g_autofree char *body = g_strdup_printf ("putchar ('%c')", outputs[i]);
      g_autofree char *wanted = g_strdup_printf ("/%c/run.hotline", baselines[i]);
      g_autoptr (HlRunResult) result = NULL;

      write_program (body);
      result = hl_test_record_config (config);
      g_assert_true (i == 0 || g_str_has_suffix (result->baseline_path, wanted));
    }
}

static void
test_history (void)
{
  g_autoptr (HlRunConfig) config = hl_test_configure (
      (const char *[]){ "recorder", "gprof", "program", "p.c", "repeats", "3", NULL });
  static const char *const bodies[] = { "puts (\"A\")", "puts (\"broken\")",
                                        "putchar ('A'); puts (\"\")", "" };
  g_autoptr (GPtrArray) results =
      g_ptr_array_new_with_free_func ((GDestroyNotify) hl_run_result_free);
  g_autoptr (GPtrArray) runs = NULL;
  g_autofree char *title = NULL;
  HlRunResult **all;

  for (guint i = 0; i < G_N_ELEMENTS (bodies); i++)
    {
      write_program (bodies[i]);
      g_ptr_array_add (results, hl_test_record_config (config));
      if (i < 2)
        continue;
      g_clear_pointer (&runs, g_ptr_array_unref);
      runs = hl_history_list (config);
      g_assert_true (hl_history_pin (config, runs->pdata[runs->len - 2], NULL));
    }
  all = (HlRunResult **) results->pdata;
  g_assert_cmpstr (all[1]->baseline_path, ==, all[0]->path);
  g_assert_cmpstr (all[2]->baseline_path, ==, all[0]->path);
  g_assert_cmpstr (all[3]->baseline_path, ==, all[1]->path);

  g_assert_true (hl_run_file_set_name (all[0]->path, "<first>", NULL));
  g_assert_true (hl_history_delete (runs->pdata[0], NULL));
  g_ptr_array_unref (runs);
  runs = hl_history_list (config);
  title = hl_stored_run_dup_title (runs->pdata[2]);
  g_assert_cmpint (runs->len, ==, 3);
  g_assert_cmpstr (title, ==, "<first>");
  hl_call_graph_unref (hl_test_load_file (all[0]->path, NULL, NULL));
}

static void
test_renamed_source (void)
{
  write_program ("");
  g_free (hl_test_run ("set -e; mkdir s; mv p.c s; B=$BUILD/src/helpers/hotline-build; "
                       "printf 'p: $(wildcard *.c)\\n\\t$(CC) $^ -o p\\n' >s/Makefile; "
                       "$B make s b; mv s/p.c s/q.c; $B make s b -B; [ ! -e b/p.c ]"));
}

static void
test_proposed_builds (void)
{
  static const char *const projects[][3] = {
    { "Makefile", "p: p.c\n\t$(CC) p.c -o p\n", "make && ls $PWD/p" },
    { "CMakeLists.txt",
      "cmake_minimum_required(VERSION 3.10)\nproject(p C)\nadd_executable(p p.c)\n",
      "cmake -B b && make -C b && ls $PWD/b/p" },
    { "meson.build", "project('p', 'c')\nexecutable('p', 'p.c')\n",
      "meson setup b && ninja -C b && ls $PWD/b/p" },
  };

  write_program ("puts (\"1\")");
  for (guint i = 0; i < G_N_ELEMENTS (projects); i++)
    {
      g_autofree char *name = g_strdup_printf ("my %u/%s", i, projects[i][0]);
      g_autofree char *program = NULL;
      g_autoptr (HlRunConfig) config = NULL;
      g_autoptr (HlRunResult) good = NULL;
      g_autoptr (HlRunResult) bad = NULL;

      g_free (hl_test_run ("mkdir 'my %u' && cp p.c 'my %u'", i, i));
      g_free (hl_test_write_file (name, projects[i][1]));
      program = hl_test_run ("cd 'my %u'; IFS=; (%s) | tail -n 1", i, projects[i][2]);
      config = hl_project_propose (g_strchomp (program));
      hl_run_config_set (config, "recorder", "gprof");
      hl_run_config_set (config, "flags", "-O0");
      good = hl_test_record_config (config);
      g_assert_cmpstr (good->failure ? good->failure->text : NULL, ==, NULL);
      g_assert_nonnull (strstr (good->profile->files[0], "/my "));
      g_free (hl_test_run ("cd 'my %u'; ! grep -rq mcount . && echo oops >>p.c", i));
      bad = hl_test_record_config (config);
      g_assert_nonnull (strstr (((HlRunProblem *) bad->problems->pdata[0])->path, "/my "));
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/stored/round-trip", test_round_trip);
  g_test_add_func ("/stored/version-1", test_version_1);
  g_test_add_func ("/stored/sharing", test_sharing);
  g_test_add_func ("/stored/status-and-input", test_status_and_input);
  g_test_add_func ("/stored/other-files-stay", test_other_files_stay);
  g_test_add_func ("/stored/reader-leaves", test_reader_leaves);
  g_test_add_func ("/stored/slow-reader", test_slow_reader);
  g_test_add_func ("/stored/stopped-repeat", test_stopped_repeat);
  g_test_add_func ("/stored/excerpt-keeps-notes", test_excerpt_keeps_notes);
  g_test_add_func ("/stored/caught-interrupt", test_caught_interrupt);
  g_test_add_func ("/stored/mistakes", test_mistakes);
  g_test_add_func ("/stored/lost-result", test_lost_result);
  g_test_add_func ("/stored/judging-a-part", test_judging_a_part);
  g_test_add_func ("/stored/faults-and-undoing", test_faults_and_undoing);
  g_test_add_func ("/stored/full-disk", test_full_disk);
  g_test_add_func ("/stored/killed", test_killed);
  g_test_add_func ("/stored/checks", test_checks);
  g_test_add_func ("/stored/gate-on-output", test_gate_on_output);
  g_test_add_func ("/stored/history", test_history);
  g_test_add_func ("/stored/renamed-source", test_renamed_source);
  g_test_add_func ("/stored/proposed-builds", test_proposed_builds);
  return g_test_run ();
}
