/* hotline-sampler: runs a command, or attaches to a process, and writes its profile. The tracer
 * gets a thread of its own, and the journal works on this one. docs/sampler.md has the design. */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <locale.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hl-words.h"
#include "sampler/hl-procfs.h"
#include "sampler/hl-tracer.h"

/* The exit statuses that env and timeout use too. */
enum
{
  EXIT_OWN_FAILURE = 125,
  EXIT_CANNOT_RUN = 126,
  EXIT_NOT_FOUND = 127,
};

typedef struct
{
  const char *output, *live, *control, *acknowledgement;
  guint64 attach; /* a pid, or 0 */
  gboolean starts_paused, keeps_interpreter, is_probe;
  char **command;
} Options;

static gboolean
parse_options (Options *options, int argc, char **argv)
{
  static const struct option known[] = {
    { .name = "output", .has_arg = required_argument, .val = 'o' },
    { .name = "live", .has_arg = required_argument, .val = 'l' },
    { .name = "control", .has_arg = required_argument, .val = 'c' },
    { .name = "acknowledge", .has_arg = required_argument, .val = 'k' },
    { .name = "attach", .has_arg = required_argument, .val = 'a' },
    { .name = "paused", .has_arg = no_argument, .val = 'p' },
    { .name = "interpreter", .has_arg = no_argument, .val = 'i' },
    { .name = "probe", .has_arg = no_argument, .val = 'P' },
    { 0 },
  };
  gboolean has_command, attaches;
  int letter;

  while ((letter = getopt_long (argc, argv, "+", known, NULL)) != -1)
    switch (letter)
      {
      case 'o':
        options->output = optarg;
        break;
      case 'l':
        options->live = optarg;
        break;
      case 'c':
        options->control = optarg;
        break;
      case 'k':
        options->acknowledgement = optarg;
        break;
      case 'a':
        if (!g_ascii_string_to_unsigned (optarg, 10, 1, G_MAXINT, &options->attach, NULL))
          return FALSE;
        break;
      case 'p':
        options->starts_paused = TRUE;
        break;
      case 'i':
        options->keeps_interpreter = TRUE;
        break;
      case 'P':
        options->is_probe = TRUE;
        break;
      default:
        return FALSE;
      }
  options->command = argv + optind;

  has_command = options->command[0] != NULL;
  attaches = options->attach != 0;
  return options->is_probe || (options->output && has_command != attaches);
}

static int
fail (const char *what, const char *why)
{
  g_printerr ("%s: %s\n", what, why);
  return EXIT_OWN_FAILURE;
}

/* Starts a child that waits until `gate_fd` is closed, and then runs the command, if there is one.
 */
static GPid
start_child (char **command, const sigset_t *mask, int *gate_fd)
{
  int fds[2], error;
  GPid pid;
  char byte;

  if (pipe2 (fds, O_CLOEXEC) != 0)
    return -1;
  pid = fork ();
  if (pid < 0)
    return -1;
  if (pid > 0)
    {
      close (fds[0]);
      *gate_fd = fds[1];
      return pid;
    }

  close (fds[1]);
  TEMP_FAILURE_RETRY (read (fds[0], &byte, 1));
  if (!command)
    _exit (0);
  sigprocmask (SIG_SETMASK, mask, NULL);
  execvp (command[0], command);
  error = errno;
  fail (command[0], g_strerror (error));
  _exit (error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static int
check_tracing (GPid pid)
{
  static const char *const files[] = { "syscall", "schedstat" };

  if (ptrace (PTRACE_SEIZE, pid, NULL, NULL) != 0)
    return fail ("ptrace", g_strerror (errno));
  /* Any address will do: a fault shows that reading is allowed. */
  if (hl_read_memory (pid, GPOINTER_TO_SIZE (&pid), &(GPid){ 0 }, sizeof pid) == 0
      && errno != EFAULT)
    return fail ("process_vm_readv", g_strerror (errno));
  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autofree char *text = hl_procfs_read (pid, files[i], NULL);

      if (!text)
        return fail (files[i], _ ("This file in /proc cannot be read"));
    }
  return 0;
}

/* Tries what sampling needs, on the given process or on a child. */
static int
probe (const Options *options)
{
  int gate_fd, status;
  GPid pid;

  if (options->attach)
    return check_tracing ((GPid) options->attach);
  pid = start_child (NULL, NULL, &gate_fd);
  if (pid < 0)
    return fail ("fork", g_strerror (errno));
  status = check_tracing (pid);
  close (gate_fd);
  waitpid (pid, NULL, 0);
  return status;
}

/* Changes what the program must not inherit, and so must be called after the fork. */
static void
set_up_own_process (void)
{
  int null_fd = open ("/dev/null", O_RDWR);
  struct rlimit files;

  /* Whoever is at the other end of a pipe must see when the program closes it. */
  if (null_fd >= 0)
    {
      dup2 (null_fd, STDIN_FILENO);
      dup2 (null_fd, STDOUT_FILENO);
    }
  signal (SIGCHLD, SIG_DFL);
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);
  /* The tracer keeps a few files open for each thread. */
  if (getrlimit (RLIMIT_NOFILE, &files) == 0)
    setrlimit (RLIMIT_NOFILE,
               &(struct rlimit){ .rlim_cur = files.rlim_max, .rlim_max = files.rlim_max });
}

static int
open_fifo (const char *path)
{
  return path ? open (path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
}

static gpointer
trace (gpointer job)
{
  hl_trace (job);
  return NULL;
}

/* Returns the status to exit with, or minus the signal that ended the program. */
static int
record (const Options *options, HlTraceJob *job)
{
  g_autofree char *output = g_strdup_printf ("%s.%d", options->output, getpid ());
  g_autofree char *command =
      options->attach ? NULL : hl_words_join ((const char *const *) options->command);
  g_autoptr (HlRelay) relay = options->attach ? NULL : hl_relay_new (job->pid, job->gate_fd);
  g_autoptr (HlJournal) journal = hl_journal_new (output, options->live, command);
  g_autoptr (GError) error = NULL;
  GThread *tracer;

  job->relay = relay;
  job->keeps_interpreter = options->keeps_interpreter;
  job->journal = journal;
  job->control_fd = open_fifo (options->control);
  job->acknowledgement_fd = open_fifo (options->acknowledgement);
  job->starts_paused = options->starts_paused;
  job->is_live = options->live != NULL;
  tracer = g_thread_new ("hl-job", trace, job);
  hl_journal_serve (journal, &error);
  g_thread_join (tracer);

  if (job->attach_error)
    {
      g_unlink (output);
      return fail (_ ("Cannot attach to the process"), g_strerror (job->attach_error));
    }
  if (error)
    fail (_ ("Cannot write the profile"), error->message);
  return error && job->status == 0 ? EXIT_OWN_FAILURE : (int) job->status;
}

int
main (int argc, char **argv)
{
  Options options = { 0 };
  HlTraceJob job = { .gate_fd = -1 };
  sigset_t signals, inherited;
  int status;

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, HL_LOCALE_DIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);

  if (!parse_options (&options, argc, argv))
    {
      g_printerr ("%s\n", _ ("Usage: hotline-sampler --output PREFIX [--live FILE] [--paused]\n"
                             "         [--interpreter] [--control FIFO --acknowledge FIFO] "
                             "(--attach PID | -- COMMAND…)"));
      return EXIT_OWN_FAILURE;
    }
  if (options.is_probe)
    return probe (&options);

  hl_relay_fill_signals (&signals);
  sigprocmask (SIG_BLOCK, &signals, &inherited);
  if (options.attach)
    job.pid = (GPid) options.attach;
  else
    job.pid = start_child (options.command, &inherited, &job.gate_fd);
  if (job.pid < 0)
    return fail (_ ("Cannot start the program"), g_strerror (errno));
  set_up_own_process ();

  status = record (&options, &job);
  if (status >= 0)
    return status;
  /* The sampler dies of the program's signal, but the only core dump is to be the program's. */
  prctl (PR_SET_DUMPABLE, 0);
  hl_relay_take_default_action (-status);
  return 128 - status;
}
