/* Lays out the sentences of the document's report, which has made every decision. */

#include "config.h"

#include "views/compare/hl-verdict-view.h"

#include <glib/gi18n.h>

#include "model/record/hl-record.h"
#include "present/hl-present.h"

struct _HlVerdictView
{
  HlView parent_instance;

  GtkWidget *bar;
  GtkImage *icon;
  GtkLabel *headline;
  GtkLabel *detail;
  GtkButton *ignore;
  GtkButton *prove;
  GtkWidget *proof;
  GtkLabel *status;
  GtkProgressBar *progress;
};

G_DEFINE_FINAL_TYPE (HlVerdictView, hl_verdict_view, HL_TYPE_VIEW)

static void
set_look (HlVerdictView *self, HlReportTone tone)
{
  static const struct
  {
    const char *style;
    const char *icon;
  } looks[] = {
    [HL_REPORT_NEUTRAL] = { .icon = "dialog-information-symbolic" },
    [HL_REPORT_BETTER] = { .style = "better", .icon = "object-select-symbolic" },
    [HL_REPORT_WORSE] = { .style = "worse", .icon = "dialog-information-symbolic" },
    [HL_REPORT_WRONG] = { .style = "wrong", .icon = "dialog-warning-symbolic" },
  };

  gtk_widget_set_css_classes (self->bar,
                              (const char *[]){ "verdict", "horizontal", looks[tone].style, NULL });
  gtk_image_set_from_icon_name (self->icon, looks[tone].icon);
}

/* `sentences` ends with NULL, and some may be empty. */
static void
set_sentences (GtkLabel *label, const char *const *sentences)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (; *sentences; sentences++)
    if (**sentences)
      hl_add_sentence (text, "%s", *sentences);
  gtk_label_set_text (label, text->str);
  gtk_widget_set_tooltip_text (GTK_WIDGET (label), text->str);
  gtk_widget_set_visible (GTK_WIDGET (label), text->len > 0);
}

static char *
describe_offer (const HlOffer *offer)
{
  g_autofree char *time = hl_present_rough_time (offer->time_ns);

  if (offer->is_in_place)
    /* Translators: a length of time */
    return g_strdup_printf (_ ("_Prove Unsealed (up to %s)…"), time);
  if (offer->kind == HL_OFFER_LONGER_PROOF)
    /* Translators: a length of time */
    return g_strdup_printf (_ ("_Prove Further (up to %s)"), time);
  /* Translators: a length of time */
  return g_strdup_printf (_ ("_Prove (up to %s)"), time);
}

/* A proof's progress takes the place of the offer. */
static void
show_proof (HlVerdictView *self)
{
  HlDocument *document = hl_view_get_document (HL_VIEW (self));
  const HlReport *report = hl_document_get_report (document);
  gboolean is_offered = report && report->offer.kind != HL_OFFER_NONE;
  g_autofree char *label = is_offered ? describe_offer (&report->offer) : NULL;
  double fraction;
  const char *status = hl_document_get_proof_status (document, &fraction);

  if (label)
    gtk_label_set_text_with_mnemonic (GTK_LABEL (gtk_button_get_child (self->prove)), label);
  gtk_widget_set_visible (GTK_WIDGET (self->prove), is_offered && !status);
  gtk_label_set_text (self->status, status ? status : "");
  gtk_progress_bar_set_fraction (self->progress, fraction);
  gtk_widget_set_visible (self->proof, status != NULL);
}

/* Only a run of the history has rules that can be changed. */
static void
show_ignoring (HlVerdictView *self, const HlIgnoreRule *ignore_rule, const HlProfile *run)
{
  gboolean is_offered = ignore_rule->key && hl_profile_get_run_facts (run)->baseline_id;
  g_autofree char *label = is_offered ? hl_ignore_rule_dup_label (ignore_rule) : NULL;
  g_autofree char *rule = is_offered ? g_utf8_make_valid (ignore_rule->value, -1) : NULL;
  g_autofree char *hint =
      is_offered ? g_strdup_printf (_ ("Leave “%s” out of the result from now on"), rule) : NULL;

  gtk_label_set_text (GTK_LABEL (gtk_button_get_child (self->ignore)), label);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->ignore), hint);
  gtk_widget_set_visible (GTK_WIDGET (self->ignore), is_offered);
}

/* The label may have no room for all of its sentences, so those that matter most come first. */
static void
show_sentences (HlVerdictView *self, const HlReport *report)
{
  gboolean is_wrong = report->tone == HL_REPORT_WRONG;
  gboolean is_undecided = report->judgement.change.verdict == HL_VERDICT_INCONCLUSIVE;
  const char *details[] = { is_wrong ? report->verdict : "",
                            is_undecided ? report->basis : "",
                            report->functions,
                            report->changed,
                            is_undecided ? "" : report->basis,
                            report->remarks,
                            NULL };

  set_sentences (self->headline,
                 (const char *[]){ is_wrong ? "" : report->verdict, report->result, NULL });
  set_sentences (self->detail, details);
}

static void
show_verdict (HlView *view)
{
  HlVerdictView *self = HL_VERDICT_VIEW (view);
  HlDocument *document = hl_view_get_document (view);
  const HlReport *report = hl_document_get_report (document);

  /* Between one comparison and the next, the bar keeps its place. */
  gtk_widget_set_visible (
      self->bar,
      report || (hl_document_has_baseline (document) && gtk_widget_get_visible (self->bar)));
  if (!report)
    return;
  show_sentences (self, report);
  set_look (self, report->tone);
  show_proof (self);
  show_ignoring (self, &report->check.ignore_rule,
                 hl_document_get_comparison (document)->graphs[HL_AFTER]->original);
}

static void
follow_proofs (HlVerdictView *self)
{
  g_signal_connect_swapped (hl_view_get_document (HL_VIEW (self)), "proof-progressed",
                            G_CALLBACK (show_proof), self);
}

static void
hl_verdict_view_class_init (HlVerdictViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  HL_VIEW_CLASS (klass)->graph_changed = show_verdict;
  HL_VIEW_CLASS (klass)->comparison_changed = show_verdict;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-verdict-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlVerdictView, bar);
  gtk_widget_class_bind_template_child (widget_class, HlVerdictView, icon);
  gtk_widget_class_bind_template_child (widget_class, HlVerdictView, headline);
  gtk_widget_class_bind_template_child (widget_class, HlVerdictView, detail);
  gtk_widget_class_bind_template_child (widget_class, HlVerdictView, ignore);
  gtk_widget_class_bind_template_child (widget_class, HlVerdictView, prove);
  gtk_widget_class_bind_template_child (widget_class, HlVerdictView, proof);
  gtk_widget_class_bind_template_child (widget_class, HlVerdictView, status);
  gtk_widget_class_bind_template_child (widget_class, HlVerdictView, progress);
}

static void
hl_verdict_view_init (HlVerdictView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect (self, "notify::document", G_CALLBACK (follow_proofs), NULL);
}
