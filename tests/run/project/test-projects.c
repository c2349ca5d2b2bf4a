/* Which commands share a history, and how the histories of version 0.1.0 are carried over. */

#include "support/hl-test-runner.h"

#include <glib/gstdio.h>

#include "formats/hl-run-file.h"
#include "model/hl-profile-variant.h"
#include "run/project/hl-history.h"
#include "run/project/hl-project.h"

#define PYTHON "/usr/bin/python3"

/* `line` is the name of a folder, and then a command. */
static HlRunConfig *
configure (const char *line)
{
  g_auto (GStrv) words = g_strsplit (line, " ", 3);
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), words[0], NULL);

  return hl_test_configure ((const char *[]){ "folder", folder, "program", words[1], "arguments",
                                              words[2] ? words[2] : "", NULL });
}

static char *
locate (const char *line)
{
  g_autoptr (HlRunConfig) config = configure (line);

  return hl_project_dup_folder (config);
}

static void
test_identity (void)
{
  /* The commands of a row share a history, and no two rows do. */
  static const char *const rows[][4] = {
    { "a ./p", "a ./p big.txt", "b ../a/p x.py", "a p ./q" },
    { "a " PYTHON " x.py", "a " PYTHON " -u -W error ./x.py y.py", "b " PYTHON " ../a/x.py" },
    { "a " PYTHON " y.py" },
    { "b " PYTHON " x.py" },
    { "a python3 x.py 1", "a python3 -X dev x.py -c 2" },
    { "a python3 tool", "a python3 -u tool data" },
    { "a " PYTHON " -m one", "a " PYTHON " -mone", "a " PYTHON " -B -m one data.txt" },
    { "a " PYTHON " -m two" },
    { "b " PYTHON " -m one" },
    { "a python3 -m cProfile -o out x.py", "a python3 -m cProfile x.py 2" },
    { "a python3 -m cProfile -o out y.py" },
    { "a " PYTHON " -c 'f()'", "a " PYTHON " -Bc 'f()' data" },
    { "a " PYTHON " -c 'g()'" },
    { "b " PYTHON " -c 'f()'" },
    { "a sh x.sh", "a sh -e x.sh data" },
    { "a sh y.sh" },
    { "a bash -o pipefail -ec './p | ./q'" },
    { "a bash -o pipefail -ec './q | ./p'" },
    { "a node -r ./hook.js x.js", "a node --stack-size 900 x.js", "a node --title t x.js" },
    { "a node -r ./hook.js y.js" },
    { "a Rscript x.R", "a Rscript --vanilla x.R data" },
    { "a Rscript y.R" },
    { "a java -jar x.jar", "a java -Xmx1g -jar x.jar data" },
    { "a java -jar y.jar" },
    { "a java -cp lib.jar One", "a java -cp lib.jar One data" },
    { "a java -cp lib.jar Two" },
    { "a env A=1 ./p", "a env -u B A=2 ./p data" },
    { "a env A=1 ./q" },
    { "a env -C sub ./q" },
    { "a taskset -c 0-3 ./p", "a taskset ff ./p data" },
    { "a taskset -c 0-3 ./unbuilt" },
    { "a timeout -s KILL 5s nice -n 5 python3 x.py", "a timeout 9 nice python3 x.py data" },
    { "a timeout -s KILL 5s nice -n 5 python3 y.py" },
    { "a mpirun -n 4 --bind-to core ./p", "a mpirun -n 2 ./p data" },
    { "a uv run x.py" },
    { "a uv run y.py" },
    { "a cargo run --bin one", "a cargo run --release --bin one -- data" },
    { "a cargo run --bin two" },
    { "a /usr/bin/unheard-of -v ./p", "a /usr/bin/unheard-of ./p data" },
    { "a /usr/bin/unheard-of -v ./q" },
    { "a ./wrap ./p" },
    { "a ./wrap ./q" },
    { "a ./wrap", "a ./wrap data.txt" },
    { "a /usr/bin/sort one.txt", "a /usr/bin/sort -n two.txt", "a /usr/bin/sort x.py" },
    { "b /usr/bin/sort one.txt" },
  };
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  g_free (hl_test_run ("mkdir a b && cd a && touch p q tool && echo '#!/bin/sh' >wrap && "
                       "chmod +x p q wrap"));
  for (guint r = 0; r < G_N_ELEMENTS (rows); r++)
    {
      char *first = locate (rows[r][0]);

      g_test_message ("%s", rows[r][0]);
      for (guint i = 1; i < G_N_ELEMENTS (rows[r]) && rows[r][i]; i++)
        {
          g_autofree char *other = locate (rows[r][i]);

          g_assert_cmpstr (other, ==, first);
        }
      g_assert_true (g_hash_table_add (seen, first));
    }
}

static void
test_scripts_are_not_compared (void)
{
  g_autoptr (HlRunResult) first = NULL;
  g_autoptr (HlRunResult) other = NULL;
  g_autoptr (HlRunResult) again = NULL;
  g_autoptr (HlRunConfig) a = configure ("a " PYTHON " x.py");
  g_autoptr (HlRunConfig) b = configure ("b " PYTHON " x.py");

  g_free (hl_test_run ("mkdir a b && echo pass | tee a/x.py b/x.py"));
  hl_run_config_set (a, "recorder", "cprofile");
  hl_run_config_set (b, "recorder", "cprofile");
  first = hl_test_record_config (a);
  other = hl_test_record_config (b);
  again = hl_test_record_config (a);
  g_assert_nonnull (other->path);
  g_assert_null (other->baseline_path);
  g_assert_cmpstr (again->baseline_path, ==, first->path);
}

/* As version 0.1.0 named the folder of a program. */
static char *
dup_old_folder (const char *program)
{
  g_autofree char *name = g_path_get_basename (program);
  g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA1, program, -1);

  return g_strdup_printf ("%s/hotline/projects/%s-%.12s", g_get_user_data_dir (), name, hash);
}

static void
write_in (const char *folder, const char *name, const char *text)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_assert_cmpint (g_mkdir_with_parents (folder, 0700), ==, 0);
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
}

/* Stores a run as version 0.1.0 did: all in one file, with its result beside it. Its id and its
 * name are its number. */
static void
store_old_run (const char *project, guint number, const char *line)
{
  g_autoptr (HlRunConfig) config = configure (line);
  g_autoptr (HlProfile) profile = hl_test_try_load ("main;work 5\n", -1, NULL);
  g_autofree char *folder = g_strdup_printf ("%s/runs/%u", project, number);
  g_autofree char *path = g_build_filename (folder, "run.hotline", NULL);
  g_autofree char *id = g_strdup_printf ("%u", number);
  g_autofree char *module = hl_run_config_resolve (config, "local.py");
  g_autoptr (HlRecord) record = hl_record_new (hl_run_facts_new ());
  g_autoptr (GBytes) secret = g_bytes_new_static ("swordfish", 9);

  hl_run_config_set (config, "environment", "LOGIN=swordfish");
  hl_run_config_free (record->facts->config);
  record->facts->config = hl_run_config_copy (config);
  record->facts->has_config = TRUE;
  record->facts->id = g_strdup (id);
  record->facts->name = g_strdup (id);
  record->has_snapshot = TRUE;
  hl_record_add_profile (record, profile);
  hl_record_add_source (record, &(HlStoredSource){ .path = module, .text = secret });
  write_in (folder, "run.hotline.result", id);
  g_assert_true (hl_run_file_write (path, record, NULL));
}

static const char *const old_runs[] = {
  "a " PYTHON " x.py 1", "b " PYTHON " x.py", "a " PYTHON " y.py",
  "a " PYTHON " x.py 2", "b " PYTHON " x.py",
};

/* The third script's configuration was saved last, and the second run is pinned. */
static char *
make_old_history (void)
{
  char *project = dup_old_folder (PYTHON);
  g_autoptr (HlRunConfig) saved = configure ("a " PYTHON " y.py saved");
  g_autofree char *path = g_build_filename (project, "run.ini", NULL);

  g_free (hl_test_run ("mkdir -p a b && echo local.py >.gitignore"));
  for (guint i = 0; i < G_N_ELEMENTS (old_runs); i++)
    store_old_run (project, i + 1, old_runs[i]);
  g_assert_true (hl_run_config_save (saved, path, NULL));
  write_in (project, "pinned", "2");
  return project;
}

/* `wanted` has the name of each run, a star if it is pinned, and then the saved arguments. */
static void
check_history (const char *line, const char *wanted)
{
  g_autoptr (HlRunConfig) config = configure (line);
  g_autoptr (GPtrArray) runs = hl_history_list (config);
  g_autofree char *folder = hl_project_dup_folder (config);
  g_autoptr (HlRunConfig) saved = hl_project_load (folder);
  g_autoptr (GString) found = g_string_new (NULL);

  for (guint i = 0; i < runs->len; i++)
    {
      const HlStoredRun *run = runs->pdata[i];
      g_autoptr (HlCallGraph) graph = hl_test_load_file (run->path, NULL, NULL);
      g_autofree char *name = hl_stored_run_dup_title (run);
      g_autofree char *result = hl_test_run ("cat '%s.result'", run->path);

      g_assert_cmpstr (result, ==, name);
      g_assert_cmpint (graph->total, ==, 5);
      g_string_append_printf (found, "%s%s ", name, run->is_pinned ? "*" : "");
    }
  g_string_append (found, saved->arguments);
  g_assert_cmpstr (found->str, ==, wanted);
}

static void
check_split (const char *old)
{
  g_autoptr (GPtrArray) configs = NULL;

  check_history (old_runs[0], "4 1 x.py 2");
  check_history (old_runs[1], "5 2* x.py");
  check_history (old_runs[2], "3 y.py saved");
  configs = hl_project_list ();
  g_assert_cmpuint (configs->len, ==, 3);
  g_assert_false (g_file_test (old, G_FILE_TEST_EXISTS));
}

static void
test_upgrade (void)
{
  g_autofree char *old = make_old_history ();

  check_split (old);
}

/* A file in the place of a new folder stops the move there, as a crash or a full disk would. */
static void
test_upgrade_is_resumed (gconstpointer line)
{
  g_autofree char *blocked = locate (line);
  g_autofree char *old = make_old_history ();

  write_in (blocked, "runs", "");
  g_ptr_array_unref (hl_project_list ());
  g_assert_true (g_file_test (old, G_FILE_TEST_IS_DIR));
  g_free (hl_test_run ("rm '%s/runs'", blocked));
  check_split (old);
}

static void
test_own_program_stays (void)
{
  g_autofree char *program = g_build_filename (hl_test_get_folder (), "a", "p", NULL);
  g_autofree char *old = dup_old_folder (program);
  g_autofree char *folder = NULL;

  store_old_run (old, 1, "a ./p small");
  store_old_run (old, 2, "b ../a/p big");
  write_in (old, "pinned", "1");
  check_history ("a ./p", "2 1* ");
  folder = locate ("a ./p");
  g_assert_cmpstr (folder, ==, old);
}

static void
test_old_runs_become_safe (void)
{
  g_autofree char *old = make_old_history ();
  g_autoptr (HlRunConfig) config = configure (old_runs[2]);
  g_autoptr (GPtrArray) runs = hl_history_list (config);
  const char *path = ((HlStoredRun *) runs->pdata[0])->path;
  g_autoptr (HlCallGraph) graph = hl_test_load_file (path, NULL, NULL);
  g_autoptr (HlRecord) alone = hl_run_file_read_alone (path, NULL);
  const HlRecord *whole = graph->original->record;

  g_assert_false (hl_test_record_holds (alone, "swordfish"));
  g_assert_cmpstr (whole->facts->config->environment, ==, "LOGIN=swordfish");
  g_assert_cmpuint (whole->sources->len, ==, 1);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/projects/identity", test_identity);
  g_test_add_func ("/projects/scripts-are-not-compared", test_scripts_are_not_compared);
  g_test_add_func ("/projects/upgrade/split", test_upgrade);
  g_test_add_data_func ("/projects/upgrade/resumed/first", old_runs[0], test_upgrade_is_resumed);
  g_test_add_data_func ("/projects/upgrade/resumed/pinned", old_runs[1], test_upgrade_is_resumed);
  g_test_add_data_func ("/projects/upgrade/resumed/saved", old_runs[2], test_upgrade_is_resumed);
  g_test_add_func ("/projects/upgrade/own-program", test_own_program_stays);
  g_test_add_func ("/projects/upgrade/private", test_old_runs_become_safe);
  return g_test_run ();
}
