/* Changes of the document are gathered as flags while a view is hidden, and passed on when it is
 * mapped. Its work runs as an HlJob, on a copy of what the document held at the start. */

#include "views/hl-view.h"

#include "state/hl-job.h"

typedef enum
{
  CHANGE_GRAPH = 1 << 0,
  CHANGE_SELECTION = 1 << 1,
  CHANGE_MATCHES = 1 << 2,
  CHANGE_COMPARISON = 1 << 3,
} Change;

typedef struct
{
  HlDocument *document;
  GtkWidget *tools;
  Change missed; /* while the view was hidden */
  HlJob job;
} HlViewPrivate;

typedef struct
{
  HlViewRequest request;
  const HlViewWork *work;
  gpointer result;
} Task;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (HlView, hl_view, ADW_TYPE_BIN)

enum
{
  PROP_DOCUMENT = 1,
  PROP_TOOLS,
  N_PROPERTIES,
};

static GParamSpec *properties[N_PROPERTIES];

static void
catch_up (HlView *self, Change change)
{
  HlViewPrivate *priv = hl_view_get_instance_private (self);
  HlViewClass *klass = HL_VIEW_GET_CLASS (self);

  priv->missed |= change;
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)) || priv->document == NULL
      || hl_document_get_graph (priv->document) == NULL)
    return;

  change = priv->missed;
  priv->missed = 0;
  if (change & CHANGE_GRAPH)
    change = CHANGE_GRAPH;

  if ((change & CHANGE_GRAPH) && klass->graph_changed != NULL)
    klass->graph_changed (self);
  if ((change & CHANGE_MATCHES) && klass->matches_changed != NULL)
    klass->matches_changed (self);
  if ((change & CHANGE_COMPARISON) && klass->comparison_changed != NULL)
    klass->comparison_changed (self);
  if ((change & CHANGE_SELECTION) && klass->selection_changed != NULL)
    klass->selection_changed (self);
}

static void
on_graph_changed (HlView *self)
{
  catch_up (self, CHANGE_GRAPH);
}

static void
on_selection_changed (HlView *self)
{
  catch_up (self, CHANGE_SELECTION);
}

static void
on_matches_changed (HlView *self)
{
  catch_up (self, CHANGE_MATCHES);
}

static void
on_comparison_changed (HlView *self)
{
  catch_up (self, CHANGE_COMPARISON);
}

static void
hl_view_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (hl_view_parent_class)->map (widget);
  catch_up (HL_VIEW (widget), 0);
}

static void
hl_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  HlViewPrivate *priv = hl_view_get_instance_private (HL_VIEW (object));

  g_value_set_object (value, id == PROP_DOCUMENT ? (gpointer) priv->document : priv->tools);
}

/* "tools" is the only property that can be written. */
static void
hl_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  HlViewPrivate *priv = hl_view_get_instance_private (HL_VIEW (object));

  g_clear_object (&priv->tools);
  priv->tools = g_object_ref_sink (g_value_get_object (value));
}

static void
hl_view_dispose (GObject *object)
{
  HlViewPrivate *priv = hl_view_get_instance_private (HL_VIEW (object));

  hl_job_cancel (&priv->job);
  g_clear_object (&priv->tools);
  if (priv->document != NULL)
    g_signal_handlers_disconnect_by_data (priv->document, object);

  G_OBJECT_CLASS (hl_view_parent_class)->dispose (object);
}

static void
hl_view_finalize (GObject *object)
{
  HlViewPrivate *priv = hl_view_get_instance_private (HL_VIEW (object));

  g_clear_object (&priv->document);

  G_OBJECT_CLASS (hl_view_parent_class)->finalize (object);
}

static void
hl_view_class_init (HlViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = hl_view_get_property;
  object_class->set_property = hl_view_set_property;
  object_class->dispose = hl_view_dispose;
  object_class->finalize = hl_view_finalize;
  GTK_WIDGET_CLASS (klass)->map = hl_view_map;

  properties[PROP_DOCUMENT] = g_param_spec_object ("document", NULL, NULL, HL_TYPE_DOCUMENT,
                                                   G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_TOOLS] = g_param_spec_object ("tools", NULL, NULL, GTK_TYPE_WIDGET,
                                                G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPERTIES, properties);
}

static void
hl_view_init (HlView *self)
{
}

HlDocument *
hl_view_get_document (HlView *self)
{
  HlViewPrivate *priv = hl_view_get_instance_private (self);

  g_return_val_if_fail (HL_IS_VIEW (self), NULL);

  return priv->document;
}

void
hl_view_set_document (HlView *self, HlDocument *document)
{
  HlViewPrivate *priv = hl_view_get_instance_private (self);

  g_return_if_fail (HL_IS_VIEW (self));
  g_return_if_fail (HL_IS_DOCUMENT (document));
  g_return_if_fail (priv->document == NULL);

  priv->document = g_object_ref (document);
  g_signal_connect_swapped (document, "graph-changed", G_CALLBACK (on_graph_changed), self);
  g_signal_connect_swapped (document, "selection-changed", G_CALLBACK (on_selection_changed), self);
  g_signal_connect_swapped (document, "matches-changed", G_CALLBACK (on_matches_changed), self);
  g_signal_connect_swapped (document, "comparison-changed", G_CALLBACK (on_comparison_changed),
                            self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_DOCUMENT]);
  catch_up (self, CHANGE_GRAPH);
}

GtkWidget *
hl_view_get_tools (HlView *self)
{
  HlViewPrivate *priv = hl_view_get_instance_private (self);

  g_return_val_if_fail (HL_IS_VIEW (self), NULL);

  return priv->tools;
}

static void
task_free (gpointer data)
{
  Task *task = data;

  g_clear_pointer (&task->result, task->work->free_result);
  g_clear_pointer (&task->request.matches, hl_matches_unref);
  g_clear_pointer (&task->request.comparison, hl_comparison_unref);
  hl_call_graph_unref (task->request.graph);
  g_free (task->request.folder);
  g_free (task);
}

static gpointer
run_task (gpointer input, GCancellable *cancellable, GError **error)
{
  Task *task = input;

  task->request.cancellable = cancellable;
  task->result = task->work->work (&task->request);
  return NULL;
}

static void
finish_task (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  Task *task = input;

  if (task->request.graph == hl_document_get_graph (hl_view_get_document (owner)))
    task->work->show (owner, &task->request, g_steal_pointer (&task->result));
}

void
hl_view_start_work (HlView *self, const HlViewWork *work, int option)
{
  static const HlJobKind kind = { .work = run_task, .done = finish_task, .free_input = task_free };
  HlViewPrivate *priv = hl_view_get_instance_private (self);
  HlMatches *matches;
  HlComparison *comparison;
  Task *task;

  g_return_if_fail (HL_IS_VIEW (self));
  g_return_if_fail (work != NULL);

  matches = hl_document_get_matches (priv->document);
  comparison = hl_document_get_comparison (priv->document);
  task = g_new0 (Task, 1);
  task->work = work;
  task->request = (HlViewRequest){
    .graph = hl_call_graph_ref (hl_document_get_graph (priv->document)),
    .matches = matches ? hl_matches_ref (matches) : NULL,
    .comparison = comparison ? hl_comparison_ref (comparison) : NULL,
    .selection = *hl_document_get_selection (priv->document),
    .folder = g_strdup (hl_document_get_folder (priv->document)),
    .option = option,
  };
  hl_job_start (&priv->job, self, &kind, task);
}

gboolean
hl_view_is_busy (HlView *self)
{
  HlViewPrivate *priv = hl_view_get_instance_private (self);

  g_return_val_if_fail (HL_IS_VIEW (self), FALSE);

  return hl_job_is_running (&priv->job);
}

GActionMap *
hl_view_add_actions (HlView *self, const char *prefix, const GActionEntry *entries, int n_entries)
{
  HlViewPrivate *priv = hl_view_get_instance_private (self);
  g_autoptr (GSimpleActionGroup) group = g_simple_action_group_new ();

  g_return_val_if_fail (HL_IS_VIEW (self), NULL);

  g_action_map_add_action_entries (G_ACTION_MAP (group), entries, n_entries, self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), prefix, G_ACTION_GROUP (group));
  if (priv->tools != NULL)
    gtk_widget_insert_action_group (priv->tools, prefix, G_ACTION_GROUP (group));
  return G_ACTION_MAP (group);
}
