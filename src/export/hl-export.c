/* The table of exporters, what they say of their losses, and the helpers that they share. */

#include "export/hl-export-private.h"

#include <gio/gio.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/query/hl-name-parts.h"
#include "present/hl-palette.h"
#include "present/hl-present.h"

const HlExporter *const hl_exporters[] = {
  &hl_svg_exporter,
  &hl_pprof_exporter,
  &hl_callgrind_exporter,
  &hl_folded_exporter,
  &hl_speedscope_exporter,
  &hl_dot_exporter,
  NULL,
};

/* `sentence` is nullable, and not yet translated. */
static void
append_sentence (GString *text, const char *sentence)
{
  if (sentence)
    hl_add_sentence (text, "%s", _ (sentence));
}

char *
hl_export_describe_loss (const HlExporter *exporter, const HlCallGraph *graph)
{
  GString *text;

  g_return_val_if_fail (exporter != NULL, NULL);
  g_return_val_if_fail (graph != NULL, NULL);

  text = g_string_new (NULL);
  append_sentence (text, exporter->loss);
  if (graph->profile->shape == HL_SHAPE_STACKS)
    append_sentence (text, exporter->loss_from_stacks);
  else
    append_sentence (text, exporter->loss_from_arcs);
  if (graph->profile->shape == HL_SHAPE_COUNTED_ARCS)
    append_sentence (text, exporter->loss_from_counted_arcs);
  if (graph->profile->is_estimated)
    append_sentence (text, N_ ("All costs are estimates."));
  return g_string_free (text, FALSE);
}

GBytes *
hl_export (const HlExporter *exporter, HlCallGraph *graph, GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GPtrArray) comments = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  g_autofree char *loss = NULL;

  g_return_val_if_fail (exporter != NULL, NULL);
  g_return_val_if_fail (graph != NULL, NULL);

  loss = hl_export_describe_loss (exporter, graph);

  g_ptr_array_add (comments, loss);
  for (guint i = 0; i < graph->profile->n_notes; i++)
    g_ptr_array_add (comments, (gpointer) graph->profile->notes[i].text);
  if (!exporter->write (out, graph, (const char *const *) comments->pdata, error))
    return NULL;
  return g_string_free_to_bytes (g_steal_pointer (&out));
}

void
hl_export_append_plain (GString *out, const char *text)
{
  for (; *text; text++)
    g_string_append_c (out, g_ascii_iscntrl (*text) ? ' ' : *text);
}

void
hl_export_append_line (GString *out, const char *prefix, const char *text)
{
  g_string_append (out, prefix);
  hl_export_append_plain (out, text);
  g_string_append_c (out, '\n');
}

void
hl_export_append_color (GString *out, const HlCallGraph *graph, HlId function)
{
  HlColor color = hl_palette_get_color (graph, function);

  g_string_append_printf (out, "#%02lx%02lx%02lx", lroundf (color.red * 255),
                          lroundf (color.green * 255), lroundf (color.blue * 255));
}

char *
hl_export_dup_name (const HlProfile *profile, HlId function)
{
  const char *name = profile->functions[function].name;

  return g_str_equal (name, HL_UNKNOWN_FUNCTION) ? hl_dup_short_name (profile, function)
                                                 : g_strdup (name);
}
