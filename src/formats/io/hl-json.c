/* Runs hl-json-parser.h on a second thread, a few blocks ahead of the reader, and reads numbers. */

#include "formats/io/hl-json.h"

#include <glib/gi18n.h>
#include <math.h>

#include "formats/hl-format.h"
#include "formats/io/hl-json-parser.h"
#include "formats/io/hl-scan.h"

#define BLANKS " \t\r\n"
/* Enough that neither thread has to be woken for each. */
#define N_BLOCKS_AHEAD 8
#define MAX_NUMBER_BYTES 400
/* So many decimal digits always fit in 63 bits. */
#define SAFE_DIGITS 18

/* Blocks are read on the reader's thread, parsed on another, and visited on the first again. */
typedef struct
{
  HlInput *input;
  HlJsonParser *parser;
  GThreadPool *pool;
  GAsyncQueue *parsed;
  HlJsonBlock blocks[N_BLOCKS_AHEAD];
  guint64 n_fetched;
  guint64 n_taken;
  gboolean has_ended;
} Pipeline;

static void
parse_block (gpointer block, gpointer data)
{
  const Pipeline *self = data;

  hl_json_parser_parse (self->parser, block);
  g_async_queue_push (self->parsed, block);
}

static void
pipeline_clear (Pipeline *self)
{
  g_thread_pool_free (self->pool, TRUE, TRUE);
  g_async_queue_unref (self->parsed);
  hl_json_parser_free (self->parser);
  for (guint i = 0; i < MIN (self->n_fetched, N_BLOCKS_AHEAD); i++)
    hl_json_block_clear (&self->blocks[i]);
}

static void
fetch (Pipeline *self)
{
  HlJsonBlock *block = &self->blocks[self->n_fetched % N_BLOCKS_AHEAD];
  gsize length;
  const char *data = hl_input_peek (self->input, 1, &length);

  if (self->n_fetched < N_BLOCKS_AHEAD)
    *block = hl_json_block_new ();
  self->n_fetched++;
  g_string_append_len (g_string_truncate (block->bytes, 0), data, length);
  block->offset = hl_input_get_offset (self->input);
  hl_input_skip (self->input, length);
  hl_input_peek (self->input, 1, &length);
  self->has_ended = length == 0;
  block->is_last = self->has_ended;
  /* A file of one block is not worth a thread. */
  if (self->has_ended && self->n_fetched == 1)
    parse_block (block, self);
  else
    g_thread_pool_push (self->pool, block, NULL);
}

/* Returns the next block, which is valid until the next call; or NULL at the end. */
static const HlJsonBlock *
take (Pipeline *self)
{
  while (!self->has_ended && self->n_fetched - self->n_taken < N_BLOCKS_AHEAD)
    fetch (self);
  if (self->n_taken == self->n_fetched)
    return NULL;
  self->n_taken++;
  return g_async_queue_pop (self->parsed);
}

static gboolean
visit_block (const HlJsonBlock *block, HlJsonVisit visit, gpointer data, GError **error)
{
  const HlJsonValue *values = block->values;

  for (gsize i = 0, n = block->n_values; i < n; i++)
    {
      const char *complaint = visit (&values[i], data);

      if (complaint)
        return hl_format_fail_at_byte (error, block->offset + MAX (values[i].end, 1) - 1, "%s",
                                       complaint);
    }
  return TRUE;
}

/* Whether only closing brackets and blanks follow a block's fault. Once yajl has failed, it reports
 * a fault at the start of each later block, so one test serves for all of them. */
static gboolean
has_only_closers_left (Pipeline *self, const HlJsonBlock *block)
{
  while (block
         && block->fault + strspn (block->bytes->str + block->fault, "]}" BLANKS)
                == block->bytes->len)
    block = take (self);
  return !block;
}

static gboolean
read_blocks (Pipeline *self,
             HlJsonVisit visit,
             gpointer data,
             HlJsonFailure *failure,
             GError **error)
{
  const HlJsonBlock *block;
  gboolean is_cut;

  do
    {
      block = take (self);
      if (!block)
        return TRUE;
      if (!visit_block (block, visit, data, error))
        return FALSE;
    }
  while (block->fault < 0);

  is_cut = (gsize) block->fault == block->bytes->len;
  hl_format_fail_at_byte (error, block->offset + block->fault, "%s",
                          is_cut ? _ ("The JSON is cut short") : _ ("This is not valid JSON"));
  if (failure)
    {
      *failure = (HlJsonFailure){ .depth = block->depth, .is_cut = is_cut };
      failure->is_at_end = has_only_closers_left (self, block);
    }
  return FALSE;
}

gboolean
hl_json_read (HlInput *input,
              const HlJsonRoute *routes,
              guint n_routes,
              HlJsonVisit visit,
              gpointer data,
              HlJsonFailure *failure,
              GError **error)
{
  Pipeline self = { .input = input };
  gboolean is_whole;

  g_return_val_if_fail (input != NULL, FALSE);
  g_return_val_if_fail (routes != NULL, FALSE);
  g_return_val_if_fail (visit != NULL, FALSE);

  if (failure)
    *failure = (HlJsonFailure){ 0 };
  self.parser = hl_json_parser_new (routes, n_routes);
  self.pool = g_thread_pool_new (parse_block, &self, 1, FALSE, NULL);
  self.parsed = g_async_queue_new ();
  is_whole = read_blocks (&self, visit, data, failure, error);
  pipeline_clear (&self);
  return is_whole;
}

gboolean
hl_json_get_double (const HlJsonValue *value, double *number)
{
  char text[MAX_NUMBER_BYTES];
  char *end;

  if (value->length == 0 || value->length >= sizeof text)
    return FALSE;
  memcpy (text, value->text, value->length);
  text[value->length] = '\0';
  *number = g_ascii_strtod (text, &end);
  return end == text + value->length && isfinite (*number);
}

/* Returns FALSE at an overflow. */
static inline gboolean
append_digit (gint64 *sum, char digit)
{
  return !__builtin_mul_overflow (*sum, 10, sum)
         && !__builtin_add_overflow (*sum, digit - '0', sum);
}

/* Reads digits with an optional fraction as a whole number of 10^-decimals, rounded. It is exact,
 * where a double would lose the last digits of a timestamp. It fails at an exponent. */
static gboolean
read_plain (const char *p, const char *end, guint decimals, gint64 *number)
{
  const char *start = p;
  gboolean has_overflowed = FALSE;
  gint64 sum = 0;

  for (; p < end && p - start < SAFE_DIGITS && hl_is_digit (*p); p++)
    sum = sum * 10 + (*p - '0');
  if (p < end && hl_is_digit (*p))
    has_overflowed = !append_digit (&sum, *p++);
  if (p == start || (p < end && *p != '.'))
    return FALSE;
  if (p < end)
    p++;
  for (guint i = 0; i < decimals && !has_overflowed; i++)
    {
      char digit = '0';

      if (p < end && hl_is_digit (*p))
        digit = *p++;
      has_overflowed = !append_digit (&sum, digit);
    }
  has_overflowed |= __builtin_add_overflow (sum, p < end && *p >= '5' ? 1 : 0, number);
  while (p < end && hl_is_digit (*p))
    p++;
  return p == end && !has_overflowed;
}

gboolean
hl_json_get_fixed (const HlJsonValue *value, guint decimals, gint64 *number)
{
  gboolean is_negative = value->length > 0 && value->text[0] == '-';
  const char *digits = is_negative ? value->text + 1 : value->text;
  double real;

  if (G_LIKELY (read_plain (digits, value->text + value->length, decimals, number)))
    {
      *number = is_negative ? -*number : *number;
      return TRUE;
    }
  if (!hl_json_get_double (value, &real))
    return FALSE;
  real *= pow (10, decimals);
  if (fabs (real) >= 0x1p63)
    return FALSE;
  *number = llround (real);
  return TRUE;
}

gboolean
hl_json_is_string (const HlJsonValue *value, const char *text)
{
  return value->kind == HL_JSON_STRING && value->length == strlen (text)
         && memcmp (value->text, text, value->length) == 0;
}

gboolean
hl_json_has_key (const char *prefix, const char *key)
{
  const char *p;
  gsize length;

  g_return_val_if_fail (prefix != NULL, FALSE);
  g_return_val_if_fail (key != NULL, FALSE);

  p = prefix + strspn (prefix, BLANKS);
  length = strlen (key);

  if (*p != '{' && *p != '[')
    return FALSE;
  while ((p = strstr (p + 1, key)))
    if (p[-1] == '"' && p[length] == '"' && p[length + 1 + strspn (p + length + 1, BLANKS)] == ':')
      return TRUE;
  return FALSE;
}
