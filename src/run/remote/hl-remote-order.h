/* What the helper on a host is to do: one run, or one proof. It is sent there, and kept in the
 * job's folder. */

#pragma once

#include "run/prove/hl-proof.h"

G_BEGIN_DECLS

/* What the user's own streams are, so that the program can be given the like. */
typedef struct
{
  gboolean has_input;
  gboolean is_input_terminal;
  guint n_columns;       /* of the terminal that takes the output; 0 if that is none */
  gboolean joins_errors; /* they go where the output does */
} HlRemoteStreams;

/* As HlProofSide. No text is NULL; an empty one is not set. */
typedef struct
{
  HlRunConfig *config; /* as the user's machine has it; of a run, with its later rules */
  char *folder;        /* the run's folder on that machine, absolute */
  char *history;       /* names the configuration's history there */
  char *run_id;
  char *revision;
} HlOrderSide;

typedef struct
{
  char *id;   /* a UUID, which names the job */
  char *home; /* on the user's machine */
  gboolean is_proof;
  HlOrderSide sides[2]; /* a run has only the later one */
  HlRemoteStreams streams;
  gboolean is_watched; /* somebody shows its progress */

  /* Of a run. */
  char *pinned_id; /* the run that the user has pinned; may be empty */

  /* Of a proof, as in HlProofRequest. */
  gboolean is_in_place;
  HlTurnLimits limits;
  HlProfiling profiling;
} HlRemoteOrder;

/* These are made on the user's machine, and block briefly. */
HlRemoteOrder *hl_remote_order_new_for_run (const HlRunConfig *config,
                                            const HlRunControls *controls);
HlRemoteOrder *hl_remote_order_new_for_proof (const HlProofRequest *request,
                                              const HlRunControls *controls);
void hl_remote_order_free (HlRemoteOrder *self);

/* Returns a floating value. */
GVariant *hl_remote_order_encode (const HlRemoteOrder *self);
/* Returns NULL if the bytes are no order. */
HlRemoteOrder *hl_remote_order_decode (GBytes *bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRemoteOrder, hl_remote_order_free)

G_END_DECLS
