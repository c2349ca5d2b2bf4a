/* The command "diff": compares two profiles or sets of repeats, and can serve as a gate in CI. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>
#include <stdio.h>

#include "base/hl-path.h"
#include "formats/io/hl-scan.h"
#include "model/record/hl-record.h"
#include "present/hl-change-words.h"
#include "present/hl-present.h"
#include "run/project/hl-user-settings.h"
#include "run/prove/hl-report.h"

#define MAX_TEXT_ROWS 15

/* The runs before, or those after. */
typedef struct
{
  GPtrArray *paths;
  GPtrArray *profiles;
} Side;

static void
side_clear (Side *side)
{
  g_clear_pointer (&side->paths, g_ptr_array_unref);
  g_clear_pointer (&side->profiles, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Side, side_clear)

static void
list_repeats (GDir *dir, const char *folder, GPtrArray *paths)
{
  const char *name;

  while ((name = g_dir_read_name (dir)))
    if (name[0] != '.' && !g_str_has_suffix (name, ".result"))
      g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
}

static gboolean
load_side (Side *side, const HlCliOptions *options, const char *operand, GError **error)
{
  g_autoptr (GDir) dir = g_dir_open (operand, 0, NULL);

  side->paths = g_ptr_array_new_with_free_func (g_free);
  side->profiles = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_profile_unref);
  if (dir)
    list_repeats (dir, operand, side->paths);
  else
    g_ptr_array_add (side->paths, g_strdup (operand));
  g_ptr_array_sort (side->paths, hl_path_compare);
  if (side->paths->len == 0)
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID, _ ("The folder %s is empty"), operand);

  for (guint i = 0; i < side->paths->len; i++)
    {
      HlProfile *profile =
          hl_cli_options_load (options, (char *[]){ side->paths->pdata[i], NULL }, error);

      if (!profile)
        return FALSE;
      g_ptr_array_add (side->profiles, profile);
    }
  return side->profiles->len > 0;
}

/* A mistyped name would leave nothing to compare, and so pass any gate. */
static gboolean
check_transforms (const HlQuery *query, const Side *before, const Side *after)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new ();

  g_ptr_array_extend (all, before->profiles, NULL, NULL);
  g_ptr_array_extend (all, after->profiles, NULL, NULL);
  return hl_cli_check_transforms (query, (HlProfile *const *) all->pdata, all->len);
}

static HlReportedRun
get_reported_run (const Side *side, guint index)
{
  return (HlReportedRun){ .facts = hl_profile_get_run_facts (side->profiles->pdata[index]),
                          .path = side->paths->pdata[index] };
}

static HlReport *
make_report (const Side *before, const Side *after, const HlComparison *comparison)
{
  HlReportedRun baseline = get_reported_run (before, 0);
  g_autofree HlReportedRun *runs = g_new (HlReportedRun, after->profiles->len);

  for (guint i = 0; i < after->profiles->len; i++)
    runs[i] = get_reported_run (after, i);
  return hl_report_new (&baseline, runs, after->profiles->len, comparison);
}

static void
say_if_any (HlTableWriter *writer, const char *text)
{
  if (*text)
    hl_table_writer_say (writer, "%s", text);
}

static void
write_check (HlTableWriter *writer, const HlReport *report)
{
  const HlCheck *check = &report->check;
  gint64 matches =
      check->verdict == HL_RESULT_UNCHECKED ? HL_UNKNOWN : check->verdict == HL_RESULT_SAME;
  g_autofree char *option =
      check->ignore_rule.key ? hl_ignore_rule_dup_option (&check->ignore_rule) : NULL;

  hl_table_writer_add_fact (writer, "output_matches", HL_CELL_BOOLEAN,
                            (HlCell){ .number = matches });
  hl_table_writer_add_text_fact (writer, "output_difference", check->detail);
  hl_table_writer_add_text_fact (writer, "result", check->summary);
  hl_table_writer_add_text_fact (writer, "compared", check->compared);
  say_if_any (writer, report->result);
  say_if_any (writer, report->remarks);
  if (option)
    /* Translators: an option, with its value */
    hl_table_writer_say (writer, _ ("If that varies by right, record both with %s"), option);
}

static void
write_run (HlTableWriter *writer, const HlReport *report, const HlComparison *comparison)
{
  const HlChange *run = &report->judgement.change;
  const HlCallGraph *graph = comparison->graphs[HL_AFTER];

  hl_table_writer_add_text_fact (writer, "verdict", hl_verdict_to_string (run->verdict));
  hl_table_writer_add_text_fact (writer, "reason", hl_doubt_to_string (run->doubt));
  hl_table_writer_add_text_fact (writer, "summary", report->verdict);
  hl_table_writer_add_text_fact (writer, "metric", graph->profile->metrics[graph->metric].name);
  hl_table_writer_add_text_fact (writer, "unit", hl_unit_to_string (graph->unit));
  hl_table_writer_add_text_fact (writer, "judged_by",
                                 comparison->is_elapsed ? "elapsed" : "metric");
  hl_table_writer_add_fact (writer, "before", HL_CELL_COST,
                            (HlCell){ .number = llround (run->before) });
  hl_table_writer_add_fact (writer, "after", HL_CELL_COST,
                            (HlCell){ .number = llround (run->after) });
  hl_table_writer_add_fact (writer, "change_low", HL_CELL_REAL,
                            (HlCell){ .real = run->low / run->before });
  hl_table_writer_add_fact (writer, "change_high", HL_CELL_REAL,
                            (HlCell){ .real = run->high / run->before });
  say_if_any (writer, report->verdict);
  say_if_any (writer, report->basis);
  say_if_any (writer, report->functions);
  hl_table_writer_say (writer, "%s", "");
}

static void
write_functions (HlTableWriter *writer, const HlComparison *comparison, guint n_rows)
{
  static const HlColumn columns[] = {
    { .key = "name", .title = N_ ("Function") },
    { .key = "before", .title = N_ ("Before"), .kind = HL_CELL_REAL },
    { .key = "after", .title = N_ ("After"), .kind = HL_CELL_REAL },
    { .key = "change", .title = N_ ("Change"), .kind = HL_CELL_REAL },
    { .key = "verdict" },
    { .key = "summary", .title = N_ ("Verdict") },
  };
  HlUnit unit = comparison->graphs[HL_AFTER]->unit;

  hl_table_writer_begin (writer, "functions", columns, G_N_ELEMENTS (columns), FALSE);
  for (const HlFunctionChange *row = comparison->rows; row < comparison->rows + n_rows; row++)
    {
      const HlChange *change = &row->change;
      g_autofree char *before = hl_present_mean (change->before, unit, FALSE);
      g_autofree char *after = hl_present_mean (change->after, unit, FALSE);
      g_autofree char *difference = hl_present_difference (change->after - change->before, unit);
      g_autofree char *summary = hl_change_summarise (change, comparison->counted);
      const HlCell cells[] = {
        { .text = hl_comparison_get_function (comparison, row)->name },
        { .text = before, .real = round (change->before) },
        { .text = after, .real = round (change->after) },
        { .text = difference, .real = round (change->after) - round (change->before) },
        { .text = hl_verdict_to_string (change->verdict) },
        { .text = summary },
      };

      hl_table_writer_add_row (writer, cells);
    }
  hl_table_writer_end (writer);
}

static HlExitStatus
apply_gate (const HlReport *report, double limit)
{
  const char *reason;

  switch (hl_report_apply_gate (report, limit, &reason))
    {
    case HL_GATE_FAILED:
      return hl_cli_complain (HL_EXIT_FAILURE, _ ("Failed: %s"), reason);
    case HL_GATE_UNDECIDED:
      return hl_cli_complain (HL_EXIT_UNDECIDED, _ ("Undecided: %s"), reason);
    default:
      return HL_EXIT_SUCCESS;
    }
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

HlExitStatus
hl_cli_diff (char **arguments)
{
  g_autoptr (HlContext) context = hl_user_settings_load_context (NULL, NULL);
  g_autofree char *limit_text = NULL;
  g_autofree char *least_text = NULL;
  const GOptionEntry entries[] = {
    {
        .long_name = "fail-above",
        .arg = G_OPTION_ARG_STRING,
        .arg_data = &limit_text,
        .description = N_ ("Fail on a greater slowdown, or on a changed result"),
        .arg_description = N_ ("PERCENT"),
    },
    {
        .long_name = "least-effect",
        .arg = G_OPTION_ARG_STRING,
        .arg_data = &least_text,
        .description = N_ ("A smaller change is no change; 1 by default"),
        .arg_description = N_ ("PERCENT"),
    },
    G_OPTION_ENTRY_NULL,
  };
  double limit = 0, least_effect = HL_LEAST_EFFECT;
  g_auto (HlCliOptions) options = { 0 };
  g_auto (Side) before = { 0 };
  g_auto (Side) after = { 0 };
  g_autoptr (HlReport) report = NULL;
  g_autoptr (HlComparison) comparison = NULL;
  g_autoptr (HlTableWriter) writer = NULL;
  g_autoptr (GError) error = NULL;

  if (!hl_cli_options_parse (&options, arguments, _ ("BEFORE AFTER"),
                             _ ("Compares two profiles, or two folders of repeats."), entries,
                             &error))
    return hl_cli_complain (HL_EXIT_USAGE, "%s", error->message);
  if (g_strv_length (options.operands) != 2)
    /* Translators: a command, and its arguments */
    return hl_cli_complain (HL_EXIT_USAGE, _ ("Usage: %s [OPTION…] %s"), g_get_prgname (),
                            _ ("BEFORE AFTER"));
  if (!parse_percentage (limit_text, &limit) || !parse_percentage (least_text, &least_effect))
    return hl_cli_complain (HL_EXIT_USAGE, _ ("A percentage is a number such as 5 or 2.5"));
  if (limit_text && !least_text)
    least_effect = MIN (least_effect, limit);
  if (!load_side (&before, &options, options.operands[0], &error)
      || !load_side (&after, &options, options.operands[1], &error))
    return hl_cli_complain (HL_EXIT_FAILURE, "%s", error ? error->message : "");
  if (!check_transforms (options.query, &before, &after))
    return HL_EXIT_FAILURE;
  comparison = hl_comparison_new (before.profiles, after.profiles, options.query, least_effect,
                                  context, &error);
  if (!comparison)
    return hl_cli_complain (HL_EXIT_FAILURE, "%s", error ? error->message : "");

  report = make_report (&before, &after, comparison);
  writer = hl_table_writer_new (options.format, comparison->graphs[HL_AFTER]->unit, 0);
  write_check (writer, report);
  write_run (writer, report, comparison);
  write_functions (writer, comparison,
                   options.format == HL_OUTPUT_TEXT ? MIN (comparison->n_rows, MAX_TEXT_ROWS)
                                                    : comparison->n_rows);
  /* The gate's message on standard error comes after the whole result. */
  g_clear_pointer (&writer, hl_table_writer_free);
  fflush (stdout);
  return limit_text ? apply_gate (report, limit) : HL_EXIT_SUCCESS;
}
