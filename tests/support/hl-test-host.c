/* The script start-host does the work. It holds the servers for as long as its input is open. */

#include "support/hl-test-host.h"

#include <gio/gio.h>

static GSubprocess *script;
static gboolean is_ready;

static void
end_servers (void)
{
  g_output_stream_close (g_subprocess_get_stdin_pipe (script), NULL, NULL);
  g_subprocess_wait (script, NULL, NULL);
  g_clear_object (&script);
}

static void
set_path_variable (const char *name, const char *folder, const char *rest)
{
  g_autofree char *value = g_strconcat (folder, rest, NULL);

  g_setenv (name, value, TRUE);
}

/* `service` may be NULL. */
static void
start_servers (const char *service)
{
  g_autofree char *path = g_build_filename (g_getenv ("PROGRAMS"), "../support/start-host", NULL);
  g_autofree char *folder = g_dir_make_tmp ("hotline-host-XXXXXX", NULL);
  g_autofree char *search = g_strconcat ("/bin:", g_getenv ("PATH"), NULL);
  g_autoptr (GError) error = NULL;
  char answer[sizeof "ready"];

  set_path_variable ("THERE", folder, "");
  set_path_variable ("SLURM_CONF", folder, "/slurm.conf");
  set_path_variable ("PATH", folder, search);
  script = g_subprocess_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, &error,
                             path, folder, service, NULL);
  g_assert_no_error (error);
  atexit (end_servers);
  is_ready =
      g_input_stream_read (g_subprocess_get_stdout_pipe (script), answer, sizeof answer, NULL, NULL)
      > 0;
}

static gboolean
needs_host (const char *service)
{
  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_program ("ssh")
      || !hl_test_needs_program ("/usr/sbin/sshd"))
    return FALSE;
  if (!script)
    start_servers (service);
  if (!is_ready)
    {
      g_test_skip_printf ("%s does not start here", service ? "sshd or Slurm" : "sshd");
      return FALSE;
    }
  g_free (hl_test_run ("ln -sf \"$HOTLINE_CLI\" \"$THERE/host-bin/hotline-cli\" && "
                       "cp \"$PROGRAMS/loop.c\" . && cc -g -O1 -o loop loop.c"));
  return TRUE;
}

gboolean
hl_test_needs_ssh_host (void)
{
  return needs_host (NULL);
}

gboolean
hl_test_needs_slurm_host (void)
{
  return hl_test_needs_program ("sbatch") && hl_test_needs_program ("/usr/sbin/slurmd")
         && needs_host ("slurm");
}

void
hl_test_check_script (const char *commands, const char *const *wanted)
{
  g_autofree char *output =
      hl_test_run ("exec 2>&1 </dev/null; cli () { \"$HOTLINE_CLI\" \"$@\"; }; %s\n%s\n:",
                   HL_TEST_HOST_FUNCTIONS, commands);
  const char *rest = output;

  for (; *wanted; wanted++)
    {
      rest = strstr (rest, *wanted);
      if (!rest)
        g_error ("“%s” is missing from, or out of order in:\n%s", *wanted, output);
      rest += strlen (*wanted);
    }
}
