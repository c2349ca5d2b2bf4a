/* The command "diff": compares two profiles or sets of repeats, and can serve as a gate in CI. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "base/hl-path.h"
#include "cli/hl-cli-verdict.h"
#include "model/record/hl-record.h"
#include "run/project/hl-user-settings.h"
#include "run/prove/hl-report.h"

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

HlExitStatus
hl_cli_diff (char **arguments)
{
  g_autoptr (HlContext) context = hl_user_settings_load_context (NULL, NULL);
  g_auto (HlCliGate) gate = { 0 };
  g_autofree GOptionEntry *entries = hl_cli_gate_list_options (&gate, NULL);
  g_auto (HlCliOptions) options = { .allows_markdown = TRUE };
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
  if (!hl_cli_gate_parse (&gate, &error))
    return hl_cli_complain (HL_EXIT_USAGE, "%s", error->message);
  if (!load_side (&before, &options, options.operands[0], &error)
      || !load_side (&after, &options, options.operands[1], &error))
    return hl_cli_complain (HL_EXIT_FAILURE, "%s", error ? error->message : "");
  if (!check_transforms (options.query, &before, &after))
    return HL_EXIT_FAILURE;
  comparison = hl_comparison_new (before.profiles, after.profiles, options.query, gate.least_effect,
                                  context, &error);
  if (!comparison)
    return hl_cli_complain (HL_EXIT_FAILURE, "%s", error ? error->message : "");

  report = make_report (&before, &after, comparison);
  writer = hl_table_writer_new (options.format, comparison->graphs[HL_AFTER]->unit, 0);
  hl_cli_write_verdict (writer, report, comparison);
  g_clear_pointer (&writer, hl_table_writer_free);
  return hl_cli_gate_apply (&gate, report);
}
