/* Finds the wording of a finding among the subjects' tables, and adds what all findings share. */

#include "present/findings/hl-finding-words.h"

#include <math.h>
#include <string.h>

#include "analysis/graph/hl-lines.h"
#include "analysis/query/hl-name-parts.h"
#include "present/findings/hl-words-private.h"

static const HlWording *const subjects[] = {
  hl_cache_wordings,  hl_calls_wordings,     hl_caveats_wordings, hl_coverage_wordings,
  hl_hot_wordings,    hl_imbalance_wordings, hl_library_wordings, hl_python_waits_wordings,
  hl_server_wordings, hl_vectors_wordings,   hl_workers_wordings, hl_r_wordings,
  hl_python_wordings, hl_parallel_wordings,
};

static const HlWording *
find_wording (HlFindingType type)
{
  for (guint i = 0; i < G_N_ELEMENTS (subjects); i++)
    for (const HlWording *wording = subjects[i]; wording->write; wording++)
      if (wording->type == type)
        return wording;
  g_error ("HlFindingType %d has no row in any present/findings/hl-words-SUBJECT.c", type);
}

char *
hl_phrase_share (double share)
{
  int n_decimals = share < 0.095 ? 1 : 0;

  /* The format is that of every percentage. Its first argument is for the "≈" of an estimate. */
  return g_strdup_printf (_ ("%s%.*f%%"), "", n_decimals, 100 * MIN (share, 1));
}

char *
hl_phrase_place (const HlProfile *profile, HlFindingPlace place)
{
  g_autofree char *name = NULL;
  g_autofree char *file = NULL;

  if (place.function == HL_NONE)
    return NULL;
  name = hl_dup_short_name (profile, place.function);
  if (place.file == HL_NONE || place.line == 0)
    return g_steal_pointer (&name);

  file = g_path_get_basename (profile->files[place.file]);
  /* Where lines have no costs, the line at which a function starts would pass for a hot one. */
  if (place.line == profile->functions[place.function].line && !hl_has_line_costs (profile))
    return g_strdup_printf ("%s, %s", name, file);
  /* The top level of a script has the name of its file. */
  if (g_str_equal (name, file))
    return g_strdup_printf ("%s:%u", file, place.line);
  return g_strdup_printf ("%s, %s:%u", name, file, place.line);
}

/* Keeps a share of the profile from passing for one of the run, where the two differ much. */
static void
qualify_title (const HlFinding *finding, HlFindingWords *words)
{
  g_autofree char *covered = NULL;
  g_autofree char *title = NULL;

  if (finding->covered_part == 1 || !strchr (words->title, '%'))
    return;
  covered = hl_phrase_share (finding->covered_part);
  title = g_steal_pointer (&words->title);
  /* Translators: a share, and a sentence such as "98% goes to sorting." */
  words->title = g_strdup_printf (_ ("In the recorded %s of the run: %s"), covered, title);
}

static gboolean
is_hot_code (const HlFinding *finding)
{
  return finding->type == HL_FINDING_HOT_LINE || finding->type == HL_FINDING_HOT_FUNCTION
         || finding->type == HL_FINDING_HOT_LIBRARY_FUNCTION
         || finding->type == HL_FINDING_HOT_PYTHON_CALL
         || finding->type == HL_FINDING_LIBRARY_THREADS;
}

static char *
describe_saving (const HlPhrases *phrases)
{
  const HlFinding *finding = phrases->finding;
  const HlCallGraph *graph = phrases->graph;
  /* Without the GIL, the busiest thread's work would still take its time. */
  double amount =
      finding->type == HL_FINDING_GIL ? finding->gil.parallel_ns : finding->share * finding->whole;
  g_autofree char *cost = hl_present_mean (round (amount), graph->unit, FALSE);
  g_autofree char *total = hl_present_brief (llround (finding->whole), graph->unit, FALSE);

  if (finding->is_caveat)
    return NULL;
  /* What the profile lacks may have the same cause, so the profile sets no bound on the saving. */
  if (finding->covered_part < 1)
    {
      if (finding->is_share_of_time)
        return NULL;
      /* Translators: two costs */
      return g_strdup_printf (_ ("That is %s of the recorded %s."), cost, total);
    }
  if (finding->is_share_of_time)
    return g_strdup_printf (_ ("A fix would save at most about %s of the time."), phrases->share);
  /* Fewer calls also save all that is done for them, and in them. */
  if (finding->type == HL_FINDING_FREQUENT_CALLS)
    /* Translators: two costs */
    return g_strdup_printf (_ ("Its own code takes %s of %s."), cost, total);
  /* Getting there less often also saves the loop around it, and what it calls. */
  if (is_hot_code (finding) && finding->is_of_path)
    /* Translators: two lengths of time */
    return g_strdup_printf (_ ("This share is %s of the critical path’s %s."), cost, total);
  if (is_hot_code (finding))
    /* Translators: two costs */
    return g_strdup_printf (_ ("This share is %s of %s."), cost, total);
  if (finding->is_of_path)
    /* Translators: two lengths of time */
    return g_strdup_printf (_ ("A fix would save at most %s of the critical path’s %s."), cost,
                            total);
  /* Translators: two costs */
  return g_strdup_printf (_ ("A fix would save at most %s of %s."), cost, total);
}

HlFindingWords *
hl_finding_words_new (const HlFinding *finding, const HlCallGraph *graph)
{
  g_autofree char *share = NULL;
  g_autofree char *place = NULL;
  HlFindingWords *self;
  HlPhrases phrases;

  g_return_val_if_fail (finding != NULL, NULL);
  g_return_val_if_fail (graph != NULL, NULL);

  share = hl_phrase_share (finding->share);
  place = hl_phrase_place (graph->profile, finding->place);
  phrases = (HlPhrases){
    .finding = finding, .graph = graph, .profile = graph->profile, .share = share, .place = place
  };

  self = g_new0 (HlFindingWords, 1);
  find_wording (finding->type)->write (&phrases, self);
  qualify_title (finding, self);
  self->saving = describe_saving (&phrases);
  return self;
}

void
hl_finding_words_free (HlFindingWords *self)
{
  g_free (self->title);
  g_free (self->evidence);
  g_free (self->saving);
  g_free (self);
}

char *
hl_finding_words_dup_detail (const HlFindingWords *self)
{
  GString *detail;

  g_return_val_if_fail (self != NULL, NULL);

  detail = g_string_new (NULL);
  if (self->evidence)
    g_string_append_printf (detail, "%s ", self->evidence);
  if (self->saving)
    g_string_append_printf (detail, "%s ", self->saving);
  g_string_append (detail, self->advice);
  return g_string_free (detail, FALSE);
}

const char *
hl_finding_get_kind (const HlFinding *finding)
{
  const HlWording *wording;

  g_return_val_if_fail (finding != NULL, NULL);

  wording = find_wording (finding->type);
  return wording->get_kind ? wording->get_kind (finding) : wording->kind;
}

const char *
hl_present_no_findings (const HlCallGraph *graph)
{
  g_return_val_if_fail (graph != NULL, NULL);

  switch (hl_check_shares (graph))
    {
    case HL_SHARES_NEGATIVE_COSTS:
      return _ ("Some costs are below zero, so there are no shares to judge.");
    case HL_SHARES_NO_COST:
      return _ ("There is no cost to judge.");
    case HL_SHARES_DEFINED:
      break;
    }
  return _ ("Nothing stands out. The cost is spread out, or of no kind that Hotline knows.");
}
