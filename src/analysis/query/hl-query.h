/* What to look at in a profile. It names things rather than indexing them, so it outlives a reload.
 * A query is a value: change a copy, never one that has been handed on. All zeros is the whole.
 */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

/* Starts a selector of the threads that stand for sets of labels: "label:a=1" selects each set that
 * holds that label, and "label:a=1, b=2" each that holds both. */
#define HL_SELECT_LABEL "label:"

/* Each list is NULL, or ended by NULL. */
typedef struct
{
  char *metric;   /* NULL for the profile's default */
  gint64 from_ns; /* from the profile's start */
  gint64 to_ns;   /* 0 for its end */
  /* NULL for all. Each is a thread's number or name, "pid:N" for a process, or one of those after
   * "part:N/" for that of one part; "part:N" alone is the whole part. */
  GStrv threads;
  GStrv transforms; /* as in hl-transform.h */
  GStrv counters;   /* metrics and ratios to show side by side; NULL for the ratios that apply */
} HlQuery;

HlQuery *hl_query_new (void);
HlQuery *hl_query_copy (const HlQuery *self);
void hl_query_free (HlQuery *self);
gboolean hl_query_equal (const HlQuery *a, const HlQuery *b);

/* Drops the parts that mean nothing for this profile, as after a reload. */
void hl_query_fit (HlQuery *self, const HlProfile *profile);

static inline gboolean
hl_query_has_range (const HlQuery *self)
{
  return self->from_ns != 0 || self->to_ns != 0;
}

/* Marks the threads that a selector names, and returns whether there is one. */
gboolean hl_select_threads (const HlProfile *profile, const char *selector, guint8 *is_selected);
/* The selector of a thread or, if `whole_process`, of its process. */
char *hl_dup_thread_selector (const HlProfile *profile, HlId id, gboolean whole_process);

/* Adds the word to a list, or takes it out if it is there. The last word leaves NULL. */
void hl_strv_toggle (GStrv *list, const char *word);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlQuery, hl_query_free)

G_END_DECLS
