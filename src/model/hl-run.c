#include "model/hl-run.h"

#include "model/hl-profile-variant.h"

#define LONG_LIST 1000

static const struct
{
  const char *key;
  gsize offset;
} figures[] = {
  { "wall", offsetof (HlRepeat, wall_ns) },         { "user", offsetof (HlRepeat, user_ns) },
  { "system", offsetof (HlRepeat, system_ns) },     { "peak", offsetof (HlRepeat, peak_bytes) },
  { "status", offsetof (HlRepeat, status) },        { "cost", offsetof (HlRepeat, cost) },
  { "overhead", offsetof (HlRepeat, overhead_ns) }, { "queued", offsetof (HlRepeat, queued_ns) },
  { "others", offsetof (HlRepeat, others_ns) },     { "cores", offsetof (HlRepeat, n_cores) },
};

GVariant *
hl_repeat_encode (const HlRepeat *repeat)
{
  GVariantDict dict = G_VARIANT_DICT_INIT (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (figures); i++)
    g_variant_dict_insert (&dict, figures[i].key, "x",
                           G_STRUCT_MEMBER (gint64, repeat, figures[i].offset));
  g_variant_dict_insert (&dict, "digest", "s", repeat->digest);
  return g_variant_dict_end (&dict);
}

const char *
hl_run_get_text (GVariant *dictionary, const char *key)
{
  const char *text;

  return dictionary && g_variant_lookup (dictionary, key, "&s", &text) && *text ? text : NULL;
}

gint64
hl_run_get_number (GVariant *dictionary, const char *key)
{
  gint64 number;

  return dictionary && g_variant_lookup (dictionary, key, "x", &number) ? number : HL_UNKNOWN;
}

GVariant *
hl_run_find_list (GVariant *dictionary, const char *key, const char *type)
{
  g_autoptr (GVariant) list =
      dictionary ? g_variant_lookup_value (dictionary, key, G_VARIANT_TYPE (type)) : NULL;

  /* Until a list is known to be sound, GLib checks all of it for each item that is read. A short
   * one is spared the check, which would go through each byte of its items. */
  return list && (g_variant_n_children (list) < LONG_LIST || g_variant_is_normal_form (list))
             ? g_steal_pointer (&list)
             : NULL;
}

gboolean
hl_run_is_baseline_of (GVariant *before, GVariant *after)
{
  const char *id = hl_run_get_text (before, "id");

  return id && g_strcmp0 (id, hl_run_get_text (after, "baseline")) == 0;
}

GArray *
hl_run_list_repeats (GVariant *facts, const char *key)
{
  g_autoptr (GVariant) list = hl_run_find_list (facts, key, "aa{sv}");
  GArray *repeats = g_array_new (FALSE, FALSE, sizeof (HlRepeat));

  for (gsize i = 0; list && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) dictionary = g_variant_get_child_value (list, i);
      const char *digest = hl_run_get_text (dictionary, "digest");
      HlRepeat repeat;

      for (guint f = 0; f < G_N_ELEMENTS (figures); f++)
        G_STRUCT_MEMBER (gint64, &repeat, figures[f].offset) =
            hl_run_get_number (dictionary, figures[f].key);
      g_strlcpy (repeat.digest, digest ? digest : "", sizeof repeat.digest);
      g_array_append_val (repeats, repeat);
    }
  return repeats;
}

static int
compare_lengths (gconstpointer left, gconstpointer right)
{
  const HlRepeat *a = *(HlRepeat *const *) left, *b = *(HlRepeat *const *) right;

  return (a->wall_ns > b->wall_ns) - (a->wall_ns < b->wall_ns);
}

guint
hl_run_find_typical (const GArray *repeats)
{
  g_autoptr (GPtrArray) order = g_ptr_array_new ();

  for (guint i = 0; i < repeats->len; i++)
    g_ptr_array_add (order, &g_array_index (repeats, HlRepeat, i));
  g_ptr_array_sort (order, compare_lengths);
  return order->len ? (HlRepeat *) order->pdata[(order->len - 1) / 2] - (HlRepeat *) repeats->data
                    : 0;
}

GPtrArray *
hl_run_decode_profiles (GVariant *data, const char *key, GError **error)
{
  g_autoptr (GVariant) list = hl_run_find_list (data, key, "aa{sv}");
  g_autoptr (GPtrArray) profiles =
      g_ptr_array_new_with_free_func ((GDestroyNotify) hl_profile_unref);

  for (gsize i = 0; list && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) dictionary = g_variant_get_child_value (list, i);
      HlProfile *profile = hl_profile_decode (dictionary, error);

      if (!profile)
        return NULL;
      g_ptr_array_add (profiles, profile);
    }
  return g_steal_pointer (&profiles);
}

GBytes *
hl_run_dup_source (GVariant *data, const char *path, gboolean *is_newer)
{
  g_autoptr (GVariant) sources = hl_run_find_list (data, "sources", "a(sbay)");

  for (gsize i = 0; sources && i < g_variant_n_children (sources); i++)
    {
      g_autoptr (GVariant) text = NULL;
      const char *name;

      g_variant_get_child (sources, i, "(&sb@ay)", &name, is_newer, &text);
      if (g_str_equal (name, path))
        return g_variant_get_data_as_bytes (text);
    }
  return NULL;
}
