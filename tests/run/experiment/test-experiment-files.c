/* Experiments in the history: what is kept, what is left out, and files that cannot be read. */

#include "support/hl-test-runner.h"

#include "run/experiment/hl-experiment-file.h"
#include "run/experiment/hl-experiment-history.h"

#define SECRET "open-sesame-4711"

/* Runs an experiment in place, as that works everywhere, and adds it to the history. */
static HlExperiment *
keep (HlExperimentKind kind, const char *arguments, const char *list)
{
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), "project", NULL);
  g_autoptr (HlRunConfig) config = hl_test_configure (
      (const char *[]){ "folder", folder, "build", "make", "program", "./p", "arguments", arguments,
                        "recorder", "callgrind", "environment", ("TOKEN=" SECRET), NULL });
  HlExperiment *experiment = hl_experiment_new (kind, config, list, NULL);
  g_autoptr (GError) error = NULL;

  g_free (hl_test_run ("[ -d project ] || cp -r \"$PROGRAMS/mixture\" project; "
                       "echo 'p: main.o a.o b.o; $(CC) $^ -o $@' >project/Makefile"));
  experiment->is_in_place = TRUE;
  if (hl_experiment_run (experiment, NULL, NULL, NULL, &error))
    hl_experiment_history_add (config, experiment, &error);
  g_assert_no_error (error);
  return experiment;
}

static void
assert_same_words (char *(*describe) (const HlExperiment *),
                   const HlExperiment *kept,
                   const HlExperiment *read)
{
  g_autofree char *wanted = describe (kept);
  g_autofree char *found = describe (read);

  g_assert_cmpstr (found, ==, wanted);
}

static void
assert_stored (const HlExperiment *kept, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HlExperiment) read = hl_experiment_load (path, &error);

  g_assert_no_error (error);
  assert_same_words (hl_experiment_describe, kept, read);
  assert_same_words (hl_experiment_describe_figures, kept, read);
  assert_same_words (hl_experiment_describe_mixture, kept, read);
  g_assert_cmpstr (read->mixture.snippet, ==, kept->mixture.snippet);
  g_assert_cmpuint (read->n_rows, ==, kept->n_rows);
  g_assert_cmpint (read->has_calls, ==, kept->has_calls);
  for (guint i = 0; i < kept->n_rows; i++)
    {
      g_assert_cmpstr (read->rows[i].name, ==, kept->rows[i].name);
      g_assert_cmpuint (read->rows[i].best, ==, kept->rows[i].best);
      g_assert_cmpint (read->rows[i].cost_growth.growth, ==, kept->rows[i].cost_growth.growth);
      g_assert_cmpmem (read->rows[i].calls, read->n_trials * sizeof (gint64), kept->rows[i].calls,
                       kept->n_trials * sizeof (gint64));
      g_assert_cmpmem (read->rows[i].costs, read->n_trials * sizeof (double), kept->rows[i].costs,
                       kept->n_trials * sizeof (double));
    }
}

static void
test_history (void)
{
  g_autoptr (HlExperiment) options = NULL;
  g_autoptr (HlExperiment) scaling = NULL;
  g_auto (GStrv) paths = NULL;
  g_auto (GStrv) left = NULL;

  if (!hl_test_needs_recorder ("callgrind"))
    return;
  options = keep (HL_EXPERIMENT_OPTIONS, "", "-DSET=1, -DSET=2");
  scaling = keep (HL_EXPERIMENT_SCALING, "{n}", "1, 2, 4, 8");
  g_assert_nonnull (options->mixture.snippet);
  paths = hl_experiment_history_list (options->config);
  g_assert_cmpuint (g_strv_length (paths), ==, 2);
  assert_stored (scaling, paths[0]);
  assert_stored (options, paths[1]);
  g_assert_true (hl_experiment_history_delete (paths[0], NULL));
  left = hl_experiment_history_list (options->config);
  g_assert_cmpstrv (left, paths + 1);
}

static void
test_private (void)
{
  g_autoptr (HlExperiment) experiment = NULL;
  g_autofree char *problems = NULL;
  g_autofree char *text = NULL;

  if (!hl_test_needs_recorder ("callgrind"))
    return;
  experiment = keep (HL_EXPERIMENT_OPTIONS, "sets",
                     "-DSET=1, -DSET=2 -DKEY=" SECRET " -DAPI_KEY=hunter2, -fnonsense");
  problems = hl_experiment_describe_problems (experiment);
  g_assert_true (g_pattern_match_simple ("*main 2, a 2*error:*", problems));
  text = hl_test_run ("find . -name '*.experiment' -perm 600 -exec cat {} +");
  g_assert_nonnull (strstr (text, "the output differs"));
  g_assert_null (strstr (text, "main 2"));
  g_assert_null (strstr (text, "error:"));
  g_assert_null (strstr (text, SECRET));
  g_assert_null (strstr (text, "hunter2"));
}

/* Returns why a text is refused, or NULL if it loads and can be put into words. */
static char *
try_load (const char *text)
{
  g_autofree char *path = hl_test_write_file ("tried", text);
  g_autoptr (GError) error = NULL;
  g_autoptr (HlExperiment) experiment = hl_experiment_load (path, &error);

  if (!experiment)
    return g_strdup (error->message);
  g_free (hl_experiment_describe (experiment));
  g_free (hl_experiment_describe_problems (experiment));
  g_free (hl_experiment_describe_mixture (experiment));
  return NULL;
}

static void
assert_refused (const char *text, const char *cause)
{
  g_autofree char *message = try_load (text);

  g_assert_nonnull (message);
  g_assert_nonnull (strstr (message, cause));
}

static void
test_unreadable (void)
{
  static const char *const values[] = { "", "-1", "0", "1", "7", "99999999999", "nan;", "inf;1;" };
  g_autofree char *text = hl_test_run ("cat \"$PROGRAMS/../stored/version-1.experiment\"");
  g_autofree char *refusal = try_load (text);

  g_assert_null (refusal);
  assert_refused ("[Hotline Experiment]\nversion=3\n\xff\n", "newer Hotline");
  for (gsize length = 0; length + 1 < strlen (text); length += 23)
    {
      g_autofree char *cut = g_strndup (text, length);

      assert_refused (cut, "is damaged");
    }
  for (const char *sign = text; (sign = strchr (sign + 1, '='));)
    {
      g_autofree char *changed = g_strdup_printf (
          "%.*s=%s%s", (int) (sign - text), text,
          values[g_test_rand_int_range (0, G_N_ELEMENTS (values))], strchr (sign, '\n'));
      g_autofree char *message = try_load (changed);

      g_assert_true (!message || strstr (message, "is damaged") || strstr (message, "newer"));
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/experiment-files/history", test_history);
  g_test_add_func ("/experiment-files/private", test_private);
  g_test_add_func ("/experiment-files/unreadable", test_unreadable);
  return g_test_run ();
}
