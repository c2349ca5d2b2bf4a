/* Lists a run's configuration, figures and sources as pairs of a title and a value. */

#include "present/hl-run-words.h"

#include <glib/gi18n.h>

#include "present/hl-present.h"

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
  g_return_val_if_fail (config != NULL, NULL);

  g_autoptr (GStrvBuilder) pairs = g_strv_builder_new ();

  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    if (field->title)
      add (pairs, _ (field->title), g_strdup (hl_run_config_get (config, field->key)));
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
hl_run_describe (const HlRunFacts *facts)
{
  g_return_val_if_fail (facts != NULL, NULL);

  g_autoptr (GStrvBuilder) pairs = g_strv_builder_new ();
  g_auto (GStrv) fields = hl_run_config_describe (facts->config);
  const HlRepeat *typical = hl_run_facts_get_typical (facts);
  g_autoptr (GDateTime) started =
      facts->started_us > 0 ? g_date_time_new_from_unix_local (facts->started_us / G_USEC_PER_SEC)
                            : NULL;

  add (pairs, _ ("Name"), g_strdup (facts->name));
  add (pairs, _ ("Started"), started ? g_date_time_format (started, "%F %T") : NULL);
  g_strv_builder_addv (pairs, (const char **) fields);
  add (pairs, _ ("Compiler"), g_strdup (facts->compiler_flags));
  add (pairs, _ ("Git revision"), g_strdup (facts->revision));
  add (pairs, _ ("Repeats"), hl_present_cost (facts->repeats->len, HL_UNIT_COUNT, FALSE));
  if (typical)
    add_repeat (pairs, typical);
  return g_strv_builder_end (pairs);
}

GStrv
hl_run_describe_sources (const HlRecord *record)
{
  g_autoptr (GStrvBuilder) pairs = g_strv_builder_new ();
  const char *const *private_paths;

  g_return_val_if_fail (record != NULL, NULL);

  private_paths = (const char *const *) record->private_sources;
  for (guint i = 0; i < record->sources->len; i++)
    {
      const HlStoredSource *source = record->sources->pdata[i];
      gboolean is_private = private_paths && g_strv_contains (private_paths, source->path);

      add (pairs, is_private ? _ ("Private source file") : _ ("Source file"),
           g_strdup (source->path));
    }
  for (guint i = 0; private_paths && private_paths[i]; i++)
    if (!hl_record_find_source (record, private_paths[i]))
      add (pairs, _ ("Left out"), g_strdup (private_paths[i]));
  return g_strv_builder_end (pairs);
}
