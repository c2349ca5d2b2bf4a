/* Finds each text of a run that could hold a private value, and has it masked. */

#include "run/store/hl-redaction-private.h"

#include "model/hl-run.h"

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
  return list && hl_dictionary_set (profile, "threads", g_variant_builder_end (&rows));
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
  return list && hl_dictionary_set (dictionary, key, g_variant_builder_end (&rows));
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
  return hl_dictionary_set (
      profile, key, g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, masked->str, masked->len, 1));
}

static gboolean
mask_tables (HlMask *mask, GVariant **profile)
{
  const char *command = hl_run_get_text (*profile, "command");
  gboolean has_changed =
      command
      && hl_dictionary_set (profile, "command", make_string (hl_mask_command (mask, command)));

  has_changed |= mask_process_frames (mask, profile, "function-name");
  has_changed |= mask_process_frames (mask, profile, "function-symbol");
  has_changed |= mask_threads (mask, profile);
  has_changed |= mask_column (mask, profile, "notes", "a(us)", 1);
  return has_changed;
}

gboolean
hl_redact_tables (HlMask *mask, GVariant **profile)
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
    hl_dictionary_set (profile, "parts", g_variant_builder_end (&rows));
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

      has_changed |= hl_redact_tables (mask, &profile);
      g_variant_builder_add_value (&rows, profile);
    }
  return has_changed && hl_dictionary_set (data, key, g_variant_builder_end (&rows));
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
  return differs && hl_dictionary_set (facts, "config", fields);
}

/* A program may name a file after a variable. */
static gboolean
mask_written_names (HlMask *mask, GVariant **facts)
{
  g_autoptr (GVariant) written = hl_run_find_list (*facts, "written", "a(ays)");
  g_auto (GVariantBuilder) rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ays)"));
  g_auto (GStrv) varying = NULL;
  gboolean has_changed;

  for (gsize i = 0; written && i < g_variant_n_children (written); i++)
    {
      g_autofree char *masked = NULL;
      const char *name, *digest;

      g_variant_get_child (written, i, "(^&ay&s)", &name, &digest);
      masked = hl_mask_text (mask, name);
      g_variant_builder_add (&rows, "(^ays)", masked, digest);
    }
  has_changed = written && hl_dictionary_set (facts, "written", g_variant_builder_end (&rows));
  if (!g_variant_lookup (*facts, "varying", "^aay", &varying))
    return has_changed;
  for (GStrv name = varying; *name; name++)
    {
      g_autofree char *plain = *name;

      *name = hl_mask_text (mask, plain);
    }
  return hl_dictionary_set (facts, "varying",
                            g_variant_new_bytestring_array ((const char *const *) varying, -1))
         || has_changed;
}

gboolean
hl_redact_texts (HlMask *mask, HlRunContents *run)
{
  gboolean has_changed = mask_config (mask, &run->facts);
  const char *flags = hl_run_get_text (run->facts, "compiler-flags");

  if (flags)
    has_changed |= hl_dictionary_set (&run->facts, "compiler-flags",
                                      make_string (hl_mask_compiler_flags (flags)));
  has_changed |= mask_profiles (mask, &run->data, "profiles");
  has_changed |= mask_profiles (mask, &run->data, "baseline-profiles");
  has_changed |= mask_column (mask, &run->facts, "problems", "a(sms)", 0);
  has_changed |= mask_written_names (mask, &run->facts);
  return has_changed;
}
