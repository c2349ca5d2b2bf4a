/* Measures how much processor time other work took while a program ran. */

#pragma once

#include "model/record/hl-record.h"

G_BEGIN_DECLS

typedef struct
{
  /* For how long the cores that a program may use have been busy since boot; or HL_UNKNOWN. */
  gint64 busy_ns;
  guint n_cores;
} HlLoadMeter;

HlLoadMeter hl_load_meter_start (void);
/* Sets the execution's `others_ns` and `n_cores`. Its processor times must be those of all that was
 * started, the recorder too. */
void hl_load_meter_finish (const HlLoadMeter *self, HlRepeat *execution);

G_END_DECLS
