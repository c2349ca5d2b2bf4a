/* Reads a transform's word, chooses the functions that it applies to, and has the stacks or the
 * arcs copied into a new profile in their new shape. */

#include "analysis/query/hl-transform-private.h"

#include <glib/gi18n.h>

#include "analysis/graph/hl-ranking.h"
#include "analysis/query/hl-name-parts.h"
#include "base/hl-cancel.h"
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

/* Returns the builder's location for the module, file or class of a function. */
static HlId
intern_group (const HlReshaping *self, HlId f, HlTransformKind kind)
{
  const HlFunction *function = &self->profile->functions[f];
  HlFunction group = { .module = HL_NONE, .file = HL_NONE };
  HlLocation location = { .file = HL_NONE };
  g_autofree char *from_name = NULL;

  if (function->flags & HL_FUNCTION_ARTIFICIAL)
    return hl_builder_intern_placeholder (self->builder, function->name);
  if (kind == HL_TRANSFORM_KIND_BY_MODULE)
    group.name = hl_profile_get_module_name (self->profile, f);
  else if (kind == HL_TRANSFORM_KIND_BY_CLASS)
    {
      from_name = hl_name_dup_class (function->name);
      group.name = from_name;
    }
  else
    {
      const char *path = hl_profile_get_file (self->profile, function->file);

      if (!path)
        {
          g_free (hl_name_split_file (function->name, &from_name));
          path = from_name;
        }
      if (path)
        {
          group.name = strchr (path, '/') ? strrchr (path, '/') + 1 : path;
          group.file = hl_builder_intern_file (self->builder, path, -1);
        }
    }
  if (!group.name)
    return hl_builder_intern_placeholder (self->builder, "(others)");
  group.module = hl_copier_copy_module (self->copier, function->module);
  location.function = hl_builder_intern_function (self->builder, &group, 0);
  return hl_builder_intern_location (self->builder, &location);
}

static HlId *
intern_groups (const HlReshaping *self, HlTransformKind kind)
{
  HlId *groups = g_new0 (HlId, self->profile->n_functions);

  for (HlId f = 0; f < self->profile->n_functions && !hl_is_cancelled_at (self->cancellable, f);
       f++)
    groups[f] = intern_group (self, f, kind);
  return groups;
}

/* Returns, for each function, whether the transform applies to it; or NULL if cancelled. */
static guint8 *
mark_functions (const HlProfile *profile, const char *transform, const HlContext *context)
{
  const char *name = hl_transform_get_name (transform);
  guint8 *marks;

  if (name)
    return hl_mark_named_functions (profile, name, NULL, hl_context_get_cancellable (context));
  if (!g_str_equal (transform, HL_TRANSFORM_MINE))
    return g_new0 (guint8, profile->n_functions + 1);
  marks = hl_origins_new (profile, context);
  for (HlId f = 0; marks && f < profile->n_functions; f++)
    marks[f] = marks[f] != HL_ORIGIN_USER;
  return marks;
}

/* Copies the profile, reshaped, into the builder. Where arcs are reshaped by proportion, `graph`
 * has their costs, and only its metric is kept; otherwise it is NULL. */
static void
reshape (HlBuilder *builder,
         const HlProfile *profile,
         const HlCallGraph *graph,
         const char *transform,
         const guint8 *is_marked)
{
  HlTransformKind kind = hl_transform_get_kind (transform);
  HlProfile source = *profile;
  g_autoptr (HlCopier) copier = NULL;
  g_autofree HlId *groups = NULL;
  HlReshaping reshaping;

  if (graph)
    {
      source.metrics = &profile->metrics[graph->metric];
      source.n_metrics = 1;
      source.default_metric = 0;
    }
  copier = hl_copier_new (builder, &source, HL_NONE, 0);
  reshaping = (HlReshaping){
    .kind = syntaxes[kind].reshaping,
    .profile = profile,
    .builder = builder,
    .copier = copier,
    .cancellable = hl_builder_get_cancellable (builder),
    .is_marked = is_marked,
    .callerless_name = takes_name (kind) ? "(no caller)" : "(outside my code)",
  };
  if (reshaping.kind == HL_RESHAPE_GROUP)
    {
      groups = intern_groups (&reshaping, kind);
      reshaping.groups = groups;
    }
  if (profile->shape == HL_SHAPE_STACKS)
    hl_reshape_stacks (&reshaping);
  else
    hl_reshape_arcs (&reshaping, graph);

  hl_copier_copy_notes (copier);
  for (guint i = 0; i < profile->n_parts; i++)
    hl_builder_add_part (builder, profile->parts[i].name, profile->parts[i].profile);
  if (graph || profile->is_estimated)
    hl_builder_set_estimated (builder);
}

static HlProfile *
apply (HlProfile *profile,
       const char *transform,
       const char *metric,
       const HlContext *context,
       GError **error)
{
  GCancellable *cancellable = hl_context_get_cancellable (context);
  HlTransformKind kind = hl_transform_get_kind (transform);
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlBuilder) builder = NULL;
  g_autofree guint8 *is_marked = NULL;

  if (kind == HL_TRANSFORM_KIND_UNKNOWN)
    {
      g_set_error (error, HL_ERROR, HL_ERROR_NOT_FOUND, _ ("There is no transform “%s”"),
                   transform);
      return NULL;
    }
  if (profile->shape != HL_SHAPE_STACKS && syntaxes[kind].reshaping != HL_RESHAPE_GROUP)
    {
      /* Arcs have no nested calls to fold. */
      if (kind == HL_TRANSFORM_KIND_FOLD)
        return hl_profile_ref (profile);
      graph = hl_call_graph_new (profile, &(HlQuery){ .metric = (char *) metric }, context, error);
      if (!graph)
        return NULL;
    }
  is_marked = mark_functions (profile, transform, context);
  builder = hl_builder_new ();
  hl_builder_set_cancellable (builder, cancellable);
  if (is_marked)
    reshape (builder, profile, graph, transform, is_marked);
  /* Finishing needs memory of its own. */
  g_clear_pointer (&graph, hl_call_graph_unref);
  return hl_builder_finish (builder, error);
}

HlProfile *
hl_transform (HlProfile *profile, const HlQuery *query, const HlContext *context, GError **error)
{
  HlProfile *result;

  g_return_val_if_fail (profile != NULL, NULL);

  result = hl_profile_ref (profile);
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
