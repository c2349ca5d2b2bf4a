/* The record of a stored run: its facts, its profiles, and what it keeps of the program.
 *
 * It is filled in once, by the runner or from a file. From when a profile holds it, it is
 * immutable, and any thread may read it. Only hl-record-variant.h knows its form on disk. */

#pragma once

#include "model/record/hl-run-facts.h"

G_BEGIN_DECLS

/* A source file as it was at the run. */
typedef struct
{
  char *path;        /* as the profile has it */
  gboolean is_newer; /* it had changed since its build even then */
  GBytes *text;
} HlStoredSource;

/* The type of HlStoredCode.notes: for each instruction its address, its target's name, and its
 * frames as symbol, file and line. Names count from 1 in `strings`; 0 is none. */
#define HL_STORED_NOTES_TYPE "a(tua(uuu))"

/* The machine code of one symbol. */
typedef struct
{
  char *module;
  guint32 machine; /* as in an ELF header */
  guint64 start;
  GBytes *bytes;
  /* The rest is NULL if the file lacks its notes. */
  char *symbol;
  GStrv strings;   /* the names and files that the notes refer to */
  GVariant *notes; /* they stay packed until the code is shown */
} HlStoredCode;

void hl_stored_code_clear (HlStoredCode *code);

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

typedef struct
{
  char *module;
  HlRemark remark;
} HlStoredRemark;

struct _HlRecord
{
  /* NULL for a sum of runs, or for what a transform or an export took from one. Such a record has
   * the program's sources and code, but stands for no execution. */
  HlRunFacts *facts;

  /* One for each repeat, as hl_profile_encode() packs it. Most are never looked at. */
  GPtrArray *profiles;
  GPtrArray *baseline_profiles; /* from 0.1.0 only */

  /* What it keeps of the program. Copies of a record share the items. */
  gboolean has_snapshot; /* the three lists were made, even if they are empty */
  GPtrArray *sources;    /* HlStoredSource */
  GPtrArray *code;       /* HlStoredCode */
  GPtrArray *remarks;    /* HlStoredRemark */

  /* The hidden and ignored sources, whether or not it has them; NULL if they were never judged. */
  GStrv private_sources;
  GStrv private_values; /* of variables, as they were found in its texts; nullable */

  GVariant *unknown_keys; /* of a later release, kept for writing again; nullable */
};

/* Takes `facts`, which may be NULL. */
HlRecord *hl_record_new (HlRunFacts *facts);
/* The copy may be changed. */
HlRecord *hl_record_copy (const HlRecord *self);
/* A copy with neither facts nor profiles: only what the run keeps of the program. */
HlRecord *hl_record_copy_snapshot (const HlRecord *self);
HlRecord *hl_record_ref (HlRecord *self);
void hl_record_unref (HlRecord *self);

/* Each of these copies its arguments, or takes references of its own. */
void hl_record_add_profile (HlRecord *self, const HlProfile *profile);
void hl_record_add_source (HlRecord *self, const HlStoredSource *source);
void hl_record_add_code (HlRecord *self, const HlStoredCode *code);
void hl_record_add_remark (HlRecord *self, const char *module, const HlRemark *remark);

/* Returns an HlProfile for each repeat. */
GPtrArray *hl_record_unpack_profiles (const HlRecord *self, GError **error);
/* Returns NULL if it lacks the file. `self` may be NULL. */
const HlStoredSource *hl_record_find_source (const HlRecord *self, const char *path);

/* Never NULL: a profile that is no stored run has facts that say nothing. */
const HlRunFacts *hl_profile_get_run_facts (const HlProfile *profile);
gboolean hl_profile_is_stored_run (const HlProfile *profile);
/* Whether it is a run that was attached or had a load command, or a sum that starts with one. */
gboolean hl_profile_is_of_server (const HlProfile *profile);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRecord, hl_record_unref)

G_END_DECLS
