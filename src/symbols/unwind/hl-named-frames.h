/* Frames that a recorder knows by name, such as an interpreter's. Each has an address that no code
 * can have, so that one raw stack can hold them among native frames. Any thread may use the table.
 */

#pragma once

#include "symbols/elf/hl-image.h"

G_BEGIN_DECLS

typedef struct _HlNamedFrames HlNamedFrames;

typedef struct
{
  const char *name;
  const char *file;    /* nullable */
  const char *folder;  /* in which a file with a relative path is sought; nullable */
  HlImageFile *module; /* nullable */
  guint32 line;        /* where it starts, or 0 */
  HlFunctionFlags flags;
} HlNamedFunction;

/* An address is this mark, 28 bits for the function, and 32 for the line. */
#define HL_NAMED_FRAME_MARK (G_GUINT64_CONSTANT (4) << 60)

static inline gboolean
hl_is_named_frame (guint64 address)
{
  return address >> 60 == HL_NAMED_FRAME_MARK >> 60;
}

HlNamedFrames *hl_named_frames_new (void);
void hl_named_frames_free (HlNamedFrames *self);

/* Returns the address of the function's frame without a line. That of a line is this plus the
 * line's number. The function is copied. */
guint64 hl_named_frames_intern (HlNamedFrames *self, const HlNamedFunction *function);
/* What it points to lasts as long as the table. */
HlNamedFunction hl_named_frames_get (HlNamedFrames *self, guint64 address);
/* Returns the frame's location in a profile. It belongs to the thread of `images`. */
HlId hl_named_frames_export (HlNamedFrames *self,
                             guint64 address,
                             HlImageSet *images,
                             HlBuilder *builder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlNamedFrames, hl_named_frames_free)

G_END_DECLS
