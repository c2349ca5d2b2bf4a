/* Hot loops that the compiler would vectorise, if it were allowed to. This takes the compiler's
 * remarks, which only a stored run has. */

#include "analysis/findings/hl-detection-private.h"

#include <string.h>

#include "analysis/code/hl-remarks.h"
#include "model/record/hl-record.h"

#define LEAST_SHARE 0.2
/* A loop's cost includes what was inlined into it, so its function's self cost may be less. */
#define LEAST_FUNCTION_SHARE (LEAST_SHARE / 2)
#define LEAST_TRIPS 16

typedef struct
{
  const char *phrase; /* in a remark of GCC or Clang */
  HlVectorRemedy remedy;
} Reason;

/* The reasons that a flag or an annotation removes. Most others, such as a true dependence between
 * iterations, mean that the loop is as it must be. */
static const Reason removable_reasons[] = {
  { .phrase = "would need to be peeled", .remedy = HL_VECTOR_REMEDY_OPTIMISE_MORE },
  { .phrase = "would need a runtime alias check", .remedy = HL_VECTOR_REMEDY_RULE_OUT_ALIASES },
  { .phrase = "safe to reorder memory operations", .remedy = HL_VECTOR_REMEDY_RULE_OUT_ALIASES },
  { .phrase = "safe to reorder floating-point operations",
    .remedy = HL_VECTOR_REMEDY_ALLOW_REORDERING },
};

static const Reason *
find_removable_reason (const HlRemark *remark)
{
  for (guint i = 0; i < G_N_ELEMENTS (removable_reasons); i++)
    if (strstr (remark->text, removable_reasons[i].phrase))
      return &removable_reasons[i];
  return NULL;
}

/* Returns the last remark that says why a loop was not vectorised, and sets its remedy. Returns
 * NULL if there is no such remark, or if any of them gives a reason that has no remedy. */
static const HlRemark *
find_obstacle (const GPtrArray *remarks, HlVectorRemedy *remedy)
{
  const HlRemark *obstacle = NULL;

  for (guint i = 0; i < remarks->len; i++)
    {
      const HlRemark *remark = g_ptr_array_index (remarks, i);
      const Reason *reason;

      /* A reason follows a colon. Clang adds a summary that has none. */
      if (remark->kind != HL_REMARK_NOT_VECTORIZED || !strchr (remark->text, ':'))
        continue;
      reason = find_removable_reason (remark);
      if (!reason)
        return NULL;
      *remedy = reason->remedy;
      obstacle = remark;
    }
  return obstacle;
}

/* Vectors speed up arithmetic in a straight line, over enough iterations. */
static gboolean
would_gain (const HlLoops *loops, const HlLoop *loop)
{
  for (const HlLoop *other = loops->loops; other < loops->loops + loops->n_loops; other++)
    if (other->vector_bits && hl_loops_are_copies (loops, loop, other))
      return FALSE;
  /* Where trips were not counted they are NAN, and the loop passes. */
  if (hl_loop_get_trips (loop) < LEAST_TRIPS)
    return FALSE;
  return loop->is_innermost && loop->vector_bits == 0 && loop->copy != HL_COPY_REMAINDER
         && loop->n_by_work[HL_WORK_FLOAT] > 0 && loop->n_by_work[HL_WORK_BRANCH] == 1
         && loop->n_by_work[HL_WORK_CALL] + loop->n_by_work[HL_WORK_UNKNOWN] == 0;
}

static gboolean
has_finding_on_line (const HlDetection *self, HlId file, guint32 line)
{
  for (guint i = 0; i < self->findings->len; i++)
    {
      const HlFindingPlace *place = &hl_detection_get_finding (self, i)->place;

      if (place->file == file && place->line == line)
        return TRUE;
    }
  return FALSE;
}

static void
judge_loop (HlDetection *self,
            const HlLoops *loops,
            const HlLoop *loop,
            const GPtrArray *all_remarks)
{
  HlId function = loops->listing->function;
  HlId file = self->profile->functions[function].file;
  HlFinding finding = {
    .type = HL_FINDING_SCALAR_LOOP,
    .share = (double) loop->self / self->graph->total,
    .place = { .function = function, .file = file, .line = loop->line },
  };
  g_autoptr (GPtrArray) remarks = NULL;
  const HlRemark *obstacle;

  if (finding.share < LEAST_SHARE || !would_gain (loops, loop) || file == HL_NONE
      || hl_listing_find_file (loops->listing, loop->path) != file)
    return;
  /* An inlined function and the one that took it in both list the same loop. */
  if (has_finding_on_line (self, file, loop->line))
    return;
  remarks = hl_remarks_select (all_remarks, loops, loop);
  obstacle = find_obstacle (remarks, &finding.vector_remedy);
  if (!obstacle)
    return;

  /* A loop that stores nothing is a sum or its like, which even -O3 keeps in order. */
  if (loop->n_stores == 0)
    finding.vector_remedy = HL_VECTOR_REMEDY_ALLOW_REORDERING;
  finding.quotation = g_strdup (obstacle->text);
  hl_detection_add_explaining (self, function, finding);
}

static void
judge_function (HlDetection *self, HlId function)
{
  /* The cast is safe, as a listing only takes a reference to its graph. */
  g_autoptr (HlListing) listing =
      hl_listing_new ((HlCallGraph *) self->graph, function, self->cancellable, NULL);
  g_autoptr (HlLoops) loops = NULL;
  g_autoptr (GPtrArray) remarks = NULL;

  if (!listing)
    return;
  loops = hl_loops_new (listing);
  remarks = hl_remarks_restore (listing);
  for (guint i = 0; i < loops->n_loops; i++)
    judge_loop (self, loops, &loops->loops[i], remarks);
}

void
hl_detect_scalar_loops (HlDetection *self)
{
  const HlRecord *record = self->graph->original->record;

  if (!record || record->remarks->len == 0)
    return;
  for (HlId f = 0; f < self->profile->n_functions; f++)
    if (hl_detection_is_users (self, f)
        && self->graph->costs[f].self >= LEAST_FUNCTION_SHARE * self->graph->total
        && !hl_detection_has_explained (self, f))
      judge_function (self, f);
}
