/* Hot loops that the compiler would vectorise, if it were allowed to. */

#include "analysis/findings/hl-findings-private.h"

#include <glib/gi18n.h>

#include "analysis/code/hl-remarks.h"
#include "model/hl-record.h"

#define LEAST_SHARE 0.2
#define LEAST_TRIPS 16

#define REDUCTION_ADVICE                                                                           \
  N_ ("Floating-point sums are kept in order unless you allow otherwise. Put “#pragma omp simd " \
      "reduction(+:sum)” before the loop and build with -fopenmp-simd; the last digits of the "  \
      "result may change.")
#define ALIAS_ADVICE                                                                               \
  N_ ("If its arrays never overlap, declare their pointers “restrict”, and build with -O3.")

/* Only reasons that a flag or an annotation removes. Most others, such as a true dependence between
 * iterations, mean that the loop is as it must be. */
static const struct
{
  const char *reason;
  const char *advice;
} remedies[] = {
  { "would need to be peeled",
    N_ ("At -O2, GCC vectorises only the simplest loops. Build with -O3.") },
  { "would need a runtime alias check", ALIAS_ADVICE },
  { "safe to reorder memory operations", ALIAS_ADVICE },
  { "safe to reorder floating-point operations", REDUCTION_ADVICE },
};

/* Vectors speed up arithmetic in a straight line, over enough iterations. */
static gboolean
would_gain (const HlLoops *loops, const HlLoop *loop)
{
  for (const HlLoop *other = loops->loops; other < loops->loops + loops->n_loops; other++)
    if (other->vector_bits && hl_loops_are_copies (loops, loop, other))
      return FALSE;
  return loop->is_innermost && loop->vector_bits == 0 && loop->copy != HL_COPY_REMAINDER
         && loop->n_by_work[HL_WORK_FLOAT] > 0 && loop->n_by_work[HL_WORK_BRANCH] == 1
         && loop->n_by_work[HL_WORK_CALL] + loop->n_by_work[HL_WORK_UNKNOWN] == 0
         && !(hl_loop_get_trips (loop) < LEAST_TRIPS);
}

static const HlRemark *
find_reason (const GPtrArray *remarks, const HlLoop *loop, const char **advice)
{
  const HlRemark *found = NULL;

  for (guint i = 0; i < remarks->len; i++)
    {
      const HlRemark *remark = remarks->pdata[i];
      guint r = 0;

      /* Clang adds a bare summary to its reasons. */
      if (remark->kind != HL_REMARK_NOT_VECTORIZED || !strchr (remark->text, ':'))
        continue;
      while (r < G_N_ELEMENTS (remedies) && !strstr (remark->text, remedies[r].reason))
        r++;
      if (r == G_N_ELEMENTS (remedies))
        return NULL;
      /* A loop that stores nothing is a sum or its like, which even -O3 keeps in order. */
      *advice = loop->n_stores == 0 ? REDUCTION_ADVICE : remedies[r].advice;
      found = remark;
    }
  return found;
}

static void
judge_loop (HlDetecting *self,
            const HlLoops *loops,
            const HlLoop *loop,
            const GPtrArray *all_remarks)
{
  HlId function = loops->listing->function;
  HlFinding finding = { "not-vectorized", .share = (double) loop->self / self->graph->total,
                        .function = function, self->profile->functions[function].file, loop->line };
  g_autoptr (GPtrArray) remarks = NULL;
  g_autofree char *place = NULL;
  g_autofree char *share = NULL;
  const char *advice = NULL;
  const HlRemark *reason;

  if (finding.share < LEAST_SHARE || !would_gain (loops, loop) || finding.file == HL_NONE
      || hl_listing_find_file (loops->listing, loop->path) != finding.file)
    return;
  /* The function that took in an inlined one lists the same loop. */
  for (guint i = 0; i < self->findings->len; i++)
    if (g_array_index (self->findings, HlFinding, i).file == finding.file
        && g_array_index (self->findings, HlFinding, i).line == finding.line)
      return;
  remarks = hl_remarks_select (all_remarks, loops, loop);
  if (!(reason = find_reason (remarks, loop, &advice)))
    return;
  place = hl_finding_dup_place (&finding, self->profile);
  share = hl_finding_present_share (finding.share);
  finding.title =
      /* Translators: a share, and a place in the source */
      g_strdup_printf (_ ("%s goes to a loop that was not vectorised, in %s."), share, place);
  finding.evidence = g_strdup_printf (
      _ ("It handles one number at a time. The compiler says: “%s”."), reason->text);
  finding.advice = g_strdup (_ (advice));
  hl_detecting_explain (self, function, finding);
}

static void
judge_function (HlDetecting *self, HlId function)
{
  /* A listing only holds a reference to its graph. */
  g_autoptr (HlListing) listing = hl_listing_new ((HlCallGraph *) self->graph, function, NULL);
  g_autoptr (HlLoops) loops = listing ? hl_loops_new (listing) : NULL;
  g_autoptr (GPtrArray) remarks = listing ? hl_remarks_restore (listing) : NULL;

  for (guint i = 0; loops && i < loops->n_loops; i++)
    judge_loop (self, loops, &loops->loops[i], remarks);
}

void
hl_detect_scalar_loops (HlDetecting *self)
{
  const HlRecord *record = self->graph->original->record;

  if (!self->is_work || !record || record->remarks->len == 0)
    return;
  for (HlId f = 0; f < self->profile->n_functions; f++)
    if (self->graph->origins[f] == HL_ORIGIN_USER
        && self->graph->costs[f].self >= LEAST_SHARE / 2 * self->graph->total
        && !hl_detecting_has_explained (self, f))
      judge_function (self, f);
}
