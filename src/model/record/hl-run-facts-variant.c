/* The facts of a run, to and from their dictionary. A table for each type pairs keys with members.
 */

#include "model/record/hl-record-variant.h"

#include "model/hl-dictionary.h"

typedef struct
{
  const char *key;
  gsize offset;
} Member;

#define FACT(name, member)                                                                         \
  {                                                                                                \
    .key = (name), .offset = offsetof (HlRunFacts, member)                                         \
  }
#define FIGURE(name, member)                                                                       \
  {                                                                                                \
    .key = (name), .offset = offsetof (HlRepeat, member)                                           \
  }

static const Member texts[] = {
  FACT ("id", id),
  FACT ("baseline", baseline_id),
  FACT ("name", name),
  FACT ("written-by", written_by),
  FACT ("revision", revision),
  FACT ("compiler-flags", compiler_flags),
  FACT ("metric", metric),
  FACT ("interruption", interruption),
  FACT ("proof-doubt", proof.doubt),
  FACT ("proof-reason", proof.reason),
};
/* What the user typed need not be UTF-8. */
static const Member typed_texts[] = {
  FACT ("ignore", later_ignore),
  FACT ("ignore-files", later_ignore_files),
  FACT ("proof-varying-lines", proof.varying_lines),
};
static const Member numbers[] = {
  FACT ("started", started_us),         FACT ("test-status", test_status),
  FACT ("unlike-wall", unlike_wall_ns), FACT ("unlike-status", unlike_status),
  FACT ("proof", proof.isolation),
};
static const Member flags[] = {
  FACT ("redacted", is_redacted),
  FACT ("written-in-part", lacks_written),
  FACT ("output-has-errors", output_has_errors),
  FACT ("proof-same-result", proof.has_same_result),
  FACT ("proof-warmed", proof.was_warmed),
  FACT ("made-by-proof", is_made_by_proof),
};
static const Member name_lists[] = {
  FACT ("varying", varying),
  FACT ("changed", changed),
  FACT ("proof-varying", proof.varying),
  FACT ("proof-differing", proof.differing),
  FACT ("proof-left-behind", proof.left_behind),
};
static const Member executions[] = {
  FACT ("repeats", repeats),
  FACT ("turns", turns),
  FACT ("baseline-turns", baseline_turns),
  FACT ("baseline-repeats", baseline_repeats),
};
static const Member figures[] = {
  FIGURE ("wall", wall_ns),         FIGURE ("user", user_ns),     FIGURE ("system", system_ns),
  FIGURE ("peak", peak_bytes),      FIGURE ("status", status),    FIGURE ("cost", cost),
  FIGURE ("overhead", overhead_ns), FIGURE ("queued", queued_ns), FIGURE ("others", others_ns),
  FIGURE ("cores", n_cores),
};

/* Encoding */

static GVariant *
encode_text (const char *text)
{
  return g_variant_new_take_string (g_utf8_make_valid (text, -1));
}

static void
add_executions (GVariantDict *dictionary, const char *key, const GArray *repeats)
{
  g_auto (GVariantBuilder) list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aa{sv}"));

  for (guint i = 0; i < repeats->len; i++)
    {
      const HlRepeat *repeat = &g_array_index (repeats, HlRepeat, i);
      GVariantDict item = G_VARIANT_DICT_INIT (NULL);

      for (guint f = 0; f < G_N_ELEMENTS (figures); f++)
        g_variant_dict_insert (&item, figures[f].key, "x",
                               G_STRUCT_MEMBER (gint64, repeat, figures[f].offset));
      g_variant_dict_insert_value (&item, "digest", encode_text (repeat->digest));
      g_variant_builder_add_value (&list, g_variant_dict_end (&item));
    }
  if (repeats->len > 0)
    g_variant_dict_insert_value (dictionary, key, g_variant_builder_end (&list));
}

static GVariant *
encode_config (const HlRunConfig *config)
{
  GVariantBuilder fields = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a{say}"));

  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    g_variant_builder_add (&fields, "{s^ay}", field->key, hl_run_config_get (config, field->key));
  return g_variant_builder_end (&fields);
}

static GVariant *
encode_written (const GArray *files)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ays)"));

  for (guint i = 0; i < files->len; i++)
    {
      const HlWrittenFile *file = &g_array_index (files, HlWrittenFile, i);

      g_variant_builder_add (&list, "(^ays)", file->name, file->digest);
    }
  return g_variant_builder_end (&list);
}

static GVariant *
encode_warnings (const GArray *warnings)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(sms)"));

  for (guint i = 0; i < warnings->len; i++)
    {
      const HlRunWarning *warning = &g_array_index (warnings, HlRunWarning, i);

      g_variant_builder_add (&list, "(@sm@s)", encode_text (warning->text),
                             warning->remedy ? encode_text (warning->remedy) : NULL);
    }
  return g_variant_builder_end (&list);
}

static void
add_simple_members (GVariantDict *dictionary, const HlRunFacts *self)
{
  for (const Member *m = texts; m < texts + G_N_ELEMENTS (texts); m++)
    if (G_STRUCT_MEMBER (char *, self, m->offset))
      g_variant_dict_insert_value (dictionary, m->key,
                                   encode_text (G_STRUCT_MEMBER (char *, self, m->offset)));
  for (const Member *m = typed_texts; m < typed_texts + G_N_ELEMENTS (typed_texts); m++)
    if (G_STRUCT_MEMBER (char *, self, m->offset))
      g_variant_dict_insert (dictionary, m->key, "^ay", G_STRUCT_MEMBER (char *, self, m->offset));
  for (const Member *m = numbers; m < numbers + G_N_ELEMENTS (numbers); m++)
    if (G_STRUCT_MEMBER (gint64, self, m->offset) != HL_UNKNOWN)
      g_variant_dict_insert (dictionary, m->key, "x", G_STRUCT_MEMBER (gint64, self, m->offset));
  for (const Member *m = flags; m < flags + G_N_ELEMENTS (flags); m++)
    if (G_STRUCT_MEMBER (gboolean, self, m->offset))
      g_variant_dict_insert (dictionary, m->key, "b", TRUE);
  for (const Member *m = name_lists; m < name_lists + G_N_ELEMENTS (name_lists); m++)
    if (G_STRUCT_MEMBER (GStrv, self, m->offset))
      g_variant_dict_insert (dictionary, m->key, "^aay", G_STRUCT_MEMBER (GStrv, self, m->offset));
}

GVariant *
hl_run_facts_encode (const HlRunFacts *self)
{
  GVariantDict dictionary;

  g_return_val_if_fail (self != NULL, NULL);

  g_variant_dict_init (&dictionary, self->unknown_keys);
  add_simple_members (&dictionary, self);
  for (const Member *m = executions; m < executions + G_N_ELEMENTS (executions); m++)
    add_executions (&dictionary, m->key, G_STRUCT_MEMBER (GArray *, self, m->offset));
  if (self->has_config)
    g_variant_dict_insert_value (&dictionary, "config", encode_config (self->config));
  if (self->has_config || self->warnings->len > 0)
    g_variant_dict_insert_value (&dictionary, "problems", encode_warnings (self->warnings));
  if (self->written)
    g_variant_dict_insert_value (&dictionary, "written", encode_written (self->written));
  return g_variant_ref_sink (g_variant_dict_end (&dictionary));
}

/* Decoding takes each known key out of the dictionary, which leaves those of later releases. */

static void
take_simple_members (GVariantDict *dictionary, HlRunFacts *self)
{
  for (const Member *m = texts; m < texts + G_N_ELEMENTS (texts); m++)
    {
      g_autoptr (GVariant) value = hl_dictionary_take (dictionary, m->key, "s");

      if (value && *g_variant_get_string (value, NULL))
        G_STRUCT_MEMBER (char *, self, m->offset) = g_variant_dup_string (value, NULL);
    }
  for (const Member *m = typed_texts; m < typed_texts + G_N_ELEMENTS (typed_texts); m++)
    {
      g_autoptr (GVariant) value = hl_dictionary_take (dictionary, m->key, "ay");

      if (value)
        G_STRUCT_MEMBER (char *, self, m->offset) = g_variant_dup_bytestring (value, NULL);
    }
  for (const Member *m = numbers; m < numbers + G_N_ELEMENTS (numbers); m++)
    {
      g_autoptr (GVariant) value = hl_dictionary_take (dictionary, m->key, "x");

      if (value)
        G_STRUCT_MEMBER (gint64, self, m->offset) = g_variant_get_int64 (value);
    }
  for (const Member *m = flags; m < flags + G_N_ELEMENTS (flags); m++)
    {
      g_autoptr (GVariant) value = hl_dictionary_take (dictionary, m->key, "b");

      if (value)
        G_STRUCT_MEMBER (gboolean, self, m->offset) = g_variant_get_boolean (value);
    }
  for (const Member *m = name_lists; m < name_lists + G_N_ELEMENTS (name_lists); m++)
    {
      g_autoptr (GVariant) value = hl_dictionary_take (dictionary, m->key, "aay");

      if (value)
        G_STRUCT_MEMBER (GStrv, self, m->offset) = g_variant_dup_bytestring_array (value, NULL);
    }
}

static void
take_executions (GVariantDict *dictionary, const char *key, GArray *repeats)
{
  g_autoptr (GVariant) list = hl_dictionary_take (dictionary, key, "aa{sv}");

  for (gsize i = 0; list && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) item = g_variant_get_child_value (list, i);
      HlRepeat repeat = HL_UNKNOWN_REPEAT;
      const char *digest;

      for (guint f = 0; f < G_N_ELEMENTS (figures); f++)
        g_variant_lookup (item, figures[f].key, "x",
                          G_STRUCT_MEMBER_P (&repeat, figures[f].offset));
      if (g_variant_lookup (item, "digest", "&s", &digest))
        g_strlcpy (repeat.digest, digest, sizeof repeat.digest);
      g_array_append_val (repeats, repeat);
    }
}

static void
take_config (GVariantDict *dictionary, HlRunFacts *self)
{
  g_autoptr (GVariant) fields = hl_dictionary_take (dictionary, "config", "a{say}");
  const char *value;

  self->has_config = fields != NULL;
  for (const HlConfigField *field = hl_config_fields; fields && field->key; field++)
    if (g_variant_lookup (fields, field->key, "^&ay", &value))
      hl_run_config_set (self->config, field->key, value);
}

static void
take_results (GVariantDict *dictionary, HlRunFacts *self)
{
  g_autoptr (GVariant) written = hl_dictionary_take (dictionary, "written", "a(ays)");
  g_autoptr (GVariant) warnings = hl_dictionary_take (dictionary, "problems", "a(sms)");

  if (written)
    self->written = hl_written_files_new ();
  for (gsize i = 0; written && i < g_variant_n_children (written); i++)
    {
      HlWrittenFile file;

      g_variant_get_child (written, i, "(^ays)", &file.name, &file.digest);
      g_array_append_val (self->written, file);
    }
  for (gsize i = 0; warnings && i < g_variant_n_children (warnings); i++)
    {
      HlRunWarning warning;

      g_variant_get_child (warnings, i, "(sms)", &warning.text, &warning.remedy);
      g_array_append_val (self->warnings, warning);
    }
}

HlRunFacts *
hl_run_facts_decode (GVariant *dictionary)
{
  GVariantDict rest;
  HlRunFacts *self;

  g_return_val_if_fail (dictionary != NULL, NULL);

  self = hl_run_facts_new ();
  g_variant_dict_init (&rest, dictionary);
  take_simple_members (&rest, self);
  for (const Member *m = executions; m < executions + G_N_ELEMENTS (executions); m++)
    take_executions (&rest, m->key, G_STRUCT_MEMBER (GArray *, self, m->offset));
  take_config (&rest, self);
  take_results (&rest, self);
  self->unknown_keys = g_variant_ref_sink (g_variant_dict_end (&rest));
  return self;
}
