/* The command "prove": times the project as it is now against an earlier version of it. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "cli/hl-cli-proving.h"

/* Git takes fewer digits than this for no revision of any but a tiny repository. */
#define SHORT_HASH_DIGITS 7

/* Returns the run that a path, a number or a name stands for, or NULL. */
static HlStoredRun *
find_run (const HlRunConfig *config, const char *name)
{
  g_autoptr (GPtrArray) runs = NULL;

  if (g_str_has_suffix (name, ".hotline") && g_file_test (name, G_FILE_TEST_IS_REGULAR))
    {
      g_autofree char *path = g_canonicalize_filename (name, NULL);

      return hl_stored_run_read (path);
    }
  runs = hl_history_list (config);
  for (guint i = 0; i < runs->len; i++)
    {
      const HlStoredRun *run = runs->pdata[i];
      g_autofree char *number = g_strdup_printf ("%u", run->number);
      g_autofree char *title = hl_stored_run_dup_title (run);

      if (g_str_equal (name, title) || g_strcmp0 (name, run->facts->id) == 0
          || (g_str_equal (name, number) && strlen (name) < SHORT_HASH_DIGITS))
        return g_ptr_array_steal_index (runs, i);
    }
  return NULL;
}

/* What was said of building and checking the baseline holds until the user says otherwise. Its
 * recorder makes the new profile, so that the two can be compared. */
static void
follow_baseline (HlRunConfig *config, const HlStoredRun *baseline)
{
  static const char *const keys[] = { "build",  "check-files",  "tolerance",
                                      "ignore", "ignore-files", "test" };
  g_autoptr (HlRunConfig) old = hl_run_facts_dup_rules (baseline->facts);

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    if (!*hl_run_config_get (config, keys[i]) && g_str_equal (old->folder, config->folder))
      hl_run_config_set (config, keys[i], hl_run_config_get (old, keys[i]));
  hl_run_config_set (config, "recorder", old->recorder);
  hl_run_config_set (config, "preset", old->preset);
}

/* Returns NULL if the text is no command. */
static HlRunConfig *
configure_old_command (const HlRunConfig *config, const char *text)
{
  g_auto (GStrv) words = hl_words_split (text);
  g_autofree char *arguments = NULL;
  HlRunConfig *old;

  if (!words || !*words)
    return NULL;
  arguments = hl_words_join ((const char *const *) words + 1);
  old = hl_run_config_copy (config);
  hl_run_config_set (old, "program", *words);
  hl_run_config_set (old, "arguments", arguments);
  return old;
}

static HlExitStatus
prove (HlCliProving *proving)
{
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  g_autoptr (HlProof) proof = hl_prove (&proving->request, &proving->controls, result);
  g_autoptr (HlTableWriter) writer = NULL;
  g_autoptr (HlReport) report = NULL;
  HlDoubt doubt;

  hl_cli_tell_result (result);
  if (!proof)
    return result->has_wrong_field ? HL_EXIT_USAGE : HL_EXIT_FAILURE;
  report = hl_cli_write_proof (proving, proof, &writer);
  doubt = report->judgement.change.doubt;
  if (proving->format == HL_OUTPUT_TEXT && !proving->is_in_place && doubt >= HL_DOUBT_NO_SEAL
      && report->tone != HL_REPORT_WRONG)
    hl_table_writer_say (writer, _ ("With --in-place, both versions run unsealed."));
  g_clear_pointer (&writer, hl_table_writer_free);
  return hl_cli_gate_apply (&proving->gate, report);
}

HlExitStatus
hl_cli_prove (char **arguments)
{
  g_autofree char *against = NULL;
  g_autofree char *old_command = NULL;
  g_autofree char *revision = NULL;
  const GOptionEntry own_entries[] = {
    {
        .long_name = "against",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &against,
        .description =
            N_ ("The old version, a git revision or a run; by default the history’s baseline"),
        .arg_description = N_ ("VERSION"),
    },
    {
        .long_name = "against-command",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &old_command,
        .description = N_ ("The command that starts the old version"),
        .arg_description = N_ ("COMMAND"),
    },
    {
        .long_name = "revision",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &revision,
        .description = N_ ("The new version; without it, the folder as it is now"),
        .arg_description = N_ ("REVISION"),
    },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (HlCliProving) proving = { 0 };
  g_autofree GOptionEntry *entries = hl_cli_proving_list_options (&proving, own_entries);
  g_autoptr (HlRunConfig) config = hl_cli_parse_run (
      arguments, _ ("Tells whether a project got faster, and kept its result."), entries);
  g_autoptr (HlRunConfig) old_config = NULL;
  g_autoptr (HlStoredRun) baseline = NULL;
  HlProofSide *sides = proving.request.sides;
  HlExitStatus status;

  if (!config)
    return HL_EXIT_USAGE;
  if (revision && !against)
    return hl_cli_complain (HL_EXIT_USAGE, _ ("--revision needs --against"));
  old_config = old_command ? configure_old_command (config, old_command) : NULL;
  if (old_command && !old_config)
    return hl_cli_complain (HL_EXIT_USAGE, _ ("Cannot split “%s” into words"), old_command);
  status = hl_cli_proving_start (&proving, config);
  if (status != HL_EXIT_SUCCESS)
    return status;

  if (!old_command && !revision)
    baseline = against ? find_run (config, against) : hl_history_find_baseline_to_prove (config);
  if (!baseline && !against && !old_command)
    return hl_cli_complain (HL_EXIT_FAILURE,
                            _ ("This command has no run to compare with. Record one before you "
                               "change the program, or name a git revision with --against."));
  if (baseline)
    follow_baseline (config, baseline);
  sides[HL_BEFORE] =
      baseline ? (HlProofSide){ .run = baseline }
               : (HlProofSide){ .revision = against, .config = old_config ? old_config : config };
  sides[HL_AFTER] = (HlProofSide){ .revision = revision, .config = config };
  proving.request.profiling = HL_PROFILING_FUNCTIONS;
  return prove (&proving);
}
