/* The formats that Hotline knows. */

#pragma once

#include "formats/hl-format.h"

G_BEGIN_DECLS

/* Returns the format that scores these first bytes highest, and its name; or NULL. */
const HlFormatInterface *hl_registry_find (const char *prefix, gsize length, const char **name);

/* The built-in formats, each defined by HL_DEFINE_FORMAT. */
void hl_callgrind_register (void);
void hl_cpuprofile_register (void);
void hl_firefox_register (void);
void hl_folded_register (void);
void hl_gcov_register (void);
void hl_gmon_register (void);
void hl_gprof_register (void);
void hl_heaptrack_register (void);
void hl_lprof_register (void);
void hl_massif_register (void);
void hl_perf_data_register (void);
void hl_perf_script_register (void);
void hl_plugins_register (void);
void hl_pprof_register (void);
void hl_pstats_register (void);
void hl_run_file_register (void);
void hl_speedscope_register (void);
void hl_trace_event_register (void);
void hl_vtune_register (void);

G_END_DECLS
