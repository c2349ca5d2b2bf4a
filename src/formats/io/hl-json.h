/* Streams JSON to a reader, which names the places it wants. Everything else is skipped.
 *
 * Places are small numbers of the reader's own. Routes lead from one to the next, so
 *
 *   { .from = HL_JSON_TOP, .key = "nodes", .to = NODES },
 *   { .from = NODES, .key = NULL, .to = NODE },
 *   { .from = NODE, .key = "id", .to = ID },
 *
 * visits each id in {"nodes": [{"id": 1}, …]}. Routes may join, and may form cycles.
 */

#pragma once

#include "formats/io/hl-input.h"

G_BEGIN_DECLS

/* The place of the outermost value. The input may hold several, one after another. */
#define HL_JSON_TOP 0
#define HL_JSON_MAX_PLACES 128
/* A route with this key takes the keys that no other route from the same place has. */
#define HL_JSON_OTHER_KEYS "*"

typedef struct
{
  guint from;
  const char *key; /* NULL for the items of an array */
  guint to;
} HlJsonRoute;

typedef enum
{
  HL_JSON_OBJECT, /* its members come next, and then HL_JSON_END at the same place */
  HL_JSON_ARRAY,  /* its items come next, and then HL_JSON_END */
  HL_JSON_END,
  HL_JSON_KEY, /* one of HL_JSON_OTHER_KEYS; its value comes next, at the same place */
  HL_JSON_STRING,
  HL_JSON_NUMBER,
  HL_JSON_TRUE,
  HL_JSON_FALSE,
  HL_JSON_NULL,
} HlJsonKind;

/* A value at a wanted place. It is valid only during the visit. */
typedef struct
{
  guint place;
  HlJsonKind kind;
  guint index;      /* among the values of its array or object */
  guint end;        /* in its block of the input */
  const char *text; /* of a key, string or number, otherwise empty; no NUL ends it */
  gsize length;
} HlJsonValue;

/* Returns NULL to go on, or a translated sentence that says what is wrong with the value. */
typedef const char *(*HlJsonVisit) (const HlJsonValue *value, gpointer data);

/* Where reading failed. */
typedef struct
{
  gboolean is_at_end; /* the input ends there, but for closing brackets after a stray comma */
  guint depth;        /* how many arrays and objects were open */
  gboolean is_cut;    /* no byte is wrong, but more are due */
} HlJsonFailure;

/* Reads to the end of the input. An error is as in "Byte 3: …", and what was visited before it
 * stands. `failure` may be NULL. */
gboolean hl_json_read (HlInput *input,
                       const HlJsonRoute *routes,
                       guint n_routes,
                       HlJsonVisit visit,
                       gpointer data,
                       HlJsonFailure *failure,
                       GError **error);

/* Reads a number, or a string that holds one, as a whole number of 10^-decimals, rounded. Fails if
 * it is none or does not fit. */
gboolean hl_json_get_fixed (const HlJsonValue *value, guint decimals, gint64 *number);
gboolean hl_json_get_double (const HlJsonValue *value, double *number);
gboolean hl_json_is_string (const HlJsonValue *value, const char *text);

/* For scoring: whether the prefix starts as JSON does, and has this key at any depth. */
gboolean hl_json_has_key (const char *prefix, const char *key);

G_END_DECLS
