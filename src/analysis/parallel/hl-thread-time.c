/* Small look-ups for the files of this folder, and for the findings that rest on them. */

#include "analysis/parallel/hl-thread-time.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "base/hl-id-table.h"
#include "model/hl-metric.h"

HlThreadTime
hl_thread_time_of (const HlCallGraph *graph)
{
  HlId running = hl_profile_find_role (graph->profile, HL_ROLE_PROCESSOR_TIME);
  HlId blocked = hl_profile_find_role (graph->profile, HL_ROLE_BLOCKED_TIME);

  /* Flight Recorder's samples of running are its default. */
  if (running == HL_NONE && blocked != HL_NONE)
    running = graph->profile->metrics[graph->profile->default_metric].unit == HL_UNIT_NANOSECONDS
                  ? graph->profile->default_metric
                  : blocked;
  if (blocked == HL_NONE)
    return (HlThreadTime){
      .graph = graph, .running = graph->metric, .blocked = HL_NONE, .unit = graph->unit
    };
  return (HlThreadTime){
    .graph = graph, .running = running, .blocked = blocked, .unit = HL_UNIT_NANOSECONDS
  };
}

gint64
hl_thread_time_weigh (const HlThreadTime *self, HlId sample)
{
  gint64 running = MAX (hl_call_graph_weigh_sample (self->graph, self->running, sample), 0);

  if (self->blocked == HL_NONE)
    return running;
  /* Each metric sums to less than 2^63, and so do the greater values of two that exclude each other
   * in any sound file. */
  return MAX (running, hl_call_graph_weigh_sample (self->graph, self->blocked, sample));
}

HlId *
hl_find_user_frames (const HlCallGraph *graph)
{
  const HlProfile *profile = graph->profile;
  HlId *frames = g_new0 (HlId, profile->n_stacks + 1);

  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      HlId parent = profile->stack_parent[s];

      if (graph->origins[hl_profile_get_stack_function (profile, s)] == HL_ORIGIN_USER)
        frames[s] = s;
      else
        frames[s] = parent == HL_NONE ? HL_NONE : frames[parent];
    }
  return frames;
}

static gboolean
is_in_group (gconstpointer threads, HlId id, gconstpointer key)
{
  const HlThread *a = (const HlThread *) threads + id, *b = key;

  if (a->part != b->part || a->has_rank != b->has_rank)
    return FALSE;
  return a->has_rank ? a->rank == b->rank : a->pid == b->pid;
}

HlId *
hl_group_threads (const HlProfile *profile)
{
  HlId *groups = g_new0 (HlId, profile->n_threads + 1);
  g_auto (HlIdTable) index = { 0 };

  for (HlId t = 0; t < profile->n_threads; t++)
    {
      const HlThread *thread = &profile->threads[t];
      guint32 hash = hl_hash_pair (thread->has_rank ? thread->rank : thread->pid, thread->part);

      groups[t] = hl_id_table_intern (&index, hash, is_in_group, profile->threads, thread, t);
    }
  return groups;
}
