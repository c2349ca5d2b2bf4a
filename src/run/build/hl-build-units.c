/* The log has three texts for each unit, each ended by NUL. Flags are split at blanks on their way
 * to the compiler, so they name a file by a checksum of its path. */

#include "run/build/hl-build-units.h"

#include "run/targets/hl-project-files.h"

#define N_FIELDS 3
#define KEY_DIGITS 16

void
hl_build_unit_free (HlBuildUnit *self)
{
  g_free (self->source);
  g_free (self->folder);
  g_free (self->object);
  g_free (self);
}

static gboolean
is_probe (const char *source, const char *folder)
{
  return hl_text_matches (source, "/conftest\\.[^/]+\\z")
         || hl_text_matches (folder, "/(CMakeFiles|meson-private)(/|\\z)");
}

GPtrArray *
hl_build_units_parse (const char *log, gsize length)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *units = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_build_unit_free);
  const char *fields[N_FIELDS];
  guint n_fields = 0;

  g_return_val_if_fail (log != NULL, units);

  for (const char *start = log, *end; (end = memchr (start, '\0', log + length - start));
       start = end + 1)
    {
      HlBuildUnit *unit;

      fields[n_fields++] = start;
      if (n_fields < N_FIELDS)
        continue;
      n_fields = 0;
      if (is_probe (fields[0], fields[1])
          || !g_hash_table_add (seen, g_strjoin ("\n", fields[1], fields[2], NULL)))
        continue;
      unit = g_new (HlBuildUnit, 1);
      *unit = (HlBuildUnit){ .source = g_strdup (fields[0]),
                             .folder = g_strdup (fields[1]),
                             .object = g_strdup (fields[2]) };
      g_ptr_array_add (units, unit);
    }
  return units;
}

void
hl_build_flags_append_for (GString *flags, const char *source, const char *own)
{
  g_autofree char *key =
      source ? g_compute_checksum_for_string (G_CHECKSUM_SHA1, source, -1) : NULL;

  g_return_if_fail (flags != NULL && own != NULL);

  g_string_append_printf (flags, " --hotline-for=,%.*s, %s", KEY_DIGITS, key ? key : "others", own);
}
