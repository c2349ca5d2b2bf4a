/* Steps through a pickle's opcodes by their lengths alone, and builds no object from it. */

#include "run/build/hl-build-pickle.h"

#define OP_PROTO '\x80'
#define OP_FRAME '\x95'
#define OP_GLOBAL 'c'
#define OP_BINUNICODE 'X'
#define OP_SHORT_BINUNICODE '\x8c'
#define OP_STOP '.'

/* Any other opcode of these protocols has no argument. */
static const struct
{
  const char *opcodes;
  guint width;
  gboolean is_length; /* of further bytes */
} arguments[] = {
  { .opcodes = "Khq\x80\x82", .width = 1 },
  { .opcodes = "M\x83", .width = 2 },
  { .opcodes = "Jjr\x84", .width = 4 },
  { .opcodes = "G\x95", .width = 8 },
  { .opcodes = "CU\x8a\x8c", .width = 1, .is_length = TRUE },
  { .opcodes = "BTX\x8b", .width = 4, .is_length = TRUE },
  { .opcodes = "\x8d\x8e\x96", .width = 8, .is_length = TRUE },
};

/* Returns the end of the instruction at `at`, or NULL if it is cut short. */
static const char *
find_end (const char *at, const char *end, const char **contents)
{
  if (*at == OP_GLOBAL)
    {
      const char *first = memchr (at, '\n', end - at);
      const char *second = first ? memchr (first + 1, '\n', end - first - 1) : NULL;

      return second ? second + 1 : NULL;
    }
  for (guint i = 0; *at && i < G_N_ELEMENTS (arguments); i++)
    if (strchr (arguments[i].opcodes, *at))
      {
        guint64 length = 0;

        if (end - at <= arguments[i].width)
          return NULL;
        *contents = at + 1 + arguments[i].width;
        if (arguments[i].is_length)
          memcpy (&length, at + 1, arguments[i].width);
        length = GUINT64_FROM_LE (length);
        return length <= (guint64) (end - *contents) ? *contents + length : NULL;
      }
  return at + 1;
}

static void
append_text (GString *pickle, const char *text)
{
  guint32 length = GUINT32_TO_LE (strlen (text));

  g_string_append_c (pickle, OP_BINUNICODE);
  g_string_append_len (pickle, (const char *) &length, sizeof length);
  g_string_append (pickle, text);
}

GString *
hl_pickle_change_strings (const char *pickle, gsize length, HlTextFunc change, gconstpointer data)
{
  g_return_val_if_fail (pickle != NULL, NULL);

  g_autoptr (GString) changed = g_string_new (NULL);
  const char *end = pickle + length;

  if (length < 2 || pickle[0] != OP_PROTO || pickle[1] < 2 || pickle[1] > 5 || end[-1] != OP_STOP)
    return NULL;
  for (const char *at = pickle, *next; at < end; at = next)
    {
      const char *contents = NULL;

      if (!(next = find_end (at, end, &contents)))
        return NULL;
      if (contents && (*at == OP_BINUNICODE || *at == OP_SHORT_BINUNICODE)
          && !memchr (contents, '\0', next - contents))
        {
          g_autofree char *before = g_strndup (contents, next - contents);
          g_autofree char *after = change (data, before);

          append_text (changed, after);
        }
      /* Frames are optional, and their lengths would be wrong. */
      else if (*at != OP_FRAME)
        g_string_append_len (changed, at, next - at);
    }
  return g_steal_pointer (&changed);
}
