/* Reads what the marshal module of Python 2 or 3 writes, a value at a time. After a failure, every
 * call fails.
 */

#pragma once

#include "base/hl-cursor.h"
#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef struct
{
  HlCursor cursor;
  const guint8 *start;
  gsize n_seen;     /* the bytes up to and with the type of the furthest value */
  GArray *shared;   /* the values that later ones may refer to */
  GArray *interned; /* the strings that later ones may refer to, in Python 2 */
} HlMarshal;

typedef enum
{
  HL_MARSHAL_FAILED,
  HL_MARSHAL_NUMBER,
  HL_MARSHAL_STRING,
  HL_MARSHAL_TUPLE, /* its items come next; after them, call hl_marshal_end_tuple() */
  HL_MARSHAL_DICT,  /* keys and values come next, up to HL_MARSHAL_END */
  HL_MARSHAL_END,
  HL_MARSHAL_CODE, /* it has been skipped */
} HlMarshalKind;

typedef struct
{
  double number;
  const char *text;     /* no NUL ends it */
  guint32 length;       /* of a string or tuple */
  guint32 share;        /* its number among the shared values, from 1; or 0 */
  const guint8 *resume; /* where to go on after a tuple that was referred to */
} HlMarshalValue;

/* The data is less than 4 GiB, and outlives the reader. */
HlMarshal hl_marshal_new (gconstpointer data, gsize length);
void hl_marshal_clear (HlMarshal *self);

/* Reads the next value. Fails at a type that has no HlMarshalKind, and at a reference to a
 * dictionary. */
HlMarshalKind hl_marshal_read (HlMarshal *self, HlMarshalValue *value);
void hl_marshal_end_tuple (HlMarshal *self, const HlMarshalValue *tuple);

/* Remembers the id that the caller made of a value, so that references to it need not be followed.
 */
void hl_marshal_set_cached_id (HlMarshal *self, const HlMarshalValue *value, HlId cached_id);
/* If a reference to a value with a cached id is next, reads it and returns that id. Otherwise reads
 * nothing, and returns HL_NONE. */
HlId hl_marshal_read_cached_id (HlMarshal *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlMarshal, hl_marshal_clear)

G_END_DECLS
