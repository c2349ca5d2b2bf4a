/* Decodes x86-64 and AArch64 with Capstone. Any thread may call it. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  HL_FLOW_NEXT,
  HL_FLOW_CALL,
  HL_FLOW_BRANCH, /* to its target, or on to the next */
  HL_FLOW_JUMP,
  HL_FLOW_END, /* a return or a trap */
} HlFlow;

typedef enum
{
  HL_WORK_INTEGER,
  HL_WORK_FLOAT,  /* arithmetic on one number */
  HL_WORK_VECTOR, /* arithmetic on several */
  HL_WORK_MOVE,   /* copies, shuffles, and the bit masks that scalar code applies to vectors too */
  HL_WORK_BRANCH,
  HL_WORK_CALL,
  HL_WORK_PADDING,
  HL_WORK_UNKNOWN, /* bytes that Capstone cannot decode */
  HL_N_WORKS,
} HlWork;

typedef struct
{
  guint64 address;
  guint64 target; /* of a direct jump or call; otherwise 0 */
  const char *mnemonic;
  const char *operands; /* in AT&T's order on x86-64 */
  HlFlow flow;
  HlWork work;
  guint16 vector_bits; /* 0 unless it handles several values at once */
  guint8 size;
  guint8 loads : 1;
  guint8 stores : 1;
  guint8 divides : 1; /* or takes a square root */
} HlInstruction;

/* Returns an array of HlInstruction, with their texts in `strings`. `machine` is EM_X86_64 or
 * EM_AARCH64. */
GArray *hl_disassemble (guint machine,
                        guint64 address,
                        GBytes *code,
                        GStringChunk *strings,
                        GError **error);

G_END_DECLS
