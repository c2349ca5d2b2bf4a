/* The window of experiments: trying sets of compiler options, stopping a series of sizes,
 * consenting to run unsealed, and the history. */

#include "support/hl-test-gui.h"

#include "app/hl-page.h"
#include "views/run/hl-experiment-window.h"

static GtkWindow *
open_when_run (void)
{
  GtkWindow *window;

  hl_gui_wait_for (hl_gui_get_graph () && hl_gui_find_text ("Build and profile the program"));
  gtk_widget_activate_action (hl_gui_find (HL_TYPE_PAGE), "page.experiment", NULL);
  window = hl_gui_await (HL_TYPE_EXPERIMENT_WINDOW);
  hl_gui_focus (window);
  return window;
}

static GtkWindow *
open_experiments (void)
{
  g_free (hl_test_run ("mkdir project && cp \"$PROGRAMS/growth.c\" project"));
  hl_gui_start ("--run -- project/growth.c 1000");
  return open_when_run ();
}

static void
test_options (void)
{
  GtkWindow *window;

  if (!hl_test_needs_seal ())
    return;
  window = open_experiments ();
  hl_gui_send ("key ctrl+a");
  hl_gui_send ("type -- '-O2, -DSLOPPY'");
  hl_gui_click_text ("Start the experiment");
  hl_gui_wait_for (hl_gui_find_text ("-DSLOPPY: the output differs"));
  hl_gui_wait_for (hl_gui_find_text ("No set is best"));
  gtk_window_close (window);
}

static void
test_stop (void)
{
  GtkWindow *window;

  if (!hl_test_needs_seal ())
    return;
  window = open_experiments ();
  hl_gui_click_text ("Scaling");
  hl_gui_click_text ("Start the experiment");
  hl_gui_wait_for (hl_gui_find_text ("Write {n} where the size goes"));
  hl_gui_click_text ("Each number takes the place");
  hl_gui_send ("key ctrl+a type '{n}'");
  hl_gui_click_text ("At least four");
  hl_gui_send ("key ctrl+a type '100, 100000000'");
  hl_gui_send ("key Return");
  hl_gui_wait_for (hl_gui_find_text ("Trying 100000000, 2 of 2"));
  hl_gui_click_text ("Stop the experiment");
  hl_gui_wait_for (hl_gui_find_text ("The experiment was stopped"));
  hl_gui_wait_for (hl_gui_find_text ("The data cannot tell"));

  /* Closing ends the program too, and only then lets go of the window. */
  hl_gui_click_text ("Start the experiment");
  hl_gui_wait_for (hl_gui_find_text ("Trying 100000000, 2 of 2"));
  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);
  gtk_window_close (window);
  hl_gui_wait_for (window == NULL);
}

static void
test_threads (void)
{
  GtkWindow *window;

  if (!hl_test_needs_seal ())
    return;
  g_free (hl_test_run (
      "mkdir project && cp \"$PROGRAMS/parallel/amdahl.c\" project && \"$HOTLINE_CLI\" "
      "record --repeat 1 -- project/amdahl.c 2>&1"));
  hl_gui_start ("--run -- project/amdahl.c");
  window = open_when_run ();
  hl_gui_click_text ("Scaling");
  gtk_drop_down_set_selected (GTK_DROP_DOWN (hl_gui_find_text ("What to vary")), 1);
  hl_gui_click_text ("At least two");
  hl_gui_send ("key ctrl+a type '1, 3'");
  hl_gui_send ("key Return");
  hl_gui_wait_for (hl_gui_find_text ("With 3 threads it is"));
  gtk_window_close (window);
  hl_gui_wait_for (hl_gui_find_text ("Scaling over Threads"));
}

static void
test_unsealed (void)
{
  g_autofree char *path = g_strconcat (hl_test_get_folder (), "/bin:", g_getenv ("PATH"), NULL);
  GtkWindow *window;

  g_free (hl_test_run ("mkdir bin && printf '#!/bin/sh\\nexit 1\\n' >bin/bwrap && chmod +x bin/*"));
  g_setenv ("PATH", path, TRUE);
  window = open_experiments ();
  hl_gui_send ("key Return");
  hl_gui_wait_for (hl_gui_find_text ("Hotline runs the program up to 48 times"));
  hl_gui_click_text ("Run Unsealed");
  hl_gui_wait_for (hl_gui_find_text ("It ran unsealed"));
  gtk_window_close (window);
}

static void
on_pasted (GObject *clipboard, GAsyncResult *result, gpointer text)
{
  *(char **) text = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);
}

static void
test_history (void)
{
  g_autofree char *pasted = NULL;
  GtkWindow *window;

  if (!hl_test_needs_seal () || !hl_test_needs_recorder ("callgrind"))
    return;
  g_free (hl_test_run ("cp -r \"$PROGRAMS/mixture\" project && cd project && "
                       "echo 'p: main.o a.o b.o; $(CC) $^ -o $@' >Makefile && make && cd .. && "
                       "\"$HOTLINE_CLI\" record --with callgrind --build 'make -C project' -- "
                       "project/p 2>&1"));
  hl_gui_start ("--run -- project/p");
  window = open_when_run ();
  hl_gui_send ("key ctrl+a");
  hl_gui_send ("type -- '-DSET=1, -DSET=2'");
  hl_gui_send ("key Return");
  hl_gui_wait_for (hl_gui_find_text ("Copy the snippet"));
  gtk_window_close (window);

  hl_gui_wait_for (!hl_gui_find (HL_TYPE_EXPERIMENT_WINDOW));
  hl_gui_click_text ("A mixture (-DSET=2 for project/b.c) beats -DSET=1");
  window = hl_gui_await (HL_TYPE_EXPERIMENT_WINDOW);
  hl_gui_click_text ("Copy the snippet");
  gdk_clipboard_read_text_async (gtk_widget_get_clipboard (GTK_WIDGET (window)), NULL, on_pasted,
                                 &pasted);
  hl_gui_wait_for (pasted != NULL);
  g_assert_nonnull (strstr (pasted, "b.o: private FILE_OPTIONS = -DSET=2\n"));
  gtk_window_close (window);

  g_free (hl_test_run ("truncate -s 300 \"$(find . -name '*.experiment')\""));
  hl_gui_wait_for (!hl_gui_find (HL_TYPE_EXPERIMENT_WINDOW));
  hl_gui_click_text ("A mixture (");
  hl_gui_wait_for (hl_gui_find_text ("is damaged"));
  gtk_window_close (hl_gui_find (HL_TYPE_EXPERIMENT_WINDOW));
  hl_gui_click_text ("Delete this experiment");
  adw_message_dialog_response (hl_gui_await (ADW_TYPE_MESSAGE_DIALOG), "delete");
  hl_gui_wait_for (!hl_gui_find_text ("Delete this experiment"));
  g_free (hl_test_run ("! find . -name '*.experiment' | grep ."));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/experiments/options", test_options);
  hl_gui_add ("/window/experiments/stop", test_stop);
  hl_gui_add ("/window/experiments/threads", test_threads);
  hl_gui_add ("/window/experiments/unsealed", test_unsealed);
  hl_gui_add ("/window/experiments/history", test_history);
  return g_test_run ();
}
