/* Records with Valgrind's Callgrind, through the helper hotline-callgrind. It follows every
 * process of the command, and the costs of a rank's processes are summed. */

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "run/record/hl-recorder-support.h"

/* A process's last dump is "dump.RANK.PID", and its earlier dumps add more parts to that name. RANK
 * is the pid of the rank's first process, padded with zeros. */
#define DUMP_NAME "dump"

static const HlPreset presets[] = {
  { .name = "instructions", .title = N_ ("Instructions") },
  { .name = "cache", .title = N_ ("Simulated Caches and Branches") },
  { 0 },
};

static gboolean
probe (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable)
{
  return hl_recorder_require ("valgrind", "valgrind", result);
}

/* The timer signal of a program that is built with -pg would kill Valgrind. */
static gboolean
check_program (const char *name, HlProgramTraits traits, HlRunResult *result)
{
  if (traits & HL_PROGRAM_INSTRUMENTED)
    return hl_run_result_fail (result, _ ("Record with gprof, or rebuild it without -pg."),
                               _ ("%s was built with -pg, which Callgrind cannot record"), name);
  return TRUE;
}

static gboolean
make_plan (HlRunPlan *plan, HlRunResult *result)
{
  g_autofree char *prefix = g_build_filename (plan->scratch, DUMP_NAME, NULL);

  if (!hl_recorder_add_helper (plan, "hotline-callgrind", result))
    return FALSE;
  g_strv_builder_add_many (plan->argv, prefix, "--quiet", "--vgdb=no", "--trace-children=yes",
                           "--dump-instr=yes", NULL);
  if (g_str_equal (plan->config->preset, "cache"))
    g_strv_builder_add_many (plan->argv, "--cache-sim=yes", "--branch-sim=yes", NULL);
  if (*plan->config->start_paused)
    g_strv_builder_add (plan->argv, "--instr-atstart=no");
  g_strv_builder_addv (plan->argv, (const char **) plan->command);

  hl_recorder_preload_own (plan);
  return TRUE;
}

static gboolean
append_file (GOutputStream *output, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) input = g_file_read (file, cancellable, error);

  if (!input)
    return FALSE;
  return g_output_stream_splice (output, G_INPUT_STREAM (input), G_OUTPUT_STREAM_SPLICE_NONE,
                                 cancellable, error)
         >= 0;
}

/* Joins the dumps of a rank into one file of several parts. The reader takes the command from the
 * last part, which is therefore the end of the rank's first process. */
static gboolean
join_dumps (const HlRunPlan *plan, const char *rank, GCancellable *cancellable, GError **error)
{
  g_autofree char *prefix = g_strconcat (DUMP_NAME ".", rank, ".", NULL);
  g_autoptr (GPtrArray) dumps = hl_run_plan_list_files (plan, prefix);
  const char *pid = rank + strspn (rank, "0");
  g_autofree char *last = g_strconcat (plan->scratch, "/", prefix, pid, NULL);
  g_autofree char *path = g_strconcat (plan->output, ".", pid, NULL);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileOutputStream) output = NULL;
  guint index;

  if (dumps->len == 1 && g_rename (dumps->pdata[0], path) == 0)
    return TRUE;
  if (g_ptr_array_find_with_equal_func (dumps, last, g_str_equal, &index))
    g_ptr_array_add (dumps, g_ptr_array_steal_index (dumps, index));
  output = g_file_create (file, G_FILE_CREATE_NONE, cancellable, error);
  if (!output)
    return FALSE;
  for (guint i = 0; i < dumps->len; i++)
    if (!append_file (G_OUTPUT_STREAM (output), dumps->pdata[i], cancellable, error))
      return FALSE;
  return g_output_stream_close (G_OUTPUT_STREAM (output), cancellable, error);
}

static gboolean
collect (const HlRunPlan *plan, HlRunResult *result, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) dumps = hl_run_plan_list_files (plan, DUMP_NAME ".");
  g_autoptr (GHashTable) ranks = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GList) names = NULL;
  g_autoptr (GError) error = NULL;
  guint n_unfinished = 0;

  for (guint i = 0; i < dumps->len; i++)
    {
      const char *rank = strrchr (dumps->pdata[i], '/') + strlen ("/" DUMP_NAME ".");
      GStatBuf info;

      /* A program makes its file when it starts, and fills it when it ends. */
      if (g_stat (dumps->pdata[i], &info) == 0 && info.st_size == 0)
        n_unfinished++;
      g_hash_table_add (ranks, g_strndup (rank, strcspn (rank, ".")));
    }
  if (n_unfinished > 0 && n_unfinished < dumps->len)
    hl_run_result_warn (
        result, _ ("Callgrind writes a process’s costs when it ends, unless SIGKILL ends it."),
        ngettext ("The profile lacks the costs of %u process that was killed or still runs",
                  "The profile lacks the costs of %u processes that were killed or still run",
                  n_unfinished),
        n_unfinished);

  names = g_hash_table_get_keys (ranks);
  for (const GList *name = names; name; name = name->next)
    if (!join_dumps (plan, name->data, cancellable, &error))
      return hl_run_result_fail (result, error->message,
                                 _ ("What was recorded cannot be converted"));
  return TRUE;
}

const HlRecorder hl_callgrind_recorder = {
  .name = "callgrind",
  .title = "Callgrind",
  .summary = N_ ("Counts instructions exactly, in any program, but runs many times slower"),
  .traits = HL_RECORDER_COUNTS | HL_RECORDER_CAN_START_PAUSED,
  /* Valgrind before 3.20 gives up on the DWARF 5 that Clang writes by default. */
  .compile_flags = "-g -gdwarf-4",
  .presets = presets,
  .probe = probe,
  .check_program = check_program,
  .plan = make_plan,
  .collect = collect,
};
