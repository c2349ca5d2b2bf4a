/* Choosing a process to attach to, and recording it under a load command. */

#include "support/hl-test-gui.h"
#include "views/run/hl-process-chooser.h"

#define CLIENT "./server client"

/* Returns the number of a server that is ready. Its name looks like markup. */
static char *
start_server (void)
{
  return hl_test_run ("cc -g -O1 -o server \"$PROGRAMS/server.c\" && cp server '<i>a&b' && "
                      "'./<i>a&b' daemon \"$HOME\" && until [ -s pid ]; do sleep 0.05; done; "
                      "cat pid");
}

static const HlRunConfig *
get_config (void)
{
  return hl_session_get_config (hl_page_get_session (hl_gui_await (HL_TYPE_PAGE)));
}

/* Only this test's server has the test's folder in its command. */
static void
choose_server (void)
{
  hl_gui_click_text ("Attach to a Process…");
  hl_gui_focus (hl_gui_await (HL_TYPE_PROCESS_CHOOSER));
  hl_gui_send ("type 'daemon %s'", hl_test_get_folder ());
  hl_gui_click_text ("./<i>a&b daemon");
  hl_gui_wait_for (!hl_gui_find (HL_TYPE_PROCESS_CHOOSER));
  hl_gui_focus (hl_gui_find (HL_TYPE_WINDOW));
}

static void
test_from_start_page (void)
{
  g_autofree char *number = NULL;

  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_attaching ())
    return;
  number = start_server ();
  hl_gui_start ("");
  choose_server ();
  g_assert_cmpstr (get_config ()->attach, ==, number);
  hl_gui_wait_for (hl_gui_find_text ("<i>a&b"));

  hl_gui_click_text ("Load Command");
  hl_gui_send ("type '" CLIENT "'");
  hl_gui_send ("key ctrl+r");
  hl_gui_wait_for (hl_gui_find_text ("First run") && hl_gui_get_graph ());
  hl_gui_settle ();
  hl_test_find_function (hl_gui_get_graph (), "answer");
  g_assert_false (hl_profile_is_partial (hl_document_get_profile (hl_gui_get_document ())));

  g_free (hl_test_run (CLIENT " quit"));
  hl_gui_close ();
}

static void
test_from_panel (void)
{
  g_autofree char *number = start_server ();

  hl_gui_start ("");
  hl_gui_add_program ("server", "recorder", "callgrind", FALSE);
  hl_gui_click_text ("Server");
  choose_server ();
  g_assert_cmpstr (get_config ()->attach, ==, number);
  g_assert_cmpstr (get_config ()->recorder, ==, "sampler");
  hl_gui_wait_for (!hl_gui_find_text ("Build Command"));

  hl_gui_click_text ("Start a program instead");
  hl_gui_wait_for (hl_gui_find_text ("Build Command"));
  g_assert_cmpstr (get_config ()->attach, ==, "");
  g_free (hl_test_run (CLIENT " quit"));
  hl_gui_close ();
}

static void
test_load_needs_consent (void)
{
  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_run ("cc -g -O1 -o server \"$PROGRAMS/server.c\" && \"$HOTLINE_CLI\" record "
                       "-o run.hotline --load '" CLIENT " && touch loaded' -- ./server 2>&1 && "
                       "rm loaded"));
  hl_gui_start ("run.hotline");
  hl_gui_wait_for (hl_gui_get_graph ());
  hl_gui_send ("key ctrl+r");
  hl_gui_wait_for (hl_gui_find_text ("Run This?") && hl_gui_find_text ("Load command"));
  hl_gui_click_text ("Cancel");
  hl_gui_wait_for (!hl_gui_find_text ("Run This?"));
  hl_gui_close ();
  g_free (hl_test_run ("test ! -e loaded"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/attach-from-start-page", test_from_start_page);
  hl_gui_add ("/window/attach-from-panel", test_from_panel);
  hl_gui_add ("/window/load-needs-consent", test_load_needs_consent);
  return g_test_run ();
}
