/* Turns the events of a recording's chunks into the profile's samples. */

#pragma once

#include "formats/hl-format.h"
#include "formats/jfr/hl-jfr-chunk.h"

G_BEGIN_DECLS

typedef struct _HlJfrEvents HlJfrEvents;

HlJfrEvents *hl_jfr_events_new (HlLoadContext *context);
void hl_jfr_events_free (HlJfrEvents *self);

void hl_jfr_events_add_chunk (HlJfrEvents *self, HlJfrChunk *chunk);
/* Chooses the default metric, and notes what the samples lack. */
void hl_jfr_events_finish (HlJfrEvents *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlJfrEvents, hl_jfr_events_free)

G_END_DECLS
