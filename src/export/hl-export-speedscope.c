/* Writes speedscope's JSON: a sampled profile for each thread. */

#include "config.h"

#include "export/hl-export-private.h"

#include <yajl/yajl_gen.h>

typedef struct
{
  const HlProfile *profile;
  GString *out;
  yajl_gen json;
  gboolean breaks_line; /* before the next key or value */
} Writer;

/* yajl writes either one line or a line for each number. Breaking lines here gives each frame a
 * line of its own, and keeps the samples compact. */
static void
print (void *data, const char *text, size_t length)
{
  Writer *self = data;

  if (self->breaks_line && text[0] != ',')
    {
      g_string_append_c (self->out, '\n');
      self->breaks_line = FALSE;
    }
  g_string_append_len (self->out, text, (gssize) length);
}

/* Writes a key, or a string as a value. */
static void
write_string (Writer *self, const char *text)
{
  g_autoptr (GString) plain = g_string_new (NULL);

  hl_export_append_plain (plain, text);
  yajl_gen_string (self->json, (const guchar *) plain->str, plain->len);
}

static void
write_string_member (Writer *self, const char *key, const char *text)
{
  write_string (self, key);
  write_string (self, text);
}

static void
write_integer_member (Writer *self, const char *key, gint64 value)
{
  write_string (self, key);
  yajl_gen_integer (self->json, value);
}

static void
open_array_member (Writer *self, const char *key)
{
  write_string (self, key);
  yajl_gen_array_open (self->json);
}

static void
write_frames (Writer *self)
{
  const HlProfile *profile = self->profile;

  open_array_member (self, "frames");
  for (HlId f = 0; f < profile->n_functions; f++)
    {
      const HlFunction *function = &profile->functions[f];
      g_autofree char *name = hl_export_dup_name (profile, f);

      self->breaks_line = TRUE;
      yajl_gen_map_open (self->json);
      write_string_member (self, "name", name);
      if (function->file != HL_NONE)
        write_string_member (self, "file", profile->files[function->file]);
      if (function->line > 0)
        write_integer_member (self, "line", function->line);
      yajl_gen_map_close (self->json);
    }
  yajl_gen_array_close (self->json);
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

/* Writes the functions of a stack, the root first. `path` is scratch space for HlId. */
static void
write_stack (Writer *self, HlId stack, GArray *path)
{
  g_array_set_size (path, 0);
  for (; stack != HL_NONE; stack = self->profile->stack_parent[stack])
    {
      HlId function = hl_profile_get_stack_function (self->profile, stack);

      g_array_append_val (path, function);
    }
  yajl_gen_array_open (self->json);
  for (guint i = path->len; i-- > 0;)
    yajl_gen_integer (self->json, g_array_index (path, HlId, i));
  yajl_gen_array_close (self->json);
}

static void
write_thread (Writer *self, const HlId *samples, guint n_samples)
{
  const HlProfile *profile = self->profile;
  const gint64 *values = profile->sample_values[profile->default_metric];
  HlUnit unit = profile->metrics[profile->default_metric].unit;
  g_autofree char *title = dup_title (profile, hl_profile_get_sample_thread (profile, samples[0]));
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (HlId));
  gint64 total = 0;

  self->breaks_line = TRUE;
  yajl_gen_map_open (self->json);
  write_string_member (self, "type", "sampled");
  write_string_member (self, "name", title);
  write_string_member (self, "unit", unit == HL_UNIT_COUNT ? "none" : hl_unit_to_string (unit));

  open_array_member (self, "samples");
  for (guint i = 0; i < n_samples; i++)
    write_stack (self, profile->sample_stack[samples[i]], path);
  yajl_gen_array_close (self->json);

  self->breaks_line = TRUE;
  open_array_member (self, "weights");
  for (guint i = 0; i < n_samples; i++)
    {
      yajl_gen_integer (self->json, values[samples[i]]);
      total += values[samples[i]];
    }
  yajl_gen_array_close (self->json);

  write_integer_member (self, "startValue", 0);
  write_integer_member (self, "endValue", total);
  yajl_gen_map_close (self->json);
}

static void
write_threads (Writer *self)
{
  const HlProfile *profile = self->profile;
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (HlId));
  const HlId *samples;

  for (HlId i = 0; i < profile->n_samples; i++)
    if (profile->sample_values[profile->default_metric][i] > 0)
      g_array_append_val (order, i);
  g_array_sort_with_data (order, hl_profile_compare_samples, (gpointer) profile);
  samples = (const HlId *) order->data;

  open_array_member (self, "profiles");
  for (guint first = 0, end = 0; first < order->len; first = end)
    {
      HlId thread = hl_profile_get_sample_thread (profile, samples[first]);

      while (end < order->len && hl_profile_get_sample_thread (profile, samples[end]) == thread)
        end++;
      write_thread (self, samples + first, end - first);
    }
  yajl_gen_array_close (self->json);
}

static gboolean
write_speedscope (GString *out, HlCallGraph *graph, const char *const *comments, GError **error)
{
  g_autoptr (HlProfile) profile = hl_excerpt_new_stacks (graph, HL_EXCERPT_TIMES, NULL, error);
  Writer self = { .profile = profile, .out = out };

  if (!profile)
    return FALSE;
  self.json = yajl_gen_alloc (NULL);
  yajl_gen_config (self.json, yajl_gen_print_callback, print, &self);

  yajl_gen_map_open (self.json);
  write_string_member (&self, "$schema", "https://www.speedscope.app/file-format-schema.json");
  self.breaks_line = TRUE;
  write_string_member (&self, "exporter", "Hotline " HL_VERSION);
  self.breaks_line = TRUE;
  write_string (&self, "shared");
  yajl_gen_map_open (self.json);
  write_frames (&self);
  yajl_gen_map_close (self.json);
  self.breaks_line = TRUE;
  write_threads (&self);
  yajl_gen_map_close (self.json);
  g_string_append_c (out, '\n');

  yajl_gen_free (self.json);
  return TRUE;
}

const HlExporter hl_speedscope_exporter = {
  .name = "speedscope",
  .title = N_ ("speedscope"),
  .extension = ".speedscope.json",
  .loss = N_ (
      "speedscope keeps one metric, the threads and the order of samples, but not their times, nor "
      "modules, the costs of lines, costs below zero or notes."),
  .loss_from_arcs = HL_LOSS_OF_ESTIMATED_STACKS,
  .write = write_speedscope,
};
