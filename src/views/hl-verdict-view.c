#include "config.h"

#include "views/hl-verdict-view.h"

#include <glib/gi18n.h>

#include "app/hl-session.h"
#include "model/hl-run.h"

struct _HlVerdictView
{
  HlView parent_instance;

  GtkWidget *bar;
  GtkImage *icon;
  GtkLabel *headline;
  GtkLabel *detail;
  GtkWidget *confirm;
};

G_DEFINE_FINAL_TYPE (HlVerdictView, hl_verdict_view, HL_TYPE_VIEW)

static void
set_look (HlVerdictView *self, const char *style, const char *icon)
{
  gtk_widget_set_css_classes (self->bar, (const char *[]){ "verdict", "horizontal", style, NULL });
  gtk_image_set_from_icon_name (self->icon, icon);
}

/* Returns a sentence, or an empty one. */
static const char *
get_caution (const HlComparison *comparison)
{
  HlVerdict verdict = comparison->run.verdict;

  return !comparison->counted && (verdict == HL_VERDICT_FASTER || verdict == HL_VERDICT_SLOWER)
                 && !hl_runs_took_turns (comparison->graphs[HL_BEFORE]->original->run_facts,
                                         comparison->graphs[HL_AFTER]->original->run_facts)
             ? _ ("The two did not run in turns, so the machine’s load may have played a part.")
             : "";
}

static void
show_verdict (HlView *view)
{
  HlVerdictView *self = HL_VERDICT_VIEW (view);
  HlDocument *document = hl_view_get_document (view);
  const HlComparison *comparison = hl_document_get_comparison (document);
  const HlCheck *check = hl_document_get_check (document);
  g_autofree char *sentence = NULL;
  g_autofree char *functions = NULL;
  g_autofree char *result = NULL;
  g_autofree char *headline = NULL;
  g_autofree char *detail = NULL;

  /* Between one comparison and the next, the bar keeps its place. */
  gtk_widget_set_visible (
      self->bar,
      comparison || (hl_document_has_baseline (document) && gtk_widget_get_visible (self->bar)));
  if (!comparison)
    return;
  sentence = hl_comparison_describe (comparison);
  functions = hl_comparison_describe_functions (comparison);
  if (check->verdict == HL_RESULT_DIFFERENT)
    {
      /* Translators: a summary such as "the output differs", and a sentence */
      headline = g_strdup_printf (_ ("Warning: %s. %s"), check->summary,
                                  check->detail ? check->detail : "");
      detail = g_strjoin (" ", sentence, functions, NULL);
      set_look (self, "wrong", "dialog-warning-symbolic");
    }
  else
    {
      result = check->summary ? g_strdup_printf (_ ("Result: %s."), check->summary) : NULL;
      headline = g_strjoin (" ", sentence, result, NULL);
      detail = g_strjoin (" ", functions, get_caution (comparison), check->detail, NULL);
      if (comparison->run.verdict == HL_VERDICT_FASTER)
        set_look (self, "better", "object-select-symbolic");
      else
        set_look (self, comparison->run.verdict == HL_VERDICT_SLOWER ? "worse" : NULL,
                  "dialog-information-symbolic");
    }
  gtk_label_set_text (self->headline, headline);
  gtk_label_set_text (self->detail, g_strstrip (detail));
  gtk_widget_set_visible (GTK_WIDGET (self->detail), *detail != '\0');
  gtk_widget_set_visible (
      self->confirm,
      comparison->run.verdict == HL_VERDICT_INCONCLUSIVE && !comparison->is_partial
          && comparison->n_repeats[HL_AFTER] < HL_CONFIRMING_REPEATS
          && hl_run_get_text (comparison->graphs[HL_BEFORE]->original->run_facts, "id")
          && hl_run_get_text (comparison->graphs[HL_AFTER]->original->run_facts, "baseline"));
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
  gtk_widget_class_bind_template_child (widget_class, HlVerdictView, confirm);
}

static void
hl_verdict_view_init (HlVerdictView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
