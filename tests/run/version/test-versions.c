/* What a version holds, what it says has changed, and how long a history keeps it. */

#include "support/hl-test-runner.h"
#include "support/hl-test-tools.h"

#include "run/version/hl-revision.h"
#include "run/version/hl-run-version.h"
#include "run/version/hl-version-roots.h"

#define GIT "git -c user.name=a -c user.email=a@example.org -c protocol.file.allow=always "

static char *
dup_path (const char *name)
{
  return g_build_filename (hl_test_get_folder (), name, NULL);
}

/* `earlier` may be NULL. */
static HlVersion *
take (const HlVersion *earlier)
{
  g_autofree char *root = dup_path ("p");
  g_autofree char *folder = dup_path ("store");
  g_autoptr (HlFileStore) store = hl_file_store_open (folder, NULL);
  g_autoptr (GError) error = NULL;
  HlVersion *version =
      hl_version_take ((const char *[]){ root, NULL },
                       &(HlVersionOptions){ .store = store, .earlier = earlier }, &error);

  g_assert_no_error (error);
  return version;
}

/* Takes `names`, and joins them with the test's folder left out. */
static void
assert_names (GStrv names, const char *wanted)
{
  g_autofree char *joined = g_strjoinv (" ", names);
  g_autoptr (GString) text = g_string_new (joined);

  g_string_replace (text, hl_test_get_folder (), "~", 0);
  g_assert_cmpstr (text->str, ==, wanted);
  g_strfreev (names);
}

static void
test_changes (void)
{
  static const struct
  {
    const char *edit;
    const char *names;
  } cases[] = {
    { .edit = "touch a.c; cp b.conf x; mv x b.conf", .names = "" },
    /* Only the contents tell of this one. */
    { .edit = "cp -p a.c x; echo 2 >a.c; touch -r x a.c; rm x", .names = "a.c" },
    { .edit = "rm b.conf; mkdir d; echo 1 >d/.new", .names = "b.conf d/.new" },
    { .edit = "chmod +x a.c; ln -sfn b.conf link", .names = "a.c link" },
    { .edit = "echo 2 >a.c; echo 2 >a.o; cp /bin/false prog; echo 1 >a.c~", .names = "a.c" },
    { .edit = "echo 2 >a.o; cp /bin/false prog; echo 2 >.git/index", .names = "prog" },
    { .edit = "echo 2 >build/flags.make; mkdir __pycache__; echo 1 >__pycache__/a.pyc",
      .names = "" },
  };
  g_autofree char *root = dup_path ("p");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlVersion) before = NULL;
      g_autoptr (HlVersion) after = NULL;
      g_autoptr (GArray) changes = NULL;

      g_free (hl_test_run ("rm -rf p; mkdir -p p/.git p/build; cd p; echo 1 | tee a.c b.conf a.o "
                           "build/CMakeCache.txt; ln -s a.c link; cp /bin/true prog"));
      before = take (NULL);
      g_free (hl_test_run ("cd p; %s", cases[i].edit));
      after = take (before);
      changes = hl_version_compare (before, after);
      assert_names (hl_version_name_changes (changes, root, NULL), cases[i].names);
    }
}

static gboolean
is_kept (const HlVersion *version, const char *name)
{
  g_autofree char *path = dup_path (name);

  return (hl_version_find (version, path)->traits & HL_VERSION_FILE_KEPT) != 0;
}

static void
test_what_is_kept (void)
{
  g_autoptr (HlVersion) version = NULL;
  g_autoptr (HlVersion) decoded = NULL;
  g_autoptr (GVariant) encoded = NULL;
  g_autoptr (GArray) changes = NULL;

  g_free (hl_test_run ("mkdir p; cd p; echo same | tee a b; echo TOKEN=1 >.env; ln -s a link; "
                       "truncate -s 10G data"));
  version = take (NULL);
  g_assert_true (is_kept (version, "p/a") && is_kept (version, "p/b"));
  g_assert_false (is_kept (version, "p/data") || is_kept (version, "p/.env"));
  hl_test_check_output ("echo $(cat store/*).", "same.");
  hl_test_check_output ("ls store | wc -l", "1\n");

  encoded = g_variant_ref_sink (hl_version_encode (version));
  decoded = hl_version_decode (encoded);
  changes = hl_version_compare (version, decoded);
  g_assert_cmpuint (decoded->files->len, ==, 6);
  g_assert_cmpuint (changes->len, ==, 0);
}

static void
test_roots (void)
{
  static const struct
  {
    const char *folder;
    const char *program;
    const char *arguments;
    const char *roots;
  } cases[] = {
    { .folder = "repo/sub", .program = "./prog", .arguments = "", .roots = "~/repo" },
    { .folder = "plain", .program = "sort", .arguments = "../x", .roots = "~/plain" },
    { .folder = "plain",
      .program = "../repo/sub/prog",
      .arguments = "",
      .roots = "~/plain ~/repo" },
    { .folder = "out", .program = "./prog", .arguments = "", .roots = "~/out ~/repo" },
    /* Of a home folder, only what the command names. */
    { .folder = "", .program = "python3", .arguments = "s.py x", .roots = "~/s.py ~/x" },
  };

  g_free (hl_test_run ("mkdir -p .git repo/.git repo/sub plain out; touch s.py x thesis; "
                       "cp /bin/true repo/sub/prog; cp /bin/true out/prog; "
                       "echo \"CMAKE_HOME_DIRECTORY:INTERNAL=$PWD/repo\" >out/CMakeCache.txt"));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *folder = dup_path (cases[i].folder);
      g_autoptr (HlRunConfig) config = hl_test_configure ((const char *[]){
          "folder", folder, "program", cases[i].program, "arguments", cases[i].arguments, NULL });

      assert_names (hl_version_find_roots (config), cases[i].roots);
    }
}

static void
test_revision (void)
{
  static const char state[] = "cd p; find . -type f | sort | xargs cksum | cksum";
  g_autofree char *repository = dup_path ("p");
  g_autofree char *folder = dup_path ("export");
  g_autofree char *commit = NULL;
  g_autofree char *before = NULL;
  g_autoptr (GError) error = NULL;
  GStrv paths;

  if (!hl_test_needs_program ("git"))
    return;
  g_free (hl_test_run (
      "mkdir lib p; cd lib; git init -q; echo 1 >l.c; git add .; " GIT "commit -qm 1; cd ../p; "
      "git init -q; echo 1 | tee same edited 'gone one' dos.txt; ln -s same link; "
      "echo '*.txt eol=crlf' >.gitattributes; " GIT "submodule -q add ../lib; git add .; " GIT
      "commit -qm 1; git tag old; git rm -q 'gone one'; echo 2 | tee added dos.txt lib/l.c; "
      "ln -sfn edited link; git add .; " GIT "commit -qm 2; echo 2 >edited; touch same untracked"));
  before = hl_test_run (state);
  commit = hl_revision_resolve (repository, "old", &error);
  paths = hl_revision_export_changes (repository, commit, folder, NULL, &error);
  g_assert_no_error (error);
  assert_names (paths, "~/p/added ~/p/dos.txt ~/p/edited ~/p/gone one ~/p/link ~/p/lib/l.c");
  hl_test_check_output (
      "cd \"export$PWD/p\"; echo $(ls) $(readlink link); cat edited lib/l.c dos.txt",
      "dos.txt edited gone one lib link same\n1\n1\n1\r\n");
  hl_test_check_output (state, before);

  g_assert_null (hl_revision_resolve (repository, "--all", &error));
  g_assert_nonnull (strstr (error->message, "no revision “--all”"));
}

static void
test_pruning (void)
{
  g_autofree char *folder = dup_path ("p");
  g_autoptr (HlRunConfig) config =
      hl_test_configure ((const char *[]){ "folder", folder, "program", "true", NULL });
  g_autoptr (GPtrArray) runs = NULL;
  g_autoptr (GString) kept = g_string_new (NULL);

  if (!hl_test_needs_recorder (config->recorder))
    return;
  for (guint i = 1; i <= 8; i++)
    {
      g_autoptr (HlRunResult) result = NULL;
      g_autoptr (HlStoredRun) run = NULL;

      g_free (hl_test_run ("mkdir -p p; echo %u >p/settings", i));
      result = hl_test_record_config (config);
      run = hl_stored_run_read (result->path);
      g_assert_cmpstr (i > 1 ? run->facts->changed[0] : "settings", ==, "settings");
      g_assert_true (i != 2 || hl_history_pin (config, run, NULL));
    }
  runs = hl_history_list (config);
  for (guint i = 0; i < runs->len; i++)
    if (hl_run_version_exists (((HlStoredRun *) runs->pdata[i])->path))
      g_string_append_printf (kept, "%u", ((HlStoredRun *) runs->pdata[i])->number);
  g_assert_cmpstr (kept->str, ==, "876542");
  hl_test_check_output ("echo =$(cat .local/share/hotline/projects/*/files/* | sort).",
                        "=2 4 5 6 7 8.");

  /* A run that was handed on with a version beside it must not get to execute anything. */
  g_free (hl_test_run ("cp -r .local/share/hotline/projects/* foreign"));
  g_free (folder);
  folder = dup_path ("foreign/runs/8/run.hotline");
  g_assert_null (hl_run_version_load (folder));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/versions/changes", test_changes);
  g_test_add_func ("/versions/what-is-kept", test_what_is_kept);
  g_test_add_func ("/versions/roots", test_roots);
  g_test_add_func ("/versions/revision", test_revision);
  g_test_add_func ("/versions/pruning", test_pruning);
  return g_test_run ();
}
