/* A jitdump: the file in which a JIT compiler lists each piece of code that it makes, with its
 * name, its lines and the time. Linux describes it in tools/perf/Documentation. It is untrusted,
 * and may still be growing.
 *
 * Any thread may hold a reference, but only one may use the rest. */

#pragma once

#include "base/hl-id.h"

G_BEGIN_DECLS

/* Stands for a time that is not on the dump's clock, which is the monotonic one. */
#define HL_JIT_NO_TIME 0

typedef struct _HlJitDump HlJitDump;

/* Where the code from `offset` on comes from. */
typedef struct
{
  guint64 offset;
  guint32 line, column; /* 0 if unknown */
  HlId file;            /* a string of the dump; HL_NONE in V8's */
} HlJitLine;

typedef struct
{
  guint64 address;
  guint64 time_ns; /* from which it is there */
  guint32 size;
  HlId name; /* a string of the dump */
  guint32 first_line, n_lines;
} HlJitCode;

/* What has been read so far. It is valid until the next update. */
typedef struct
{
  gboolean is_from_v8;
  gboolean is_damaged; /* reading has ended at a record that makes no sense */
  const HlJitCode *codes;
  guint n_codes;
  const HlJitLine *lines; /* those of each code are in order of their offsets */
  const char *const *strings;
} HlJitContents;

/* Returns the pid in the name of a mapping, if that is "jit-PID.dump"; otherwise 0. */
int hl_jit_dump_parse_path (const char *path);

/* Takes `fd`. The dump is empty until it is updated. */
HlJitDump *hl_jit_dump_new (int fd);
HlJitDump *hl_jit_dump_ref (HlJitDump *self);
void hl_jit_dump_unref (HlJitDump *self);

/* Reads what has been added to the file. */
void hl_jit_dump_update (HlJitDump *self);
/* Reads the file to its end, and closes it, which frees one that lies in memory. */
void hl_jit_dump_finish (HlJitDump *self);
/* Whether another holds a reference too. */
gboolean hl_jit_dump_is_shared (HlJitDump *self);

HlJitContents hl_jit_dump_get_contents (const HlJitDump *self);
/* Returns the code that was at an address at a time, or HL_NONE. Without a time, it is found only
 * if no other code was ever there. */
HlId hl_jit_dump_find (HlJitDump *self, guint64 address, guint64 time_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlJitDump, hl_jit_dump_unref)

G_END_DECLS
