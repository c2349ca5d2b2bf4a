/* Turns options into the request of a proof, and a proof into its report. */

#include "cli/hl-cli-proving.h"

#include <glib-unix.h>
#include <glib/gi18n.h>
#include <signal.h>

#include "cli/hl-cli-options.h"
#include "formats/io/hl-scan.h"
#include "run/project/hl-user-settings.h"

#define NANOSECOND_DIGITS 9
#define MAX_TIME_NS ((gint64) 1000000 * 1000000000)

GOptionEntry *
hl_cli_proving_list_options (HlCliProving *self, const GOptionEntry *others)
{
  const GOptionEntry entries[] = {
    {
        .long_name = "in-place",
        .arg = G_OPTION_ARG_NONE,
        .arg_data = &self->is_in_place,
        .description = N_ ("Do not seal: both versions reach the network, and files elsewhere"),
    },
    {
        .long_name = "time",
        .arg = G_OPTION_ARG_STRING,
        .arg_data = &self->time_text,
        .description = N_ ("Give up an unsure verdict after this long; 10 to 30 by default"),
        .arg_description = N_ ("SECONDS"),
    },
    {
        .long_name = "format",
        .arg = G_OPTION_ARG_STRING,
        .arg_data = &self->format_text,
        .description = N_ ("How to write the result"),
        .arg_description = "text|json|markdown",
    },
  };
  g_autoptr (GArray) all = g_array_new (TRUE, FALSE, sizeof (GOptionEntry));

  for (; others && others->long_name; others++)
    g_array_append_vals (all, others, 1);
  g_array_append_vals (all, entries, G_N_ELEMENTS (entries));
  return hl_cli_gate_list_options (&self->gate, (const GOptionEntry *) all->data);
}

static gboolean
on_signal (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_CONTINUE;
}

static gpointer
dispatch_signals (gpointer context)
{
  for (;;)
    g_main_context_iteration (context, TRUE);
  return NULL;
}

/* The main thread waits for commands, so another takes the signals until the process ends. */
static void
cancel_on_signals (GCancellable *cancellable)
{
  static const int numbers[] = { SIGINT, SIGTERM };
  GMainContext *context = g_main_context_new ();

  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    {
      g_autoptr (GSource) source = g_unix_signal_source_new (numbers[i]);

      g_source_set_callback (source, on_signal, cancellable, NULL);
      g_source_attach (source, context);
    }
  g_thread_unref (g_thread_new ("hl-signals", dispatch_signals, context));
}

/* `text` may be NULL. */
static gboolean
parse_time (const char *text, gint64 *time_ns)
{
  return !text
         || (hl_scan_fixed (&text, NANOSECOND_DIGITS, time_ns) && *time_ns > 0
             && *time_ns <= MAX_TIME_NS && (!*text || g_str_equal (text, "s")));
}

void
hl_cli_tell_result (const HlRunResult *result)
{
  const HlRunProblem *failure = result->failure;

  for (guint i = 0; i < result->problems->len; i++)
    hl_cli_tell ("%s", ((const HlRunProblem *) result->problems->pdata[i])->text);
  if (failure && failure->remedy)
    hl_cli_tell ("%s. %s", failure->text, failure->remedy);
  else if (failure)
    hl_cli_tell ("%s", failure->text);
}

HlExitStatus
hl_cli_proving_start (HlCliProving *self, const HlRunConfig *config)
{
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  /* A host checks the configuration and saves the input by itself. */
  gboolean is_remote = hl_run_config_is_remote (config);
  g_autoptr (HlRunSetup) setup = is_remote ? NULL : hl_run_setup_new (config, result);
  g_autoptr (GError) error = NULL;
  HlTurnLimits *limits = &self->request.limits;

  if (!hl_cli_gate_parse (&self->gate, &error)
      || (self->format_text
          && !hl_cli_parse_verdict_format (self->format_text, &self->format, &error)))
    return hl_cli_complain (HL_EXIT_USAGE, "%s", error->message);
  if (!parse_time (self->time_text, &limits->time_ns))
    return hl_cli_complain (HL_EXIT_USAGE, _ ("“%s” is not a number of seconds above 0"),
                            self->time_text);
  if (hl_run_config_is_for_server (config) || *config->start_paused || *config->stop_after)
    return hl_cli_complain (HL_EXIT_USAGE,
                            _ ("A proof times whole executions, so it takes none of --attach, "
                               "--load, --paused and --stop-after"));

  self->controls.terminal_fd = HL_HOST_OWN_STREAMS;
  self->scratch = setup ? hl_scratch_new (setup, TRUE, &self->controls, result) : NULL;
  if (!self->scratch && !is_remote)
    {
      hl_cli_tell_result (result);
      return result->has_wrong_field ? HL_EXIT_USAGE : HL_EXIT_FAILURE;
    }
  self->controls.cancellable = g_cancellable_new ();
  cancel_on_signals (self->controls.cancellable);
  self->request.input = is_remote ? NULL : self->scratch->input;
  self->request.is_in_place = self->is_in_place;
  limits->least_effect = self->gate.least_effect;
  limits->has_limit = self->gate.limit_text != NULL;
  limits->limit = self->gate.limit;
  return HL_EXIT_SUCCESS;
}

void
hl_cli_proving_clear (HlCliProving *self)
{
  hl_cli_gate_clear (&self->gate);
  g_clear_pointer (&self->format_text, g_free);
  g_clear_pointer (&self->time_text, g_free);
  g_clear_pointer (&self->scratch, hl_scratch_free);
}

/* Returns NULL if the proof has no profiles, or they measure different things. */
static HlComparison *
compare_profiles (const HlProof *proof, double least_effect)
{
  g_autofree char *folder = hl_run_config_dup_folder (proof->facts[HL_AFTER]->config);
  g_autoptr (HlContext) context = hl_user_settings_load_context (folder, NULL);
  GPtrArray before = { .pdata = (gpointer *) &proof->profiles[HL_BEFORE], .len = 1 };
  GPtrArray after = { .pdata = (gpointer *) &proof->profiles[HL_AFTER], .len = 1 };

  if (!proof->profiles[HL_AFTER])
    return NULL;
  return hl_comparison_new (&before, &after, NULL, least_effect, context, NULL);
}

static void
write_resources (HlTableWriter *writer, const HlRunFacts *after)
{
  HlChange processor = hl_judge_turns_by_processor (after);
  HlChange memory = hl_judge_turns_by_memory (after);

  hl_table_writer_add_fact (writer, "processor_before", HL_CELL_REAL,
                            (HlCell){ .real = round (processor.before) });
  hl_table_writer_add_fact (writer, "processor_after", HL_CELL_REAL,
                            (HlCell){ .real = round (processor.after) });
  hl_table_writer_add_fact (writer, "peak_before", HL_CELL_REAL,
                            (HlCell){ .real = round (memory.before) });
  hl_table_writer_add_fact (writer, "peak_after", HL_CELL_REAL,
                            (HlCell){ .real = round (memory.after) });
}

HlReport *
hl_cli_write_proof (const HlCliProving *self, const HlProof *proof, HlTableWriter **writer)
{
  g_autoptr (HlComparison) comparison = compare_profiles (proof, self->gate.least_effect);
  HlReport *report = hl_report_new_for_proof (proof, comparison, self->gate.least_effect);
  const HlRunFacts *after = proof->facts[HL_AFTER];

  *writer = hl_table_writer_new (
      self->format, comparison ? comparison->graphs[HL_AFTER]->unit : HL_UNIT_NANOSECONDS, 0);
  hl_cli_write_verdict (*writer, report, comparison);
  hl_table_writer_add_fact (*writer, "sealed", HL_CELL_BOOLEAN,
                            (HlCell){ .number = proof->is_sealed });
  hl_table_writer_add_fact (*writer, "executions", HL_CELL_NUMBER,
                            (HlCell){ .number = proof->n_executions });
  hl_table_writer_add_list_fact (*writer, "changed_files", (const char *const *) after->changed);
  write_resources (*writer, after);
  return report;
}
