/* For the files hl-words-SUBJECT.c. Each has the sentences for what the detectors in
 * analysis/findings/hl-findings-SUBJECT.c find, and ends with its table of wordings. */

#pragma once

#include <glib/gi18n.h>

#include "analysis/query/hl-name-parts.h"
#include "present/findings/hl-finding-words.h"
#include "present/hl-present.h"

G_BEGIN_DECLS

/* A finding that is to be put into words, with the phrases that most sentences need. */
typedef struct
{
  const HlFinding *finding;
  const HlCallGraph *graph;
  const HlProfile *profile; /* the graph's */
  const char *share;        /* the finding's, as in "24%" */
  const char *place;        /* the finding's, as in "print_board, life.c:88"; NULL for nowhere */
} HlPhrases;

/* How one type of finding is written. A row of zeros ends a table. */
typedef struct
{
  HlFindingType type;
  const char *kind; /* its name in JSON, which never changes; docs/reading.md lists them */
  /* In place of `kind`, where that depends on the finding's facts. */
  const char *(*get_kind) (const HlFinding *finding);
  /* Sets the title, the advice, and the evidence if there is any. */
  void (*write) (const HlPhrases *phrases, HlFindingWords *words);
} HlWording;

/* The tables of the subjects. A new one also needs a row in hl-finding-words.c. */
extern const HlWording hl_cache_wordings[];
extern const HlWording hl_calls_wordings[];
extern const HlWording hl_caveats_wordings[];
extern const HlWording hl_coverage_wordings[];
extern const HlWording hl_hot_wordings[];
extern const HlWording hl_imbalance_wordings[];
extern const HlWording hl_library_wordings[];
extern const HlWording hl_parallel_wordings[];
extern const HlWording hl_python_wordings[];
extern const HlWording hl_python_waits_wordings[];
extern const HlWording hl_r_wordings[];
extern const HlWording hl_server_wordings[];
extern const HlWording hl_vectors_wordings[];
extern const HlWording hl_workers_wordings[];

/* As in "24%" or "3.5%": rounder than a share in a table. */
char *hl_phrase_share (double share);

/* Sentences that two subjects share. */

/* From hl-words-hot.c. */
const char *hl_get_repeated_call_advice (void);
/* From hl-words-library.c. */
const char *hl_get_library_advice (HlLibraryPurpose purpose);
/* These two are for any finding that has HlLibraryFacts. `activity` completes "27% goes to". */
char *hl_title_library_cost (const HlPhrases *phrases, const char *activity);
/* Returns NULL if no function of the library is known. */
char *hl_describe_entries (const HlPhrases *phrases);
/* From hl-words-workers.c. Says that the finding's place has the longest waits; NULL for nowhere.
 */
char *hl_describe_longest_waits (const HlPhrases *phrases);

G_END_DECLS
