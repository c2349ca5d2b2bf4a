/* Only a run that this tab has just made is proven unasked. Opening a stored one executes nothing.
 */

#include "app/hl-proving.h"

#include "app/hl-run-dialogs.h"
#include "run/prove/hl-proof.h"

struct _HlProving
{
  GObject parent_instance;

  HlDocument *document;
  HlSession *session;
  HlProver *prover;
  GtkWidget *parent;
  GActionMap *actions;

  char *fresh_path;    /* of the run that has just ended, until its report comes; nullable */
  gboolean is_ordered; /* the user's own proof has ended, and its report is on the way */
};

G_DEFINE_FINAL_TYPE (HlProving, hl_proving, G_TYPE_OBJECT)

typedef struct
{
  char *paths[2];
  HlOffer offer;
  gboolean is_ordered;
  char *quote; /* set by the worker; nullable */
} Order;

static void
order_free (gpointer data)
{
  Order *order = data;

  g_free (order->paths[HL_BEFORE]);
  g_free (order->paths[HL_AFTER]);
  g_free (order->quote);
  g_free (order);
}

/* Returns the profile of the later run, with the proof among its facts. */
static gpointer
prove_runs (gpointer input, const HlRunControls *controls, HlRunResult *result)
{
  Order *order = input;
  g_autoptr (HlStoredRun) before = hl_stored_run_read (order->paths[HL_BEFORE]);
  g_autoptr (HlStoredRun) after = hl_stored_run_read (order->paths[HL_AFTER]);
  HlProofRequest request = {
    .sides = { { .run = before }, { .run = after } },
    .is_in_place = order->offer.is_in_place,
    .limits = { .least_effect = HL_LEAST_EFFECT,
                .time_ns = order->offer.time_ns,
                .max_pairs = order->offer.max_pairs },
  };
  g_autoptr (HlProof) proof = hl_prove (&request, controls, result);
  g_autoptr (GError) error = NULL;
  HlProfile *profile;

  if (!proof)
    return NULL;
  order->quote = g_steal_pointer (&proof->quote);
  profile = hl_proof_add_to_run (proof, after->path, &error);
  if (!profile)
    hl_run_result_fail (result, NULL, "%s", error->message);
  return profile;
}

static void
show_proof (gpointer owner, gpointer input, gpointer product, const HlRunResult *result)
{
  HlProving *self = owner;
  const Order *order = input;

  if (!product)
    {
      g_autofree char *text =
          g_strjoin (". ", result->failure->text, result->failure->remedy, NULL);

      hl_document_tell (self->document, "%s", text);
      return;
    }
  self->is_ordered = order->is_ordered && !order->offer.is_in_place;
  hl_document_set_proof (self->document, product, order->quote);
}

static const HlProofKind kind = { .work = prove_runs,
                                  .done = show_proof,
                                  .free_input = order_free,
                                  .free_product = (GDestroyNotify) hl_profile_unref };

static Order *
order_new (HlProving *self, gboolean is_ordered)
{
  Order *order = g_new0 (Order, 1);

  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    order->paths[side] = g_strdup (hl_document_get_path (self->document, side));
  order->offer = hl_document_get_report (self->document)->offer;
  order->is_ordered = is_ordered;
  return order;
}

static gboolean
is_running (HlProving *self)
{
  return hl_session_get_status (self->session) != NULL;
}

/* What starts is what the dialog has asked about, whatever the tab shows by now. */
static void
on_consent (HlProving *self, const char *response, GObject *dialog)
{
  if (self->prover && !is_running (self))
    hl_prover_start (self->prover, self, &kind, g_object_steal_data (dialog, "order"));
}

static void
ask_to_run_in_place (HlProving *self, const HlReport *report)
{
  const HlRunFacts *facts = hl_profile_get_run_facts (
      hl_document_get_comparison (self->document)->graphs[HL_AFTER]->original);
  AdwMessageDialog *dialog = hl_in_place_dialog_new (self->parent, facts, report);

  g_object_set_data_full (G_OBJECT (dialog), "order", order_new (self, TRUE), order_free);
  g_signal_connect_object (dialog, "response::run", G_CALLBACK (on_consent), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
prove (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlProving *self = data;
  const HlReport *report = hl_document_get_report (self->document);

  if (!report || report->offer.kind == HL_OFFER_NONE)
    return;
  if (report->offer.is_in_place)
    ask_to_run_in_place (self, report);
  else
    hl_prover_start (self->prover, self, &kind, order_new (self, TRUE));
}

static void
stop_proof (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_prover_stop (HL_PROVING (data)->prover);
}

static gboolean
is_on_show (HlProving *self, const Order *order)
{
  return g_strcmp0 (order->paths[HL_BEFORE], hl_document_get_path (self->document, HL_BEFORE)) == 0
         && g_strcmp0 (order->paths[HL_AFTER], hl_document_get_path (self->document, HL_AFTER))
                == 0;
}

static void
on_comparison_changed (HlProving *self)
{
  const HlReport *report = hl_document_get_report (self->document);
  const Order *going_on = hl_prover_get_input (self->prover, &kind);
  g_autofree char *fresh_path = NULL;
  gboolean is_ordered = self->is_ordered;

  if (going_on && !is_on_show (self, going_on))
    hl_prover_stop (self->prover);
  if (!report)
    return;
  fresh_path = g_steal_pointer (&self->fresh_path);
  self->is_ordered = FALSE;
  if (is_running (self))
    return;
  if (report->offer.is_automatic && fresh_path
      && g_strcmp0 (fresh_path, hl_document_get_path (self->document, HL_AFTER)) == 0)
    hl_prover_start (self->prover, self, &kind, order_new (self, FALSE));
  /* The user has asked for a proof, and it turns out to need their consent. */
  else if (is_ordered && report->offer.is_in_place)
    ask_to_run_in_place (self, report);
}

static void
on_session_changed (HlProving *self)
{
  g_object_set (g_action_map_lookup_action (self->actions, "prove"), "enabled", !is_running (self),
                NULL);
}

static void
on_session_finished (HlProving *self)
{
  g_free (self->fresh_path);
  self->fresh_path = g_strdup (hl_session_get_result (self->session)->path);
}

static void
hl_proving_dispose (GObject *object)
{
  HlProving *self = HL_PROVING (object);

  if (self->prover)
    {
      g_signal_handlers_disconnect_by_data (self->document, self);
      g_signal_handlers_disconnect_by_data (self->session, self);
    }
  self->prover = NULL;
  g_clear_pointer (&self->fresh_path, g_free);

  G_OBJECT_CLASS (hl_proving_parent_class)->dispose (object);
}

static void
hl_proving_class_init (HlProvingClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = hl_proving_dispose;
}

static void
hl_proving_init (HlProving *self)
{
}

HlProving *
hl_proving_new (HlDocument *document,
                HlSession *session,
                HlProver *prover,
                GtkWidget *parent,
                GActionMap *actions)
{
  static const GActionEntry entries[] = {
    { .name = "prove", .activate = prove },
    { .name = "stop-proof", .activate = stop_proof },
  };
  HlProving *self;

  g_return_val_if_fail (HL_IS_DOCUMENT (document) && HL_IS_SESSION (session), NULL);
  g_return_val_if_fail (HL_IS_PROVER (prover) && G_IS_ACTION_MAP (actions), NULL);

  self = g_object_new (HL_TYPE_PROVING, NULL);
  self->document = document;
  self->session = session;
  self->prover = prover;
  self->parent = parent;
  self->actions = actions;
  g_action_map_add_action_entries (actions, entries, G_N_ELEMENTS (entries), self);
  g_signal_connect_swapped (document, "comparison-changed", G_CALLBACK (on_comparison_changed),
                            self);
  g_signal_connect_swapped (session, "changed", G_CALLBACK (on_session_changed), self);
  g_signal_connect_swapped (session, "finished", G_CALLBACK (on_session_finished), self);
  return self;
}
