/* A version: a project's files as they were at one moment. It lists all of them. Those that fit in
 * its limits can be kept in an HlFileStore; the others are known by their size and date alone. It
 * is immutable, and these calls block. */

#pragma once

#include "run/version/hl-file-store.h"

G_BEGIN_DECLS

/* Files are dated by a coarse clock, which may lag by this much. */
#define HL_FILE_CLOCK_LAG_NS 10000000

typedef enum
{
  HL_VERSION_FILE_PRODUCT = 1 << 0,   /* a build or an interpreter made it */
  HL_VERSION_FILE_PROGRAM = 1 << 1,   /* an executable or a shared library */
  HL_VERSION_FILE_INSTALLED = 1 << 2, /* it lies in a virtual environment or in node_modules */
  HL_VERSION_FILE_SECRET = 1 << 3,    /* such a file is never copied */
  HL_VERSION_FILE_KEPT = 1 << 4,      /* its contents are in the store */
} HlVersionFileTraits;

/* A regular file, a folder or a symbolic link. */
typedef struct
{
  const char *path;   /* absolute, with no link on the way */
  const char *target; /* of a link; otherwise empty */
  guint32 mode;
  guint32 traits;
  gint64 size;
  gint64 modified_ns;
  gint64 changed_ns; /* 0 if it was too fresh for that to show a further change */
  HlContentHash hash;
} HlVersionFile;

typedef struct
{
  GStrv roots;   /* the folders, and lone files, that it holds */
  GArray *files; /* HlVersionFile, by path */
  GStringChunk *names;
} HlVersion;

/* A path in which two versions differ. Either file is NULL if that version lacks it. */
typedef struct
{
  const char *path;
  const HlVersionFile *before;
  const HlVersionFile *after;
} HlVersionChange;

/* Any member may be left out. */
typedef struct
{
  HlFileStore *store;       /* in which to keep the files */
  const HlVersion *earlier; /* of the same store; what has not changed since is not read again */
  const char *program;      /* the real path of a file that is kept before all others */
  gint64 max_listing_us;    /* after which it gives up */
  GCancellable *cancellable;
} HlVersionOptions;

/* Lists the files as they are now. */
HlVersion *
hl_version_take (const char *const *roots, const HlVersionOptions *options, GError **error);
/* Returns a version with no files yet. */
HlVersion *hl_version_new (const char *const *roots);
void hl_version_free (HlVersion *self);

/* The form on disk is this machine's own. Decoding returns NULL for any other. */
GVariant *hl_version_encode (const HlVersion *self);
HlVersion *hl_version_decode (GVariant *encoded);

/* Returns NULL if it has no such file. */
const HlVersionFile *hl_version_find (const HlVersion *self, const char *path);
gboolean hl_version_covers (const HlVersion *self, const char *path);

/* Whether it has a file that a build has made since this time. */
gboolean hl_version_has_new_product (const HlVersion *self, gint64 since_ns);

/* Returns an array of HlVersionChange, by path, for the roots that both have. */
GArray *hl_version_compare (const HlVersion *before, const HlVersion *after);
/* The file that a change is about: the later one, unless it is gone. */
const HlVersionFile *hl_version_change_get_file (const HlVersionChange *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlVersion, hl_version_free)

G_END_DECLS
