#include "model/hl-merge.h"

#include <glib/gi18n.h>

#include "model/hl-copier.h"
#include "model/hl-error.h"

static gboolean
check_kinds (const HlPart *first, const HlPart *other, GError **error)
{
  const HlProfile *a = first->profile, *b = other->profile;
  const char *wanted = a->metrics[a->default_metric].name;

  if (hl_profile_find_metric (b, wanted) == HL_NONE)
    /* Translators: a file, a metric, and another file */
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID, _ ("%s measures “%s”, and %s does not"),
                 first->name, wanted, other->name);
  else if (a->shape != b->shape)
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                 /* Translators: two files, each with its format */
                 _ ("%s (%s) and %s (%s) record calls in ways that cannot be added"), first->name,
                 a->format, other->name, b->format);
  for (const HlMetric *m = a->metrics; m < a->metrics + a->n_metrics && !*error; m++)
    {
      HlId found = hl_profile_find_metric (b, m->name);

      if (found != HL_NONE && b->metrics[found].unit != m->unit)
        g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                     /* Translators: two files, and a metric */
                     _ ("%s and %s give “%s” in different units"), first->name, other->name,
                     m->name);
    }
  return *error == NULL;
}

/* A profile that may be forked has one sample for each address. This returns a table from an
 * address to its sample, counted from 1. */
static GHashTable *
index_addresses (const HlProfile *profile)
{
  GHashTable *index = g_hash_table_new (NULL, NULL);

  for (HlId i = 0; i < profile->n_samples; i++)
    g_hash_table_insert (
        index,
        GSIZE_TO_POINTER (
            profile->locations[profile->stack_location[profile->sample_stack[i]]].address),
        GUINT_TO_POINTER (i + 1));
  return index;
}

/* A forked child gains no samples, so all that it has are among those of its parent. */
static gboolean
is_child_of (const HlProfile *child, const HlProfile *parent)
{
  g_autoptr (GHashTable) index = NULL;

  if (!child->may_be_forked || !parent->may_be_forked || child->n_samples > parent->n_samples
      || g_strcmp0 (child->modules[0].path, parent->modules[0].path) != 0)
    return FALSE;
  index = index_addresses (parent);
  for (HlId i = 0; i < child->n_samples; i++)
    {
      guint64 address = child->locations[child->stack_location[child->sample_stack[i]]].address;
      guint found = GPOINTER_TO_UINT (g_hash_table_lookup (index, GSIZE_TO_POINTER (address)));

      if (found == 0 || parent->sample_values[0][found - 1] < child->sample_values[0][i])
        return FALSE;
    }
  return TRUE;
}

static const HlPart *
find_parent (const HlPart *parts, guint n_parts, const HlPart *child)
{
  for (const HlPart *part = parts; part < parts + n_parts; part++)
    if (part != child && is_child_of (child->profile, part->profile)
        && (part < child || !is_child_of (part->profile, child->profile)))
      return part;
  return NULL;
}

static HlId
copy_arc (HlBuilder *builder, HlCopier *copier, const HlArc *arc, gint64 count)
{
  return hl_builder_intern_arc (builder, hl_copier_copy_location (copier, arc->site),
                                hl_copier_copy_function (copier, arc->callee), count);
}

static void
add_whole (HlBuilder *builder, HlCopier *copier, const HlProfile *profile)
{
  g_autofree HlId *stacks = hl_copier_copy_stacks (copier);

  hl_copier_copy_samples (copier, stacks);
  for (HlId a = 0; a < profile->n_arcs; a++)
    hl_copier_copy_arc_values (
        copier, a, copy_arc (builder, copier, &profile->arcs[a], profile->arcs[a].count));
  for (HlId f = 0; f < profile->n_functions; f++)
    hl_copier_copy_stated (copier, f, hl_copier_copy_function (copier, f));
}

/* Returns what is surely the child's own: the calls by which it exceeds its parent. */
static HlProfile *
subtract_parent (const HlProfile *child, const HlProfile *parent, GError **error)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlCopier) own = hl_copier_new (builder, child, HL_NONE, 0);
  g_autoptr (HlCopier) inherited = hl_copier_new (builder, parent, HL_NONE, 0);

  for (HlId a = 0; a < child->n_arcs; a++)
    copy_arc (builder, own, &child->arcs[a], child->arcs[a].count);
  for (HlId a = 0; a < parent->n_arcs; a++)
    {
      HlId arc = copy_arc (builder, inherited, &parent->arcs[a], 0);

      copy_arc (builder, inherited, &parent->arcs[a],
                -MIN (parent->arcs[a].count, hl_builder_peek (builder)->arcs[arc].count));
    }
  return hl_builder_finish (builder, error);
}

static gboolean
add_part (HlBuilder *builder, const HlPart *part, const HlPart *parent, GError **error)
{
  g_autoptr (HlProfile) profile = parent ? subtract_parent (part->profile, parent->profile, error)
                                         : hl_profile_ref (part->profile);
  g_autoptr (HlCopier) copier = NULL;

  if (!profile)
    return FALSE;
  if (parent)
    hl_builder_add_note (builder, HL_NOTE_MISSING,
                         /* Translators: two files */
                         _ ("%s repeats the samples of %s, as a forked child does, so they count "
                            "once. gprof takes no samples in such a child, and its counts of calls "
                            "are lower bounds."),
                         part->name, parent->name);
  copier = hl_copier_new (builder, profile, hl_builder_peek (builder)->n_parts, -profile->start_ns);
  add_whole (builder, copier, profile);
  hl_builder_add_part (builder, part->name, profile);
  for (const HlNote *note = profile->notes; note < profile->notes + profile->n_notes; note++)
    if (note->kind == HL_NOTE_INFO)
      hl_builder_add_note (builder, note->kind, "%s", note->text);
    else
      hl_builder_add_note (builder, note->kind, "%s: %s", part->name, note->text);
  return TRUE;
}

HlProfile *
hl_merge_profiles (const HlPart *parts, guint n_parts, GError **error)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  GError *failure = NULL;

  for (const HlPart *part = parts; part < parts + n_parts; part++)
    if (!check_kinds (parts, part, &failure)
        || !add_part (builder, part, find_parent (parts, n_parts, part), &failure))
      {
        g_propagate_error (error, failure);
        return NULL;
      }
  return hl_builder_finish (builder, error);
}
