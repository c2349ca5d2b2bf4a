/* Transforms change the document's query. Marks are written to the user's settings, after which the
 * document is analysed again. */

#include "views/hl-reshape-actions.h"

#include "analysis/query/hl-transform.h"
#include "run/project/hl-user-settings.h"
#include "state/hl-write-queue.h"

/* A mark on its way to the user's settings. */
typedef struct
{
  HlProfile *profile;
  HlId function;
  HlMarkScope scope;
  gboolean is_own;
} Marking;

/* Returns NULL if the query groups nothing. */
static const char *
find_grouping (const HlQuery *query)
{
  for (GStrv transform = query->transforms; transform && *transform; transform++)
    if (g_str_has_prefix (*transform, "group:"))
      return *transform;
  return NULL;
}

static void
toggle_transform (HlDocument *document, const char *transform)
{
  g_autoptr (HlQuery) query = hl_query_copy (hl_document_get_query (document));
  const char *grouping = find_grouping (hl_document_get_query (document));

  /* Groups cannot be grouped again, so one grouping replaces another. */
  if (grouping && g_str_has_prefix (transform, "group:") && !g_str_equal (grouping, transform))
    hl_strv_toggle (&query->transforms, grouping);
  hl_strv_toggle (&query->transforms, transform);
  hl_document_set_query (document, query);
}

static void
toggle (GSimpleAction *action, GVariant *transform, gpointer document)
{
  toggle_transform (document, g_variant_get_string (transform, NULL));
}

static void
toggle_my_code (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  toggle_transform (document, HL_TRANSFORM_MINE);
}

static void
apply (GSimpleAction *action, GVariant *word, gpointer document)
{
  HlId function = hl_document_get_selection (document)->function;
  g_autofree char *transform = NULL;

  if (function == HL_NONE)
    return;
  transform = g_strjoin (":", g_variant_get_string (word, NULL),
                         hl_document_get_graph (document)->profile->functions[function].name, NULL);
  toggle_transform (document, transform);
}

static void
marking_free (gpointer data)
{
  Marking *marking = data;

  hl_profile_unref (marking->profile);
  g_free (marking);
}

static gpointer
write_mark (gpointer input, GCancellable *cancellable, GError **error)
{
  const Marking *marking = input;

  hl_user_settings_set_mark (marking->profile, marking->function, marking->scope, marking->is_own,
                             error);
  return NULL;
}

static gpointer
erase_marks (gpointer input, GCancellable *cancellable, GError **error)
{
  hl_user_settings_clear_marks (error);
  return NULL;
}

static void
on_marks_written (gpointer document, gpointer input, gpointer result, const GError *error)
{
  if (error)
    hl_document_tell (document, "%s", error->message);
  else
    hl_document_refresh (document);
}

static void
mark (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  static const HlJobKind kind = {
    .work = write_mark,
    .done = on_marks_written,
    .free_input = marking_free,
  };
  HlId function = hl_document_get_selection (document)->function;
  Marking *marking;
  int scope;

  if (function == HL_NONE)
    return;
  marking = g_new (Marking, 1);
  marking->profile = hl_profile_ref (hl_document_get_graph (document)->profile);
  marking->function = function;
  g_variant_get (parameter, "(ib)", &scope, &marking->is_own);
  marking->scope = scope;
  hl_write_queue_add (document, &kind, marking);
}

static void
forget_marks (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  static const HlJobKind kind = { .work = erase_marks, .done = on_marks_written };

  hl_write_queue_add (document, &kind, NULL);
}

static void
follow_query (GSimpleAction *action, HlDocument *document)
{
  const char *const *transforms =
      (const char *const *) hl_document_get_query (document)->transforms;

  g_simple_action_set_state (
      action,
      g_variant_new_boolean (transforms && g_strv_contains (transforms, HL_TRANSFORM_MINE)));
}

GSimpleActionGroup *
hl_reshape_actions_new (HlDocument *document)
{
  static const GActionEntry entries[] = {
    { .name = "toggle", .activate = toggle, .parameter_type = "s" },
    { .name = "my-code", .activate = toggle_my_code, .state = "false" },
    { .name = "apply", .activate = apply, .parameter_type = "s" },
    { .name = "mark", .activate = mark, .parameter_type = "(ib)" },
    { .name = "forget-marks", .activate = forget_marks },
  };
  GActionMap *map;

  g_return_val_if_fail (HL_IS_DOCUMENT (document), NULL);

  map = G_ACTION_MAP (g_simple_action_group_new ());
  g_action_map_add_action_entries (map, entries, G_N_ELEMENTS (entries), document);
  g_signal_connect_object (document, "graph-changed", G_CALLBACK (follow_query),
                           g_action_map_lookup_action (map, "my-code"), G_CONNECT_SWAPPED);
  return G_SIMPLE_ACTION_GROUP (map);
}
