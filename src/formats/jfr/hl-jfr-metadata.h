/* The types of one chunk. A file describes all of its events and constants itself, and their fields
 * and numbers differ from one writer to the next. */

#pragma once

#include "formats/jfr/hl-jfr-wire.h"

G_BEGIN_DECLS

typedef enum
{
  HL_JFR_OBJECT, /* its fields, one after the other */
  HL_JFR_INTEGER,
  HL_JFR_REAL,
  HL_JFR_STRING,
} HlJfrKind;

typedef struct _HlJfrType HlJfrType;

typedef struct
{
  const char *name;
  guint64 type_id;
  const HlJfrType *type; /* NULL if the file does not describe it */
  gboolean is_constant;  /* it holds the key of a constant of that type */
  gboolean is_array;
  gint64 unit_ns; /* of a length of time; 0 if that is in ticks of the chunk's clock */
} HlJfrField;

struct _HlJfrType
{
  guint64 id;
  guint index; /* among the chunk's types */
  const char *name;
  HlJfrKind kind;
  gsize size;     /* of a number, in its plain form */
  GArray *fields; /* of HlJfrField */
};

typedef struct
{
  GPtrArray *types;
  GHashTable *by_id;
  GPtrArray *strings; /* which own the names */
} HlJfrMetadata;

/* `cursor` is after the size and type of a metadata record. Returns NULL if that is damaged. */
HlJfrMetadata *hl_jfr_metadata_read (HlJfrCursor cursor);
void hl_jfr_metadata_free (HlJfrMetadata *self);

/* These return NULL if there is no such type. */
const HlJfrType *hl_jfr_metadata_get_type (const HlJfrMetadata *self, guint64 id);
const HlJfrType *hl_jfr_metadata_find_type (const HlJfrMetadata *self, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlJfrMetadata, hl_jfr_metadata_free)

G_END_DECLS
