/* What is installed, as the desktop sees it. */

#include "config.h"

#include "support/hl-test.h"

#define IN_STAGE "export XDG_DATA_HOME=$PWD/stage XDG_DATA_DIRS=/usr/share; "

/* Installs Hotline into the test's folder, where "stage" then leads to its share folder. */
static void
install (void)
{
  g_free (hl_test_run ("meson install -C \"$BUILD\" --no-rebuild --destdir \"$PWD/root\" && "
                       "ln -s \"$(dirname \"$(find root -name metainfo)\")\" stage && "
                       "update-mime-database stage/mime && "
                       "update-desktop-database stage/applications"));
}

static void
test_metadata (void)
{
  install ();
  g_free (hl_test_run ("desktop-file-validate stage/applications/" HL_APP_ID ".desktop"));
  g_free (hl_test_run ("appstreamcli validate --no-net stage/metainfo/*.xml"));
}

static void
test_file_types (void)
{
  static const struct
  {
    const char *name, *contents;
    gboolean is_ours;
  } files[] = {
    { .name = "gmon.out", .contents = "gmon\\001\\000\\000\\000", .is_ours = TRUE },
    { .name = "callgrind.out.123", .contents = "# callgrind format\\n", .is_ours = TRUE },
    { .name = "callgrind.out.4567", .contents = "events: Ir\\n", .is_ours = TRUE },
    { .name = "sheet.123",
      .contents = "\\000\\000\\002\\000\\006\\004\\006\\000\\010\\000\\000\\000\\000\\000",
      .is_ours = FALSE },
    { .name = "nameless", .contents = "# callgrind format\\n", .is_ours = TRUE },
    { .name = "stacks.folded", .contents = "a;b 1\\n", .is_ours = TRUE },
    { .name = "Rprof.out", .contents = "sample.interval=20000\\n", .is_ours = TRUE },
    { .name = "lines",
      .contents = "memory profiling: GC profiling: line profiling: sample.interval=20000\\n",
      .is_ours = TRUE },
    { .name = "notes.txt", .contents = "a;b 1\\n", .is_ours = FALSE },
    { .name = "data.json", .contents = "{}\\n", .is_ours = FALSE },
    { .name = "a.out", .contents = "text\\n", .is_ours = FALSE },
  };

  install ();
  /* A stand-in for the window, which says what it was asked to open. */
  g_free (
      hl_test_run ("sed -i 's|^Exec=.*/hotline |Exec=/bin/echo hotline |' stage/applications/*p"));
  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autofree char *handler = hl_test_run (
          IN_STAGE "printf '%s' >%s; gio mime $(gio info -a standard::content-type %s | "
                   "sed -n 's/.*content-type: //p')",
          files[i].contents, files[i].name, files[i].name);
      g_autofree char *opened =
          files[i].is_ours ? hl_test_run (IN_STAGE "gio open %s | cat", files[i].name) : NULL;

      if ((strstr (handler, HL_APP_ID) != NULL) != files[i].is_ours)
        g_error ("%s: %s", files[i].name, handler);
      g_assert_true (!opened
                     || (g_str_has_prefix (opened, "hotline ") && strstr (opened, files[i].name)));
    }
}

/* The pages render without warnings, name a guide that is installed, and list every option. */
static void
test_man_pages (void)
{
  g_autofree char *complaints = NULL;

  install ();
  complaints = hl_test_run (
      "for name in hotline hotline-cli; do "
      "  MANWIDTH=200 man --warnings -l stage/man/man1/$name.1 2>&1 >$name.txt; "
      "  ls root/$(sed -nE 's|.* ([a-z-]+\\.md) in (/.*)\\.$|\\2/\\1|p' $name.txt) | grep -q 'md$' "
      "|| exit; "
      "done; "
      "for option in $(stage/../bin/hotline --help | grep -oP '^  \\K--(?!help)[a-z-]+'); do "
      "  grep -qe $option hotline.txt || echo $option is missing; "
      "done");
  g_assert_cmpstr (complaints, ==, "");
}

static void
test_completion (void)
{
  static const struct
  {
    const char *words, *offer;
  } cases[] = {
    { .words = "hotline-cli re", .offer = "report record\n" },
    { .words = "hotline-cli report --lim", .offer = "--limit\n" },
    { .words = "hotline-cli record --outp", .offer = "--output\n" },
    { .words = "hotline-cli report --format j", .offer = "json\n" },
    { .words = "hotline-cli report --format = c", .offer = "csv\n" },
    { .words = "hotline-cli report run.", .offer = "run.hotline\n" },
    { .words = "hotline-cli record -- hotline-c", .offer = "hotline-cli\n" },
    { .words = "hotline --exa", .offer = "--example\n" },
  };

  install ();
  g_free (hl_test_write_file ("run.hotline", ""));
  g_free (hl_test_write_file ("complete",
                              ". /usr/share/bash-completion/bash_completion\n"
                              ". \"stage/bash-completion/completions/$1\"\n"
                              "PATH=$PWD/stage/../bin:/usr/bin:/bin\n"
                              "COMP_WORDS=(\"$@\") COMP_CWORD=$(($# - 1)) COMP_LINE=$*\n"
                              "COMP_LINE=${COMP_LINE/ = /=} COMP_POINT=${#COMP_LINE}\n"
                              "_hotline \"$1\"\n"
                              "echo $(printf '%s\\n' \"${COMPREPLY[@]}\" | uniq)\n"));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *offer = hl_test_run ("bash complete %s", cases[i].words);

      g_assert_cmpstr (offer, ==, cases[i].offer);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/desktop/metadata", test_metadata);
  g_test_add_func ("/desktop/file-types", test_file_types);
  g_test_add_func ("/desktop/man-pages", test_man_pages);
  g_test_add_func ("/desktop/completion", test_completion);
  return g_test_run ();
}
