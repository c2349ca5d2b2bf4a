/* One version of a file that a live process has mapped. It is held from then on, so it keeps its
 * names whatever becomes of its path. Any thread may use it. */

#pragma once

#include <sys/stat.h>

#include "symbols/elf/hl-binary.h"

G_BEGIN_DECLS

typedef enum
{
  HL_IMAGE_FILE_INSTALLED, /* a package's, which an update replaces but does not overwrite */
  HL_IMAGE_FILE_WRITABLE,  /* any other */
  HL_IMAGE_FILE_REBUILT,   /* put together from the memory of the process */
  HL_IMAGE_FILE_JIT_MAP,   /* a map for perf, of which the folder is held: it may not exist yet */
} HlImageFileKind;

/* Other files only read it. */
typedef struct
{
  HlImageFileKind kind;
  char *path; /* as the process knows it */
  char *root; /* where the process's own "/" is seen, if the file is only there; or NULL */
  struct stat info;
  gint64 built_us; /* at the latest */

  /* hl_image_file_load() sets these. Both are the file, or NULL, and each serves one thread. */
  HlBinary *code;
  HlBinary *names;

  GMutex lock;
  int fd;
  guint32 fingerprint;
} HlImageFile;

/* Takes `fd`, which is -1 for a file that was not found. `root` may be NULL. */
HlImageFile *hl_image_file_new (HlImageFileKind kind, const char *path, const char *root, int fd);
HlImageFile *hl_image_file_ref (HlImageFile *self);
void hl_image_file_unref (HlImageFile *self);

/* Opens the binaries, once, and closes the descriptor. */
void hl_image_file_load (HlImageFile *self);
/* For a loaded file: whether it has not been overwritten. One that is small is safe from that. */
gboolean hl_image_file_is_intact (const HlImageFile *self);
/* For a loaded file: whether this process finds the same build at its path. */
gboolean hl_image_file_is_at_path (const HlImageFile *self);
/* Returns a path of a JIT compiler's map that works for as long as it is held. */
char *hl_image_file_locate_jit_map (const HlImageFile *self);

/* Whether two results of stat() are of one file, unchanged. */
gboolean hl_stat_is_same_version (const struct stat *a, const struct stat *b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlImageFile, hl_image_file_unref)

G_END_DECLS
