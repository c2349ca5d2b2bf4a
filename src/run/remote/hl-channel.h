/* Messages between Hotline and the helper that works for it on a host. Nothing here blocks, so
 * neither side can be kept from hearing Stop by a program's flood of output, or by a dead line.
 *
 * The helper first prints HL_CHANNEL_GREETING. Hotline sends ORDER or COLLECT. The helper reports
 * while the job goes on, sends its files, and then END. It deletes the job only at RECEIVED, so a
 * connection that breaks at any time loses nothing. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Its number goes up with each change to the messages, or to the values in them. */
#define HL_CHANNEL_GREETING "hotline-remote 1"

/* For output, input and files. */
#define HL_CHANNEL_CHUNK_BYTES (1 << 16)
#define HL_CHANNEL_MAX_MESSAGE_BYTES (64 << 20)

typedef enum
{
  /* To the helper. */
  HL_MESSAGE_ORDER,   /* as in hl-remote-order.h */
  HL_MESSAGE_COLLECT, /* HL_COLLECT_TYPE */
  HL_MESSAGE_INPUT,   /* bytes; none for their end. The next ones wait for INPUT_TAKEN. */
  HL_MESSAGE_PAUSE,   /* pauses or resumes the recording */
  HL_MESSAGE_STOP,
  HL_MESSAGE_RECEIVED,

  /* From the helper. */
  HL_MESSAGE_OUTPUT, /* bytes */
  HL_MESSAGE_ERRORS, /* bytes */
  HL_MESSAGE_INPUT_TAKEN,
  HL_MESSAGE_PROGRESS, /* HL_PROGRESS_TYPE */
  HL_MESSAGE_LIVE,     /* the profile so far, as hl_profile_encode() packs it */
  HL_MESSAGE_QUEUE,    /* HL_QUEUE_TYPE */
  HL_MESSAGE_FILE,     /* the name of the file that the DATA after it belong to */
  HL_MESSAGE_DATA,     /* bytes */
  HL_MESSAGE_END,
  HL_MESSAGE_REFUSED, /* why it has no such job */
} HlMessageKind;

/* A job's id, and how many bytes of its output and of its errors have been shown. */
#define HL_COLLECT_TYPE "(stt)"
/* `stage`, `repeat` and `n_repeats` of HlRunProgress. */
#define HL_PROGRESS_TYPE "(iii)"
/* Slurm's number for the job, its state, and the reason for that. */
#define HL_QUEUE_TYPE "(sss)"

typedef struct
{
  HlMessageKind kind; /* may be none of the above */
  GBytes *body;
} HlMessage;

void hl_message_clear (HlMessage *self);
/* Any body reads as some value of the type. */
GVariant *hl_message_read_value (const HlMessage *self, const char *type);

typedef struct _HlChannel HlChannel;

/* Takes both descriptors, which must be different ones. */
HlChannel *hl_channel_new (int read_fd, int write_fd);
void hl_channel_free (HlChannel *self);

/* These only queue what they are given. `value` may be floating. */
void hl_channel_send (HlChannel *self, HlMessageKind kind, gconstpointer data, gsize length);
void hl_channel_send_value (HlChannel *self, HlMessageKind kind, GVariant *value);

/* Sends and receives what it can. It waits for up to a tenth of a second, until that is something
 * or one of the `others` is ready. Handle all that has arrived before calling it again. */
void hl_channel_exchange (HlChannel *self, GPollFD *others, guint n_others);

/* Returns FALSE if no whole message has arrived. It clears `message` first. */
gboolean hl_channel_receive (HlChannel *self, HlMessage *message);
/* For the text before the greeting. Returns NULL if no whole line has arrived. */
char *hl_channel_receive_line (HlChannel *self);

/* Whether the other side has gone. What it has sent can still be received. */
gboolean hl_channel_is_lost (const HlChannel *self);
/* Takes the other side to have gone. */
void hl_channel_abandon (HlChannel *self);
/* Whether so much is queued that the sender should make no more for now. */
gboolean hl_channel_is_congested (const HlChannel *self);

/* Sends what is queued down a socket, ends that stream, and waits until the other side has gone. It
 * blocks, for at most this long. */
void hl_channel_hang_up (HlChannel *self, gint64 patience_us);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlChannel, hl_channel_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlMessage, hl_message_clear)

G_END_DECLS
