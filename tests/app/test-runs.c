/* Findings, reshaping, and runs with their verdicts and history. */

#include "support/hl-test-gui.h"

#include "run/project/hl-project.h"
#include "views/source/hl-code-view.h"

static void
write_program (const char *rounds, const char *answer)
{
  g_autofree char *text =
      g_strdup_printf ("#include <stdio.h>\n#include <stdlib.h>\nvoid *volatile kept;\n"
                       "void churn (void)\n{\n"
                       "  for (int i = 0; i < %s; i++) free (kept = malloc (9)); /* churn */\n}\n"
                       "int main (void) { churn (); puts (\"%s\"); }\n",
                       rounds, answer);

  g_free (hl_test_write_file ("p.c", text));
}

static void
test_findings_and_reshaping (void)
{
  write_program ("50000", "42");
  g_free (hl_test_run ("$HOTLINE_CLI record --with callgrind -o r p.c"));
  hl_gui_start ("r");
  hl_gui_click_cell ("main", 1);
  hl_gui_click_text ("goes to allocating and freeing memory, nearly all from churn, p.c:6");
  hl_gui_wait_for (hl_gui_shows_line ("/* churn */"));

  hl_gui_click_text ("My Code Only");
  hl_gui_wait_for (hl_gui_table_has (0, 0, "churn"));
  hl_gui_send ("key alt+Left");
  hl_gui_wait_for (!hl_gui_get_graph ()->query->transforms);
  hl_gui_click_cell ("malloc", 1);
  hl_gui_send ("click 3");
  hl_gui_click_text ("Focus on the Selected");
  hl_gui_wait_for (hl_gui_table_has (0, 0, "malloc"));
  hl_gui_click_text ("Remove “Focus: malloc");
  hl_gui_wait_for (!hl_gui_get_graph ()->query->transforms);

  hl_gui_click_text ("Call Tree");
  hl_gui_click_text ("Bottom-Up");
  hl_gui_wait_for (hl_gui_table_has (0, 0, "_int_free") || hl_gui_table_has (0, 0, "malloc"));

  /* What came from a file does not run unasked. */
  hl_gui_send ("key ctrl+r");
  hl_gui_wait_for (hl_gui_find_text ("Run This?"));
  g_assert_null (hl_session_get_status (hl_page_get_session (hl_gui_find (HL_TYPE_PAGE))));
  hl_gui_click_text ("Cancel");
  hl_gui_wait_for (!hl_gui_find_text ("Run This?"));
  hl_gui_close ();
}

static void
test_verdicts (void)
{
  write_program ("50000", "42");
  hl_gui_start ("");
  hl_gui_add_program ("p.c", "recorder", "callgrind", TRUE);
  hl_gui_wait_for (hl_gui_find_text ("First run") && hl_gui_shows_line ("50000"));

  write_program ("500", "42");
  hl_gui_send ("key ctrl+r");
  hl_gui_wait_for (hl_gui_find_text ("% fewer instructions: from")
                   && hl_gui_find_text ("fewer instructions, same output"));
  hl_gui_click_text ("Edits");
  hl_gui_wait_for (
      hl_gui_table_has (5, 1,
                        "  for (int i = 0; i < 50000; i++) free (kept = malloc (9)); /* churn */")
      && hl_gui_table_has (
          5, 3, "  for (int i = 0; i < 500; i++) free (kept = malloc (9)); /* churn */"));
  hl_gui_click_text ("Before and After");
  hl_gui_click_text ("Changes");
  hl_gui_wait_for (hl_gui_table_has (0, 0, "churn") && hl_gui_find_text ("with its calls)"));
  hl_gui_wait_for (hl_gui_find_text ("Cost of each function: Ir") && hl_gui_find_text (" Ir · "));
  hl_gui_click_cell ("main", 1);
  hl_gui_wait_for (hl_gui_has_selected ("main"));

  write_program ("5", "41");
  hl_gui_send ("key ctrl+r");
  hl_gui_wait_for (hl_gui_find_text ("the output differs. Line 1 was “42”, and is now “41”."));

  hl_gui_click_text ("Run 1");
  hl_gui_wait_for (hl_gui_find_text ("as it was for this run"));
  hl_gui_click_cell ("churn", 1);
  hl_gui_wait_for (hl_gui_shows_line ("50000"));

  hl_gui_click_text ("Actions for Run 2");
  hl_gui_click_text ("Delete…");
  hl_gui_wait_for (hl_gui_find_text ("Delete “Run 2”?"));
  hl_gui_click_text ("Cancel");
  hl_gui_wait_for (GTK_IS_LIST_BOX_ROW (gtk_root_get_focus (hl_gui_find (HL_TYPE_WINDOW))));
  hl_gui_click_text ("Actions for Run 2");
  hl_gui_click_text ("Pin as Baseline");
  hl_gui_wait_for (hl_gui_find_text ("Run 2 · baseline")
                   && GTK_IS_LIST_BOX_ROW (gtk_root_get_focus (hl_gui_find (HL_TYPE_WINDOW))));
  hl_gui_close ();
}

/* Each version notes its starts in a hidden file, and writes its process number to a log. */
static void
write_noting_program (char version)
{
  g_autofree char *text =
      g_strdup_printf ("#include <stdio.h>\n#include <unistd.h>\nint main (void)\n{\n"
                       "  fputc ('%c', fopen (\".starts\", \"a\"));\n"
                       "  fprintf (fopen (\"run.log\", \"w\"), \"%%d\", getpid ());\n"
                       "  usleep (300000);\n  puts (\"42\");\n}\n",
                       version);

  g_free (hl_test_write_file ("p.c", text));
}

static void
assert_starts (const char *pattern)
{
  g_autofree char *starts = hl_test_run ("cat .starts");

  if (!g_regex_match_simple (pattern, starts, 0, 0))
    g_error ("The starts were %s", starts);
}

/* Repeats that the user asked for stop at a difference, which one click sets aside. */
static void
test_unlike_repeats (void)
{
  write_noting_program ('A');
  hl_gui_start ("");
  hl_gui_add_program ("p.c", "repeats", "3", TRUE);
  hl_gui_wait_for (hl_gui_find_text ("The repeats were stopped"));
  hl_gui_click_text ("Ignore run.log");
  hl_gui_wait_for (!hl_gui_find_text ("Ignore run.log"));
  hl_gui_send ("key ctrl+r");
  hl_gui_wait_for (hl_gui_find_text ("Run 2"));
  assert_starts ("^A{5}$");
  hl_gui_close ();
}

/* An edit can still be undone after the run that it led to. */
static void
test_editing_goes_on (void)
{
  write_program ("50000", "42");
  hl_gui_start ("");
  hl_gui_add_program ("p.c", "recorder", "callgrind", TRUE);
  hl_gui_wait_for (hl_gui_find_text ("First run") && hl_gui_shows_line ("50000"));
  hl_gui_send ("key ctrl+e Home space ctrl+r");
  hl_gui_wait_for (hl_gui_find_text ("Run 2") && hl_gui_find_text ("Result: same output")
                   && hl_gui_shows_line ("50000") && !hl_gui_find_text ("before your edits"));
  hl_gui_send ("key ctrl+z");
  hl_gui_wait_for (hl_gui_find_text ("before your edits"));
  hl_gui_close ();
}

static void
test_live (void)
{
  g_free (hl_test_write_file (
      "p.c",
      "void spin (void) { for (volatile int i = 0;;) i++; }\nint main (void) { spin (); }\n"));
  hl_gui_start ("--run -- p.c");
  hl_gui_wait_for (hl_gui_has_selected ("spin") && hl_gui_find_text ("Running…"));
  hl_gui_click_text ("Pause recording");
  hl_gui_wait_for (hl_gui_find_text ("not recording"));
  hl_gui_click_text ("End the program");
  hl_gui_wait_for (hl_gui_find_text ("Stopped early") && hl_gui_find_text ("stopped before its end")
                   && hl_gui_shows_line ("i++"));
  hl_gui_close ();
}

/* Choosing another program clears the failure. A program that never ran is not listed as recent. */
static void
test_choosing_another_program (void)
{
  g_autofree char *path = hl_test_write_file ("other.c", "int main (void) { return 0; }\n");
  g_autofree char *uri = g_filename_to_uri (path, NULL, NULL);
  g_autoptr (HlRunConfig) config =
      hl_run_config_new_for_command ((const char *[]){ "other.c", NULL }, hl_test_get_folder ());
  GtkRecentData chosen = { .mime_type = (char *) "text/x-csrc",
                           .app_name = (char *) "Hotline",
                           .app_exec = (char *) "hotline %u" };

  g_free (hl_test_write_file ("p.c", "broken\n"));
  hl_gui_start ("--run -- p.c");
  hl_gui_wait_for (hl_gui_find_text ("The build failed"));
  /* These two calls are what a choice in the file chooser leads to. */
  gtk_recent_manager_add_full (gtk_recent_manager_get_default (), uri, &chosen);
  hl_session_set_config (hl_page_get_session (hl_gui_find (HL_TYPE_PAGE)), config);
  hl_gui_wait_for (!hl_gui_find_text ("The build failed"));
  hl_run_config_set (config, "program", "mistyped.c");
  g_assert_true (hl_project_save (config, NULL));
  hl_gui_send ("key ctrl+w");
  hl_gui_wait_for (hl_gui_find_text ("Recent Programs"));
  hl_gui_settle ();
  g_assert_null (hl_gui_find_text ("other.c"));
  g_assert_null (hl_gui_find_text ("mistyped.c"));
  hl_gui_close ();
}

static void
test_terminal (void)
{
  g_autofree char *typed = NULL;

  g_free (hl_test_write_file ("p.sh", "touch ready; read -r line; echo \"$line\" >typed\n"
                                      "seq 999999; seq 999999 >&2; touch done\n"));
  hl_gui_start ("--run -- sh p.sh");
  hl_gui_wait_for (g_file_test ("ready", G_FILE_TEST_EXISTS));
  hl_gui_send ("key a b BackSpace c");
  g_free (hl_test_run ("xdotool key Return"));
  hl_gui_wait_for (g_file_test ("typed", G_FILE_TEST_EXISTS));
  /* The window stands still meanwhile, and the program must not wait for it. */
  typed = hl_test_run ("timeout %d sh -c 'until [ -f done ]; do sleep 0.1; done' && cat typed",
                       HL_GUI_TIMEOUT_S);
  g_assert_cmpstr (typed, ==, "ac\n");
  hl_gui_wait_for (hl_gui_find_text ("First run"));
  hl_gui_close ();
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/findings-and-reshaping", test_findings_and_reshaping);
  hl_gui_add ("/window/verdicts", test_verdicts);
  hl_gui_add ("/window/unlike-repeats", test_unlike_repeats);
  hl_gui_add ("/window/editing-goes-on", test_editing_goes_on);
  hl_gui_add ("/window/live", test_live);
  hl_gui_add ("/window/choosing-another-program", test_choosing_another_program);
  hl_gui_add ("/window/terminal", test_terminal);
  return g_test_run ();
}
