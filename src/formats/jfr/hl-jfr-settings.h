/* What a recording says of itself, in events among the others. */

#pragma once

#include "formats/jfr/hl-jfr-chunk.h"

G_BEGIN_DECLS

typedef struct
{
  /* The time that one sample of each kind stands for; 0 if that is not known. */
  gint64 java_period_ns;
  gint64 native_period_ns;
  gboolean is_async_profiler;
  gboolean has_wall_clock; /* async-profiler also sampled threads that were waiting */

  /* Of the last chunk alone. */
  gboolean has_cpu_samples;
  gboolean has_allocation_samples;

  gint64 pid;    /* or HL_UNKNOWN */
  char *command; /* nullable */
} HlJfrSettings;

/* Updates the settings by a chunk. One that states none keeps those of the chunk before. */
void hl_jfr_settings_read (HlJfrSettings *self, HlJfrChunk *chunk);

G_END_DECLS
