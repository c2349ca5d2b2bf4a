#include "analysis/query/hl-transform-private.h"

#include <glib/gi18n.h>

#include "analysis/graph/hl-ranking.h"
#include "analysis/query/hl-names.h"
#include "base/hl-error.h"

typedef struct
{
  const char *word; /* if it ends in a colon, a function's name follows */
  HlReshapeKind reshaping;
} Syntax;

static const Syntax syntaxes[] = {
  [HL_TRANSFORM_KIND_MINE] = { .word = HL_TRANSFORM_MINE, .reshaping = HL_RESHAPE_ELIMINATE },
  [HL_TRANSFORM_KIND_FOLD] = { .word = "fold", .reshaping = HL_RESHAPE_FOLD },
  [HL_TRANSFORM_KIND_BY_MODULE] = { .word = "group:module", .reshaping = HL_RESHAPE_GROUP },
  [HL_TRANSFORM_KIND_BY_FILE] = { .word = "group:file", .reshaping = HL_RESHAPE_GROUP },
  [HL_TRANSFORM_KIND_BY_CLASS] = { .word = "group:class", .reshaping = HL_RESHAPE_GROUP },
  [HL_TRANSFORM_KIND_FOCUS] = { .word = "focus:", .reshaping = HL_RESHAPE_FOCUS },
  [HL_TRANSFORM_KIND_MERGE] = { .word = "merge:", .reshaping = HL_RESHAPE_ELIMINATE },
  [HL_TRANSFORM_KIND_DROP] = { .word = "drop:", .reshaping = HL_RESHAPE_DROP },
};

static gboolean
takes_name (HlTransformKind kind)
{
  return kind != HL_TRANSFORM_KIND_UNKNOWN && g_str_has_suffix (syntaxes[kind].word, ":");
}

HlTransformKind
hl_transform_get_kind (const char *transform)
{
  g_return_val_if_fail (transform != NULL, HL_TRANSFORM_KIND_UNKNOWN);

  for (HlTransformKind kind = 0; kind < G_N_ELEMENTS (syntaxes); kind++)
    if (takes_name (kind) ? g_str_has_prefix (transform, syntaxes[kind].word)
                          : g_str_equal (transform, syntaxes[kind].word))
      return kind;
  return HL_TRANSFORM_KIND_UNKNOWN;
}

const char *
hl_transform_get_name (const char *transform)
{
  HlTransformKind kind = hl_transform_get_kind (transform);

  return takes_name (kind) ? transform + strlen (syntaxes[kind].word) : NULL;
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
  for (HlId f = 0; marks && f < profile->n_functions; f++)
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
  HlTransformKind index = hl_transform_get_kind (transform);
  HlReshapeKind kind = syntaxes[index == HL_TRANSFORM_KIND_UNKNOWN ? 0 : index].reshaping;
  gboolean is_estimate = profile->shape != HL_SHAPE_STACKS && kind != HL_RESHAPE_GROUP;
  g_autofree guint8 *marks = mark_functions (profile, transform, context);
  g_autofree HlId *groups = kind == HL_RESHAPE_GROUP ? g_new (HlId, profile->n_functions) : NULL;
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlCopier) copier = NULL;
  HlProfile facts = *profile;
  HlReshaping reshaping;

  if (index == HL_TRANSFORM_KIND_UNKNOWN)
    {
      g_set_error (error, HL_ERROR, HL_ERROR_NOT_FOUND, _ ("There is no transform “%s”"),
                   transform);
      return NULL;
    }
  if (g_cancellable_set_error_if_cancelled (hl_context_get_cancellable (context), error))
    return NULL;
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
  g_return_val_if_fail (query != NULL, FALSE);

  for (GStrv transform = query->transforms; transform && *transform; transform++)
    {
      HlTransformKind kind = hl_transform_get_kind (*transform);

      if (kind == HL_TRANSFORM_KIND_FOCUS || kind == HL_TRANSFORM_KIND_DROP)
        return TRUE;
    }
  return FALSE;
}
