/* The bytes of a profile, as a reader sees them: unpacked, and in UTF-8 if they began with a
 * byte-order mark. They are streamed, never mapped, so a file that shrinks cannot crash us.
 *
 * Reading never reports an error. A failure (a damaged archive, a limit, cancellation) looks like
 * the end of the input, and the loader asks for the cause afterwards.
 */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct _HlInput HlInput;

/* This many bytes after any data handed out may be read, though their values mean nothing. */
#define HL_INPUT_PADDING 64

/* Told how many bytes of the underlying stream were used, before each refill of the buffer.
 * Returning FALSE, with an error, ends the input. */
typedef gboolean (*HlInputWatch) (gint64 position, gpointer user_data, GError **error);

HlInput *hl_input_new (GInputStream *stream,
                       HlInputWatch watch,
                       gpointer user_data,
                       GCancellable *cancellable);
void hl_input_free (HlInput *self);

/* Returns the unread bytes, at least `wanted` of them unless the input ends first, without using
 * them up. They are followed by a NUL, and valid until the next call that reads. */
const char *hl_input_peek (HlInput *self, gsize wanted, gsize *length);
/* Uses up bytes, and returns how many there were. */
gsize hl_input_skip (HlInput *self, gsize length);
/* Returns the next `length` bytes, unaligned, or NULL (using none) if fewer are left. */
const void *hl_input_read (HlInput *self, gsize length);

/* Returns the next line without its LF or CRLF, or NULL at the end. It ends in NUL, may be changed
 * in place, and is valid until the next call that reads. */
char *hl_input_read_line (HlInput *self, gsize *length);
/* Returns as many whole lines as the buffer holds, each with its line end, except that the last
 * line of the input may lack one; or NULL at the end. For readers that scan for line ends
 * themselves, and so count lines themselves too. */
const char *hl_input_read_lines (HlInput *self, gsize *length);

/* The number of the line that hl_input_read_line() last returned, from 1. */
guint64 hl_input_get_line_number (HlInput *self);
/* Whether that line was the last, and had no line end: a sign of a file cut short. */
gboolean hl_input_line_is_unterminated (HlInput *self);
/* How many bytes were used up. */
guint64 hl_input_get_offset (HlInput *self);
/* The size of all that was fetched so far, before it was unpacked. */
guint64 hl_input_get_packed_size (HlInput *self);
/* Whether the bytes differ from those of the stream: unpacked or re-encoded. */
gboolean hl_input_is_converted (HlInput *self);

/* Why the input ended early, or NULL. */
const GError *hl_input_get_error (HlInput *self);

/* The limits that an input applies by itself, for a format that packs data of its own. */
gboolean hl_check_unpacked_size (guint64 n_unpacked, guint64 n_packed, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlInput, hl_input_free)

G_END_DECLS
