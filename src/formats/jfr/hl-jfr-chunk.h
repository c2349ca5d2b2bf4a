/* One chunk of a recording: a header, and then records. A record is metadata, a checkpoint that
 * defines constants, or an event, which refers to constants by their keys. Types and constants hold
 * for the whole of their chunk, wherever in it they stand, and for no other. */

#pragma once

#include "base/hl-id-table.h"
#include "formats/jfr/hl-jfr-metadata.h"

G_BEGIN_DECLS

#define HL_JFR_HEADER_BYTES 68
/* Later fields of an object are passed over. */
#define HL_JFR_MAX_FIELDS 16

typedef struct
{
  guint major_version;
  guint minor_version;
  guint64 size; /* with the header */
  guint64 metadata_offset;
  gint64 start_ns; /* in Unix time */
  gint64 duration_ns;
  guint64 start_ticks;
  guint64 ticks_per_second;
  gboolean is_finished;
  gboolean is_compressed;
} HlJfrHeader;

/* A constant, which is decoded only when it is asked for. */
typedef struct
{
  const HlJfrType *type;
  guint64 key;
  const guint8 *at;
  const char *text; /* once it has been read as a string */
  /* For the caller: what it has made of the constant, so that it does so once. */
  gboolean is_converted;
  HlId id;
} HlJfrConstant;

typedef struct
{
  HlJfrHeader header;
  HlJfrCursor records; /* all that are whole */
  gboolean is_whole;   /* nothing is missing or damaged */
  HlJfrMetadata *metadata;
  const HlJfrType *string_type; /* nullable */
  GArray *constants;
  HlIdTable constant_index;
  gint64 budget_bytes; /* for reading them, as many may refer to one that is huge */
  GStringChunk *texts;
} HlJfrChunk;

/* An event, a constant, or an item of an array. */
typedef struct
{
  HlJfrChunk *chunk;
  const HlJfrType *type; /* NULL if it is absent, and it then has no fields */
  struct
  {
    const guint8 *at;
    gint64 number; /* or the key of a constant */
  } values[HL_JFR_MAX_FIELDS];
} HlJfrObject;

/* What is left of an array. */
typedef struct
{
  HlJfrChunk *chunk;
  const HlJfrType *type;
  HlJfrCursor cursor;
  guint32 n_left;
} HlJfrArray;

/* `data` has HL_JFR_HEADER_BYTES. */
HlJfrHeader hl_jfr_header_read (const void *data);

/* `data` starts with the header, may be shorter than that says, and must outlive the chunk. Returns
 * NULL if there is no metadata, without which nothing can be read. */
HlJfrChunk *hl_jfr_chunk_new (const HlJfrHeader *header, const void *data, gsize length);
void hl_jfr_chunk_free (HlJfrChunk *self);

/* Steps through a copy of the chunk's `records`. Returns the type of the next event and sets `body`
 * to its fields, or returns NULL at the end. */
const HlJfrType *
hl_jfr_chunk_next_event (const HlJfrChunk *self, HlJfrCursor *records, HlJfrCursor *body);
/* Returns FALSE if the event is damaged, and the chunk is then not whole. */
gboolean hl_jfr_chunk_read_event (HlJfrChunk *self,
                                  const HlJfrType *type,
                                  HlJfrCursor body,
                                  HlJfrObject *event);
/* `constant` may be NULL. */
void
hl_jfr_chunk_read_constant (HlJfrChunk *self, const HlJfrConstant *constant, HlJfrObject *object);

/* For a field that is absent or of another kind, these return 0, NULL, "" or an empty array. */
gint64 hl_jfr_get_number (const HlJfrObject *self, const char *name);
gint64 hl_jfr_get_duration_ns (const HlJfrObject *self, const char *name);
HlJfrConstant *hl_jfr_get_constant (const HlJfrObject *self, const char *name);
/* Also takes a constant that only wraps a string, as symbols do. The chunk owns the result, which
 * may be invalid UTF-8. */
const char *hl_jfr_get_string (const HlJfrObject *self, const char *name);
HlJfrArray hl_jfr_get_array (const HlJfrObject *self, const char *name);

/* The start of an event, in Unix time. */
gint64 hl_jfr_get_start_ns (const HlJfrObject *self);

gboolean hl_jfr_array_next (HlJfrArray *self, HlJfrObject *item);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlJfrChunk, hl_jfr_chunk_free)

G_END_DECLS
