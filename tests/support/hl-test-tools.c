/* Tries each tool on a program that does nothing, and ptrace on a process that only waits. */

#include "support/hl-test-tools.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define EMPTY_PROGRAM "echo 'int main (void) { return 0; }' >p.c && "

/* For each recorder that starts an outside tool, a command that succeeds where the tool works. */
static const struct
{
  const char *recorder;
  const char *command;
} trials[] = {
  { .recorder = "callgrind", .command = "valgrind --tool=callgrind true" },
  { .recorder = "cprofile", .command = "python3 -c 'import cProfile; cProfile.run(\"0\")'" },
  { .recorder = "gcov", .command = EMPTY_PROGRAM "gcc --coverage p.c -o p && ./p && gcov p.c" },
  { .recorder = "gprof", .command = EMPTY_PROGRAM "gcc -pg p.c -o p && ./p && test -s gmon.out" },
  { .recorder = "heaptrack",
    .command = "heaptrack --raw -o out /bin/true && test -s \"$(echo out.*)\"" },
  { .recorder = "jfr",
    .command = "javac -version && java -XX:StartFlightRecording=filename=r.jfr -version" },
  { .recorder = "perf", .command = "perf record --no-buildid-cache -e cpu-clock:u true" },
  { .recorder = "rprof", .command = "Rscript -e 'Rprof()' && test -s Rprof.out" },
};

gboolean
hl_test_needs_program (const char *name)
{
  g_autofree char *path = g_find_program_in_path (name);

  if (!path)
    g_test_skip_printf ("%s is not installed", name);
  return path != NULL;
}

gboolean
hl_test_needs_command (const char *command)
{
  static const char script[] =
      "folder=$(mktemp -d) && cd \"$folder\" || exit; HOME=$folder sh -c \"$0\"; status=$?; "
      "rm -rf \"$folder\"; exit $status";
  const char *argv[] = { "/bin/sh", "-c", script, command, NULL };
  g_autoptr (GError) error = NULL;
  g_autofree char *complaints = NULL;
  int status;

  g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                &complaints, &status, &error);
  g_assert_no_error (error);
  if (g_spawn_check_wait_status (status, NULL))
    return TRUE;

  /* The reason has to fit on the test's line of the report. */
  g_strdelimit (complaints, "\n", ' ');
  g_test_skip_printf ("“%s” fails here: %.200s", command, g_strstrip (complaints));
  return FALSE;
}

gboolean
hl_test_needs_perf (const char *options)
{
  g_autofree char *command = g_strdup_printf ("perf record %s true", options);

  return hl_test_needs_command (command);
}

/* `perf record` would fall back to the clock, whereas `perf stat` prints no number. */
gboolean
hl_test_needs_hardware_counters (void)
{
  return hl_test_needs_command ("perf stat -x , -e instructions:u true 2>&1 | grep '^[1-9]'");
}

static pid_t
start_idle_process (void)
{
  pid_t pid = fork ();

  g_assert_cmpint (pid, >=, 0);
  if (pid > 0)
    return pid;
  for (;;)
    pause ();
}

static void
end_process (pid_t pid)
{
  kill (pid, SIGKILL);
  waitpid (pid, NULL, 0);
}

static gboolean
can_trace (pid_t pid)
{
  return ptrace (PTRACE_SEIZE, pid, NULL, NULL) == 0;
}

static gboolean
needs_tracing_children (void)
{
  pid_t child = start_idle_process ();
  gboolean is_allowed = can_trace (child);

  end_process (child);
  if (!is_allowed)
    g_test_skip ("This system does not allow ptrace");
  return is_allowed;
}

gboolean
hl_test_needs_attaching (void)
{
  pid_t target = start_idle_process ();
  pid_t tracer = fork ();
  int status = -1;

  g_assert_cmpint (tracer, >=, 0);
  if (tracer == 0)
    _exit (can_trace (target) ? 0 : 1);
  waitpid (tracer, &status, 0);
  end_process (target);
  if (status != 0)
    g_test_skip ("This system does not allow attaching to a process");
  return status == 0;
}

gboolean
hl_test_needs_recorder (const char *recorder)
{
  if (g_str_equal (recorder, "sampler"))
    return needs_tracing_children ();
  for (guint i = 0; i < G_N_ELEMENTS (trials); i++)
    if (g_str_equal (trials[i].recorder, recorder))
      return hl_test_needs_command (trials[i].command);
  g_error ("%s has no trial of the recorder “%s”; add one", __FILE__, recorder);
}

gboolean
hl_test_needs_seal (void)
{
  return hl_test_needs_command (
      "mkdir lower upper work && bwrap --unshare-net --unshare-pid --ro-bind / / --proc /proc "
      "--overlay-src lower --overlay upper work \"$PWD/lower\" true; works=$?; "
      "chmod -R u+rwx work; exit $works");
}
