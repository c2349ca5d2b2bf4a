#include "run/hl-redaction.h"

#include "analysis/hl-remarks.h"
#include "model/hl-profile-variant.h"
#include "model/hl-run.h"
#include "run/hl-mask.h"
#include "run/hl-private-files.h"
#include "symbols/hl-machine-code.h"

#define REMARK_FILE_COLUMN 2
#define NOTE_STRINGS_COLUMN 3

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

/* Replaces a dictionary by one in which `key` has this value, or is missing if that is NULL. The
 * keys keep their order, so that a run which is handed on again stays the same file. Returns
 * whether that changed anything. */
static gboolean
set_key (GVariant **dictionary, const char *key, GVariant *value)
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

/* Takes `text`. */
static GVariant *
make_string (char *text)
{
  g_autofree char *owned = text;

  return g_variant_new_take_string (g_utf8_make_valid (owned, -1));
}

static gboolean
mask_threads (HlMask *mask, GVariant **profile)
{
  g_autoptr (GVariant) list = hl_run_find_list (*profile, "threads", "a(msxxu)");
  g_auto (GVariantBuilder) rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(msxxu)"));

  for (gsize i = 0; list && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GString) name = NULL;
      HlThread thread;

      g_variant_get_child (list, i, "(m&sxxu)", &thread.name, &thread.pid, &thread.tid,
                           &thread.part);
      if (thread.name)
        {
          g_autofree char *masked = hl_mask_thread_name (mask, thread.name);
          g_autofree char *valid = g_utf8_make_valid (masked, -1);

          name = g_string_new (valid);
          /* Without numbers, only their names keep threads apart. */
          if (thread.tid == HL_UNKNOWN && !g_str_equal (valid, thread.name))
            g_string_append_printf (name, " %zu", i + 1);
        }
      g_variant_builder_add (&rows, "(msxxu)", name ? name->str : NULL, thread.pid, thread.tid,
                             thread.part);
    }
  return list && set_key (profile, "threads", g_variant_builder_end (&rows));
}

/* Masks the text in one column of a list of pairs. */
static gboolean
mask_column (HlMask *mask, GVariant **dictionary, const char *key, const char *type, guint column)
{
  g_autoptr (GVariant) list = hl_run_find_list (*dictionary, key, type);
  g_auto (GVariantBuilder) rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (type));

  for (gsize i = 0; list && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) row = g_variant_get_child_value (list, i);
      g_autoptr (GVariant) text = g_variant_get_child_value (row, column);
      g_autoptr (GVariant) other = g_variant_get_child_value (row, 1 - column);
      GVariant *pair[2];

      pair[column] = make_string (hl_mask_text (mask, g_variant_get_string (text, NULL)));
      pair[1 - column] = other;
      g_variant_builder_add_value (&rows, g_variant_new_tuple (pair, 2));
    }
  return list && set_key (dictionary, key, g_variant_builder_end (&rows));
}

/* With --subprocesses, py-spy roots each stack in a frame that is named after a command line. */
static gboolean
mask_process_frames (HlMask *mask, GVariant **profile, const char *key)
{
  g_autoptr (GVariant) column = g_variant_lookup_value (*profile, key, G_VARIANT_TYPE_BYTESTRING);
  g_autoptr (GString) masked = g_string_new (NULL);
  gsize length = 0;
  const char *names = column ? g_variant_get_fixed_array (column, &length, 1) : NULL;

  if (length == 0 || names[length - 1] != '\0' || !memmem (names, length, ":\"", 2))
    return FALSE;
  for (const char *name = names; name < names + length; name += strlen (name) + 1)
    {
      const char *quote = g_str_has_prefix (name, "process ") ? strstr (name, ":\"") : NULL;
      g_autofree char *command = quote ? hl_mask_command (mask, quote) : NULL;

      g_string_append_len (masked, name, quote ? quote - name : -1);
      if (command)
        g_string_append (masked, command);
      g_string_append_c (masked, '\0');
    }
  return set_key (profile, key,
                  g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, masked->str, masked->len, 1));
}

static gboolean
mask_tables (HlMask *mask, GVariant **profile)
{
  const char *command = hl_run_get_text (*profile, "command");
  gboolean has_changed =
      command && set_key (profile, "command", make_string (hl_mask_command (mask, command)));

  has_changed |= mask_process_frames (mask, profile, "function-name");
  has_changed |= mask_process_frames (mask, profile, "function-symbol");
  has_changed |= mask_threads (mask, profile);
  has_changed |= mask_column (mask, profile, "notes", "a(us)", 1);
  return has_changed;
}

static gboolean
mask_profile (HlMask *mask, GVariant **profile)
{
  g_autoptr (GVariant) parts = hl_run_find_list (*profile, "parts", "a(sa{sv})");
  g_auto (GVariantBuilder) rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(sa{sv})"));
  gboolean has_changed = FALSE;

  /* The parts come first: their commands tell what the notes of their sum must lose. */
  for (gsize i = 0; parts && i < g_variant_n_children (parts); i++)
    {
      g_autoptr (GVariant) part = NULL;
      g_autofree char *masked = NULL;
      const char *name;

      g_variant_get_child (parts, i, "(&s@a{sv})", &name, &part);
      has_changed |= mask_tables (mask, &part);
      masked = hl_mask_text (mask, name);
      has_changed |= !g_str_equal (masked, name);
      g_variant_builder_add (&rows, "(@s@a{sv})", make_string (g_steal_pointer (&masked)), part);
    }
  if (has_changed)
    set_key (profile, "parts", g_variant_builder_end (&rows));
  return mask_tables (mask, profile) || has_changed;
}

static gboolean
mask_profiles (HlMask *mask, GVariant **data, const char *key)
{
  g_autoptr (GVariant) list = hl_run_find_list (*data, key, "aa{sv}");
  g_auto (GVariantBuilder) rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aa{sv}"));
  gboolean has_changed = FALSE;

  for (gsize i = 0; list && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) profile = g_variant_get_child_value (list, i);

      has_changed |= mask_profile (mask, &profile);
      g_variant_builder_add_value (&rows, profile);
    }
  return has_changed && set_key (data, key, g_variant_builder_end (&rows));
}

static gboolean
mask_config (HlMask *mask, GVariant **facts)
{
  g_autoptr (HlRunConfig) config = hl_run_config_decode (*facts);
  g_autoptr (HlRunConfig) masked = hl_mask_config (mask, config);
  g_auto (GVariantDict) encoded = G_VARIANT_DICT_INIT (NULL);
  g_autoptr (GVariant) fields = NULL;
  gboolean differs = FALSE;

  for (const char *const *key = hl_run_config_keys; *key; key++)
    differs |= !g_str_equal (hl_run_config_get (masked, *key), hl_run_config_get (config, *key));
  hl_run_config_encode (masked, &encoded);
  fields = g_variant_dict_lookup_value (&encoded, "config", NULL);
  return differs && set_key (facts, "config", fields);
}

static gboolean
mask_run (HlMask *mask, HlRunContents *run)
{
  gboolean has_changed = mask_config (mask, &run->facts);
  const char *flags = hl_run_get_text (run->facts, "compiler-flags");

  if (flags)
    has_changed |=
        set_key (&run->facts, "compiler-flags", make_string (hl_mask_compiler_flags (flags)));
  has_changed |= mask_profiles (mask, &run->data, "profiles");
  has_changed |= mask_profiles (mask, &run->data, "baseline-profiles");
  has_changed |= mask_column (mask, &run->facts, "problems", "a(sms)", 0);
  return has_changed;
}

static HlMask *
make_mask (GVariant *facts, GVariant *data)
{
  g_autoptr (HlRunConfig) config = hl_run_config_decode (facts);
  g_autofree const char **found_earlier = NULL;

  g_variant_lookup (data, "private-values", "^a&ay", &found_earlier);
  return hl_mask_new (config, found_earlier);
}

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
  set_key (data, key, list ? g_variant_builder_end (&rows) : NULL);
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
  set_key (data, "code", g_variant_builder_end (&kept_code));
  set_key (data, "code-notes", g_variant_builder_end (&kept_notes));
}

static void
leave_out_sources (HlRedaction *self, const char *folder)
{
  g_auto (GStrv) all_private = sort_sources (self, folder);
  g_autoptr (GVariant) names =
      g_variant_ref_sink (g_variant_new_strv ((const char *const *) all_private, -1));

  set_key (&self->whole.data, "private-sources", names);
  set_key (&self->shared.data, "private-sources", names);
  if (!*self->private_sources)
    return;
  drop_rows (&self->shared.data, "sources", "a(sbay)", 0, self->private_sources);
  drop_rows (&self->shared.data, "remarks", HL_REMARKS_TYPE, REMARK_FILE_COLUMN,
             self->private_sources);
  drop_code (&self->shared.data, self->private_sources);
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
  leave_out_sources (self, home);
  self->hides_values = mask_run (mask, &self->shared);

  found = hl_mask_list_found (mask);
  if (*found)
    set_key (&self->whole.data, "private-values",
             g_variant_new_bytestring_array ((const char *const *) found, -1));
  set_key (&self->shared.data, "private-values", NULL);
  set_key (&self->whole.facts, "redacted", NULL);
  set_key (&self->shared.facts, "redacted", g_variant_new_boolean (TRUE));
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
  set_key (data, key, g_variant_builder_end (&items));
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

  return mask_profile (mask, &tables) ? hl_profile_decode (tables, error)
                                      : hl_profile_ref (profile);
}
