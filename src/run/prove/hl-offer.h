/* The proof that could settle the verdict between two runs of a history, and how long it would
 * take. This blocks briefly. */

#pragma once

#include "analysis/compare/hl-evidence.h"

G_BEGIN_DECLS

/* Unsealed executions may have effects, so the user is told of a small number. */
#define HL_MAX_UNSEALED_PAIRS 20

typedef enum
{
  HL_OFFER_NONE,
  HL_OFFER_PROOF,
  HL_OFFER_LONGER_PROOF, /* the last was lost in noise */
} HlOfferKind;

typedef struct
{
  HlOfferKind kind;
  gboolean is_in_place;  /* it cannot be sealed, and so needs the user's consent */
  gboolean is_automatic; /* it is sealed and short, so that it may follow the run unasked */
  gint64 time_ns;        /* the most that it takes */
  guint max_pairs;       /* 0 for as many as fit in that */
} HlOffer;

/* Each side is a run's facts, and the path of its file, which may be NULL. */
HlOffer hl_offer_find (const HlJudgement *judgement,
                       const HlRunFacts *before,
                       const char *before_path,
                       const HlRunFacts *after,
                       const char *after_path);

/* The time of a longer proof than the one that a run has had, and the share by which the versions
 * would have to differ for that to tell. */
gint64 hl_offer_find_longer_time (const HlRunFacts *after);
double hl_offer_find_visible_change (const HlJudgement *judgement, const HlRunFacts *after);

G_END_DECLS
