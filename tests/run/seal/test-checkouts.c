/* A checkout shows its own version, and its commands leave no trace, by each means of isolation. */

#include "support/hl-test-tools.h"
#include "support/hl-test.h"

#include <gio/gunixsocketaddress.h>

#include "base/hl-path.h"
#include "run/seal/hl-checkout.h"

#define LIST_TREE "find . -printf '%p %y %l\\n' -type f -printf '%m ' -exec cat {} ';' | sort"
#define N_TREES 8
#define N_EDITS 12

static char *
dup_path (const char *name)
{
  return g_build_filename (hl_test_get_folder (), name, NULL);
}

/* Returns NULL after skipping the test. The project is the folder "p". */
static HlTestbed *
make_testbed (HlIsolation isolation)
{
  g_autofree char *root = dup_path ("p");
  g_autofree char *path = g_strdup (g_getenv ("PATH"));
  g_autoptr (GError) error = NULL;
  HlTestbed *testbed;

  if (isolation != HL_ISOLATION_COPIED && !hl_test_needs_seal ())
    return NULL;
  g_free (hl_test_run ("mkdir -p p"));
  if (isolation == HL_ISOLATION_COPIED)
    g_setenv ("PATH", "/nonexistent", TRUE);
  testbed = hl_testbed_new ((const char *[]){ root, NULL }, (const char *[]){ NULL },
                            isolation != HL_ISOLATION_SEALED, &error);
  g_setenv ("PATH", path, TRUE);
  g_assert_no_error (error);
  g_assert_cmpint (testbed->isolation, ==, isolation);
  return testbed;
}

static void
list_writes (GHashTable *writes, const HlHostExit *ending, gpointer output)
{
  g_autoptr (GList) paths = g_list_sort (g_hash_table_get_keys (writes), (GCompareFunc) strcmp);

  for (const GList *path = paths; path; path = path->next)
    {
      g_autofree char *text = NULL;

      g_file_get_contents (g_hash_table_lookup (writes, path->data), &text, NULL, NULL);
      g_string_append_printf (output, "[%s=%s]",
                              hl_path_get_relative (path->data, hl_test_get_folder ()),
                              text ? g_strchomp (text) : "deleted");
    }
}

/* Returns what a shell command prints in the checkout, followed by what it has written. */
static char *
execute (HlCheckout *checkout, const char *script, gboolean keeps_writes)
{
  g_autofree char *folder = dup_path ("p");
  g_autoptr (GError) error = NULL;
  GString *output = g_string_new (NULL);
  HlHostCommand command = { .argv = (const char *[]){ "sh", "-c", script, NULL },
                            .folder = folder,
                            .terminal_fd = HL_HOST_NO_STREAMS,
                            .transcript = output,
                            .is_quiet = TRUE };
  HlHostExit ending;

  if (keeps_writes)
    hl_checkout_change (checkout, &command, &ending, NULL, &error);
  else
    hl_checkout_execute (checkout, &command, &ending, list_writes, output, NULL, &error);
  g_assert_no_error (error);
  return g_string_free (output, FALSE);
}

static void
assert_shows (HlCheckout *checkout, const char *script, const char *wanted)
{
  g_autofree char *output = execute (checkout, script, FALSE);

  g_assert_cmpstr (output, ==, wanted);
}

static void
test_writes_are_undone (gconstpointer isolation)
{
  g_autoptr (HlTestbed) testbed = make_testbed (GPOINTER_TO_INT (isolation));
  g_autoptr (HlCheckout) checkout = NULL;
  g_autofree char *before = NULL;
  g_autofree char *folder = NULL;

  if (!testbed)
    return;
  before = hl_test_run ("echo 0 >beside; cd p; mkdir d; echo 1 | tee inbox log d/x >/dev/null; %s",
                        LIST_TREE);
  checkout = hl_checkout_new (testbed, NULL, NULL);
  g_free (execute (checkout, "echo 3 >built", TRUE));
  for (guint i = 0; i < 2; i++)
    assert_shows (
        checkout,
        "cat ../beside inbox built; rm -r inbox d; echo 2 >>log; mkdir d ro; echo 4 >ro/x; "
        "chmod 555 ro",
        "0\n1\n3\n[p/d/x=deleted][p/inbox=deleted][p/log=1\n2][p/ro/x=4]");
  hl_test_check_output ("cd p; " LIST_TREE, before);

  folder = g_strdup (testbed->folder);
  g_clear_pointer (&checkout, hl_checkout_free);
  g_clear_pointer (&testbed, hl_testbed_free);
  g_assert_false (g_file_test (folder, G_FILE_TEST_EXISTS));
}

/* Any name may in turn be a file, a link or a folder. */
static void
edit_at_random (void)
{
  static const char *const edits[] = { "echo $N >$P", "echo $N >$P; chmod 750 $P", "mkdir $P",
                                       "ln -s ../../victim $P", ":" };
  static const char *const paths[] = { "a", "b", "a/a", "a/b", "b/a", "a/a/a", "a/a/b" };
  g_autoptr (GString) script = g_string_new ("cd p;");

  for (guint i = 0; i < N_EDITS; i++)
    g_string_append_printf (
        script,
        "P=%s N=%d; D=$(dirname $P); [ \"$(realpath -q $D)\" = \"$(realpath -qs $D)\" ] && "
        "[ -d $D ] && { rm -rf $P; %s; };",
        paths[g_test_rand_int_range (0, G_N_ELEMENTS (paths))], g_test_rand_int_range (0, 3),
        edits[g_test_rand_int_range (0, G_N_ELEMENTS (edits))]);
  g_free (hl_test_run ("%s true", script->str));
}

static void
test_any_version_returns (gconstpointer isolation)
{
  g_autoptr (HlTestbed) testbed = make_testbed (GPOINTER_TO_INT (isolation));
  g_autofree char *folder = dup_path ("store");
  g_autoptr (HlFileStore) store = hl_file_store_open (folder, NULL);

  g_free (hl_test_run ("mkdir victim; echo precious | tee victim/a victim/b"));
  for (guint i = 0; testbed && i < N_TREES; i++)
    {
      const char *const *roots = (const char *const *) testbed->roots;
      g_autoptr (HlVersion) old = NULL;
      g_autoptr (HlVersion) present = NULL;
      g_autoptr (HlCheckout) checkout = NULL;
      g_autoptr (GArray) changes = NULL;
      g_autofree char *wanted = NULL;

      edit_at_random ();
      wanted = hl_test_run ("cd p; %s", LIST_TREE);
      old = hl_version_take (roots, &(HlVersionOptions){ .store = store }, NULL);
      edit_at_random ();
      present = hl_version_take (roots, &(HlVersionOptions){ .earlier = old }, NULL);
      changes = hl_version_compare (present, old);
      checkout = hl_checkout_new (testbed, NULL, NULL);
      for (guint c = 0; c < changes->len; c++)
        {
          const HlVersionChange *change = &g_array_index (changes, HlVersionChange, c);
          const HlVersionFile *file = change->after;
          g_autofree char *source = file ? hl_file_store_dup_path (store, file->hash) : NULL;

          g_assert_true (file ? hl_checkout_put (checkout, file, source, NULL)
                              : hl_checkout_remove (checkout, change->path, NULL));
        }
      assert_shows (checkout, LIST_TREE, wanted);
    }
  hl_test_check_output ("cat victim/*", "precious\nprecious\n");
}

static void
test_pinned_file (void)
{
  g_autoptr (HlTestbed) testbed = make_testbed (HL_ISOLATION_SEALED);
  g_autoptr (HlCheckout) checkout = testbed ? hl_checkout_new (testbed, NULL, NULL) : NULL;
  g_autofree char *path = dup_path ("p/a");

  if (!testbed)
    return;
  g_free (hl_test_run ("echo 1 >p/a"));
  g_assert_true (hl_checkout_pin (checkout, path, NULL));
  g_free (hl_test_run ("echo 2 >p/a"));
  assert_shows (checkout, "cat a", "1\n");
}

/* The same script reaches the test's own servers and process when it is not sealed. */
static void
test_outside (gconstpointer isolation)
{
  g_autoptr (HlTestbed) testbed = NULL;
  g_autoptr (HlCheckout) checkout = NULL;
  g_autoptr (GSocketListener) listener = g_socket_listener_new ();
  g_autofree char *path = dup_path ("socket");
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  gboolean is_sealed = GPOINTER_TO_INT (isolation) == HL_ISOLATION_SEALED;
  g_autofree char *script = NULL;
  g_autofree char *output = NULL;

  if (!hl_test_needs_program ("python3"))
    return;
  g_assert_true (g_socket_listener_add_address (listener, address, G_SOCKET_TYPE_STREAM,
                                                G_SOCKET_PROTOCOL_DEFAULT, NULL, NULL, NULL));
  script = g_strdup_printf (
      "python3 -c \"from socket import *; print (socket ().connect_ex (('127.0.0.1', %u)) == 0, "
      "socket (AF_UNIX).connect_ex ('%s') == 0)\"; grep -qs test-checkouts /proc/%d/comm && echo "
      "seen; echo 1 >../note",
      g_socket_listener_add_any_inet_port (listener, NULL, NULL), path, getpid ());
  g_free (hl_test_write_file ("note", "0"));
  testbed = make_testbed (GPOINTER_TO_INT (isolation));
  if (!testbed)
    return;
  checkout = hl_checkout_new (testbed, NULL, NULL);
  output = execute (checkout, script, FALSE);
  g_assert_cmpstr (output, ==, is_sealed ? "False False\n[note=1]" : "True True\nseen\n");
  hl_test_check_output ("cat note", is_sealed ? "0" : "1");
}

/* Returns the path of a socket that no overlay covers, unless the build folder is a temporary one.
 */
static char *
listen_beside_build (GSocketListener *listener)
{
  g_autoptr (GSocketAddress) address = NULL;
  g_autofree char *path = g_strdup_printf ("%s/socket-%d", g_getenv ("BUILD"), getpid ());

  address = g_unix_socket_address_new (path);
  g_assert_true (g_socket_listener_add_address (listener, address, G_SOCKET_TYPE_STREAM,
                                                G_SOCKET_PROTOCOL_DEFAULT, NULL, NULL, NULL));
  return g_steal_pointer (&path);
}

/* Other programs open and close their sockets at any time. This bubblewrap removes the test's
 * socket, when asked, after its arguments are made. */
static void
test_passing_sockets (void)
{
  g_autoptr (GSocketListener) listener = g_socket_listener_new ();
  g_autofree char *old_path = g_strdup (g_getenv ("PATH"));
  g_autofree char *path = g_strconcat (hl_test_get_folder (), "/bin:", old_path, NULL);
  g_autoptr (HlTestbed) testbed = NULL;
  g_autoptr (HlCheckout) checkout = NULL;
  g_autofree char *socket = NULL;
  g_autofree char *script = NULL;

  if (!hl_test_needs_seal () || !hl_test_needs_program ("python3"))
    return;
  socket = listen_beside_build (listener);
  g_free (hl_test_run ("mkdir bin; printf '#!/bin/sh\nrm ~/asked 2>/dev/null && rm \"%s\"\n"
                       "exec %%s \"$@\"\n' \"$(command -v bwrap)\" >bin/bwrap; "
                       "chmod +x bin/bwrap; touch asked",
                       socket));
  g_setenv ("PATH", path, TRUE);
  testbed = make_testbed (HL_ISOLATION_SEALED);
  g_setenv ("PATH", old_path, TRUE);
  checkout = hl_checkout_new (testbed, NULL, NULL);
  assert_shows (checkout, "echo 1 >../note", "[note=1]");

  g_free (listen_beside_build (listener));
  script = g_strdup_printf (
      "python3 -Bc \"from socket import *; print (socket (AF_UNIX).connect_ex ('%s') == 0)\"",
      socket);
  assert_shows (checkout, script, "False\n");

  g_free (hl_test_run ("touch asked"));
  assert_shows (checkout, "echo ran", "ran\n");
  g_assert_false (g_file_test (socket, G_FILE_TEST_EXISTS));
}

/* A copy lies at another path, to which its rules must lead. */
static void
test_paths_lead_into_copy (void)
{
  g_autoptr (HlTestbed) testbed = make_testbed (HL_ISOLATION_COPIED);
  g_autoptr (HlCheckout) checkout = NULL;

  g_free (hl_test_run ("echo outside >p2; cd p; echo \"echo 2 >$PWD/a; cat ${PWD}2\" >rules; "
                       "echo 1 >a; ln -s \"$PWD/a\" link"));
  checkout = hl_checkout_new (testbed, NULL, NULL);
  assert_shows (checkout, "sh rules; cat link", "outside\n2\n[p/a=2]");
  hl_test_check_output ("cat p/a", "1");
}

int
main (int argc, char **argv)
{
  static const char *const names[] = { [HL_ISOLATION_SEALED] = "sealed",
                                       [HL_ISOLATION_MOUNTED] = "mounted",
                                       [HL_ISOLATION_COPIED] = "copied" };

  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *undone = g_strconcat ("/checkouts/writes-are-undone/", names[i], NULL);
      g_autofree char *returns = g_strconcat ("/checkouts/any-version-returns/", names[i], NULL);
      g_autofree char *outside = g_strconcat ("/checkouts/outside/", names[i], NULL);

      g_test_add_data_func (undone, GINT_TO_POINTER (i), test_writes_are_undone);
      g_test_add_data_func (returns, GINT_TO_POINTER (i), test_any_version_returns);
      g_test_add_data_func (outside, GINT_TO_POINTER (i), test_outside);
    }
  g_test_add_func ("/checkouts/pinned-file", test_pinned_file);
  g_test_add_func ("/checkouts/passing-sockets", test_passing_sockets);
  g_test_add_func ("/checkouts/paths-lead-into-copy", test_paths_lead_into_copy);
  return g_test_run ();
}
