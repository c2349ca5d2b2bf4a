/* Keeps the mappings of one program in one process fresh enough to unwind with. It all belongs to
 * the tracer's thread. Each `tid` is a living thread of the process. */

#pragma once

#include "sampler/mappings/hl-mappings.h"

G_BEGIN_DECLS

/* What the processes of one recording share. Each of them holds a reference to it. */
typedef struct _HlCodeRegistry HlCodeRegistry;
typedef struct _HlProcessCode HlProcessCode;

HlCodeRegistry *hl_code_registry_new (HlDeviceGuard guard);
void hl_code_registry_unref (HlCodeRegistry *self);

/* A process that is a fork of its parent starts with the parent's mappings. */
HlProcessCode *hl_process_code_new (HlCodeRegistry *registry, int pid, int tid, int parent_pid);
void hl_process_code_free (HlProcessCode *self);

/* Returns NULL if the mappings could never be read. */
HlMappings *hl_process_code_get_mappings (HlProcessCode *self);
/* When they were last read, whether or not they had changed. */
gint64 hl_process_code_get_read_ns (const HlProcessCode *self);

/* For a thread that stands still at `pc`: reads the mappings again if they are wrong there. With
 * `has_time`, it also checks the files that the callers may be in. */
void hl_process_code_check (HlProcessCode *self, int tid, guint64 pc, gboolean has_time);
/* For the same thread, which may be running again: reads the mappings again if they are old, which
 * they are sooner when in doubt. Returns whether they have changed. */
gboolean hl_process_code_refresh (HlProcessCode *self, int tid, guint64 pc, gboolean is_in_doubt);

G_END_DECLS
