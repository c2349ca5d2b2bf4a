#include "run/store/hl-redaction-private.h"

#include "model/hl-profile-variant.h"
#include "model/hl-run.h"

/* g_variant_equal() would print both, if either came from a file. `b` may be NULL. */
static gboolean
is_same (GVariant *a, GVariant *b)
{
  g_autoptr (GBytes) a_bytes = NULL;
  g_autoptr (GBytes) b_bytes = NULL;

  if (a == b || !b || !g_variant_is_of_type (a, g_variant_get_type (b)))
    return a == b;
  a_bytes = g_variant_get_data_as_bytes (a);
  b_bytes = g_variant_get_data_as_bytes (b);
  return g_bytes_equal (a_bytes, b_bytes);
}

gboolean
hl_dictionary_set (GVariant **dictionary, const char *key, GVariant *value)
{
  g_autoptr (GVariant) owned = value ? g_variant_ref_sink (value) : NULL;
  g_autoptr (GVariant) old = g_variant_lookup_value (*dictionary, key, NULL);
  GVariantBuilder entries;
  GVariantIter iter;
  const char *name;
  GVariant *other;

  if (old ? is_same (old, owned) : !owned)
    return FALSE;
  g_variant_builder_init (&entries, G_VARIANT_TYPE_VARDICT);
  g_variant_iter_init (&iter, *dictionary);
  while (g_variant_iter_loop (&iter, "{&sv}", &name, &other))
    if (!g_str_equal (name, key))
      g_variant_builder_add (&entries, "{sv}", name, other);
    else if (owned)
      g_variant_builder_add (&entries, "{sv}", name, owned);
  if (!old)
    g_variant_builder_add (&entries, "{sv}", key, owned);
  g_variant_unref (*dictionary);
  *dictionary = g_variant_ref_sink (g_variant_builder_end (&entries));
  return TRUE;
}

static HlMask *
make_mask (GVariant *facts, GVariant *data)
{
  g_autoptr (HlRunConfig) config = hl_run_config_decode (facts);
  g_autofree const char **found_earlier = NULL;

  g_variant_lookup (data, "private-values", "^a&ay", &found_earlier);
  return hl_mask_new (config, found_earlier);
}

/* `origin` is the facts of the run that the data came from, or NULL. */
static HlRedaction *
redact (GVariant *facts, GVariant *data, GVariant *origin, const char *folder)
{
  HlRedaction *self = g_new0 (HlRedaction, 1);
  g_autoptr (HlRunConfig) config = hl_run_config_decode (origin);
  g_autoptr (HlMask) mask = make_mask (origin, data);
  g_autofree char *home = *config->folder || !folder ? hl_run_config_dup_folder (config)
                                                     : g_canonicalize_filename (folder, NULL);
  g_auto (GStrv) found = NULL;

  self->whole =
      (HlRunContents){ .facts = g_variant_ref_sink (facts), .data = g_variant_ref_sink (data) };
  self->shared = (HlRunContents){ .facts = g_variant_ref (facts), .data = g_variant_ref (data) };
  hl_redact_sources (self, home);
  self->hides_values = hl_redact_texts (mask, &self->shared);

  found = hl_mask_list_found (mask);
  if (*found)
    hl_dictionary_set (&self->whole.data, "private-values",
                       g_variant_new_bytestring_array ((const char *const *) found, -1));
  hl_dictionary_set (&self->shared.data, "private-values", NULL);
  hl_dictionary_set (&self->whole.facts, "redacted", NULL);
  hl_dictionary_set (&self->shared.facts, "redacted", g_variant_new_boolean (TRUE));
  return self;
}

HlRedaction *
hl_redaction_new (GVariant *facts, GVariant *data, const char *folder)
{
  return redact (facts, data, facts, folder);
}

static void
append_list (GVariant **data, GVariant *other, const char *key, const char *type)
{
  g_autoptr (GVariant) own = hl_run_find_list (*data, key, type);
  g_autoptr (GVariant) more = hl_run_find_list (other, key, type);
  GVariantBuilder items = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (type));
  GVariant *lists[] = { own, more };

  for (guint l = 0; l < G_N_ELEMENTS (lists); l++)
    for (gsize i = 0; lists[l] && i < g_variant_n_children (lists[l]); i++)
      {
        g_autoptr (GVariant) item = g_variant_get_child_value (lists[l], i);

        g_variant_builder_add_value (&items, item);
      }
  hl_dictionary_set (data, key, g_variant_builder_end (&items));
}

/* Returns `data`, which may be NULL, with all that is private in the runs that a profile sums. Only
 * each of those knows its own folder and configuration. */
static GVariant *
add_private_of_parts (GVariant *data, const HlProfile *profile)
{
  GVariant *sum = g_variant_ref_sink (data ? data : g_variant_new ("a{sv}", NULL));

  for (guint i = 0; i < profile->n_parts; i++)
    {
      const HlProfile *part = profile->parts[i].profile;
      g_autoptr (HlRedaction) run =
          part->run_facts ? hl_redaction_new (part->run_facts, part->run_data, NULL) : NULL;

      if (!run)
        continue;
      append_list (&sum, run->whole.data, "private-sources", "as");
      append_list (&sum, run->whole.data, "private-values", "aay");
    }
  return sum;
}

HlRedaction *
hl_redaction_new_for_part (GVariant *data, const HlProfile *original, const char *folder)
{
  g_autoptr (GVariant) sum = add_private_of_parts (data, original);

  return redact (g_variant_new ("a{sv}", NULL), sum, original->run_facts, folder);
}

void
hl_redaction_free (HlRedaction *self)
{
  hl_run_contents_clear (&self->shared);
  hl_run_contents_clear (&self->whole);
  g_strfreev (self->sources);
  g_strfreev (self->private_sources);
  g_free (self);
}

void
hl_run_contents_clear (HlRunContents *self)
{
  g_clear_pointer (&self->facts, g_variant_unref);
  g_clear_pointer (&self->data, g_variant_unref);
}

static GVariant *
list_differences (GVariant *whole, GVariant *shared, const char *always)
{
  GVariantBuilder entries = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);
  GVariantIter iter;
  const char *key;
  GVariant *value;

  g_variant_iter_init (&iter, whole);
  while (g_variant_iter_loop (&iter, "{&sv}", &key, &value))
    {
      g_autoptr (GVariant) other = g_variant_lookup_value (shared, key, NULL);

      if (g_strcmp0 (key, always) == 0 || !is_same (value, other))
        g_variant_builder_add (&entries, "{sv}", key, value);
    }
  return g_variant_ref_sink (g_variant_builder_end (&entries));
}

HlRunContents
hl_redaction_dup_private (const HlRedaction *self)
{
  return (HlRunContents){ .facts = list_differences (self->whole.facts, self->shared.facts, "id"),
                          .data = list_differences (self->whole.data, self->shared.data, NULL) };
}

HlProfile *
hl_redact_profile (HlProfile *profile, GError **error)
{
  g_autoptr (GVariant) data = add_private_of_parts (profile->run_data, profile);
  g_autoptr (HlMask) mask = make_mask (profile->run_facts, data);
  g_autoptr (GVariant) tables = g_variant_ref_sink (hl_profile_encode (profile));

  return hl_redact_tables (mask, &tables) ? hl_profile_decode (tables, error)
                                          : hl_profile_ref (profile);
}
