/* The views of source, loops and machine code, and how they follow the selection. */

#include "support/hl-test-gui.h"

#include "support/hl-test-timed-stacks.h"
#include "views/source/hl-code-view.h"
#include "views/source/hl-loops-view.h"
#include "views/source/hl-machine-view.h"

static void
test_machine_code (void)
{
  const HlSelection *selection;

  g_free (hl_test_run ("\"$HOTLINE_CLI\" record --with callgrind --remarks -o run.hotline "
                       "--build 'gcc -O2 \"$PROGRAMS/loops.c\" -o loops' -- ./loops 2>&1"));
  hl_gui_start ("run.hotline");
  hl_gui_wait_for (hl_gui_has_selected ("smooth"));
  selection = hl_document_get_selection (hl_gui_get_document ());

  hl_gui_click_text ("Loops");
  hl_gui_wait_for (hl_gui_find (HL_TYPE_LOOPS_VIEW) && hl_gui_find_text ("dependence"));
  hl_gui_click_at (hl_gui_find (HL_TYPE_LOOPS_VIEW), 60, 36);
  hl_gui_wait_for (selection->line == hl_test_find_line ("loops.c", "/* outer"));

  hl_gui_click_text ("Machine Code");
  hl_gui_wait_for (hl_gui_find (HL_TYPE_MACHINE_VIEW) && hl_gui_find_text ("/* outer"));
  hl_document_select_line (hl_gui_get_document (), selection->function, selection->file,
                           hl_test_find_line ("loops.c", "/* inner"));
  hl_gui_wait_for (hl_gui_find_text ("/* inner"));
  hl_gui_close ();
}

static void
test_no_addresses (void)
{
  g_free (hl_test_write_file ("folded", "main;work 5\n"));
  hl_gui_start ("folded");
  hl_gui_wait_for (hl_gui_has_selected ("work"));
  hl_gui_settle ();
  g_assert_null (hl_gui_find_text ("Machine Code"));
  hl_gui_close ();
}

static gboolean
is_cursor_in_sight (void)
{
  GtkTextView *view = hl_gui_find (HL_TYPE_CODE_VIEW);
  GdkRectangle cursor, shown;

  gtk_text_view_get_cursor_locations (view, NULL, &cursor, NULL);
  gtk_text_view_get_visible_rect (view, &shown);
  return shown.y > 0 && cursor.y >= shown.y && cursor.y < shown.y + shown.height;
}

/* The hot line is scrolled to, though the text has not been laid out when it is chosen. */
static void
test_far_line (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i < 600; i++)
    g_string_append (text, "/* filler */\n");
  g_string_append (text, "int main (void) { for (volatile int i = 0; i < 99999999;) i++; }\n");
  g_free (hl_test_write_file ("p.c", text->str));
  hl_gui_start ("--run -- p.c");
  hl_gui_wait_for (hl_gui_find_text ("First run") && hl_gui_shows_line ("i++")
                   && is_cursor_in_sight ());
  g_assert_null (hl_gui_find_text ("Each bar splits"));
  hl_gui_close ();
}

static void
test_split_lines (void)
{
  static const HlTestTimedStack samples[] = {
    { .stack = "work:5", .wall = 4000, .cpu = 3000 },
    { .stack = "work:5;gemm", .wall = 4000, .cpu = 4000 },
  };
  const HlLineNote *note;

  hl_test_timed_stacks_write_run ("run.hotline", samples, G_N_ELEMENTS (samples));
  hl_gui_start ("run.hotline");
  hl_gui_wait_for (hl_gui_shows_line ("line5") && hl_gui_find_text ("Each bar splits"));
  g_assert_nonnull (strstr (gtk_label_get_text (GTK_LABEL (hl_gui_find_text ("Each bar splits"))),
                            "■\u00a0Waiting"));
  note = hl_code_view_get_note (hl_gui_find (HL_TYPE_CODE_VIEW), 4);
  g_assert_cmpint (note->split->time_ns[HL_TIME_PYTHON], ==, 3000);
  g_assert_cmpint (note->split->time_ns[HL_TIME_NATIVE], ==, 4000);
  g_assert_cmpint (note->split->time_ns[HL_TIME_WAITING], ==, 1000);
  hl_gui_close ();
}

/* A tab view takes these two keys to switch tabs, unless it is told not to. */
static void
test_keys_stay_in_tab (void)
{
  HlDocument *document;

  g_free (hl_test_write_file ("first", "main;work 5\n"));
  g_free (hl_test_write_file ("second", "main;work 6\n"));
  hl_gui_start ("first second");
  hl_gui_wait_for (hl_gui_has_selected ("work"));
  document = hl_gui_get_document ();
  hl_gui_click_cell ("main", 1);
  hl_gui_send ("key ctrl+Home");
  g_assert_true (hl_gui_get_document () == document);
  hl_gui_send ("key ctrl+End");
  g_assert_true (hl_gui_get_document () == document);
  hl_gui_close ();
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/machine-code", test_machine_code);
  hl_gui_add ("/window/no-addresses", test_no_addresses);
  hl_gui_add ("/window/far-line", test_far_line);
  hl_gui_add ("/window/split-lines", test_split_lines);
  hl_gui_add ("/window/keys-stay-in-tab", test_keys_stay_in_tab);
  return g_test_run ();
}
