/* A recorded program's streams behave as they do without Hotline, and its output is still seen. */

#include "support/hl-test-runner.h"

#include <fcntl.h>
#include <pty.h>
#include <stdio.h>
#include <unistd.h>

#include "run/host/hl-drain.h"

/* It goes on only once the file "go" exists, which the tests make after Hotline has ended. */
#define LATE_WRITER "(until [ -e go ]; do sleep 0.05; done; echo late && touch lived) &"
#define AWAIT(condition)                                                                           \
  "for i in $(seq 600); do " condition " && break; sleep 0.05; done; " condition

static const char c_program[] =
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "int main (int argc, char **argv) {\n"
    "  if (argc > 1)\n"
    "    return system (argv[1]) != 0;\n"
    "  long start = ftell (stdout);\n"
    "  printf (\"size ?\\nrows\\n\");\n"
    "  return start < 0 || fseek (stdout, start + 5, SEEK_SET) || putchar ('5') < 0;\n"
    "}\n";

static const char python_program[] = "import os, sys\n"
                                     "if sys.argv[1:]:\n"
                                     "    sys.exit(os.system(sys.argv[1]) != 0)\n"
                                     "start = os.lseek(1, 0, os.SEEK_CUR)\n"
                                     "os.write(1, b'size ?\\nrows\\n')\n"
                                     "os.lseek(1, start + 5, os.SEEK_SET)\n"
                                     "os.write(1, b'5')\n";

/* The script "rec" records a program that patches its own output, or that runs a shell command.
 * Returns FALSE if the test is skipped. */
static gboolean
make_recording_script (const char *recorder)
{
  gboolean is_python = g_str_equal (recorder, "cprofile");
  const char *flags = g_str_equal (recorder, "gprof") ? "-pg" : "";
  g_autofree char *script =
      g_strdup_printf ("#!/bin/sh\nexec $HOTLINE_CLI record --with %s -o r.hotline -- %s \"$@\"\n",
                       recorder, is_python ? "p.py" : "./p");
  g_autofree char *refusal = NULL;

  if (!hl_test_needs_recorder (recorder))
    return FALSE;
  g_free (hl_test_write_file ("p.c", c_program));
  g_free (hl_test_write_file ("p.py", python_program));
  g_free (hl_test_write_file ("rec", script));
  refusal = hl_test_run ("gcc -g %s p.c -o p && chmod +x rec && "
                         "{ ./rec 'touch ran' 2>said; [ -e ran ] || cat said; }",
                         flags);
  g_assert_cmpstr (refusal, ==, "");
  return TRUE;
}

static void
check_output (const char *command, const char *wanted)
{
  g_autofree char *output = hl_test_run ("%s", command);

  g_assert_cmpstr (output, ==, wanted);
}

static void
test_files (gconstpointer recorder)
{
  if (!make_recording_script (recorder))
    return;
  check_output ("{ echo before; ./rec 2>said; } >out; cat out", "before\nsize 5\nrows\n");
  check_output ("./rec 2>said >/dev/null; echo $?", "0\n");
  check_output ("echo old >out; ./rec 'echo 1; echo 2 >&2; echo 3' >>out 2>&1; head -n 4 out",
                "old\n1\n2\n3\n");
  check_output ("./rec 'test -f /dev/stdout && echo file >/dev/stdout' 2>said >out; cat out",
                "file\n");
}

static void
test_descriptors (gconstpointer recorder)
{
  if (!make_recording_script (recorder))
    return;
  check_output ("echo given >in; ./rec 'cat <&3; echo taken >&7' 3<in 7>out 2>said; cat out",
                "given\ntaken\n");
  /* Valgrind keeps its own at high numbers. perf leaks an eventfd, and heaptrack a file of /proc.
   */
  check_output ("list='find /proc/self/fd -name \"?\" ! -lname \"*eventfd*\" ! -lname \"/proc/*\" "
                "! -lname $PWD'; sh -c \"$list\" 9<in >alone; "
                "./rec \"$list\" 9<in >recorded 2>said; diff alone recorded; grep -c /9 alone",
                "1\n");
}

static void
test_left_behind (gconstpointer recorder)
{
  if (!make_recording_script (recorder))
    return;
  check_output ("./rec '" LATE_WRITER
                "' >out 2>said; touch go; " AWAIT ("[ -e lived ]") "; cat out; rm go lived",
                "late\n");
  check_output ("{ ./rec '" LATE_WRITER
                "' 2>said; touch go; } | cat; " AWAIT ("[ -e lived ]") "; rm go lived",
                "late\n");
  check_output ("./rec '" LATE_WRITER "' >/dev/null 2>said; touch go; " AWAIT ("[ -e lived ]"), "");
}

static void
test_order_in_pipe (void)
{
  check_output ("seq 400 >wanted; $HOTLINE_CLI record --with heaptrack -o r.hotline -- "
                "sh -c 'for i in $(seq 1 2 400); do echo $i; echo $((i + 1)) >&2; done' 2>&1 | "
                "grep -x '[0-9]*' | diff wanted -",
                "");
}

static void
test_repeats_reread (void)
{
  check_output ("echo given >in; $HOTLINE_CLI record --with heaptrack --repeat 3 -o r.hotline -- "
                "bash -c 'read -ru 3 word && echo $word' 3<in 2>said; echo $?",
                "given\n0\n");
}

static void
test_folder_outlives_users (void)
{
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), "scratch", NULL);

  g_free (hl_test_run ("mkdir scratch"));
  hl_host_remove_when_unused (folder);
  g_free (hl_test_run (
      "mkdir scratch; sh -c 'touch started; until [ -e go ]; do sleep 0.05; done; "
      "touch $0/late lived' $PWD/scratch >/dev/null 2>&1 & " AWAIT ("[ -e started ]")));
  hl_host_remove_when_unused (folder);
  g_free (hl_test_run (
      "test -d scratch && touch go && " AWAIT ("[ ! -e scratch ]") " && test -e lived"));
}

typedef struct
{
  HlOutputCapture sight;
  char *text;
} Seen;

static void
seen_clear (Seen *seen)
{
  g_free (seen->text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Seen, seen_clear)

static Seen
run_digested (const char *script, int terminal_fd, gboolean is_quiet)
{
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree char *wanted_digest = NULL;
  HlHostCommand command = { .argv = (const char *[]){ "sh", "-c", script, NULL },
                            .folder = hl_test_get_folder (),
                            .terminal_fd = terminal_fd,
                            .transcript = g_string_new (NULL),
                            .digest = digest,
                            .is_quiet = is_quiet };
  HlHostExit outcome;

  g_assert_true (hl_host_run (&command, &outcome, NULL, NULL));
  g_assert_cmpint (outcome.repeat.status, ==, 0);
  wanted_digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, command.transcript->str, -1);
  g_assert_cmpstr (g_checksum_get_string (digest), ==, wanted_digest);
  return (Seen){ .sight = outcome.output, .text = g_string_free (command.transcript, FALSE) };
}

/* Runs a script with `fd` as the standard output of this process, and perhaps its errors too. */
static Seen
run_redirected (const char *script, int fd, gboolean takes_errors, gboolean is_quiet)
{
  int output = fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  int errors = fcntl (STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  Seen seen;

  fflush (stdout);
  dup2 (fd, STDOUT_FILENO);
  dup2 (takes_errors ? fd : errors, STDERR_FILENO);
  seen = run_digested (script, HL_HOST_OWN_STREAMS, is_quiet);
  dup2 (output, STDOUT_FILENO);
  dup2 (errors, STDERR_FILENO);
  close (output);
  close (errors);
  return seen;
}

typedef struct
{
  const char *name;
  const char *path; /* NULL for a file that holds "earlier\n" */
  int flags;
  const char *script;
  HlOutputCapture sight;
  const char *text;
} Redirection;

static const Redirection redirections[] = {
  { "file", NULL, O_TRUNC, "./p", HL_OUTPUT_SEEN, "size 5\nrows\n" },
  { "appended", NULL, O_APPEND, "echo new", HL_OUTPUT_SEEN, "new\n" },
  { "by-name", NULL, O_TRUNC, "echo new >/dev/stdout", HL_OUTPUT_SEEN, "new\n" },
  { "with-errors", NULL, O_APPEND, "echo 1; echo 2 >&2", HL_OUTPUT_SEEN_WITH_ERRORS, "1\n2\n" },
  { "null", "/dev/null", 0, "./p", HL_OUTPUT_SEEN, "size 5\nrows\n" },
  { "emptied", NULL, O_APPEND, "echo longer than before >/dev/stdout", HL_OUTPUT_UNSEEN },
  { "overwritten", NULL, 0, "echo new", HL_OUTPUT_UNSEEN },
  { "device", "/dev/full", 0, "! echo new 2>/dev/null", HL_OUTPUT_UNSEEN },
  { "too-long", "/dev/null", 0, "truncate -s 300M /dev/stdout", HL_OUTPUT_UNSEEN },
};

static void
test_redirection (gconstpointer data)
{
  const Redirection *wanted = data;
  g_autofree char *file = hl_test_write_file ("out", "earlier\n");
  int fd = open (wanted->path ? wanted->path : file, O_WRONLY | O_CLOEXEC | wanted->flags);
  gboolean takes_errors = wanted->sight == HL_OUTPUT_SEEN_WITH_ERRORS;
  g_auto (Seen) first = { 0 };
  g_auto (Seen) repeat = { 0 };

  g_free (hl_test_write_file ("p.c", c_program));
  g_free (hl_test_run ("gcc p.c -o p"));
  first = run_redirected (wanted->script, fd, takes_errors, FALSE);
  g_assert_cmpint (first.sight, ==, wanted->sight);
  if (wanted->text)
    {
      g_free (hl_test_run ("cp out first"));
      repeat = run_redirected (wanted->script, fd, takes_errors, TRUE);
      g_assert_cmpint (repeat.sight, ==, wanted->sight);
      g_assert_cmpstr (first.text, ==, wanted->text);
      g_assert_cmpstr (repeat.text, ==, wanted->text);
      check_output ("cmp first out", "");
    }
  close (fd);
}

static void
test_null_holds_no_memory (void)
{
  int fd = open ("/dev/null", O_WRONLY | O_CLOEXEC);
  g_autofree char *script = g_strdup_printf (
      "(exec 3>&1; until [ -e go ]; do sleep 0.05; done; truncate -s %d /dev/fd/3; "
      "echo more >>/dev/fd/3; " AWAIT ("[ $(stat -Lc %%b /dev/fd/3) = 0 ]") " && touch freed) &",
      HL_DRAIN_MAX_KEPT_BYTES);
  g_auto (Seen) seen = run_redirected (script, fd, FALSE, FALSE);

  check_output ("touch go; " AWAIT ("[ -e freed ]"), "");
  close (fd);
}

static void
check_terminal_shows (int master_fd, const char *wanted)
{
  g_autoptr (GString) text = g_string_new (NULL);
  char byte;

  while (text->len < strlen (wanted) && read (master_fd, &byte, 1) == 1)
    g_string_append_c (text, byte);
  g_assert_cmpstr (text->str, ==, wanted);
}

/* `is_own` tells the window's terminal from the one that hotline-cli is started in. */
static void
test_terminal (gconstpointer is_own)
{
  const char *script = "test -t 1 && stty -echo <&1 && echo early; " LATE_WRITER;
  g_auto (Seen) seen = { 0 };
  struct termios mode;
  int master_fd, fd;

  g_assert_no_errno (openpty (&master_fd, &fd, NULL, NULL, NULL));
  seen = is_own ? run_digested (script, fd, FALSE) : run_redirected (script, fd, FALSE, FALSE);
  g_assert_cmpint (seen.sight, ==, HL_OUTPUT_SEEN);
  g_assert_cmpstr (seen.text, ==, "early\n");
  g_assert_no_errno (tcgetattr (fd, &mode));
  g_assert_false (mode.c_lflag & ECHO);
  close (fd);

  check_output ("touch go; " AWAIT ("[ -e lived ]"), "");
  check_terminal_shows (master_fd, "early\r\nlate\r\n");
  close (master_fd);
}

static void
add_test (const char *group, const char *name, gconstpointer data, GTestDataFunc function)
{
  g_autofree char *path = g_strdup_printf ("/streams/%s/%s", group, name);

  g_test_add_data_func (path, data, function);
}

int
main (int argc, char **argv)
{
  static const char *const recorders[] = { "sampler",   "perf",      "gprof",
                                           "callgrind", "heaptrack", "cprofile" };

  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (recorders); i++)
    {
      add_test (recorders[i], "files", recorders[i], test_files);
      add_test (recorders[i], "descriptors", recorders[i], test_descriptors);
      add_test (recorders[i], "left-behind", recorders[i], test_left_behind);
    }
  for (guint i = 0; i < G_N_ELEMENTS (redirections); i++)
    add_test ("seen", redirections[i].name, &redirections[i], test_redirection);
  add_test ("terminal", "inherited", GINT_TO_POINTER (FALSE), test_terminal);
  add_test ("terminal", "own", GINT_TO_POINTER (TRUE), test_terminal);
  g_test_add_func ("/streams/order-in-pipe", test_order_in_pipe);
  g_test_add_func ("/streams/repeats-reread", test_repeats_reread);
  g_test_add_func ("/streams/null-holds-no-memory", test_null_holds_no_memory);
  g_test_add_func ("/streams/folder-outlives-users", test_folder_outlives_users);
  return g_test_run ();
}
