/* Takes private source files out of a run, with all that was made from them. */

#include "run/store/hl-redaction-private.h"

#include "analysis/code/hl-remarks.h"
#include "model/hl-run.h"
#include "run/store/hl-private-files.h"
#include "symbols/disasm/hl-machine-code.h"

#define REMARK_FILE_COLUMN 2
#define NOTE_STRINGS_COLUMN 3

/* In a sum of runs, a file's other texts are named as in "a.c (version 2)". */
static gboolean
is_version_of_any (const char *name, const char *const *files)
{
  for (; *files; files++)
    if (g_str_equal (name, *files)
        || (g_str_has_prefix (name, *files)
            && g_str_has_prefix (name + strlen (*files), " (version ")))
      return TRUE;
  return FALSE;
}

/* Sorts the run's sources into the two lists. Returns the names of all that were ever found to be
 * private, whether or not the run still has their text. */
static GStrv
sort_sources (HlRedaction *self, const char *folder)
{
  g_autoptr (GVariant) list = hl_run_find_list (self->whole.data, "sources", "a(sbay)");
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GStrvBuilder) shared = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) private = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) all_private = g_strv_builder_new ();
  g_autoptr (GHashTable) ignored = NULL;
  g_autofree const char **known = NULL;

  if (g_variant_lookup (self->whole.data, "private-sources", "^a&s", &known))
    g_strv_builder_addv (all_private, known);
  for (gsize i = 0; list && i < g_variant_n_children (list); i++)
    {
      char *name;

      g_variant_get_child (list, i, "(sb@ay)", &name, NULL, NULL);
      g_ptr_array_add (names, name);
      g_ptr_array_add (paths, g_canonicalize_filename (name, folder));
    }
  ignored = hl_find_ignored_paths (paths);
  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *parent = g_path_get_dirname (paths->pdata[i]);
      gboolean was_private = known && is_version_of_any (names->pdata[i], known);
      /* Of a file that was never judged, and whose folder is gone, nobody can say any more. */
      gboolean is_private = was_private || g_hash_table_contains (ignored, paths->pdata[i])
                            || (!known
                                && (hl_path_is_hidden (paths->pdata[i], folder)
                                    || !g_file_test (parent, G_FILE_TEST_IS_DIR)));

      g_strv_builder_add (is_private ? private : shared, names->pdata[i]);
      if (is_private && !(known && g_strv_contains (known, names->pdata[i])))
        g_strv_builder_add (all_private, names->pdata[i]);
    }
  self->sources = g_strv_builder_end (shared);
  self->private_sources = g_strv_builder_end (private);
  return g_strv_builder_end (all_private);
}

static gboolean
names_any (GVariant *strings, const char *const *names)
{
  g_autofree const char **list = g_variant_get_strv (strings, NULL);

  for (const char **string = list; *string; string++)
    if (g_strv_contains (names, *string))
      return TRUE;
  return FALSE;
}

/* Drops the rows of a list that name one of these files in a column. */
static void
drop_rows (GVariant **data, const char *key, const char *type, guint column, GStrv files)
{
  g_autoptr (GVariant) list = hl_run_find_list (*data, key, type);
  g_auto (GVariantBuilder) rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (type));

  for (gsize i = 0; list && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) row = g_variant_get_child_value (list, i);
      const char *file;

      g_variant_get_child (row, column, "&s", &file);
      if (!g_strv_contains ((const char *const *) files, file))
        g_variant_builder_add_value (&rows, row);
    }
  hl_dictionary_set (data, key, list ? g_variant_builder_end (&rows) : NULL);
}

/* A compiler can put the constants of a private file straight into the instructions. The two lists
 * have a row each for the same symbols, in the same order. */
static void
drop_code (GVariant **data, GStrv files)
{
  g_autoptr (GVariant) code = hl_run_find_list (*data, "code", "a" HL_CODE_TYPE);
  g_autoptr (GVariant) notes = hl_run_find_list (*data, "code-notes", "a" HL_CODE_NOTES_TYPE);
  GVariantBuilder kept_code = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" HL_CODE_TYPE));
  GVariantBuilder kept_notes = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" HL_CODE_NOTES_TYPE));
  gsize n = code && notes ? MIN (g_variant_n_children (code), g_variant_n_children (notes)) : 0;

  for (gsize i = 0; i < n; i++)
    {
      g_autoptr (GVariant) symbol = g_variant_get_child_value (code, i);
      g_autoptr (GVariant) note = g_variant_get_child_value (notes, i);
      g_autoptr (GVariant) strings = g_variant_get_child_value (note, NOTE_STRINGS_COLUMN);

      if (names_any (strings, (const char *const *) files))
        continue;
      g_variant_builder_add_value (&kept_code, symbol);
      g_variant_builder_add_value (&kept_notes, note);
    }
  hl_dictionary_set (data, "code", g_variant_builder_end (&kept_code));
  hl_dictionary_set (data, "code-notes", g_variant_builder_end (&kept_notes));
}

void
hl_redact_sources (HlRedaction *self, const char *folder)
{
  g_auto (GStrv) all_private = sort_sources (self, folder);
  g_autoptr (GVariant) names =
      g_variant_ref_sink (g_variant_new_strv ((const char *const *) all_private, -1));

  hl_dictionary_set (&self->whole.data, "private-sources", names);
  hl_dictionary_set (&self->shared.data, "private-sources", names);
  if (!*self->private_sources)
    return;
  drop_rows (&self->shared.data, "sources", "a(sbay)", 0, self->private_sources);
  drop_rows (&self->shared.data, "remarks", HL_REMARKS_TYPE, REMARK_FILE_COLUMN,
             self->private_sources);
  drop_code (&self->shared.data, self->private_sources);
}
