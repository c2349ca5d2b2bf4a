#include "analysis/query/hl-transform-private.h"

#include <glib/gi18n.h>

#include "analysis/graph/hl-ranking.h"
#include "analysis/query/hl-names.h"
#include "base/hl-error.h"
#include "present/hl-present.h"

static const struct
{
  const char *word; /* a function's name follows a colon */
  HlReshapeKind kind;
  const char *title;
} transforms[] = {
  { HL_TRANSFORM_MINE, HL_RESHAPE_ELIMINATE, N_ ("My code only") },
  { "fold", HL_RESHAPE_FOLD, N_ ("Recursion folded") },
  { "group:module", HL_RESHAPE_GROUP, N_ ("By module") },
  { "group:file", HL_RESHAPE_GROUP, N_ ("By file") },
  { "group:class", HL_RESHAPE_GROUP, N_ ("By class") },
  /* Translators: each of these three comes before a function's name */
  { "focus:", HL_RESHAPE_FOCUS, N_ ("Focus") },
  { "merge:", HL_RESHAPE_ELIMINATE, N_ ("Merged") },
  { "drop:", HL_RESHAPE_DROP, N_ ("Dropped") },
};

static int
find_transform (const char *text)
{
  for (guint i = 0; i < G_N_ELEMENTS (transforms); i++)
    if (g_str_has_suffix (transforms[i].word, ":") ? g_str_has_prefix (text, transforms[i].word)
                                                   : g_str_equal (text, transforms[i].word))
      return i;
  return -1;
}

const char *
hl_transform_get_name (const char *transform)
{
  int i = find_transform (transform);

  return i >= 0 && g_str_has_suffix (transforms[i].word, ":")
             ? transform + strlen (transforms[i].word)
             : NULL;
}

char *
hl_transform_describe (const char *transform)
{
  const char *name = hl_transform_get_name (transform);
  g_autofree char *brief = name ? hl_shorten_name (name) : NULL;

  return g_strjoin (": ", _ (transforms[MAX (find_transform (transform), 0)].title), brief, NULL);
}

static HlId
intern_group (const HlReshaping *self, HlId f, const char *by)
{
  const HlFunction *function = &self->profile->functions[f];
  g_autofree char *class = g_str_equal (by, "class") ? hl_name_dup_class (function->name) : NULL;
  g_autofree char *file_in_name = NULL;
  HlFunction group = { .name = class, .module = HL_NONE, .file = HL_NONE };

  if (function->flags & HL_FUNCTION_ARTIFICIAL)
    return hl_builder_intern_placeholder (self->builder, function->name);
  if (g_str_equal (by, "module"))
    group.name = hl_profile_get_module_name (self->profile, f);
  else if (g_str_equal (by, "file"))
    {
      const char *path = hl_profile_get_file (self->profile, function->file);

      if (!path)
        g_free (hl_name_split_file (function->name, &file_in_name));
      path = path ? path : file_in_name;
      if (path)
        {
          group.name = strchr (path, '/') ? strrchr (path, '/') + 1 : path;
          group.file = hl_builder_intern_file (self->builder, path, -1);
        }
    }
  if (!group.name)
    return hl_builder_intern_placeholder (self->builder, "(others)");
  group.module = hl_copier_copy_module (self->copier, function->module);
  return hl_builder_intern_location (
      self->builder,
      &(HlLocation){ hl_builder_intern_function (self->builder, &group, 0), HL_NONE });
}

static guint8 *
mark_functions (const HlProfile *profile, const char *transform, const HlContext *context)
{
  guint8 *marks;

  if (hl_transform_get_name (transform))
    return hl_mark_named_functions (profile, hl_transform_get_name (transform), NULL);
  if (!g_str_equal (transform, HL_TRANSFORM_MINE))
    return g_new0 (guint8, profile->n_functions);
  marks = hl_origins_new (profile, context);
  for (HlId f = 0; f < profile->n_functions; f++)
    marks[f] = marks[f] != HL_ORIGIN_USER;
  return marks;
}

static HlProfile *
apply (HlProfile *profile,
       const char *transform,
       const char *metric,
       const HlContext *context,
       GError **error)
{
  int index = find_transform (transform);
  HlReshapeKind kind = transforms[MAX (index, 0)].kind;
  gboolean is_estimate = profile->shape != HL_SHAPE_STACKS && kind != HL_RESHAPE_GROUP;
  g_autofree guint8 *marks = mark_functions (profile, transform, context);
  g_autofree HlId *groups = kind == HL_RESHAPE_GROUP ? g_new (HlId, profile->n_functions) : NULL;
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlCopier) copier = NULL;
  HlProfile facts = *profile;
  HlReshaping reshaping;

  if (index < 0)
    {
      g_set_error (error, HL_ERROR, HL_ERROR_NOT_FOUND, _ ("There is no transform “%s”"),
                   transform);
      return NULL;
    }
  if (is_estimate && kind == HL_RESHAPE_FOLD)
    return hl_profile_ref (profile);
  if (is_estimate
      && !(graph = hl_call_graph_new (profile, &(HlQuery){ (char *) metric }, context, error)))
    return NULL;
  if (graph)
    facts.metrics += graph->metric, facts.n_metrics = 1, facts.default_metric = 0;

  copier = hl_copier_new (builder, &facts, HL_NONE, 0);
  reshaping = (HlReshaping){
    kind,   profile, builder,
    copier, marks,   hl_transform_get_name (transform) ? "(no caller)" : "(outside my code)",
    groups
  };
  for (HlId f = 0; groups && f < profile->n_functions; f++)
    groups[f] = intern_group (&reshaping, f, strchr (transform, ':') + 1);
  if (profile->shape == HL_SHAPE_STACKS)
    hl_reshape_stacks (&reshaping);
  else
    hl_reshape_arcs (&reshaping, graph);

  for (const HlNote *note = profile->notes; note < profile->notes + profile->n_notes; note++)
    hl_builder_add_note (builder, note->kind, "%s", note->text);
  for (const HlPart *part = profile->parts; part < profile->parts + profile->n_parts; part++)
    hl_builder_add_part (builder, part->name, part->profile);
  if (is_estimate || profile->is_estimated)
    hl_builder_set_estimated (builder);
  return hl_builder_finish (builder, error);
}

HlProfile *
hl_transform (HlProfile *profile, const HlQuery *query, const HlContext *context, GError **error)
{
  HlProfile *result = hl_profile_ref (profile);

  for (GStrv transform = query ? query->transforms : NULL; result && transform && *transform;
       transform++)
    {
      g_autoptr (HlProfile) previous = result;

      result = apply (previous, *transform, query->metric, context, error);
    }
  return result;
}

gboolean
hl_transforms_leave_cost_out (const HlQuery *query)
{
  for (GStrv word = query->transforms; word && *word; word++)
    {
      int i = find_transform (*word);

      if (i >= 0
          && (transforms[i].kind == HL_RESHAPE_FOCUS || transforms[i].kind == HL_RESHAPE_DROP))
        return TRUE;
    }
  return FALSE;
}
