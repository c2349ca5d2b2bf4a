/* The side panel: typing in a program's configuration, and changing the history of its runs. */

#include "support/hl-test-gui.h"

/* A stand-in for perf, which succeeds at once and logs how it was started. */
static const char perf[] = "#!/bin/sh\necho \"$*\" >>\"$HOME/perf.log\"\n";

static guint
count_probes (const char *event)
{
  g_autofree char *count = hl_test_run ("grep -c '^record .*%s' perf.log || true", event);

  return g_ascii_strtoull (count, NULL, 10);
}

/* A probe of perf is a real recording, so only a field that can change its answer starts one. */
static void
test_typing_starts_no_probe (void)
{
  g_autofree char *path = g_strconcat (hl_test_get_folder (), ":", g_getenv ("PATH"), NULL);
  g_autoptr (HlRunConfig) changed = NULL;
  HlSession *session;

  g_free (hl_test_write_file ("perf", perf));
  g_free (hl_test_run ("chmod +x perf && touch perf.log p.c"));
  g_setenv ("PATH", path, TRUE);
  hl_gui_start ("");
  hl_gui_add_program ("p.c", "recorder", "perf", FALSE);
  session = hl_page_get_session (hl_gui_await (HL_TYPE_PAGE));
  hl_gui_wait_for (count_probes ("cpu-clock") > 0);

  hl_gui_click_text ("Arguments");
  for (const char *key = "abcdef"; *key; key++)
    hl_gui_send ("key %c", *key);
  hl_gui_wait_for (g_str_equal (hl_session_get_config (session)->arguments, "abcdef"));

  /* Probes run one at a time, so any that the keys started is in the log before this one. */
  changed = hl_run_config_copy (hl_session_get_config (session));
  hl_run_config_set (changed, "preset", "cache");
  hl_session_set_config (session, changed);
  hl_gui_wait_for (count_probes ("cache-misses") > 0);
  g_assert_cmpuint (count_probes ("cpu-clock"), ==, 1);
  hl_gui_close ();
}

/* Both changes must still show when the program is opened again, from what is stored. */
static void
test_rename_and_delete (void)
{
  AdwMessageDialog *dialog;

  g_free (hl_test_write_file ("p.c", "int main (void) { return 0; }\n"));
  hl_gui_start ("");
  hl_gui_add_program ("p.c", "recorder", "callgrind", TRUE);
  hl_gui_wait_for (hl_gui_find_text ("Actions for Run 1"));
  hl_gui_send ("key ctrl+r");
  hl_gui_wait_for (hl_gui_find_text ("Actions for Run 2"));

  hl_gui_click_text ("Actions for Run 1");
  hl_gui_click_text ("Rename…");
  hl_gui_focus (hl_gui_await (ADW_TYPE_MESSAGE_DIALOG));
  hl_gui_send ("key ctrl+a type Untuned");
  hl_gui_send ("key Return");
  hl_gui_wait_for (hl_gui_find_text ("Actions for Untuned"));

  hl_gui_click_text ("Actions for Run 2");
  hl_gui_click_text ("Delete…");
  dialog = hl_gui_await (ADW_TYPE_MESSAGE_DIALOG);
  adw_message_dialog_response (dialog, "delete");
  gtk_window_destroy (GTK_WINDOW (dialog));
  hl_gui_wait_for (!hl_gui_find_text ("Actions for Run 2"));

  hl_gui_focus (hl_gui_find (HL_TYPE_WINDOW));
  hl_gui_send ("key ctrl+w");
  hl_gui_wait_for (hl_gui_find_text ("Recent Programs"));
  hl_gui_click_text ("p.c");
  hl_gui_wait_for (hl_gui_find_text ("Actions for Untuned"));
  g_assert_null (hl_gui_find_text ("Actions for Run 2"));
  hl_gui_close ();
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/typing-starts-no-probe", test_typing_starts_no_probe);
  hl_gui_add ("/window/rename-and-delete", test_rename_and_delete);
  return g_test_run ();
}
