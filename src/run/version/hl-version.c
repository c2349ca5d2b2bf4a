/* Stores, searches and compares the sorted list of a version's files. */

#include "run/version/hl-version.h"

#include <sys/stat.h>

#include "base/hl-path.h"

/* The size of a file's struct, the roots, the path and the target of each file, and the structs. */
#define ENCODED_TYPE "(uaayayay)"

HlVersion *
hl_version_new (const char *const *roots)
{
  HlVersion *self = g_new (HlVersion, 1);

  *self = (HlVersion){ .roots = g_strdupv ((GStrv) roots),
                       .files = g_array_new (FALSE, FALSE, sizeof (HlVersionFile)),
                       .names = g_string_chunk_new (1 << 16) };
  return self;
}

void
hl_version_free (HlVersion *self)
{
  g_strfreev (self->roots);
  g_array_unref (self->files);
  g_string_chunk_free (self->names);
  g_free (self);
}

static GVariant *
encode_bytes (gconstpointer bytes, gsize length)
{
  return g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, bytes, length, 1);
}

GVariant *
hl_version_encode (const HlVersion *self)
{
  g_autoptr (GString) names = g_string_new (NULL);

  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; i < self->files->len; i++)
    {
      const HlVersionFile *file = &g_array_index (self->files, HlVersionFile, i);

      g_string_append_len (names, file->path, (gssize) strlen (file->path) + 1);
      g_string_append_len (names, file->target, (gssize) strlen (file->target) + 1);
    }
  return g_variant_new (
      "(u^aay@ay@ay)", (guint32) sizeof (HlVersionFile), self->roots,
      encode_bytes (names->str, names->len),
      encode_bytes (self->files->data, self->files->len * sizeof (HlVersionFile)));
}

/* Returns the name at `*next` and moves on, or returns NULL at `end`. */
static const char *
take_name (const char **next, const char *end)
{
  const char *name = *next;

  if (name >= end)
    return NULL;
  *next += strlen (name) + 1;
  return name;
}

HlVersion *
hl_version_decode (GVariant *encoded)
{
  g_autoptr (GVariant) names = NULL;
  g_autoptr (GVariant) files = NULL;
  g_autoptr (HlVersion) self = NULL;
  g_autofree const char **roots = NULL;
  const char *next, *end;
  guint32 file_bytes;

  if (!g_variant_is_of_type (encoded, G_VARIANT_TYPE (ENCODED_TYPE)))
    return NULL;
  g_variant_get (encoded, "(u^a&ay@ay@ay)", &file_bytes, &roots, &names, &files);
  if (file_bytes != sizeof (HlVersionFile))
    return NULL;
  self = hl_version_new (roots);
  if (g_variant_get_size (names) == 0)
    return g_steal_pointer (&self);

  next = g_string_chunk_insert_len (self->names, g_variant_get_data (names),
                                    (gssize) g_variant_get_size (names));
  end = next + g_variant_get_size (names);
  g_array_append_vals (self->files, g_variant_get_data (files),
                       g_variant_get_size (files) / file_bytes);
  for (guint i = 0; i < self->files->len; i++)
    {
      HlVersionFile *file = &g_array_index (self->files, HlVersionFile, i);

      file->path = take_name (&next, end);
      file->target = take_name (&next, end);
      if (!file->target)
        return NULL;
    }
  return g_steal_pointer (&self);
}

const HlVersionFile *
hl_version_find (const HlVersion *self, const char *path)
{
  guint index;

  g_return_val_if_fail (self != NULL && path != NULL, NULL);

  /* A file starts with its path, and so compares as one. */
  if (!g_array_binary_search (self->files, &path, hl_path_compare, &index))
    return NULL;
  return &g_array_index (self->files, HlVersionFile, index);
}

gboolean
hl_version_covers (const HlVersion *self, const char *path)
{
  g_return_val_if_fail (self != NULL && path != NULL, FALSE);

  return hl_path_is_within_any (path, (const char *const *) self->roots);
}

gboolean
hl_version_has_new_product (const HlVersion *self, gint64 since_ns)
{
  g_return_val_if_fail (self != NULL, FALSE);

  for (guint i = 0; i < self->files->len; i++)
    {
      const HlVersionFile *file = &g_array_index (self->files, HlVersionFile, i);

      if (S_ISREG (file->mode) && file->traits & HL_VERSION_FILE_PRODUCT
          && file->modified_ns >= since_ns - HL_FILE_CLOCK_LAG_NS
          && !g_str_has_suffix (file->path, ".pyc"))
        return TRUE;
    }
  return FALSE;
}

static gboolean
are_same (const HlVersionFile *a, const HlVersionFile *b)
{
  if (S_ISDIR (a->mode) && S_ISDIR (b->mode))
    return TRUE;
  if (a->mode != b->mode || a->size != b->size)
    return FALSE;
  if (S_ISLNK (a->mode))
    return g_str_equal (a->target, b->target);
  if (hl_content_hash_is_known (a->hash) && hl_content_hash_is_known (b->hash))
    return hl_content_hash_equal (a->hash, b->hash);
  return a->modified_ns == b->modified_ns;
}

static const HlVersionFile *
get_file (const HlVersion *self, guint index)
{
  return index < self->files->len ? &g_array_index (self->files, HlVersionFile, index) : NULL;
}

GArray *
hl_version_compare (const HlVersion *before, const HlVersion *after)
{
  GArray *changes;
  guint i = 0, j = 0;

  g_return_val_if_fail (before != NULL && after != NULL, NULL);

  changes = g_array_new (FALSE, FALSE, sizeof (HlVersionChange));
  while (i < before->files->len || j < after->files->len)
    {
      const HlVersionFile *old = get_file (before, i), *new = get_file (after, j);
      int order = old && new ? strcmp (old->path, new->path) : (old == NULL) - (new == NULL);
      HlVersionChange change = { .before = order <= 0 ? old : NULL,
                                 .after = order >= 0 ? new : NULL };

      i += change.before != NULL;
      j += change.after != NULL;
      if (change.before && change.after && are_same (old, new))
        continue;
      change.path = hl_version_change_get_file (&change)->path;
      if (hl_version_covers (before, change.path) && hl_version_covers (after, change.path))
        g_array_append_val (changes, change);
    }
  return changes;
}

const HlVersionFile *
hl_version_change_get_file (const HlVersionChange *self)
{
  return self->after ? self->after : self->before;
}
