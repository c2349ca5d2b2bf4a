/* Each step proves a commit against the start of its line of descent. A commit on a merged branch
 * lacks what the main line gained meanwhile, so it would look slow beside that. The search
 * therefore keeps to one line, and only if it ends at a merge goes on in the branch, as a new line
 * that starts at the fork. */

#include "run/bisect/hl-bisect.h"

#include <glib/gi18n.h>
#include <math.h>

/* A commit with less of the slowdown than this is not blamed for it. Of two equal halves, one is.
 */
#define LEAST_GUILTY_SHARE 0.4

typedef struct
{
  const HlBisectRequest *request;
  const HlRunControls *controls;
  HlRunResult *result;
  HlBisection *bisection;
  char *repository;

  /* The line that is searched. */
  HlCommit *start;
  double slowdown;       /* of its end, as a share of the cost at its start */
  double excess;         /* the same, as a cost */
  double good_level;     /* the cost of the last good commit, as a multiple of the same */
  double part;           /* the share of the whole slowdown that lies in it */
  gboolean keeps_result; /* both ends give the same */
} Hunt;

/* What came of one proof. All zeros is none. */
typedef struct
{
  HlProof *proof;
  HlReport *report;
} Trial;

static void
hunt_clear (Hunt *self)
{
  g_free (self->repository);
  g_clear_pointer (&self->start, hl_commit_free);
}

static void
trial_clear (Trial *self)
{
  g_clear_pointer (&self->proof, hl_proof_free);
  g_clear_pointer (&self->report, hl_report_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Hunt, hunt_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Trial, trial_clear)

static void
step_free (gpointer data)
{
  HlBisectStep *step = data;

  hl_commit_free (step->commit);
  g_free (step->summary);
  g_free (step);
}

void
hl_bisection_free (HlBisection *self)
{
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      g_clear_pointer (&self->commits[side], hl_commit_free);
      g_clear_pointer (&self->left[side], hl_commit_free);
    }
  g_clear_pointer (&self->merge, hl_commit_free);
  g_clear_pointer (&self->overall, hl_report_free);
  g_clear_pointer (&self->proof, hl_proof_free);
  hl_kept_build_clear (&self->kept);
  g_ptr_array_unref (self->steps);
  g_free (self);
}

static void
set_commit (HlCommit **place, const HlCommit *commit)
{
  HlCommit *copy = hl_commit_copy (commit);

  g_clear_pointer (place, hl_commit_free);
  *place = copy;
}

static gboolean
fail (Hunt *self, const GError *error)
{
  return hl_run_result_fail (self->result, NULL, "%s", error->message);
}

static HlCommit *
read_commit (Hunt *self, const char *hash)
{
  g_autoptr (GError) error = NULL;
  HlCommit *commit = hl_commit_read (self->repository, hash, self->controls->cancellable, &error);

  if (!commit)
    fail (self, error);
  return commit;
}

static const HlChange *
get_change (const Trial *trial)
{
  return &trial->report->judgement.change;
}

static double
get_slowdown (const Trial *trial)
{
  return get_change (trial)->after / get_change (trial)->before - 1;
}

static double
get_excess (const Trial *trial)
{
  return get_change (trial)->after - get_change (trial)->before;
}

static gboolean
is_slower (const Trial *trial)
{
  return trial->proof && get_change (trial)->verdict == HL_VERDICT_SLOWER;
}

/* Proofs */

static Trial
prove (Hunt *self,
       HlProofRequest request,
       const HlCommit *old,
       const HlCommit *new,
       HlRunResult *result)
{
  Trial trial = { 0 };

  request.sides[HL_BEFORE].revision = old->name;
  request.sides[HL_AFTER].revision = new->name;
  hl_run_controls_show_n_repeats (self->controls, 0);
  if (self->request->on_proof)
    self->request->on_proof (self->bisection->n_suspects, self->request->data);
  trial.proof = hl_prove (&request, self->controls, result);
  if (trial.proof)
    trial.report = hl_report_new_for_proof (trial.proof, NULL, request.limits.least_effect);
  return trial;
}

/* A request for proofs against the start of the line. Those need a profile only for its counts. */
static HlProofRequest
make_line_request (const Hunt *self)
{
  HlProofRequest request = self->request->proof;
  const HlRecorder *recorder = hl_recorder_find (request.sides[HL_AFTER].config->recorder);

  request.kept = &self->bisection->kept;
  request.limits.has_limit = FALSE;
  request.profiling = recorder && recorder->traits & HL_RECORDER_COUNTS ? HL_PROFILING_FUNCTIONS
                                                                        : HL_PROFILING_NONE;
  return request;
}

static void
add_step (Hunt *self, const HlCommit *commit, HlStepVerdict verdict, const char *summary)
{
  HlBisectStep *step = g_new (HlBisectStep, 1);

  *step = (HlBisectStep){ .commit = hl_commit_copy (commit),
                          .verdict = verdict,
                          .summary = g_strdup (summary) };
  g_ptr_array_add (self->bisection->steps, step);
  if (self->request->on_step)
    self->request->on_step (step, self->request->data);
}

static const char *
summarise (const Trial *trial)
{
  return hl_change_is_void (get_change (trial)) ? trial->report->basis : trial->report->brief;
}

/* Takes the trial's proof. */
static void
conclude (Hunt *self,
          HlBisectOutcome outcome,
          Trial *trial,
          const HlCommit *old,
          const HlCommit *new)
{
  self->bisection->outcome = outcome;
  self->bisection->proof = g_steal_pointer (&trial->proof);
  set_commit (&self->bisection->commits[HL_BEFORE], old);
  set_commit (&self->bisection->commits[HL_AFTER], new);
}

/* Lines */

/* `trial` has shown that `end` is slower than `start`. */
static void
enter_line (Hunt *self, const HlCommit *start, const HlCommit *end, const Trial *trial)
{
  set_commit (&self->start, start);
  set_commit (&self->bisection->left[HL_BEFORE], start);
  set_commit (&self->bisection->left[HL_AFTER], end);
  self->slowdown = get_slowdown (trial);
  self->excess = get_excess (trial);
  self->good_level = 1;
  self->keeps_result = trial->report->check.verdict == HL_RESULT_SAME;
}

/* The trial stays empty if one of the commits does not build. Returns FALSE if the search cannot go
 * on. */
static gboolean
attempt (Hunt *self, HlProofRequest request, const HlCommit *old, const HlCommit *new, Trial *trial)
{
  g_autoptr (HlRunResult) result = hl_run_result_new ();

  *trial = prove (self, request, old, new, result);
  if (trial->proof)
    return TRUE;
  if (!result->failed_builds[HL_BEFORE] && !result->failed_builds[HL_AFTER])
    return hl_run_result_fail (self->result, result->failure->remedy, "%s", result->failure->text);
  add_step (self, new, HL_STEP_SKIPPED, result->failure->text);
  return TRUE;
}

/* Returns FALSE if the search cannot go on. */
static gboolean
take_step (Hunt *self, const HlCommit *commit, HlStepVerdict *verdict)
{
  HlProofRequest request = make_line_request (self);
  g_auto (Trial) trial = { 0 };

  /* The proof ends as soon as the change is surely above or below half of the slowdown. */
  request.limits.has_limit = TRUE;
  request.limits.limit = self->slowdown / 2;
  request.limits.least_effect = MIN (request.limits.least_effect, request.limits.limit);
  *verdict = HL_STEP_SKIPPED;
  if (!attempt (self, request, self->start, commit, &trial))
    return FALSE;
  if (!trial.proof)
    return TRUE;
  /* A commit that is broken for a while may be fast because it leaves out its work. */
  if (!self->keeps_result || trial.report->check.verdict != HL_RESULT_DIFFERENT)
    *verdict = hl_step_judge (get_change (&trial), self->slowdown);
  if (*verdict == HL_STEP_GOOD)
    self->good_level = 1 + get_slowdown (&trial);
  add_step (self, commit, *verdict, summarise (&trial));
  return TRUE;
}

static gboolean
has_steps_left (const Hunt *self)
{
  return self->bisection->steps->len < HL_BISECT_MAX_STEPS;
}

/* Narrows the bisection's `left` as far as it can. */
static gboolean
search_line (Hunt *self)
{
  HlBisection *bisection = self->bisection;
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) line =
      hl_commits_list_line (self->repository, self->start->hash, bisection->left[HL_AFTER]->hash,
                            self->controls->cancellable, &error);
  g_auto (HlBisectSearch) search = { 0 };

  if (!line)
    return fail (self, error);
  search = hl_bisect_search_start (g_strv_length (line));
  for (;;)
    {
      guint place = hl_bisect_search_choose (&search);
      g_autoptr (HlCommit) commit = NULL;
      HlStepVerdict verdict;

      bisection->n_suspects = search.bad - search.good;
      if (place == HL_NONE || !has_steps_left (self))
        return TRUE;
      commit = read_commit (self, line[place]);
      if (!commit || !take_step (self, commit, &verdict))
        return FALSE;
      hl_bisect_search_note (&search, place, verdict);
      if (verdict == HL_STEP_GOOD || verdict == HL_STEP_BAD)
        set_commit (&bisection->left[verdict == HL_STEP_GOOD ? HL_BEFORE : HL_AFTER], commit);
    }
}

/* Enters the branch that ends in `tip`, if that has become slower since it left the good commit.
 * Returns FALSE if the search cannot go on. */
static gboolean
try_branch (Hunt *self, const char *tip_hash, gboolean *has_entered)
{
  HlBisection *bisection = self->bisection;
  g_autofree char *fork_hash =
      hl_commits_find_fork (self->repository, bisection->left[HL_BEFORE]->hash, tip_hash,
                            self->controls->cancellable, NULL);
  g_autoptr (HlCommit) fork = NULL;
  g_autoptr (HlCommit) tip = NULL;
  g_auto (Trial) trial = { 0 };
  HlStepVerdict verdict;

  if (!fork_hash || g_str_equal (fork_hash, tip_hash))
    return TRUE;
  fork = read_commit (self, fork_hash);
  tip = read_commit (self, tip_hash);
  hl_kept_build_clear (&bisection->kept);
  if (!fork || !tip || !attempt (self, make_line_request (self), fork, tip, &trial))
    return FALSE;
  if (!trial.proof)
    return TRUE;
  /* The fork may cost much more or less than the line's start, so shares would not compare. */
  verdict = hl_step_judge (get_change (&trial), self->excess / get_change (&trial)->before);
  add_step (self, tip, verdict, summarise (&trial));
  *has_entered = verdict == HL_STEP_BAD;
  if (!*has_entered)
    return TRUE;
  if (!bisection->merge)
    set_commit (&bisection->merge, bisection->left[HL_AFTER]);
  self->part *= MIN (get_excess (&trial) / self->excess, 1);
  enter_line (self, fork, tip, &trial);
  return TRUE;
}

/* Searches the line, and then any branch that its first slow commit has merged. */
static gboolean
narrow (Hunt *self)
{
  for (gboolean has_entered = TRUE; has_entered;)
    {
      g_auto (GStrv) parents = NULL;

      if (!search_line (self))
        return FALSE;
      if (self->bisection->n_suspects > 1)
        return TRUE;
      has_entered = FALSE;
      parents = g_strdupv (self->bisection->left[HL_AFTER]->parents);
      for (GStrv parent = parents; *parent && !has_entered && has_steps_left (self); parent++)
        if (!try_branch (self, *parent, &has_entered))
          return FALSE;
    }
  return TRUE;
}

/* The steps chose these two for their difference, so only new executions can confirm it. */
static gboolean
confirm (Hunt *self, const HlCommit *good, const HlCommit *bad)
{
  HlBisection *bisection = self->bisection;
  HlProofRequest request = self->request->proof;
  g_auto (Trial) trial = { 0 };
  HlBisectOutcome outcome = HL_BISECT_FOUND;

  hl_kept_build_clear (&bisection->kept);
  request.limits.has_limit = FALSE;
  trial =
      prove (self, request, bisection->left[HL_BEFORE], bisection->left[HL_AFTER], self->result);
  if (!trial.proof)
    return FALSE;
  if (is_slower (&trial))
    bisection->share = self->part * get_slowdown (&trial) * self->good_level / self->slowdown;

  if (!is_slower (&trial))
    outcome = HL_BISECT_UNCONFIRMED;
  else if (bisection->share < LEAST_GUILTY_SHARE)
    outcome = HL_BISECT_SPREAD;
  else if (bisection->n_suspects > 1)
    outcome = HL_BISECT_HIDDEN;
  conclude (self, outcome, &trial, bisection->left[HL_BEFORE], bisection->left[HL_AFTER]);
  /* The narrowing has led nowhere. */
  if (outcome == HL_BISECT_SPREAD || outcome == HL_BISECT_UNCONFIRMED)
    {
      set_commit (&bisection->left[HL_BEFORE], good);
      set_commit (&bisection->left[HL_AFTER], bad);
      g_clear_pointer (&bisection->merge, hl_commit_free);
    }
  return TRUE;
}

/* Enters the line from `good` to `bad` if that is slower, and otherwise concludes. */
static gboolean
prove_ends (Hunt *self, const HlCommit *good, const HlCommit *bad)
{
  HlBisection *bisection = self->bisection;
  HlProofRequest request = make_line_request (self);
  g_auto (Trial) trial = { 0 };
  gboolean is_open;

  hl_kept_build_clear (&bisection->kept);
  trial = prove (self, request, good, bad, self->result);
  if (!trial.proof)
    return FALSE;
  is_open = get_change (&trial)->verdict == HL_VERDICT_INCONCLUSIVE;
  if (is_slower (&trial))
    {
      add_step (self, bad, HL_STEP_BAD, summarise (&trial));
      enter_line (self, good, bad, &trial);
    }
  else if (is_open)
    conclude (self, HL_BISECT_UNPROVEN, &trial, good, bad);
  else
    conclude (self, bisection->overall ? HL_BISECT_DIVERGED : HL_BISECT_NOT_SLOWER, &trial, good,
              bad);
  if (!bisection->overall)
    bisection->overall = g_steal_pointer (&trial.report);
  return TRUE;
}

static gboolean
hunt (Hunt *self, const HlCommit *good, const HlCommit *bad)
{
  const HlProofSide *sides = self->request->proof.sides;
  HlBisection *bisection = self->bisection;
  g_autoptr (GError) error = NULL;
  g_autofree char *fork_hash = hl_commits_find_fork (self->repository, good->hash, bad->hash,
                                                     self->controls->cancellable, &error);
  g_autoptr (HlCommit) fork = fork_hash ? read_commit (self, fork_hash) : NULL;

  if (!fork)
    return error ? fail (self, error) : FALSE;
  if (g_str_equal (fork->hash, bad->hash))
    return hl_run_result_fail (self->result, _ ("Name the older, faster revision first."),
                               /* Translators: two git revisions */
                               _ ("“%s” has no commit that “%s” lacks"), sides[HL_AFTER].revision,
                               sides[HL_BEFORE].revision);
  set_commit (&bisection->left[HL_BEFORE], good);
  set_commit (&bisection->left[HL_AFTER], bad);
  if (!prove_ends (self, good, bad))
    return FALSE;
  if (!bisection->proof && !g_str_equal (fork->hash, good->hash) && !prove_ends (self, fork, bad))
    return FALSE;
  return bisection->proof || (narrow (self) && confirm (self, fork, bad));
}

/* The steps so far need not be lost. */
static void
note_interruption (Hunt *self)
{
  HlCommit *const *left = self->bisection->left;
  /* Translators: two git revisions */
  g_autofree char *remedy = self->start
                                ? g_strdup_printf (_ ("To go on, search from %s to %s."),
                                                   left[HL_BEFORE]->name, left[HL_AFTER]->name)
                                : NULL;

  g_clear_pointer (&self->result->failure, hl_run_problem_free);
  self->result->was_interrupted = TRUE;
  hl_run_result_fail (self->result, remedy, _ ("The search was stopped"));
}

HlBisection *
hl_bisect (const HlBisectRequest *request, const HlRunControls *controls, HlRunResult *result)
{
  g_autoptr (HlBisection) bisection = g_new0 (HlBisection, 1);
  g_auto (Hunt) self = {
    .request = request, .controls = controls, .result = result, .bisection = bisection, .part = 1
  };
  const HlProofSide *sides = request->proof.sides;
  const char *names[] = { sides[HL_BEFORE].revision, sides[HL_AFTER].revision };
  char *hashes[2] = { NULL, NULL };
  g_autoptr (HlCommit) good = NULL;
  g_autoptr (HlCommit) bad = NULL;

  bisection->steps = g_ptr_array_new_with_free_func (step_free);
  bisection->share = NAN;
  g_return_val_if_fail (names[HL_BEFORE] != NULL && names[HL_AFTER] != NULL, NULL);

  self.repository = hl_commits_resolve (sides[HL_AFTER].config, names, hashes, result);
  if (!self.repository)
    return NULL;
  good = read_commit (&self, hashes[HL_BEFORE]);
  bad = read_commit (&self, hashes[HL_AFTER]);
  g_free (hashes[HL_BEFORE]);
  g_free (hashes[HL_AFTER]);
  if (good && bad && hunt (&self, good, bad))
    return g_steal_pointer (&bisection);
  if (g_cancellable_is_cancelled (controls->cancellable))
    note_interruption (&self);
  return NULL;
}
