/* An answer with profiles is opened like any two runs, and known again by the id of the later one.
 * Any other is told in a dialog, as it may have taken minutes and the user may be away. */

#include "app/hl-revisions.h"

#include <glib/gi18n.h>

#include "analysis/compare/hl-edited-function.h"
#include "app/hl-run-dialogs.h"
#include "state/hl-job.h"
#include "views/compare/hl-revision-chooser.h"
#include "widgets/hl-dialogs.h"

struct _HlRevisions
{
  GObject parent_instance;

  HlDocument *document; /* NULL once this object is disposed */
  HlSession *session;
  HlProver *prover;
  HlWorkspace *workspace;
  GtkWidget *caption;
  GtkWidget *headline;
  GtkWidget *detail;

  char *revisions[2]; /* as last chosen; nullable */
  char *id;           /* of the later run of the last answer; nullable */
  gboolean is_fresh;  /* its comparison has not been shown yet */
  HlJob choosing;     /* the function to select */
};

G_DEFINE_FINAL_TYPE (HlRevisions, hl_revisions, G_TYPE_OBJECT)

static guint compared_signal;

/* The comparison */

typedef struct
{
  HlComparison *comparison;
  char *folder; /* nullable */
  HlId function;
} Choice;

static void
choice_free (gpointer data)
{
  Choice *choice = data;

  hl_comparison_unref (choice->comparison);
  g_free (choice->folder);
  g_free (choice);
}

static gpointer
choose_function (gpointer input, GCancellable *cancellable, GError **error)
{
  Choice *choice = input;

  choice->function =
      hl_comparison_find_edited_function (choice->comparison, choice->folder, cancellable);
  return NULL;
}

static void
select_function (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlRevisions *self = owner;
  const Choice *choice = input;

  if (choice->function != HL_NONE
      && choice->comparison == hl_document_get_comparison (self->document))
    hl_document_select (self->document, choice->function);
}

static void
show_edits (HlRevisions *self, HlComparison *comparison)
{
  static const HlJobKind kind = { .work = choose_function,
                                  .done = select_function,
                                  .free_input = choice_free };
  Choice *choice = g_new (Choice, 1);

  *choice = (Choice){ .comparison = hl_comparison_ref (comparison),
                      .folder = g_strdup (hl_document_get_folder (self->document)) };
  hl_workspace_show_edits (self->workspace);
  hl_job_start (&self->choosing, self, &kind, choice);
}

static gboolean
is_of_answer (HlRevisions *self, const HlComparison *comparison)
{
  const HlRunFacts *before = hl_profile_get_run_facts (comparison->graphs[HL_BEFORE]->original);
  const HlRunFacts *after = hl_profile_get_run_facts (comparison->graphs[HL_AFTER]->original);

  return self->id && g_strcmp0 (after->id, self->id) == 0
         && hl_run_facts_is_baseline_of (before, after);
}

static void
on_comparison_changed (HlRevisions *self)
{
  HlComparison *comparison = hl_document_get_comparison (self->document);
  gboolean is_on_show = comparison && is_of_answer (self, comparison);

  /* Between one comparison and the next, the caption keeps its place. */
  if (!comparison && hl_document_has_baseline (self->document))
    return;
  gtk_widget_set_visible (self->caption, is_on_show);
  if (!is_on_show || !self->is_fresh)
    return;
  self->is_fresh = FALSE;
  show_edits (self, comparison);
}

static void
set_line (GtkWidget *label, const char *text)
{
  g_object_set (label, "label", text, "tooltip-text", text, "visible", *text != '\0', NULL);
}

static void
open_answer (HlRevisions *self, const HlRevisionAnswer *answer)
{
  g_free (self->id);
  self->id = g_strdup (answer->id);
  self->is_fresh = TRUE;
  gtk_widget_set_visible (self->caption, FALSE);
  set_line (self->headline, answer->headline);
  set_line (self->detail, answer->detail);
  g_signal_emit (self, compared_signal, 0, answer->paths[HL_AFTER], answer->paths[HL_BEFORE]);
}

/* The work */

static void start (HlRevisions *self, HlRevisionOrder *order);

static void
tell (HlRevisions *self, const char *heading, const char *first, const char *second)
{
  g_autofree char *body = g_strjoin ("\n\n", first, second, NULL);
  AdwMessageDialog *dialog = hl_dialog_new (self->workspace, heading, body);

  adw_message_dialog_set_response_label (dialog, "cancel", _ ("_Close"));
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_consent (HlRevisions *self, const char *response, GObject *dialog)
{
  start (self, g_object_steal_data (dialog, "order"));
}

static void
ask_to_run_in_place (HlRevisions *self, const HlRevisionOrder *sealed, const char *reason)
{
  HlRevisionOrder *order = hl_revision_order_new (
      sealed->config, (const char *const *) sealed->revisions, sealed->is_search);
  AdwMessageDialog *dialog =
      hl_in_place_dialog_new_for_revisions (GTK_WIDGET (self->workspace), order, reason);

  order->is_in_place = TRUE;
  g_object_set_data_full (G_OBJECT (dialog), "order", order,
                          (GDestroyNotify) hl_revision_order_free);
  g_signal_connect_object (dialog, "response::run", G_CALLBACK (on_consent), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static gpointer
carry_out (gpointer order, const HlRunControls *controls, HlRunResult *result)
{
  return hl_revision_order_carry_out (order, controls, result);
}

static char *
describe_step (gconstpointer input)
{
  const HlRevisionOrder *order = input;
  int n_proofs = g_atomic_int_get (&order->n_proofs);
  int n_suspects = g_atomic_int_get (&order->n_suspects);

  if (!order->is_search)
    return NULL;
  if (n_suspects == 0)
    return g_strdup (_ ("Checking that it is slower."));
  return g_strdup_printf (
      ngettext ("Step %d, with %d commit left.", "Step %d, with %d commits left.", n_suspects),
      n_proofs, n_suspects);
}

static void
show_answer (gpointer owner, gpointer input, gpointer product, const HlRunResult *result)
{
  const HlRevisionOrder *order = input;
  const HlRevisionAnswer *answer = product;

  if (!answer)
    tell (owner, _ ("Cannot Compare the Revisions"), result->failure->text,
          result->failure->remedy);
  else if (answer->blames_seal)
    ask_to_run_in_place (owner, order, answer->detail);
  else if (answer->paths[HL_AFTER])
    open_answer (owner, answer);
  else
    tell (owner, order->is_search ? _ ("No Slowdown Found") : _ ("No Profiles to Compare"),
          answer->headline, answer->detail);
}

/* Takes `order`. A dialog may answer after the tab has closed, or a run has started. */
static void
start (HlRevisions *self, HlRevisionOrder *order)
{
  static const HlProofKind kind = { .work = carry_out,
                                    .done = show_answer,
                                    .describe_step = describe_step,
                                    .free_input = (GDestroyNotify) hl_revision_order_free,
                                    .free_product = (GDestroyNotify) hl_revision_answer_free };

  if (self->document && !hl_session_get_status (self->session))
    hl_prover_start (self->prover, self, &kind, order);
  else
    hl_revision_order_free (order);
}

static void
forget_revisions (HlRevisions *self)
{
  g_clear_pointer (&self->revisions[HL_BEFORE], g_free);
  g_clear_pointer (&self->revisions[HL_AFTER], g_free);
}

static void
on_chosen (HlRevisions *self, const char *old, const char *new, gboolean is_search)
{
  if (!self->document)
    return;
  forget_revisions (self);
  self->revisions[HL_BEFORE] = g_strdup (old);
  self->revisions[HL_AFTER] = g_strdup (new);
  start (self, hl_revision_order_new (hl_session_get_config (self->session),
                                      (const char *[]){ old, new }, is_search));
}

void
hl_revisions_ask (HlRevisions *self)
{
  GtkWindow *chooser;

  g_return_if_fail (HL_IS_REVISIONS (self));

  chooser = hl_revision_chooser_new (
      GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self->workspace))),
      hl_session_get_config (self->session), (const char *const *) self->revisions);
  g_signal_connect_object (chooser, "chosen", G_CALLBACK (on_chosen), self, G_CONNECT_SWAPPED);
  gtk_window_present (chooser);
}

/* The object */

static void
hl_revisions_dispose (GObject *object)
{
  HlRevisions *self = HL_REVISIONS (object);

  if (self->document)
    g_signal_handlers_disconnect_by_data (self->document, self);
  self->document = NULL;
  hl_job_cancel (&self->choosing);
  forget_revisions (self);
  g_clear_pointer (&self->id, g_free);

  G_OBJECT_CLASS (hl_revisions_parent_class)->dispose (object);
}

static void
hl_revisions_class_init (HlRevisionsClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = hl_revisions_dispose;
  compared_signal = g_signal_new ("compared", HL_TYPE_REVISIONS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_STRING);
}

static void
hl_revisions_init (HlRevisions *self)
{
}

/* It is selectable, so that a hash can be copied. */
static GtkWidget *
add_line (GtkWidget *box)
{
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                    "lines", 2, "ellipsize", PANGO_ELLIPSIZE_END, "selectable", TRUE, NULL);

  gtk_box_append (GTK_BOX (box), label);
  return label;
}

HlRevisions *
hl_revisions_new (HlDocument *document,
                  HlSession *session,
                  HlProver *prover,
                  HlWorkspace *workspace)
{
  HlRevisions *self;

  g_return_val_if_fail (HL_IS_DOCUMENT (document) && HL_IS_SESSION (session), NULL);
  g_return_val_if_fail (HL_IS_PROVER (prover) && HL_IS_WORKSPACE (workspace), NULL);

  self = g_object_new (HL_TYPE_REVISIONS, NULL);
  self->document = document;
  self->session = session;
  self->prover = prover;
  self->workspace = workspace;
  self->caption =
      g_object_new (GTK_TYPE_BOX, "visible", FALSE, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
  self->headline = add_line (self->caption);
  self->detail = add_line (self->caption);
  gtk_widget_add_css_class (self->headline, "heading");
  gtk_widget_add_css_class (self->caption, "revision-caption");
  hl_workspace_add_bar (workspace, self->caption);
  g_signal_connect_swapped (document, "comparison-changed", G_CALLBACK (on_comparison_changed),
                            self);
  return self;
}
