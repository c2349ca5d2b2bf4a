/* How to find the caller of the code at one place, in a form that is quick to apply. For
 * hl-unwinder.c, which keeps and applies the rules. */

#pragma once

#include <elfutils/libdw.h>

#include "symbols/unwind/hl-unwinder.h"

G_BEGIN_DECLS

#define HL_MAX_SAVES 12

typedef struct
{
  guint machine;
  guint fp, sp, ra; /* the numbers of the frame pointer, stack pointer and return address */
  guint n_registers;
  guint64 address_mask; /* the bits of a return address that are the address */
} HlAbi;

typedef enum
{
  HL_RULE_FRAME_POINTER, /* there is no usable call frame information (CFI) */
  HL_RULE_OFFSETS,       /* the canonical frame address (CFA) and the saves lie at fixed offsets */
  HL_RULE_EXPRESSIONS,   /* DWARF expressions must be evaluated */
  HL_RULE_SIGNAL_RETURN, /* the stack holds the registers that the kernel saved for a signal */
  HL_RULE_STACK_SWITCH,  /* the frame pointer leads back to the stack that the function came from */
  HL_RULE_GO_INTRUSION,  /* as HL_RULE_OFFSETS, for a call that Go has faked on AArch64 */
  HL_RULE_OUTERMOST,     /* the function has no caller */
} HlRuleKind;

/* What the next address is, if it is found as a return address. */
typedef enum
{
  HL_RETURN_AFTER_CALL,
  HL_RETURN_FROM_SIGNAL, /* the kernel put it under a signal handler */
  HL_RETURN_FROM_FIBER,  /* no call left it, so it was put at the bottom of a new stack */
} HlReturnKind;

typedef struct
{
  const HlImage *image;
  guint64 place;
  Dwarf_Frame *frame; /* for HL_RULE_EXPRESSIONS; freed with free() */
  gint32 cfa_offset;
  guint8 kind;        /* an HlRuleKind */
  guint8 return_kind; /* an HlReturnKind */
  guint8 cfa_register;
  guint8 interrupts;  /* the caller was stopped by a signal, and is not in a call */
  guint8 is_calling;  /* the place is the last byte of a call, not the start of an instruction */
  guint8 is_inferred; /* from the instructions, so its result must be checked */
  guint8 follows_no_call; /* the next address cannot be a return address; only on x86-64 */
  guint8 n_saves;
  guint8 saved_registers[HL_MAX_SAVES];
  gint16 saved_offsets[HL_MAX_SAVES]; /* from the CFA */
} HlRule;

/* Fills in a rule that is all zeros but for its image, place and `is_calling`. `eh_frame` is the
 * binary's, or NULL. */
void hl_rule_compile (HlRule *self,
                      const HlAbi *abi,
                      HlBinary *binary,
                      Dwarf_CFI *eh_frame,
                      guint64 address);

G_END_DECLS
