/* The kinds of line that perf script prints. Each field is optional, so lines are told apart by
 * their shape.
 *
 * A line is given without the blanks around it, and lies in text that ends in NUL. What is parsed
 * points into it.
 */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The time of a sample that sums up the whole recording, as "--off-cpu" writes them. */
#define HL_PERF_SCRIPT_SUMMARY_TIME G_MAXINT64

/* Empty for a field that is absent. */
typedef struct
{
  const char *start;
  const char *end;
} HlPerfSpan;

/* "1100 steer+0x12 (/opt/race)" */
typedef struct
{
  guint64 address;
  HlPerfSpan symbol;
  HlPerfSpan module;
  gboolean is_inlined;
} HlPerfScriptFrame;

/* "race.c:14", under a frame */
typedef struct
{
  HlPerfSpan file;
  guint32 line;
  gboolean is_inlined;
} HlPerfScriptSource;

/* "race 41/42 [001] 10.001000: 250000 cycles:u:". Absent numbers are HL_UNKNOWN. */
typedef struct
{
  HlPerfSpan name;
  gint64 pid;
  gint64 tid;
  gint64 time_ns;
  gint64 period;
  HlPerfSpan event;
  HlPerfSpan frame;   /* the text of the only frame, if no stack was recorded */
  const char *record; /* what follows "PERF_RECORD_", if this is no sample; nullable */
} HlPerfScriptHeading;

typedef enum
{
  HL_PERF_SCRIPT_BLANK,
  HL_PERF_SCRIPT_COMMENT, /* or a field of no use here, such as registers */
  HL_PERF_SCRIPT_HEADING,
  HL_PERF_SCRIPT_FRAME,
  HL_PERF_SCRIPT_SOURCE,
  /* Any other text, parsed as a heading: it is one only where perf printed no times. */
  HL_PERF_SCRIPT_UNTIMED,
} HlPerfScriptKind;

typedef struct
{
  HlPerfScriptKind kind;
  HlPerfScriptHeading heading;
  HlPerfScriptFrame frame; /* also that of a heading which has one */
  HlPerfScriptSource source;
} HlPerfScriptLine;

void hl_perf_script_parse_line (HlPerfSpan text, HlPerfScriptLine *line);

static inline gsize
hl_perf_span_get_length (HlPerfSpan self)
{
  return self.end - self.start;
}

static inline gboolean
hl_perf_span_is_empty (HlPerfSpan self)
{
  return self.start == self.end;
}

/* Returns NULL if it is empty. */
static inline char *
hl_perf_span_dup (HlPerfSpan self)
{
  return hl_perf_span_is_empty (self) ? NULL
                                      : g_strndup (self.start, hl_perf_span_get_length (self));
}

G_END_DECLS
