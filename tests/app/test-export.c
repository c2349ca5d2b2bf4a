/* The call graph, and saving a profile as a picture or as a file to pass on. */

#include "support/hl-test-gui.h"

#include "model/record/hl-record.h"
#include "views/graph/hl-graph-view.h"

static void
open_profile (void)
{
  g_free (hl_test_write_file ("a.c", "int main;\n"));
  g_free (hl_test_write_file ("in", "events: Ir\nfl=a.c\nfn=main\n1 10\ncfn=work\ncalls=2 1\n1 90\n"
                                    "fn=work\n1 70\ncfn=leaf\ncalls=7 1\n1 20\nfn=leaf\n1 20\n"));
  hl_gui_start ("in");
  hl_gui_wait_for (hl_gui_has_selected ("work"));
}

static gboolean
is_centred_on (HlGraphView *view, const char *function)
{
  const HlNeighbourhood *shown = hl_graph_view_get_neighbourhood (view);

  return shown
         && g_array_index (shown->functions, HlId, 0)
                == hl_test_find_function (shown->graph, function);
}

static void
test_call_graph (void)
{
  HlGraphView *view;
  graphene_rect_t caller;

  open_profile ();
  hl_gui_click_text ("Call Graph");
  view = hl_gui_await (HL_TYPE_GRAPH_VIEW);
  hl_gui_wait_for (is_centred_on (view, "work"));
  g_assert_cmpuint (hl_graph_view_get_neighbourhood (view)->links->len, ==, 2);

  hl_gui_settle ();
  caller = hl_graph_view_get_box (view, 1);
  hl_gui_click_at (hl_graph_view_get_area (view), caller.origin.x + 10, caller.origin.y + 10);
  hl_gui_wait_for (hl_gui_has_selected ("main") && is_centred_on (view, "main"));
  hl_gui_send ("key Right Right Return");
  hl_gui_wait_for (hl_gui_has_selected ("leaf"));
  hl_gui_close ();
}

/* Goes through the file chooser, and returns the path that it was given. */
static char *
save_as (const char *name)
{
  char *path = g_build_filename (hl_test_get_folder (), name, NULL);
  GtkFileChooser *chooser;

  hl_gui_click_text ("Save As");
  chooser = hl_gui_await (GTK_TYPE_FILE_CHOOSER_DIALOG);
  hl_gui_settle ();
  gtk_file_chooser_set_current_name (chooser, path);
  hl_gui_click_text ("Save");
  return path;
}

/* Chooses the format at `position` in the list, whose description must hold `loss`. */
static char *
export_as (guint position, const char *loss)
{
  GtkWidget *label;

  gtk_widget_activate_action (hl_gui_find (HL_TYPE_PAGE), "page.export", NULL);
  hl_gui_wait_for (hl_gui_find_text ("The file holds"));
  label = hl_gui_find_text ("The file holds");
  gtk_drop_down_set_selected (GTK_DROP_DOWN (gtk_widget_get_prev_sibling (label)), position);
  hl_gui_wait_for (hl_gui_find_text (loss));
  return save_as ("out");
}

static void
test_png (void)
{
  g_autofree char *path = NULL;
  g_autoptr (GdkTexture) picture = NULL;

  open_profile ();
  path = export_as (1, "the widths are estimates");
  hl_gui_wait_for (hl_gui_find_text ("Exported to out"));
  picture = gdk_texture_new_from_filename (path, NULL);
  g_assert_cmpint (gdk_texture_get_width (picture), ==, 1200);
}

static void
test_source_is_shown_first (void)
{
  g_autofree char *path = NULL;
  g_autoptr (HlCallGraph) saved = NULL;

  open_profile ();
  path = export_as (0, "all its metrics");
  hl_gui_wait_for (hl_gui_find_text ("Include Your Source?"));
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
  adw_message_dialog_response (hl_gui_find (ADW_TYPE_MESSAGE_DIALOG), "with");
  hl_gui_wait_for (hl_gui_find_text ("Exported to out"));
  saved = hl_test_load_file (path, NULL, NULL);
  g_assert_nonnull (hl_record_find_source (saved->profile->record, "a.c"));
}

static void
check_saved (const char *name, gboolean has_private)
{
  g_autofree char *path = save_as (name);
  g_autoptr (HlCallGraph) saved = NULL;
  g_autofree char *module = g_build_filename (hl_test_get_folder (), "local.py", NULL);

  hl_gui_wait_for (g_file_test (path, G_FILE_TEST_EXISTS));
  saved = hl_test_load_file (path, NULL, NULL);
  g_assert_cmpint (hl_record_find_source (saved->profile->record, module) != NULL, ==, has_private);
}

/* A file that git ignores is private: it goes into a copy or an export only on request. */
static void
test_private_data (void)
{
  g_free (
      hl_test_run ("echo local.py >.gitignore && echo 'import time; time.sleep(0.3)' >local.py && "
                   "echo 'import local' >job.py"));
  hl_gui_start ("--run -- python3 job.py");
  for (guint adds_private = 0; adds_private < 2; adds_private++)
    {
      hl_gui_click_text ("Actions for Run 1");
      hl_gui_click_text ("Save a Copy");
      hl_gui_wait_for (hl_gui_find_text ("Left out"));
      if (adds_private)
        hl_gui_click_text ("Include private data");
      check_saved (adds_private ? "copy-all" : "copy", adds_private);

      gtk_widget_activate_action (hl_gui_find (HL_TYPE_PAGE), "page.export", NULL);
      hl_gui_wait_for (hl_gui_find_text ("The file holds"));
      if (adds_private)
        hl_gui_click_text ("Include private data");
      check_saved (adds_private ? "export-all" : "export", adds_private);
    }

  hl_gui_send ("key ctrl+w");
  hl_gui_wait_for (hl_gui_find_text ("Recent Programs"));
  hl_gui_click_text ("job.py");
  hl_gui_wait_for (hl_gui_find_text ("Actions for Run 1"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/call-graph", test_call_graph);
  hl_gui_add ("/window/export-png", test_png);
  hl_gui_add ("/window/export-source", test_source_is_shown_first);
  hl_gui_add ("/window/private-data", test_private_data);
  return g_test_run ();
}
