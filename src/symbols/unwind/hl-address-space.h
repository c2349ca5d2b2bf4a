/* The code that one process has mapped at one moment. */

#pragma once

#include "symbols/elf/hl-image.h"
#include "symbols/jit/hl-jit-dump.h"

G_BEGIN_DECLS

typedef struct _HlAddressSpace HlAddressSpace;

/* The set must outlive the space. */
HlAddressSpace *hl_address_space_new (HlImageSet *images, gint64 pid);
void hl_address_space_free (HlAddressSpace *self);

/* Replaces all mappings with the parent's, as fork() does. */
void hl_address_space_copy_from (HlAddressSpace *self, const HlAddressSpace *parent);
/* Removes all mappings, as exec() does. */
void hl_address_space_clear (HlAddressSpace *self);

/* Adds a mapping, in place of whatever was mapped at those addresses. `build_id` may be NULL. */
void hl_address_space_map (HlAddressSpace *self,
                           guint64 start,
                           guint64 length,
                           guint64 file_offset,
                           const char *path,
                           const char *build_id);
/* The same, for an image of the space's set. */
void hl_address_space_map_image (HlAddressSpace *self,
                                 guint64 start,
                                 guint64 length,
                                 guint64 file_offset,
                                 HlImage *image);

/* The dump, which may be NULL, describes the code that the process has generated. */
void hl_address_space_set_jit_dump (HlAddressSpace *self, HlJitDump *dump);
HlJitDump *hl_address_space_get_jit_dump (const HlAddressSpace *self);

/* Returns the image that holds an address, and the place in it; or NULL. */
HlImage *hl_address_space_find (HlAddressSpace *self, guint64 address, guint64 *place);
/* Returns the other address at which the same place of a file is mapped, or 0. */
guint64 hl_address_space_find_alias (HlAddressSpace *self, guint64 address);
/* Two spaces, or one at two times, have the same version only if they have the same mappings. */
guint hl_address_space_get_version (const HlAddressSpace *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlAddressSpace, hl_address_space_free)

G_END_DECLS
