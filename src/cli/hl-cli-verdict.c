/* JSON gets the report's facts, and people its sentences. Nothing is judged here. */

#include "cli/hl-cli-verdict.h"

#include <glib/gi18n.h>
#include <stdio.h>

#include "formats/io/hl-scan.h"
#include "present/hl-change-words.h"
#include "present/hl-figure-words.h"
#include "present/hl-present.h"

#define MAX_ROWS_FOR_PEOPLE 15
#define LEAST_SHARE_FOR_PEOPLE 0.002

static void
say_if_any (HlTableWriter *writer, const char *text)
{
  if (*text)
    hl_table_writer_say (writer, "%s", text);
}

static void
say_remarks (HlTableWriter *writer, const HlReport *report)
{
  const HlIgnoreRule *rule = &report->check.ignore_rule;
  g_autofree char *option = rule->key ? hl_ignore_rule_dup_option (rule) : NULL;

  say_if_any (writer, report->remarks);
  if (option)
    /* Translators: an option, with its value */
    hl_table_writer_say (writer, _ ("If that varies by right, record both with %s"), option);
}

static void
say_report (HlTableWriter *writer, const HlReport *report)
{
  if (hl_table_writer_get_format (writer) != HL_OUTPUT_MARKDOWN)
    {
      say_if_any (writer, report->result);
      say_remarks (writer, report);
      say_if_any (writer, report->verdict);
    }
  else if (report->tone == HL_REPORT_WRONG)
    {
      /* Many read only the first line, which must not praise a version that is wrong. */
      hl_table_writer_say_headline (writer, report->result);
      say_remarks (writer, report);
      say_if_any (writer, report->verdict);
    }
  else
    {
      hl_table_writer_say_headline (writer, report->verdict);
      say_if_any (writer, report->result);
      say_remarks (writer, report);
    }
  say_if_any (writer, report->basis);
  say_if_any (writer, report->changed);
  say_if_any (writer, report->functions);
}

static void
write_check_facts (HlTableWriter *writer, const HlCheck *check)
{
  gint64 matches =
      check->verdict == HL_RESULT_UNCHECKED ? HL_UNKNOWN : check->verdict == HL_RESULT_SAME;

  hl_table_writer_add_fact (writer, "output_matches", HL_CELL_BOOLEAN,
                            (HlCell){ .number = matches });
  hl_table_writer_add_text_fact (writer, "output_difference", check->detail);
  hl_table_writer_add_text_fact (writer, "result", check->summary);
  hl_table_writer_add_text_fact (writer, "compared", check->compared);
}

static void
write_run_facts (HlTableWriter *writer, const HlReport *report, const HlComparison *comparison)
{
  const HlChange *run = &report->judgement.change;
  const HlCallGraph *graph = comparison ? comparison->graphs[HL_AFTER] : NULL;
  HlUnit unit = graph ? graph->unit : HL_UNIT_NANOSECONDS;
  gboolean has_figures = run->doubt < HL_DOUBT_NO_SEAL;

  hl_table_writer_add_text_fact (writer, "verdict", hl_verdict_to_string (run->verdict));
  hl_table_writer_add_text_fact (writer, "reason", hl_doubt_to_string (run->doubt));
  hl_table_writer_add_text_fact (writer, "summary", report->verdict);
  hl_table_writer_add_text_fact (writer, "basis", report->basis);
  hl_table_writer_add_text_fact (writer, "metric",
                                 graph ? graph->profile->metrics[graph->metric].name : NULL);
  hl_table_writer_add_text_fact (writer, "unit", hl_unit_to_string (unit));
  hl_table_writer_add_text_fact (writer, "judged_by",
                                 !comparison || comparison->is_elapsed ? "elapsed" : "metric");
  hl_table_writer_add_fact (writer, "before", HL_CELL_COST,
                            (HlCell){ .number = has_figures ? llround (run->before) : HL_UNKNOWN });
  hl_table_writer_add_fact (writer, "after", HL_CELL_COST,
                            (HlCell){ .number = has_figures ? llround (run->after) : HL_UNKNOWN });
  hl_table_writer_add_fact (writer, "change_low", HL_CELL_REAL,
                            (HlCell){ .real = run->low / run->before });
  hl_table_writer_add_fact (writer, "change_high", HL_CELL_REAL,
                            (HlCell){ .real = run->high / run->before });
}

static void
write_function (HlTableWriter *writer, const HlComparison *comparison, const HlFunctionChange *row)
{
  const HlChange *change = &row->change;
  const HlChange *total = &row->total;
  HlUnit unit = comparison->graphs[HL_AFTER]->unit;
  gboolean is_judged = hl_function_change_has_total_verdict (row);
  g_autofree char *before = hl_present_mean (change->before, unit, FALSE);
  g_autofree char *after = hl_present_mean (change->after, unit, FALSE);
  g_autofree char *difference = hl_present_difference (hl_change_get_difference (change), unit);
  g_autofree char *summary = hl_change_summarise (change, comparison->counted);
  g_autofree char *total_difference = hl_comparison_present_total_change (comparison, row);
  g_autofree char *total_summary =
      is_judged ? hl_change_summarise (total, comparison->counted) : NULL;
  const HlCell cells[] = {
    { .text = hl_comparison_get_function (comparison, row)->name },
    { .text = before, .real = round (change->before) },
    { .text = after, .real = round (change->after) },
    { .text = difference, .real = round (change->after) - round (change->before) },
    { .text = hl_verdict_to_string (change->verdict) },
    { .text = summary },
    { .real = round (total->before) },
    { .real = round (total->after) },
    { .text = total_difference, .real = round (total->after) - round (total->before) },
    { .text = is_judged ? hl_verdict_to_string (total->verdict) : NULL },
    { .text = total_summary },
    { .number = row->is_total_estimated },
  };

  hl_table_writer_add_row (writer, cells);
}

/* People are spared the rows of a stray sample or two. */
static GPtrArray *
choose_rows (const HlTableWriter *writer, const HlComparison *comparison)
{
  gboolean is_for_people = hl_output_is_for_people (hl_table_writer_get_format (writer));
  GPtrArray *rows = g_ptr_array_new ();

  for (guint i = 0; comparison && i < comparison->n_rows; i++)
    {
      HlFunctionChange *row = &comparison->rows[i];
      double whole =
          (double) MAX (comparison->graphs[HL_BEFORE]->total, comparison->graphs[HL_AFTER]->total);
      double cost = fmax (fmax (row->change.before, row->change.after),
                          fmax (row->total.before, row->total.after));

      if (!is_for_people
          || (rows->len < MAX_ROWS_FOR_PEOPLE && fabs (cost) >= LEAST_SHARE_FOR_PEOPLE * whole))
        g_ptr_array_add (rows, row);
    }
  return rows;
}

static void
write_functions (HlTableWriter *writer, const HlComparison *comparison)
{
  static const HlColumn columns[] = {
    { .key = "name", .title = N_ ("Function"), .is_code = TRUE },
    { .key = "before", .title = N_ ("Self Before"), .kind = HL_CELL_REAL },
    { .key = "after", .title = N_ ("Self After"), .kind = HL_CELL_REAL },
    { .key = "change", .title = N_ ("Self Change"), .kind = HL_CELL_REAL },
    { .key = "verdict" },
    { .key = "summary", .title = N_ ("Self Verdict") },
    { .key = "total_before", .kind = HL_CELL_REAL },
    { .key = "total_after", .kind = HL_CELL_REAL },
    { .key = "total_change", .title = N_ ("Total Change"), .kind = HL_CELL_REAL },
    { .key = "total_verdict" },
    { .key = "total_summary", .title = N_ ("Total Verdict") },
    { .key = "total_estimated", .kind = HL_CELL_BOOLEAN },
  };
  g_autoptr (GPtrArray) rows = choose_rows (writer, comparison);

  if (rows->len > 0)
    {
      g_autofree char *heading = hl_present_function_costs (comparison->graphs[HL_AFTER]);

      hl_table_writer_say (writer, "%s", "");
      hl_table_writer_say (writer, "%s", heading);
    }
  hl_table_writer_begin (writer, "functions", columns, G_N_ELEMENTS (columns), FALSE);
  for (guint i = 0; i < rows->len; i++)
    write_function (writer, comparison, rows->pdata[i]);
  hl_table_writer_end (writer);
}

void
hl_cli_write_verdict (HlTableWriter *writer, const HlReport *report, const HlComparison *comparison)
{
  g_return_if_fail (writer != NULL && report != NULL);

  write_check_facts (writer, &report->check);
  write_run_facts (writer, report, comparison);
  say_report (writer, report);
  write_functions (writer, comparison);
}

GOptionEntry *
hl_cli_gate_list_options (HlCliGate *self, const GOptionEntry *others)
{
  const GOptionEntry entries[] = {
    {
        .long_name = "fail-above",
        .arg = G_OPTION_ARG_STRING,
        .arg_data = &self->limit_text,
        .description = N_ ("Fail on a greater slowdown, or on a changed result"),
        .arg_description = N_ ("PERCENT"),
    },
    {
        .long_name = "least-effect",
        .arg = G_OPTION_ARG_STRING,
        .arg_data = &self->least_text,
        .description = N_ ("A smaller change is no change; 1 by default"),
        .arg_description = N_ ("PERCENT"),
    },
  };
  GArray *all = g_array_new (TRUE, FALSE, sizeof (GOptionEntry));

  for (; others && others->long_name; others++)
    g_array_append_vals (all, others, 1);
  g_array_append_vals (all, entries, G_N_ELEMENTS (entries));
  return (GOptionEntry *) g_array_free (all, FALSE);
}

/* `text` may be NULL, which leaves `share` as it is. */
static gboolean
parse_percentage (const char *text, double *share)
{
  gint64 millionths;

  if (!text)
    return TRUE;
  if (!hl_scan_fixed (&text, 4, &millionths) || (*text && !g_str_equal (text, "%")))
    return FALSE;
  *share = millionths / 1e6;
  return TRUE;
}

gboolean
hl_cli_gate_parse (HlCliGate *self, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  self->least_effect = HL_LEAST_EFFECT;
  if (!parse_percentage (self->limit_text, &self->limit)
      || !parse_percentage (self->least_text, &self->least_effect))
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           _ ("A percentage is a number such as 5 or 2.5"));
      return FALSE;
    }
  /* A change above the limit must not pass for no change. */
  if (self->limit_text && !self->least_text)
    self->least_effect = MIN (self->least_effect, self->limit);
  return TRUE;
}

HlExitStatus
hl_cli_gate_apply (const HlCliGate *self, const HlReport *report)
{
  const char *reason;

  g_return_val_if_fail (self != NULL && report != NULL, HL_EXIT_FAILURE);

  if (!self->limit_text)
    return HL_EXIT_SUCCESS;
  /* The gate's message on standard error comes after the whole result. */
  fflush (stdout);
  switch (hl_report_apply_gate (report, self->limit, &reason))
    {
    case HL_GATE_FAILED:
      return hl_cli_complain (HL_EXIT_FAILURE, _ ("Failed: %s"), reason);
    case HL_GATE_UNDECIDED:
      return hl_cli_complain (HL_EXIT_UNDECIDED, _ ("Undecided: %s"), reason);
    default:
      return HL_EXIT_SUCCESS;
    }
}

void
hl_cli_gate_clear (HlCliGate *self)
{
  g_clear_pointer (&self->limit_text, g_free);
  g_clear_pointer (&self->least_text, g_free);
}
