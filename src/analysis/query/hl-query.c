#include "analysis/query/hl-query.h"

#include <string.h>

HlQuery *
hl_query_new (void)
{
  return g_new0 (HlQuery, 1);
}

HlQuery *
hl_query_copy (const HlQuery *self)
{
  HlQuery *copy = g_memdup2 (self, sizeof *self);

  copy->metric = g_strdup (self->metric);
  copy->threads = g_strdupv (self->threads);
  copy->transforms = g_strdupv (self->transforms);
  copy->counters = g_strdupv (self->counters);
  return copy;
}

void
hl_query_free (HlQuery *self)
{
  g_free (self->metric);
  g_strfreev (self->threads);
  g_strfreev (self->transforms);
  g_strfreev (self->counters);
  g_free (self);
}

static gboolean
lists_equal (GStrv a, GStrv b)
{
  return a && b ? g_strv_equal ((const char *const *) a, (const char *const *) b) : a == b;
}

gboolean
hl_query_equal (const HlQuery *a, const HlQuery *b)
{
  return g_strcmp0 (a->metric, b->metric) == 0 && a->from_ns == b->from_ns && a->to_ns == b->to_ns
         && lists_equal (a->threads, b->threads) && lists_equal (a->transforms, b->transforms)
         && lists_equal (a->counters, b->counters);
}

void
hl_query_fit (HlQuery *self, const HlProfile *profile)
{
  g_autofree guint8 *is_selected = g_new0 (guint8, profile->n_threads);

  if (self->metric && hl_profile_find_metric (profile, self->metric) == HL_NONE)
    g_clear_pointer (&self->metric, g_free);
  if (self->from_ns >= profile->end_ns - profile->start_ns)
    self->from_ns = self->to_ns = 0;
  for (guint i = 0; self->threads && self->threads[i]; i++)
    if (!hl_select_threads (profile, self->threads[i], is_selected))
      g_clear_pointer (&self->threads, g_strfreev);
}

/* Moves past the word and the number after it, if they are next. */
static gboolean
take_number (const char **cursor, const char *word, gint64 *number)
{
  char *end;

  if (!g_str_has_prefix (*cursor, word))
    return FALSE;
  *number = g_ascii_strtoll (*cursor + strlen (word), &end, 10);
  if (end == *cursor + strlen (word) || (*end != '\0' && *end != '/'))
    return FALSE;
  *cursor = end + (*end == '/');
  return TRUE;
}

/* Whether each of the labels, as in "a=1, b=2", is among those that make up a thread's name. */
static gboolean
has_labels (const char *name, const char *labels)
{
  g_auto (GStrv) held = g_strsplit (name, ", ", -1);
  g_auto (GStrv) wanted = g_strsplit (labels, ", ", -1);

  for (GStrv label = wanted; *label; label++)
    if (!g_strv_contains ((const char *const *) held, *label))
      return FALSE;
  return *wanted != NULL;
}

static gboolean
matches_name (const char *name, const char *selector)
{
  return name
         && (g_str_equal (name, selector)
             || (g_str_has_prefix (selector, HL_SELECT_LABEL)
                 && has_labels (name, selector + strlen (HL_SELECT_LABEL))));
}

gboolean
hl_select_threads (const HlProfile *profile, const char *selector, guint8 *is_selected)
{
  gint64 part, pid, tid;
  gboolean has_part = take_number (&selector, "part:", &part);
  gboolean has_pid = take_number (&selector, "pid:", &pid);
  gboolean has_tid = take_number (&selector, "", &tid);
  gboolean has_any = FALSE;

  for (HlId t = 0; t < profile->n_threads; t++)
    {
      const HlThread *thread = &profile->threads[t];

      if ((!has_part || thread->part == part) && (!has_pid || thread->pid == pid)
          && (!has_tid || thread->tid == tid)
          && (*selector ? matches_name (thread->name, selector) : has_part || has_pid || has_tid))
        has_any = is_selected[t] = TRUE;
    }
  return has_any;
}

char *
hl_dup_thread_selector (const HlProfile *profile, HlId id, gboolean whole_process)
{
  const HlThread *thread = &profile->threads[id];
  GString *selector = g_string_new (NULL);

  if (profile->n_parts > 0)
    g_string_append_printf (selector, "part:%u/", thread->part);
  if (thread->pid != HL_UNKNOWN)
    g_string_append_printf (selector, "pid:%" G_GINT64_FORMAT "/", thread->pid);
  if (!whole_process && thread->tid != HL_UNKNOWN)
    g_string_append_printf (selector, "%" G_GINT64_FORMAT "/", thread->tid);
  if (thread->name && thread->pid == HL_UNKNOWN && (whole_process || thread->tid == HL_UNKNOWN))
    g_string_append (selector, thread->name);
  else if (selector->len > 0)
    g_string_truncate (selector, selector->len - 1);
  return g_string_free (selector, FALSE);
}

void
hl_list_toggle (GStrv *list, const char *word)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) old = *list;

  for (guint i = 0; old && old[i]; i++)
    if (!g_str_equal (old[i], word))
      g_strv_builder_add (builder, old[i]);
  if (!old || !g_strv_contains ((const char *const *) old, word))
    g_strv_builder_add (builder, word);
  *list = g_strv_builder_end (builder);
  if (!**list)
    g_clear_pointer (list, g_strfreev);
}
