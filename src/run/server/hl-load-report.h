/* What came of running a load command beside a server. hotline-load writes it to a file as it lies
 * in memory, and Hotline reads it. */

#pragma once

#include "run/hl-run-result.h"

G_BEGIN_DECLS

typedef enum
{
  HL_LOAD_ENDED,       /* by itself, with `load_status` */
  HL_LOAD_STOPPED,     /* by a signal to the helper */
  HL_LOAD_OUTLASTED,   /* it went on after the server had ended, and so was ended too */
  HL_LOAD_NO_SERVER,   /* it never started, as the server or the recorder had ended */
  HL_LOAD_LOST_DAEMON, /* likewise, but a process that the recorder did not follow lived on */
} HlLoadEnding;

typedef struct
{
  HlLoadEnding ending;
  /* As in HlRepeat. The server's is 0 if it ended as it was asked to, or runs on. */
  gint64 load_status;
  gint64 server_status;
  gboolean has_listened;      /* the server had a socket when the load started */
  gboolean was_server_killed; /* asking it to end did not help */

  GPid recorder;
  /* The load's elapsed time, what the server took meanwhile, and the machine's other work. They
   * are unknown if the load never started. */
  HlRepeat figures;
  char last_output[1024]; /* of the load; it ends with NUL */
} HlLoadReport;

gboolean hl_load_report_write (const HlLoadReport *self, const char *path);
gboolean hl_load_report_read (HlLoadReport *self, const char *path);

/* Fails the result if the load or the server did, and returns the status of the whole, as in
 * HlRepeat. */
gint64 hl_load_report_judge (const HlLoadReport *self, HlRunResult *result);

G_END_DECLS
