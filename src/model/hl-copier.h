/* Carries rows of a profile over into a builder, each when it is first asked for. */

#pragma once

#include "model/hl-builder.h"

G_BEGIN_DECLS

typedef struct _HlCopier HlCopier;

/* Copies the metrics and the facts about the whole, but not the notes. Threads are marked as of
 * `part`, unless that is HL_NONE, and `shift_ns` is added to every time. */
HlCopier *
hl_copier_new (HlBuilder *builder, const HlProfile *profile, guint32 part, gint64 shift_ns);
void hl_copier_free (HlCopier *self);

void hl_copier_copy_notes (HlCopier *self);

/* Each takes an id of the profile and returns one of the builder. HL_NONE stays so. */
HlId hl_copier_copy_module (HlCopier *self, HlId module);
HlId hl_copier_copy_file (HlCopier *self, HlId file);
HlId hl_copier_copy_function (HlCopier *self, HlId function);
HlId hl_copier_copy_location (HlCopier *self, HlId location);

/* Returns the builder's stack for each of the profile's. */
HlId *hl_copier_copy_stacks (HlCopier *self);
/* Copies the samples and waits. `stacks` gives the builder's stack for each of the profile's, or
 * HL_NONE to leave its samples out. It stops early if the builder's cancellable is cancelled. */
void hl_copier_copy_samples (HlCopier *self, const HlId *stacks);
/* Gives one of the builder's samples the state and the holder of one of the profile's. */
void hl_copier_copy_state (HlCopier *self, HlId sample, HlId to, const HlId *stacks);
/* Adds the costs of one of the profile's arcs to one of the builder's. */
void hl_copier_copy_arc_values (HlCopier *self, HlId arc, HlId to);
/* Adds the calls and totals that the profile states for a function to one of the builder's. */
void hl_copier_copy_stated (HlCopier *self, HlId function, HlId to);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlCopier, hl_copier_free)

G_END_DECLS
