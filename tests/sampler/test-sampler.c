/* Records real programs with the sampler, most of them modes of programs/workloads.c, and checks
 * both the profile and that the program ran as it does alone. Lower bounds are on processor time,
 * or on sleeps, which a busy machine does not shorten. */

#include "sampler/hl-test-sampling.h"

#include "analysis/graph/hl-lines.h"

/* The program's system calls take a few percent of its time. An interrupt would mostly land in one.
 */
static void
test_frequent_calls (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_write_file (
      "p.c", "#include <unistd.h>\n"
             "void work (void) { for (volatile int i = 0; i < 20000;) i++; }\n"
             "int main (void) { for (int i = 0; i < 60000; i++) work (), getppid (); }\n"));
  result = hl_test_record ("recorder", "sampler", "program", "p.c", "repeats", "1");
  g_assert_cmpfloat (get_share (result->profile, "cpu", "work"), >, 0.7);
}

static void
test_callers (gconstpointer flags)
{
  g_autoptr (HlRunResult) result = NULL;
  const HlRepeat *repeat;
  HlProfile *profile;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("workloads.c", flags);
  result = record ("./w", "callers");
  profile = result->profile;
  g_assert_cmpstr (profile->metrics[profile->default_metric].name, ==, "wall");
  g_assert_cmpfloat_with_epsilon (get_share (profile, NULL, "heavy"), 0.9, 0.05);
  g_assert_cmpfloat_with_epsilon (get_share (profile, NULL, "light"), 0.1, 0.05);
  g_assert_cmpfloat (get_share (profile, "cpu", "main"), >, 0.98);

  repeat = &g_array_index (hl_profile_get_run_facts (profile)->repeats, HlRepeat, 0);
  g_assert_cmpfloat_with_epsilon (repeat->user_ns + repeat->system_ns,
                                  get_total (profile, "cpu", NULL), 50 * MS);
  g_assert_cmpint (profile->end_ns - profile->start_ns, >=, repeat->wall_ns);
}

static void
test_wait (gconstpointer flags)
{
  g_autoptr (HlRunResult) result = NULL;
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlLines) lines = NULL;
  const HlLine *line;
  gint64 longest_ns = 0;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("workloads.c", flags);
  /* Neither the shell that waits for the program, nor the program's idle threads, get wall time. */
  result = record ("sh", "-c 'echo $(./w wait pool)'");
  graph = hl_test_analyse (result->profile, NULL);
  lines = hl_lines_new (graph, hl_test_find_function (graph, "doze"), HL_NONE, NULL);
  line = hl_lines_find_hottest (lines, HL_NONE);
  g_assert_cmpuint (line->line, ==, hl_test_find_line ("workloads.c", "the wait"));
  g_assert_cmpfloat_with_epsilon (line->total, 1500 * MS, 150 * MS);
  g_assert_cmpfloat (get_share (result->profile, NULL, "doze"), >, 0.9);
  g_assert_cmpint (get_total (result->profile, NULL, "main"), >=, line->total);
  g_assert_cmpint (get_total (result->profile, "cpu", "doze"), <, 50 * MS);
  g_assert_cmpint (get_total (result->profile, "blocked", "idle"), >, 16 * 1000 * MS);

  for (guint i = 0; i < result->profile->n_waits; i++)
    longest_ns =
        MAX (longest_ns, result->profile->waits[i].end_ns - result->profile->waits[i].start_ns);
  g_assert_cmpint (longest_ns, >, 1350 * MS);
}

static void
test_pool_and_lock (void)
{
  g_autoptr (HlRunResult) pool = NULL;
  g_autoptr (HlRunResult) lock = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("workloads.c", "-O2");
  pool = record ("./w", "burn pool");
  g_assert_cmpfloat (get_share (pool->profile, NULL, "heavy"), >, 0.85);
  lock = record ("./w", "lock");
  g_assert_cmpint (get_total (lock->profile, NULL, "contend"), >, 300 * MS);
}

/* Four processes share one core. The time for which they are queued counts in no metric. */
static void
test_crowded_core (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("workloads.c", "-O2");
  result = record ("sh", "-c 'core=$(taskset -pc $$ | sed \"s/.*[ ,-]//\"); "
                         "for i in 1 2 3 4; do taskset -c $core ./w burn & done; wait'");
  g_assert_cmpfloat_with_epsilon (get_total (result->profile, NULL, "heavy"), 1200 * MS, 120 * MS);
  g_assert_cmpint (get_total (result->profile, "blocked", "heavy"), <, 60 * MS);
  hl_test_check_note (result->profile, HL_NOTE_MISSING, "free processor");
}

static void
test_family (void)
{
  static const char *const functions[] = { "in_thread", "in_child", "in_library" };
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("workloads.c", "-O2 -shared -fPIC && mv w library.so");
  build ("workloads.c", "-O2");
  result = record ("./w", "family ./library.so");
  for (guint i = 0; i < G_N_ELEMENTS (functions); i++)
    g_assert_cmpfloat_with_epsilon (get_total (result->profile, "cpu", functions[i]), 200 * MS,
                                    50 * MS);
  g_assert_cmpuint (result->profile->n_threads, ==, 3);
}

static void
test_deep_stack_after_exec (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("workloads.c", "-O2");
  result = record ("./w", "exec './w deep; exit 7'");
  g_assert_cmpint (result->status, ==, 7);
  g_assert_cmpint (get_total (result->profile, "cpu", "main"), >, 150 * MS);
}

/* The program checks for itself that no system call fails or ends early. */
static void
test_undisturbed (gconstpointer flags)
{
  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_run (PRELUDE "gcc %s -o u \"$PROGRAMS/undisturbed.c\"; "
                               "timeout 100 \"$S\" --output out -- ./u",
                       (const char *) flags));
}

static void
test_death (gconstpointer number)
{
  g_autofree char *arguments = g_strdup_printf ("die %d", GPOINTER_TO_INT (number));
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("workloads.c", "-O2");
  result = record ("./w", arguments);
  g_assert_cmpint (result->status, ==, -GPOINTER_TO_INT (number));
  g_assert_cmpint (get_total (result->profile, NULL, "heavy"), >, 150 * MS);
}

/* Has Python start the sampler as a shell with job control would. Once the command has made the
 * file "ready", it runs the Python code `steps`, in which `job` is the sampler. */
static void
run_job (const char *command, const char *steps)
{
  g_autofree char *script =
      g_strdup_printf ("import os, subprocess, sys, time\n"
                       "from signal import *\n"
                       "def prepare():\n"
                       "    os.setpgid(0, 0)\n"
                       "    for number in SIGINT, SIGTSTP: signal(number, SIG_DFL)\n"
                       "job = subprocess.Popen(sys.argv[1:], preexec_fn=prepare)\n"
                       "while not os.path.exists('ready'): time.sleep(0.01)\n"
                       "%s\n",
                       steps);

  g_free (hl_test_write_file ("job.py", script));
  g_free (hl_test_run (PRELUDE "rm -f ready; timeout 100 python3 job.py \"$S\" --output out -- %s",
                       command));
}

static void
test_interrupt_comes_once (void)
{
  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_run ("gcc -o u \"$PROGRAMS/undisturbed.c\""));
  run_job ("./u ready", "os.kill(job.pid, SIGINT)\nassert job.wait() == 1");
  run_job ("./u ready", "os.killpg(job.pid, SIGINT)\nassert job.wait() == 1");
  run_job ("./u ready", "os.killpg(job.pid, SIGINT)\ntime.sleep(0.1)\n"
                        "os.kill(job.pid, SIGINT)\nassert job.wait() == 1");
}

static void
test_job_control (void)
{
  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("workloads.c", "-O2");
  run_job ("sh -c 'echo $$ >pid; mv pid ready; exec ./w until go'",
           "os.killpg(job.pid, SIGTSTP)\n"
           "assert os.WSTOPSIG(os.waitpid(job.pid, os.WUNTRACED)[1]) == SIGTSTP\n"
           "open('go', 'w')\n"
           "time.sleep(0.3)\n"
           "stat = open('/proc/%d/stat' % int(open('ready').read())).read()\n"
           "assert stat.split()[2] in 'tT', stat\n"
           "os.killpg(job.pid, SIGCONT)\n"
           "assert job.wait() == 0");
}

/* After SIGINT and SIGTERM, killing the sampler kills a program that has ignored both. */
static void
test_stop_by_force (void)
{
  if (!hl_test_needs_recorder ("sampler"))
    return;
  run_job ("sh -c 'trap \"\" INT TERM; echo $$ >pid; mv pid ready; exec sleep 100'",
           "program = os.pidfd_open(int(open('ready').read()))\n"
           "job.send_signal(SIGINT)\n"
           "job.send_signal(SIGTERM)\n"
           "while not os.path.exists('out.%d' % job.pid): time.sleep(0.01)\n"
           "job.kill()\n"
           "import select\n"
           "assert select.select([program], [], [], 50)[0]");
}

/* Without SIGINT and SIGTERM before it, the sampler's death leaves the program running. */
static void
test_sampler_killed (void)
{
  g_autoptr (HlProfile) live = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("workloads.c", "-O2");
  g_free (hl_test_run (PRELUDE "\"$S\" --output out --live live -- sh -c './w until go; : >done' & "
                               "await '[ -e live ]'; kill -KILL $!; wait $! 2>/dev/null || :; "
                               ": >go; await '[ -e done ]'"));
  live = load ("live");
  g_assert_cmpfloat (get_share (live, "cpu", "heavy"), >, 0.5);
}

static void
test_sanitizer (void)
{
  g_autoptr (HlRunResult) clean = NULL;
  g_autoptr (HlRunResult) leaky = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("workloads.c", "-O1 -fsanitize=address");
  clean = hl_test_record ("recorder", "sampler", "program", "./w", "arguments", "leak",
                          "environment", "ASAN_OPTIONS=detect_leaks=1");
  g_assert_cmpint (clean->status, ==, 0);
  g_assert_cmpint (get_total (clean->profile, NULL, "heavy"), >, 150 * MS);
  hl_test_check_note (clean->profile, HL_NOTE_MISSING, "leak check");
  leaky = hl_test_record ("recorder", "sampler", "program", "./w", "arguments", "leak yes",
                          "environment", "ASAN_OPTIONS=detect_leaks=1");
  g_assert_cmpint (leaky->status, ==, 1);
  g_free (hl_test_run ("grep -q 'detected memory leaks' terminal"));
}

static void
test_debugger (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_write_file ("t.c",
                              "#include <sys/ptrace.h>\n"
                              "int main (void) { return ptrace (PTRACE_TRACEME, 0, 0, 0); }\n"));
  g_free (hl_test_run ("gcc -o t t.c"));
  result = record ("sh", "-c './t; exit $?'");
  g_assert_cmpint (result->status, ==, 0);
  hl_test_check_note (result->profile, HL_NOTE_MISSING, "traces processes itself");
}

static void
test_real_programs (void)
{
  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_write_file ("Makefile",
                              "all: a.o b.o c.o d.o\n\t@cksum $^; rm $^; exit 3\n"
                              "%.o:\n\t@gcc -O1 -c -o $@ \"$$PROGRAMS/workloads.c\"\n"));
  g_free (hl_test_write_file (
      "pool.py", "import asyncio, concurrent.futures as f, subprocess, sys\n"
                 "print(list(f.ThreadPoolExecutor(4).map(lambda n: sum(range(n)), [999999] * 8)))\n"
                 "print(subprocess.check_output(['cat'], input=bytes(3000000)).count(0))\n"
                 "asyncio.run(asyncio.sleep(0.1))\n"
                 "sys.exit(5)\n"));
  g_free (hl_test_run (
      PRELUDE "git init -q .; git add .; git -c user.name=a -c user.email=a@b commit -qm One; "
              "for c in 'git log -p --stat' 'git grep -n e' 'git show none' 'python3 pool.py' "
              "'make -s -j4' 'env --list-signal-handling true' 'ls /proc/self/fd'; do "
              "a=0; b=0; $c >alone 2>&1 || a=$?; \"$S\" --output out -- $c >traced 2>&1 || b=$?; "
              "diff alone traced >&2; [ $a = $b ]; done"));
}

static void
test_missing_program (void)
{
  g_autofree char *output = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  output = hl_test_run (PRELUDE "\"$S\" --output out -- ./none 2>&1 || echo $?");
  g_assert_cmpstr (output, ==, "./none: No such file or directory\n127\n");
}

static void
test_earlier_children (void)
{
  g_autoptr (HlProfile) profile = NULL;

  if (!hl_test_needs_attaching ())
    return;
  build ("workloads.c", "-O2");
  g_free (hl_test_run (PRELUDE
                       "sh -c '(./w until go & : >ready; wait) & wait' & w=$!; "
                       "await '[ -e ready ]'; \"$S\" --output out --live live --attach $w & "
                       "await '[ -e live ]'; kill -INT $!; wait $!; mv out.$! profile; "
                       ": >go; wait $w"));
  profile = load ("profile");
  g_assert_cmpfloat (get_share (profile, "cpu", "heavy"), >, 0.8);
}

static void
test_background_threads (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("company.c", "-O2");
  result = record ("./w", "server");
  g_assert_cmpint (get_total (result->profile, NULL, "await_client"), >, 500 * MS);
  g_assert_cmpfloat (get_share (result->profile, NULL, "tidy_up"), <, 0.05);
  g_assert_cmpfloat (get_share (result->profile, NULL, "flush_log"), <, 0.05);
  g_assert_cmpfloat (get_share (result->profile, NULL, "evict"), <, 0.2);
  g_assert_cmpint (get_total (result->profile, "blocked", "tidy_up"), >, 500 * MS);
}

/* The parent waits while the kernel frees each child, which is not waiting for nothing. */
static void
test_exits_count_once (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("company.c", "-O2");
  result = record ("./w", "heir");
  g_assert_cmpfloat (get_share (result->profile, "cpu", "(process exit)"), >, 0.1);
  g_assert_cmpint (get_total (result->profile, NULL, NULL)
                       - get_total (result->profile, "cpu", NULL),
                   <, get_total (result->profile, "blocked", NULL) * 3 / 4);
}

static void
test_few_descriptors (void)
{
  g_autoptr (HlProfile) profile = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("company.c", "-O2");
  g_free (hl_test_run (PRELUDE "ulimit -n 700; timeout 100 \"$S\" --output out -- ./w crowd; "
                               "mv out.* profile"));
  profile = load ("profile");
  g_assert_cmpint (get_total (profile, "cpu", "work"), >, 200 * MS);
}

/* The program fails if a wait of its own does, and timers must not pile up. */
static void
test_leaving_a_server (void)
{
  if (!hl_test_needs_attaching ())
    return;
  build ("company.c", "-O2");
  g_free (hl_test_run (PRELUDE "./w ticker go & w=$!; for i in 1 2 3; do rm -f live; "
                               "\"$S\" --output out --live live --attach $w & "
                               "await '[ -e live ]'; kill -INT $!; wait $!; done; "
                               "n=$(grep -c ^ID /proc/$w/timers || :); : >go; wait $w; "
                               "[ \"${n:-0}\" -lt 3 ]"));
}

static void
test_daemon (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("company.c", "-O2");
  result = record ("./w", "daemon");
  g_assert_cmpint (result->status, ==, 7);
  g_assert_cmpint (get_total (result->profile, "cpu", "work"), >, 250 * MS);
  hl_test_check_note (result->profile, HL_NOTE_INFO, "daemon");
}

/* The helper has a session of its own, but the program went on working after it had started it. */
static void
test_helper_is_no_daemon (void)
{
  g_autoptr (HlProfile) profile = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("company.c", "-O2");
  g_free (hl_test_run (
      PRELUDE "\"$S\" --output out -- ./w helper go >/dev/null 2>&1; mv out.* profile; "
              ": >go; await '! ls -l /proc/[0-9]*/exe 2>/dev/null | grep -qF \"$PWD/w\"'"));
  profile = load ("profile");
  hl_test_check_note (profile, HL_NOTE_MISSING, "left 1 process behind");
}

/* The program checks for itself that its call ends as it would alone. */
static void
test_woken (gconstpointer last_argument)
{
  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("woken.c", "-O0");
  g_free (hl_test_run (PRELUDE
                       "for call in $(./w); do "
                       "\"$S\" --output out -- sh -c \"timeout --foreground 100 ./w $call %s; "
                       "echo \\$? >status; mv status $call\" >&2 || :; "
                       "await '[ -e $call ]'; [ $(cat $call) = 0 ]; done",
                       (const char *) last_argument));
}

/* A whole copy takes so long that many samples fall into it. */
static void
test_copy_is_whole (void)
{
  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_write_file (
      "p.c", "#define _GNU_SOURCE\n#include <sys/mman.h>\n#include <unistd.h>\n"
             "int main (void) { int a = memfd_create (\"a\", 0), b = memfd_create (\"b\", 0);\n"
             "  return ftruncate (a, 64 << 20) || copy_file_range (a, 0, b, 0, 64 << 20, 0) != 64 "
             "<< 20; }\n"));
  g_free (
      hl_test_run (PRELUDE "gcc -o p p.c; for i in 1 2 3; do \"$S\" --output out -- ./p; done"));
}

static void
test_processes_left_behind (void)
{
  g_autoptr (HlProfile) profile = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_run (PRELUDE
                       "mkfifo go; \"$S\" --output out -- "
                       "sh -c '(: >ready; read -r word <go) & until [ -e ready ]; do :; done'; "
                       "echo >go; mv out.* profile"));
  profile = load ("profile");
  hl_test_check_note (profile, HL_NOTE_MISSING, "left 1 process behind");
}

static void
test_attach (void)
{
  g_autoptr (HlProfile) profile = NULL;

  if (!hl_test_needs_attaching ())
    return;
  build ("workloads.c", "-O2");
  g_free (hl_test_run (PRELUDE "./w until go & w=$!; \"$S\" --output out --live live --attach $w & "
                               "await '[ -e live ]'; kill -INT $!; wait $!; mv out.$! profile; "
                               "grep -q 'TracerPid:.0' /proc/$w/status; : >go; wait $w"));
  profile = load ("profile");
  g_assert_cmpfloat (get_share (profile, "cpu", "heavy"), >, 0.8);
}

static void
test_attach_refused (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  result = hl_test_record ("recorder", "sampler", "attach", "2147483647");
  g_assert_nonnull (strstr (result->failure->text, "No such process"));
}

static void
test_region (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("workloads.c", "-O2");
  result = hl_test_record ("recorder", "sampler", "program", "./w", "arguments", "region",
                           "start-paused", "yes");
  g_assert_cmpint (result->status, ==, 0);
  g_assert_cmpfloat_with_epsilon (get_total (result->profile, "cpu", "heavy"), 200 * MS, 40 * MS);
  g_assert_cmpint (get_total (result->profile, NULL, "light"), ==, 0);
}

/* A pause that began and ended during an earlier repeat must not pause this one. */
static void
test_past_pause (void)
{
  g_autoptr (HlRunConfig) config =
      hl_test_configure ((const char *[]){ "program", "./w", "arguments", "burn", NULL });
  HlRunProgress progress = { .pause_toggles = 2 };
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("workloads.c", "-O2");
  result = hl_runner_run (
      &(HlRunRequest){ .config = config, .terminal_fd = HL_HOST_NO_STREAMS, .progress = &progress },
      NULL);
  g_clear_pointer (&progress.live, hl_profile_unref);
  g_assert_cmpint (get_total (result->profile, "cpu", NULL), >=, 290 * MS);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/sampler/callers/O0", "-O0", test_callers);
  g_test_add_data_func ("/sampler/callers/O2", "-O2", test_callers);
  g_test_add_data_func ("/sampler/callers/static", "-O2 -static", test_callers);
  g_test_add_data_func ("/sampler/wait/O0", "-O0", test_wait);
  g_test_add_data_func ("/sampler/wait/O2", "-O2", test_wait);
  g_test_add_func ("/sampler/pool-and-lock", test_pool_and_lock);
  g_test_add_func ("/sampler/crowded-core", test_crowded_core);
  g_test_add_func ("/sampler/family", test_family);
  g_test_add_func ("/sampler/deep-stack-after-exec", test_deep_stack_after_exec);
  g_test_add_data_func ("/sampler/undisturbed/O0", "-O0", test_undisturbed);
  g_test_add_data_func ("/sampler/undisturbed/O2", "-O2", test_undisturbed);
  g_test_add_data_func ("/sampler/undisturbed/sanitizer", "-fsanitize=leak", test_undisturbed);
  g_test_add_func ("/sampler/past-pause", test_past_pause);
  g_test_add_data_func ("/sampler/death/crash", GINT_TO_POINTER (SIGSEGV), test_death);
  g_test_add_data_func ("/sampler/death/kill", GINT_TO_POINTER (SIGKILL), test_death);
  g_test_add_func ("/sampler/interrupt-comes-once", test_interrupt_comes_once);
  g_test_add_func ("/sampler/job-control", test_job_control);
  g_test_add_func ("/sampler/stop-by-force", test_stop_by_force);
  g_test_add_func ("/sampler/sampler-killed", test_sampler_killed);
  g_test_add_func ("/sampler/sanitizer", test_sanitizer);
  g_test_add_func ("/sampler/debugger", test_debugger);
  g_test_add_func ("/sampler/real-programs", test_real_programs);
  g_test_add_func ("/sampler/missing-program", test_missing_program);
  g_test_add_func ("/sampler/attach", test_attach);
  g_test_add_func ("/sampler/earlier-children", test_earlier_children);
  g_test_add_func ("/sampler/processes-left-behind", test_processes_left_behind);
  g_test_add_func ("/sampler/background-threads", test_background_threads);
  g_test_add_func ("/sampler/exits-count-once", test_exits_count_once);
  g_test_add_func ("/sampler/few-descriptors", test_few_descriptors);
  g_test_add_func ("/sampler/leaving-a-server", test_leaving_a_server);
  g_test_add_func ("/sampler/daemon", test_daemon);
  g_test_add_func ("/sampler/helper-is-no-daemon", test_helper_is_no_daemon);
  g_test_add_data_func ("/sampler/woken/sampler-lives", "", test_woken);
  g_test_add_data_func ("/sampler/woken/sampler-dies", "\\$PPID", test_woken);
  g_test_add_func ("/sampler/copy-is-whole", test_copy_is_whole);
  g_test_add_func ("/sampler/attach-refused", test_attach_refused);
  g_test_add_func ("/sampler/region", test_region);
  g_test_add_func ("/sampler/frequent-calls", test_frequent_calls);
  return g_test_run ();
}
