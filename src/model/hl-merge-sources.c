#include "model/hl-merge-sources.h"

#include "model/hl-run.h"

#define SOURCES_TYPE "a(sbay)"

typedef struct
{
  GBytes *text; /* NULL for the file on disk */
  gboolean is_newer;
} Version;

static void
version_clear (gpointer data)
{
  g_clear_pointer (&((Version *) data)->text, g_bytes_unref);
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
  gboolean is_newer = FALSE;
  GBytes *text = hl_run_dup_source (profile->run_data, path, &is_newer);
  Version version = { .text = text, .is_newer = is_newer };
  guint position;

  if (!versions)
    {
      versions = g_array_new (FALSE, FALSE, sizeof (Version));
      g_array_set_clear_func (versions, version_clear);
      g_hash_table_insert (by_path, (char *) path, versions);
    }
  position = find_version (versions, text);
  if (position == versions->len)
    g_array_insert_val (versions, text ? position : 0, version);
  else
    {
      g_array_index (versions, Version, position).is_newer |= is_newer;
      version_clear (&version);
    }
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
      gboolean is_newer;
      g_autoptr (GBytes) text = hl_run_dup_source (profile->run_data, path, &is_newer);
      guint position = find_version (g_hash_table_lookup (by_path, path), text);

      names[file] = name_version (path, position);
      is_renamed |= position > 0;
    }
  return is_renamed ? g_steal_pointer (&names) : NULL;
}

static GVariant *
encode_sources (GHashTable *by_path)
{
  GVariantBuilder sources = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (SOURCES_TYPE));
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
          g_variant_builder_add (
              &sources, "(sb@ay)", name, version->is_newer,
              g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, version->text, TRUE));
      }
  return g_variant_builder_end (&sources);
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
hl_merge_sources (const HlPart *parts, guint n_parts, GVariant **run_data)
{
  g_autoptr (GHashTable) by_path =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_array_unref);
  g_autoptr (GVariantDict) data = NULL;
  GPtrArray *names = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  const HlProfile *stored = NULL;
  gboolean is_one_build = TRUE;

  *run_data = NULL;
  g_ptr_array_set_size (names, n_parts);
  for (guint p = 0; p < n_parts && !stored; p++)
    if (parts[p].profile->run_data)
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
  data = g_variant_dict_new (is_one_build ? stored->run_data : NULL);
  g_variant_dict_insert_value (data, "sources", encode_sources (by_path));
  *run_data = g_variant_ref_sink (g_variant_dict_end (data));
  return names;
}
