/* The proof that follows a run: unasked where it can be sealed, and otherwise only with consent. */

#include "support/hl-test-gui.h"
#include "support/hl-test-tools.h"

/* Each version notes its starts outside the project, and then executes `body`. */
static void
write_program (char version, const char *body)
{
  g_free (hl_test_run ("mkdir -p p; cat >p/p.c <<E\n#include <stdio.h>\n#include <unistd.h>\n"
                       "int main (void)\n{\n  fputc ('%c', fopen (\"$HOME/.starts\", \"a\"));\n"
                       "  %s;\n  puts (\"42\");\n}\nE",
                       version, body));
}

static void
assert_starts (const char *pattern)
{
  g_autofree char *starts = hl_test_run ("cat .starts");

  if (!g_regex_match_simple (pattern, starts, 0, 0))
    g_error ("The starts were %s", starts);
}

static gboolean
is_proven (void)
{
  const HlReport *report = hl_document_get_report (hl_gui_get_document ());

  return report && report->judgement.is_proven;
}

static gboolean
is_proving (void)
{
  return hl_document_get_proof_status (hl_gui_get_document (), NULL) != NULL;
}

static void
run_two_versions (const char *old_body, const char *new_body)
{
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), "p", NULL);

  write_program ('A', old_body);
  hl_gui_start ("");
  hl_gui_add_program ("p.c", "folder", folder, TRUE);
  hl_gui_wait_for (hl_gui_find_text ("First run"));
  write_program ('B', new_body);
  hl_gui_send ("key ctrl+r");
}

/* The old version deletes a file that the user has made since. */
static void
test_unasked (void)
{
  if (!hl_test_needs_seal ())
    return;
  run_two_versions ("usleep (100000); remove (\"thesis\")", "fclose (fopen (\"thesis\", \"w\"))");
  hl_gui_wait_for (is_proven () && hl_gui_find_text ("sealed turns each, with no recorder")
                   && hl_gui_find_text ("Changed: p.c."));
  g_assert_false (is_proving ());
  assert_starts ("^AB$");
  hl_test_check_output ("ls p", "thesis");

  /* The proof is stored with the run, and opening a run executes nothing. */
  hl_gui_click_text ("Run 1");
  hl_gui_wait_for (!hl_document_has_baseline (hl_gui_get_document ()));
  hl_gui_click_text ("Run 2");
  hl_gui_wait_for (is_proven ());
  g_assert_false (is_proving ());
  hl_gui_close ();
}

/* The old version never ends once the file "hold" is there. */
static void
test_stopping (void)
{
  if (!hl_test_needs_seal ())
    return;
  run_two_versions ("if (access (\"$HOME/hold\", F_OK) == 0) pause ()",
                    "fclose (fopen (\"$HOME/hold\", \"w\"))");
  hl_gui_wait_for (hl_gui_find_text ("Proving: first turn"));
  hl_gui_click_text ("Stop the Proof");
  hl_gui_wait_for (!is_proving ());
  hl_gui_click_text ("Prove (up to");
  hl_gui_wait_for (hl_gui_find_text ("Proving: first turn"));

  /* A run with nothing changed needs no proof. */
  hl_gui_send ("key ctrl+r");
  hl_gui_wait_for (hl_gui_find_text ("Run 3") && hl_gui_find_text ("No file changed")
                   && hl_gui_find_text ("No file of the project has changed."));
  g_assert_false (is_proving ());
  assert_starts ("^ABB$");
  hl_gui_close ();
}

static void
test_failed_runs (void)
{
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), "p", NULL);

  write_program ('A', "return 3");
  hl_gui_start ("");
  hl_gui_add_program ("p.c", "folder", folder, TRUE);
  hl_gui_wait_for (hl_gui_find_text ("Run 1"));
  write_program ('B', "return 3");
  hl_gui_send ("key ctrl+r");
  hl_gui_wait_for (hl_gui_find_text ("The program failed in both runs.")
                   && hl_gui_find_text ("Prove (up to"));
  g_assert_false (is_proving () || is_proven ());
  hl_gui_close ();
}

static void
test_consent (void)
{
  g_autofree char *path = g_strdup (g_getenv ("PATH"));
  g_autofree char *forbidden = g_strconcat (hl_test_get_folder (), "/forbidden:", path, NULL);

  g_free (hl_test_run ("mkdir forbidden; ln -s /bin/false forbidden/bwrap"));
  g_setenv ("PATH", forbidden, TRUE);
  run_two_versions ("usleep (100000)", "fclose (fopen (\"result\", \"w\"))");
  hl_gui_click_text ("Prove Unsealed");
  hl_gui_wait_for (hl_gui_find_text ("Run Both Versions Unsealed?")
                   && hl_gui_find_text ("times each"));
  hl_gui_click_text ("Cancel");
  hl_gui_wait_for (!hl_gui_find_text ("Run Both Versions Unsealed?"));
  assert_starts ("^AB$");

  hl_gui_click_text ("Prove Unsealed");
  hl_gui_wait_for (hl_gui_find_text ("Run Both Versions Unsealed?"));
  hl_gui_click_text ("Run Unsealed");
  hl_gui_wait_for (is_proven () && hl_gui_find_text ("unsealed turns each"));
  assert_starts ("^AB(ABBA|BAAB){2,10}$");
  hl_gui_close ();
  g_setenv ("PATH", path, TRUE);
}

/* Each version writes its process number to a log. */
static void
test_ignoring (void)
{
  static const char body[] = "fprintf (fopen (\"run.log\", \"w\"), \"%d\", getpid ())";

  run_two_versions (body, body);
  hl_gui_click_text ("Ignore run.log");
  hl_gui_wait_for (hl_gui_find_text ("Result: same output.") && hl_gui_find_text (", same output"));
  hl_gui_close ();
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/proof-unasked", test_unasked);
  hl_gui_add ("/window/proof-stopping", test_stopping);
  hl_gui_add ("/window/proof-failed-runs", test_failed_runs);
  hl_gui_add ("/window/proof-consent", test_consent);
  hl_gui_add ("/window/ignoring", test_ignoring);
  return g_test_run ();
}
