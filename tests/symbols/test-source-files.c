/* Tests how the editor turns a file's bytes into text, and saves that back to the file. */

#include "support/hl-test.h"

#include <errno.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "symbols/hl-source-file.h"
#include "symbols/hl-source-finder.h"
#include "symbols/hl-source-text.h"

#define BYTES(literal) g_bytes_new_static (literal, sizeof (literal) - 1)

static void
check_encoding (const char *text, const HlSourceForm *form, GBytes *wanted)
{
  g_autoptr (GBytes) bytes = hl_source_text_encode (text, form, NULL);

  g_assert_nonnull (bytes);
  g_assert_cmpmem (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
                   g_bytes_get_data (wanted, NULL), g_bytes_get_size (wanted));
}

static GString *
make_odd_bytes (void)
{
  /* The empty piece stands for a NUL. */
  static const char *const pieces[] = {
    "a",        "\n",       "\r",       "\r\n",       "",           "\f",         "\xe9",
    "\x80",     "\xc3\xa9", "\xe2\x80", "\u2028",     "\u2029",     "\ufeff",     "\xff\xfe",
    "\xfe\xff", "\xc0\x80", "\uffff",   "\U0010fdff", "\U0010fe0a", "\U0001f600", "\xed\xa0\x80",
  };
  GString *bytes = g_string_new (NULL);

  for (int n = g_test_rand_int_range (0, 12); n > 0; n--)
    {
      const char *piece = pieces[g_test_rand_int_range (0, G_N_ELEMENTS (pieces))];

      g_string_append_len (bytes, piece, MAX (strlen (piece), 1));
    }
  return bytes;
}

/* Any bytes survive decoding and encoding, and a letter typed anywhere adds only its own bytes. */
static void
test_keeps_bytes (void)
{
  for (int i = 0; i < 20000; i++)
    {
      g_autoptr (GBytes) bytes = g_string_free_to_bytes (make_odd_bytes ());
      HlSourceForm form;
      g_autofree char *text = hl_source_text_decode (bytes, i % 2 ? "a.c" : "a.f90", &form);
      g_autoptr (GString) edited = g_string_new (text);
      g_autoptr (GByteArray) saved = NULL;
      const guint8 *letter;
      glong position;

      g_assert_true (g_utf8_validate (text, -1, NULL));
      g_assert_null (strstr (text, "\u2029"));
      check_encoding (text, &form, bytes);

      position = g_test_rand_int_range (0, g_utf8_strlen (text, -1) + 1);
      g_string_insert_c (edited, g_utf8_offset_to_pointer (text, position) - text, 'Z');
      saved = g_bytes_unref_to_array (hl_source_text_encode (edited->str, &form, NULL));
      letter = memchr (saved->data, 'Z', saved->len);
      if (form.charset && g_str_has_prefix (form.charset, "UTF-16"))
        g_byte_array_remove_range (saved, (letter - saved->data) / 2 * 2, 2);
      else
        g_byte_array_remove_index (saved, letter - saved->data);
      g_assert_cmpmem (saved->data, saved->len, g_bytes_get_data (bytes, NULL),
                       g_bytes_get_size (bytes));
    }
}

static void
test_encodings (void)
{
  g_autoptr (GBytes) latin = BYTES ("caf\xe9\r\n");
  g_autoptr (GBytes) longer = BYTES ("caf\xe9 cr\xe8me\r\n");
  g_autoptr (GBytes) wide = BYTES ("\xff\xfe\xe9\0\n\0");
  g_autoptr (GError) error = NULL;
  HlSourceForm form;
  g_autofree char *from_wide = hl_source_text_decode (wide, "a.c", &form);
  g_autofree char *from_latin = hl_source_text_decode (latin, "a.c", &form);

  g_assert_cmpstr (from_wide, ==, "é");
  g_assert_cmpstr (from_latin, ==, "café");
  check_encoding ("café crème", &form, longer);
  g_assert_null (hl_source_text_encode ("café → 5", &form, &error));
  g_assert_nonnull (strstr (error->message, "“→”"));
}

static void
test_typing (void)
{
  g_autoptr (GBytes) empty = BYTES ("");
  g_autoptr (GBytes) wanted = BYTES ("a\r\nb\r\nc\u2029");
  const char *typed = "a\nb\r\nc\u2029";
  HlSourceForm form;
  g_autofree char *text = hl_source_text_decode (empty, "a.c", &form);
  g_autofree char *adapted = hl_source_text_adapt (typed, strlen (typed), "\r\n", &form);

  g_assert_null (strstr (adapted, "\u2029"));
  check_encoding (adapted, &form, wanted);
}

/* `source` has an error in its last row. The compiler must give that line the editor's number. */
static void
check_last_line (const char *compiler, const char *name, const char *source)
{
  g_autofree char *path = hl_test_write_file (name, source);
  g_autoptr (GBytes) bytes = hl_source_file_read (path, NULL);
  g_autofree char *text = hl_source_text_decode (bytes, path, &(HlSourceForm){ 0 });
  g_auto (GStrv) rows = g_regex_split_simple ("\r\n|[\r\n\u2029]", text, 0, 0);
  g_autofree char *line = hl_test_run ("%s -c %s 2>&1 | grep -m 1 -o '^%s:[0-9]*' | cut -d : -f 2",
                                       compiler, name, name);

  g_assert_cmpuint (g_strv_length (rows), ==, g_ascii_strtoull (line, NULL, 10));
}

static void
test_lines_are_compilers (void)
{
  check_last_line ("gcc", "a.c", "\ufeff/* \r \u2029 \u2028 \f \r\n \n\r */\n#error\n");
  check_last_line ("gfortran", "a.f90", "! \r! \u2029 \u2028 \f \r\n! \nx = )\n");
}

static gboolean
save (const char *name, const char *text, GError **error)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), name, NULL);
  g_autoptr (GBytes) old = hl_source_file_read (path, NULL);
  g_autoptr (GBytes) contents = g_bytes_new (text, strlen (text));

  return hl_source_file_write (path, contents, old, error);
}

static void
test_keeps_identity (void)
{
  const char *describe = "stat -c '%N %a %u %g %h' plain linked twin alias; ls -A";
  g_autofree char *before =
      hl_test_run ("echo old one >plain; echo old two >linked; ln linked twin; ln -s plain alias; "
                   "chown 1:2 plain 2>/dev/null; chmod 2751 plain; %s",
                   describe);
  g_autofree char *after = NULL;
  g_autofree char *texts = NULL;

  g_assert_true (save ("alias", "new\n", NULL));
  g_assert_true (save ("linked", "longer than before\n", NULL));
  g_assert_true (save ("linked", "short\n", NULL));
  after = hl_test_run ("%s", describe);
  texts = hl_test_run ("cat plain twin");
  g_assert_cmpstr (after, ==, before);
  g_assert_cmpstr (texts, ==, "new\nshort\n");
}

static void
test_keeps_attributes (void)
{
  g_autofree char *path = hl_test_write_file ("a.c", "old\n");

  if (setxattr (path, "user.origin", "x", 1, 0) != 0)
    {
      g_assert_cmpint (errno, ==, ENOTSUP);
      g_test_skip ("The file system has no extended attributes");
      return;
    }
  g_assert_true (save ("a.c", "new\n", NULL));
  g_assert_cmpint (getxattr (path, "user.origin", NULL, 0), ==, 1);
}

static void
test_changed_meanwhile (void)
{
  g_autofree char *path = hl_test_write_file ("a.c", "theirs");
  g_autoptr (GBytes) known = BYTES ("former");
  g_autoptr (GBytes) ours = BYTES ("ours");
  g_autoptr (GError) error = NULL;

  g_assert_false (hl_source_file_write (path, ours, known, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG);
  hl_test_check_output ("cat a.c", "theirs");
  g_assert_true (hl_source_file_write (path, ours, NULL, NULL));
  hl_test_check_output ("cat a.c", "ours");
}

/* Makes a plain file, which is saved by renaming, and one with two links, which is overwritten. */
#define FILL_DISK "cd disk; echo one >plain; echo two >linked; ln linked twin"

static void
check_disk_unharmed (void)
{
  g_autofree char *left = hl_test_run ("cd disk; ls -A; cat plain twin");

  g_assert_cmpstr (left, ==, "linked\nplain\ntwin\none\ntwo\n");
}

static void
test_size_limit (void)
{
  g_autofree char *text = g_strnfill (9000, 'x');
  struct rlimit before;
  gboolean is_plain_saved, is_linked_saved;

  g_free (hl_test_run ("mkdir disk; " FILL_DISK));
  getrlimit (RLIMIT_FSIZE, &before);
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ .rlim_cur = 5000, .rlim_max = before.rlim_max });
  is_plain_saved = save ("disk/plain", text, NULL);
  is_linked_saved = save ("disk/linked", text, NULL);
  setrlimit (RLIMIT_FSIZE, &before);
  g_assert_false (is_plain_saved);
  g_assert_false (is_linked_saved);
  check_disk_unharmed ();
}

static void
check_no_space (const char *name, gsize n_pages)
{
  g_autofree char *text = g_strnfill (n_pages * getpagesize (), 'x');
  g_autoptr (GError) error = NULL;

  g_assert_false (save (name, text, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
  check_disk_unharmed ();
}

static void
test_full_disk (void)
{
  g_autofree char *disk = g_build_filename (hl_test_get_folder (), "disk", NULL);

  mkdir (disk, 0700);
  if (unshare (CLONE_NEWNS) != 0 || mount (NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0
      || mount ("none", disk, "tmpfs", 0, "nr_blocks=10") != 0)
    {
      g_test_skip ("Only root can mount a small file system");
      return;
    }
  g_free (hl_test_run (FILL_DISK));
  check_no_space ("disk/plain", 9);
  check_no_space ("disk/linked", 9);
  /* There is room for the copy, but not for the file to grow as well. */
  check_no_space ("disk/linked", 6);
  umount (disk);
}

static void
test_sizeless_file (void)
{
  g_autoptr (GBytes) bytes = hl_source_file_read ("/proc/self/status", NULL);

  g_assert_cmpuint (g_bytes_get_size (bytes), ==, 0);
}

static void
test_listed_lines (void)
{
  g_autoptr (GBytes) text = BYTES ("a\rb\r\n\nc\n");
  g_auto (GStrv) lines =
      hl_source_dup_lines (&(HlSource){ .path = (char *) "p.c", .stored = text });

  g_assert_cmpstrv (lines, ((const char *[]){ "a", "b", "", "c", NULL }));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/source-files/keeps-bytes", test_keeps_bytes);
  g_test_add_func ("/source-files/encodings", test_encodings);
  g_test_add_func ("/source-files/typing", test_typing);
  g_test_add_func ("/source-files/lines-are-compilers", test_lines_are_compilers);
  g_test_add_func ("/source-files/listed-lines", test_listed_lines);
  g_test_add_func ("/source-files/sizeless-file", test_sizeless_file);
  g_test_add_func ("/source-files/keeps-identity", test_keeps_identity);
  g_test_add_func ("/source-files/keeps-attributes", test_keeps_attributes);
  g_test_add_func ("/source-files/changed-meanwhile", test_changed_meanwhile);
  g_test_add_func ("/source-files/size-limit", test_size_limit);
  g_test_add_func ("/source-files/full-disk", test_full_disk);
  return g_test_run ();
}
