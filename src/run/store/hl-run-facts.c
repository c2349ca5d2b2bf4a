#include "run/store/hl-run-facts.h"

#include <glib/gi18n.h>

#include "model/hl-run.h"
#include "present/hl-present.h"

/* In the order of hl_run_config_keys. */
static const char *const titles[] = {
  N_ ("Build command"),
  N_ ("Extra compiler flags"),
  N_ ("Program"),
  N_ ("Arguments"),
  N_ ("Folder"),
  N_ ("Environment"),
  N_ ("Input file"),
  N_ ("Launcher"),
  N_ ("Attached process"),
  N_ ("Recorder"),
  N_ ("Preset"),
  N_ ("Link statically"),
  N_ ("Start paused"),
  N_ ("Stop after"),
  N_ ("Repeats asked for"),
  N_ ("Files to check"),
  N_ ("Tolerance"),
  N_ ("Lines to ignore"),
  N_ ("Files to ignore"),
  N_ ("Test command"),
  N_ ("Compiler remarks"),
};

G_STATIC_ASSERT (sizeof titles == sizeof (HlRunConfig));

/* Takes `value`, which may be NULL or empty. */
static void
add (GStrvBuilder *pairs, const char *title, char *value)
{
  g_autofree char *valid = value ? g_utf8_make_valid (value, -1) : NULL;

  if (valid && *valid)
    g_strv_builder_add_many (pairs, title, valid, NULL);
  g_free (value);
}

GStrv
hl_run_config_describe (const HlRunConfig *config)
{
  g_autoptr (GStrvBuilder) pairs = g_strv_builder_new ();

  for (guint i = 0; i < G_N_ELEMENTS (titles); i++)
    add (pairs, _ (titles[i]), g_strdup (hl_run_config_get (config, hl_run_config_keys[i])));
  if (hl_run_config_lacks_values (config))
    add (pairs, _ ("Incomplete"),
         g_strdup (_ ("Private values were left out. Fill them in before you run it.")));
  return g_strv_builder_end (pairs);
}

static void
add_repeat (GStrvBuilder *pairs, const HlRepeat *repeat)
{
  add (pairs, _ ("Wall time"), hl_present_cost (repeat->wall_ns, HL_UNIT_NANOSECONDS, FALSE));
  add (pairs, _ ("User time"), hl_present_cost (repeat->user_ns, HL_UNIT_NANOSECONDS, FALSE));
  add (pairs, _ ("System time"), hl_present_cost (repeat->system_ns, HL_UNIT_NANOSECONDS, FALSE));
  add (pairs, _ ("Peak memory"), hl_present_cost (repeat->peak_bytes, HL_UNIT_BYTES, FALSE));
  if (repeat->status != HL_UNKNOWN)
    add (pairs, repeat->status < 0 ? _ ("Ended by signal") : _ ("Exit status"),
         hl_present_cost (ABS (repeat->status), HL_UNIT_COUNT, FALSE));
}

GStrv
hl_run_describe (GVariant *facts)
{
  g_autoptr (GStrvBuilder) pairs = g_strv_builder_new ();
  g_autoptr (HlRunConfig) config = hl_run_config_decode (facts);
  g_auto (GStrv) fields = hl_run_config_describe (config);
  g_autoptr (GArray) repeats = hl_run_list_repeats (facts, "repeats");
  gint64 started_us = hl_run_get_number (facts, "started");
  g_autoptr (GDateTime) started =
      started_us > 0 ? g_date_time_new_from_unix_local (started_us / G_USEC_PER_SEC) : NULL;

  add (pairs, _ ("Name"), g_strdup (hl_run_get_text (facts, "name")));
  add (pairs, _ ("Started"), started ? g_date_time_format (started, "%F %T") : NULL);
  g_strv_builder_addv (pairs, (const char **) fields);
  add (pairs, _ ("Compiler"), g_strdup (hl_run_get_text (facts, "compiler-flags")));
  add (pairs, _ ("Git revision"), g_strdup (hl_run_get_text (facts, "revision")));
  add (pairs, _ ("Repeats"), hl_present_cost (repeats->len, HL_UNIT_COUNT, FALSE));
  if (repeats->len > 0)
    add_repeat (pairs, &g_array_index (repeats, HlRepeat, hl_run_find_typical (repeats)));
  return g_strv_builder_end (pairs);
}

GStrv
hl_run_describe_sources (GVariant *data)
{
  g_autoptr (GStrvBuilder) pairs = g_strv_builder_new ();
  g_autoptr (GVariant) sources = hl_run_find_list (data, "sources", "a(sbay)");
  g_autofree const char **private_names = NULL;

  if (data)
    g_variant_lookup (data, "private-sources", "^a&s", &private_names);
  for (gsize i = 0; sources && i < g_variant_n_children (sources); i++)
    {
      char *name;
      gboolean is_private;

      g_variant_get_child (sources, i, "(sb@ay)", &name, NULL, NULL);
      is_private = private_names && g_strv_contains (private_names, name);
      add (pairs, is_private ? _ ("Private source file") : _ ("Source file"), name);
    }
  for (guint i = 0; private_names && private_names[i]; i++)
    {
      gboolean is_newer;
      g_autoptr (GBytes) text = hl_run_dup_source (data, private_names[i], &is_newer);

      if (!text)
        add (pairs, _ ("Left out"), g_strdup (private_names[i]));
    }
  return g_strv_builder_end (pairs);
}
