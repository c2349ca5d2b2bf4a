/* The everyday round: open a profile, find the hot line, edit it, and run again. */

#include "support/hl-test-gui.h"

#include "views/flame/hl-flame-graph.h"
#include "views/source/hl-code-view.h"

static const char stacks[] = "main;parse;scan 50\nmain;parse 10\nmain;<b>&draw 30\nmain;idle 10\n";

static const char program[] = "#include <stdio.h>\n"
                              "static volatile long sink;\n"
                              "static void slow (void)\n"
                              "{\n"
                              "  for (long i = 0; i < 900000; i++) sink += i;\n"
                              "}\n"
                              "static void steady (void)\n"
                              "{\n"
                              "  for (long i = 0; i < 20000; i++) sink += i; /* steady */\n"
                              "}\n"
                              "int main (void)\n"
                              "{\n"
                              "  slow ();\n"
                              "  steady (); /* the call */\n"
                              "  puts (\"done\");\n"
                              "}\n";

static HlFlameGraph *
get_flames (void)
{
  return hl_gui_await (HL_TYPE_FLAME_GRAPH);
}

static HlCallTree *
get_tree (void)
{
  return hl_flame_graph_get_tree (get_flames ());
}

static gboolean
has_root (const char *wanted)
{
  g_autofree char *name = hl_flame_dup_name (get_tree (), hl_flame_graph_get_root (get_flames ()));

  return g_str_equal (name, wanted);
}

static gboolean
is_icicle (void)
{
  gboolean value;

  g_object_get (get_flames (), "icicle", &value, NULL);
  return value;
}

static void
on_clipboard_read (GObject *clipboard, GAsyncResult *result, gpointer text)
{
  *(char **) text = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);
}

static void
test_flames (void)
{
  g_free (hl_test_write_file ("a.folded", stacks));
  hl_gui_start ("a.folded");
  hl_gui_click_cell ("<b>&draw", 1);
  hl_gui_wait_for (hl_gui_has_selected ("<b>&draw"));
  hl_gui_send ("key Left");
  hl_gui_wait_for (hl_gui_has_selected ("parse"));
  hl_gui_send ("key Up Return");
  hl_gui_wait_for (hl_gui_has_selected ("scan") && has_root ("scan"));
  hl_gui_send ("key Escape");
  hl_gui_wait_for (has_root ("all"));
  hl_gui_send ("keydown ctrl click 4 keyup ctrl");
  hl_gui_wait_for (hl_flame_graph_get_span (get_flames ()) < 1);

  hl_gui_click_cell ("parse", 2);
  hl_gui_wait_for (has_root ("parse"));
  g_free (hl_test_write_file ("a.folded", "main;new 500\nmain;parse;scan 7\n"));
  hl_gui_wait_for (hl_call_tree_get_graph (get_tree ())->total == 507);
  hl_gui_wait_for (has_root ("parse") && hl_gui_has_selected ("parse"));

  hl_gui_click_text ("Inverted");
  hl_gui_wait_for (hl_call_tree_get_direction (get_tree ()) == HL_TREE_INVERTED);
  hl_gui_click_text ("Icicle");
  hl_gui_wait_for (is_icicle ());
  hl_gui_click_cell ("new", 1);
  hl_gui_wait_for (hl_gui_has_selected ("new"));
  hl_gui_close ();
}

/* The graph scrolls in a frame in which the window is laid out too, and must go on being drawn. */
static void
test_flames_during_layout (void)
{
  g_autoptr (GString) deep = g_string_new ("main");
  HlId node = HL_CALL_TREE_ROOT;

  for (guint i = 0; i < 100; i++)
    g_string_append_printf (deep, ";f%u", i);
  g_string_append (deep, " 20\n");
  g_free (hl_test_write_file ("a.folded", deep->str));
  hl_gui_start ("a.folded");
  hl_gui_wait_for (hl_flame_graph_is_painted (get_flames ()));
  hl_gui_settle ();

  for (guint depth = 0; depth < 50; depth++)
    hl_call_tree_get_children (get_tree (), node, &node);
  hl_flame_graph_set_root (get_flames (), node);
  gtk_widget_queue_allocate (hl_gui_find (HL_TYPE_PAGE));
  hl_gui_settle ();

  hl_flame_graph_set_range (get_flames (), 0.25, 0.5);
  hl_gui_wait_for (hl_flame_graph_is_painted (get_flames ()));
  hl_gui_close ();
}

static void
test_table (void)
{
  g_autofree char *copied = NULL;

  g_free (hl_test_write_file ("a.folded", stacks));
  hl_gui_start ("a.folded");
  hl_gui_wait_for (hl_gui_table_has (0, 0, "scan") && hl_gui_table_has (0, 1, "50.0%"));
  hl_gui_click_text ("Total %");
  hl_gui_wait_for (hl_gui_table_has (0, 0, "main") && hl_gui_table_has (1, 0, "parse"));

  hl_gui_send ("key ctrl+f");
  hl_gui_send ("type S");
  hl_gui_wait_for (hl_gui_find_text ("2 functions · 60 · 60.0%") && hl_gui_table_has (2, 0, NULL));
  hl_gui_click_text ("Copy the table");
  gdk_clipboard_read_text_async (gdk_display_get_clipboard (gdk_display_get_default ()), NULL,
                                 on_clipboard_read, &copied);
  hl_gui_wait_for (copied);
  g_assert_cmpstr (copied, ==,
                   "Function\tSelf %\tSelf (count)\tTotal %\tTotal (count)\n"
                   "parse\t10.0%\t10\t60.0%\t60\n"
                   "scan\t50.0%\t50\t50.0%\t50\n");

  hl_gui_click_text ("Callers");
  hl_gui_wait_for (hl_gui_table_has (0, 0, "scan") && hl_gui_table_has (2, 0, "parse"));
  hl_gui_close ();
}

static void
test_bad_input (void)
{
  g_free (hl_test_write_file ("notes.txt", "<Dear> diary & co\n"));
  hl_gui_start ("notes.txt");
  hl_gui_wait_for (hl_gui_find_text ("notes.txt: It is in no profile format")
                   && hl_gui_find_text ("<Dear> diary & co"));
  hl_gui_send ("key ctrl+w");
  hl_gui_wait_for (hl_gui_find_text ("Find the Hot Line"));

  gdk_clipboard_set_text (gdk_display_get_clipboard (gdk_display_get_default ()),
                          " 75.00  0.03  0.03  12  2.50  2.50  pasted(int)\r\n"
                          " 25.00  0.04  0.01   1 10.00 40.00  main\r\n");
  hl_gui_send ("key ctrl+v");
  hl_gui_wait_for (hl_gui_table_has (0, 0, "pasted") && hl_gui_table_has (0, 1, "75.0%"));
  hl_gui_close ();
}

static void
test_source (void)
{
  g_free (hl_test_write_file ("p.c", program));
  g_free (
      hl_test_run ("gcc -g p.c -o p && valgrind -q --tool=callgrind --callgrind-out-file=out ./p"));
  hl_gui_start ("out");
  hl_gui_wait_for (hl_gui_has_selected ("slow") && hl_gui_shows_line ("900000"));
  hl_gui_click_cell ("steady", 1);
  hl_gui_wait_for (hl_gui_shows_line ("/* steady */"));
  hl_gui_send ("key alt+Left");
  hl_gui_wait_for (hl_gui_shows_line ("900000"));
  hl_gui_send ("key F4");
  hl_gui_wait_for (hl_gui_shows_line ("/* steady */"));

  g_assert_null (hl_gui_find_text ("newer than the profile"));
  g_free (hl_test_run ("echo '/* more */' >>p.c && touch -d '5 seconds' p.c"));
  hl_gui_wait_for (hl_gui_find_text ("newer than the profile"));
  hl_gui_close ();
}

static gint64
get_self_cost (const char *function)
{
  return hl_gui_get_graph ()->costs[hl_test_find_function (hl_gui_get_graph (), function)].self;
}

static gboolean
is_last_line (const char *wanted)
{
  g_autofree char *line = hl_test_run ("tail -n 1 p.c");

  return g_str_equal (line, wanted);
}

static void
test_edit_and_run_again (void)
{
  g_autoptr (HlCallGraph) first = NULL;
  gint64 before;

  g_free (hl_test_write_file ("p.c", program));
  g_free (hl_test_write_file ("Makefile", "p: p.c\n\tgcc p.c -o p\n"));
  hl_gui_start ("");
  hl_gui_wait_for (hl_gui_find_text ("Find the Hot Line"));
  hl_gui_add_program ("./p", "recorder", "callgrind", FALSE);
  hl_gui_click_text ("Build Command");
  hl_gui_send ("type make");
  hl_gui_click_text ("Build and profile");
  hl_gui_click_cell ("slow", 1);
  hl_gui_wait_for (hl_gui_shows_line ("900000"));
  first = hl_call_graph_ref (hl_gui_get_graph ());
  before = get_self_cost ("slow");

  /* A mistake leaves the results in place, and leads to its line. */
  hl_gui_click_text ("Edit the file here");
  hl_gui_send ("key Home shift+End");
  hl_gui_send ("type 'sink = oops;'");
  hl_gui_wait_for (hl_gui_find_text ("from before your edits"));
  hl_gui_send ("key ctrl+r");
  hl_gui_click_text ("p.c:5");
  g_assert_true (hl_gui_get_graph () == first);
  hl_gui_wait_for (hl_code_view_get_row (hl_gui_find (HL_TYPE_CODE_VIEW)) == 4);

  hl_gui_click_at (hl_gui_find (HL_TYPE_CODE_VIEW), 300, 10);
  hl_gui_send ("key ctrl+Home Down Down Down Down Home shift+End");
  hl_gui_send ("type 'sink = 1;'");
  hl_gui_send ("key ctrl+r");
  hl_gui_wait_for (hl_gui_get_graph () != first && hl_gui_shows_line (""));
  g_assert_cmpint (get_self_cost ("slow"), <, before / 1000);
  hl_gui_wait_for (!hl_gui_find_text ("newer than the profile"));

  /* Closing saves, even while a save is under way. */
  hl_gui_click_at (hl_gui_find (HL_TYPE_CODE_VIEW), 300, 10);
  hl_gui_send ("key ctrl+End");
  hl_gui_send ("type //end");
  hl_gui_wait_for (hl_gui_find_text ("from before your edits"));
  gtk_widget_activate_action (hl_gui_find (HL_TYPE_PAGE), "page.save-source", NULL);
  gtk_window_close (hl_gui_find (HL_TYPE_WINDOW));
  hl_gui_wait_for (!hl_gui_find (HL_TYPE_WINDOW));
  hl_gui_wait_for (is_last_line ("}//end\n"));
}

static void
test_example (void)
{
  hl_gui_start ("--example");
  hl_gui_wait_for (hl_gui_has_selected ("is_prime") && hl_gui_shows_line ("divisor"));
  hl_gui_close ();
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/flames", test_flames);
  hl_gui_add ("/window/flames-during-layout", test_flames_during_layout);
  hl_gui_add ("/window/table", test_table);
  hl_gui_add ("/window/bad-input", test_bad_input);
  hl_gui_add ("/window/source", test_source);
  hl_gui_add ("/window/edit-and-run-again", test_edit_and_run_again);
  hl_gui_add ("/window/example", test_example);
  return g_test_run ();
}
