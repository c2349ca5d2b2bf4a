/* Starts the real program, and reads its window as a screen reader does: on X, on Wayland, and
 * after a second start has passed it a file. */

#include "support/hl-test.h"

#include <atspi/atspi.h>

#define TIMEOUT_US (120 * G_TIME_SPAN_SECOND)
/* How often the window is read while a text is waited for. */
#define POLL_US (50 * G_TIME_SPAN_MILLISECOND)

static GSubprocess *
start (const char *command)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE);

  g_free (hl_test_write_file ("a.folded", "main;parse;scan 50\nmain;draw 30\n"));
  g_subprocess_launcher_set_cwd (launcher, hl_test_get_folder ());
  g_subprocess_launcher_unsetenv (launcher, "GTK_A11Y");
  g_subprocess_launcher_setenv (launcher, "XDG_RUNTIME_DIR", hl_test_get_folder (), TRUE);
  return g_subprocess_launcher_spawn (launcher, NULL, "sh", "-c", command, NULL);
}

/* Also checks that the process had not ended by itself. */
static void
stop (GSubprocess *process)
{
  g_subprocess_force_exit (process);
  g_subprocess_wait (process, NULL, NULL);
  g_assert_true (g_subprocess_get_if_signaled (process));
  g_assert_cmpint (g_subprocess_get_term_sig (process), ==, SIGKILL);
}

/* Adds a line of "role: name" for everything under `node`. */
static void
describe (AtspiAccessible *node, GString *text)
{
  g_autofree char *role = atspi_accessible_get_role_name (node, NULL);
  g_autofree char *name = atspi_accessible_get_name (node, NULL);

  g_string_append_printf (text, "%s: %s\n", role ? role : "", name ? name : "");
  for (int i = 0; i < atspi_accessible_get_child_count (node, NULL); i++)
    {
      g_autoptr (GObject) child = (GObject *) atspi_accessible_get_child_at_index (node, i, NULL);

      if (child)
        describe (ATSPI_ACCESSIBLE (child), text);
    }
}

/* Returns what describe() says of the desktop, as soon as that holds `wanted`. */
static char *
await_spoken (const char *wanted)
{
  gint64 deadline_us = g_get_monotonic_time () + TIMEOUT_US;
  g_autoptr (GString) text = g_string_new (NULL);

  while (!strstr (text->str, wanted))
    {
      g_autoptr (GObject) desktop = (GObject *) atspi_get_desktop (0);

      if (g_get_monotonic_time () > deadline_us)
        g_error ("Nothing is named “%s” in:\n%s", wanted, text->str);
      g_usleep (POLL_US);
      while (g_main_context_iteration (NULL, FALSE))
        continue;
      atspi_accessible_clear_cache (ATSPI_ACCESSIBLE (desktop));
      describe (ATSPI_ACCESSIBLE (desktop), g_string_truncate (text, 0));
    }
  return g_strdup (text->str);
}

static void
test_screen_reader (void)
{
  g_autoptr (GSubprocess) hotline = start ("exec $BUILD/src/app/hotline a.folded");
  g_autofree char *all = await_spoken ("Function scan, Self % 62.5%");

  g_assert_nonnull (strstr (all, ": Flame graph\n"));
  g_free (hl_test_run ("xdotool windowfocus --sync $(xdotool search --sync --onlyvisible --pid %s) "
                       "key Down",
                       g_subprocess_get_identifier (hotline)));
  g_free (await_spoken (": parse\nTotal: 50 · 62.5%"));

  /* A second file goes to the window that is open. */
  g_free (hl_test_run ("echo 'other 1' >b.folded; timeout 60 $BUILD/src/app/hotline b.folded"));
  g_free (await_spoken ("Function other"));
  stop (hotline);
}

static void
test_wayland (void)
{
  g_autoptr (GSubprocess) weston =
      start ("exec weston --backend=headless-backend.so --socket=test 2>/dev/null");
  g_autoptr (GSubprocess) hotline = start (
      "until [ -S test ]; do sleep 0.1; done; echo 'wayland 1' >w.folded; "
      "DISPLAY= GDK_BACKEND=wayland WAYLAND_DISPLAY=test exec $BUILD/src/app/hotline w.folded");

  g_free (await_spoken ("Function wayland"));
  stop (hotline);
  g_subprocess_send_signal (weston, SIGTERM);
  g_subprocess_wait (weston, NULL, NULL);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  /* The library warns of each program that goes away while it is being asked. */
  g_log_set_always_fatal (G_LOG_FATAL_MASK);
  atspi_init ();
  g_test_add_func ("/services/screen-reader", test_screen_reader);
  g_test_add_func ("/services/wayland", test_wayland);
  return g_test_run ();
}
