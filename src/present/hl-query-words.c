/* The titles of transforms, threads and counters, and the figures of counters. */

#include "present/hl-query-words.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/query/hl-name-parts.h"
#include "analysis/query/hl-transform.h"
#include "present/hl-present.h"

char *
hl_transform_describe (const char *transform)
{
  static const char *const titles[] = {
    [HL_TRANSFORM_KIND_MINE] = N_ ("My code only"),
    [HL_TRANSFORM_KIND_FOLD] = N_ ("Recursion folded"),
    [HL_TRANSFORM_KIND_BY_MODULE] = N_ ("By module"),
    [HL_TRANSFORM_KIND_BY_FILE] = N_ ("By file"),
    [HL_TRANSFORM_KIND_BY_CLASS] = N_ ("By class"),
    /* Translators: each of these three comes before a function's name */
    [HL_TRANSFORM_KIND_FOCUS] = N_ ("Focus"),
    [HL_TRANSFORM_KIND_MERGE] = N_ ("Merged"),
    [HL_TRANSFORM_KIND_DROP] = N_ ("Dropped"),
  };
  HlTransformKind kind = hl_transform_get_kind (transform);
  const char *name = hl_transform_get_name (transform);
  g_autofree char *short_name = name ? hl_shorten_name (name) : NULL;

  if (kind == HL_TRANSFORM_KIND_UNKNOWN)
    return g_strdup (transform);
  return g_strjoin (": ", _ (titles[kind]), short_name, NULL);
}

char *
hl_dup_process_name (const HlThread *thread)
{
  g_return_val_if_fail (thread != NULL, NULL);

  if (thread->has_rank)
    /* Translators: one of the processes of an MPI job */
    return g_strdup_printf (_ ("Rank %u"), thread->rank);
  return g_strdup_printf (_ ("Process %lld"), (long long) thread->pid);
}

static char *
dup_own_name (const HlThread *thread)
{
  const char *name = thread->name && *thread->name ? thread->name : _ ("Thread");

  if (thread->tid == HL_UNKNOWN)
    return g_strdup (name);
  return g_strdup_printf ("%s %" G_GINT64_FORMAT, name, thread->tid);
}

char *
hl_dup_thread_name (const HlProfile *profile, HlId id)
{
  const HlThread *thread;

  g_return_val_if_fail (profile != NULL && (id == HL_NONE || id < profile->n_threads), NULL);

  if (id == HL_NONE)
    return g_strdup (profile->n_threads > 0 ? _ ("Others") : _ ("All"));
  thread = &profile->threads[id];
  return thread->has_rank && thread->tid == thread->pid ? hl_dup_process_name (thread)
                                                        : dup_own_name (thread);
}

char *
hl_timeline_dup_track_name (const HlTimeline *self, const HlTrack *track)
{
  g_return_val_if_fail (self != NULL && track != NULL, NULL);

  if (track->is_job)
    return g_strdup (_ ("All ranks"));
  if (track->is_process && track->thread != HL_NONE)
    return hl_dup_process_name (&self->profile->threads[track->thread]);
  if (track->is_nested && track->thread != HL_NONE)
    return dup_own_name (&self->profile->threads[track->thread]);
  return hl_dup_thread_name (self->profile, track->thread);
}

static const struct
{
  const char *title;
  const char *explanation;
} spread_words[] = {
  [HL_COUNTER_OF_LEAST] = { .title = N_ ("Least"),
                            .explanation =
                                N_ ("The function’s total in the file in which it costs least") },
  [HL_COUNTER_OF_MEAN] = { .title = N_ ("Mean"),
                           .explanation = N_ ("The function’s total, averaged over the files") },
  [HL_COUNTER_OF_MOST] = { .title = N_ ("Most"),
                           .explanation =
                               N_ ("The function’s total in the file in which it costs most") },
};

const char *
hl_counter_get_title (const HlCounter *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->source == HL_COUNTER_OF_FORMULA ? self->key : _ (spread_words[self->source].title);
}

char *
hl_counter_dup_explanation (const HlCounter *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (self->source == HL_COUNTER_OF_FORMULA)
    return g_strdup_printf (_ ("%s, in the code itself, without what it calls"), self->formula);
  return g_strdup (_ (spread_words[self->source].explanation));
}

char *
hl_counter_present (const HlCounter *self, guint row)
{
  double value;

  g_return_val_if_fail (self != NULL, NULL);

  value = self->values[row];
  if (isnan (value) || self->kind == HL_COUNTER_COST)
    return hl_present_mean (value, self->unit, self->is_estimated);
  if (self->kind == HL_COUNTER_PERCENTAGE)
    return g_strdup_printf (_ ("%s%.1f%%"), "", value);
  return g_strdup_printf (fabs (value) >= 0.1 || value == 0 ? "%.2f" : "%.2g", value);
}
