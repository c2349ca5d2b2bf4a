/* A profile of the Firefox Profiler, as its file has it. The processed layout has tables of
 * columns; Gecko's raw one has rows under a schema, which are turned into the same columns. */

#pragma once

#include "formats/hl-json-profile.h"

G_BEGIN_DECLS

/* The columns that are read. Their numbers double as places in the JSON. */
typedef enum
{
  HL_FIREFOX_SAMPLE_STACK = HL_JSON_TOP + 1,
  HL_FIREFOX_SAMPLE_TIME,
  HL_FIREFOX_SAMPLE_DELTA,
  HL_FIREFOX_SAMPLE_WEIGHT,
  HL_FIREFOX_SAMPLE_CPU,
  HL_FIREFOX_STACK_PREFIX,
  HL_FIREFOX_STACK_PREFIX_OFFSET, /* from version 66 */
  HL_FIREFOX_STACK_FRAME,
  HL_FIREFOX_FRAME_TEXT, /* only in the raw layout */
  HL_FIREFOX_FRAME_FUNCTION,
  HL_FIREFOX_FRAME_ADDRESS,
  HL_FIREFOX_FRAME_LINE,
  HL_FIREFOX_FRAME_DEPTH,
  HL_FIREFOX_FRAME_LIBRARY, /* from version 70 */
  HL_FIREFOX_FRAME_FLAGS,   /* from version 71 */
  HL_FIREFOX_FUNCTION_NAME,
  HL_FIREFOX_FUNCTION_RESOURCE,
  HL_FIREFOX_FUNCTION_FILE,
  HL_FIREFOX_FUNCTION_SOURCE,
  HL_FIREFOX_FUNCTION_LINE,
  HL_FIREFOX_FUNCTION_FLAGS, /* from version 75 */
  HL_FIREFOX_RESOURCE_LIBRARY,
  HL_FIREFOX_SOURCE_FILE,
  HL_FIREFOX_N_COLUMNS,
} HlFirefoxColumn;

/* The tables of a thread, or those that threads share. Any column may be NULL, and so may the
 * strings. */
typedef struct
{
  GArray *columns[HL_FIREFOX_N_COLUMNS]; /* double; NAN for null */
  GPtrArray *strings;                    /* interned; NULL for an empty one */
} HlFirefoxTables;

typedef struct
{
  const char *path;          /* nullable */
  const char *build_id;      /* nullable, and unchecked */
  double start, end, offset; /* only in the raw layout */
} HlFirefoxLibrary;

typedef struct _HlFirefoxProcess HlFirefoxProcess;
struct _HlFirefoxProcess
{
  HlFirefoxProcess *outer;
  HlFirefoxTables shared; /* what newer versions keep outside the threads */
  GArray *libraries;
  double interval_ms;
  double start_ms;    /* in Unix time; 0 if unknown */
  double cpu_unit_ns; /* 0 unless CPU use is a time */
};

typedef struct
{
  const HlFirefoxProcess *process;
  HlFirefoxTables tables;
  GArray *libraries; /* its own, before version 41 */
  HlThread identity;
  const char *weight_type; /* nullable */
} HlFirefoxThread;

/* A thread's own column or else the shared one; nullable. */
const GArray *hl_firefox_get_column (const HlFirefoxThread *thread, HlFirefoxColumn column);
/* Each takes any row, and returns NAN, HL_NONE or NULL for a cell that is not there. */
double hl_firefox_get_number (const HlFirefoxThread *thread, HlFirefoxColumn column, HlId row);
HlId hl_firefox_get_index (const HlFirefoxThread *thread, HlFirefoxColumn column, HlId row);
const char *hl_firefox_get_string (const HlFirefoxThread *thread, HlFirefoxColumn column, HlId row);

/* Rewrites the columns that newer versions encode in other ways as those of the older. */
void hl_firefox_tables_decode (HlFirefoxTables *self);

G_END_DECLS
