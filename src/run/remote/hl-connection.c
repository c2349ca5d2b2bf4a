/* ssh hands its command to the user's login shell, of whatever kind. So that command is always the
 * same, and all that the user has typed goes through the channel, where no shell sees it. */

#include "config.h"

#include "run/remote/hl-connection.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/socket.h>

#include "run/record/hl-recorder-support.h"

/* Every release answers --version, even one that cannot serve. Few systems have ~/.local/bin on the
 * PATH of a command from ssh. */
#define HOST_COMMAND                                                                               \
  "sh -c 'p=$(command -v hotline-cli) || p=$HOME/.local/bin/hotline-cli; "                         \
  "test -x \"$p\" || exit 127; \"$p\" --version && exec \"$p\" serve'"
#define VERSION_PREFIX "hotline-cli "
#define STATUS_NOT_FOUND 127
#define STATUS_OF_SSH 255

/* Ctrl+C is to stop the program, and not to cut the line that brings its profile. */
#define SHIELD_SCRIPT "trap '' INT QUIT; exec \"$@\""

/* These spell users, addresses and URLs, and are safe in a ProxyCommand, which a shell reads. */
#define HOST_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-+%@:/[]"

#define CLOSING_US (5 * G_TIME_SPAN_SECOND)

struct _HlConnection
{
  HlChannel *channel;
  GCancellable *cancellable;
  GThread *thread; /* it waits for the command, and has the members below until it is joined */

  HlHostCommand command;
  GStrv argv;
  gint64 status;
  GError *error;
};

gboolean
hl_connection_is_host_name (const char *text)
{
  g_return_val_if_fail (text != NULL, FALSE);

  return *text && *text != '-' && !strstr (text, "@-") && !text[strspn (text, HOST_CHARACTERS)];
}

static gboolean
add_ssh (GStrvBuilder *words, const char *host, int terminal_fd, HlRunResult *result)
{
  g_autofree char *ssh = hl_host_find_program ("ssh");

  if (!ssh)
    return hl_run_result_fail (result, _ ("Install OpenSSH’s client."), _ ("ssh is not installed"));
  /* A terminal would garble the channel, and a line that has gone silent must come to an end. */
  g_strv_builder_add_many (words, ssh, "-T", "-o", "RemoteCommand=none", "-o",
                           "ServerAliveInterval=15", NULL);
  if (terminal_fd == HL_HOST_NO_STREAMS)
    g_strv_builder_add_many (words, "-o", "BatchMode=yes", NULL);
  g_strv_builder_add_many (words, "--", host, HOST_COMMAND, NULL);
  return TRUE;
}

static GStrv
make_command (const char *host, int terminal_fd, HlRunResult *result)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *helper = NULL;

  g_strv_builder_add_many (words, "/bin/sh", "-c", SHIELD_SCRIPT, "sh", NULL);
  if (*host)
    return add_ssh (words, host, terminal_fd, result) ? g_strv_builder_end (words) : NULL;
  helper = hl_recorder_find_helper ("hotline-remote", result);
  if (!helper)
    return NULL;
  g_strv_builder_add (words, helper);
  return g_strv_builder_end (words);
}

static gpointer
run_command (gpointer data)
{
  HlConnection *self = data;
  HlHostExit ending;

  if (hl_host_run (&self->command, &ending, self->cancellable, &self->error))
    self->status = ending.repeat.status;
  /* A ProxyCommand may outlive ssh, and hold the socket open. */
  shutdown (self->command.channel_fd, SHUT_RDWR);
  close (self->command.channel_fd);
  return NULL;
}

/* Takes `argv`. */
static HlConnection *
start (GStrv argv, int terminal_fd, HlRunResult *result)
{
  HlConnection *self;
  int fds[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) != 0)
    {
      hl_run_result_fail (result, NULL, "%s", g_strerror (errno));
      g_strfreev (argv);
      return NULL;
    }
  self = g_new0 (HlConnection, 1);
  self->channel = hl_channel_new (fds[0], fcntl (fds[0], F_DUPFD_CLOEXEC, 0));
  self->cancellable = g_cancellable_new ();
  self->argv = argv;
  self->status = HL_UNKNOWN;
  self->command = (HlHostCommand){ .argv = (const char *const *) argv,
                                   .folder = "/",
                                   .terminal_fd = terminal_fd,
                                   .channel_fd = fds[1] };
  self->thread = g_thread_new ("hl-ssh", run_command, self);
  return self;
}

static void
await_command (HlConnection *self)
{
  if (!hl_channel_is_lost (self->channel))
    g_cancellable_cancel (self->cancellable);
  g_clear_pointer (&self->thread, g_thread_join);
}

/* A login script may print anything first, even half a line. Sets `version` if one is told. */
static gboolean
await_greeting (HlConnection *self, const HlRunControls *controls, char **version)
{
  while (!hl_run_controls_is_stopped (controls) && !hl_run_controls_is_left (controls))
    {
      g_autofree char *line = hl_channel_receive_line (self->channel);
      const char *told = line ? g_strrstr (line, VERSION_PREFIX) : NULL;

      if (told)
        {
          g_free (*version);
          *version = g_strdup (told + strlen (VERSION_PREFIX));
        }
      else if (line && g_str_has_prefix (line, "hotline-remote "))
        return g_str_equal (line, HL_CHANNEL_GREETING);
      else if (!line && hl_channel_is_lost (self->channel))
        break;
      else if (!line)
        hl_channel_exchange (self->channel, NULL, 0);
    }
  return FALSE;
}

static void
fail_to_connect (const HlConnection *self, const char *host, HlRunResult *result)
{
  g_autofree char *remedy = g_strdup_printf (
      self->command.terminal_fd == HL_HOST_NO_STREAMS
          ? _ ("Check that “ssh %s” logs you in with no question, as a proof cannot ask one.")
          : _ ("The terminal may say why. Check that “ssh %s” logs you in."),
      host);

  hl_run_result_fail (result, remedy, _ ("Cannot connect to %s"), host);
}

/* `version` may be NULL. */
static void
explain (const HlConnection *self, const char *host, const char *version, HlRunResult *result)
{
  g_autofree char *remedy = g_strdup_printf (
      /* Translators: a version, and a host */
      _ ("Install this Hotline, %s, there: in ~/.local, or so that “ssh %s hotline-cli --version” "
         "finds it. The build option -Dgui=false needs no GTK."),
      HL_VERSION, host);

  if (version && !g_str_equal (version, HL_VERSION))
    /* Translators: a host, and a version */
    hl_run_result_fail (result, remedy, _ ("%s has another version of hotline-cli, %s"), host,
                        version);
  else if (self->error && !g_error_matches (self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    hl_run_result_fail (result, NULL, "%s", self->error->message);
  else if (!*host)
    hl_run_result_fail (result, NULL, _ ("Hotline’s “%s” does not start"), "hotline-remote");
  else if (self->status == STATUS_OF_SSH || (self->status < 0 && !version))
    fail_to_connect (self, host, result);
  else if (version)
    hl_run_result_fail (result, remedy, _ ("%s has another build of hotline-cli"), host);
  else if (self->status == STATUS_NOT_FOUND)
    hl_run_result_fail (result, remedy, _ ("hotline-cli is not installed on %s"), host);
  else
    hl_run_result_fail (result, remedy, _ ("hotline-cli does not start on %s"), host);
}

HlConnection *
hl_connection_open (const char *host, const HlRunControls *controls, HlRunResult *result)
{
  g_autoptr (HlConnection) self = NULL;
  g_autofree char *version = NULL;
  GStrv argv;

  g_return_val_if_fail (host != NULL && controls != NULL && result != NULL, NULL);
  g_return_val_if_fail (!*host || hl_connection_is_host_name (host), NULL);

  argv = make_command (host, controls->terminal_fd, result);
  self = argv ? start (argv, controls->terminal_fd, result) : NULL;
  if (!self)
    return NULL;
  if (await_greeting (self, controls, &version) && (!*host || g_strcmp0 (version, HL_VERSION) == 0))
    return g_steal_pointer (&self);

  await_command (self);
  if (hl_run_controls_is_stopped (controls) || hl_run_controls_is_left (controls))
    {
      result->was_interrupted = TRUE;
      hl_run_result_fail (result, NULL, _ ("It was stopped before the host had answered"));
    }
  else
    explain (self, host, version, result);
  return NULL;
}

HlChannel *
hl_connection_get_channel (HlConnection *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->channel;
}

void
hl_connection_free (HlConnection *self)
{
  if (self->thread)
    {
      hl_channel_hang_up (self->channel, CLOSING_US);
      await_command (self);
    }
  hl_channel_free (self->channel);
  g_object_unref (self->cancellable);
  g_strfreev (self->argv);
  g_clear_error (&self->error);
  g_free (self);
}
