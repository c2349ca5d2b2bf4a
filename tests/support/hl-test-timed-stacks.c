/* Builds the tables directly, so that no test of the numbers depends on what a recording caught. */

#include "support/hl-test-timed-stacks.h"

#include "formats/hl-run-file.h"
#include "model/hl-builder.h"

static HlId
intern_frame (HlBuilder *builder, const char *frame)
{
  g_auto (GStrv) parts = g_strsplit (frame, ":", 2);
  g_autofree char *own_file = g_build_filename (hl_test_get_folder (), "main.py", NULL);
  HlFunction function = { .name = parts[0], .module = HL_NONE, .file = HL_NONE };
  HlLocation location = { .file = HL_NONE };

  if (frame[0] == '(')
    return hl_builder_intern_placeholder (builder, frame);
  if (parts[1])
    {
      function.flags = HL_FUNCTION_INTERPRETED | HL_FUNCTION_PYTHON;
      function.file = location.file = hl_builder_intern_file (
          builder, g_str_has_prefix (frame, "lib.") ? "/env/site-packages/lib.py" : own_file, -1);
      location.line = g_ascii_strtoull (parts[1], NULL, 10);
    }
  else
    function.module = hl_builder_intern_module (builder, &(HlModule){ .path = "/usr/lib/lib.so" });
  location.function = hl_builder_intern_function (builder, &function, 0);
  return hl_builder_intern_location (builder, &location);
}

static void
add_time (HlBuilder *builder, HlId sample, const char *metric, gint64 time_ns)
{
  hl_builder_add_sample_value (
      builder, sample, hl_builder_intern_metric (builder, metric, NULL, HL_UNIT_NANOSECONDS),
      time_ns);
}

HlProfile *
hl_test_timed_stacks_new (const HlTestTimedStack *samples, guint n_samples)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (GError) error = NULL;
  HlProfile *profile;

  hl_builder_set_format (builder, "sampler");
  for (guint i = 0; i < n_samples; i++)
    {
      g_auto (GStrv) frames = g_strsplit (samples[i].stack, ";", -1);
      HlId thread = hl_builder_intern_thread (
          builder, &(HlThread){ .pid = 100, .tid = 100 + samples[i].thread });
      HlId stack = HL_NONE;
      HlId sample;

      for (GStrv frame = frames; *frame; frame++)
        stack = hl_builder_intern_stack (builder, stack, intern_frame (builder, *frame));
      sample = hl_builder_add_sample (builder, stack, thread, (gint64) i * HL_TEST_STEP_NS);
      hl_builder_set_sample_length (builder, sample, HL_TEST_STEP_NS);
      add_time (builder, sample, "wall", samples[i].wall);
      add_time (builder, sample, "cpu", samples[i].cpu);
      if (samples[i].gil > 0)
        add_time (builder, sample, "gil", samples[i].gil);
    }
  profile = hl_builder_finish (builder, &error);
  g_assert_no_error (error);
  return profile;
}

void
hl_test_timed_stacks_write_run (const char *name, const HlTestTimedStack *samples, guint n_samples)
{
  g_autoptr (HlProfile) profile = hl_test_timed_stacks_new (samples, n_samples);
  g_autofree char *path = g_build_filename (hl_test_get_folder (), name, NULL);
  g_autoptr (GError) error = NULL;

  g_free (hl_test_run ("seq -f 'line%%g()' 9 > main.py"));
  hl_run_file_write_profile (path, profile, NULL, &error);
  g_assert_no_error (error);
}
