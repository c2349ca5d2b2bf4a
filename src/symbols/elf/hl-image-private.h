/* The set of images, for hl-image.c, which keeps it, and hl-image-search.c, which finds the
 * binaries. */

#pragma once

#include "symbols/elf/hl-image.h"

G_BEGIN_DECLS

struct _HlImageSet
{
  HlImageSearch search;
  GPtrArray *images;
  GHashTable *index;     /* from build id and path to the image */
  GHashTable *build_ids; /* by path */
  HlImage *kernel;
  HlImage *unmapped;

  gboolean is_local;   /* the recording was made on the kernel that runs here */
  char *kernel_anchor; /* a symbol of the kernel whose address the recording states; nullable */
  guint64 kernel_anchor_address;
};

G_END_DECLS
