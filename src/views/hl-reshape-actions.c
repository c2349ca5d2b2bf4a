#include "views/hl-reshape-actions.h"

#include "analysis/query/hl-marks.h"
#include "analysis/query/hl-transform.h"

static void
toggle_transform (HlDocument *document, const char *transform)
{
  g_autoptr (HlQuery) query = hl_query_copy (hl_document_get_query (document));

  /* Groups cannot be grouped again. */
  for (guint i = 0;
       query->transforms && query->transforms[i] && g_str_has_prefix (transform, "group:"); i++)
    if (g_str_has_prefix (query->transforms[i], "group:")
        && !g_str_equal (query->transforms[i], transform))
      {
        hl_list_toggle (&query->transforms, query->transforms[i]);
        break;
      }
  hl_list_toggle (&query->transforms, transform);
  hl_document_set_query (document, query);
}

static void
toggle (GSimpleAction *action, GVariant *transform, gpointer document)
{
  toggle_transform (document,
                    transform ? g_variant_get_string (transform, NULL) : HL_TRANSFORM_MINE);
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
mark (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  HlId function = hl_document_get_selection (document)->function;
  g_autoptr (GError) error = NULL;
  int scope, is_own;

  if (parameter)
    g_variant_get (parameter, "(ib)", &scope, &is_own);
  if (parameter ? function != HL_NONE
                      && hl_marks_set (hl_document_get_graph (document)->profile, function, scope,
                                       is_own, &error)
                : hl_marks_clear (&error))
    hl_document_refresh (document);
  if (error)
    hl_document_tell (document, "%s", error->message);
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
    { "toggle", toggle, "s" }, { "my-code", toggle, NULL, "false" },
    { "apply", apply, "s" },   { "mark", mark, "(ib)" },
    { "forget-marks", mark },
  };
  GActionMap *map = G_ACTION_MAP (g_simple_action_group_new ());

  g_action_map_add_action_entries (map, entries, G_N_ELEMENTS (entries), document);
  g_signal_connect_object (document, "graph-changed", G_CALLBACK (follow_query),
                           g_action_map_lookup_action (map, "my-code"), G_CONNECT_SWAPPED);
  return G_SIMPLE_ACTION_GROUP (map);
}
