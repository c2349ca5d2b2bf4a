/* A derived context shares the arrays of the user's choices, which is why they never change. */

#include "analysis/query/hl-context.h"

static void
clear_mark (gpointer data)
{
  HlMark *mark = data;

  g_free (mark->name);
}

static void
clear_ratio (gpointer data)
{
  HlRatio *ratio = data;

  g_free (ratio->title);
  g_free (ratio->formula);
}

HlContext *
hl_context_new (const char *project_folder, GCancellable *cancellable)
{
  HlContext *self = g_new0 (HlContext, 1);

  self->project_folder = g_strdup (project_folder);
  self->marks = g_array_new (FALSE, FALSE, sizeof (HlMark));
  g_array_set_clear_func (self->marks, clear_mark);
  self->ratios = g_array_new (FALSE, FALSE, sizeof (HlRatio));
  g_array_set_clear_func (self->ratios, clear_ratio);
  g_set_object (&self->cancellable, cancellable);
  return self;
}

HlContext *
hl_context_derive (const HlContext *self, GCancellable *cancellable)
{
  HlContext *derived;

  if (!self)
    return hl_context_new (NULL, cancellable);
  derived = g_new0 (HlContext, 1);
  derived->project_folder = g_strdup (self->project_folder);
  derived->marks = g_array_ref (self->marks);
  derived->ratios = g_array_ref (self->ratios);
  g_set_object (&derived->cancellable, cancellable);
  return derived;
}

void
hl_context_free (HlContext *self)
{
  g_free (self->project_folder);
  g_array_unref (self->marks);
  g_array_unref (self->ratios);
  g_clear_object (&self->cancellable);
  g_free (self);
}

void
hl_context_add_mark (HlContext *self, HlMarkScope scope, const char *name, gboolean is_own)
{
  HlMark mark = { .scope = scope, .is_own = is_own };

  g_return_if_fail (self != NULL);
  g_return_if_fail (name != NULL);

  mark.name = g_strdup (name);
  g_array_append_val (self->marks, mark);
}

void
hl_context_add_ratio (HlContext *self, const char *title, const char *formula)
{
  HlRatio ratio;

  g_return_if_fail (self != NULL);
  g_return_if_fail (title != NULL && formula != NULL);

  ratio = (HlRatio){ .title = g_strdup (title), .formula = g_strdup (formula) };
  g_array_append_val (self->ratios, ratio);
}
