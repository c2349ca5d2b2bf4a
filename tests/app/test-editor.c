/* What the window's editor and terminal do to the user's files and processes. */

#include "support/hl-test-gui.h"

#include <sys/resource.h>

#include "views/source/hl-code-view.h"

/* For printf(1): a byte order mark, three kinds of line end, U+2029, a stray byte, NUL, and no end
 * to the last line. */
#define HEAD                                                                                       \
  "\\357\\273\\277/* \\342\\200\\251 \\351 \\0 */\\n/* old\\r*/\\r\\nint main (void) {\\n"
#define HOT_LINE "for (volatile int i = 0; i < 99999999;) i++;"

#define MAX_FILE_BYTES (64 << 10)
#define FILLER_LINE_BYTES 100

static GtkTextBuffer *
get_buffer (void)
{
  return gtk_text_view_get_buffer (hl_gui_find (HL_TYPE_CODE_VIEW));
}

/* Whether p.c has exactly the bytes that printf(1) makes of the format. */
static gboolean
file_holds (const char *format)
{
  g_autofree char *answer = hl_test_run ("printf '%s' | cmp -s - p.c; echo $?", format);

  return g_str_equal (answer, "0\n");
}

static void
open_odd_file (void)
{
  g_free (hl_test_run ("printf '%s' >p.c && gcc -w -g p.c -o p && "
                       "$HOTLINE_CLI record -o run.hotline -- ./p 2>&1",
                       HEAD HOT_LINE "\\r\\n}"));
  hl_gui_start ("run.hotline");
  hl_gui_wait_for (hl_gui_shows_line ("i++"));
}

static void
test_keeps_bytes (void)
{
  open_odd_file ();
  hl_gui_send ("key ctrl+e End Return semicolon ctrl+e");
  hl_gui_wait_for (file_holds (HEAD HOT_LINE "\\r\\n;\\r\\n}")
                   && !gtk_text_buffer_get_modified (get_buffer ()));

  hl_gui_send ("key ctrl+e ctrl+a Delete ctrl+z ctrl+End space ctrl+e");
  hl_gui_wait_for (file_holds (HEAD HOT_LINE "\\r\\n;\\r\\n} "));
  hl_gui_close ();
}

static void
test_changed_meanwhile (void)
{
  open_odd_file ();
  hl_gui_send ("key ctrl+e End space");
  g_free (hl_test_write_file ("p.c", "theirs\n"));
  hl_gui_send ("key ctrl+e");
  hl_gui_click_text ("Save Anyway");
  hl_gui_wait_for (file_holds (HEAD HOT_LINE " \\r\\n}")
                   && !gtk_text_buffer_get_modified (get_buffer ()));
  hl_gui_close ();
}

/* A limit on the size of files stands in for a full disk. */
static void
test_cannot_write (void)
{
  g_autoptr (GString) filler = g_string_new (NULL);
  struct rlimit before;

  open_odd_file ();
  hl_gui_send ("key ctrl+e End");
  for (int i = 0; i < 2 * MAX_FILE_BYTES / FILLER_LINE_BYTES; i++)
    g_string_append_printf (filler, "%*s", FILLER_LINE_BYTES, "\n");
  gtk_text_buffer_insert_at_cursor (get_buffer (), filler->str, -1);
  getrlimit (RLIMIT_FSIZE, &before);
  setrlimit (RLIMIT_FSIZE,
             &(struct rlimit){ .rlim_cur = MAX_FILE_BYTES, .rlim_max = before.rlim_max });
  hl_gui_send ("key ctrl+e");
  hl_gui_wait_for (hl_gui_find_text ("Cannot Save p.c"));
  setrlimit (RLIMIT_FSIZE, &before);
  g_assert_true (file_holds (HEAD HOT_LINE "\\r\\n}"));
  hl_gui_click_text ("Discard Edits");
  hl_gui_wait_for (gtk_text_buffer_get_line_count (get_buffer ()) == 6);
  hl_gui_close ();
}

/* Lets the process of test_left_behind() take a step, and waits until it has lived through it. */
static void
check_survives (const char *step)
{
  g_autofree char *proof = g_strconcat (step, ".lived", NULL);

  g_free (hl_test_write_file (step, ""));
  hl_gui_wait_for (g_file_test (proof, G_FILE_TEST_EXISTS));
}

/* A process that the program leaves behind can still write to the terminal, both after the run has
 * ended and after the window has closed. */
static void
test_left_behind (void)
{
  g_free (hl_test_write_file ("start", "for step in ended closed; do\n"
                                       "  until [ -e $step ]; do sleep 0.05; done\n"
                                       "  echo out && echo errors >&2 && touch $step.lived\n"
                                       "done &\n"));
  hl_gui_start ("--run -- sh start");
  hl_gui_wait_for (hl_gui_find_text ("First run"));
  check_survives ("ended");
  hl_gui_close ();
  check_survives ("closed");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/editor/keeps-bytes", test_keeps_bytes);
  hl_gui_add ("/window/editor/changed-meanwhile", test_changed_meanwhile);
  hl_gui_add ("/window/editor/cannot-write", test_cannot_write);
  hl_gui_add ("/window/terminal/left-behind", test_left_behind);
  return g_test_run ();
}
