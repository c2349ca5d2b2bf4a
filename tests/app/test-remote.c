/* Runs, proofs and batch jobs on a host, from the window. */

#include <vte/vte.h>

#include "support/hl-test-gui.h"
#include "support/hl-test-host.h"

static gboolean
terminal_shows (const char *text)
{
  VteTerminal *terminal = hl_gui_find (VTE_TYPE_TERMINAL);
  g_autofree char *shown = NULL;

  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  shown = terminal ? vte_terminal_get_text (terminal, NULL, NULL, NULL) : NULL;
  G_GNUC_END_IGNORE_DEPRECATIONS
  return shown && strstr (shown, text);
}

static void
test_run_and_prove (void)
{
  if (!hl_test_needs_ssh_host () || !hl_test_needs_seal ())
    return;
  g_free (hl_test_run ("mkdir project && mv loop.c project"));
  hl_gui_start ("");
  hl_gui_add_program ("project/loop.c", "arguments", "40000000", FALSE);
  hl_gui_click_text ("Other Machine");
  hl_gui_click_text ("As for ssh");
  hl_gui_send ("type there");
  hl_gui_send ("key ctrl+r");
  hl_gui_wait_for (hl_gui_find_text ("First run") && hl_gui_get_graph ());
  g_assert_cmpstr (
      hl_profile_get_run_facts (hl_document_get_profile (hl_gui_get_document ()))->config->host, ==,
      "there");

  g_free (hl_test_run ("sed -i 's|i < n;|i < n / 20;|' project/loop.c"));
  hl_gui_send ("key ctrl+r");
  hl_gui_wait_for (hl_gui_find_text ("sealed turns") && hl_gui_find_text ("faster"));
  hl_gui_close ();
}

/* ssh asks in the terminal, the profile fills in as it goes, and Ctrl+C keeps it. */
static void
test_passphrase_and_stop (void)
{
  if (!hl_test_needs_ssh_host ())
    return;
  hl_gui_start ("");
  hl_gui_add_program ("loop", "host", "locked", TRUE);
  hl_gui_wait_for (terminal_shows ("Enter passphrase")
                   && hl_gui_find_text ("Connecting to locked"));
  hl_gui_send ("type 'open sesame\n'");
  hl_gui_wait_for (terminal_shows ("ready") && hl_gui_get_graph ());
  hl_assert_script ("await_work 1; echo working", "working");
  hl_gui_send ("key ctrl+c");
  hl_gui_wait_for (hl_gui_find_text ("Run Again") && hl_gui_find_text ("Run 1"));
  hl_assert_script ("has_ended && echo ended", "ended");
  hl_gui_close ();
}

static void
test_job_outlives_tab (void)
{
  if (!hl_test_needs_slurm_host ())
    return;
  hl_gui_start ("");
  hl_gui_add_program ("loop", "arguments", "30000000", FALSE);
  hl_gui_click_text ("Other Machine");
  hl_gui_click_text ("Submit to Slurm");
  hl_gui_click_text ("Options for sbatch");
  hl_gui_send ("type -- --hold");
  hl_gui_send ("key ctrl+r");
  hl_gui_wait_for (hl_gui_find_text ("is in the queue (JobHeld"));
  hl_gui_send ("key ctrl+w");
  hl_gui_wait_for (!hl_gui_find (HL_TYPE_PAGE));
  hl_assert_script ("await '[ \"$(cli collect --list)\" ]'; squeue", "PD");

  hl_gui_add_program ("loop", "arguments", "30000000", FALSE);
  hl_gui_click_text ("Ask the host about this run");
  hl_gui_wait_for (hl_gui_find_text ("is in the queue (JobHeld"));
  g_free (hl_test_run ("scontrol release $(squeue -h -o %%i)"));
  hl_gui_wait_for (hl_gui_find_text ("First run") && hl_gui_get_graph ());
  hl_gui_settle ();
  hl_test_find_function (hl_gui_get_graph (), "work");
  g_assert_null (hl_gui_find_text ("Ask the host about this run"));
  hl_gui_close ();
}

static void
test_forget (void)
{
  if (!hl_test_needs_slurm_host ())
    return;
  hl_assert_script ("cli record --detach --slurm-options --hold -- ./loop", "in the queue");
  hl_gui_start ("");
  hl_gui_add_program ("loop", "arguments", "", FALSE);
  hl_gui_click_text ("Forget this run");
  hl_gui_wait_for (hl_gui_find_text ("Forget This Run?"));
  adw_message_dialog_response (hl_gui_await (ADW_TYPE_MESSAGE_DIALOG), "forget");
  hl_gui_wait_for (!hl_gui_find_text ("Ask the host about this run"));
  hl_assert_script ("cli collect", "No run is waiting");
  gtk_window_destroy (hl_gui_await (ADW_TYPE_MESSAGE_DIALOG));
  hl_gui_close ();
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/remote-run-and-prove", test_run_and_prove);
  hl_gui_add ("/window/remote-passphrase-and-stop", test_passphrase_and_stop);
  hl_gui_add ("/window/job-outlives-tab", test_job_outlives_tab);
  hl_gui_add ("/window/forget-waiting-run", test_forget);
  return g_test_run ();
}
