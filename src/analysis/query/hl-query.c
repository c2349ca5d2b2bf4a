/* Copies and compares queries, and reads and writes the selectors by which they name threads. */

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
  HlQuery *copy;

  g_return_val_if_fail (self != NULL, NULL);

  copy = g_memdup2 (self, sizeof *self);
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
  g_return_val_if_fail (a != NULL && b != NULL, FALSE);

  return g_strcmp0 (a->metric, b->metric) == 0 && a->from_ns == b->from_ns && a->to_ns == b->to_ns
         && lists_equal (a->threads, b->threads) && lists_equal (a->transforms, b->transforms)
         && lists_equal (a->counters, b->counters);
}

void
hl_query_fit (HlQuery *self, const HlProfile *profile)
{
  g_autofree guint8 *is_selected = NULL;

  g_return_if_fail (self != NULL && profile != NULL);

  is_selected = g_new0 (guint8, profile->n_threads);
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
  *cursor = *end == '/' ? end + 1 : end;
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

/* A selector, as read: each of its parts may be missing. */
typedef struct
{
  gboolean has_part, has_pid, has_tid;
  gint64 part, pid, tid;
  const char *name; /* empty if there is none */
} Selector;

static Selector
parse_selector (const char *text)
{
  Selector selector = { 0 };

  selector.has_part = take_number (&text, "part:", &selector.part);
  selector.has_pid = take_number (&text, "pid:", &selector.pid);
  selector.has_tid = take_number (&text, "", &selector.tid);
  selector.name = text;
  return selector;
}

static gboolean
selects (const Selector *selector, const HlThread *thread)
{
  if ((selector->has_part && thread->part != selector->part)
      || (selector->has_pid && thread->pid != selector->pid)
      || (selector->has_tid && thread->tid != selector->tid))
    return FALSE;
  if (*selector->name)
    return matches_name (thread->name, selector->name);
  return selector->has_part || selector->has_pid || selector->has_tid;
}

gboolean
hl_select_threads (const HlProfile *profile, const char *selector, guint8 *is_selected)
{
  gboolean has_any = FALSE;
  Selector parsed;

  g_return_val_if_fail (profile != NULL && selector != NULL, FALSE);

  parsed = parse_selector (selector);
  for (HlId t = 0; t < profile->n_threads; t++)
    if (selects (&parsed, &profile->threads[t]))
      {
        is_selected[t] = TRUE;
        has_any = TRUE;
      }
  return has_any;
}

char *
hl_dup_thread_selector (const HlProfile *profile, HlId id, gboolean whole_process)
{
  const HlThread *thread;
  GString *selector = g_string_new (NULL);

  g_return_val_if_fail (profile != NULL && id < profile->n_threads, NULL);

  thread = &profile->threads[id];
  if (profile->n_parts > 0)
    g_string_append_printf (selector, "part:%u/", thread->part);
  if (thread->pid != HL_UNKNOWN)
    g_string_append_printf (selector, "pid:%" G_GINT64_FORMAT "/", thread->pid);
  if (!whole_process && thread->tid != HL_UNKNOWN)
    g_string_append_printf (selector, "%" G_GINT64_FORMAT "/", thread->tid);
  /* A name stands in where the numbers are missing. Otherwise, the last slash is taken off again.
   */
  if (thread->name && thread->pid == HL_UNKNOWN && (whole_process || thread->tid == HL_UNKNOWN))
    g_string_append (selector, thread->name);
  else if (selector->len > 0)
    g_string_truncate (selector, selector->len - 1);
  return g_string_free (selector, FALSE);
}

void
hl_strv_toggle (GStrv *list, const char *word)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) old = NULL;

  g_return_if_fail (list != NULL && word != NULL);

  old = *list;
  for (guint i = 0; old && old[i]; i++)
    if (!g_str_equal (old[i], word))
      g_strv_builder_add (builder, old[i]);
  if (!old || !g_strv_contains ((const char *const *) old, word))
    g_strv_builder_add (builder, word);
  *list = g_strv_builder_end (builder);
  if (!**list)
    g_clear_pointer (list, g_strfreev);
}
