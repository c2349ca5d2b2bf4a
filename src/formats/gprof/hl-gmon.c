/* Reads gmon.out: a histogram of addresses and counts of calls. They mean nothing without the
 * program, so that is found first, and checked against them. */

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <math.h>

#include "formats/gprof/hl-gmon-records.h"
#include "formats/gprof/hl-gprof-units.h"
#include "formats/hl-format.h"
#include "formats/io/hl-scan.h"
#include "symbols/disasm/hl-calls.h"
#include "symbols/elf/hl-symbolizer.h"

#define MAX_MIB 2048
#define MAX_PROBES 16
#define MAX_PROLOGUE_BYTES 256
/* glibc rounds a call's return address down to twice the size of a pointer. */
#define SITE_WINDOW(binary) (2 * (guint64) hl_binary_get_facts (binary)->pointer_size)

static HlScore
score (const char *prefix, gsize length)
{
  if (length >= 8 && memcmp (prefix, "gmon", 4) == 0 && memchr (prefix + 4, '\0', 4))
    return HL_SCORE_CERTAIN;
  return HL_SCORE_NO;
}

/* A shared library that was built with -pg counts the calls that the program makes to it. */
static gboolean
enters_library (const HlBinary *binary, const HlGmon *gmon, const HlGmonArc *arc)
{
  const HlBinaryFacts *facts = hl_binary_get_facts (binary);

  return facts->is_dynamic && gmon->histograms->len > 0 && arc->self > facts->text_end
         && arc->from < facts->text_end;
}

/* The C library rounds a histogram's bounds. */
static gboolean
is_near (guint64 address, guint64 other)
{
  return MAX (address, other) - MIN (address, other) < 16;
}

/* Another program would give plausible but false names, so the fit is checked closely. */
static gboolean
fits (HlBinary *binary, const HlGmon *gmon)
{
  const HlBinaryFacts *facts = hl_binary_get_facts (binary);

  /* A histogram ends at "etext", which gold puts at the end of the segment. */
  for (guint i = 0; i < gmon->histograms->len; i++)
    {
      guint64 high = g_array_index (gmon->histograms, HlGmonHistogram, i).high;
      gboolean is_at_end =
          is_near (high, facts->text_end) || is_near (high, facts->text_segment_end);

      if (!is_at_end && (gmon->histograms->len == 1 || high > facts->text_end))
        return FALSE;
    }
  for (guint i = 0; i < gmon->arcs->len; i++)
    {
      guint64 address = g_array_index (gmon->arcs, HlGmonArc, i).self;
      const HlSymbol *symbol = hl_binary_find_symbol (binary, address - 1);

      if (enters_library (binary, gmon, &g_array_index (gmon->arcs, HlGmonArc, i)))
        continue;
      if (!symbol || address - symbol->start > MAX_PROLOGUE_BYTES
          || !hl_binary_may_follow_call (binary, address))
        return FALSE;
    }
  return gmon->histograms->len + gmon->arcs->len > 0;
}

static gboolean
try_program (HlBinary *binary, GBytes *bytes, HlGmon *gmon)
{
  const HlBinaryFacts *facts = hl_binary_get_facts (binary);

  hl_gmon_clear (gmon);
  hl_gmon_parse (gmon, bytes, facts->pointer_size);
  return fits (binary, gmon);
}

static HlBinary *
open_program (const char *path, GBytes *bytes, HlGmon *gmon, GError **error)
{
  g_autoptr (HlBinary) binary = hl_binary_open (path, NULL, error);

  if (!binary)
    return NULL;
  if (try_program (binary, bytes, gmon))
    return g_steal_pointer (&binary);
  if (!hl_binary_get_facts (binary)->has_symbols)
    g_set_error (error, HL_ERROR, HL_ERROR_WRONG_EXECUTABLE,
                 _ ("%s is stripped of its function names. Choose the program from before that"),
                 path);
  else
    g_set_error (error, HL_ERROR, HL_ERROR_WRONG_EXECUTABLE,
                 _ ("It was not written by %s, or that program was rebuilt since"), path);
  return NULL;
}

static HlBinary *
find_program (const char *folder, GBytes *bytes, HlGmon *gmon, GError **error)
{
  g_autoptr (GDir) dir = folder ? g_dir_open (folder, 0, NULL) : NULL;
  g_autoptr (HlBinary) found = NULL;

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_autoptr (HlBinary) binary = hl_binary_open (path, NULL, NULL);

      if (!binary || !hl_binary_uses_gprof (binary) || !try_program (binary, bytes, gmon))
        continue;
      if (found
          && g_strcmp0 (hl_binary_get_facts (found)->build_id,
                        hl_binary_get_facts (binary)->build_id)
                 != 0)
        {
          g_set_error (error, HL_ERROR, HL_ERROR_NEEDS_EXECUTABLE,
                       _ ("More than one program beside it could have written it"));
          return NULL;
        }
      if (!found)
        found = g_steal_pointer (&binary);
    }

  if (found && try_program (found, bytes, gmon))
    return g_steal_pointer (&found);
  g_set_error (error, HL_ERROR, HL_ERROR_NEEDS_EXECUTABLE,
               _ ("It can be read only with the program that wrote it, and none beside it fits"));
  return NULL;
}

/* Where the dimension is "samples" too, the count of samples is the only metric. */
typedef struct
{
  guint cost;
  guint count;
  double sample_cost;
} Metrics;

static Metrics
intern_metrics (HlBuilder *builder, const HlGmonHistogram *histogram)
{
  HlGprofDimension dimension = hl_gprof_dimension_parse (
      histogram->dimension,
      hl_trim_end (histogram->dimension, strchr (histogram->dimension, '\0'))
          - histogram->dimension,
      histogram->rate > 1);
  Metrics metrics = { .sample_cost = pow (10, dimension.exponent) / histogram->rate };

  metrics.cost = hl_gprof_dimension_intern_metric (&dimension, builder);
  metrics.count = hl_builder_intern_metric (builder, "samples", NULL, HL_UNIT_COUNT);
  return metrics;
}

/* One of `n` whole shares that add up to `amount`. */
static gint64
get_share (gint64 amount, guint index, guint n)
{
  return amount / n + (index < amount % n ? 1 : 0);
}

/* A bin is a few bytes wide, and may straddle lines or functions: its cost is shared by bytes. */
static void
add_bin (HlSymbolizer *symbolizer,
         HlBuilder *builder,
         HlBinary *binary,
         guint64 low,
         guint64 high,
         gint64 count,
         const Metrics *metrics)
{
  gint64 cost = llround (MIN ((double) count * metrics->sample_cost, 0x1p62));
  guint64 step = MAX (1, (high - low) / MAX_PROBES);
  guint64 addresses[MAX_PROBES] = { low };
  guint n = 0;

  for (guint i = 0; i < MAX_PROBES && i * step < high - low; i++)
    if (hl_binary_find_symbol (binary, low + i * step))
      addresses[n++] = low + i * step;
  n = MAX (n, 1);

  for (guint i = 0; i < n; i++)
    {
      HlId location = hl_symbolizer_locate_flat (symbolizer, addresses[i]);
      HlId sample = hl_builder_intern_self_sample (builder, location);

      hl_builder_add_sample_value (builder, sample, metrics->cost, get_share (cost, i, n));
      if (metrics->count != metrics->cost)
        hl_builder_add_sample_value (builder, sample, metrics->count, get_share (count, i, n));
    }
}

static void
add_histogram (HlSymbolizer *symbolizer,
               HlBuilder *builder,
               HlBinary *binary,
               const HlGmon *gmon,
               const HlGmonHistogram *histogram)
{
  long double width = (long double) (histogram->high - histogram->low) / histogram->n_bins;
  Metrics metrics = intern_metrics (builder, histogram);

  for (guint32 bin = 0; bin < histogram->n_bins_present; bin++)
    {
      gint64 count = hl_gmon_get_count (gmon, histogram, bin);

      if (count == 0)
        continue;
      add_bin (symbolizer, builder, binary, histogram->low + (guint64) (width * bin),
               histogram->low + (guint64) (width * (bin + 1)), count, &metrics);
    }
}

static void
add_arcs (HlSymbolizer *symbolizer, HlBuilder *builder, HlBinary *binary, const HlGmon *gmon)
{
  for (guint i = 0; i < gmon->arcs->len; i++)
    {
      const HlGmonArc *arc = &g_array_index (gmon->arcs, HlGmonArc, i);
      const HlSymbol *callee = hl_binary_find_symbol (binary, arc->self - 1);
      guint64 site;

      if (enters_library (binary, gmon, arc))
        continue;
      site = hl_binary_find_call (binary, arc->from, SITE_WINDOW (binary), callee->start);
      hl_builder_intern_arc (builder, hl_symbolizer_locate_flat (symbolizer, site),
                             hl_symbolizer_find_function (symbolizer, callee), arc->count);
    }
}

static void
add_notes (HlBuilder *builder, HlBinary *binary, const HlGmon *gmon)
{
  if (gmon->damage_offset != 0)
    hl_builder_add_note (builder, HL_NOTE_PARTIAL,
                         _ ("The file is cut short or damaged at byte %zu."), gmon->damage_offset);
  if (hl_builder_peek (builder)->n_samples == 0)
    hl_builder_add_note (builder, HL_NOTE_INFO,
                         _ ("gprof took no samples. The program ran for under 0.01 s, or spent its "
                            "time waiting or in shared libraries."));
  else if (hl_binary_get_facts (binary)->is_dynamic)
    hl_builder_add_note (builder, HL_NOTE_INFO,
                         _ ("gprof does not see time spent waiting or in shared libraries."));
  if (hl_binary_uses_symbol (binary, "pthread_create")
      || hl_binary_uses_symbol (binary, "GOMP_parallel"))
    hl_builder_add_note (builder, HL_NOTE_MISSING,
                         _ ("The program can start threads, among which gprof loses calls."));
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  HlBuilder *builder = context->builder;
  const char *executable = context->options->executable;
  gsize length;
  const char *data = hl_format_read_rest (context, MAX_MIB, &length, error);
  g_autoptr (GBytes) bytes = data ? g_bytes_new_static (data, length) : NULL;
  g_auto (HlGmon) gmon = { 0 };
  g_autoptr (HlBinary) binary = NULL;
  g_autoptr (HlSymbolizer) symbolizer = NULL;

  if (!bytes)
    return FALSE;
  if (length < HL_GMON_LEAST_BYTES)
    return hl_format_fail_at_byte (error, length, _ ("The file ends before its first record does"));
  binary = executable ? open_program (executable, bytes, &gmon, error)
                      : find_program (context->folder, bytes, &gmon, error);
  if (!binary)
    return FALSE;

  hl_builder_set_shape (builder, HL_SHAPE_COUNTED_ARCS);
  if (gmon.histograms->len == 0)
    intern_metrics (builder, &(HlGmonHistogram){ .rate = 1 });
  symbolizer = hl_symbolizer_new (builder, binary, hl_binary_intern_module (binary, builder));
  for (guint i = 0; i < gmon.histograms->len; i++)
    add_histogram (symbolizer, builder, binary, &gmon,
                   &g_array_index (gmon.histograms, HlGmonHistogram, i));
  if (hl_binary_uses_symbol (binary, "fork") || hl_binary_uses_symbol (binary, "daemon"))
    hl_builder_set_may_be_forked (builder);
  add_notes (builder, binary, &gmon);
  add_arcs (symbolizer, builder, binary, &gmon);
  return TRUE;
}

const HlFormat hl_gmon_format = {
  .name = "gmon",
  .score = score,
  .load = load,
};
