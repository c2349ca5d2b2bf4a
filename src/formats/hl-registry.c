#include "formats/hl-registry.h"

static gpointer
register_formats (gpointer unused)
{
  GIOExtensionPoint *point = g_io_extension_point_register (HL_FORMAT_EXTENSION_POINT);

  g_io_extension_point_set_required_type (point, HL_TYPE_FORMAT);
  hl_callgrind_register ();
  hl_cpuprofile_register ();
  hl_firefox_register ();
  hl_folded_register ();
  hl_gcov_register ();
  hl_gmon_register ();
  hl_gprof_register ();
  hl_heaptrack_register ();
  hl_lprof_register ();
  hl_massif_register ();
  hl_perf_data_register ();
  hl_perf_script_register ();
  hl_plugins_register ();
  hl_pprof_register ();
  hl_pstats_register ();
  hl_run_file_register ();
  hl_speedscope_register ();
  hl_trace_event_register ();
  hl_vtune_register ();
  return point;
}

const HlFormatInterface *
hl_registry_find (const char *prefix, gsize length, const char **name)
{
  static GOnce once = G_ONCE_INIT;
  GIOExtensionPoint *point = g_once (&once, register_formats, NULL);
  const HlFormatInterface *best = NULL;
  HlScore best_score = HL_SCORE_NO;

  for (GList *l = g_io_extension_point_get_extensions (point); l; l = l->next)
    {
      /* The class of a static type is never freed, so the reference is not given back. */
      const HlFormatInterface *format =
          g_type_interface_peek (g_io_extension_ref_class (l->data), HL_TYPE_FORMAT);
      HlScore score = format->score (prefix, length);

      if (score > best_score)
        {
          best = format;
          best_score = score;
          *name = g_io_extension_get_name (l->data);
        }
    }
  return best;
}
