/* Fills, copies and frees the record of a run. Its items are counted references, so that a copy
 * costs little however large the sources are. */

#include "model/record/hl-record.h"

#include "model/hl-profile-variant.h"

static void
clear_source (gpointer data)
{
  HlStoredSource *source = data;

  g_free (source->path);
  g_bytes_unref (source->text);
}

void
hl_stored_code_clear (HlStoredCode *code)
{
  g_free (code->module);
  g_bytes_unref (code->bytes);
  g_free (code->symbol);
  g_strfreev (code->strings);
  g_clear_pointer (&code->notes, g_variant_unref);
}

static void
clear_remark (gpointer data)
{
  HlStoredRemark *stored = data;

  g_free (stored->module);
  g_free (stored->remark.symbol);
  g_free (stored->remark.file);
  g_free (stored->remark.text);
}

static void
release_source (gpointer source)
{
  g_atomic_rc_box_release_full (source, clear_source);
}

static void
release_code (gpointer code)
{
  g_atomic_rc_box_release_full (code, (GDestroyNotify) hl_stored_code_clear);
}

static void
release_remark (gpointer remark)
{
  g_atomic_rc_box_release_full (remark, clear_remark);
}

HlRecord *
hl_record_new (HlRunFacts *facts)
{
  HlRecord *self = g_atomic_rc_box_new (HlRecord);

  *self = (HlRecord){
    .facts = facts,
    .profiles = g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref),
    .baseline_profiles = g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref),
    .sources = g_ptr_array_new_with_free_func (release_source),
    .code = g_ptr_array_new_with_free_func (release_code),
    .remarks = g_ptr_array_new_with_free_func (release_remark),
  };
  return self;
}

static gpointer
share_item (gconstpointer item, gpointer data)
{
  return g_atomic_rc_box_acquire ((gpointer) item);
}

static gpointer
share_profile (gconstpointer packed, gpointer data)
{
  return g_variant_ref ((GVariant *) packed);
}

HlRecord *
hl_record_copy_snapshot (const HlRecord *self)
{
  HlRecord *copy;

  g_return_val_if_fail (self != NULL, NULL);

  copy = hl_record_new (NULL);
  copy->has_snapshot = self->has_snapshot;
  g_ptr_array_extend (copy->sources, self->sources, share_item, NULL);
  g_ptr_array_extend (copy->code, self->code, share_item, NULL);
  g_ptr_array_extend (copy->remarks, self->remarks, share_item, NULL);
  copy->private_sources = g_strdupv (self->private_sources);
  copy->private_values = g_strdupv (self->private_values);
  return copy;
}

HlRecord *
hl_record_copy (const HlRecord *self)
{
  HlRecord *copy;

  g_return_val_if_fail (self != NULL, NULL);

  copy = hl_record_copy_snapshot (self);
  copy->facts = self->facts ? hl_run_facts_copy (self->facts) : NULL;
  g_ptr_array_extend (copy->profiles, self->profiles, share_profile, NULL);
  g_ptr_array_extend (copy->baseline_profiles, self->baseline_profiles, share_profile, NULL);
  copy->unknown_keys = self->unknown_keys ? g_variant_ref (self->unknown_keys) : NULL;
  return copy;
}

HlRecord *
hl_record_ref (HlRecord *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

static void
clear_record (gpointer data)
{
  HlRecord *self = data;

  g_clear_pointer (&self->facts, hl_run_facts_free);
  g_ptr_array_unref (self->profiles);
  g_ptr_array_unref (self->baseline_profiles);
  g_ptr_array_unref (self->sources);
  g_ptr_array_unref (self->code);
  g_ptr_array_unref (self->remarks);
  g_strfreev (self->private_sources);
  g_strfreev (self->private_values);
  g_clear_pointer (&self->unknown_keys, g_variant_unref);
}

void
hl_record_unref (HlRecord *self)
{
  g_atomic_rc_box_release_full (self, clear_record);
}

void
hl_record_add_profile (HlRecord *self, const HlProfile *profile)
{
  g_return_if_fail (self != NULL && profile != NULL);

  g_ptr_array_add (self->profiles, g_variant_ref_sink (hl_profile_encode (profile)));
}

void
hl_record_add_source (HlRecord *self, const HlStoredSource *source)
{
  HlStoredSource *copy;

  g_return_if_fail (self != NULL && source != NULL);

  copy = g_atomic_rc_box_new (HlStoredSource);
  *copy = (HlStoredSource){ .path = g_strdup (source->path),
                            .is_newer = source->is_newer,
                            .text = g_bytes_ref (source->text) };
  g_ptr_array_add (self->sources, copy);
}

void
hl_record_add_code (HlRecord *self, const HlStoredCode *code)
{
  HlStoredCode *copy;

  g_return_if_fail (self != NULL && code != NULL);

  copy = g_atomic_rc_box_new (HlStoredCode);
  *copy = (HlStoredCode){
    .module = g_strdup (code->module),
    .machine = code->machine,
    .start = code->start,
    .bytes = g_bytes_ref (code->bytes),
    .symbol = g_strdup (code->symbol),
    .strings = g_strdupv (code->strings),
    .notes = code->notes ? g_variant_ref (code->notes) : NULL,
  };
  g_ptr_array_add (self->code, copy);
}

void
hl_record_add_remark (HlRecord *self, const char *module, const HlRemark *remark)
{
  HlStoredRemark *copy;

  g_return_if_fail (self != NULL && module != NULL && remark != NULL);

  copy = g_atomic_rc_box_new (HlStoredRemark);
  copy->module = g_strdup (module);
  copy->remark = (HlRemark){
    .symbol = g_strdup (remark->symbol),
    .file = g_strdup (remark->file),
    .line = remark->line,
    .kind = remark->kind,
    .text = g_strdup (remark->text),
  };
  g_ptr_array_add (self->remarks, copy);
}

GPtrArray *
hl_record_unpack_profiles (const HlRecord *self, GError **error)
{
  g_autoptr (GPtrArray) profiles =
      g_ptr_array_new_with_free_func ((GDestroyNotify) hl_profile_unref);

  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; i < self->profiles->len; i++)
    {
      HlProfile *profile = hl_profile_decode (self->profiles->pdata[i], error);

      if (!profile)
        return NULL;
      g_ptr_array_add (profiles, profile);
    }
  return g_steal_pointer (&profiles);
}

const HlStoredSource *
hl_record_find_source (const HlRecord *self, const char *path)
{
  g_return_val_if_fail (path != NULL, NULL);

  for (guint i = 0; self && i < self->sources->len; i++)
    {
      const HlStoredSource *source = self->sources->pdata[i];

      if (g_str_equal (source->path, path))
        return source;
    }
  return NULL;
}

gboolean
hl_profile_is_stored_run (const HlProfile *profile)
{
  g_return_val_if_fail (profile != NULL, FALSE);

  return profile->record && profile->record->facts;
}

const HlRunFacts *
hl_profile_get_run_facts (const HlProfile *profile)
{
  return hl_profile_is_stored_run (profile) ? profile->record->facts : hl_run_facts_get_none ();
}

gboolean
hl_profile_is_of_server (const HlProfile *profile)
{
  g_return_val_if_fail (profile != NULL, FALSE);

  if (!hl_profile_is_stored_run (profile) && profile->n_parts > 0)
    profile = profile->parts[0].profile;
  return hl_run_config_is_for_server (hl_profile_get_run_facts (profile)->config);
}
