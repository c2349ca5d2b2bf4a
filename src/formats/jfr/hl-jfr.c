/* Reads the files of Java's Flight Recorder, which async-profiler writes too. A file is a series of
 * chunks, and only one is in memory at a time. */

#include <glib/gi18n.h>

#include "formats/jfr/hl-jfr-events.h"

#define MAGIC "FLR" /* with its NUL */
#define MAX_CHUNK_BYTES G_MAXINT32
/* Version 0.9, which Oracle's Java 7 and 8 write, has little in common with these. */
#define FIRST_VERSION 1
#define LAST_VERSION 2

static gboolean
has_magic (const char *data, gsize length)
{
  return length >= sizeof MAGIC && memcmp (data, MAGIC, sizeof MAGIC) == 0;
}

static HlScore
score (const char *prefix, gsize length)
{
  return has_magic (prefix, length) ? HL_SCORE_CERTAIN : HL_SCORE_NO;
}

static void
note_damage (HlLoadContext *context)
{
  hl_builder_add_note (context->builder, HL_NOTE_PARTIAL,
                       _ ("The recording is cut short or damaged in the chunk at byte %llu."),
                       (unsigned long long) hl_input_get_offset (context->input));
}

static void
note_unfinished (HlLoadContext *context)
{
  hl_builder_add_note (context->builder, HL_NOTE_PARTIAL, "%s",
                       _ ("Java had not finished the recording, so its end is missing."));
}

/* Returns whether another chunk may follow. */
static gboolean
read_chunk (HlLoadContext *context, HlJfrEvents *events, const HlJfrHeader *header)
{
  g_autoptr (HlJfrChunk) chunk = NULL;
  const char *data;
  gsize length;

  /* Before Java 14, a header is filled in only when its chunk ends. */
  if (header->size <= HL_JFR_HEADER_BYTES || header->metadata_offset == 0)
    {
      note_unfinished (context);
      return FALSE;
    }
  data = hl_input_peek (context->input, MIN (header->size, MAX_CHUNK_BYTES), &length);
  length = MIN (length, header->size);
  chunk = hl_jfr_chunk_new (header, data, length);
  if (chunk)
    hl_jfr_events_add_chunk (events, chunk);
  if (!header->is_finished)
    note_unfinished (context);
  else if (!chunk || !chunk->is_whole)
    note_damage (context);
  hl_input_skip (context->input, length);
  return header->is_finished && length == header->size;
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_autoptr (HlJfrEvents) events = hl_jfr_events_new (context);
  HlJfrHeader header;

  do
    {
      gsize length;
      const char *data = hl_input_peek (context->input, HL_JFR_HEADER_BYTES, &length);

      if (length < HL_JFR_HEADER_BYTES || !has_magic (data, length))
        {
          if (length > 0)
            note_damage (context);
          break;
        }
      header = hl_jfr_header_read (data);
      if (header.major_version < FIRST_VERSION || header.major_version > LAST_VERSION)
        return hl_format_fail_at_byte (
            error, hl_input_get_offset (context->input),
            _ ("Version %u.%u of Flight Recorder’s format cannot be read. Record with OpenJDK 8 or "
               "later"),
            header.major_version, header.minor_version);
      if (!hl_builder_check (context->builder, error))
        return FALSE;
    }
  while (read_chunk (context, events, &header));
  hl_jfr_events_finish (events);
  return TRUE;
}

const HlFormat hl_jfr_format = { .name = "jfr", .score = score, .load = load };
