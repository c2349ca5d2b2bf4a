/* Records Java with the JDK's own Flight Recorder. helpers/hl-preload-jfr.c switches that on in
 * each JVM of the command, and says which files they leave. */

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "formats/hl-loader.h"
#include "run/record/hl-java-command.h"
#include "run/record/hl-recorder-support.h"

static gboolean
probe (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable)
{
  g_autofree char *program = hl_run_config_dup_program (config);

  return hl_program_find_script_language (program) != HL_LANGUAGE_JAVA
         || hl_recorder_require ("java", "default-jdk", result);
}

static gboolean
make_plan (HlRunPlan *plan, HlRunResult *result)
{
  g_autofree char *library = hl_recorder_find_helper ("libhotline-jfr.so", result);
  g_autofree char *settings = library ? hl_recorder_find_helper ("hotline.jfc", result) : NULL;

  if (!settings)
    return FALSE;
  if (!hl_recorder_preload (plan, (const char *[]){ library, NULL }))
    return hl_run_result_fail (
        result, _ ("Choose “java” itself, or a script that starts it."),
        _ ("The program cannot load the library that starts Flight Recorder"));
  hl_run_plan_set_variable (plan, "HOTLINE_JFR", plan->scratch);
  hl_run_plan_set_variable (plan, "HOTLINE_JFR_SETTINGS", settings);
  g_strv_builder_addv (plan->argv, (const char **) plan->command);
  plan->source_folders = hl_java_command_list_source_folders (plan->config);
  return TRUE;
}

/* Takes a recording as one of the plan's outputs. */
static void
keep_output (const HlRunPlan *plan, const char *path, guint *n_outputs)
{
  g_autofree char *output = g_strdup_printf ("%s.%u", plan->output, ++*n_outputs);

  g_rename (path, output);
}

static gboolean
can_be_read (const char *path)
{
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);
  HlLoadOptions options = { .source_folders = (const char *[]){ NULL } };
  g_autoptr (HlProfile) profile = hl_load_file (file, &options, NULL, NULL, NULL);

  return profile != NULL;
}

/* A JVM that crashes, and an old one that halts, copies its recording into its working folder.
 * `jvm` is the name of its repository, which ends in its pid. */
static void
remove_emergency_copy (const HlRunPlan *plan, const char *jvm)
{
  const char *pid = strrchr (jvm, '_');
  g_autofree char *folder = hl_run_config_dup_folder (plan->config);
  g_autofree char *path = pid ? g_strdup_printf ("%s/hs_err_pid%s.jfr", folder, pid + 1) : NULL;

  if (path)
    g_unlink (path);
}

/* A JVM that was killed or is still running has only the chunks in a folder of its own. Returns how
 * many such there are. */
static guint
keep_unfinished (const HlRunPlan *plan, guint *n_outputs)
{
  g_autofree char *repository = g_build_filename (plan->scratch, "repository", NULL);
  g_autoptr (GDir) jvms = g_dir_open (repository, 0, NULL);
  guint n_unfinished = 0;
  const char *jvm, *name;

  while (jvms && (jvm = g_dir_read_name (jvms)))
    {
      g_autofree char *folder = g_build_filename (repository, jvm, NULL);
      g_autoptr (GDir) chunks = g_dir_open (folder, 0, NULL);
      guint n_chunks = 0;

      n_unfinished++;
      while (chunks && (name = g_dir_read_name (chunks)))
        {
          g_autofree char *path = g_build_filename (folder, name, NULL);
          g_autofree char *copy = g_build_filename (plan->scratch, "chunk", NULL);
          g_autofree char *contents = NULL;
          gsize length;

          /* Old versions keep the present chunk in a second file, which ends in ".part". */
          n_chunks += g_str_has_suffix (name, ".jfr");
          /* A JVM that is running needs its files, and goes on changing them. */
          if (g_file_get_contents (path, &contents, &length, NULL)
              && g_file_set_contents (copy, contents, length, NULL) && can_be_read (copy))
            keep_output (plan, copy, n_outputs);
        }
      /* Each recording starts a new chunk. With several, the copy may hold one of the user's. */
      if (n_chunks == 1)
        remove_emergency_copy (plan, jvm);
    }
  return n_unfinished;
}

static gboolean
collect (const HlRunPlan *plan, HlRunResult *result, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) finished = hl_run_plan_list_files (plan, "hotspot-pid-");
  guint n_outputs = 0;
  guint n_unfinished;

  for (guint i = 0; i < finished->len; i++)
    keep_output (plan, finished->pdata[i], &n_outputs);
  n_unfinished = keep_unfinished (plan, &n_outputs);
  if (n_unfinished > 0)
    hl_run_result_warn (
        result,
        _ ("Its last second is missing, and before Java 14 nearly all of it. Gradle leaves a JVM "
           "running unless it is given --no-daemon."),
        ngettext ("%u JVM was killed, halted or left running",
                  "%u JVMs were killed, halted or left running", n_unfinished),
        n_unfinished);
  if (n_outputs == 0 && n_unfinished == 0)
    return hl_run_result_fail (
        result, _ ("It must start “java” of OpenJDK 8 or later, with the module jdk.jfr."),
        _ ("The command started no Java that could be recorded"));
  return TRUE;
}

static void
review (const HlRunConfig *config,
        const HlProfile *profile,
        const HlRepeat *repeat,
        HlRunResult *result)
{
  g_autofree char *program = hl_run_config_dup_program (config);
  g_autofree guint8 *is_newer = hl_java_command_find_newer_sources (config, profile);
  HlId file = 0;

  while (file < profile->n_files && !is_newer[file])
    file++;
  if (file < profile->n_files)
    hl_run_result_warn (result,
                        _ ("Enter a build command, such as “javac *.java”, or choose the source "
                           "file as the program."),
                        _ ("%s has changed since it was compiled, so the old code ran"),
                        profile->files[file]);
  if (hl_program_find_language (program) != HL_LANGUAGE_JAVA)
    hl_run_result_warn (
        result, NULL, _ ("Only the command’s Java programs are recorded, and its time is theirs"));
}

const HlRecorder hl_jfr_recorder = {
  .name = "jfr",
  .title = "Flight Recorder",
  .summary = N_ ("Shows which lines of a Java program take its time"),
  .traits = HL_RECORDER_TIMES_BY_PROFILE,
  .languages = HL_LANGUAGE_JAVA,
  .probe = probe,
  .probed_fields = (const char *const[]){ "program", "folder", NULL },
  .plan = make_plan,
  .collect = collect,
  .review = review,
};
