/* Writes speedscope's JSON: a sampled profile for each thread. */

#include "config.h"

#include "export/hl-export-private.h"

static void
write_frames (GString *out, const HlProfile *profile)
{
  for (HlId f = 0; f < profile->n_functions; f++)
    {
      const HlFunction *function = &profile->functions[f];
      g_autofree char *name = hl_export_dup_name (profile, f);

      hl_export_append_quoted (g_string_append (out, f ? ",\n{\"name\":" : "\n{\"name\":"), name);
      if (function->file != HL_NONE)
        hl_export_append_quoted (g_string_append (out, ",\"file\":"),
                                 profile->files[function->file]);
      if (function->line > 0)
        g_string_append_printf (out, ",\"line\":%u", function->line);
      g_string_append_c (out, '}');
    }
}

static HlId
get_thread (const HlProfile *profile, HlId sample)
{
  return profile->sample_thread ? profile->sample_thread[sample] : HL_NONE;
}

static int
compare_samples (gconstpointer left, gconstpointer right, gpointer data)
{
  const HlProfile *profile = data;
  const gint64 *times = profile->sample_time_ns;
  HlId a = *(const HlId *) left, b = *(const HlId *) right;

  if (get_thread (profile, a) != get_thread (profile, b))
    return get_thread (profile, a) < get_thread (profile, b) ? -1 : 1;
  return times ? (times[a] > times[b]) - (times[a] < times[b]) : 0;
}

static char *
dup_title (const HlProfile *profile, HlId thread)
{
  const HlThread *found = thread == HL_NONE ? NULL : &profile->threads[thread];
  GString *title = g_string_new (found ? found->name : NULL);

  if (found && found->tid != HL_UNKNOWN)
    g_string_append_printf (title, "%s%" G_GINT64_FORMAT, title->len ? " " : "", found->tid);
  if (title->len == 0)
    g_string_append (title, profile->metrics[profile->default_metric].name);
  return g_string_free (title, FALSE);
}

static void
write_thread (GString *out, const HlProfile *profile, const HlId *samples, guint n_samples)
{
  const gint64 *values = profile->sample_values[profile->default_metric];
  HlUnit unit = profile->metrics[profile->default_metric].unit;
  g_autofree char *title = dup_title (profile, get_thread (profile, samples[0]));
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (HlId));
  gint64 total = 0;

  hl_export_append_quoted (g_string_append (out, "\n{\"type\":\"sampled\",\"name\":"), title);
  g_string_append_printf (out, ",\"unit\":\"%s\",\"samples\":[",
                          unit == HL_UNIT_COUNT ? "none" : hl_unit_to_string (unit));
  for (guint i = 0; i < n_samples; i++)
    {
      hl_export_trace_stack (profile, profile->sample_stack[samples[i]], path);
      g_string_append (out, i ? ",[" : "[");
      for (guint j = path->len; j-- > 0;)
        g_string_append_printf (
            out, "%u%c", hl_profile_get_stack_function (profile, g_array_index (path, HlId, j)),
            j ? ',' : ']');
    }
  g_string_append (out, "],\n\"weights\":[");
  for (guint i = 0; i < n_samples; i++)
    {
      g_string_append_printf (out, "%s%" G_GINT64_FORMAT, i ? "," : "", values[samples[i]]);
      total += values[samples[i]];
    }
  g_string_append_printf (out, "],\"startValue\":0,\"endValue\":%" G_GINT64_FORMAT "}", total);
}

static gboolean
write_speedscope (GString *out, HlCallGraph *graph, const char *const *remarks, GError **error)
{
  g_autoptr (HlProfile) profile = hl_excerpt_new_stacks (graph, HL_EXCERPT_TIMES, error);
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (HlId));
  const HlId *samples;

  if (!profile)
    return FALSE;
  for (HlId i = 0; i < profile->n_samples; i++)
    if (profile->sample_values[profile->default_metric][i] > 0)
      g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_samples, profile);
  samples = (const HlId *) order->data;

  g_string_append (out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
                        "\"exporter\":\"Hotline " HL_VERSION "\",\n\"shared\":{\"frames\":[");
  write_frames (out, profile);
  g_string_append (out, "]},\n\"profiles\":[");
  for (guint first = 0, end = 0; first < order->len; first = end)
    {
      while (end < order->len
             && get_thread (profile, samples[end]) == get_thread (profile, samples[first]))
        end++;
      write_thread (g_string_append (out, first ? "," : ""), profile, samples + first, end - first);
    }
  g_string_append (out, "]}\n");
  return TRUE;
}

const HlExporter hl_speedscope_exporter = {
  "speedscope",
  N_ ("speedscope"),
  ".speedscope.json",
  N_ ("speedscope keeps one metric, the threads and the order of samples, but not their times, nor "
      "modules, the costs of lines, costs below zero or notes."),
  .loss_from_arcs = HL_LOSS_OF_ESTIMATED_STACKS,
  .write = write_speedscope,
};
