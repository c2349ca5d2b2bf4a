/* A file that may be handed on holds nothing private, and its owner loses nothing by that. */

#include "support/hl-test-runner.h"

#include "formats/hl-run-file.h"
#include "run/project/hl-history.h"
#include "run/project/hl-project.h"
#include "run/store/hl-mask.h"
#include "run/store/hl-private-files.h"

#define CLI "\"$HOTLINE_CLI\" "
#define SECRET "swordfish-4711"

/* Whether the text is anywhere in a run file itself. */
static gboolean
holds (const char *name, const char *text)
{
  g_autofree char *path = g_canonicalize_filename (name, hl_test_get_folder ());
  g_autoptr (HlRecord) record = hl_run_file_read_alone (path, NULL);

  return hl_test_record_holds (record, text);
}

static void
check_exports_lack_secret (const char *path)
{
  g_free (hl_test_run (
      "for to in folded callgrind speedscope svg dot pprof; do " CLI
      "export --to $to -o out '%s' && ! gzip -cdf out | grep -a swordfish || exit; done && " CLI
      "export --to hotline -o whole '%s' && " CLI "export --to hotline --my-code -o part '%s'",
      path, path, path));
  g_assert_false (holds ("whole", "swordfish"));
  g_assert_false (holds ("part", "swordfish"));
}

static void
write_python_project (void)
{
  g_free (hl_test_run ("git init -q . && echo 'site_*.py' >.gitignore && mkdir .keys && "
                       "echo 'A = \"" SECRET
                       "\"' | tee site_conf.py .keys/vault.py .keys/far.py && "
                       "ln -s .keys/far.py near.py && echo 'TRACKED = 1' >site_map.py && "
                       "git add -f site_map.py"));
  g_free (hl_test_write_file ("job.py", "import sys\n"
                                        "sys.path.append('.keys')\n"
                                        "import near, site_conf, site_map, vault\n"));
}

static void
test_names_of_written_files (void)
{
  static const char variable[] = "KEY=" SECRET;
  g_autoptr (HlRunResult) result = NULL;

  g_free (hl_test_write_file ("job.py", "import os\n"
                                        "open('for-' + os.environ['KEY'], 'a').write('x')\n"));
  result = hl_test_record ("recorder", "cprofile", "program", "job.py", "repeats", "2",
                           "environment", variable);
  g_assert_true (holds (result->path, "for-"));
  g_assert_false (holds (result->path, SECRET));
}

static void
test_recorder_is_no_source (void)
{
  g_free (hl_test_write_file ("p.c", "#include <unistd.h>\nint main (void) { fork (); }\n"));
  g_free (hl_test_run (CLI "record --with callgrind -o r p.c && " CLI "info r >said && "
                           "grep -q 'p[.]c' said && ! grep preload said"));
}

/* Only a history's own runs are moved to the new layout, and no file that is merely compared. */
static void
test_comparing_changes_no_file (void)
{
  g_autoptr (HlRecord) record = NULL;
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "old", NULL);

  g_free (hl_test_run ("cp \"$PROGRAMS/../stored/version-1.hotline\" old && chmod u+w old"));
  record = hl_run_file_read_alone (path, NULL);
  g_assert_false (record->facts->is_redacted);
  record->facts->baseline_id = g_strdup ("earlier");
  g_assert_true (hl_run_file_write (path, record, NULL));
  g_free (
      hl_test_run ("cp old copy && " CLI "diff old old && cmp old copy && [ $(ls old*) = old ]"));
}

static void
test_sources (void)
{
  write_python_project ();
  hl_test_check_output (CLI "record --with cprofile -o r job.py 2>said; cat said", "job.py");
  hl_test_check_output ("grep 'left out' said", "site_conf.py");
  g_assert_false (holds ("r", SECRET));
  g_assert_true (holds ("r", "import near"));
  g_assert_true (holds ("r", "TRACKED"));
  hl_test_check_output (CLI "info r | grep -c 'Source file'; " CLI "info r | grep -c 'Left out'",
                        "2\n3\n");
  hl_test_check_output ("echo r*", "r\n");

  g_free (hl_test_run (CLI "record --with cprofile --with-private -o all job.py"));
  g_assert_true (holds ("all", SECRET));
  hl_test_check_output (CLI "info all | grep -c 'Private source file'", "3\n");
  check_exports_lack_secret ("all");
}

static void
test_sum_of_runs (void)
{
  write_python_project ();
  g_free (hl_test_run ("save () { " CLI "record --with cprofile --with-private -o \"$@\"; }; "
                       "echo pass >plain.py && save 1 plain.py && save 2 job.py && "
                       "echo '# edited' >>.keys/vault.py && save 3 job.py && " CLI
                       "export --to hotline -o sum 1 2 3"));
  g_assert_true (holds ("sum", "import near"));
  g_assert_false (holds ("sum", SECRET));
}

static void
test_history_keeps_private_beside (void)
{
  const char *variables = "DB=" SECRET " N=4";
  g_autoptr (HlRunResult) result = NULL;
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlRunConfig) again = NULL;
  g_autofree char *module = g_build_filename (hl_test_get_folder (), "site_conf.py", NULL);

  write_python_project ();
  result = hl_test_record ("recorder", "cprofile", "program", "job.py", "environment", variables);
  g_assert_true (hl_run_file_set_name (result->path, "a", NULL));
  g_assert_false (holds (result->path, SECRET));
  g_free (hl_test_run (CLI "info '%s' >said && ! grep swordfish said", result->path));

  graph = hl_test_load_file (result->path, NULL, NULL);
  g_assert_nonnull (hl_record_find_source (graph->original->record, module));
  again = hl_project_propose_for_profile (graph->original, NULL);
  g_assert_cmpstr (again->environment, ==, variables);

  check_exports_lack_secret (result->path);
  g_free (hl_test_run (CLI "export --to hotline --with-private -o all '%s'", result->path));
  g_assert_true (holds ("all", "DB=" SECRET));
  g_assert_true (holds ("all", "A = \"" SECRET));
}

static void
test_no_run_without_values (void)
{
  g_autofree char *copy = g_build_filename (hl_test_get_folder (), "copy", NULL);
  g_autoptr (HlRunResult) first = NULL;
  g_autoptr (HlRunResult) second = NULL;
  g_autoptr (GPtrArray) saved = NULL;
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlRunConfig) config = NULL;

  g_free (hl_test_write_file ("job.py", "open('log', 'a').write('x')\n"));
  first = hl_test_record ("recorder", "cprofile", "program", "job.py", "environment", "KEEP=yes");
  g_free (hl_test_run ("cp '%s' copy", first->path));
  graph = hl_test_load_file (copy, NULL, NULL);
  config = hl_project_propose_for_profile (graph->original, NULL);
  g_assert_true (hl_run_config_lacks_values (config));
  g_assert_true (hl_project_save (config, NULL));
  saved = hl_project_list ();
  g_assert_cmpuint (saved->len, ==, 0);
  second = hl_test_record_config (config);
  g_assert_nonnull (strstr (second->failure->text, "KEEP"));
  hl_test_check_output ("echo \"<$(cat log)>\"", "<x>");
}

/* The password is in a file, so only its place in the command gives it away. */
static void
test_wrapper (void)
{
  g_free (hl_test_write_file ("wrap", "#!/bin/sh\nread k <key\nexec ./p \"$@\" -x $k\n"));
  g_free (hl_test_run ("echo " SECRET " >key && chmod +x wrap && "
                       "echo 'int main (void) { return 0; }' | gcc -g -x c - -o p && " CLI
                       "record --with callgrind -o r ./wrap data.txt && " CLI
                       "record --with callgrind --with-private -o all ./wrap data.txt"));
  g_assert_false (holds ("r", SECRET));
  g_assert_true (holds ("r", "./p data.txt " HL_LEFT_OUT));
  g_assert_true (holds ("all", SECRET));
  check_exports_lack_secret ("all");
}

/* The variable is gone by the time of the export. */
static void
test_expanded_by_shell (void)
{
  g_autofree char *path = NULL;

  g_free (hl_test_write_file ("job.py", "pass\n"));
  path = hl_test_run ("export DB=" SECRET "; " CLI "record --with cprofile job.py $DB >&2 && "
                      "find $PWD -name run.hotline");
  g_assert_false (holds (g_strchomp (path), SECRET));
  check_exports_lack_secret (path);
}

static void
test_foreign_profiles (void)
{
  g_free (hl_test_write_file ("cg", "cmd: ./p --login=" SECRET "\ndesc: Trigger: dump " SECRET "\n"
                                    "events: Ir\nfl=a.c\nfn=main\n1 5\nfl=.b.c\nfn=f\n1 5\n"));
  check_exports_lack_secret ("cg");
  hl_test_check_output (CLI "export --to callgrind --with-private -o - cg", SECRET);
  g_free (hl_test_run ("echo 'int open;' >a.c && echo '// " SECRET "' >.b.c && " CLI
                       "export --to hotline --with-source -o r cg"));
  g_assert_true (holds ("r", "int open;"));
  g_assert_false (holds ("r", SECRET));

  g_free (hl_test_write_file ("spy", "process 7:\"python a.py " SECRET "\";f (a.py:1) 5\n"));
  check_exports_lack_secret ("spy");
}

static void
test_machine_code (void)
{
  g_free (hl_test_write_file (".key.h", "static inline long key (void)\n"
                                        "{ return 0x5a59585756555453; }\n"));
  g_free (hl_test_write_file ("p.c",
                              "#include \".key.h\"\nvolatile long sum;\n"
                              "int main (void) { while (sum < 99999) sum += key () & 1; }\n"));
  g_free (hl_test_run ("gcc -g p.c -o p && " CLI "record --with callgrind -o r ./p && " CLI
                       "record --with callgrind --with-private -o all ./p && rm p"));
  g_assert_false (holds ("r", "STUVWXYZ"));
#ifdef __x86_64__
  g_assert_true (holds ("all", "STUVWXYZ"));
#endif
  hl_test_check_output (CLI "disassemble main r", "ret");
}

static void
test_masked_fields (void)
{
  static const struct
  {
    const char *program, *key, *typed, *masked;
  } cases[] = {
    { "p", "arguments", "-n 1000 data.txt --sort-key=name", "-n 1000 data.txt --sort-key=name" },
    { "p", "arguments", "--password hunter2 in", "--password " HL_LEFT_OUT " in" },
    { "p", "arguments", "pg://me:s3cret@db/x", "pg://me:" HL_LEFT_OUT "@db/x" },
    { "p", "arguments", "-pab12 tab123", "-p" HL_LEFT_OUT " tab123" },
    { "p", "arguments", "'it'\\''s mine'", "'" HL_LEFT_OUT "'" },
    { "env", "arguments", "-u B A=1 ./p n=2", "-u B 'A=" HL_LEFT_OUT "' ./p n=2" },
    { "p", "launcher", "nice env A=1", "nice env 'A=" HL_LEFT_OUT "'" },
    { "p", "flags", "-O2 -DAPI_KEY=abcdef", "-O2 -DAPI_KEY=" HL_LEFT_OUT },
    { "p", "build", "TOKEN=\"a b c\" make N=3", "TOKEN=\"" HL_LEFT_OUT "\" make N=3" },
    { "p", "environment", "A=1 'B=x y'", "A B" },
  };

  g_setenv ("MY_PASSWORD", "ab12", TRUE);
  g_setenv ("MY_PHRASE", "it's mine", TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlRunConfig) config = hl_test_configure (
          (const char *[]){ "program", cases[i].program, cases[i].key, cases[i].typed, NULL });
      g_autoptr (HlMask) mask = hl_mask_new (config, NULL);
      g_autoptr (HlRunConfig) masked = hl_mask_config (mask, config);

      g_assert_cmpstr (hl_run_config_get (masked, cases[i].key), ==, cases[i].masked);
    }
  g_unsetenv ("MY_PASSWORD");
  g_unsetenv ("MY_PHRASE");
}

static void
test_masked_texts (void)
{
  const char *variable = "A=" SECRET;
  g_autoptr (HlRunConfig) config =
      hl_test_configure ((const char *[]){ "program", "p", "environment", variable, NULL });
  g_autoptr (HlMask) mask = hl_mask_new (config, NULL);
  HlTextFilter filter = hl_mask_get_filter (mask);
  g_autofree char *cut = filter.thread_name (filter.data, "job swordfish-4");
  g_autofree char *plain = filter.thread_name (filter.data, "worker-thread-1");
  g_autofree char *flags = hl_mask_compiler_flags (
      "clang version 17 /bin/clang -g -D K=abc -O2 -march=native -Wp,-DL=x");

  g_assert_cmpstr (cut, ==, "job " HL_LEFT_OUT);
  g_assert_cmpstr (plain, ==, "worker-thread-1");
  g_assert_cmpstr (flags, ==,
                   "clang version 17 /bin/clang -g " HL_LEFT_OUT " -O2 -march=native " HL_LEFT_OUT);
}

/* The same rules must give the same answer with a repository and without. */
static void
test_ignore_rules (void)
{
  static const struct
  {
    const char *name;
    gboolean is_ignored;
  } files[] = {
    { "a.py", FALSE },
    { "a.local.py", TRUE },
    { "sub/keep.local.py", FALSE },
    { "top.py", TRUE },
    { "sub/top.py", FALSE },
    { "gen/deep/x.c", TRUE },
    { "sub/own.py", TRUE },
    { "own.py", FALSE },
    { "sub/conf/dev.py", TRUE },
    { "é \"q\".local.py", TRUE },
  };
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  g_free (hl_test_run ("mkdir -p sub/conf gen/deep"));
  g_free (hl_test_write_file (".gitignore", "# a.py\n*.local.py\n/top.py\ngen/\n**/conf/dev.py\n"));
  g_free (hl_test_write_file ("sub/.gitignore", "!keep.local.py\nown.py\n"));
  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    g_ptr_array_add (paths, hl_test_write_file (files[i].name, "x"));
  for (guint round = 0; round < 2; round++)
    {
      g_autoptr (GHashTable) ignored = hl_find_ignored_paths (paths);

      for (guint i = 0; i < paths->len; i++)
        g_assert_cmpint (g_hash_table_contains (ignored, paths->pdata[i]), ==, files[i].is_ignored);
      g_free (hl_test_run ("git init -q ."));
    }
  g_assert_false (hl_path_is_hidden ("/x/.src/p/a.c", "/x/.src/p/build"));
  g_assert_true (hl_path_is_hidden ("/x/.src/p/a.c", "/x/.srcs"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/private/recorder-is-no-source", test_recorder_is_no_source);
  g_test_add_func ("/private/comparing-changes-no-file", test_comparing_changes_no_file);
  g_test_add_func ("/private/names-of-written-files", test_names_of_written_files);
  g_test_add_func ("/private/sources", test_sources);
  g_test_add_func ("/private/sum-of-runs", test_sum_of_runs);
  g_test_add_func ("/private/history", test_history_keeps_private_beside);
  g_test_add_func ("/private/no-run-without-values", test_no_run_without_values);
  g_test_add_func ("/private/wrapper", test_wrapper);
  g_test_add_func ("/private/expanded-by-shell", test_expanded_by_shell);
  g_test_add_func ("/private/foreign-profiles", test_foreign_profiles);
  g_test_add_func ("/private/machine-code", test_machine_code);
  g_test_add_func ("/private/masked-fields", test_masked_fields);
  g_test_add_func ("/private/masked-texts", test_masked_texts);
  g_test_add_func ("/private/ignore-rules", test_ignore_rules);
  return g_test_run ();
}
