/* Carries out a job's order on another thread, with this process's own streams, and writes its
 * answer. A process does so only once. From its start, SIGINT, SIGTERM and SIGHUP stop the work. */

#pragma once

#include "run/remote/hl-served-job.h"

G_BEGIN_DECLS

typedef struct _HlServedWork HlServedWork;

/* `progress` may be NULL. Both arguments must outlive the work. */
HlServedWork *hl_served_work_start (const HlServedJob *job, HlRunProgress *progress);
/* Call it ten times a second. Returns FALSE once the work has ended. */
gboolean hl_served_work_tend (HlServedWork *self);
/* Interrupts this process's group, as Ctrl+C would. `is_cut_off` says that it was not the user. */
void hl_served_work_stop (HlServedWork *self, gboolean is_cut_off);
/* Frees work that has ended, and returns whether it was stopped. */
gboolean hl_served_work_finish (HlServedWork *self);

G_END_DECLS
