/* The window of experiments: trying sets of compiler options, and stopping a series of sizes. */

#include "support/hl-test-gui.h"

#include "app/hl-page.h"
#include "views/run/hl-experiment-window.h"

static GtkWindow *
open_experiments (void)
{
  GtkWindow *window;

  g_free (hl_test_run ("cp \"$PROGRAMS/growth.c\" ."));
  hl_gui_start ("--run -- growth.c 1000");
  hl_gui_wait_for (hl_gui_get_graph () && hl_gui_find_text ("Build and profile the program"));
  gtk_widget_activate_action (hl_gui_find (HL_TYPE_PAGE), "page.experiment", NULL);
  window = hl_gui_await (HL_TYPE_EXPERIMENT_WINDOW);
  hl_gui_focus (window);
  return window;
}

static void
test_options (void)
{
  GtkWindow *window = open_experiments ();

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
  GtkWindow *window = open_experiments ();

  hl_gui_click_text ("Scaling");
  hl_gui_click_text ("Start the experiment");
  hl_gui_wait_for (hl_gui_find_text ("Write {n} where the size goes"));
  hl_gui_click_text ("Each size takes the place");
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

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/experiments/options", test_options);
  hl_gui_add ("/window/experiments/stop", test_stop);
  return g_test_run ();
}
