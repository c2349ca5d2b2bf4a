/* The loader: packed and re-encoded files, files that are no profile, progress and cancelling. */

#include "support/hl-test.h"

#include <unistd.h>

#define N_LINES 50000

/* Writes N_LINES stacks of weight 1 to "plain", and loads what `command` prints. */
static HlCallGraph *
load_output (const char *command)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "profile.txt", NULL);

  g_free (hl_test_run ("seq -f 'main;é%%g 1' %d >plain && (%s) >profile.txt", N_LINES, command));
  return hl_test_load_file (path, NULL, NULL);
}

static void
test_wrappers (void)
{
  static const char *const commands[] = {
    "gzip <plain",
    "zstd <plain",
    "gzip <plain | zstd",
    "head -n 9 plain | gzip; tail -n +10 plain | gzip",
    "head -n 9 plain | zstd; tail -n +10 plain | zstd",
    "gzip <plain; head -c 512 /dev/zero",
    "pzstd -q <plain",
    "iconv -f UTF-8 -t UTF-16 plain",
    "printf '\\376\\377'; iconv -f UTF-8 -t UTF-16BE plain",
    "(printf '\\357\\273\\277'; cat plain) | gzip",
  };

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autoptr (HlCallGraph) graph = NULL;

      g_test_message ("%s", commands[i]);
      graph = load_output (commands[i]);
      g_assert_false (hl_profile_is_partial (graph->profile));
      g_assert_cmpint (graph->total, ==, N_LINES);
      hl_assert_costs (graph, "é7", 1, 1, HL_UNKNOWN);
    }
}

static void
test_cut_wrappers (void)
{
  static const char *const commands[] = {
    "gzip <plain | head -c -2000",
    "zstd <plain | head -c -2000",
    "head -n 9 plain | gzip; gzip <plain | head -c 12",
    "iconv -f UTF-8 -t UTF-16 plain | head -c -2001",
  };

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autoptr (HlCallGraph) graph = NULL;

      g_test_message ("%s", commands[i]);
      graph = load_output (commands[i]);
      hl_test_check_note (graph->profile, HL_NOTE_PARTIAL, "cut short or damaged after");
      g_assert_cmpint (graph->total, >, 0);
      g_assert_cmpint (graph->total, <, N_LINES);
    }
}

static void
test_damaged_wrappers (void)
{
  static const char *const packers[] = { "gzip", "zstd", "iconv -t UTF-16" };
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "packed", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (packers); i++)
    {
      g_autofree char *data = NULL;
      gsize length;

      g_free (hl_test_run ("seq -f 'main;f%%g 1' 50 | %s >packed", packers[i]));
      g_assert_true (g_file_get_contents (path, &data, &length, NULL));
      hl_test_damage (data, length, NULL);
    }
}

static void
test_no_profile (void)
{
  hl_test_check_refused ("", 0, "It is empty");
  hl_test_check_refused ("\xef\xbb\xbf \r\n", -1, "It is empty");
  hl_test_check_refused ("\1\0\2\3 4\n", 7, "binary data");
  hl_test_check_refused ("\177ELF\2\1", -1, "It is a program");
  hl_test_check_refused ("Dear reader,\nhello\n", -1, "It starts with “Dear reader,”");
  hl_test_check_refused ("int x;\nreturn 0;\n", -1, "no profile format");
  hl_test_check_refused ("a;b 1\ra;c 2\r", -1, "Line 1: The lines end in CR alone");
  hl_test_check_refused ("\x1f\x8b\x08", -1, "cut short or damaged after 0 bytes");
}

static void
check_file_fails (const char *path, GCancellable *cancellable, GIOErrorEnum code)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GError) error = NULL;

  g_assert_null (hl_load_file (file, NULL, NULL, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, (int) code);
  g_assert_nonnull (strstr (error->message, path));
}

static void
test_no_file (void)
{
  g_autofree char *absent = g_build_filename (hl_test_get_folder (), "absent", NULL);

  check_file_fails (absent, NULL, G_IO_ERROR_NOT_FOUND);
  check_file_fails (hl_test_get_folder (), NULL, G_IO_ERROR_IS_DIRECTORY);
}

static void
test_unreadable (void)
{
  g_autofree char *path = hl_test_write_file ("secret", "a;b 1\n");

  g_free (hl_test_run ("chmod 0 secret"));
  if (access (path, R_OK) == 0)
    g_test_skip ("This user can read any file");
  else
    check_file_fails (path, NULL, G_IO_ERROR_PERMISSION_DENIED);
}

static void
test_progress_and_cancel (void)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "long", NULL);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (HlProfile) profile = NULL;
  HlProgress progress = { 0 };

  g_free (hl_test_run ("seq -f 'main;f%%g 1' 100000 >long && touch -d @1000 long"));
  profile = hl_load_file (file, NULL, &progress, cancellable, NULL);
  g_assert_cmpint (profile->recorded_us, ==, 1000 * G_USEC_PER_SEC);
  g_assert_cmpint (progress.permille, >, 500);
  g_assert_cmpint (progress.permille, <=, 1000);

  g_cancellable_cancel (cancellable);
  check_file_fails (path, cancellable, G_IO_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/loader/wrappers", test_wrappers);
  g_test_add_func ("/loader/cut-wrappers", test_cut_wrappers);
  g_test_add_func ("/loader/damaged-wrappers", test_damaged_wrappers);
  g_test_add_func ("/loader/no-profile", test_no_profile);
  g_test_add_func ("/loader/no-file", test_no_file);
  g_test_add_func ("/loader/unreadable", test_unreadable);
  g_test_add_func ("/loader/progress-and-cancel", test_progress_and_cancel);
  return g_test_run ();
}
