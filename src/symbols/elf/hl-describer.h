/* Looks up the frames of places in images on worker threads, while more places are gathered.
 * Its calls belong to the thread that owns the images.
 */

#pragma once

#include "symbols/elf/hl-debug-info.h"
#include "symbols/elf/hl-image.h"

G_BEGIN_DECLS

typedef struct _HlDescriber HlDescriber;

typedef struct
{
  const HlFrame *frames; /* outermost first */
  guint n_frames;        /* at least 1 */
  guint64 address;       /* in the binary; 0 without one */
} HlDescription;

HlDescriber *hl_describer_new (void);
/* A describer must be freed before the set of images that it has served. */
void hl_describer_free (HlDescriber *self);

/* Opens the image, and queues a place in it. Returns a ticket by which to get the description: the
 * number of places of that image that were added before. */
guint hl_describer_add (HlDescriber *self, HlImage *image, guint64 place);

/* Waits until all places are described. No worker then uses any image until a place is added. */
void hl_describer_wait (HlDescriber *self);
/* May be called only after hl_describer_wait(), and before another place is added. */
HlDescription hl_describer_get (HlDescriber *self, const HlImage *image, guint ticket);

G_END_DECLS
