/* Turns blocks of JSON into the values that routes lead to. It touches nothing else, so it can work
 * on one block while a reader takes in the values of the last. */

#pragma once

#include "formats/io/hl-json.h"

G_BEGIN_DECLS

typedef struct _HlJsonParser HlJsonParser;

typedef struct
{
  GString *bytes;
  guint64 offset; /* in the input */
  gboolean is_last;

  /* What parsing gives. The values point into the block. */
  HlJsonValue *values;
  gsize n_values;
  gsize capacity;
  GStringChunk *texts; /* those that have escapes, or began in an earlier block */
  gssize fault;        /* the index of the first wrong byte, or the length if more is due; or -1 */
  guint depth;         /* how many arrays and objects are open after it */
} HlJsonBlock;

HlJsonBlock hl_json_block_new (void);
void hl_json_block_clear (HlJsonBlock *self);

HlJsonParser *hl_json_parser_new (const HlJsonRoute *routes, guint n_routes);
void hl_json_parser_free (HlJsonParser *self);
void hl_json_parser_parse (HlJsonParser *self, HlJsonBlock *block);

G_END_DECLS
