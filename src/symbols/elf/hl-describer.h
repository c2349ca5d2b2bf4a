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
/* Call it before the set of images is freed. */
void hl_describer_free (HlDescriber *self);

/* Opens the image. Returns a ticket for the place, which is counted within that image. */
guint hl_describer_add (HlDescriber *self, HlImage *image, guint64 place);

/* From when this returns until the next place is added, no worker uses any image. */
void hl_describer_wait (HlDescriber *self);
/* Only in that time. */
HlDescription hl_describer_get (HlDescriber *self, const HlImage *image, guint ticket);

G_END_DECLS
