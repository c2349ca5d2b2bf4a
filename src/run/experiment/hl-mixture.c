/* Among many files and sets, some look better by chance. So the recordings only make the choice,
 * and the verdict rests on executions that follow it. */

#include "run/experiment/hl-mixture.h"

#include "analysis/compare/hl-comparison.h"
#include "base/hl-path.h"
#include "run/experiment/hl-file-costs.h"
#include "run/experiment/hl-snippet.h"

/* A file gets a set of its own for a gain of so much of its cost, so much of the whole run's, and
 * so many standard errors. */
#define LEAST_FILE_SHARE 0.02
#define LEAST_WHOLE_SHARE 0.002
#define LEAST_ERRORS 1.5
/* These pairs show whether the mixture is right, before more time goes into it. */
#define FIRST_PAIRS 2

typedef struct
{
  const char *source; /* as the trials' commands see it */
  const char *options;
  double gain;
} Choice;

/* Returns the sources, each once, that a snippet could name. The array borrows them. */
static GPtrArray *
list_sources (GPtrArray *units)
{
  GPtrArray *sources = g_ptr_array_new ();

  for (guint i = units->len; i-- > 0;)
    if (!hl_snippet_can_name (units->pdata[i]))
      g_ptr_array_remove_index (units, i);
  for (guint i = 0; i < units->len; i++)
    {
      const HlBuildUnit *unit = units->pdata[i];

      if (!g_ptr_array_find_with_equal_func (sources, unit->source, g_str_equal, NULL))
        g_ptr_array_add (sources, unit->source);
    }
  return sources;
}

/* Returns the cost of each source over the recordings of a trial. */
static HlMoments *
measure_sources (const HlTrialRun *run, const GPtrArray *sources)
{
  HlMoments *moments = g_new0 (HlMoments, sources->len);

  for (guint i = 0; i < run->graphs->len; i++)
    {
      g_autofree double *costs = hl_file_costs_new (run->graphs->pdata[i], sources);

      for (guint source = 0; source < sources->len; source++)
        hl_moments_add (&moments[source], costs[source]);
    }
  return moments;
}

static int
compare_gains (gconstpointer left, gconstpointer right)
{
  const Choice *a = left, *b = right;

  return (a->gain < b->gain) - (a->gain > b->gain);
}

/* Returns an array of Choice, the greatest gain first. */
static GArray *
choose (const HlExperiment *self, const GPtrArray *runs, const GPtrArray *sources)
{
  const HlTrialRun *best = runs->pdata[self->rows[0].best];
  const HlCallGraph *graph = best->graphs->pdata[0];
  g_autofree HlMoments *usual = measure_sources (best, sources);
  g_autofree Choice *found = g_new0 (Choice, sources->len);
  GArray *choices = g_array_new (FALSE, FALSE, sizeof (Choice));
  HlCriteria criteria = { .critical = LEAST_ERRORS,
                          .least_effect = LEAST_FILE_SHARE,
                          .least_amount = LEAST_WHOLE_SHARE * graph->total,
                          .is_counted = self->is_counted };

  for (guint trial = 0; trial < runs->len; trial++)
    {
      g_autofree HlMoments *own = measure_sources (runs->pdata[trial], sources);

      for (guint i = 0; i < sources->len && hl_trial_is_right (&self->trials[trial]); i++)
        {
          double gain = usual[i].mean - own[i].mean;
          /* The linker may have inlined all of the file into others, which then hold its cost. */
          gboolean was_dissolved = own[i].mean == 0 && strstr (self->trials[trial].label, "-flto");

          criteria.least_variance = hl_get_sample_weight (graph) * usual[i].mean;
          if (!was_dissolved && gain > found[i].gain
              && hl_judge (&usual[i], &own[i], &criteria).verdict == HL_VERDICT_FASTER)
            found[i] = (Choice){ .source = sources->pdata[i],
                                 .options = self->trials[trial].label,
                                 .gain = gain };
        }
    }
  for (guint i = 0; i < sources->len; i++)
    if (found[i].source)
      g_array_append_val (choices, found[i]);
  g_array_sort (choices, compare_gains);
  return choices;
}

static HlRunConfig *
configure (const HlRunConfig *common, const char *best, const GArray *choices)
{
  HlRunConfig *config = hl_run_config_copy (common);
  g_autoptr (GString) flags = g_string_new (common->flags);

  hl_build_flags_append_for (flags, NULL, best);
  for (guint i = 0; i < choices->len; i++)
    hl_build_flags_append_for (flags, g_array_index (choices, Choice, i).source,
                               g_array_index (choices, Choice, i).options);
  hl_run_config_set (config, "flags", flags->str);
  return config;
}

static gboolean
is_usable (const HlTrialRun *run)
{
  return !run->trial->failure && run->trial->result != HL_RESULT_DIFFERENT;
}

/* Returns whether there was no error. A mixture that is of no use takes no more turns. */
static gboolean
take_turns (HlTrialRun *mixed,
            HlTrialRun *best,
            const HlTrialRun *reference,
            const HlTurnLimits *limits,
            guint n_pairs,
            GError **error)
{
  HlCandidate *pair[] = { best->candidate, mixed->candidate };
  HlRunControls controls = { .cancellable = mixed->cancellable };

  if (!is_usable (mixed))
    return TRUE;
  if (!hl_take_turns (pair, limits, n_pairs, &controls, error))
    return FALSE;
  hl_trial_run_take_stock (mixed);
  hl_trial_run_check (mixed, reference);
  return TRUE;
}

static HlChange
judge_counts (const HlTrialRun *best, const HlTrialRun *mixed)
{
  HlMoments before = { .n = 1, .mean = ((HlCallGraph *) best->graphs->pdata[0])->total };
  HlMoments after = { .n = 1, .mean = ((HlCallGraph *) mixed->graphs->pdata[0])->total };

  return hl_judge (&before, &after,
                   &(HlCriteria){ .least_effect = HL_LEAST_EFFECT, .is_counted = TRUE });
}

static gboolean
prove (HlExperiment *self,
       const GPtrArray *runs,
       const HlRunConfig *config,
       const HlTurnLimits *limits,
       GError **error)
{
  HlMixture *mixture = &self->mixture;
  HlTrialRun *best = runs->pdata[self->rows[0].best];
  g_autoptr (HlTrialRun) mixed = hl_trial_run_new (best->candidate->testbed, &mixture->trial,
                                                   config, best->cancellable, error);

  /* The test command runs with a recording. */
  if (!mixed || !hl_trial_run_build_set (mixed, best, error) || !hl_trial_run_execute (mixed, error)
      || ((self->is_counted || *config->test) && !hl_trial_run_record (mixed, error)))
    return FALSE;
  hl_candidate_start_over (best->candidate);
  hl_candidate_start_over (mixed->candidate);
  if (!take_turns (mixed, best, runs->pdata[0], limits, FIRST_PAIRS, error)
      || (!self->is_counted && !take_turns (mixed, best, runs->pdata[0], limits, 0, error)))
    return FALSE;
  if (!is_usable (mixed))
    {
      mixture->state = HL_MIXTURE_FAILED;
      return TRUE;
    }
  mixture->change = self->is_counted ? judge_counts (best, mixed)
                                     : hl_judge_candidates (best->candidate, mixed->candidate,
                                                            limits->least_effect);
  if (best->candidate->odd_status != HL_UNKNOWN)
    hl_change_withhold (&mixture->change, HL_DOUBT_FAILED);
  mixture->state =
      mixture->change.verdict == HL_VERDICT_FASTER ? HL_MIXTURE_BETTER : HL_MIXTURE_UNPROVEN;
  return TRUE;
}

/* Returns the user's own path for one in a checkout, which may be a copy that lies elsewhere. */
static char *
lead_home (const HlCandidate *candidate, const char *path)
{
  const char *root = candidate->testbed->roots[0];
  g_autofree char *moved = root ? hl_checkout_relocate (candidate->checkout, root) : NULL;
  g_autofree char *place = moved ? g_strndup (moved, strlen (moved) - strlen (root)) : NULL;

  return g_strdup (place && hl_path_is_within (path, place) ? path + strlen (place) : path);
}

static void
hand_over (HlExperiment *self,
           const HlTrialRun *best,
           const GPtrArray *units,
           const GArray *choices)
{
  const HlCandidate *candidate = best->candidate;
  const char *project = *self->config->project ? self->config->project : candidate->setup->folder;
  g_autoptr (GPtrArray) own = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_build_unit_free);
  g_autoptr (GHashTable) options = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autofree char *usual = g_strjoin (" ", self->config->flags, best->trial->label, NULL);
  HlMixture *mixture = &self->mixture;

  mixture->files = g_new0 (char *, choices->len + 1);
  mixture->options = g_new0 (char *, choices->len + 1);
  for (guint i = 0; i < choices->len; i++)
    {
      const Choice *choice = &g_array_index (choices, Choice, i);
      char *source = lead_home (candidate, choice->source);

      mixture->files[i] = g_strdup (hl_path_get_relative (source, project));
      mixture->options[i] = g_strdup (choice->options);
      g_hash_table_insert (options, source,
                           g_strjoin (" ", self->config->flags, choice->options, NULL));
    }
  if (mixture->state != HL_MIXTURE_BETTER)
    return;
  for (guint i = 0; i < units->len; i++)
    {
      const HlBuildUnit *unit = units->pdata[i];
      HlBuildUnit *led = g_new (HlBuildUnit, 1);

      *led = (HlBuildUnit){ .source = lead_home (candidate, unit->source),
                            .folder = lead_home (candidate, unit->folder),
                            .object = lead_home (candidate, unit->object) };
      g_ptr_array_add (own, led);
    }
  mixture->snippet = hl_snippet_write (
      &(HlSnippetRequest){ .project = project, .units = own, .usual = usual, .options = options },
      &mixture->system);
}

gboolean
hl_experiment_mix (HlExperiment *self,
                   const GPtrArray *runs,
                   const HlRunConfig *config,
                   const HlTurnLimits *limits,
                   GError **error)
{
  g_autoptr (GPtrArray) units = NULL;
  g_autoptr (GPtrArray) sources = NULL;
  g_autoptr (GArray) choices = NULL;
  g_autoptr (HlRunConfig) mixed = NULL;
  const HlTrialRun *best;

  g_return_val_if_fail (self != NULL && self->rows[0].best < runs->len, FALSE);

  best = runs->pdata[self->rows[0].best];
  units = hl_trial_run_list_units (best);
  if (g_cancellable_set_error_if_cancelled (best->cancellable, error))
    return FALSE;
  sources = list_sources (units);
  if (sources->len < 2)
    {
      self->mixture.state = HL_MIXTURE_INSEPARABLE;
      return TRUE;
    }
  choices = choose (self, runs, sources);
  if (choices->len == 0)
    {
      self->mixture.state = HL_MIXTURE_NEEDLESS;
      return TRUE;
    }
  mixed = configure (config, best->trial->label, choices);
  if (!prove (self, runs, mixed, limits, error))
    return FALSE;
  hand_over (self, best, units, choices);
  return TRUE;
}
