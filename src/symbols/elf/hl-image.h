/* Images are the modules that processes had mapped: files, the vDSO, the kernel, and code made at
 * run time. A set holds each of them once, and finds its binary when that is first needed.
 *
 * A set belongs to one thread at a time.
 */

#pragma once

#include <gio/gio.h>

#include "symbols/elf/hl-binary.h"
#include "symbols/elf/hl-image-file.h"
#include "symbols/elf/hl-symbol-list.h"

G_BEGIN_DECLS

typedef struct _HlImageSet HlImageSet;

/* Where to look for binaries, beside each image's own path and perf's cache. All zeros suits live
 * processes. */
typedef struct
{
  const char *executable;      /* nullable */
  const char *const *binaries; /* files, folders and sysroots; nullable */
  const char *folder;          /* of the profile; nullable */
  gint64 recorded_us;          /* if above 0, a newer file is used only if its build id fits */
  gboolean uses_debuginfod;
  GCancellable *cancellable;
} HlImageSearch;

typedef enum
{
  HL_IMAGE_FILE,
  HL_IMAGE_VDSO,
  HL_IMAGE_KERNEL,
  HL_IMAGE_GENERATED,
  HL_IMAGE_UNMAPPED, /* stands for every address that no mapping holds */
} HlImageKind;

/* A place in an image is an offset into its file; for the kernel and generated code, an address. */
typedef struct
{
  HlImageSet *set;
  guint index; /* in the set, counting from 0 */
  HlImageKind kind;
  char *path;
  char *build_id;    /* nullable */
  HlImageFile *file; /* if set, it owns the binaries, and no others are sought */

  /* hl_image_open() sets the rest. */
  gboolean is_open;
  gboolean is_mismatched;  /* a file of another build is at its path */
  gboolean is_unverified;  /* nothing says that the binary is the recorded one */
  gboolean is_overwritten; /* what was looked up in it is void; see hl_image_verify() */
  guint64 kernel_shift;    /* from a recorded address to one of vmlinux */
  /* The same file twice, or NULL: one thread can unwind while another looks up names. */
  HlBinary *code;
  HlBinary *names;
  HlSymbolList *list; /* in place of a binary; nullable */
} HlImage;

/* What `search` points to must outlive the set. */
HlImageSet *hl_image_set_new (const HlImageSearch *search);
void hl_image_set_free (HlImageSet *self);

/* Each passes on what a recording states, and must be called before any image is opened. The
 * release is that of the kernel that ran, or NULL if unknown; until it is set, it is this
 * machine's. */
void hl_image_set_note_release (HlImageSet *self, const char *release);
void hl_image_set_note_build_id (HlImageSet *self, const char *path, const char *build_id);
void hl_image_set_note_kernel_anchor (HlImageSet *self, const char *symbol, guint64 address);

/* `path` is as the kernel names a mapping of process `pid`. `build_id` may be NULL. */
HlImage *hl_image_set_intern (HlImageSet *self, const char *path, const char *build_id, gint64 pid);
HlImage *hl_image_set_intern_file (HlImageSet *self, HlImageFile *file);
HlImage *hl_image_set_get_kernel (HlImageSet *self);
HlImage *hl_image_set_get_unmapped (HlImageSet *self);

/* Returns where a JIT compiler's map or dump is now, which was at `path` when it was written. */
char *hl_image_set_locate_jit_file (const HlImageSet *self, const char *path);

/* Looks for the binary, once. One whose build id differs is never used. */
void hl_image_open (HlImage *self);
/* Drops the binary if its file has been overwritten since it was opened. No other thread may be
 * using the image. */
void hl_image_verify (HlImage *self);
/* Turns a place into an address of the binary. Returns FALSE if there is no such address. */
gboolean hl_image_find_address (const HlImage *self, guint64 place, guint64 *address);

/* Adds the image to a profile as a module. Returns HL_NONE for that of unmapped addresses. */
HlId hl_image_intern_module (const HlImage *self, HlBuilder *builder);
/* Adds notes that say which of `images`, all open, have no names, and why. */
void hl_image_set_add_notes (HlImageSet *self, const GPtrArray *images, HlBuilder *builder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlImageSet, hl_image_set_free)

G_END_DECLS
