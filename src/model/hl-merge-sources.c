/* Tells the versions of a source file apart by their text, and gathers them in one record. */

#include "model/hl-merge-sources.h"

typedef struct
{
  GBytes *text; /* NULL for the file on disk */
  gboolean is_newer;
} Version;

/* The version of a file that a profile was taken of. Its text belongs to the profile. */
static Version
get_version (const HlProfile *profile, const char *path)
{
  const HlStoredSource *source = hl_record_find_source (profile->record, path);

  if (!source)
    return (Version){ .text = NULL };
  return (Version){ .text = source->text, .is_newer = source->is_newer };
}

/* Returns the position of the version with that text, or the array's length. */
static guint
find_version (const GArray *versions, GBytes *text)
{
  for (guint i = 0; i < versions->len; i++)
    {
      GBytes *other = g_array_index (versions, Version, i).text;

      if (text && other ? g_bytes_equal (text, other) : text == other)
        return i;
    }
  return versions->len;
}

static void
add_version (GHashTable *by_path, const HlProfile *profile, const char *path)
{
  GArray *versions = g_hash_table_lookup (by_path, path);
  Version version = get_version (profile, path);
  guint position;

  if (!versions)
    {
      versions = g_array_new (FALSE, FALSE, sizeof (Version));
      g_hash_table_insert (by_path, (char *) path, versions);
    }
  position = find_version (versions, version.text);
  if (position == versions->len)
    g_array_insert_val (versions, version.text ? position : 0, version);
  else
    g_array_index (versions, Version, position).is_newer |= version.is_newer;
}

static char *
name_version (const char *path, guint position)
{
  return position == 0 ? g_strdup (path) : g_strdup_printf ("%s (version %u)", path, position + 1);
}

static GStrv
rename_files (GHashTable *by_path, const HlProfile *profile)
{
  g_auto (GStrv) names = g_new0 (char *, profile->n_files + 1);
  gboolean is_renamed = FALSE;

  for (HlId file = 0; file < profile->n_files; file++)
    {
      const char *path = profile->files[file];
      GBytes *text = get_version (profile, path).text;
      guint position = find_version (g_hash_table_lookup (by_path, path), text);

      names[file] = name_version (path, position);
      is_renamed |= position > 0;
    }
  return is_renamed ? g_steal_pointer (&names) : NULL;
}

static void
add_sources (HlRecord *record, GHashTable *by_path)
{
  GHashTableIter iter;
  const char *path;
  GArray *versions;

  g_hash_table_iter_init (&iter, by_path);
  while (g_hash_table_iter_next (&iter, (gpointer *) &path, (gpointer *) &versions))
    for (guint i = 0; i < versions->len; i++)
      {
        const Version *version = &g_array_index (versions, Version, i);
        g_autofree char *name = name_version (path, i);

        if (version->text)
          hl_record_add_source (record, &(HlStoredSource){ .path = name,
                                                           .is_newer = version->is_newer,
                                                           .text = version->text });
      }
}

static gboolean
has_other_build (const HlProfile *a, const HlProfile *b)
{
  for (const HlModule *m = a->modules; m < a->modules + a->n_modules; m++)
    for (const HlModule *n = b->modules; n < b->modules + b->n_modules; n++)
      if (g_str_equal (m->path, n->path) && g_strcmp0 (m->build_id, n->build_id) != 0)
        return TRUE;
  return FALSE;
}

GPtrArray *
hl_merge_sources (const HlPart *parts, guint n_parts, HlRecord **record)
{
  g_return_val_if_fail (parts != NULL && record != NULL, NULL);

  g_autoptr (GHashTable) by_path =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_array_unref);
  GPtrArray *names = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  const HlProfile *stored = NULL;
  gboolean is_one_build = TRUE;

  *record = NULL;
  g_ptr_array_set_size (names, n_parts);
  for (guint p = 0; p < n_parts && !stored; p++)
    if (parts[p].profile->record)
      stored = parts[p].profile;
  if (!stored)
    return names;

  for (guint p = 0; p < n_parts; p++)
    for (HlId file = 0; file < parts[p].profile->n_files; file++)
      add_version (by_path, parts[p].profile, parts[p].profile->files[file]);
  for (guint p = 0; p < n_parts; p++)
    {
      names->pdata[p] = rename_files (by_path, parts[p].profile);
      if (names->pdata[p]
          || (parts[p].profile != stored && has_other_build (stored, parts[p].profile)))
        is_one_build = FALSE;
    }
  /* Stored machine code and remarks are found by a module's path, which two builds share. */
  *record = is_one_build ? hl_record_copy_snapshot (stored->record) : hl_record_new (NULL);
  (*record)->has_snapshot = TRUE;
  g_ptr_array_set_size ((*record)->sources, 0);
  add_sources (*record, by_path);
  return names;
}
