/* Installed programs that a Python program runs and waits for. Their stacks hold no line of Python,
 * so the line that they work for is the one that waits meanwhile. */

#include "analysis/findings/hl-tally.h"
#include "analysis/findings/python/hl-python-calls.h"
#include "model/hl-metric.h"

static gboolean
runs_program (const HlProfile *profile, HlId callee)
{
  return callee != HL_NONE
         && (hl_python_path_holds (profile, callee, "/subprocess.py")
             || g_str_equal (profile->functions[callee].name, "posix.system"));
}

/* Sums the time for which the user's lines wait for programs. */
static void
tally_waits (const HlDetection *self, HlId blocked, HlTally *waits)
{
  const HlProfile *profile = self->profile;

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      const HlPythonCall *call = &self->python->stacks[profile->sample_stack[i]];
      gint64 blocked_ns = hl_call_graph_weigh_sample (self->graph, blocked, i);

      if (blocked_ns > 0 && runs_program (profile, call->callee))
        hl_tally_add (waits, call->site, HL_NONE, blocked_ns);
    }
}

/* Returns, for each stack, whether it is of another program, and holds nothing of the user's. */
static guint8 *
find_foreign_stacks (const HlDetection *self)
{
  const HlProfile *profile = self->profile;
  g_autofree guint8 *is_users = g_new0 (guint8, profile->n_functions);
  guint8 *is_foreign = g_new0 (guint8, profile->n_stacks);

  for (HlId f = 0; f < profile->n_functions; f++)
    is_users[f] = hl_detection_is_users (self, f) || hl_detection_is_in_users_module (self, f);
  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    is_foreign[s] =
        !self->python->stacks[s].is_python && !is_users[hl_profile_get_stack_function (profile, s)]
        && (profile->stack_parent[s] == HL_NONE || is_foreign[profile->stack_parent[s]]);
  return is_foreign;
}

/* Maps each process that runs no Python to its name, which is that of its first thread. */
static GHashTable *
name_programs (const HlDetection *self)
{
  const HlProfile *profile = self->profile;
  GHashTable *names = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (const HlThread *t = profile->threads; t < profile->threads + profile->n_threads; t++)
    if (t->tid == t->pid)
      g_hash_table_insert (names, (gpointer) &t->pid, (gpointer) t->name);
  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    if (hl_profile_get_sample_thread (profile, i) != HL_NONE
        && self->python->stacks[profile->sample_stack[i]].interpreted != HL_NONE)
      g_hash_table_remove (names, &profile->threads[profile->sample_thread[i]].pid);
  return names;
}

static void
tally_programs (const HlDetection *self, const guint8 *is_foreign, HlTally *programs)
{
  const HlProfile *profile = self->profile;
  g_autoptr (GHashTable) names = name_programs (self);

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      HlId thread = hl_profile_get_sample_thread (profile, i);
      const char *name = thread != HL_NONE && is_foreign[profile->sample_stack[i]]
                             ? g_hash_table_lookup (names, &profile->threads[thread].pid)
                             : NULL;

      if (name)
        hl_tally_add (programs, HL_NONE, hl_entries_add_name (self->entries, name),
                      hl_call_graph_weigh_sample (self->graph, self->graph->metric, i));
    }
}

void
hl_detect_other_programs (HlDetection *self)
{
  HlId blocked = hl_profile_find_role (self->profile, HL_ROLE_BLOCKED_TIME);
  g_auto (HlTally) waits = hl_tally_new ();
  g_auto (HlTally) programs = hl_tally_new ();
  g_autofree guint8 *is_foreign = NULL;
  HlFinding finding, longest_wait;

  /* The longest wait need not be for the program that takes most processor time. */
  if (blocked == HL_NONE
      || !hl_metric_is_elapsed_time (&self->profile->metrics[self->graph->metric]))
    return;
  tally_waits (self, blocked, &waits);
  if (waits.total == 0)
    return;
  is_foreign = find_foreign_stacks (self);
  tally_programs (self, is_foreign, &programs);
  /* If Python hardly waits, something else has started them, such as a shell script around it. */
  if (programs.total <= self->python->total / 2 || waits.total < programs.total / 2)
    return;

  longest_wait = hl_tally_to_finding (&waits, self, HL_FINDING_PYTHON_HABIT);
  finding = hl_tally_to_finding (&programs, self, HL_FINDING_PYTHON_HABIT);
  finding.place = longest_wait.place;
  finding.library.part_from_place = longest_wait.library.part_from_place;
  finding.library.habit = HL_HABIT_OTHER_PROGRAMS;
  /* The user cannot change how those programs spend their time. */
  if (hl_detection_add (self, finding))
    for (HlId s = 0; s < self->profile->n_stacks; s++)
      if (is_foreign[s])
        hl_detection_claim (self, s);
}
