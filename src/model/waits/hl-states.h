/* Tells from a stack whether its thread works or waits, and for what. */

#pragma once

#include "model/hl-builder.h"

G_BEGIN_DECLS

typedef struct _HlStateReader HlStateReader;

/* `tables` may be a builder's, and must outlive the reader. Stacks that are added later say
 * nothing. */
HlStateReader *hl_state_reader_new (const HlProfile *tables);
void hl_state_reader_free (HlStateReader *self);

/* The state of a thread that is on a core. */
HlState hl_state_reader_read_running (HlStateReader *self, HlId stack);
/* The state of a blocked thread. `otherwise` is returned if the names say nothing. No name says
 * that a lock has a known holder. */
HlState hl_state_reader_read_blocked (HlStateReader *self, HlId stack, HlState otherwise);

/* Gives states to samples that have none, if they include waits: those of blocked threads, or those
 * that OpenMP and MPI spend on a core. */
void hl_builder_infer_states (HlBuilder *builder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlStateReader, hl_state_reader_free)

G_END_DECLS
