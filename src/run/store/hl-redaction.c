/* Copies a record, and takes out of the copy the private source files, all that was made from them,
 * and the private values in its texts. */

#include "run/store/hl-redaction.h"

#include "model/hl-profile-variant.h"
#include "model/record/hl-record.h"
#include "run/store/hl-mask.h"
#include "run/store/hl-private-files.h"

static gboolean
contains (GStrv list, const char *text)
{
  return list && g_strv_contains ((const char *const *) list, text);
}

/* Source files */

/* In a sum of runs, a file's other texts are named as in "a.c (version 2)". */
static gboolean
is_version_of_any (const char *name, GStrv files)
{
  for (; *files; files++)
    if (g_str_equal (name, *files)
        || (g_str_has_prefix (name, *files)
            && g_str_has_prefix (name + strlen (*files), " (version ")))
      return TRUE;
  return FALSE;
}

/* For a run that was stored before sources were judged. Where a file's folder is gone, nobody can
 * tell any more whether git ignored it, so it is taken to be private. */
static gboolean
looks_private (const char *path, const char *folder)
{
  g_autofree char *parent = g_path_get_dirname (path);

  return hl_path_is_hidden (path, folder) || !g_file_test (parent, G_FILE_TEST_IS_DIR);
}

/* Sorts the run's sources into the redaction's two lists. Returns the names of all that were ever
 * found to be private, whether or not the run still has their text. */
static GStrv
sort_sources (HlRedaction *self, const HlRecord *record, const char *folder)
{
  GStrv known = record->private_sources;
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GStrvBuilder) shared = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) private = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) all_private = g_strv_builder_new ();
  g_autoptr (GHashTable) ignored = NULL;

  if (known)
    g_strv_builder_addv (all_private, (const char **) known);
  for (guint i = 0; i < record->sources->len; i++)
    {
      const HlStoredSource *source = record->sources->pdata[i];

      g_ptr_array_add (paths, g_canonicalize_filename (source->path, folder));
    }
  ignored = hl_find_ignored_paths (paths);
  for (guint i = 0; i < record->sources->len; i++)
    {
      const char *name = ((HlStoredSource *) record->sources->pdata[i])->path;
      gboolean is_private =
          known ? is_version_of_any (name, known) : looks_private (paths->pdata[i], folder);

      is_private |= g_hash_table_contains (ignored, paths->pdata[i]);
      g_strv_builder_add (is_private ? private : shared, name);
      if (is_private && !contains (known, name))
        g_strv_builder_add (all_private, name);
    }
  self->sources = g_strv_builder_end (shared);
  self->private_sources = g_strv_builder_end (private);
  return g_strv_builder_end (all_private);
}

/* A compiler can put the constants of a private file straight into the instructions. */
static gboolean
may_come_from (const HlStoredCode *code, GStrv files)
{
  if (!code->notes)
    return TRUE;
  for (GStrv string = code->strings; *string; string++)
    if (contains (files, *string))
      return TRUE;
  return FALSE;
}

static void
drop_files (HlRecord *record, GStrv files)
{
  for (guint i = record->sources->len; i-- > 0;)
    if (contains (files, ((HlStoredSource *) record->sources->pdata[i])->path))
      g_ptr_array_remove_index (record->sources, i);
  for (guint i = record->remarks->len; i-- > 0;)
    if (contains (files, ((HlStoredRemark *) record->remarks->pdata[i])->remark.file))
      g_ptr_array_remove_index (record->remarks, i);
  for (guint i = record->code->len; i-- > 0;)
    if (may_come_from (record->code->pdata[i], files))
      g_ptr_array_remove_index (record->code, i);
}

/* Texts. The functions that return a boolean say whether they changed anything. */

static gboolean
mask_profile (HlMask *mask, GVariant **packed)
{
  HlTextFilter filter = hl_mask_get_filter (mask);

  return hl_profile_filter_texts (packed, &filter);
}

static gboolean
mask_profiles (HlMask *mask, GPtrArray *profiles)
{
  gboolean has_changed = FALSE;

  for (guint i = 0; i < profiles->len; i++)
    has_changed |= mask_profile (mask, (GVariant **) &profiles->pdata[i]);
  return has_changed;
}

/* Takes `masked`. */
static gboolean
replace_text (char **text, char *masked)
{
  gboolean has_changed = !g_str_equal (*text, masked);

  g_free (*text);
  *text = masked;
  return has_changed;
}

static gboolean
mask_text (HlMask *mask, char **text)
{
  return replace_text (text, hl_mask_text (mask, *text));
}

static gboolean
mask_texts (HlMask *mask, HlRecord *record)
{
  HlRunFacts *facts = record->facts;
  g_autoptr (HlRunConfig) typed = facts->config;
  GStrv name_lists[] = { facts->varying, facts->changed, facts->proof.varying,
                         facts->proof.differing, facts->proof.left_behind };
  gboolean has_changed;

  facts->config = hl_mask_config (mask, typed);
  has_changed = !hl_run_config_agrees (facts->config, typed, 0);
  if (facts->compiler_flags)
    has_changed |=
        replace_text (&facts->compiler_flags, hl_mask_compiler_flags (facts->compiler_flags));
  /* The profiles come before the other texts, which must lose what their commands have lost. */
  has_changed |= mask_profiles (mask, record->profiles);
  has_changed |= mask_profiles (mask, record->baseline_profiles);
  for (guint i = 0; i < facts->warnings->len; i++)
    has_changed |= mask_text (mask, &g_array_index (facts->warnings, HlRunWarning, i).text);
  /* A program may name a file after a variable. */
  for (guint i = 0; facts->written && i < facts->written->len; i++)
    has_changed |= mask_text (mask, &g_array_index (facts->written, HlWrittenFile, i).name);
  for (guint i = 0; i < G_N_ELEMENTS (name_lists); i++)
    for (GStrv name = name_lists[i]; name && *name; name++)
      has_changed |= mask_text (mask, name);
  /* It is made of words of the output. */
  has_changed |= facts->proof.varying_lines != NULL;
  g_clear_pointer (&facts->proof.varying_lines, g_free);
  if (facts->proof.reason)
    has_changed |= mask_text (mask, &facts->proof.reason);
  return has_changed;
}

/* The whole record */

/* Takes `list`, which may be NULL. */
static void
replace_list (GStrv *member, GStrv list)
{
  g_strfreev (*member);
  *member = list;
}

/* Takes `whole`, which has facts. `config` is that of the run that it came from. */
static HlRedaction *
redact (HlRecord *whole, const HlRunConfig *config, const char *folder)
{
  HlRedaction *self = g_new0 (HlRedaction, 1);
  g_autoptr (HlMask) mask = hl_mask_new (config, (const char *const *) whole->private_values);
  g_autofree char *home = *config->folder || !folder ? hl_run_config_dup_folder (config)
                                                     : g_canonicalize_filename (folder, NULL);
  g_auto (GStrv) found = NULL;

  self->whole = whole;
  replace_list (&whole->private_sources, sort_sources (self, whole, home));
  self->shared = hl_record_copy (whole);
  if (*self->private_sources)
    drop_files (self->shared, self->private_sources);
  self->hides_values = mask_texts (mask, self->shared);

  found = hl_mask_list_found (mask);
  if (*found)
    replace_list (&whole->private_values, g_steal_pointer (&found));
  replace_list (&self->shared->private_values, NULL);
  whole->facts->is_redacted = FALSE;
  self->shared->facts->is_redacted = TRUE;
  return self;
}

HlRedaction *
hl_redaction_new (const HlRecord *record, const char *folder)
{
  g_return_val_if_fail (record != NULL && record->facts != NULL, NULL);

  return redact (hl_record_copy (record), record->facts->config, folder);
}

/* Either list may be NULL, but the sum is not. */
static void
append_list (GStrv *member, GStrv more)
{
  g_autoptr (GStrvBuilder) items = g_strv_builder_new ();

  if (*member)
    g_strv_builder_addv (items, (const char **) *member);
  if (more)
    g_strv_builder_addv (items, (const char **) more);
  replace_list (member, g_strv_builder_end (items));
}

/* Adds all that is private in the runs that a profile sums. Only each of those knows its own folder
 * and configuration. */
static void
add_private_of_parts (HlRecord *sum, const HlProfile *profile)
{
  for (guint i = 0; i < profile->n_parts; i++)
    {
      const HlProfile *part = profile->parts[i].profile;
      g_autoptr (HlRedaction) run = NULL;

      if (!hl_profile_is_stored_run (part))
        continue;
      run = hl_redaction_new (part->record, NULL);
      append_list (&sum->private_sources, run->whole->private_sources);
      append_list (&sum->private_values, run->whole->private_values);
    }
}

HlRedaction *
hl_redaction_new_for_part (const HlRecord *record, const HlProfile *original, const char *folder)
{
  HlRecord *whole;

  g_return_val_if_fail (record != NULL && record->facts == NULL && original != NULL, NULL);

  whole = hl_record_copy (record);
  whole->facts = hl_run_facts_new ();
  add_private_of_parts (whole, original);
  return redact (whole, hl_profile_get_run_facts (original)->config, folder);
}

void
hl_redaction_free (HlRedaction *self)
{
  hl_record_unref (self->shared);
  hl_record_unref (self->whole);
  g_strfreev (self->sources);
  g_strfreev (self->private_sources);
  g_free (self);
}

HlProfile *
hl_redact_profile (HlProfile *profile, GError **error)
{
  g_autoptr (HlRecord) known = NULL;
  g_autoptr (HlMask) mask = NULL;
  g_autoptr (GVariant) packed = NULL;

  g_return_val_if_fail (profile != NULL, NULL);

  known = profile->record ? hl_record_copy_snapshot (profile->record) : hl_record_new (NULL);
  add_private_of_parts (known, profile);
  mask = hl_mask_new (hl_profile_get_run_facts (profile)->config,
                      (const char *const *) known->private_values);
  packed = g_variant_ref_sink (hl_profile_encode (profile));
  return mask_profile (mask, &packed) ? hl_profile_decode (packed, error)
                                      : hl_profile_ref (profile);
}
