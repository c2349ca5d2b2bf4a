/* Adds up profiles, as of the ranks or processes of one job, in the metrics that all of them have.
 */

#include "model/hl-merge.h"

#include <glib/gi18n.h>

#include "base/hl-error.h"
#include "model/hl-copier.h"
#include "model/hl-merge-sources.h"
#include "model/waits/hl-job-path.h"

/* The sum has every sample, so a larger job keeps only each rank's totals in its parts. */
#define MAX_WHOLE_RANKS 64

/* The columns that every part records. A sum over only some of the parts would pass for the whole,
 * with 0 for the functions of the others. */
typedef struct
{
  guint n_metrics;
  HlMetric metrics[HL_MAX_METRICS];
  gboolean has_arc_values[HL_MAX_METRICS];
  gboolean has_totals[HL_MAX_METRICS];
  gboolean has_calls;
} Common;

typedef struct
{
  HlBuilder *builder;
  Common common;
  HlRecord *record;           /* nullable */
  gboolean keeps_only_totals; /* in the parts */
  gint64 job_start_us;        /* HL_UNKNOWN unless the parts are the ranks of one job */
} Merge;

/* The ranks of a job all run at once. Returns when the first began, in Unix time; or HL_UNKNOWN. */
static gint64
find_job_start_us (const HlPart *parts, guint n_parts)
{
  g_autoptr (GHashTable) ranks = g_hash_table_new (NULL, NULL);
  gint64 first_start_us = G_MAXINT64, last_start_us = 0, first_end_us = G_MAXINT64;

  for (const HlPart *part = parts; part < parts + n_parts; part++)
    {
      const HlProfile *profile = part->profile;

      if (profile->n_threads == 0 || !profile->threads[0].has_rank || profile->recorded_us < 0
          || profile->recorded_us > G_MAXINT64 / 2
          || !g_hash_table_add (ranks, GUINT_TO_POINTER (profile->threads[0].rank)))
        return HL_UNKNOWN;
      first_start_us = MIN (first_start_us, profile->recorded_us);
      last_start_us = MAX (last_start_us, profile->recorded_us);
      first_end_us =
          MIN (first_end_us, profile->recorded_us + (profile->end_ns - profile->start_ns) / 1000);
    }
  return last_start_us < first_end_us ? first_start_us : HL_UNKNOWN;
}

static gint64
find_shift_ns (const Merge *self, const HlProfile *profile)
{
  if (self->job_start_us == HL_UNKNOWN)
    return -profile->start_ns;
  return (profile->recorded_us - self->job_start_us) * 1000 - profile->start_ns;
}

static gboolean
check_kinds (const HlPart *first, const HlPart *other, GError **error)
{
  const HlProfile *a = first->profile, *b = other->profile;
  const char *wanted = a->metrics[a->default_metric].name;

  if (hl_profile_find_metric (b, wanted) == HL_NONE)
    /* Translators: a file, a metric, and another file */
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID, _ ("%s measures “%s”, and %s does not"),
                 first->name, wanted, other->name);
  else if (a->shape != b->shape)
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                 /* Translators: two files, each with its format */
                 _ ("%s (%s) and %s (%s) record calls in ways that cannot be added"), first->name,
                 a->format, other->name, b->format);
  for (const HlMetric *m = a->metrics; m < a->metrics + a->n_metrics && !*error; m++)
    {
      HlId found = hl_profile_find_metric (b, m->name);

      if (found != HL_NONE && b->metrics[found].unit != m->unit)
        g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                     /* Translators: two files, and a metric */
                     _ ("%s and %s give “%s” in different units"), first->name, other->name,
                     m->name);
    }
  return *error == NULL;
}

static const HlPart *
find_part_without (const HlPart *parts, guint n_parts, const char *metric)
{
  for (const HlPart *part = parts; part < parts + n_parts; part++)
    if (hl_profile_find_metric (part->profile, metric) == HL_NONE)
      return part;
  return NULL;
}

static Common
find_common (const HlPart *parts, guint n_parts)
{
  const HlProfile *first = parts[0].profile;
  Common common = { .has_calls = TRUE };

  for (guint m = 0; m < first->n_metrics; m++)
    if (!find_part_without (parts, n_parts, first->metrics[m].name))
      {
        common.has_arc_values[common.n_metrics] = TRUE;
        common.has_totals[common.n_metrics] = TRUE;
        common.metrics[common.n_metrics++] = first->metrics[m];
      }
  for (const HlPart *part = parts; part < parts + n_parts; part++)
    {
      const HlProfile *profile = part->profile;

      /* An empty part lacks nothing. */
      if (profile->n_samples == 0)
        continue;
      common.has_calls &= profile->function_calls != NULL;
      for (guint m = 0; m < common.n_metrics; m++)
        {
          HlId own = hl_profile_find_metric (profile, common.metrics[m].name);

          common.has_arc_values[m] &= profile->n_arcs == 0 || profile->arc_values[own];
          common.has_totals[m] &= profile->function_totals[own] != NULL;
        }
    }
  return common;
}

/* Names each metric once, with the first part that lacks it. */
static void
note_lost_metrics (HlBuilder *builder, const HlPart *parts, guint n_parts)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree GString **lost = g_new0 (GString *, n_parts);

  for (const HlPart *part = parts; part < parts + n_parts; part++)
    for (guint m = 0; m < part->profile->n_metrics; m++)
      {
        const char *name = part->profile->metrics[m].name;
        const HlPart *lacking = g_hash_table_add (seen, (char *) name)
                                    ? find_part_without (parts, n_parts, name)
                                    : NULL;

        if (lacking && lost[lacking - parts])
          g_string_append_printf (lost[lacking - parts], ", %s", name);
        else if (lacking)
          lost[lacking - parts] = g_string_new (name);
      }
  for (guint p = 0; p < n_parts; p++)
    if (lost[p])
      {
        hl_builder_add_note (builder, HL_NOTE_INFO,
                             /* Translators: a file, and a list of metrics */
                             _ ("The sum leaves out what %s does not measure: %s. Open the other "
                                "files without it to see that."),
                             parts[p].name, lost[p]->str);
        g_string_free (lost[p], TRUE);
      }
}

/* A profile that may be forked has one sample for each address. This returns a table from an
 * address to its sample, counted from 1. */
static GHashTable *
index_addresses (const HlProfile *profile)
{
  GHashTable *index = g_hash_table_new (NULL, NULL);

  for (HlId i = 0; i < profile->n_samples; i++)
    g_hash_table_insert (
        index,
        GSIZE_TO_POINTER (
            profile->locations[profile->stack_location[profile->sample_stack[i]]].address),
        GUINT_TO_POINTER (i + 1));
  return index;
}

/* A forked child gains no samples, so all that it has are among those of its parent. */
static gboolean
is_child_of (const HlProfile *child, const HlProfile *parent)
{
  g_autoptr (GHashTable) index = NULL;

  if (!child->may_be_forked || !parent->may_be_forked || child->n_samples > parent->n_samples
      || g_strcmp0 (child->modules[0].path, parent->modules[0].path) != 0)
    return FALSE;
  index = index_addresses (parent);
  for (HlId i = 0; i < child->n_samples; i++)
    {
      guint64 address = child->locations[child->stack_location[child->sample_stack[i]]].address;
      guint found = GPOINTER_TO_UINT (g_hash_table_lookup (index, GSIZE_TO_POINTER (address)));

      if (found == 0 || parent->sample_values[0][found - 1] < child->sample_values[0][i])
        return FALSE;
    }
  return TRUE;
}

static const HlPart *
find_parent (const HlPart *parts, guint n_parts, const HlPart *child)
{
  for (const HlPart *part = parts; part < parts + n_parts; part++)
    if (part != child && is_child_of (child->profile, part->profile)
        && (part < child || !is_child_of (part->profile, child->profile)))
      return part;
  return NULL;
}

static HlId
copy_arc (HlBuilder *builder, HlCopier *copier, const HlArc *arc, gint64 count)
{
  return hl_builder_intern_arc (builder, hl_copier_copy_location (copier, arc->site),
                                hl_copier_copy_function (copier, arc->callee), count);
}

static void
add_whole (HlBuilder *builder, HlCopier *copier, const HlProfile *profile)
{
  g_autofree HlId *stacks = hl_copier_copy_stacks (copier);

  hl_copier_copy_samples (copier, stacks);
  for (HlId a = 0; a < profile->n_arcs; a++)
    hl_copier_copy_arc_values (
        copier, a, copy_arc (builder, copier, &profile->arcs[a], profile->arcs[a].count));
  for (HlId f = 0; f < profile->n_functions; f++)
    hl_copier_copy_stated (copier, f, hl_copier_copy_function (copier, f));
}

/* Returns what is surely the child's own: the calls by which it exceeds its parent. */
static HlProfile *
subtract_parent (const HlProfile *child, const HlProfile *parent, GError **error)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlCopier) own = hl_copier_new (builder, child, HL_NONE, 0);
  g_autoptr (HlCopier) inherited = hl_copier_new (builder, parent, HL_NONE, 0);

  for (HlId a = 0; a < child->n_arcs; a++)
    copy_arc (builder, own, &child->arcs[a], child->arcs[a].count);
  for (HlId a = 0; a < parent->n_arcs; a++)
    {
      HlId arc = copy_arc (builder, inherited, &parent->arcs[a], 0);

      copy_arc (builder, inherited, &parent->arcs[a],
                -MIN (parent->arcs[a].count, hl_builder_peek (builder)->arcs[arc].count));
    }
  return hl_builder_finish (builder, error);
}

static HlProfile *
rename_files (const HlProfile *profile, GStrv names, GError **error)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlCopier) copier = NULL;
  HlProfile renamed = *profile;

  renamed.files = (const char *const *) names;
  copier = hl_copier_new (builder, &renamed, HL_NONE, 0);
  add_whole (builder, copier, &renamed);
  return hl_builder_finish (builder, error);
}

static HlProfile *
sum_by_stack (const HlProfile *profile, GError **error)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlCopier) copier = NULL;
  HlProfile bare = *profile;

  bare.sample_thread = bare.sample_holder = NULL;
  bare.sample_time_ns = bare.sample_length_ns = NULL;
  bare.sample_state = NULL;
  bare.n_waits = 0;
  copier = hl_copier_new (builder, &bare, HL_NONE, 0);
  add_whole (builder, copier, &bare);
  return hl_builder_finish (builder, error);
}

static void
add_common (const Merge *self, const HlProfile *profile)
{
  const Common *common = &self->common;
  const gint64 *sample_values[HL_MAX_METRICS], *arc_values[HL_MAX_METRICS], *totals[HL_MAX_METRICS];
  g_autoptr (HlCopier) copier = NULL;
  HlProfile view = *profile;

  for (guint m = 0; m < common->n_metrics; m++)
    {
      HlId own = hl_profile_find_metric (profile, common->metrics[m].name);

      sample_values[m] = profile->sample_values[own];
      arc_values[m] = common->has_arc_values[m] ? profile->arc_values[own] : NULL;
      totals[m] = common->has_totals[m] ? profile->function_totals[own] : NULL;
      if (own == profile->default_metric)
        view.default_metric = m;
    }
  view.n_metrics = common->n_metrics;
  view.metrics = common->metrics;
  view.sample_values = sample_values;
  view.arc_values = arc_values;
  view.function_totals = totals;
  view.function_calls = common->has_calls ? profile->function_calls : NULL;
  view.record = self->record;
  copier = hl_copier_new (self->builder, &view, hl_builder_peek (self->builder)->n_parts,
                          find_shift_ns (self, profile));
  add_whole (self->builder, copier, &view);
}

static void
add_notes (HlBuilder *builder, const HlPart *part, const HlPart *parent, GStrv file_names)
{
  const HlProfile *profile = part->profile;

  if (parent)
    hl_builder_add_note (builder, HL_NOTE_MISSING,
                         /* Translators: two files */
                         _ ("%s repeats the samples of %s, as a forked child does, so they count "
                            "once. gprof takes no samples in such a child, and its counts of calls "
                            "are lower bounds."),
                         part->name, parent->name);
  for (HlId file = 0; file_names && file < profile->n_files; file++)
    if (!g_str_equal (file_names[file], profile->files[file]))
      hl_builder_add_note (
          builder, HL_NOTE_INFO,
          /* Translators: a stored run, and a source file with its version */
          _ ("%s has its own version of a source file, which is kept apart as %s."), part->name,
          file_names[file]);
  for (guint i = 0; !parent && i < profile->n_notes; i++)
    if (profile->notes[i].kind == HL_NOTE_INFO)
      hl_builder_add_note (builder, HL_NOTE_INFO, "%s", profile->notes[i].text);
    else
      hl_builder_add_note (builder, profile->notes[i].kind, "%s: %s", part->name,
                           profile->notes[i].text);
}

/* `parent` and `file_names` may be NULL. */
static gboolean
add_part (const Merge *self,
          const HlPart *part,
          const HlPart *parent,
          GStrv file_names,
          GError **error)
{
  g_autoptr (HlProfile) own = parent ? subtract_parent (part->profile, parent->profile, error)
                                     : hl_profile_ref (part->profile);
  g_autoptr (HlProfile) profile = NULL;
  g_autoptr (HlProfile) kept = NULL;

  if (!own)
    return FALSE;
  /* Only a gmon.out has a parent, and it stores no source. */
  profile = file_names && !parent ? rename_files (own, file_names, error) : hl_profile_ref (own);
  if (!profile)
    return FALSE;
  add_common (self, profile);
  kept = self->keeps_only_totals ? sum_by_stack (profile, error) : hl_profile_ref (profile);
  if (!kept)
    return FALSE;
  hl_builder_add_part (self->builder, part->name, kept);
  add_notes (self->builder, part, parent, file_names);
  if (part->profile->is_estimated)
    hl_builder_set_estimated (self->builder);
  return TRUE;
}

HlProfile *
hl_merge_profiles (const HlPart *parts, guint n_parts, GError **error)
{
  g_return_val_if_fail (parts != NULL, NULL);

  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlRecord) record = NULL;
  g_autoptr (GPtrArray) file_names = hl_merge_sources (parts, n_parts, &record);
  Merge self = { .builder = builder,
                 .common = find_common (parts, n_parts),
                 .record = record,
                 .job_start_us = find_job_start_us (parts, n_parts) };
  GError *failure = NULL;

  for (guint p = 0; p < n_parts; p++)
    if (!check_kinds (parts, &parts[p], &failure))
      {
        g_propagate_error (error, failure);
        return NULL;
      }
  self.keeps_only_totals = self.job_start_us != HL_UNKNOWN && n_parts > MAX_WHOLE_RANKS;
  note_lost_metrics (builder, parts, n_parts);
  for (guint p = 0; p < n_parts; p++)
    if (!add_part (&self, &parts[p], find_parent (parts, n_parts, &parts[p]), file_names->pdata[p],
                   error))
      return NULL;
  if (self.job_start_us != HL_UNKNOWN)
    hl_join_rank_paths (builder);
  return hl_builder_finish (builder, error);
}
