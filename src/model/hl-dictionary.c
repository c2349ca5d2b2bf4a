/* Keeps the time for reading an untrusted list in proportion to its size. */

#include "model/hl-dictionary.h"

#define LONG_LIST 1000

/* Until a list is known to be sound, GLib checks the offsets of all earlier items for each item
 * that is read. Proving it sound goes through each of its bytes instead, so that is done only where
 * it is the cheaper. */
static gboolean
is_readable (GVariant *value)
{
  guint64 n_items;

  if (!g_variant_is_of_type (value, G_VARIANT_TYPE_ARRAY))
    return TRUE;
  n_items = g_variant_n_children (value);
  return n_items < LONG_LIST || n_items < g_variant_get_size (value) / n_items
         || g_variant_is_normal_form (value);
}

GVariant *
hl_dictionary_find_list (GVariant *dictionary, const char *key, const char *type)
{
  g_autoptr (GVariant) list = NULL;

  g_return_val_if_fail (dictionary != NULL && key != NULL && type != NULL, NULL);

  list = g_variant_lookup_value (dictionary, key, G_VARIANT_TYPE (type));
  return list && is_readable (list) ? g_steal_pointer (&list) : NULL;
}

GVariant *
hl_dictionary_take (GVariantDict *dictionary, const char *key, const char *type)
{
  g_autoptr (GVariant) value = NULL;

  g_return_val_if_fail (dictionary != NULL && key != NULL && type != NULL, NULL);

  value = g_variant_dict_lookup_value (dictionary, key, G_VARIANT_TYPE (type));
  g_variant_dict_remove (dictionary, key);
  return value && is_readable (value) ? g_steal_pointer (&value) : NULL;
}

/* g_variant_equal() would print both values, if either came from a file. */
gboolean
hl_variant_is_same (GVariant *a, GVariant *b)
{
  g_autoptr (GBytes) a_bytes = NULL;
  g_autoptr (GBytes) b_bytes = NULL;

  g_return_val_if_fail (a != NULL, FALSE);

  if (a == b || !b || !g_variant_is_of_type (a, g_variant_get_type (b)))
    return a == b;
  a_bytes = g_variant_get_data_as_bytes (a);
  b_bytes = g_variant_get_data_as_bytes (b);
  return g_bytes_equal (a_bytes, b_bytes);
}
