/* The table of formats. To add one, write a file that defines a `const HlFormat` (hl-folded.c is an
 * example for lines of text, and hl-gcov.c one for JSON), list the file in meson.build, and add a
 * row here. */

#include "formats/hl-registry.h"

/* In order of precedence: of two formats with the same score, the earlier reads the file. */
#define FOR_EACH_FORMAT(ROW)                                                                       \
  ROW (hl_vtune_format)                                                                            \
  ROW (hl_trace_event_format)                                                                      \
  ROW (hl_speedscope_format)                                                                       \
  ROW (hl_run_file_format)                                                                         \
  ROW (hl_rprof_format)                                                                            \
  ROW (hl_pstats_format)                                                                           \
  ROW (hl_pprof_format)                                                                            \
  ROW (hl_plugins_format)                                                                          \
  ROW (hl_perf_script_format)                                                                      \
  ROW (hl_perf_data_format)                                                                        \
  ROW (hl_mat_advice_format)                                                                       \
  ROW (hl_massif_format)                                                                           \
  ROW (hl_lprof_format)                                                                            \
  ROW (hl_jfr_format)                                                                              \
  ROW (hl_heaptrack_format)                                                                        \
  ROW (hl_gprof_format)                                                                            \
  ROW (hl_gmon_format)                                                                             \
  ROW (hl_gcov_format)                                                                             \
  ROW (hl_folded_format)                                                                           \
  ROW (hl_firefox_format)                                                                          \
  ROW (hl_cpuprofile_format)                                                                       \
  ROW (hl_callgrind_format)

/* Each row both declares its format and puts it in the table. */
#define DECLARE(format) extern const HlFormat format;
#define POINT_TO(format) &(format),

FOR_EACH_FORMAT (DECLARE)

static const HlFormat *const formats[] = { FOR_EACH_FORMAT (POINT_TO) };

const HlFormat *
hl_registry_find_format (const char *prefix, gsize length)
{
  const HlFormat *best = NULL;
  HlScore best_score = HL_SCORE_NO;

  g_return_val_if_fail (prefix != NULL, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      HlScore score = formats[i]->score (prefix, length);

      if (score > best_score)
        {
          best = formats[i];
          best_score = score;
        }
    }
  return best;
}
