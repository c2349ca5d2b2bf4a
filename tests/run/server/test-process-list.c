/* Listing processes, and telling one from a later one with its number. */

#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "run/project/hl-project.h"
#include "run/server/hl-attachment.h"
#include "run/server/hl-sockets.h"
#include "support/hl-test-runner.h"

/* Returns once a child waits under this name. */
static GPid
start_child (const char *name)
{
  int ready[2];
  char byte;
  GPid pid;

  g_assert_no_errno (pipe (ready));
  pid = fork ();
  if (pid == 0)
    {
      prctl (PR_SET_PDEATHSIG, SIGKILL);
      prctl (PR_SET_NAME, name);
      close (ready[1]);
      pause ();
      _exit (0);
    }
  close (ready[1]);
  g_assert_cmpint (read (ready[0], &byte, 1), ==, 0);
  close (ready[0]);
  return pid;
}

static void
end_child (GPid pid)
{
  kill (pid, SIGKILL);
  waitpid (pid, NULL, 0);
}

static guint16
get_port (int fd)
{
  struct sockaddr_in address = { 0 };

  g_assert_no_errno (
      getsockname (fd, (struct sockaddr *) &address, &(socklen_t){ sizeof address }));
  return ntohs (address.sin_port);
}

static int
bind_to_loopback (int type)
{
  struct sockaddr_in address = { .sin_family = AF_INET,
                                 .sin_addr.s_addr = htonl (INADDR_LOOPBACK) };
  int fd = socket (AF_INET, type, 0);

  g_assert_no_errno (bind (fd, (struct sockaddr *) &address, sizeof address));
  return fd;
}

static void
test_list (void)
{
  int listener = bind_to_loopback (SOCK_STREAM);
  GPid pid = start_child ("a) R 1 (\n<b>\xff");
  g_autoptr (GPtrArray) processes = NULL;
  const HlProcess *child = NULL;

  g_assert_no_errno (listen (listener, 1));
  processes = hl_process_list_own (NULL, NULL);
  for (guint i = 0; i < processes->len; i++)
    {
      const HlProcess *process = processes->pdata[i];

      g_assert_cmpint (process->pid, !=, getpid ());
      if (process->pid == pid)
        child = process;
    }
  g_assert_nonnull (child);
  g_assert_cmpstr (child->name, ==, "a) R 1 ( <b>\uFFFD");
  g_assert_nonnull (strstr (child->command, "test-process-list"));
  g_assert_cmpuint (child->ports->len, ==, 1);
  g_assert_cmpuint (g_array_index (child->ports, guint16, 0), ==, get_port (listener));
  g_assert_cmpuint (child->n_children, ==, 0);
  g_assert_cmpint (child->age_ns, >, 0);
  end_child (pid);
  close (listener);
}

static guint
count_own_ports (void)
{
  g_autoptr (HlSockets) sockets = hl_sockets_read ();
  g_autoptr (GArray) ports = g_array_new (FALSE, FALSE, sizeof (guint16));

  hl_sockets_find (sockets, getpid (), ports);
  return ports->len;
}

/* A stream socket refuses clients until it listens, whereas a datagram socket never listens. */
static void
test_sockets (void)
{
  int stream = bind_to_loopback (SOCK_STREAM);
  int datagram;

  g_assert_cmpuint (count_own_ports (), ==, 0);
  g_assert_no_errno (listen (stream, 1));
  g_assert_cmpuint (count_own_ports (), ==, 1);
  close (stream);
  datagram = bind_to_loopback (SOCK_DGRAM);
  g_assert_cmpuint (count_own_ports (), ==, 1);
  close (datagram);
}

static void
test_any_name (void)
{
  static const char letters[] = "() R1\n";

  for (guint i = 0; i < 1000; i++)
    {
      char name[HL_PROCESS_NAME_BYTES + 1] = "";
      g_autofree char *text = NULL;
      HlProcessStat parsed;

      for (int at = g_test_rand_int_range (0, sizeof name); at-- > 0;)
        name[at] = letters[g_test_rand_int_range (0, strlen (letters))];
      text = g_strdup_printf ("7 (%s) S 5 7 7 0 -1 0 30 4 0 0 0 0 0 0 20 0 1 0 99 0 0\n", name);
      g_assert_true (hl_process_stat_parse (text, &parsed));
      g_assert_cmpstr (parsed.name, ==, name);
      g_assert_cmpint (parsed.parent, ==, 5);
      g_assert_cmpint (parsed.n_faults, ==, 34);
      text[g_test_rand_int_range (0, strlen (text) - strlen (" 99 0 0\n"))] = '\0';
      g_assert_false (hl_process_stat_parse (text, &parsed));
    }
}

static void
check_refused (const HlRunConfig *config, const char *reason)
{
  g_autoptr (HlRunResult) result = hl_test_record_config (config);

  g_assert_nonnull (strstr (result->failure->text, reason));
  g_assert_null (result->profile);
  g_free (hl_test_run ("test ! -e loaded"));
}

static void
test_stored_number (void)
{
  GPid first = start_child ("server"), second = start_child ("server");
  g_autofree char *number = g_strdup_printf ("%d", first);
  g_autofree char *other_number = g_strdup_printf ("%d", second);
  g_autofree char *old_text = g_strdup_printf ("[Run]\nattach=%d\n", first);
  g_autofree char *path = hl_test_write_file ("run.ini", old_text);
  g_autoptr (HlRunConfig) old = hl_run_config_load (path);
  g_autoptr (HlRunConfig) config =
      hl_test_configure ((const char *[]){ "attach", number, "load", "touch loaded", NULL });
  g_autoptr (HlRunConfig) stored = NULL;
  g_autoptr (HlRunResult) result = hl_run_result_new ();

  check_refused (old, "may have passed to another process");

  hl_attachment_pin (config);
  g_assert_true (hl_run_config_save (config, path, NULL));
  stored = hl_run_config_load (path);
  g_assert_true (hl_attachment_check (stored, result));

  hl_run_config_set (stored, "attach", other_number);
  check_refused (stored, "may have passed to another process");
  end_child (first);
  check_refused (config, "No such process");
  end_child (second);
}

/* A server that was started anew finds its load command again, and another server does not. */
static void
test_configuration_by_name (void)
{
  GPid pids[] = { start_child ("server"), start_child ("server"), start_child ("other") };
  const char *const loads[] = { "", "./client", "" };

  for (guint i = 0; i < G_N_ELEMENTS (pids); i++)
    {
      g_autoptr (HlProcess) process = hl_process_find (pids[i], NULL);
      g_autoptr (HlRunConfig) config = hl_project_propose_for_process (process);

      g_assert_cmpstr (config->load, ==, loads[i]);
      g_assert_cmpstr (config->attach_identity, ==, process->identity);
      hl_run_config_set (config, "load", "./client");
      g_assert_true (hl_project_save (config, NULL));
      end_child (pids[i]);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/process-list/list", test_list);
  g_test_add_func ("/process-list/sockets", test_sockets);
  g_test_add_func ("/process-list/any-name", test_any_name);
  g_test_add_func ("/process-list/stored-number", test_stored_number);
  g_test_add_func ("/process-list/configuration-by-name", test_configuration_by_name);
  return g_test_run ();
}
