/* The data of a run, to and from its dictionary. Texts, code and profiles are not copied: they
 * refer to the dictionary's own bytes. */

#include "model/record/hl-record-variant.h"

#include <glib/gi18n.h>

#include "base/hl-error.h"
#include "model/hl-dictionary.h"

#define PROFILES_TYPE "aa{sv}"
#define SOURCES_TYPE "a(sbay)"
#define CODE_TYPE "a(sutay)"
#define CODE_NOTES_TYPE "a(stsas" HL_STORED_NOTES_TYPE ")"
#define REMARKS_TYPE "a(sssuus)"

/* An item takes more memory than it does on disk, so a forged list of empty ones must end. */
#define MAX_ITEMS 1000000

/* Encoding */

static GVariant *
encode_bytes (GBytes *bytes)
{
  return g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, bytes, TRUE);
}

static void
add_profiles (GVariantDict *data, const char *key, const GPtrArray *profiles)
{
  if (profiles->len > 0)
    g_variant_dict_insert_value (
        data, key, g_variant_new_array (NULL, (GVariant **) profiles->pdata, profiles->len));
}

static void
add_sources (GVariantDict *data, const GPtrArray *sources)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (SOURCES_TYPE));

  for (guint i = 0; i < sources->len; i++)
    {
      const HlStoredSource *source = sources->pdata[i];

      g_variant_builder_add (&list, "(sb@ay)", source->path, source->is_newer,
                             encode_bytes (source->text));
    }
  g_variant_dict_insert (data, "sources", SOURCES_TYPE, &list);
}

static void
add_code (GVariantDict *data, const GPtrArray *symbols)
{
  GVariantBuilder bytes = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (CODE_TYPE));
  GVariantBuilder notes = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (CODE_NOTES_TYPE));

  for (guint i = 0; i < symbols->len; i++)
    {
      const HlStoredCode *code = symbols->pdata[i];

      g_variant_builder_add (&bytes, "(sut@ay)", code->module, code->machine, code->start,
                             encode_bytes (code->bytes));
      if (code->notes)
        g_variant_builder_add (&notes, "(sts^as@*)", code->module, code->start, code->symbol,
                               code->strings, code->notes);
    }
  g_variant_dict_insert (data, "code", CODE_TYPE, &bytes);
  g_variant_dict_insert (data, "code-notes", CODE_NOTES_TYPE, &notes);
}

static void
add_remarks (GVariantDict *data, const GPtrArray *remarks)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (REMARKS_TYPE));

  for (guint i = 0; i < remarks->len; i++)
    {
      const HlStoredRemark *stored = remarks->pdata[i];
      const HlRemark *remark = &stored->remark;

      g_variant_builder_add (&list, "(sssuus)", stored->module, remark->symbol, remark->file,
                             remark->line, remark->kind, remark->text);
    }
  g_variant_dict_insert (data, "remarks", REMARKS_TYPE, &list);
}

GVariant *
hl_record_encode_data (const HlRecord *self)
{
  GVariantDict data;

  g_return_val_if_fail (self != NULL, NULL);

  g_variant_dict_init (&data, self->unknown_keys);
  add_profiles (&data, "profiles", self->profiles);
  add_profiles (&data, "baseline-profiles", self->baseline_profiles);
  if (self->has_snapshot)
    {
      add_sources (&data, self->sources);
      add_code (&data, self->code);
      add_remarks (&data, self->remarks);
    }
  if (self->private_sources)
    g_variant_dict_insert (&data, "private-sources", "^as", self->private_sources);
  if (self->private_values)
    g_variant_dict_insert (&data, "private-values", "^aay", self->private_values);
  return g_variant_ref_sink (g_variant_dict_end (&data));
}

/* Decoding takes each known key out of the dictionary, which leaves those of later releases. */

typedef struct
{
  GVariantDict rest;
  const char *overlong_key; /* of a list with too many items, or NULL */
} Decoder;

/* Returns NULL if there is no such list to be read. */
static GVariant *
take_list (Decoder *decoder, const char *key, const char *type)
{
  g_autoptr (GVariant) list = hl_dictionary_take (&decoder->rest, key, type);

  if (list && g_variant_n_children (list) > MAX_ITEMS)
    {
      decoder->overlong_key = key;
      return NULL;
    }
  return g_steal_pointer (&list);
}

static gsize
count (GVariant *list)
{
  return list ? g_variant_n_children (list) : 0;
}

static void
take_profiles (Decoder *decoder, const char *key, GPtrArray *profiles)
{
  g_autoptr (GVariant) list = take_list (decoder, key, PROFILES_TYPE);

  for (gsize i = 0; i < count (list); i++)
    g_ptr_array_add (profiles, g_variant_get_child_value (list, i));
}

static void
take_sources (Decoder *decoder, HlRecord *self)
{
  g_autoptr (GVariant) list = take_list (decoder, "sources", SOURCES_TYPE);

  self->has_snapshot |= list != NULL;
  for (gsize i = 0; i < count (list); i++)
    {
      g_autoptr (GVariant) packed = NULL;
      g_autoptr (GBytes) text = NULL;
      g_autofree char *path = NULL;
      gboolean is_newer;

      g_variant_get_child (list, i, "(sb@ay)", &path, &is_newer, &packed);
      text = g_variant_get_data_as_bytes (packed);
      hl_record_add_source (self,
                            &(HlStoredSource){ .path = path, .is_newer = is_newer, .text = text });
    }
}

/* The two lists of code have a row each for the same symbols, in the same order. */
static void
read_notes (GVariant *list, gsize row, HlStoredCode *code)
{
  g_autoptr (GVariant) strings = NULL;
  g_autoptr (GVariant) notes = NULL;
  g_autofree char *module = NULL;
  g_autofree char *symbol = NULL;
  guint64 start;

  if (row >= count (list))
    return;
  g_variant_get_child (list, row, "(sts@as@*)", &module, &start, &symbol, &strings, &notes);
  if (start != code->start || !g_str_equal (module, code->module) || count (strings) > MAX_ITEMS)
    return;
  code->symbol = g_steal_pointer (&symbol);
  code->strings = g_variant_dup_strv (strings, NULL);
  code->notes = g_steal_pointer (&notes);
}

static void
take_code (Decoder *decoder, HlRecord *self)
{
  g_autoptr (GVariant) list = take_list (decoder, "code", CODE_TYPE);
  g_autoptr (GVariant) notes = take_list (decoder, "code-notes", CODE_NOTES_TYPE);

  self->has_snapshot |= list != NULL;
  for (gsize i = 0; i < count (list); i++)
    {
      g_autoptr (GVariant) packed = NULL;
      HlStoredCode code = { 0 };

      g_variant_get_child (list, i, "(sut@ay)", &code.module, &code.machine, &code.start, &packed);
      code.bytes = g_variant_get_data_as_bytes (packed);
      read_notes (notes, i, &code);
      hl_record_add_code (self, &code);
      hl_stored_code_clear (&code);
    }
}

static void
take_remarks (Decoder *decoder, HlRecord *self)
{
  g_autoptr (GVariant) list = take_list (decoder, "remarks", REMARKS_TYPE);

  self->has_snapshot |= list != NULL;
  for (gsize i = 0; i < count (list); i++)
    {
      g_autoptr (GVariant) row = g_variant_get_child_value (list, i);
      const char *module;
      HlRemark remark;
      guint32 kind;

      g_variant_get (row, "(&s&s&suu&s)", &module, &remark.symbol, &remark.file, &remark.line,
                     &kind, &remark.text);
      remark.kind = MIN (kind, HL_REMARK_NOTE);
      hl_record_add_remark (self, module, &remark);
    }
}

static void
take_private (Decoder *decoder, HlRecord *self)
{
  g_autoptr (GVariant) sources = take_list (decoder, "private-sources", "as");
  g_autoptr (GVariant) values = take_list (decoder, "private-values", "aay");

  if (sources)
    self->private_sources = g_variant_dup_strv (sources, NULL);
  if (values)
    self->private_values = g_variant_dup_bytestring_array (values, NULL);
}

HlRecord *
hl_record_decode (GVariant *facts, GVariant *data, GError **error)
{
  g_autoptr (HlRecord) self = NULL;
  Decoder decoder = { .overlong_key = NULL };

  g_return_val_if_fail (facts != NULL && data != NULL, NULL);

  self = hl_record_new (hl_run_facts_decode (facts));
  g_variant_dict_init (&decoder.rest, data);
  take_profiles (&decoder, "profiles", self->profiles);
  take_profiles (&decoder, "baseline-profiles", self->baseline_profiles);
  take_sources (&decoder, self);
  take_code (&decoder, self);
  take_remarks (&decoder, self);
  take_private (&decoder, self);
  self->unknown_keys = g_variant_ref_sink (g_variant_dict_end (&decoder.rest));
  if (decoder.overlong_key)
    {
      g_set_error (error, HL_ERROR, HL_ERROR_LIMIT,
                   _ ("The stored run has over a million items in “%s”"), decoder.overlong_key);
      return NULL;
    }
  return g_steal_pointer (&self);
}
