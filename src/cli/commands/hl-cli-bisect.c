/* The command "bisect": finds the commit that made a program slower. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "cli/hl-cli-proving.h"
#include "run/bisect/hl-bisect.h"

static const char *
name_verdict (HlStepVerdict verdict)
{
  static const char *const names[] = {
    [HL_STEP_GOOD] = NC_ ("a commit", "good"),
    [HL_STEP_BAD] = NC_ ("a commit", "bad"),
    [HL_STEP_UNDECIDED] = NC_ ("a commit", "undecided"),
    [HL_STEP_SKIPPED] = NC_ ("a commit", "skipped"),
  };

  return g_dpgettext2 (NULL, "a commit", names[verdict]);
}

static void
tell_step (const HlBisectStep *step, gpointer data)
{
  /* Translators: a commit's hash, a word such as "good", and a summary such as "38% slower" */
  hl_cli_tell (_ ("%s is %s: %s"), step->commit->name, name_verdict (step->verdict), step->summary);
}

static void
write_heading (const HlBisection *bisection, HlOutputFormat format)
{
  g_autoptr (HlTableWriter) writer = hl_table_writer_new (format, HL_UNIT_COUNT, 0);
  g_autofree char *summary = hl_bisection_summarise (bisection);
  g_autofree char *explanation = hl_bisection_explain (bisection);
  const HlCommit *new = bisection->commits[HL_AFTER];

  hl_table_writer_say_headline (writer, summary);
  if (*explanation)
    hl_table_writer_say (writer, "%s", explanation);
  hl_table_writer_say (writer, "%s", "");
  /* Translators: the heading over a comparison of two commits, the newer one first */
  hl_table_writer_say (writer, _ ("%s against %s:"), new->name,
                       bisection->commits[HL_BEFORE]->name);
}

static void
write_facts (HlTableWriter *writer, const HlBisection *bisection)
{
  gboolean is_found = bisection->outcome == HL_BISECT_FOUND;
  const HlCommit *last = bisection->left[HL_AFTER];
  g_autofree char *summary = hl_bisection_summarise (bisection);
  g_autofree char *grounds = hl_bisection_explain (bisection);
  g_autofree char *explanation = g_strstrip (g_strjoin (" ", summary, grounds, NULL));

  hl_table_writer_add_text_fact (writer, "commit", is_found ? last->hash : NULL);
  hl_table_writer_add_text_fact (writer, "subject", is_found ? last->subject : NULL);
  hl_table_writer_add_text_fact (writer, "outcome",
                                 hl_bisect_outcome_to_string (bisection->outcome));
  hl_table_writer_add_text_fact (writer, "explanation", explanation);
  hl_table_writer_add_list_fact (
      writer, "range", (const char *[]){ bisection->left[HL_BEFORE]->hash, last->hash, NULL });
  hl_table_writer_add_list_fact (writer, "revisions",
                                 (const char *[]){ bisection->commits[HL_BEFORE]->hash,
                                                   bisection->commits[HL_AFTER]->hash, NULL });
  hl_table_writer_add_text_fact (writer, "merge", bisection->merge ? bisection->merge->hash : NULL);
  hl_table_writer_add_fact (writer, "share", HL_CELL_REAL, (HlCell){ .real = bisection->share });
}

static void
write_steps (HlTableWriter *writer, const GPtrArray *steps)
{
  static const HlColumn columns[] = {
    { .key = "commit" },
    { .key = "verdict" },
    { .key = "subject" },
    { .key = "summary" },
  };
  static const HlColumn columns_for_people[] = {
    { .key = "commit", .title = N_ ("Commit"), .is_code = TRUE },
    { .key = "verdict", .title = N_ ("Verdict") },
    { .key = "subject", .title = N_ ("Subject") },
    { .key = "summary", .title = N_ ("Change") },
  };
  gboolean is_json = hl_table_writer_get_format (writer) == HL_OUTPUT_JSON;

  hl_table_writer_begin (writer, "steps", is_json ? columns : columns_for_people,
                         G_N_ELEMENTS (columns), FALSE);
  for (guint i = 0; i < steps->len; i++)
    {
      const HlBisectStep *step = steps->pdata[i];
      const HlCell cells[] = {
        { .text = is_json ? step->commit->hash : step->commit->name },
        { .text =
              is_json ? hl_step_verdict_to_string (step->verdict) : name_verdict (step->verdict) },
        { .text = step->commit->subject },
        { .text = step->summary },
      };

      hl_table_writer_add_row (writer, cells);
    }
  hl_table_writer_end (writer);
}

static void
write_bisection (const HlCliProving *proving, const HlBisection *bisection)
{
  g_autoptr (HlTableWriter) writer = NULL;
  g_autoptr (HlReport) report = NULL;

  write_heading (bisection, proving->format);
  report = hl_cli_write_proof (proving, bisection->proof, &writer);
  if (!proving->is_in_place && report->judgement.change.doubt >= HL_DOUBT_NO_SEAL)
    hl_table_writer_say (writer, _ ("With --in-place, both versions run unsealed."));
  write_facts (writer, bisection);
  /* Whoever reads text has seen the steps go by. */
  if (proving->format != HL_OUTPUT_TEXT)
    write_steps (writer, bisection->steps);
}

static HlExitStatus
bisect (const HlCliProving *proving)
{
  HlBisectRequest request = { .proof = proving->request, .on_step = tell_step };
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  g_autoptr (HlBisection) bisection = hl_bisect (&request, &proving->controls, result);
  HlExitStatus status;

  hl_cli_tell_result (result);
  if (!bisection)
    return result->has_wrong_field ? HL_EXIT_USAGE : HL_EXIT_FAILURE;
  write_bisection (proving, bisection);
  status = hl_cli_gate_apply (&proving->gate, bisection->overall);
  if (status != HL_EXIT_SUCCESS || bisection->outcome == HL_BISECT_FOUND
      || bisection->outcome == HL_BISECT_NOT_SLOWER)
    return status;
  return HL_EXIT_UNDECIDED;
}

HlExitStatus
hl_cli_bisect (char **arguments)
{
  g_auto (HlCliProving) proving = { 0 };
  g_autofree GOptionEntry *entries = hl_cli_proving_list_options (&proving, NULL);
  g_auto (GStrv) revisions = NULL;
  g_autoptr (HlRunConfig) config = hl_cli_parse_run_with_operands (
      arguments, _ ("Finds the commit between two git revisions that made a program slower."),
      entries, _ ("GOOD BAD -- COMMAND…"), 2, &revisions);
  HlExitStatus status;

  if (!config)
    return HL_EXIT_USAGE;
  status = hl_cli_proving_start (&proving, config);
  if (status != HL_EXIT_SUCCESS)
    return status;
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    proving.request.sides[side] = (HlProofSide){ .revision = revisions[side], .config = config };
  proving.request.profiling = HL_PROFILING_FUNCTIONS;
  return bisect (&proving);
}
