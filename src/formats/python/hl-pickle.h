/* Reads the plain data in one of Python's pickles, of protocols 2 to 5. Nothing is imported or
 * called: an object is only its state, and a pickle that calls a function is refused.
 */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  HL_PICKLE_OTHER, /* None, or a class */
  HL_PICKLE_INTEGER,
  HL_PICKLE_FLOAT,
  HL_PICKLE_STRING,
  HL_PICKLE_SEQUENCE,
  HL_PICKLE_DICT, /* its items are keys and values by turns */
} HlPickleKind;

/* Values may be shared, and may hold themselves. */
typedef struct
{
  HlPickleKind kind;
  union
  {
    gint64 integer;
    double real;
    char *string;
    GPtrArray *items;
  };
} HlPickleValue;

/* Returns an array that owns every value, and sets `root` to the one that was pickled. */
GPtrArray *hl_pickle_read (gconstpointer data, gsize length, HlPickleValue **root, GError **error);

G_END_DECLS
