/* A record as the two GVariant dictionaries of a run file, whose keys docs/run-files.md lists.
 *
 * A dictionary may be of anyone's making: a key that is missing or of another type is unknown. The
 * dictionaries that are returned are not floating. */

#pragma once

#include "model/record/hl-record.h"

G_BEGIN_DECLS

GVariant *hl_run_facts_encode (const HlRunFacts *self);
HlRunFacts *hl_run_facts_decode (GVariant *dictionary);

/* The data is all of a record but its facts. */
GVariant *hl_record_encode_data (const HlRecord *self);
/* Fails only if a list is past all reason long. */
HlRecord *hl_record_decode (GVariant *facts, GVariant *data, GError **error);

G_END_DECLS
