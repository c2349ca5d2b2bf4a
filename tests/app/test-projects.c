/* Opening a folder: choosing among its targets, and keeping several configurations. */

#include "support/hl-test-gui.h"

#define CHOOSER "The project’s configurations"

static const HlRunConfig *
get_config (void)
{
  return hl_session_get_config (hl_page_get_session (hl_gui_await (HL_TYPE_PAGE)));
}

static gboolean
shows_configuration (const char *name)
{
  return g_str_equal (get_config ()->name, name);
}

/* The other configuration, if there is one, is listed by a worker, and moves the items below it. */
static void
choose_in_menu (const char *item, const char *other)
{
  hl_gui_focus (hl_gui_find (HL_TYPE_WINDOW));
  hl_gui_click_text (CHOOSER);
  hl_gui_wait_for (!other || hl_gui_find_text (other));
  hl_gui_click_text (item);
}

static void
answer (const char *response)
{
  AdwMessageDialog *dialog = hl_gui_await (ADW_TYPE_MESSAGE_DIALOG);

  adw_message_dialog_response (dialog, response);
  gtk_window_destroy (GTK_WINDOW (dialog));
}

/* Only running the makefile tells what it makes, and that waits for the click. */
static void
test_build_and_choose (void)
{
  g_free (
      hl_test_run ("mkdir p && echo 'int main (void) { return 0; }' >p/main.c && "
                   "echo 'all: ; touch ../ran; cc -g main.c -o $(addsuffix ver,sol)' >p/Makefile"));
  hl_gui_start ("p/Makefile");
  hl_gui_wait_for (hl_gui_find_text ("Its programs are not known yet"));
  g_free (hl_test_run ("test ! -e ran"));

  hl_gui_click_text ("Run this command");
  hl_gui_click_text ("solver");
  hl_gui_wait_for (shows_configuration ("solver"));
  g_assert_cmpstr (get_config ()->build, ==, "make");
  g_assert_cmpstr (get_config ()->program, ==, "./solver");
  hl_gui_click_text ("Build and profile");
  hl_gui_wait_for (hl_gui_find_text ("Actions for Run 1"));
  hl_gui_close ();
}

static void
test_configurations (void)
{
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), "p", NULL);

  g_free (hl_test_run ("mkdir p && echo 'print(1)' >'p/a&<b>.py' && echo 'print(2)' >p/second.py"));
  hl_gui_start ("p");
  hl_gui_click_text ("b>.py");
  hl_gui_wait_for (shows_configuration ("a&<b>.py"));
  hl_gui_click_text ("Build and profile");
  hl_gui_wait_for (hl_gui_find_text ("Actions for Run 1"));

  choose_in_menu ("Rename…", NULL);
  hl_gui_focus (hl_gui_await (ADW_TYPE_MESSAGE_DIALOG));
  hl_gui_send ("key ctrl+a type Small");
  hl_gui_send ("key Return");
  hl_gui_wait_for (shows_configuration ("Small"));

  choose_in_menu ("Add a Configuration…", NULL);
  hl_gui_click_text ("second.py");
  hl_gui_wait_for (shows_configuration ("second.py"));
  hl_gui_settle ();
  g_assert_null (hl_gui_find_text ("Actions for Run 1"));

  choose_in_menu ("Small", "Small");
  hl_gui_wait_for (shows_configuration ("Small") && hl_gui_find_text ("Actions for Run 1"));
  choose_in_menu ("Remove…", "second.py");
  answer ("remove");
  hl_gui_wait_for (shows_configuration ("second.py"));

  /* All of that happened in one tab. */
  hl_gui_focus (hl_gui_find (HL_TYPE_WINDOW));
  hl_gui_send ("key ctrl+w");
  hl_gui_wait_for (hl_gui_find_text ("Open Folder…"));
  gtk_widget_activate_action (hl_gui_find (HL_TYPE_WINDOW), "win.open-path", "^ay", folder);
  hl_gui_wait_for (shows_configuration ("second.py"));
  hl_gui_close ();
}

static void
test_no_project (void)
{
  g_free (hl_test_run ("mkdir p"));
  hl_gui_start ("p");
  hl_gui_wait_for (hl_gui_find_text ("is no project"));
  answer ("cancel");
  hl_gui_wait_for (hl_gui_find_text ("Open Folder…"));
  hl_gui_close ();
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/build-and-choose", test_build_and_choose);
  hl_gui_add ("/window/configurations", test_configurations);
  hl_gui_add ("/window/no-project", test_no_project);
  return g_test_run ();
}
