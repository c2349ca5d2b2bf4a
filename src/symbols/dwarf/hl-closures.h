/* Names C++'s lambdas and Rust's closures so that each stands apart. */

#pragma once

#include "symbols/dwarf/hl-dwarf.h"

G_BEGIN_DECLS

typedef struct _HlClosures HlClosures;

typedef struct
{
  const char *name;    /* NULL if the function's symbol serves */
  Dwarf_Die place;     /* the entry that has its file and line */
  guint64 distinction; /* differs from that of any namesake in its file */
} HlClosure;

/* Names are put in `strings`. */
HlClosures *hl_closures_new (GStringChunk *strings);
void hl_closures_free (HlClosures *self);

/* `function` is the entry of a function or of an inlined call. Returns NULL if it is no closure. */
const HlClosure *hl_closures_find (HlClosures *self, Dwarf_Die *function);

G_END_DECLS
