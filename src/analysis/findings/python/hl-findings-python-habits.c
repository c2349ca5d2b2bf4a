/* Ways of writing Python that are slow, and have a well-known remedy.
 *
 * Each has a judge, which looks at one line: at the signs in its stacks, at its statement, and at
 * the times of its samples. It picks the stacks whose cost is due to the habit, if the evidence
 * rules out the innocent uses of the same functions. */

#include "analysis/findings/hl-tally.h"
#include "analysis/findings/python/hl-python-lines.h"

#include <string.h>

#define LEAST_SHARE 0.08
/* Ordering the samples is slow, so it is done only for a line whose calls have this share. */
#define LEAST_TIMED_SHARE 0.02
/* pandas does its work on whole columns in C. Where the interpreter has this part of the time, the
 * calls must be many and small. */
#define LEAST_INTERPRETING_PART 0.33
/* Reading an element takes NumPy a few times as long as the interpreter takes to ask for it. An
 * operation on even the smallest whole array takes it twenty times as long. */
#define LEAST_OWN_PART 0.1
#define LEAST_NUMPY_PART 0.2
/* Making an array of one number takes up to a quarter of a call of NumPy, and up to four times as
 * long as the interpreter takes for that call. */
#define LEAST_CONVERTING_PART 0.33
#define LEAST_CONVERTING_FACTOR 8

/* The stacks that have any of some signs, and none of others. */
typedef struct
{
  HlSigns any;
  HlSigns none;
} Pick;

#define INNOCENT ((Pick){ 0 })

static double
sum (const HlPythonLine *line, HlSigns any)
{
  return hl_python_line_sum (line, any, 0);
}

static double
sum_both (const HlPythonLine *line, HlSigns one, HlSigns other)
{
  return sum (line, one) - hl_python_line_sum (line, one, other);
}

static gboolean
repeats (const HlPythonLine *line, Pick pick)
{
  return hl_python_line_sum (line, pick.any, pick.none)
             >= LEAST_TIMED_SHARE * line->detection->python->total
         && hl_python_line_repeats (line, pick.any, pick.none);
}

/* Lists */

static Pick
judge_membership (const HlPythonLine *line, const GPtrArray *lines)
{
  /* Python turns the few items of `x in [1, 2]` into a tuple. A set would gain little there. */
  if (hl_statement_matches (line->statement, "\\bin ?[[(]"))
    return (Pick){ .any = HL_SIGN_IN_LIST };
  return (Pick){ .any = HL_SIGN_IN_LIST | HL_SIGN_IN_TUPLE };
}

static Pick
judge_search (const HlPythonLine *line, const GPtrArray *lines)
{
  return (Pick){ .any = HL_SIGN_LIST_SEARCH };
}

static Pick
judge_front (const HlPythonLine *line, const GPtrArray *lines)
{
  /* In a short list, the call takes no longer than the rest of the line. */
  if (sum (line, HL_SIGN_LIST_SHIFT) < 0.8 * line->cost
      || !hl_statement_matches (line->statement, "\\.pop\\( ?0 ?\\)|\\.insert\\( ?0 ?,"))
    return INNOCENT;
  return (Pick){ .any = HL_SIGN_LIST_SHIFT };
}

/* NumPy */

static Pick
judge_conversion (const HlPythonLine *line, const GPtrArray *lines)
{
  /* The lists that another library converts need not be the user's. */
  Pick pick = { .any = HL_SIGN_MAKES_ARRAY, .none = HL_SIGN_FROM_ARRAY | HL_SIGN_OTHER_PYTHON };
  double cost = hl_python_line_sum (line, pick.any, pick.none);

  /* Each number and array among the arguments passes that way too, but briefly. */
  if (cost < LEAST_CONVERTING_PART * line->cost
      || cost < LEAST_CONVERTING_FACTOR * sum (line, HL_SIGN_OWN) || !repeats (line, pick))
    return INNOCENT;
  return pick;
}

static gboolean
has_loop_index (const HlStatement *statement, const char *subscript)
{
  g_autofree char *pattern =
      g_strconcat (subscript, "\\[ ?([A-Za-z_]\\w*)(?: ?[-+] ?\\w+)? ?[],]", NULL);
  g_autofree char *index = hl_statement_dup_match (statement, pattern);

  return index && hl_statement_has_loop_variable (statement, index);
}

static gboolean
makes_brief_numpy_calls (const HlPythonLine *line)
{
  double own = sum (line, HL_SIGN_OWN);
  /* On some processors the flags are most of a brief call, so they say nothing of its length. */
  double work = hl_python_line_sum (line, HL_SIGN_NUMPY_CORE, HL_SIGN_FLOAT_STATUS);

  return own >= LEAST_OWN_PART * (own + work)
         && sum (line, HL_SIGN_NUMPY_CORE) >= LEAST_NUMPY_PART * line->cost;
}

static gboolean
takes_elements (const HlPythonLine *line)
{
  /* A row or a slice is read as an array, and only an element as a scalar. */
  if (sum_both (line, HL_SIGN_READS_ARRAY, HL_SIGN_SCALAR) > 0)
    return TRUE;
  return makes_brief_numpy_calls (line)
         && sum (line, HL_SIGN_WRITES_ARRAY) > sum (line, HL_SIGN_NUMPY_CORE) / 2
         && has_loop_index (line->statement, "\\w");
}

/* Arithmetic on the elements may be on other lines than the one that takes them. */
static Pick
judge_element_loop (const HlPythonLine *line, const GPtrArray *lines)
{
  const HlLocation *locations = line->detection->profile->locations;

  if (!makes_brief_numpy_calls (line))
    return INNOCENT;
  for (guint i = 0; i < lines->len; i++)
    {
      const HlPythonLine *other = g_ptr_array_index (lines, i);
      const HlStatement *loop = NULL;

      if (locations[other->site].function != locations[line->site].function
          || !takes_elements (other))
        continue;
      loop = hl_statement_find_loop (line->statement);
      if (other == line
          || (loop
              && (loop == other->statement || loop == hl_statement_find_loop (other->statement))))
        return (Pick){ .any = HL_SIGN_OWN | HL_SIGN_NUMPY_CORE };
    }
  return INNOCENT;
}

/* Growth */

/* Whether a pass of the loop gives a variable a value that owes nothing to its last one. */
static gboolean
starts_anew (const HlStatement *loop, const char *escaped_name)
{
  g_autofree char *pattern = g_strdup_printf (
      "^(for [\\w ,()]*\\b%1$s\\b[\\w ,()]* in\\b|%1$s ?=(?!.*\\b%1$s\\b))", escaped_name);

  for (guint i = 0; i <= loop->n_inside; i++)
    if (hl_statement_matches (&loop[i], pattern))
      return TRUE;
  return FALSE;
}

/* Whether the line joins a value to something, and does so again to the result. */
static gboolean
feeds_on_itself (const HlPythonLine *line, Pick pick)
{
  g_autofree char *name = hl_statement_dup_match (
      line->statement, "^([\\w.]+) ?= ?(?:\\1\\._?append\\("
                       "|[\\w.]*(?:concat|concatenate|append|stack)\\((?:.*[[( ,])?\\1 ?[]),])");
  const HlStatement *loop = hl_statement_find_loop (line->statement);
  g_autofree char *escaped = NULL;

  if (!name)
    return FALSE;
  /* An attribute outlives the function, whose caller may have the loop. */
  if (!loop)
    return strchr (name, '.') && repeats (line, pick);
  escaped = g_regex_escape_string (name, -1);
  return !starts_anew (loop, escaped);
}

static Pick
judge_growing_frame (const HlPythonLine *line, const GPtrArray *lines)
{
  Pick pick = { .any = HL_SIGN_PANDAS };

  if (sum (line, HL_SIGN_JOINS_FRAMES) > 0 && feeds_on_itself (line, pick))
    return pick;
  if (sum (line, HL_SIGN_NEW_ROW) >= line->cost / 2
      && (hl_statement_find_loop (line->statement) || repeats (line, pick)))
    return pick;
  return INNOCENT;
}

static Pick
judge_growing_array (const HlPythonLine *line, const GPtrArray *lines)
{
  Pick pick = { .any = HL_SIGN_JOINS_ARRAYS };

  return sum (line, pick.any) > 0 && feeds_on_itself (line, pick) ? pick : INNOCENT;
}

/* pandas */

static gboolean
indexes_single_rows (const HlPythonLine *line)
{
  double cost = sum (line, HL_SIGN_INDEXING);

  if (cost == 0 || sum_both (line, HL_SIGN_INDEXING, HL_SIGN_MANY_ROWS) > 0
      || sum_both (line, HL_SIGN_INDEXING, HL_SIGN_INTERPRETING) < LEAST_INTERPRETING_PART * cost)
    return FALSE;
  /* Writing to one row takes the same way through pandas as writing to many. */
  return sum_both (line, HL_SIGN_INDEXING, HL_SIGN_ONE_ROW) > 0
         || has_loop_index (line->statement, "\\.i?(?:loc|at)");
}

/* What the user's own function does with each row is not counted. */
static Pick
judge_rows (const HlPythonLine *line, const GPtrArray *lines)
{
  Pick pick = { .any = HL_SIGN_ITERROWS };

  if (sum (line, HL_SIGN_APPLY) > 0
      && (sum (line, HL_SIGN_APPLY_TO_ROWS) > 0
          || hl_statement_matches (line->statement, "apply\\(.*\\baxis ?= ?(1|\"columns\") ?,? ?\\)"
                                                    "( ?\\))?$")))
    pick.any |= HL_SIGN_APPLY;
  if (indexes_single_rows (line))
    pick.any |= HL_SIGN_INDEXING;
  return pick;
}

static Pick
judge_garbage (const HlPythonLine *line, const GPtrArray *lines)
{
  return (Pick){ .any = HL_SIGN_GARBAGE, .none = HL_SIGN_ORDERS_COLLECTION };
}

typedef struct
{
  HlPythonHabit habit;
  /* `lines` has all lines, and `line` too. */
  Pick (*judge) (const HlPythonLine *line, const GPtrArray *lines);
} Judge;

/* A stack counts for the first habit that picks it and is reported. */
static const Judge judges[] = {
  { .habit = HL_HABIT_LIST_MEMBERSHIP, .judge = judge_membership },
  { .habit = HL_HABIT_LIST_SEARCH, .judge = judge_search },
  { .habit = HL_HABIT_LIST_FRONT, .judge = judge_front },
  { .habit = HL_HABIT_GROWING_FRAME, .judge = judge_growing_frame },
  { .habit = HL_HABIT_GROWING_ARRAY, .judge = judge_growing_array },
  { .habit = HL_HABIT_ROW_BY_ROW, .judge = judge_rows },
  { .habit = HL_HABIT_LIST_CONVERSION, .judge = judge_conversion },
  { .habit = HL_HABIT_ELEMENT_LOOP, .judge = judge_element_loop },
  { .habit = HL_HABIT_GARBAGE, .judge = judge_garbage },
};

static void
tally_line (HlDetection *self, const HlPythonLine *line, Pick pick, HlTally *tally, GArray *picked)
{
  const gint64 *stack_self = hl_call_graph_get_private (self->graph)->stack_self;

  for (guint i = 0; i < line->stacks->len; i++)
    {
      const HlSignedStack *stack = &g_array_index (line->stacks, HlSignedStack, i);
      gboolean is_callback = self->python->stacks[stack->stack].site != line->site;

      if (!hl_signs_match (stack->signs, pick.any, pick.none) || self->is_claimed[stack->stack])
        continue;
      hl_tally_add (tally, line->site,
                    is_callback ? HL_NONE
                                : hl_entries_find_python (self->entries, stack->stack).name,
                    stack_self[stack->stack]);
      g_array_append_val (picked, stack->stack);
    }
}

static void
detect_habit (HlDetection *self, const Judge *judge, const GPtrArray *lines)
{
  g_auto (HlTally) tally = hl_tally_new ();
  g_autoptr (GArray) picked = g_array_new (FALSE, FALSE, sizeof (HlId));
  HlFinding finding;

  for (guint i = 0; i < lines->len && !g_cancellable_is_cancelled (self->cancellable); i++)
    {
      const HlPythonLine *line = g_ptr_array_index (lines, i);

      tally_line (self, line, judge->judge (line, lines), &tally, picked);
    }
  if (tally.total <= LEAST_SHARE * self->python->total)
    return;

  tally.goes_by_function =
      judge->habit == HL_HABIT_ROW_BY_ROW || judge->habit == HL_HABIT_ELEMENT_LOOP;
  finding = hl_tally_to_finding (&tally, self, HL_FINDING_PYTHON_HABIT);
  finding.library.habit = judge->habit;
  if (hl_detection_add (self, finding))
    for (guint i = 0; i < picked->len; i++)
      hl_detection_claim (self, g_array_index (picked, HlId, i));
}

void
hl_detect_python_habits (HlDetection *self)
{
  g_autoptr (GPtrArray) lines = hl_python_lines_new (self);

  for (guint i = 0; i < G_N_ELEMENTS (judges); i++)
    detect_habit (self, &judges[i], lines);
}
