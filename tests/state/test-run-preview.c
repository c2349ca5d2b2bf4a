/* Typing in the run panel starts as few probes as can be. The probe here only counts its calls. */

#include "state/hl-run-preview.h"
#include "state/hl-test-waiting.h"

static int n_probes;
static int n_under_way;
static int may_end;
static int fails;

static gboolean
count_probe (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable)
{
  int n_others = g_atomic_int_add (&n_under_way, 1);

  g_assert_cmpint (n_others, ==, 0);
  g_atomic_int_inc (&n_probes);
  hl_test_wait_at_gate (&may_end);
  g_atomic_int_add (&n_under_way, -1);
  if (g_atomic_int_get (&fails))
    return hl_run_result_fail (result, NULL, "No %s", config->recorder);
  return TRUE;
}

typedef struct
{
  HlRunPreview *preview;
  HlRunConfig *config;
} Fixture;

static void
edit (Fixture *self, const char *key, const char *value)
{
  hl_run_config_set (self->config, key, value);
  hl_run_preview_set_config (self->preview, self->config);
}

static void
settle (Fixture *self)
{
  hl_test_wait_for (!hl_run_preview_is_busy (self->preview));
}

static void
set_up (Fixture *self, gconstpointer unused)
{
  n_probes = 0;
  may_end = TRUE;
  fails = FALSE;
  self->preview = hl_run_preview_new (count_probe);
  self->config = hl_run_config_new ();
  hl_run_config_set (self->config, "program", "/bin/true");
  edit (self, "recorder", "sampler");
  settle (self);
  g_assert_cmpint (n_probes, ==, 1);
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  g_object_unref (self->preview);
  hl_run_config_free (self->config);
}

static void
test_other_fields (Fixture *self, gconstpointer unused)
{
  static const char *const typed[] = { "w", "wo", "wor", "word" };

  for (guint i = 0; i < G_N_ELEMENTS (typed); i++)
    {
      edit (self, "arguments", typed[i]);
      settle (self);
      g_assert_true (g_str_has_suffix (hl_run_preview_get_command_line (self->preview), typed[i]));
    }
  g_assert_cmpint (n_probes, ==, 1);
}

/* cProfile's probe depends on the program, which names the interpreter. */
static void
test_probed_field (Fixture *self, gconstpointer unused)
{
  edit (self, "recorder", "cprofile");
  settle (self);
  g_assert_cmpint (n_probes, ==, 2);
  edit (self, "program", "a");
  edit (self, "program", "a.p");
  edit (self, "program", "a.py");
  g_assert_cmpint (g_atomic_int_get (&n_probes), ==, 2);
  settle (self);
  g_assert_cmpint (n_probes, ==, 3);
}

/* The second preview's probe is asked for at once, and must wait for the first one's. */
static void
test_one_at_a_time (Fixture *self, gconstpointer unused)
{
  g_autoptr (HlRunPreview) other = hl_run_preview_new (count_probe);

  g_atomic_int_set (&may_end, FALSE);
  edit (self, "recorder", "callgrind");
  hl_test_wait_for (g_atomic_int_get (&n_probes) == 2);
  hl_run_preview_set_config (other, self->config);
  hl_test_wait_for (hl_run_preview_get_command_line (other) || hl_run_preview_get_obstacle (other));
  g_assert_cmpint (g_atomic_int_get (&n_probes), ==, 2);

  g_atomic_int_set (&may_end, TRUE);
  hl_test_wait_for (!hl_run_preview_is_busy (other));
  settle (self);
  g_assert_cmpint (n_probes, ==, 3);
}

static void
test_obstacle (Fixture *self, gconstpointer unused)
{
  g_atomic_int_set (&fails, TRUE);
  edit (self, "recorder", "callgrind");
  settle (self);
  g_assert_cmpstr (hl_run_preview_get_obstacle (self->preview)->text, ==, "No callgrind");
  g_assert_null (hl_run_preview_get_command_line (self->preview));

  edit (self, "repeats", "many");
  settle (self);
  g_assert_cmpstr (hl_run_preview_get_obstacle (self->preview)->text, !=, "No callgrind");

  edit (self, "repeats", "");
  g_atomic_int_set (&fails, FALSE);
  hl_run_preview_retry (self->preview);
  settle (self);
  g_assert_null (hl_run_preview_get_obstacle (self->preview));

  /* A probe that succeeded is not made again. */
  hl_run_preview_retry (self->preview);
  settle (self);
  g_assert_cmpint (n_probes, ==, 3);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add ("/run-preview/other-fields", Fixture, NULL, set_up, test_other_fields, tear_down);
  g_test_add ("/run-preview/probed-field", Fixture, NULL, set_up, test_probed_field, tear_down);
  g_test_add ("/run-preview/one-at-a-time", Fixture, NULL, set_up, test_one_at_a_time, tear_down);
  g_test_add ("/run-preview/obstacle", Fixture, NULL, set_up, test_obstacle, tear_down);
  return g_test_run ();
}
