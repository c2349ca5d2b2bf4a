/* What a compiler said of the loops that it optimised. Remarks are kept in a GPtrArray. */

#pragma once

#include "analysis/code/hl-loops.h"

G_BEGIN_DECLS

/* The type of a stored run's "remarks". */
#define HL_REMARKS_TYPE "a(sssuus)"

/* Stored runs keep these numbers. */
typedef enum
{
  HL_REMARK_DONE,           /* vectorised, unrolled, interchanged and so on */
  HL_REMARK_NOT_VECTORIZED, /* with the reason, if the compiler gave one */
  HL_REMARK_NOTE,
} HlRemarkKind;

typedef struct
{
  char *symbol; /* of the function that was being compiled */
  char *file;   /* as the compiler was given it */
  guint32 line;
  HlRemarkKind kind;
  char *text; /* in the compiler's words */
} HlRemark;

GPtrArray *hl_remarks_new (void);
/* Copies the strings, and puts the text on one line. */
void hl_remarks_add (GPtrArray *remarks, const HlRemark *remark);

/* Adds them to a list of HL_REMARKS_TYPE. */
void hl_remarks_store (const GPtrArray *remarks, const char *module, GVariantBuilder *list);
/* Returns those that the stored run, if it is one, keeps for the code of a listing. */
GPtrArray *hl_remarks_restore (const HlListing *listing);

gboolean hl_remark_is_of_code (const HlRemark *remark, const HlMachineCode *code);
/* Returns those on the loop of the source from which `loop` was compiled, each once. They still
 * belong to `remarks`. */
GPtrArray *hl_remarks_select (const GPtrArray *remarks, const HlLoops *loops, const HlLoop *loop);

G_END_DECLS
