/* Writes Callgrind's format, with a line as each position. */

#include "config.h"

#include "export/hl-export-private.h"

/* A name is written out where it first occurs, and after that only its number. Each `is_…_named`
 * has a flag for HL_NONE, and then one for each id. */
typedef struct
{
  const HlProfile *profile;
  GString *out;
  guint8 *is_module_named;
  guint8 *is_file_named;
  guint8 *is_function_named;
  HlId function; /* of the lines being written */
  HlId file;
} Writer;

/* A sample or an arc. */
typedef struct
{
  const HlLocation *at;
  HlId sample;
  HlId arc;
} Row;

static void
write_name (Writer *self, const char *key, guint8 *is_named, HlId id, const char *name)
{
  guint slot = id == HL_NONE ? 0 : id + 1;

  g_string_append_printf (self->out, "%s=(%u)", key, slot + 1);
  if (!is_named[slot])
    {
      g_string_append_c (self->out, ' ');
      hl_export_append_plain (self->out, name && *name ? name : "???");
    }
  is_named[slot] = TRUE;
  g_string_append_c (self->out, '\n');
}

static void
write_file (Writer *self, const char *key, HlId file)
{
  write_name (self, key, self->is_file_named, file, hl_profile_get_file (self->profile, file));
}

static void
write_function (Writer *self, HlId id, gboolean is_callee)
{
  const HlFunction *function = &self->profile->functions[id];

  write_name (self, is_callee ? "cob" : "ob", self->is_module_named, function->module,
              hl_profile_get_module_path (self->profile, id));
  write_file (self, is_callee ? "cfi" : "fl", function->file);
  write_name (self, is_callee ? "cfn" : "fn", self->is_function_named, id, function->name);
}

/* Viewers open on the first event, so the default metric takes that place. */
static guint
get_column_metric (const HlProfile *profile, guint column)
{
  if (column == 0)
    return profile->default_metric;
  return column <= profile->default_metric ? column - 1 : column;
}

static void
write_costs (Writer *self, guint32 line, const gint64 *const *values, HlId row)
{
  g_string_append_printf (self->out, "%u", line);
  for (guint i = 0; i < self->profile->n_metrics; i++)
    g_string_append_printf (self->out, " %" G_GINT64_FORMAT,
                            values[get_column_metric (self->profile, i)][row]);
  g_string_append_c (self->out, '\n');
}

static void
write_row (Writer *self, const Row *row)
{
  const HlProfile *profile = self->profile;
  HlId own_file = profile->functions[row->at->function].file;
  HlId file = row->at->file == HL_NONE ? own_file : row->at->file;
  const HlArc *arc;

  if (row->at->function != self->function)
    {
      g_string_append_c (self->out, '\n');
      self->function = row->at->function;
      write_function (self, self->function, FALSE);
      self->file = own_file;
    }
  if (file != self->file)
    write_file (self, file == own_file ? "fe" : "fi", file);
  self->file = file;
  if (row->sample != HL_NONE)
    {
      write_costs (self, row->at->line, profile->sample_values, row->sample);
      return;
    }

  /* callgrind_annotate takes the cost after a count of 0 for the caller's own. */
  arc = &profile->arcs[row->arc];
  write_function (self, arc->callee, TRUE);
  g_string_append_printf (self->out, "calls=%" G_GINT64_FORMAT " %u\n", MAX (arc->count, 1),
                          profile->functions[arc->callee].line);
  write_costs (self, row->at->line, profile->arc_values, row->arc);
}

static void
write_header (GString *out, const HlProfile *profile, const char *const *comments)
{
  static const char *const unit_marks[] = {
    [HL_UNIT_COUNT] = "", [HL_UNIT_NANOSECONDS] = " (ns)", [HL_UNIT_BYTES] = " (bytes)"
  };
  g_autoptr (GString) events = g_string_new ("events:");

  g_string_append (out, "# callgrind format\nversion: 1\ncreator: Hotline " HL_VERSION "\n");
  if (profile->command)
    hl_export_append_line (out, "cmd: ", profile->command);
  for (; *comments; comments++)
    hl_export_append_line (out, "desc: Note: ", *comments);
  g_string_append (out, "positions: line\n");
  for (guint i = 0; i < profile->n_metrics; i++)
    {
      const HlMetric *metric = &profile->metrics[get_column_metric (profile, i)];
      g_autofree char *name = g_strdelimit (g_strdup (metric->name), " \t\r\n:=", '_');

      /* Times are written in nanoseconds, whatever a name such as "Time_(10ns)" says. */
      if (metric->unit == HL_UNIT_NANOSECONDS && strstr (name, "_("))
        *strstr (name, "_(") = '\0';
      g_string_append_printf (events, " %s", name);
      g_string_append_printf (out, "event: %s : ", name);
      hl_export_append_plain (out, metric->name);
      g_string_append_printf (out, "%s\n", unit_marks[metric->unit]);
    }
  g_string_append_printf (out, "%s\n", events->str);
}

static void
write_totals (GString *out, const HlProfile *profile)
{
  g_string_append (out, "\ntotals:");
  for (guint i = 0; i < profile->n_metrics; i++)
    {
      gint64 total = 0;

      for (HlId sample = 0; sample < profile->n_samples; sample++)
        total += profile->sample_values[get_column_metric (profile, i)][sample];
      g_string_append_printf (out, " %" G_GINT64_FORMAT, total);
    }
  g_string_append_c (out, '\n');
}

static int
compare_rows (gconstpointer left, gconstpointer right)
{
  HlId a = ((const Row *) left)->at->function, b = ((const Row *) right)->at->function;

  return (a > b) - (a < b);
}

static void
write_body (GString *out, const HlProfile *profile)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (Row));
  g_autofree guint8 *modules = g_new0 (guint8, profile->n_modules + 1);
  g_autofree guint8 *files = g_new0 (guint8, profile->n_files + 1);
  g_autofree guint8 *functions = g_new0 (guint8, profile->n_functions + 1);
  Writer self = {
    .profile = profile,
    .out = out,
    .is_module_named = modules,
    .is_file_named = files,
    .is_function_named = functions,
    .function = HL_NONE,
  };

  for (HlId i = 0; i < profile->n_samples; i++)
    {
      Row row = {
        .at = &profile->locations[profile->stack_location[profile->sample_stack[i]]],
        .sample = i,
      };

      g_array_append_val (rows, row);
    }
  for (HlId i = 0; i < profile->n_arcs; i++)
    {
      Row row = { .at = &profile->locations[profile->arcs[i].site], .sample = HL_NONE, .arc = i };

      g_array_append_val (rows, row);
    }
  g_array_sort (rows, compare_rows);
  for (guint i = 0; i < rows->len; i++)
    write_row (&self, &g_array_index (rows, Row, i));
}

static gboolean
write_callgrind (GString *out, HlCallGraph *graph, const char *const *comments, GError **error)
{
  g_autoptr (HlProfile) profile = hl_excerpt_new_arcs (graph, NULL, error);

  if (!profile)
    return FALSE;
  write_header (out, profile, comments);
  write_body (out, profile);
  write_totals (out, profile);
  return TRUE;
}

const HlExporter hl_callgrind_exporter = {
  .name = "callgrind",
  .title = N_ ("Callgrind"),
  .extension = ".callgrind",
  .loss = N_ ("Callgrind’s format keeps no addresses, threads or times."),
  .loss_from_stacks = N_ (
      "Stacks become calls between pairs of functions. Their counts were not measured, and read "
      "as 1."),
  .loss_from_counted_arcs =
      N_ ("The costs of calls are estimated from their counts, and read as 0 within a cycle."),
  .write = write_callgrind,
};
