/* Hotline's own format: see docs/run-files.md. */

#include "formats/hl-run-file.h"

#include <glib/gi18n.h>
#include <zstd.h>

#include "base/hl-cursor.h"
#include "base/hl-output-file.h"
#include "formats/hl-format.h"
#include "model/hl-dictionary.h"
#include "model/hl-profile-variant.h"
#include "model/record/hl-record-variant.h"

#define MAGIC "\211Hotline"
#define MAGIC_BYTES 8
#define HEADER_BYTES 16
#define VERSION 1
#define MAX_FACTS_BYTES (16 << 20)
#define MAX_DATA_MIB 2048
#define MAX_DATA_BYTES ((gsize) MAX_DATA_MIB << 20)

static GVariant *
to_little_endian (GVariant *variant)
{
  return G_BYTE_ORDER == G_BIG_ENDIAN ? g_variant_byteswap (variant) : g_variant_ref (variant);
}

static GVariant *
make_dictionary (gconstpointer data, gsize length)
{
  g_autoptr (GBytes) bytes = g_bytes_new (data, length);
  g_autoptr (GVariant) stored =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE_VARDICT, bytes, FALSE));

  return to_little_endian (stored);
}

static GInputStream *
open_file (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);

  return G_INPUT_STREAM (g_file_read (file, NULL, error));
}

static GVariant *
read_facts (HlInput *input, GError **error)
{
  const void *header = hl_input_read (input, HEADER_BYTES);
  HlCursor cursor = hl_cursor_new (header, header ? HEADER_BYTES : 0, FALSE);
  const void *magic = hl_cursor_take (&cursor, 1, MAGIC_BYTES);
  guint version = hl_cursor_read (&cursor, 4);
  gsize length = hl_cursor_read (&cursor, 4);
  const void *facts;

  if (!header || !magic || memcmp (magic, MAGIC, MAGIC_BYTES) != 0)
    hl_format_fail_at_byte (error, 0, _ ("It does not start like a stored run"));
  else if (version != VERSION)
    hl_format_fail_at_byte (error, MAGIC_BYTES,
                            _ ("It is of version %u, which needs a newer Hotline"), version);
  else if (length > MAX_FACTS_BYTES || !(facts = hl_input_read (input, length)))
    hl_format_fail_at_byte (error, HEADER_BYTES, _ ("The file is cut short or damaged"));
  else
    return make_dictionary (facts, length);
  return NULL;
}

static GVariant *
read_data (HlLoadContext *context, GError **error)
{
  guint64 offset = hl_input_get_offset (context->input);
  gsize length;
  const char *packed = hl_format_read_rest (context, MAX_DATA_MIB, &length, error);
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (HlInput) unpacked = NULL;
  const char *data;

  if (!packed)
    return NULL;
  stream = g_memory_input_stream_new_from_data (packed, length, NULL);
  unpacked = hl_input_new (stream, NULL, NULL, context->cancellable);
  if (!(data = hl_format_read_rest (&(HlLoadContext){ .input = unpacked }, MAX_DATA_MIB, &length,
                                    error)))
    return NULL;

  if (g_error_matches (hl_input_get_error (unpacked), HL_ERROR, HL_ERROR_LIMIT))
    g_propagate_error (error, g_error_copy (hl_input_get_error (unpacked)));
  else if (hl_input_get_error (unpacked) || !hl_input_is_converted (unpacked))
    hl_format_fail_at_byte (error, offset, _ ("The file is cut short or damaged"));
  else
    return make_dictionary (data, length);
  return NULL;
}

static HlScore
score (const char *prefix, gsize length)
{
  return g_str_has_prefix (prefix, MAGIC) ? HL_SCORE_CERTAIN : HL_SCORE_NO;
}

/* `data` may be NULL. The caller frees `facts`, even after a failure. */
static gboolean
read_dictionaries (const char *path, GVariant **facts, GVariant **data, GError **error)
{
  g_autoptr (GInputStream) stream = open_file (path, error);
  g_autoptr (HlInput) input = stream ? hl_input_new (stream, NULL, NULL, NULL) : NULL;

  *facts = input ? read_facts (input, error) : NULL;
  return *facts && (!data || (*data = read_data (&(HlLoadContext){ .input = input }, error)));
}

static void
overlay (GVariant **dictionary, GVariant *changes)
{
  g_autoptr (GVariant) old = *dictionary;
  g_auto (GVariantDict) merged = G_VARIANT_DICT_INIT (old);
  GVariantIter iter;
  const char *key;
  GVariant *value;

  g_variant_iter_init (&iter, changes);
  while (g_variant_iter_loop (&iter, "{&sv}", &key, &value))
    g_variant_dict_insert_value (&merged, key, value);
  *dictionary = g_variant_ref_sink (g_variant_dict_end (&merged));
}

char *
hl_run_file_dup_private_path (const char *path)
{
  g_return_val_if_fail (path != NULL, NULL);

  return g_strconcat (path, ".private", NULL);
}

static const char *
get_id (GVariant *facts)
{
  const char *id;

  return g_variant_lookup (facts, "id", "&s", &id) && *id ? id : NULL;
}

/* The id tells whether the private file is this run's, or was left by one that it replaced. */
static void
add_private_file (const char *path, GVariant **facts, GVariant **data)
{
  const char *id = get_id (*facts);
  g_autofree char *private_path = path && id ? hl_run_file_dup_private_path (path) : NULL;
  g_autoptr (GVariant) private_facts = NULL;
  g_autoptr (GVariant) private_data = NULL;

  if (!private_path || !g_file_test (private_path, G_FILE_TEST_IS_REGULAR)
      || !read_dictionaries (private_path, &private_facts, data ? &private_data : NULL, NULL)
      || g_strcmp0 (id, get_id (private_facts)) != 0)
    return;
  overlay (facts, private_facts);
  if (data)
    overlay (data, private_data);
}

/* A run opens as the profile of its typical repeat. */
static gboolean
fill_builder (HlBuilder *builder, HlRecord *record, GError **error)
{
  const HlRunFacts *facts = record->facts;
  guint typical = hl_run_facts_find_typical (facts);

  if (typical >= record->profiles->len)
    return hl_format_fail_at_byte (error, HEADER_BYTES, _ ("The run holds no profile"));
  if (!hl_profile_decode_into (record->profiles->pdata[typical], builder, error))
    return FALSE;

  hl_builder_set_record (builder, record);
  if (facts->started_us != HL_UNKNOWN)
    hl_builder_set_recorded (builder, facts->started_us);
  if (facts->interruption && !hl_run_facts_is_open_ended (facts))
    hl_builder_add_note (builder, HL_NOTE_PARTIAL, "%s", facts->interruption);
  return TRUE;
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_autoptr (GVariant) facts = read_facts (context->input, error);
  g_autoptr (GVariant) data = facts ? read_data (context, error) : NULL;
  g_autoptr (HlRecord) record = NULL;

  if (!data)
    return FALSE;
  add_private_file (context->path, &facts, &data);
  record = hl_record_decode (facts, data, error);
  return record && fill_builder (context->builder, record, error);
}

const HlFormat hl_run_file_format = { .name = "hotline", .score = score, .load = load };

HlProfile *
hl_run_file_open_record (HlRecord *record, GError **error)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();

  g_return_val_if_fail (record != NULL && record->facts != NULL, NULL);

  hl_builder_set_format (builder, "hotline");
  return fill_builder (builder, record, error) ? hl_builder_finish (builder, error) : NULL;
}

HlProfile *
hl_run_file_open_with_facts (const HlRecord *record, const HlRunFacts *facts, GError **error)
{
  g_autoptr (HlRecord) copy = hl_record_copy (record);

  hl_run_facts_free (copy->facts);
  copy->facts = hl_run_facts_copy (facts);
  return hl_run_file_open_record (copy, error);
}

HlRecord *
hl_run_file_read_alone (const char *path, GError **error)
{
  g_autoptr (GVariant) facts = NULL;
  g_autoptr (GVariant) data = NULL;

  g_return_val_if_fail (path != NULL, NULL);

  if (!read_dictionaries (path, &facts, &data, error))
    return NULL;
  return hl_record_decode (facts, data, error);
}

HlRunFacts *
hl_run_file_read_facts (const char *path, GError **error)
{
  g_autoptr (GVariant) facts = NULL;

  g_return_val_if_fail (path != NULL, NULL);

  if (!read_dictionaries (path, &facts, NULL, error))
    return NULL;
  add_private_file (path, &facts, NULL);
  return hl_run_facts_decode (facts);
}

/* Writing */

static gboolean
write_packed (const char *path, GVariant *facts, gconstpointer packed, gsize length, GError **error)
{
  g_autoptr (GVariant) stored = to_little_endian (facts);
  guint32 words[] = { GUINT32_TO_LE (VERSION), GUINT32_TO_LE (g_variant_get_size (stored)) };
  g_autoptr (GString) file = g_string_new (MAGIC);
  g_autofree char *target = hl_output_file_resolve (path, error);

  g_string_append_len (file, (const char *) words, sizeof words);
  g_string_append_len (file, g_variant_get_data (stored), g_variant_get_size (stored));
  g_string_append_len (file, packed, length);
  return target
         && g_file_set_contents_full (target, file->str, file->len,
                                      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                      0600, error);
}

static gboolean
write_dictionaries (const char *path, GVariant *facts, GVariant *data, GError **error)
{
  g_autoptr (GVariant) stored = to_little_endian (data);
  gsize size = g_variant_get_size (stored), length = ZSTD_compressBound (size);
  g_autofree char *packed = size < MAX_DATA_BYTES ? g_malloc (length) : NULL;
  ZSTD_CCtx *packer = ZSTD_createCCtx ();

  ZSTD_CCtx_setParameter (packer, ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setParameter (packer, ZSTD_c_compressionLevel, 1);
  if (packed)
    length = ZSTD_compress2 (packer, packed, length, g_variant_get_data (stored), size);
  ZSTD_freeCCtx (packer);
  if (packed && !ZSTD_isError (length))
    return write_packed (path, facts, packed, length, error);
  g_set_error (error, HL_ERROR, HL_ERROR_LIMIT, _ ("A run of over 2 GiB cannot be stored"));
  return FALSE;
}

static GVariant *
encode_facts (const HlRecord *record)
{
  return hl_run_facts_encode (record->facts ? record->facts : hl_run_facts_get_none ());
}

gboolean
hl_run_file_write (const char *path, const HlRecord *record, GError **error)
{
  g_autoptr (GVariant) facts = NULL;
  g_autoptr (GVariant) data = NULL;

  g_return_val_if_fail (path != NULL && record != NULL, FALSE);

  facts = encode_facts (record);
  data = hl_record_encode_data (record);
  return write_dictionaries (path, facts, data, error);
}

gboolean
hl_run_file_write_profile (const char *path,
                           const HlProfile *profile,
                           const HlRepeat *repeat,
                           GError **error)
{
  g_autoptr (HlRecord) record = hl_record_new (hl_run_facts_new ());

  g_return_val_if_fail (path != NULL && profile != NULL, FALSE);

  if (repeat)
    g_array_append_vals (record->facts->repeats, repeat, 1);
  hl_record_add_profile (record, profile);
  return hl_run_file_write (path, record, error);
}

/* Takes both dictionaries, and returns the keys of `whole` that `shared` lacks or has otherwise.
 * The id is always among them, to say whose private file it is. */
static GVariant *
take_differences (GVariant *whole, GVariant *shared)
{
  GVariantBuilder entries = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);
  GVariantIter iter;
  const char *key;
  GVariant *value;

  g_variant_iter_init (&iter, whole);
  while (g_variant_iter_loop (&iter, "{&sv}", &key, &value))
    {
      g_autoptr (GVariant) other = g_variant_lookup_value (shared, key, NULL);

      if (g_str_equal (key, "id") || !hl_variant_is_same (value, other))
        g_variant_builder_add (&entries, "{sv}", key, value);
    }
  g_variant_unref (whole);
  g_variant_unref (shared);
  return g_variant_ref_sink (g_variant_builder_end (&entries));
}

gboolean
hl_run_file_write_private (const char *path,
                           const HlRecord *whole,
                           const HlRecord *shared,
                           GError **error)
{
  g_autofree char *private_path = NULL;
  g_autoptr (GVariant) facts = NULL;
  g_autoptr (GVariant) data = NULL;

  g_return_val_if_fail (path != NULL && whole != NULL && shared != NULL, FALSE);

  private_path = hl_run_file_dup_private_path (path);
  facts = take_differences (encode_facts (whole), encode_facts (shared));
  data = take_differences (hl_record_encode_data (whole), hl_record_encode_data (shared));
  return write_dictionaries (private_path, facts, data, error);
}

/* Changing one fact */

/* Sets `rest` to what follows the facts. */
static GVariant *
open_facts (const char *path, GBytes **rest, GError **error)
{
  g_autoptr (GInputStream) stream = open_file (path, error);
  g_autoptr (HlInput) input = stream ? hl_input_new (stream, NULL, NULL, NULL) : NULL;
  g_autoptr (GVariant) facts = input ? read_facts (input, error) : NULL;
  gsize length;
  const char *packed = facts ? hl_input_peek (input, MAX_DATA_BYTES, &length) : NULL;

  if (packed && hl_input_get_error (input))
    {
      g_propagate_error (error, g_error_copy (hl_input_get_error (input)));
      return NULL;
    }
  if (packed)
    *rest = g_bytes_new (packed, length);
  return g_steal_pointer (&facts);
}

/* Takes over `value`, which is floating. The data is not even unpacked. */
static gboolean
set_fact (const char *path, const char *key, GVariant *value, GError **error)
{
  g_autoptr (GVariant) owned = g_variant_ref_sink (value);
  g_autoptr (GBytes) rest = NULL;
  g_autoptr (GVariant) old = open_facts (path, &rest, error);
  g_auto (GVariantDict) dictionary = G_VARIANT_DICT_INIT (old);
  g_autoptr (GVariant) facts = NULL;

  if (!old)
    return FALSE;
  g_variant_dict_insert_value (&dictionary, key, owned);
  facts = g_variant_ref_sink (g_variant_dict_end (&dictionary));
  return write_packed (path, facts, g_bytes_get_data (rest, NULL), g_bytes_get_size (rest), error);
}

gboolean
hl_run_file_set_name (const char *path, const char *name, GError **error)
{
  g_return_val_if_fail (path != NULL && name != NULL, FALSE);

  return set_fact (path, "name", g_variant_new_string (name), error);
}

gboolean
hl_run_file_set_rule (const char *path, const char *key, const char *value, GError **error)
{
  g_return_val_if_fail (path != NULL && key != NULL && value != NULL, FALSE);

  return set_fact (path, key, g_variant_new_bytestring (value), error);
}
