/* Owns a finished profile's tables, puts its stacks in order, and answers small questions on it. */

#include "model/hl-profile-private.h"

#include "model/hl-metric.h"
#include "model/hl-profile-traits.h"
#include "model/record/hl-record.h"

#include <string.h>

typedef struct
{
  HlProfile tables;
  GStringChunk *strings;
} OwnedProfile;

HlProfile *
hl_profile_new_take (const HlProfile *tables, GStringChunk *strings)
{
  g_return_val_if_fail (tables != NULL && strings != NULL, NULL);

  OwnedProfile *self = g_atomic_rc_box_new (OwnedProfile);

  *self = (OwnedProfile){ .tables = *tables, .strings = strings };
  return &self->tables;
}

static void
free_columns (const gint64 *const *columns, guint n_metrics)
{
  for (guint i = 0; columns && i < n_metrics; i++)
    g_free ((gpointer) columns[i]);
  g_free ((gpointer) columns);
}

void
hl_profile_clear_tables (HlProfile *tables)
{
  gconstpointer arrays[] = {
    tables->metrics,        tables->modules,        tables->files,
    tables->functions,      tables->function_calls, tables->locations,
    tables->stack_parent,   tables->stack_location, tables->stack_end,
    tables->threads,        tables->sample_stack,   tables->sample_thread,
    tables->sample_time_ns, tables->arcs,           tables->notes,
    tables->waits,          tables->parts,          tables->sample_length_ns,
    tables->sample_state,   tables->sample_holder,
  };

  g_clear_pointer (&tables->record, hl_record_unref);
  for (guint i = 0; i < tables->n_parts; i++)
    hl_profile_unref (tables->parts[i].profile);
  for (guint i = 0; i < G_N_ELEMENTS (arrays); i++)
    g_free ((gpointer) arrays[i]);
  free_columns (tables->function_totals, tables->n_metrics);
  free_columns (tables->sample_values, tables->n_metrics);
  free_columns (tables->arc_values, tables->n_metrics);
  *tables = (HlProfile){ 0 };
}

HlProfile *
hl_profile_ref (HlProfile *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

static void
clear_owned (gpointer data)
{
  OwnedProfile *self = data;

  hl_profile_clear_tables (&self->tables);
  g_string_chunk_free (self->strings);
}

void
hl_profile_unref (HlProfile *self)
{
  g_atomic_rc_box_release_full (self, clear_owned);
}

HlId
hl_profile_find_metric (const HlProfile *self, const char *name)
{
  g_return_val_if_fail (self != NULL && name != NULL, HL_NONE);

  for (guint i = 0; i < self->n_metrics; i++)
    if (g_str_equal (self->metrics[i].name, name))
      return i;
  return HL_NONE;
}

HlId
hl_profile_find_sample_counts (const HlProfile *self, guint metric)
{
  g_return_val_if_fail (self != NULL, HL_NONE);

  g_autofree char *own = g_strconcat ("samples:", self->metrics[metric].name, NULL);
  HlId found = hl_profile_find_metric (self, own);

  if (g_str_has_prefix (self->metrics[metric].name, "samples"))
    return metric;
  /* Flight Recorder times each wait. */
  if (hl_profile_has_trait (self, HL_TRAIT_SAMPLES_JAVA)
      && hl_metric_get_role (&self->metrics[metric]) == HL_ROLE_BLOCKED_TIME)
    return HL_NONE;
  return found != HL_NONE ? found : hl_profile_find_metric (self, "samples");
}

gboolean
hl_profile_is_partial (const HlProfile *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  for (guint i = 0; i < self->n_notes; i++)
    if (self->notes[i].kind == HL_NOTE_PARTIAL)
      return TRUE;
  return FALSE;
}

const char *
hl_profile_get_file (const HlProfile *self, HlId file)
{
  return file == HL_NONE ? NULL : self->files[file];
}

const char *
hl_profile_get_module_path (const HlProfile *self, HlId function)
{
  HlId module = self->functions[function].module;

  return module == HL_NONE ? NULL : self->modules[module].path;
}

const char *
hl_profile_get_module_name (const HlProfile *self, HlId function)
{
  const char *path = hl_profile_get_module_path (self, function);
  const char *slash = path ? strrchr (path, '/') : NULL;

  return slash ? slash + 1 : path;
}

int
hl_profile_compare_samples (gconstpointer left, gconstpointer right, gpointer profile)
{
  const HlProfile *self = profile;
  const gint64 *times = self->sample_time_ns;
  HlId a = *(const HlId *) left, b = *(const HlId *) right;
  HlId a_thread = hl_profile_get_sample_thread (self, a);
  HlId b_thread = hl_profile_get_sample_thread (self, b);

  if (a_thread != b_thread)
    return a_thread < b_thread ? -1 : 1;
  if (!times || times[a] == times[b])
    return 0;
  return times[a] < times[b] ? -1 : 1;
}

const char *
hl_unit_to_string (HlUnit unit)
{
  static const char *const names[] = {
    [HL_UNIT_COUNT] = "count",
    [HL_UNIT_NANOSECONDS] = "nanoseconds",
    [HL_UNIT_BYTES] = "bytes",
  };

  return names[unit];
}
