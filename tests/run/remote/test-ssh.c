/* Runs and proofs on a host, through a real ssh and sshd. */

#include "config.h"

#include "support/hl-test-host.h"
#include "support/hl-test-runner.h"

#define RECORD "cli record --host there "
/* A shell has what it starts in the background ignore SIGINT, but "record" takes it anyway. */
#define START_RECORDING "\"$HOTLINE_CLI\" record --host there -o run.hotline "
#define NOTHING_WAITS                                                                              \
  "echo \"[$(cli collect --list; ls \"$THERE/home/.local/share/hotline/jobs\")]\""

/* The source exists only on the host, and no longer even there when it is shown. */
static void
test_history_and_source (void)
{
  if (!hl_test_needs_ssh_host ())
    return;
  hl_assert_script (
      "mkdir \"$THERE/home/my work\" && mv loop.c \"$THERE/home/my work\"; rm loop\n" RECORD
      "--host-folder 'my work' --build 'cc -g -O1 -o loop loop.c' -- "
      "./loop 30000000; echo status $?; rm -r \"$THERE/home/my work\"\n"
      "run=$(echo .local/share/hotline/projects/loop-*/runs/1/run.hotline)\n"
      "cli annotate work $run; cli info $run; cat $run.result\n" NOTHING_WAITS,
      "ready\ndone\n", "status 0", "sum += 1", "Host", "there", "ready\ndone\n", "[]");
}

static void
test_arguments_stay_text (void)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GString) wanted = g_string_new (NULL);
  g_auto (GStrv) words = NULL;
  g_autofree char *line = NULL;
  g_autofree char *output = NULL;
  static const char *const pieces[] = { "'",  "\"", "\\", "$(touch x)", "`id`", ";",    "\n", " ",
                                        "~/", "*",  "#",  "%j",         "-o",   "\xff", "!" };

  if (!hl_test_needs_ssh_host ())
    return;
  for (int i = 0; i < 100; i++)
    {
      g_autoptr (GString) word = g_string_new (NULL);

      for (int n = g_test_rand_int_range (0, 5); n > 0; n--)
        g_string_append (word, pieces[g_test_rand_int_range (0, G_N_ELEMENTS (pieces))]);
      g_strv_builder_add (builder, word->str);
      g_string_append_printf (wanted, "[%s]", word->str);
    }
  words = g_strv_builder_end (builder);
  line = hl_words_join ((const char *const *) words);
  output = hl_test_run ("\"$HOTLINE_CLI\" record --host there -- printf '[%%s]' %s", line);
  g_assert_cmpstr (output, ==, wanted->str);
}

static void
test_streams (void)
{
  if (!hl_test_needs_ssh_host ())
    return;
  hl_assert_script ("echo 'printf Welcome' >\"$THERE/home/.bashrc\"; seq 300000 >in\n"
                    "cat in | " RECORD "-- sh -c 'cat; echo oops >&2; exit 7' >out 2>err\n"
                    "echo status $?; cmp in out && echo same; cat err; rm \"$THERE/home/.bashrc\"",
                    "status 7\nsame\noops\n");
}

static void
test_baseline_is_of_same_machine (void)
{
  g_autoptr (HlRunResult) first = NULL;
  g_autoptr (HlRunResult) here = NULL;
  g_autoptr (HlRunResult) second = NULL;

  if (!hl_test_needs_ssh_host ())
    return;
  first = hl_test_record ("program", "./loop", "arguments", "1000", "host", "there");
  here = hl_test_record ("program", "./loop", "arguments", "1000");
  second = hl_test_record ("program", "./loop", "arguments", "1000", "host", "there");
  g_assert_nonnull (first->path);
  g_assert_true (g_str_has_suffix (here->path, "/runs/2/run.hotline"));
  g_assert_null (here->baseline_path);
  g_assert_cmpstr (second->baseline_path, ==, first->path);
  hl_assert_script ("cd .local/share/hotline/projects/loop-*/runs; cli diff [12]/run.hotline",
                    "on different machines");
}

static void
test_resume (void)
{
  HlRunProgress progress = { .pause_toggles = 1 };
  g_autoptr (HlRunConfig) config = NULL;
  g_autoptr (HlRunResult) result = NULL;
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_ssh_host ())
    return;
  config = hl_test_configure ((const char *[]){ "program", "./loop", "arguments", "400000000",
                                                "host", "there", "start-paused", "yes", NULL });
  result = hl_runner_run (
      &(HlRunRequest){ .config = config, .terminal_fd = HL_HOST_NO_STREAMS, .progress = &progress },
      NULL);
  g_clear_pointer (&progress.live, hl_profile_unref);
  g_assert_null (result->failure);
  graph = hl_test_analyse (result->profile, NULL);
  hl_test_find_function (graph, "work");
}

static void
test_other_source_here (void)
{
  if (!hl_test_needs_ssh_host ())
    return;
  hl_assert_script ("mkdir copy; cp loop.c copy; echo '/* new */' >>loop.c\n" RECORD
                    "--host-folder \"$PWD/copy\" -- loop.c 30000000",
                    "/loop.c is not the same here");
}

static void
test_what_to_do (void)
{
  if (!hl_test_needs_ssh_host ())
    return;
  hl_assert_script (
      "cli record --host -V -- true; echo status $?\n" RECORD "--host-folder nowhere -- true\n"
      "cli record --host unknown -- true; cli scaling --host there --sizes 1,2,3,4 -- ./loop {n}\n"
      "fake=$THERE/host-bin/hotline-cli; rm \"$fake\"\n"
      "printf '#!/bin/sh\\necho hotline-cli 0.0.1' >\"$fake\"; chmod +x \"$fake\"\n" RECORD
      "-- true; echo status $?\n" NOTHING_WAITS,
      "“-V” is not the name of a host", "status 2", "there has no folder", "--host-folder",
      "Cannot connect to unknown", "Only runs and proofs", "another version of hotline-cli, 0.0.1",
      "Install this Hotline, ", HL_VERSION, "status 1", "[]");
}

static void
test_not_installed (void)
{
  if (!hl_test_needs_ssh_host () || !hl_test_needs_command ("test ! -e /usr/bin/hotline-cli"))
    return;
  hl_assert_script ("rm \"$THERE/host-bin/hotline-cli\"; " RECORD "-- true; echo status $?",
                    "hotline-cli is not installed on there. Install", "status 1");
}

/* One of the two has left the program's session, and its parent has gone. */
static void
test_stop (void)
{
  if (!hl_test_needs_ssh_host ())
    return;
  hl_assert_script (START_RECORDING
                    "-- sh -c '(setsid ./loop 0 &); ./loop 0' >out &\n"
                    "await_work 2; await 'grep -q ready out'; kill -INT $!; wait $!\n"
                    "has_ended && echo ended; cli report run.hotline",
                    "stopped before its end", "ended", "work");
}

#define CUT_CONNECTION "kill -KILL $(cat ssh.pid); wait $!\n"
/* This ssh tells its number, and does not connect while the file "offline" exists. */
#define WRAP_SSH                                                                                   \
  "mkdir bin; printf '#!/bin/sh\\n[ ! -e \"$HOME/offline\" ] || exit 255; echo $$ "                \
  ">\"$HOME/ssh.pid\"; exec \"$THERE/bin/ssh\" \"$@\"' >bin/ssh; chmod +x bin/ssh; "               \
  "PATH=$PWD/bin:$PATH\n"

static void
test_lost_connection (void)
{
  if (!hl_test_needs_ssh_host ())
    return;
  hl_assert_script (WRAP_SSH START_RECORDING "-- ./loop 0 & await_work 1; " CUT_CONNECTION
                                             "await has_ended; cli report run.hotline",
                    "The connection to there was lost", "stopped when the connection was lost",
                    "work");
}

static void
test_collect_after_loss (void)
{
  if (!hl_test_needs_ssh_host ())
    return;
  hl_assert_script (WRAP_SSH START_RECORDING
                    "-- ./loop 0 & await_work 1; touch offline\n" CUT_CONNECTION
                    "await has_ended; cli collect; echo status $?; rm offline\n"
                    "cli collect; echo status $?; cli report run.hotline\n" NOTHING_WAITS,
                    "“hotline-cli collect”", "Cannot connect", "status 1", "status 0", "work",
                    "[]");
}

static void
test_prove (void)
{
  if (!hl_test_needs_ssh_host () || !hl_test_needs_seal ())
    return;
  hl_assert_script ("mkdir project; mv loop.c project; cd project\n" RECORD "-- loop.c 40000000\n"
                    "sed -i 's|i < n;|i < n / 20;|' loop.c\n"
                    "cli prove --host there --format json -- loop.c 40000000 | "
                    "jq -c '[.verdict, .sealed, .output_matches, .changed_files, "
                    "any(.functions[]; .name == \"work\")]'\n"
                    "git init -q; git add .; git -c user.name=a -c user.email=a@a commit -qm a\n"
                    "sed -i s/done/other/ loop.c\n"
                    "cli prove --host there --time 0.1 --against HEAD -- loop.c 1000; ls",
                    "[\"faster\",true,true,[\"loop.c\"],true]", "other");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/ssh/history-and-source", test_history_and_source);
  g_test_add_func ("/ssh/arguments-stay-text", test_arguments_stay_text);
  g_test_add_func ("/ssh/streams", test_streams);
  g_test_add_func ("/ssh/baseline-is-of-same-machine", test_baseline_is_of_same_machine);
  g_test_add_func ("/ssh/resume", test_resume);
  g_test_add_func ("/ssh/other-source-here", test_other_source_here);
  g_test_add_func ("/ssh/what-to-do", test_what_to_do);
  g_test_add_func ("/ssh/not-installed", test_not_installed);
  g_test_add_func ("/ssh/stop", test_stop);
  g_test_add_func ("/ssh/lost-connection", test_lost_connection);
  g_test_add_func ("/ssh/collect-after-loss", test_collect_after_loss);
  g_test_add_func ("/ssh/prove", test_prove);
  return g_test_run ();
}
