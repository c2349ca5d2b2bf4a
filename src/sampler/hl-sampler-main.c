/* hotline-sampler: runs a command, or attaches to a process, and writes its profile. */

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

#include "run/project/hl-run-config.h"
#include "sampler/hl-procfs.h"
#include "sampler/hl-tracer.h"

/* As env and timeout have them. */
enum
{
  EXIT_OWN_FAILURE = 125,
  EXIT_CANNOT_RUN = 126,
  EXIT_NOT_FOUND = 127,
};

typedef struct
{
  const char *output, *live, *control, *acknowledgement;
  guint64 attach;
  gboolean starts_paused, is_probe;
  char **command;
} Options;

static gboolean
parse (Options *options, int argc, char **argv)
{
  static const struct option known[] = {
    { "output", required_argument, NULL, 'o' },  { "live", required_argument, NULL, 'l' },
    { "control", required_argument, NULL, 'c' }, { "acknowledge", required_argument, NULL, 'k' },
    { "attach", required_argument, NULL, 'a' },  { "paused", no_argument, NULL, 'p' },
    { "probe", no_argument, NULL, 'P' },         { NULL },
  };

  for (int letter; (letter = getopt_long (argc, argv, "+", known, NULL)) != -1;)
    if (letter == 'o')
      options->output = optarg;
    else if (letter == 'l')
      options->live = optarg;
    else if (letter == 'c')
      options->control = optarg;
    else if (letter == 'k')
      options->acknowledgement = optarg;
    else if (letter == 'p')
      options->starts_paused = TRUE;
    else if (letter == 'P')
      options->is_probe = TRUE;
    else if (letter != 'a'
             || !g_ascii_string_to_unsigned (optarg, 10, 1, G_MAXINT, &options->attach, NULL))
      return FALSE;
  options->command = argv + optind;
  return options->is_probe || (options->output && !*options->command != !options->attach);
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

  if (pipe2 (fds, O_CLOEXEC) != 0 || (pid = fork ()) < 0)
    return -1;
  close (fds[pid == 0]);
  *gate_fd = fds[1];
  if (pid > 0)
    return pid;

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
  if ((pid = start_child (NULL, NULL, &gate_fd)) < 0)
    return fail ("fork", g_strerror (errno));
  status = check_tracing (pid);
  close (gate_fd);
  waitpid (pid, NULL, 0);
  return status;
}

/* What the sampler changes about itself, once the program cannot inherit it. */
static void
part_from_program (void)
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
  /* Each thread takes two. */
  if (getrlimit (RLIMIT_NOFILE, &files) == 0)
    setrlimit (RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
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

/* Returns a status as in HlRepeat. */
static int
record (const Options *options, HlTraceJob *job)
{
  g_autofree char *output = g_strdup_printf ("%s.%d", options->output, getpid ());
  g_autofree char *command =
      options->attach ? NULL : hl_run_join_words ((const char *const *) options->command);
  g_autoptr (HlRelay) relay = options->attach ? NULL : hl_relay_new (job->pid, job->gate_fd);
  g_autoptr (HlJournal) journal = hl_journal_new (output, options->live, command);
  g_autoptr (GError) error = NULL;
  GThread *tracer;

  job->relay = relay;
  job->journal = journal;
  job->control_fd = open_fifo (options->control);
  job->acknowledgement_fd = open_fifo (options->acknowledgement);
  job->starts_paused = options->starts_paused;
  job->is_live = options->live != NULL;
  tracer = g_thread_new ("hl-tracer", trace, job);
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

  if (!parse (&options, argc, argv))
    {
      g_printerr ("%s\n", _ ("Usage: hotline-sampler --output PREFIX [--live FILE] [--paused]\n"
                             "         [--control FIFO --acknowledge FIFO] "
                             "(--attach PID | -- COMMAND…)"));
      return EXIT_OWN_FAILURE;
    }
  if (options.is_probe)
    return probe (&options);

  hl_relay_fill_signals (&signals);
  sigprocmask (SIG_BLOCK, &signals, &inherited);
  job.pid = options.attach ? (GPid) options.attach
                           : start_child (options.command, &inherited, &job.gate_fd);
  if (job.pid < 0)
    return fail (_ ("Cannot start the program"), g_strerror (errno));
  part_from_program ();

  status = record (&options, &job);
  if (status >= 0)
    return status;
  /* The only core dump is to be the program's. */
  prctl (PR_SET_DUMPABLE, 0);
  hl_relay_suffer (-status);
  return 128 - status;
}
