/* Gathers a function's listing, loops, remarks and predictions, and words them loop by loop. */

#include "run/loops/hl-loop-report.h"

#include <glib/gi18n.h>

#include "present/hl-code-words.h"
#include "present/hl-present.h"
#include "run/build/hl-remark-finder.h"

HlLoopReport *
hl_loop_report_new (HlCallGraph *graph,
                    HlId function,
                    const char *folder,
                    GCancellable *cancellable,
                    GError **error)
{
  g_return_val_if_fail (graph != NULL, NULL);

  HlListing *listing = hl_listing_new (graph, function, cancellable, error);
  HlLoopReport *self;

  if (!listing)
    return NULL;
  self = g_new0 (HlLoopReport, 1);
  self->listing = listing;
  self->loops = hl_loops_new (listing);
  self->remarks = self->loops->n_loops > 0 ? hl_find_remarks (listing, folder) : hl_remarks_new ();
  self->predictions = hl_predict_loops (self->loops, cancellable);
  return self;
}

void
hl_loop_report_free (HlLoopReport *self)
{
  g_clear_pointer (&self->predictions, g_ptr_array_unref);
  g_ptr_array_unref (self->remarks);
  hl_loops_free (self->loops);
  hl_listing_free (self->listing);
  g_free (self);
}

const HlPrediction *
hl_loop_report_get_prediction (const HlLoopReport *self, HlId loop)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->predictions ? self->predictions->pdata[loop] : NULL;
}

static void
clear_fact (gpointer fact)
{
  g_free (((HlLoopFact *) fact)->text);
}

/* Takes `text`, which may be NULL. */
static void
add (GArray *facts, const char *title, const char *explanation, char *text)
{
  if (text)
    g_array_append_vals (
        facts, &(HlLoopFact){ .title = title, .explanation = explanation, .text = text }, 1);
}

static char *
present_code (const HlLoopReport *self, const HlLoop *loop)
{
  const HlListingRow *row = &self->listing->rows[loop->first_row];

  return g_strdup_printf (
      /* Translators: a count, a size, and a hexadecimal address */
      ngettext ("%u instruction in %u bytes, from address %llx",
                "%u instructions in %u bytes, from address %llx", loop->n_instructions),
      loop->n_instructions, loop->n_bytes, (unsigned long long) row->instruction->address);
}

static char *
present_counts (const HlLoop *loop)
{
  g_autofree char *iterations = hl_present_cost (loop->iterations, HL_UNIT_COUNT, FALSE);
  g_autofree char *entries = hl_present_cost (loop->entries, HL_UNIT_COUNT, FALSE);

  if (loop->entries > 0)
    return g_strdup_printf (
        /* Translators: the number of iterations, and how often the loop was entered */
        ngettext ("%s, in %s run of the loop", "%s, in %s runs of the loop", loop->entries),
        iterations, entries);
  return loop->iterations == HL_UNKNOWN ? NULL : g_steal_pointer (&iterations);
}

static char *
present_remarks (const HlLoopReport *self, const HlLoop *loop)
{
  g_autoptr (GPtrArray) remarks = hl_remarks_select (self->remarks, self->loops, loop);
  GString *text = g_string_new (NULL);

  if (self->remarks->len == 0)
    g_string_append (text, _ ("No remarks found. To get them, build with “Compiler Remarks” on, or "
                              "with -fsave-optimization-record."));
  for (guint i = 0; i < remarks->len; i++)
    {
      const HlRemark *remark = remarks->pdata[i];

      g_string_append (text, i ? "\n" : "");
      /* Translators: a line's number, and the compiler's remark */
      g_string_append_printf (text, _ ("Line %u: %s"), remark->line, remark->text);
    }
  return g_string_free (text, text->len == 0);
}

GArray *
hl_loop_report_describe (const HlLoopReport *self, HlId index)
{
  g_return_val_if_fail (self != NULL, NULL);

  const HlLoop *loop = &self->loops->loops[index];
  const HlPrediction *prediction = hl_loop_report_get_prediction (self, index);
  const char *about_prediction =
      _ ("What llvm-mca expects if all data is in the nearest cache, and every instruction of the "
         "loop runs once in each iteration. It is no measurement.");
  GArray *facts = g_array_new (FALSE, FALSE, sizeof (HlLoopFact));

  g_array_set_clear_func (facts, clear_fact);
  add (facts, _ ("Code"), _ ("The size of the loop, with the loops inside it"),
       present_code (self, loop));
  add (facts, _ ("Mix"),
       _ ("What its instructions do. A vector instruction works on several values at once."),
       hl_loop_present_mix (loop));
  add (facts, _ ("Iterations"),
       _ ("How often the machine code went round. If it is vectorised or unrolled, one round does "
          "several of the source’s."),
       present_counts (loop));
  add (facts, _ ("Compiler"),
       _ ("What the compiler says that it did with the loop, or why it did not"),
       present_remarks (self, loop));
  if (prediction)
    {
      add (facts, _ ("Predicted"), about_prediction, hl_prediction_present (prediction));
      add (facts, _ ("Units"),
           _ ("The share of the predicted cycles for which each execution unit of the processor is "
              "busy"),
           hl_prediction_present_units (prediction));
    }
  else if (!self->predictions && loop->is_innermost)
    add (facts, _ ("Predicted"), about_prediction,
         g_strdup (_ ("Install llvm-mca to see cycles per iteration.")));
  return facts;
}
