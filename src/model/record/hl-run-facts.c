/* The life of a run's facts, and the questions that several layers ask of them. */

#include "model/record/hl-run-facts.h"

#include "model/record/hl-record-variant.h"

static void
clear_written_file (gpointer data)
{
  HlWrittenFile *file = data;

  g_free (file->name);
  g_free (file->digest);
}

static void
clear_warning (gpointer data)
{
  HlRunWarning *warning = data;

  g_free (warning->text);
  g_free (warning->remedy);
}

GArray *
hl_written_files_new (void)
{
  GArray *files = g_array_new (FALSE, FALSE, sizeof (HlWrittenFile));

  g_array_set_clear_func (files, clear_written_file);
  return files;
}

void
hl_proof_facts_clear (HlProofFacts *self)
{
  g_free (self->doubt);
  g_free (self->reason);
  g_free (self->varying_lines);
  g_strfreev (self->varying);
  g_strfreev (self->differing);
  g_strfreev (self->left_behind);
  *self = (HlProofFacts){ .isolation = HL_UNKNOWN };
}

HlRunFacts *
hl_run_facts_new (void)
{
  HlRunFacts *self = g_new (HlRunFacts, 1);

  *self = (HlRunFacts){
    .started_us = HL_UNKNOWN,
    .config = hl_run_config_new (),
    .repeats = g_array_new (FALSE, FALSE, sizeof (HlRepeat)),
    .turns = g_array_new (FALSE, FALSE, sizeof (HlRepeat)),
    .baseline_turns = g_array_new (FALSE, FALSE, sizeof (HlRepeat)),
    .baseline_repeats = g_array_new (FALSE, FALSE, sizeof (HlRepeat)),
    .proof.isolation = HL_UNKNOWN,
    .test_status = HL_UNKNOWN,
    .warnings = g_array_new (FALSE, FALSE, sizeof (HlRunWarning)),
    .unlike_wall_ns = HL_UNKNOWN,
    .unlike_status = HL_UNKNOWN,
  };
  g_array_set_clear_func (self->warnings, clear_warning);
  return self;
}

HlRunFacts *
hl_run_facts_copy (const HlRunFacts *self)
{
  g_autoptr (GVariant) encoded = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  /* The stored form has every member, so none can be forgotten here. */
  encoded = hl_run_facts_encode (self);
  return hl_run_facts_decode (encoded);
}

void
hl_run_facts_free (HlRunFacts *self)
{
  g_free (self->id);
  g_free (self->baseline_id);
  g_free (self->name);
  g_free (self->written_by);
  g_free (self->revision);
  g_free (self->compiler_flags);
  g_free (self->metric);
  g_free (self->interruption);
  hl_run_config_free (self->config);
  g_free (self->later_ignore);
  g_free (self->later_ignore_files);
  g_array_unref (self->repeats);
  g_array_unref (self->turns);
  g_array_unref (self->baseline_turns);
  g_array_unref (self->baseline_repeats);
  hl_proof_facts_clear (&self->proof);
  g_strfreev (self->changed);
  g_clear_pointer (&self->written, g_array_unref);
  g_array_unref (self->warnings);
  g_strfreev (self->varying);
  g_clear_pointer (&self->unknown_keys, g_variant_unref);
  g_free (self);
}

void
hl_run_facts_set_config (HlRunFacts *self, const HlRunConfig *config)
{
  g_return_if_fail (self != NULL && config != NULL && config != self->config);

  hl_run_config_free (self->config);
  self->config = hl_run_config_copy (config);
  self->has_config = TRUE;
}

const HlRunFacts *
hl_run_facts_get_none (void)
{
  static HlRunFacts *none;

  if (g_once_init_enter (&none))
    g_once_init_leave (&none, hl_run_facts_new ());
  return none;
}

static int
compare_lengths (gconstpointer left, gconstpointer right)
{
  const HlRepeat *a = *(HlRepeat *const *) left, *b = *(HlRepeat *const *) right;

  return (a->wall_ns > b->wall_ns) - (a->wall_ns < b->wall_ns);
}

const HlRepeat *
hl_run_facts_get_typical (const HlRunFacts *self)
{
  g_autoptr (GPtrArray) order = g_ptr_array_new ();

  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; i < self->repeats->len; i++)
    g_ptr_array_add (order, &g_array_index (self->repeats, HlRepeat, i));
  g_ptr_array_sort (order, compare_lengths);
  return order->len > 0 ? order->pdata[(order->len - 1) / 2] : NULL;
}

guint
hl_run_facts_find_typical (const HlRunFacts *self)
{
  const HlRepeat *typical = hl_run_facts_get_typical (self);

  return typical ? typical - (const HlRepeat *) self->repeats->data : 0;
}

gboolean
hl_run_facts_has_unbounded_overhead (const HlRunFacts *self)
{
  const char *recorder;

  g_return_val_if_fail (self != NULL, FALSE);

  if (self->repeats->len == 0
      || g_array_index (self->repeats, HlRepeat, 0).overhead_ns != HL_UNKNOWN)
    return FALSE;
  /* Version 0.1.0 stored no bound, and of its recorders these two work at every call. */
  recorder = self->config->recorder;
  return g_str_equal (recorder, "cprofile") || g_str_equal (recorder, "gprof");
}

gboolean
hl_run_facts_is_open_ended (const HlRunFacts *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->interruption && *self->config->attach && !*self->config->load;
}

gboolean
hl_run_facts_is_baseline_of (const HlRunFacts *before, const HlRunFacts *after)
{
  g_return_val_if_fail (before != NULL && after != NULL, FALSE);

  return before->id && g_strcmp0 (before->id, after->baseline_id) == 0;
}

HlRunConfig *
hl_run_facts_dup_rules (const HlRunFacts *self)
{
  HlRunConfig *config;

  g_return_val_if_fail (self != NULL, NULL);

  config = hl_run_config_copy (self->config);
  if (self->later_ignore)
    hl_run_config_set (config, "ignore", self->later_ignore);
  if (self->later_ignore_files)
    hl_run_config_set (config, "ignore-files", self->later_ignore_files);
  return config;
}
