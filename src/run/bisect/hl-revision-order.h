/* A comparison of two revisions, or a search between them, whose last proof is kept as two run
 * files. Those lie beside the configuration's history, where they become no run's baseline, until
 * the next order replaces them. */

#pragma once

#include "run/bisect/hl-bisect.h"

G_BEGIN_DECLS

typedef struct
{
  HlRunConfig *config;
  char *revisions[2]; /* the later is NULL for the work tree, which a search takes for HEAD */
  gboolean is_search;
  gboolean is_in_place;

  /* A search writes these atomically. */
  int n_proofs;   /* that have started */
  int n_suspects; /* 0 until they are known */
} HlRevisionOrder;

typedef struct
{
  /* Plain text. With run files, these say what was compared, and otherwise also what came of it. */
  char *headline;
  char *detail; /* it may be empty */

  char *paths[2];       /* both NULL if there are no profiles */
  char *id;             /* of the later run; NULL likewise */
  gboolean blames_seal; /* it may work unsealed */
} HlRevisionAnswer;

/* `revisions` are copied. */
HlRevisionOrder *
hl_revision_order_new (const HlRunConfig *config, const char *const *revisions, gboolean is_search);
void hl_revision_order_free (HlRevisionOrder *self);

/* The most proofs that it holds, and how often each executes a version if it is unsealed. */
guint hl_revision_order_count_proofs (const HlRevisionOrder *self);
guint hl_revision_order_count_executions (const HlRevisionOrder *self);

/* Blocks. Returns NULL after failing the result. */
HlRevisionAnswer *hl_revision_order_carry_out (HlRevisionOrder *self,
                                               const HlRunControls *controls,
                                               HlRunResult *result);
void hl_revision_answer_free (HlRevisionAnswer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRevisionAnswer, hl_revision_answer_free)

G_END_DECLS
