/* Finds the texts of an encoded profile that could hold a private value, and rewrites them. The
 * functions that return a boolean say whether they changed anything. */

#include "model/hl-profile-variant.h"

#include "model/hl-dictionary.h"

/* Gives a key that the dictionary has another value. The keys keep their order, so that a run which
 * is handed on twice gives the same file. */
static gboolean
replace (GVariant **dictionary, const char *key, GVariant *value)
{
  g_autoptr (GVariant) owned = g_variant_ref_sink (value);
  g_autoptr (GVariant) old = g_variant_lookup_value (*dictionary, key, NULL);
  GVariantBuilder entries;
  GVariantIter iter;
  const char *name;
  GVariant *other;

  if (hl_variant_is_same (owned, old))
    return FALSE;
  g_variant_builder_init (&entries, G_VARIANT_TYPE_VARDICT);
  g_variant_iter_init (&iter, *dictionary);
  while (g_variant_iter_loop (&iter, "{&sv}", &name, &other))
    g_variant_builder_add (&entries, "{sv}", name, g_str_equal (name, key) ? owned : other);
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
filter_threads (const HlTextFilter *filter, GVariant **profile)
{
  g_autoptr (GVariant) list = hl_dictionary_find_list (*profile, "threads", "a(msxxu)");
  g_auto (GVariantBuilder) rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(msxxu)"));

  for (gsize i = 0; list && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GString) name = NULL;
      HlThread thread;

      g_variant_get_child (list, i, "(m&sxxu)", &thread.name, &thread.pid, &thread.tid,
                           &thread.part);
      if (thread.name)
        {
          g_autofree char *filtered = filter->thread_name (filter->data, thread.name);
          g_autofree char *valid = g_utf8_make_valid (filtered, -1);

          name = g_string_new (valid);
          /* Without numbers, only their names keep threads apart. */
          if (thread.tid == HL_UNKNOWN && !g_str_equal (valid, thread.name))
            g_string_append_printf (name, " %zu", i + 1);
        }
      g_variant_builder_add (&rows, "(msxxu)", name ? name->str : NULL, thread.pid, thread.tid,
                             thread.part);
    }
  return list && replace (profile, "threads", g_variant_builder_end (&rows));
}

static gboolean
filter_notes (const HlTextFilter *filter, GVariant **profile)
{
  g_autoptr (GVariant) list = hl_dictionary_find_list (*profile, "notes", "a(us)");
  g_auto (GVariantBuilder) rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(us)"));

  for (gsize i = 0; list && i < g_variant_n_children (list); i++)
    {
      g_autofree char *text = NULL;
      guint32 kind;

      g_variant_get_child (list, i, "(us)", &kind, &text);
      g_variant_builder_add (&rows, "(u@s)", kind, make_string (filter->text (filter->data, text)));
    }
  return list && replace (profile, "notes", g_variant_builder_end (&rows));
}

/* With --subprocesses, py-spy roots each stack in a frame that is named after a command line. */
static gboolean
filter_process_frames (const HlTextFilter *filter, GVariant **profile, const char *key)
{
  g_autoptr (GVariant) column = g_variant_lookup_value (*profile, key, G_VARIANT_TYPE_BYTESTRING);
  g_autoptr (GString) filtered = g_string_new (NULL);
  gsize length = 0;
  const char *names = column ? g_variant_get_fixed_array (column, &length, 1) : NULL;

  if (length == 0 || names[length - 1] != '\0' || !memmem (names, length, ":\"", 2))
    return FALSE;
  for (const char *name = names; name < names + length; name += strlen (name) + 1)
    {
      const char *quote = g_str_has_prefix (name, "process ") ? strstr (name, ":\"") : NULL;
      g_autofree char *command = quote ? filter->command (filter->data, quote) : NULL;

      g_string_append_len (filtered, name, quote ? quote - name : -1);
      if (command)
        g_string_append (filtered, command);
      g_string_append_c (filtered, '\0');
    }
  return replace (profile, key,
                  g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, filtered->str, filtered->len, 1));
}

static gboolean
filter_tables (const HlTextFilter *filter, GVariant **profile)
{
  gboolean has_changed = FALSE;
  const char *command;

  if (g_variant_lookup (*profile, "command", "&s", &command) && *command)
    has_changed =
        replace (profile, "command", make_string (filter->command (filter->data, command)));
  has_changed |= filter_process_frames (filter, profile, "function-name");
  has_changed |= filter_process_frames (filter, profile, "function-symbol");
  has_changed |= filter_threads (filter, profile);
  has_changed |= filter_notes (filter, profile);
  return has_changed;
}

gboolean
hl_profile_filter_texts (GVariant **dictionary, const HlTextFilter *filter)
{
  g_return_val_if_fail (dictionary != NULL && filter != NULL, FALSE);

  g_autoptr (GVariant) parts = hl_dictionary_find_list (*dictionary, "parts", "a(sa{sv})");
  g_auto (GVariantBuilder) rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(sa{sv})"));
  gboolean has_changed = FALSE;

  /* The parts come first: their commands tell what the notes of their sum must lose. */
  for (gsize i = 0; parts && i < g_variant_n_children (parts); i++)
    {
      g_autoptr (GVariant) part = NULL;
      g_autofree char *filtered = NULL;
      const char *name;

      g_variant_get_child (parts, i, "(&s@a{sv})", &name, &part);
      has_changed |= filter_tables (filter, &part);
      filtered = filter->text (filter->data, name);
      has_changed |= !g_str_equal (filtered, name);
      g_variant_builder_add (&rows, "(@s@a{sv})", make_string (g_steal_pointer (&filtered)), part);
    }
  if (has_changed)
    replace (dictionary, "parts", g_variant_builder_end (&rows));
  has_changed |= filter_tables (filter, dictionary);
  return has_changed;
}
