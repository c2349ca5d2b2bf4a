/* A stack as the addresses of a process, before they have names. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define HL_MAX_STACK_DEPTH 8192

typedef enum
{
  HL_STACK_COMPLETE,
  HL_STACK_BROKEN,
  /* Broken, but it would go on if the registers that were left unknown were given. */
  HL_STACK_NEEDS_REGISTERS,
  /* A chain of frame pointers ended, which it does anywhere in code built without them. The name
   * of its outermost function decides whether it is complete. */
  HL_STACK_CHAIN_ENDED,
} HlStackEnd;

typedef struct
{
  guint depth;
  guint kernel_depth; /* how many of the innermost addresses are the kernel's */
  HlStackEnd end;
  guint64 time_ns; /* when it was taken, on the monotonic clock; 0 if that is not known */
  /* Innermost first. A caller's is its return address less 1, which lies within the call. */
  guint64 addresses[HL_MAX_STACK_DEPTH];
} HlRawStack;

/* Adds a caller. Returns FALSE if the stack is full. */
static inline gboolean
hl_raw_stack_push (HlRawStack *self, guint64 address)
{
  if (self->depth == HL_MAX_STACK_DEPTH)
    return FALSE;
  self->addresses[self->depth++] = address;
  return TRUE;
}

G_END_DECLS
