#include "state/hl-document-private.h"

#include "analysis/compare/hl-counterparts.h"
#include "analysis/graph/hl-lines.h"
#include "run/project/hl-user-settings.h"

G_DEFINE_FINAL_TYPE (HlDocument, hl_document, G_TYPE_OBJECT)

enum
{
  PROP_TITLE = 1,
  PROP_CAN_GO_BACK,
  PROP_CAN_GO_FORWARD,
  N_PROPERTIES,
};

enum
{
  GRAPH_CHANGED,
  SELECTION_CHANGED,
  MATCHES_CHANGED,
  LOCATION_REQUESTED,
  MESSAGE,
  N_SIGNALS,
};

static GParamSpec *properties[N_PROPERTIES];
static guint signals[N_SIGNALS];

static void
notify_trail (HlDocument *self)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CAN_GO_BACK]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CAN_GO_FORWARD]);
}

static void
remember_place (HlDocument *self)
{
  HlPlace place = { self->query, self->graph->profile, self->selection };

  hl_trail_visit (self->trail, &place, g_get_monotonic_time ());
  notify_trail (self);
}

/* Searching */

typedef struct
{
  HlCallGraph *graph;
  char *text;
} Search;

static void
search_free (gpointer data)
{
  Search *search = data;

  hl_call_graph_unref (search->graph);
  g_free (search->text);
  g_free (search);
}

static gpointer
find_matches (gpointer input, GCancellable *cancellable, GError **error)
{
  Search *search = input;

  return hl_matches_new (search->graph, search->text);
}

static void
take_matches (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlDocument *self = owner;

  g_clear_pointer (&self->matches, hl_matches_unref);
  self->matches = result;
  g_signal_emit (self, signals[MATCHES_CHANGED], 0);
}

static void
update_matches (HlDocument *self)
{
  static const HlJobKind kind = { find_matches, take_matches, search_free,
                                  (GDestroyNotify) hl_matches_unref };
  Search *search;

  if (self->graph == NULL || self->search == NULL)
    {
      hl_job_cancel (&self->matching);
      if (self->matches != NULL)
        take_matches (self, NULL, NULL, NULL);
      return;
    }

  search = g_new (Search, 1);
  *search = (Search){ hl_call_graph_ref (self->graph), g_strdup (self->search) };
  hl_job_start (&self->matching, self, &kind, search);
}

/* Analysing */

typedef struct
{
  HlProfile *profile;
  HlQuery *query;
  char *project_folder;
  HlProfile *selected_in; /* nullable */
  HlSelection selection;  /* the worker carries it over to the new graph */
  gboolean is_step;       /* Back or Forward asked for it */
} Analysis;

static void
analysis_free (gpointer data)
{
  Analysis *analysis = data;

  hl_profile_unref (analysis->profile);
  hl_query_free (analysis->query);
  g_free (analysis->project_folder);
  g_clear_pointer (&analysis->selected_in, hl_profile_unref);
  g_free (analysis);
}

static HlSelection
select_hot_line (const HlCallGraph *graph)
{
  HlSelection selection = { hl_call_graph_find_hot_function (graph), HL_NONE, 0, HL_NONE };
  g_autoptr (HlLines) lines = NULL;
  const HlLine *line;

  if (selection.function == HL_NONE)
    return selection;

  lines = hl_lines_new (graph, selection.function, HL_NONE);
  line = hl_lines_find_culprit (lines, graph);
  return line != NULL ? (HlSelection){ selection.function, line->file, line->line, HL_NONE }
                      : selection;
}

static gpointer
analyse (gpointer input, GCancellable *cancellable, GError **error)
{
  Analysis *analysis = input;
  HlSelection *selection = &analysis->selection;
  g_autoptr (HlContext) context =
      hl_user_settings_load_context (analysis->project_folder, cancellable);
  HlCallGraph *graph = hl_call_graph_new (analysis->profile, analysis->query, context, error);

  if (graph == NULL)
    return NULL;

  if (selection->function != HL_NONE && analysis->selected_in != graph->profile)
    {
      g_autofree HlId *matches = hl_match_functions (analysis->selected_in, graph->profile);

      *selection = (HlSelection){ matches[selection->function], HL_NONE, 0, HL_NONE };
    }
  if (selection->function == HL_NONE || !graph->costs[selection->function].is_listed)
    *selection = select_hot_line (graph);
  return graph;
}

static void
take_graph (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlDocument *self = owner;
  Analysis *analysis = input;

  if (error != NULL)
    {
      hl_document_tell (self, "%s", error->message);
      /* Back to the query that worked, or for a new profile to the plainest. */
      if (self->graph != NULL)
        hl_document_set_query (self, self->is_profile_new ? &(HlQuery){ 0 } : self->graph->query);
      return;
    }

  g_clear_pointer (&self->graph, hl_call_graph_unref);
  g_clear_pointer (&self->matches, hl_matches_unref);
  self->graph = result;
  self->selection = analysis->selection;
  if (self->is_profile_new)
    hl_trail_clear (self->trail);
  self->is_profile_new = FALSE;
  if (!analysis->is_step)
    remember_place (self);

  hl_document_update_comparison (self);
  g_signal_emit (self, signals[GRAPH_CHANGED], 0);
  update_matches (self);
}

/* `step` is the place that Back or Forward leads to, or NULL. */
static void
update_graph (HlDocument *self, const HlPlace *step)
{
  static const HlJobKind kind = { analyse, take_graph, analysis_free,
                                  (GDestroyNotify) hl_call_graph_unref };
  Analysis *analysis = g_new0 (Analysis, 1);

  analysis->profile = hl_profile_ref (self->subject.profile);
  analysis->query = hl_query_copy (self->query);
  analysis->project_folder = self->is_project ? g_strdup (self->folder) : NULL;
  analysis->selection = step != NULL ? step->selection : self->selection;
  /* The hot line of a live profile's first moments is no choice to hold on to. */
  if (self->is_profile_new && !self->is_selection_chosen)
    analysis->selection.function = HL_NONE;
  analysis->is_step = step != NULL;
  if (self->graph != NULL)
    analysis->selected_in = hl_profile_ref (step != NULL ? step->profile : self->graph->profile);
  hl_job_start (&self->analysis, self, &kind, analysis);
}

static void
take_step (HlDocument *self, int steps)
{
  const HlPlace *place = self->is_profile_new ? NULL : hl_trail_step (self->trail, steps);

  if (place == NULL)
    return;

  notify_trail (self);
  if (hl_query_equal (place->query, self->query) && place->profile == self->graph->profile
      && !hl_job_is_running (&self->analysis))
    {
      self->selection = place->selection;
      g_signal_emit (self, signals[SELECTION_CHANGED], 0);
      return;
    }

  hl_query_free (self->query);
  self->query = hl_query_copy (place->query);
  update_graph (self, place);
}

static void
hl_document_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  HlDocument *self = HL_DOCUMENT (object);

  if (id == PROP_TITLE)
    g_value_set_string (value, self->title);
  else
    g_value_set_boolean (value, hl_trail_can_step (self->trail, id == PROP_CAN_GO_BACK ? -1 : 1));
}

static void
hl_document_finalize (GObject *object)
{
  HlDocument *self = HL_DOCUMENT (object);

  hl_job_cancel (&self->analysis);
  hl_job_cancel (&self->matching);
  g_free (self->title);
  g_free (self->folder);
  g_free (self->search);
  hl_document_clear_comparing (self);
  hl_open_profile_set (&self->subject, NULL, NULL);
  g_clear_pointer (&self->graph, hl_call_graph_unref);
  g_clear_pointer (&self->matches, hl_matches_unref);
  hl_query_free (self->query);
  hl_trail_free (self->trail);

  G_OBJECT_CLASS (hl_document_parent_class)->finalize (object);
}

static guint
add_plain_signal (const char *name)
{
  return g_signal_new (name, HL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                       0);
}

static void
hl_document_class_init (HlDocumentClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = hl_document_get_property;
  object_class->finalize = hl_document_finalize;

  properties[PROP_TITLE] = g_param_spec_string ("title", NULL, NULL, NULL, flags);
  properties[PROP_CAN_GO_BACK] = g_param_spec_boolean ("can-go-back", NULL, NULL, FALSE, flags);
  properties[PROP_CAN_GO_FORWARD] =
      g_param_spec_boolean ("can-go-forward", NULL, NULL, FALSE, flags);
  g_object_class_install_properties (object_class, N_PROPERTIES, properties);

  signals[GRAPH_CHANGED] = add_plain_signal ("graph-changed");
  signals[SELECTION_CHANGED] = add_plain_signal ("selection-changed");
  signals[MATCHES_CHANGED] = add_plain_signal ("matches-changed");
  add_plain_signal ("comparison-changed");
  signals[LOCATION_REQUESTED] =
      g_signal_new ("location-requested", HL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_UINT);
  signals[MESSAGE] = g_signal_new ("message", HL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
hl_document_init (HlDocument *self)
{
  self->query = hl_query_new ();
  self->trail = hl_trail_new ();
  self->selection = (HlSelection){ HL_NONE, HL_NONE, 0, HL_NONE };
}

HlDocument *
hl_document_new (void)
{
  return g_object_new (HL_TYPE_DOCUMENT, NULL);
}

void
hl_document_show_profile (HlDocument *self,
                          HlProfile *profile,
                          const char *path,
                          const char *folder,
                          gboolean is_project)
{
  g_autofree char *old_folder = self->folder;

  hl_open_profile_set (&self->subject, profile, path);
  self->folder = g_strdup (folder);
  self->is_project = is_project;
  self->is_profile_new = TRUE;
  hl_query_fit (self->query, profile);
  update_graph (self, NULL);
}

HlProfile *
hl_document_get_profile (HlDocument *self)
{
  return self->subject.profile;
}

HlCallGraph *
hl_document_get_graph (HlDocument *self)
{
  return self->graph;
}

const char *
hl_document_get_folder (HlDocument *self)
{
  return self->folder;
}

const char *
hl_document_get_title (HlDocument *self)
{
  return self->title;
}

void
hl_document_set_title (HlDocument *self, const char *title)
{
  g_autofree char *old_title = self->title;

  self->title = g_strdup (title);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_TITLE]);
}

gboolean
hl_document_is_busy (HlDocument *self)
{
  return hl_job_is_running (&self->analysis) || hl_job_is_running (&self->matching)
         || hl_job_is_running (&self->comparing);
}

void
hl_document_refresh (HlDocument *self)
{
  update_graph (self, NULL);
}

const HlQuery *
hl_document_get_query (HlDocument *self)
{
  return self->query;
}

void
hl_document_set_query (HlDocument *self, const HlQuery *query)
{
  /* The new query may borrow from the old. */
  g_autoptr (HlQuery) old = NULL;

  if (hl_query_equal (self->query, query))
    return;

  old = self->query;
  self->query = hl_query_copy (query);
  if (self->subject.profile != NULL)
    update_graph (self, NULL);
}

const HlSelection *
hl_document_get_selection (HlDocument *self)
{
  return &self->selection;
}

static void
set_selection (HlDocument *self, HlSelection selection)
{
  g_return_if_fail (self->graph != NULL);
  g_return_if_fail (selection.function < self->graph->profile->n_functions);

  self->selection = selection;
  self->is_selection_chosen = TRUE;
  if (hl_job_is_running (&self->analysis))
    update_graph (self, NULL); /* or its result would bring back the older selection */
  else
    remember_place (self);
  g_signal_emit (self, signals[SELECTION_CHANGED], 0);
}

void
hl_document_select (HlDocument *self, HlId function)
{
  hl_document_select_call (self, function, HL_NONE);
}

void
hl_document_select_call (HlDocument *self, HlId function, HlId callee)
{
  set_selection (self, (HlSelection){ function, HL_NONE, 0, callee });
}

void
hl_document_select_line (HlDocument *self, HlId function, HlId file, guint32 line)
{
  set_selection (self, (HlSelection){ function, file, line, HL_NONE });
}

void
hl_document_keep_selection (HlDocument *self)
{
  self->is_selection_chosen = TRUE;
}

void
hl_document_go_back (HlDocument *self)
{
  take_step (self, -1);
}

void
hl_document_go_forward (HlDocument *self)
{
  take_step (self, 1);
}

const char *
hl_document_get_search (HlDocument *self)
{
  return self->search != NULL ? self->search : "";
}

void
hl_document_set_search (HlDocument *self, const char *text)
{
  if (g_str_equal (hl_document_get_search (self), text))
    return;

  g_free (self->search);
  self->search = *text != '\0' ? g_strdup (text) : NULL;
  update_matches (self);
}

HlMatches *
hl_document_get_matches (HlDocument *self)
{
  return self->matches;
}

void
hl_document_request_location (HlDocument *self, const char *path, guint line)
{
  g_signal_emit (self, signals[LOCATION_REQUESTED], 0, path, line);
}

void
hl_document_tell (HlDocument *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_signal_emit (self, signals[MESSAGE], 0, text);
}
