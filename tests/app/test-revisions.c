/* Comparing git revisions in the window, and searching them. Callgrind's counts make each verdict
 * exact. */

#include "support/hl-test-gui.h"

#include "app/hl-page.h"
#include "run/project/hl-history.h"
#include "symbols/hl-source-finder.h"
#include "views/compare/hl-changes-view.h"
#include "views/compare/hl-revision-chooser.h"
#include "views/compare/hl-versions-view.h"

#define SLOW_DOWN "sed -i 's/sink = n;/sink = sink + sink + n;/' work.c"

static gboolean
has_tools (void)
{
  return hl_test_needs_program ("git") && hl_test_needs_program ("make")
         && hl_test_needs_recorder ("callgrind");
}

static HlRunConfig *
get_config (void)
{
  return hl_session_get_config (hl_page_get_session (hl_gui_find (HL_TYPE_PAGE)));
}

/* Opens a tab that has no profile. */
static void
open_project (const char *history, const char *build)
{
  g_autoptr (HlRunConfig) config = hl_run_config_new ();
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), "project", NULL);

  g_free (hl_test_run (". \"$PROGRAMS/repository.sh\"; %s", history));
  hl_run_config_set (config, "folder", folder);
  hl_run_config_set (config, "program", "./work");
  hl_run_config_set (config, "build", build);
  hl_run_config_set (config, "recorder", "callgrind");
  /* A pointer that the last test has left on a button would not be seen to enter it. */
  g_free (hl_test_run ("xdotool mousemove 0 0"));
  hl_gui_start ("");
  hl_window_add_run (hl_gui_await (HL_TYPE_WINDOW), config, FALSE);
}

static void
open_chooser (void)
{
  hl_gui_click_text ("Compare Revisions…");
  hl_gui_focus (hl_gui_await (HL_TYPE_REVISION_CHOOSER));
}

static void
choose (const char *old, const char *button)
{
  open_chooser ();
  hl_gui_send ("key ctrl+a type '%s'", old);
  hl_gui_click_text (button);
  hl_gui_wait_for (!hl_gui_find (HL_TYPE_REVISION_CHOOSER));
}

static gboolean
shows_texts (const char *old, const char *new)
{
  HlComparison *comparison = hl_document_get_comparison (hl_gui_get_document ());
  const char *texts[] = { old, new };
  gboolean has_both = comparison != NULL;

  for (HlSide side = HL_BEFORE; has_both && side <= HL_AFTER; side++)
    {
      const HlCallGraph *graph = comparison->graphs[side];
      HlId file = graph->profile->functions[hl_test_find_function (graph, "spin")].file;
      g_autoptr (HlSource) source = hl_source_find (graph->profile, file, NULL);
      g_auto (GStrv) lines = hl_source_dup_lines (source);
      g_autofree char *text = g_strjoinv ("\n", lines);

      has_both = !source->is_newer && strstr (text, texts[side]);
    }
  return has_both;
}

static void
test_compare (void)
{
  g_autoptr (GPtrArray) runs = NULL;

  if (!has_tools () || !hl_test_needs_seal ())
    return;
  open_project ("commit later; " SLOW_DOWN, "make");
  open_chooser ();
  hl_gui_send ("key ctrl+a type nonesuch");
  hl_gui_send ("key Return");
  hl_gui_wait_for (hl_gui_find_text ("has no revision “nonesuch”"));
  hl_gui_send ("key ctrl+a type GOO");
  hl_gui_wait_for (hl_gui_find_text ("Make good") && !hl_gui_find_text ("Make later"));
  hl_gui_click_text ("Make good");
  hl_gui_click_text ("Build both, time them in turns");
  hl_gui_wait_for (hl_gui_find_text ("The work tree against"));
  hl_gui_wait_for (hl_gui_find_text ("more instructions"));
  hl_gui_wait_for (hl_gui_find (HL_TYPE_VERSIONS_VIEW) && hl_gui_find (HL_TYPE_CHANGES_VIEW));
  g_assert_true (shows_texts ("sink = n;", "sink + sink"));
  runs = hl_history_list (get_config ());
  g_assert_cmpuint (runs->len, ==, 0);

  hl_gui_click_text ("Stop comparing");
  hl_gui_wait_for (!hl_gui_find_text ("The work tree against"));
}

/* The hottest function is not the one that was edited, and the work tree has neither version. */
static void
test_search (void)
{
  if (!has_tools () || !hl_test_needs_seal ())
    return;
  open_project (
      "commit c1; sed -i 's/[*] 100000/* 300000/' work.c; commit guilty 'Do <b>more & more'; "
      "commit c3; sed -i 's/[*] 300000/* 7/' work.c",
      "make");
  choose ("good", "Find the Slowdown");
  hl_gui_wait_for (hl_gui_find_text ("made it slower: Do <b>more & more"));
  hl_gui_wait_for (hl_gui_find (HL_TYPE_VERSIONS_VIEW) && hl_gui_has_selected ("main"));
  hl_gui_wait_for (hl_gui_shows_line ("* 300000"));
  g_assert_true (shows_texts ("* 100000", "* 300000"));
}

static void
test_stop (void)
{
  if (!has_tools () || !hl_test_needs_seal ())
    return;
  open_project ("commit later", "sleep 1000");
  choose ("good", "Find the Slowdown");
  hl_gui_wait_for (hl_gui_find_text ("Checking that it is slower"));
  hl_gui_click_text ("Stop the Proof");
  hl_gui_wait_for (hl_gui_find_text ("Ready to Run"));

  choose ("good", "Build both, time them in turns");
  hl_gui_wait_for (hl_gui_find_text ("preparing both versions"));
  hl_run_config_set (get_config (), "build", "make");
  hl_gui_click_text ("Build and profile the program");
  hl_gui_wait_for (hl_gui_get_graph () && !hl_gui_find_text ("Stop the Proof"));
}

static void
test_failures (void)
{
  if (!has_tools () || !hl_test_needs_seal ())
    return;
  open_project ("cost a nonsense; commit broken; cost a 10; commit mended", "make");
  choose ("broken", "Build both, time them in turns");
  hl_gui_wait_for (hl_gui_find_text ("broken cannot be built"));
  gtk_window_close (hl_gui_await (ADW_TYPE_MESSAGE_DIALOG));

  g_free (hl_test_run ("rm -rf project/.git"));
  open_chooser ();
  hl_gui_wait_for (hl_gui_find_text ("is in no git repository"));
  gtk_window_close (hl_gui_find (HL_TYPE_REVISION_CHOOSER));
}

/* Even an unsealed build may write only to few places, of which the cache folder is one. */
static void
test_unsealed (void)
{
  g_autofree char *path = NULL;

  if (!has_tools ())
    return;
  g_free (
      hl_test_run ("mkdir -p bin .cache; printf '#!/bin/sh\\necho \"no namespace\" >&2; exit 1\\n' "
                   "> bin/bwrap; chmod +x bin/bwrap"));
  path = g_strconcat (hl_test_get_folder (), "/bin:", g_getenv ("PATH"), NULL);
  g_setenv ("PATH", path, TRUE);
  open_project (SLOW_DOWN "; printf '\\ttouch %s/.cache/built\\n' \"$HOME\" >> Makefile", "make");
  choose ("good", "Build both, time them in turns");
  hl_gui_wait_for (hl_gui_find_text ("up to 22 times each"));
  g_free (hl_test_run ("test ! -e .cache/built"));
  hl_gui_focus (hl_gui_await (ADW_TYPE_MESSAGE_DIALOG));
  hl_gui_click_text ("Run Unsealed");
  hl_gui_wait_for (hl_gui_find_text ("more instructions"));
  g_free (hl_test_run ("test -e .cache/built"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/revisions/compare", test_compare);
  hl_gui_add ("/window/revisions/search", test_search);
  hl_gui_add ("/window/revisions/stop", test_stop);
  hl_gui_add ("/window/revisions/failures", test_failures);
  hl_gui_add ("/window/revisions/unsealed", test_unsealed);
  return g_test_run ();
}
