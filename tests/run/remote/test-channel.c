/* What goes between Hotline and its helper on a host, with no host. */

#include <fcntl.h>
#include <sys/socket.h>

#include "run/remote/hl-connection.h"
#include "run/remote/hl-remote-paths.h"
#include "support/hl-test.h"

static HlChannel *
make_channel (int fd)
{
  return hl_channel_new (fd, fcntl (fd, F_DUPFD_CLOEXEC, 0));
}

static char *
make_bytes (int length)
{
  char *text = g_malloc0 (length + 1);

  for (int i = 0; i < length; i++)
    text[i] = (char) g_test_rand_int_range (1, 256);
  return text;
}

static void
test_orders_arrive_unchanged (void)
{
  g_autoptr (HlChannel) sender = NULL;
  g_autoptr (HlChannel) receiver = NULL;
  g_auto (HlMessage) message = { 0 };
  int fds[2];

  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, fds));
  sender = make_channel (fds[0]);
  receiver = make_channel (fds[1]);
  for (int round = 0; round < 50; round++)
    {
      g_autoptr (HlRunConfig) config = hl_run_config_new ();
      g_autoptr (HlRemoteOrder) order = NULL;
      g_autoptr (HlRemoteOrder) arrived = NULL;

      for (const HlConfigField *field = hl_config_fields; field->key; field++)
        {
          /* Now and then, one is more than a socket holds. */
          g_autofree char *text = make_bytes (g_test_rand_int_range (0, round == 7 ? 40000 : 40));

          hl_run_config_set (config, field->key, text);
        }
      order = hl_remote_order_new_for_run (config,
                                           &(HlRunControls){ .terminal_fd = HL_HOST_NO_STREAMS });
      hl_channel_send_value (sender, HL_MESSAGE_ORDER, hl_remote_order_encode (order));
      for (int n = 0; !hl_channel_receive (receiver, &message); n++)
        hl_channel_exchange (n % 4 == 0 ? sender : receiver, NULL, 0);
      g_assert_cmpint (message.kind, ==, HL_MESSAGE_ORDER);
      arrived = hl_remote_order_decode (message.body);
      g_assert_cmpstr (arrived->id, ==, order->id);
      g_assert_true (hl_run_config_agrees (arrived->sides[HL_AFTER].config, config, 0));
    }
}

static void
test_stray_text_ends_channel (void)
{
  g_autoptr (HlChannel) channel = NULL;
  g_auto (HlMessage) message = { 0 };
  int fds[2];

  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, fds));
  channel = make_channel (fds[0]);
  g_assert_true (hl_host_write_all (fds[1], "You have new mail.\n", 19));
  hl_channel_exchange (channel, NULL, 0);
  g_assert_false (hl_channel_receive (channel, &message));
  g_assert_true (hl_channel_is_lost (channel));
  close (fds[1]);
}

static void
test_host_names (void)
{
  static const char *const good[] = { "login-1", "me@a.example", "::1", "ssh://me@[::1]:22" };
  static const char *const bad[] = { "", "-V", "-oProxyCommand=x", "me@-x", "a b", "a;b", "$(x)" };

  for (guint i = 0; i < G_N_ELEMENTS (good); i++)
    g_assert_true (hl_connection_is_host_name (good[i]));
  for (guint i = 0; i < G_N_ELEMENTS (bad); i++)
    g_assert_false (hl_connection_is_host_name (bad[i]));
}

/* The user's home folder is /home/me, and the test's folder is the host's. */
static void
test_folder_follows_home (void)
{
  g_autoptr (HlRunConfig) config = hl_run_config_new ();
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  g_autoptr (HlRemoteOrder) order = NULL;
  g_autoptr (HlRunConfig) adopted = NULL;
  g_auto (HlRemoteRoots) roots = { 0 };
  g_autofree char *root = g_build_filename (hl_test_get_folder (), "solver", NULL);
  g_autofree char *program = g_build_filename (root, "build/solve", NULL);

  g_free (hl_test_run ("mkdir solver"));
  hl_run_config_set (config, "host", "there");
  hl_run_config_set (config, "project", "/home/me/solver");
  hl_run_config_set (config, "folder", "/home/me/solver");
  hl_run_config_set (config, "program", "/home/me/solver/build/solve");
  hl_run_config_set (config, "input", "/home/me/solver-data/in");
  hl_run_config_set (config, "arguments", "/home/me/solver/text");
  order =
      hl_remote_order_new_for_run (config, &(HlRunControls){ .terminal_fd = HL_HOST_NO_STREAMS });
  g_free (order->home);
  order->home = g_strdup ("/home/me");

  adopted = hl_remote_adopt_config (order, HL_AFTER, &roots, result);
  g_assert_cmpstr (adopted->folder, ==, root);
  g_assert_cmpstr (adopted->program, ==, program);
  g_assert_cmpstr (adopted->input, ==, config->input);
  g_assert_cmpstr (adopted->arguments, ==, config->arguments);
  g_assert_false (hl_run_config_is_remote (adopted));
  hl_remote_restore_config (adopted, config);
  g_assert_true (hl_run_config_agrees (adopted, config, 0));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/channel/orders-arrive-unchanged", test_orders_arrive_unchanged);
  g_test_add_func ("/channel/stray-text", test_stray_text_ends_channel);
  g_test_add_func ("/channel/host-names", test_host_names);
  g_test_add_func ("/channel/folder-follows-home", test_folder_follows_home);
  return g_test_run ();
}
