/* Has a stopped thread make system calls of the sampler's choosing, and then go on with the program
 * by itself. It needs nothing more from the tracer, which may die at any moment.
 *
 * The injection lies below the thread's stack pointer, where a coroutine has little room: keep it
 * to a few hundred bytes.
 *
 * The thread must be at the edge of a system call of its own, or at its very start. An injection is
 * built as a stack is: first the data, then the ending, and then the calls, from last to first.
 */

#pragma once

#include <limits.h>

#include "sampler/hl-tracee.h"

G_BEGIN_DECLS

/* Where the program goes on. */
typedef struct
{
  guint64 pc;
  guint64 value;        /* of the register for a system call's result */
  gboolean adds_result; /* that of the last injected call is added to the value */
} HlLanding;

/* The landing for each kind of result of the last call. */
typedef struct
{
  HlLanding failed, zero, positive;
} HlEnding;

typedef struct
{
  HlRegisters registers;
  guint64 top, bottom; /* the addresses on the thread's stack between which it will lie */
  guint n_calls;
  guint8 bytes[PATH_MAX + 1024]; /* filled from the end */
} HlInjection;

/* The landing that `registers` stand for, as they are. */
HlLanding hl_landing_at (const HlRegisters *registers);

/* The program gets back `registers`, but for the two that a landing sets. */
void hl_injection_init (HlInjection *self, const HlRegisters *registers);
/* Returns the address that the data will have. */
guint64 hl_injection_push_data (HlInjection *self, gconstpointer data, gsize size);
/* With a NULL `ending`, the program goes on just as the registers say. */
void hl_injection_push_ending (HlInjection *self, const HlEnding *ending);
/* Returns the address of the call's first argument, which an earlier call may fill in. */
guint64 hl_injection_push_call (HlInjection *self, const HlSyscall *call);
/* Pushes a call whose result, as an int, goes to an address in the data. It is not the last call.
 */
void hl_injection_push_query (HlInjection *self, const HlSyscall *call, guint64 result_address);
/* The calls are made when the thread is resumed. On failure, it is left as it was. */
gboolean hl_injection_start (HlInjection *self, HlTracee *thread);

/* Whether an address is in the code that makes the calls. */
gboolean hl_injection_holds (const HlProcess *process, guint64 address);

G_END_DECLS
