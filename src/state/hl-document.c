/* Three jobs keep a document up to date. Analysing turns the profile and the query into a graph;
 * each new graph then starts the search for matches, and the comparison with the baseline. */

#include "state/hl-document.h"

#include "analysis/compare/hl-counterparts.h"
#include "analysis/graph/hl-lines.h"
#include "model/record/hl-record.h"
#include "run/project/hl-user-settings.h"
#include "state/hl-job.h"
#include "state/hl-trail.h"

/* A profile, and the path of its file. Either may be NULL. */
typedef struct
{
  HlProfile *profile;
  char *path;
} ProfileFile;

struct _HlDocument
{
  GObject parent_instance;

  char *title;
  char *folder;
  gboolean is_project;
  ProfileFile latest;
  gboolean is_profile_new; /* the graph has not caught up with `latest` */
  HlQuery *query;
  HlCallGraph *graph;
  HlJob analysing;

  HlSelection selection;
  gboolean is_selection_chosen; /* by the user, so that it is kept for another profile */
  HlTrail *trail;

  char *search;
  HlMatches *matches;
  HlJob matching;

  ProfileFile baseline;
  HlComparison *comparison;
  HlReport *report;
  HlJob comparing;

  HlProfile *unproven; /* a run as it was shown when it got a proof; nullable */
  HlProfile *proven;   /* the same run with that proof */
  char *proof_quote;
  char *proof_status;
  double proof_fraction;

  /* What `latest` and `baseline` were before a live profile took their place. */
  ProfileFile latest_aside;
  ProfileFile baseline_aside;
};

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
  COMPARISON_CHANGED,
  PROOF_PROGRESSED,
  PROVEN,
  LOCATION_REQUESTED,
  MESSAGE,
  N_SIGNALS,
};

static GParamSpec *properties[N_PROPERTIES];
static guint signals[N_SIGNALS];

/* The new profile and path may be borrowed from the old. */
static void
profile_file_set (ProfileFile *self, HlProfile *profile, const char *path)
{
  g_autoptr (HlProfile) old_profile = self->profile;
  g_autofree char *old_path = self->path;

  self->profile = profile ? hl_profile_ref (profile) : NULL;
  self->path = g_strdup (path);
}

static void
profile_file_clear (ProfileFile *self)
{
  profile_file_set (self, NULL, NULL);
}

static HlSelection
select_function (HlId function)
{
  return (HlSelection){ .function = function, .file = HL_NONE, .callee = HL_NONE };
}

static HlSelection
select_line (HlId function, HlId file, guint32 line)
{
  return (HlSelection){ .function = function, .file = file, .line = line, .callee = HL_NONE };
}

static char *
dup_project_folder (HlDocument *self)
{
  return self->is_project ? g_strdup (self->folder) : NULL;
}

static void
notify_trail (HlDocument *self)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CAN_GO_BACK]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CAN_GO_FORWARD]);
}

static void
remember_place (HlDocument *self)
{
  HlPlace place = { .query = self->query,
                    .profile = self->graph->profile,
                    .selection = self->selection };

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

  return hl_matches_new (search->graph, search->text, cancellable);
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
  static const HlJobKind kind = { .work = find_matches,
                                  .done = take_matches,
                                  .free_input = search_free,
                                  .free_result = (GDestroyNotify) hl_matches_unref };
  Search *search;

  if (self->graph == NULL || self->search == NULL)
    {
      hl_job_cancel (&self->matching);
      if (self->matches != NULL)
        take_matches (self, NULL, NULL, NULL);
      return;
    }

  search = g_new (Search, 1);
  search->graph = hl_call_graph_ref (self->graph);
  search->text = g_strdup (self->search);
  hl_job_start (&self->matching, self, &kind, search);
}

/* Comparing */

typedef struct
{
  ProfileFile before;
  ProfileFile after;
  HlQuery *query;
  char *project_folder;
  HlReport *report; /* made by the worker, beside the comparison that it returns */
} Comparing;

static void
comparing_free (gpointer data)
{
  Comparing *comparing = data;

  profile_file_clear (&comparing->before);
  profile_file_clear (&comparing->after);
  hl_query_free (comparing->query);
  g_free (comparing->project_folder);
  g_clear_pointer (&comparing->report, hl_report_free);
  g_free (comparing);
}

static gpointer
compare (gpointer input, GCancellable *cancellable, GError **error)
{
  Comparing *comparing = input;
  g_autoptr (HlContext) context =
      hl_user_settings_load_context (comparing->project_folder, cancellable);
  GPtrArray before = { .pdata = (gpointer *) &comparing->before.profile, .len = 1 };
  GPtrArray after = { .pdata = (gpointer *) &comparing->after.profile, .len = 1 };
  HlReportedRun before_run = { .facts = hl_profile_get_run_facts (comparing->before.profile),
                               .path = comparing->before.path };
  HlReportedRun after_run = { .facts = hl_profile_get_run_facts (comparing->after.profile),
                              .path = comparing->after.path };
  HlComparison *comparison =
      hl_comparison_new (&before, &after, comparing->query, HL_LEAST_EFFECT, context, error);

  if (comparison)
    comparing->report = hl_report_new (&before_run, &after_run, 1, comparison);
  return comparison;
}

static void
take_comparison (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlDocument *self = owner;
  Comparing *comparing = input;

  if (error)
    {
      profile_file_clear (&self->baseline);
      hl_document_tell (self, "%s", error->message);
    }
  self->comparison = result;
  self->report = g_steal_pointer (&comparing->report);
  if (self->report && comparing->after.profile == self->proven)
    hl_report_add_quote (self->report, self->proof_quote);
  g_signal_emit (self, signals[COMPARISON_CHANGED], 0);
}

/* Returns the part of a graph's query that applies to another run as well. */
static HlQuery *
dup_query_for_comparing (const HlCallGraph *graph)
{
  HlQuery *query = hl_query_copy (graph->query);

  /* The threads and times of one run are not those of another. */
  query->from_ns = 0;
  query->to_ns = 0;
  g_clear_pointer (&query->threads, g_strfreev);
  /* A user who has gone back to the default metric gets the comparison that they had at first. */
  if (graph->metric == graph->profile->default_metric)
    g_clear_pointer (&query->metric, g_free);
  return query;
}

static void
drop_comparison (HlDocument *self)
{
  hl_job_cancel (&self->comparing);
  g_clear_pointer (&self->comparison, hl_comparison_unref);
  g_clear_pointer (&self->report, hl_report_free);
}

static HlProfile *
get_with_proof (HlDocument *self)
{
  return self->proven && self->latest.profile == self->unproven ? self->proven
                                                                : self->latest.profile;
}

static void
update_comparison (HlDocument *self)
{
  static const HlJobKind kind = { .work = compare,
                                  .done = take_comparison,
                                  .free_input = comparing_free,
                                  .free_result = (GDestroyNotify) hl_comparison_unref };
  Comparing *comparing;

  drop_comparison (self);
  if (!self->baseline.profile || !self->graph || self->graph->original != self->latest.profile)
    return;

  comparing = g_new0 (Comparing, 1);
  profile_file_set (&comparing->before, self->baseline.profile, self->baseline.path);
  profile_file_set (&comparing->after, get_with_proof (self), self->latest.path);
  comparing->query = dup_query_for_comparing (self->graph);
  comparing->project_folder = dup_project_folder (self);
  hl_job_start (&self->comparing, self, &kind, comparing);
}

/* Analysing */

typedef struct
{
  HlProfile *profile;
  HlQuery *query;
  char *project_folder;
  HlProfile *selected_in; /* the profile to which the selection's ids refer; nullable */
  HlSelection selection;  /* the worker carries it over to the new graph */
  gboolean is_step;       /* Back or Forward asked for it, so the trail has the place already */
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
select_hot_line (const HlCallGraph *graph, GCancellable *cancellable)
{
  HlId function = hl_call_graph_find_hot_function (graph);
  g_autoptr (HlLines) lines = NULL;
  const HlLine *line;

  if (function != HL_NONE)
    lines = hl_lines_new (graph, function, HL_NONE, cancellable);
  line = lines ? hl_lines_find_costliest_own (lines, graph) : NULL;
  return line ? select_line (function, line->file, line->line) : select_function (function);
}

/* Returns the selection in the new graph's ids, or the hot line if its function is not there. */
static HlSelection
carry_selection (const Analysis *analysis, const HlCallGraph *graph, GCancellable *cancellable)
{
  HlSelection selection = analysis->selection;

  if (selection.function != HL_NONE && analysis->selected_in != graph->profile)
    {
      g_autofree HlId *counterparts =
          hl_match_functions (analysis->selected_in, graph->profile, cancellable);

      if (!counterparts)
        return select_function (HL_NONE);
      selection = select_function (counterparts[selection.function]);
    }
  if (selection.function == HL_NONE || !graph->costs[selection.function].is_listed)
    return select_hot_line (graph, cancellable);
  return selection;
}

static gpointer
analyse (gpointer input, GCancellable *cancellable, GError **error)
{
  Analysis *analysis = input;
  g_autoptr (HlContext) context =
      hl_user_settings_load_context (analysis->project_folder, cancellable);
  HlCallGraph *graph = hl_call_graph_new (analysis->profile, analysis->query, context, error);

  if (graph)
    analysis->selection = carry_selection (analysis, graph, cancellable);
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
      /* The document returns to the query that worked; for a new profile, none is known to. */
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

  update_comparison (self);
  g_signal_emit (self, signals[GRAPH_CHANGED], 0);
  update_matches (self);
}

/* `step` is the place that Back or Forward leads to, or NULL. */
static void
update_graph (HlDocument *self, const HlPlace *step)
{
  static const HlJobKind kind = { .work = analyse,
                                  .done = take_graph,
                                  .free_input = analysis_free,
                                  .free_result = (GDestroyNotify) hl_call_graph_unref };
  Analysis *analysis = g_new0 (Analysis, 1);

  analysis->profile = hl_profile_ref (self->latest.profile);
  analysis->query = hl_query_copy (self->query);
  analysis->project_folder = dup_project_folder (self);
  analysis->selection = step != NULL ? step->selection : self->selection;
  /* The hot line of a live profile's first moments is seldom that of the whole run, so only a
   * selection that the user made is carried to a new profile. */
  if (self->is_profile_new && !self->is_selection_chosen)
    analysis->selection.function = HL_NONE;
  analysis->is_step = step != NULL;
  if (self->graph != NULL)
    analysis->selected_in = hl_profile_ref (step != NULL ? step->profile : self->graph->profile);
  hl_job_start (&self->analysing, self, &kind, analysis);
}

static void
take_step (HlDocument *self, int steps)
{
  const HlPlace *place = self->is_profile_new ? NULL : hl_trail_step (self->trail, steps);

  if (place == NULL)
    return;

  notify_trail (self);
  if (hl_query_equal (place->query, self->query) && place->profile == self->graph->profile
      && !hl_job_is_running (&self->analysing))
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
set_selection (HlDocument *self, HlSelection selection)
{
  g_return_if_fail (HL_IS_DOCUMENT (self));
  g_return_if_fail (self->graph != NULL);
  g_return_if_fail (selection.function < self->graph->profile->n_functions);

  self->selection = selection;
  self->is_selection_chosen = TRUE;
  /* An analysis that is under way would bring back the selection that it started with. */
  if (hl_job_is_running (&self->analysing))
    update_graph (self, NULL);
  else
    remember_place (self);
  g_signal_emit (self, signals[SELECTION_CHANGED], 0);
}

/* The object */

static void
hl_document_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  HlDocument *self = HL_DOCUMENT (object);

  switch (id)
    {
    case PROP_TITLE:
      g_value_set_string (value, self->title);
      break;
    case PROP_CAN_GO_BACK:
      g_value_set_boolean (value, hl_trail_can_step (self->trail, -1));
      break;
    case PROP_CAN_GO_FORWARD:
      g_value_set_boolean (value, hl_trail_can_step (self->trail, 1));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
forget_proof (HlDocument *self)
{
  g_clear_pointer (&self->unproven, hl_profile_unref);
  g_clear_pointer (&self->proven, hl_profile_unref);
  g_clear_pointer (&self->proof_quote, g_free);
}

static void
hl_document_finalize (GObject *object)
{
  HlDocument *self = HL_DOCUMENT (object);

  forget_proof (self);
  g_free (self->proof_status);
  hl_job_cancel (&self->analysing);
  hl_job_cancel (&self->matching);
  drop_comparison (self);
  g_free (self->title);
  g_free (self->folder);
  g_free (self->search);
  profile_file_clear (&self->latest);
  profile_file_clear (&self->baseline);
  profile_file_clear (&self->latest_aside);
  profile_file_clear (&self->baseline_aside);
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
  signals[COMPARISON_CHANGED] = add_plain_signal ("comparison-changed");
  signals[PROOF_PROGRESSED] = add_plain_signal ("proof-progressed");
  signals[PROVEN] = add_plain_signal ("proven");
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
  self->selection = select_function (HL_NONE);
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
  g_autofree char *old_folder = NULL;

  g_return_if_fail (HL_IS_DOCUMENT (self));
  g_return_if_fail (profile != NULL);

  /* The new folder may be borrowed from the old. */
  old_folder = self->folder;
  profile_file_set (&self->latest, profile, path);
  self->folder = g_strdup (folder);
  self->is_project = is_project;
  self->is_profile_new = TRUE;
  hl_query_fit (self->query, profile);
  update_graph (self, NULL);
}

HlProfile *
hl_document_get_profile (HlDocument *self)
{
  g_return_val_if_fail (HL_IS_DOCUMENT (self), NULL);

  return self->latest.profile;
}

HlCallGraph *
hl_document_get_graph (HlDocument *self)
{
  g_return_val_if_fail (HL_IS_DOCUMENT (self), NULL);

  return self->graph;
}

const char *
hl_document_get_folder (HlDocument *self)
{
  g_return_val_if_fail (HL_IS_DOCUMENT (self), NULL);

  return self->folder;
}

const char *
hl_document_get_title (HlDocument *self)
{
  g_return_val_if_fail (HL_IS_DOCUMENT (self), NULL);

  return self->title;
}

void
hl_document_set_title (HlDocument *self, const char *title)
{
  g_autofree char *old_title = NULL;

  g_return_if_fail (HL_IS_DOCUMENT (self));

  old_title = self->title;
  self->title = g_strdup (title);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_TITLE]);
}

gboolean
hl_document_is_busy (HlDocument *self)
{
  g_return_val_if_fail (HL_IS_DOCUMENT (self), FALSE);

  return hl_job_is_running (&self->analysing) || hl_job_is_running (&self->matching)
         || hl_job_is_running (&self->comparing);
}

void
hl_document_refresh (HlDocument *self)
{
  g_return_if_fail (HL_IS_DOCUMENT (self));
  g_return_if_fail (self->latest.profile != NULL);

  update_graph (self, NULL);
}

const HlQuery *
hl_document_get_query (HlDocument *self)
{
  g_return_val_if_fail (HL_IS_DOCUMENT (self), NULL);

  return self->query;
}

void
hl_document_set_query (HlDocument *self, const HlQuery *query)
{
  g_autoptr (HlQuery) old = NULL;

  g_return_if_fail (HL_IS_DOCUMENT (self));
  g_return_if_fail (query != NULL);

  if (hl_query_equal (self->query, query))
    return;

  /* The new query may borrow from the old. */
  old = self->query;
  self->query = hl_query_copy (query);
  if (self->latest.profile != NULL)
    update_graph (self, NULL);
}

const HlSelection *
hl_document_get_selection (HlDocument *self)
{
  g_return_val_if_fail (HL_IS_DOCUMENT (self), NULL);

  return &self->selection;
}

void
hl_document_select (HlDocument *self, HlId function)
{
  set_selection (self, select_function (function));
}

void
hl_document_select_call (HlDocument *self, HlId function, HlId callee)
{
  set_selection (self, (HlSelection){ .function = function, .file = HL_NONE, .callee = callee });
}

void
hl_document_select_line (HlDocument *self, HlId function, HlId file, guint32 line)
{
  set_selection (self, select_line (function, file, line));
}

void
hl_document_keep_selection (HlDocument *self)
{
  g_return_if_fail (HL_IS_DOCUMENT (self));

  self->is_selection_chosen = TRUE;
}

void
hl_document_go_back (HlDocument *self)
{
  g_return_if_fail (HL_IS_DOCUMENT (self));

  take_step (self, -1);
}

void
hl_document_go_forward (HlDocument *self)
{
  g_return_if_fail (HL_IS_DOCUMENT (self));

  take_step (self, 1);
}

const char *
hl_document_get_search (HlDocument *self)
{
  g_return_val_if_fail (HL_IS_DOCUMENT (self), NULL);

  return self->search != NULL ? self->search : "";
}

void
hl_document_set_search (HlDocument *self, const char *text)
{
  g_return_if_fail (HL_IS_DOCUMENT (self));
  g_return_if_fail (text != NULL);

  if (g_str_equal (hl_document_get_search (self), text))
    return;

  g_free (self->search);
  self->search = *text != '\0' ? g_strdup (text) : NULL;
  update_matches (self);
}

HlMatches *
hl_document_get_matches (HlDocument *self)
{
  g_return_val_if_fail (HL_IS_DOCUMENT (self), NULL);

  return self->matches;
}

void
hl_document_set_baseline (HlDocument *self, HlProfile *profile, const char *path)
{
  g_return_if_fail (HL_IS_DOCUMENT (self));

  profile_file_set (&self->baseline, profile, path);
  update_comparison (self);
  g_signal_emit (self, signals[COMPARISON_CHANGED], 0);
}

gboolean
hl_document_has_baseline (HlDocument *self)
{
  g_return_val_if_fail (HL_IS_DOCUMENT (self), FALSE);

  return self->baseline.profile != NULL;
}

const char *
hl_document_get_path (HlDocument *self, HlSide side)
{
  g_return_val_if_fail (HL_IS_DOCUMENT (self), NULL);

  return side == HL_BEFORE ? self->baseline.path : self->latest.path;
}

HlComparison *
hl_document_get_comparison (HlDocument *self)
{
  g_return_val_if_fail (HL_IS_DOCUMENT (self), NULL);

  return self->comparison;
}

const HlReport *
hl_document_get_report (HlDocument *self)
{
  g_return_val_if_fail (HL_IS_DOCUMENT (self), NULL);

  return self->report;
}

void
hl_document_set_proof_status (HlDocument *self, const char *text, double fraction)
{
  g_return_if_fail (HL_IS_DOCUMENT (self));

  if (g_strcmp0 (self->proof_status, text) == 0)
    return;
  g_free (self->proof_status);
  self->proof_status = g_strdup (text);
  self->proof_fraction = fraction;
  g_signal_emit (self, signals[PROOF_PROGRESSED], 0);
}

const char *
hl_document_get_proof_status (HlDocument *self, double *fraction)
{
  g_return_val_if_fail (HL_IS_DOCUMENT (self), NULL);

  if (fraction)
    *fraction = self->proof_fraction;
  return self->proof_status;
}

void
hl_document_set_proof (HlDocument *self, HlProfile *proven, const char *quote)
{
  g_return_if_fail (HL_IS_DOCUMENT (self) && self->latest.profile != NULL && proven != NULL);

  forget_proof (self);
  self->unproven = hl_profile_ref (self->latest.profile);
  self->proven = hl_profile_ref (proven);
  self->proof_quote = g_strdup (quote);
  update_comparison (self);
  g_signal_emit (self, signals[COMPARISON_CHANGED], 0);
  g_signal_emit (self, signals[PROVEN], 0);
}

void
hl_document_set_aside (HlDocument *self)
{
  g_return_if_fail (HL_IS_DOCUMENT (self));

  profile_file_set (&self->latest_aside, self->latest.profile, self->latest.path);
  profile_file_set (&self->baseline_aside, self->baseline.profile, self->baseline.path);
  hl_document_set_baseline (self, NULL, NULL);
}

void
hl_document_bring_back (HlDocument *self)
{
  g_return_if_fail (HL_IS_DOCUMENT (self));

  if (self->latest_aside.profile)
    hl_document_show_profile (self, self->latest_aside.profile, self->latest_aside.path,
                              self->folder, self->is_project);
  hl_document_set_baseline (self, self->baseline_aside.profile, self->baseline_aside.path);
  profile_file_clear (&self->latest_aside);
  profile_file_clear (&self->baseline_aside);
}

void
hl_document_request_location (HlDocument *self, const char *path, guint line)
{
  g_return_if_fail (HL_IS_DOCUMENT (self));
  g_return_if_fail (path != NULL);

  g_signal_emit (self, signals[LOCATION_REQUESTED], 0, path, line);
}

void
hl_document_tell (HlDocument *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  g_return_if_fail (HL_IS_DOCUMENT (self));
  g_return_if_fail (format != NULL);

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_signal_emit (self, signals[MESSAGE], 0, text);
}
