/* What can be seen to be wrong before the program runs. */

#include "run/hl-runner-private.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/hl-output-file.h"
#include "base/hl-sandbox.h"
#include "formats/hl-run-file.h"
#include "formats/io/hl-scan.h"
#include "run/build/hl-build.h"
#include "run/prove/hl-check.h"

#define MAX_REPEATS 1000

static gboolean
split_words (HlRun *run, const char *text, GStrv *words)
{
  return (*words = hl_run_split_words (text))
         || hl_run_result_fail (run->result, _ ("Close each quote, and put quotes around “#”."),
                                _ ("Cannot split “%s” into words"), text);
}

static gboolean
read_numbers (HlRun *run)
{
  const char *seconds = run->config->stop_after;
  guint64 number = 0;

  if (*run->config->repeats
      && !g_ascii_string_to_unsigned (run->config->repeats, 10, 1, MAX_REPEATS, &number, NULL))
    /* Translators: the limit, and what was given */
    return hl_run_result_fail (run->result, NULL, _ ("Repeats are from 1 to %d, not “%s”"),
                               MAX_REPEATS, run->config->repeats);
  run->n_repeats = number;
  if (*run->config->attach
      && !g_ascii_string_to_unsigned (run->config->attach, 10, 1, G_MAXINT, NULL, NULL))
    return hl_run_result_fail (run->result, NULL, _ ("“%s” is not the number of a process"),
                               run->config->attach);
  if (*seconds
      && (!hl_scan_fixed (&seconds, 6, &run->stop_after_us) || run->stop_after_us == 0
          || (*seconds && !g_str_equal (hl_skip_blanks (seconds), "s"))))
    return hl_run_result_fail (run->result, NULL, _ ("“%s” is not a number of seconds above 0"),
                               run->config->stop_after);
  return TRUE;
}

static gboolean
read_recorder (HlRun *run)
{
  const HlRunConfig *config = run->config;
  const HlRecorder *recorder = run->recorder = hl_recorder_find (config->recorder);
  const HlPreset *preset = recorder ? recorder->presets : NULL;

  if (!recorder)
    return hl_run_result_fail (run->result, NULL, _ ("There is no recorder “%s”"),
                               config->recorder);
  while (preset && preset->name && !g_str_equal (preset->name, config->preset))
    preset++;
  if (*config->preset && (!preset || !preset->name))
    /* Translators: a recorder, and what was given */
    return hl_run_result_fail (run->result, NULL, _ ("%s has no preset “%s”"), _ (recorder->title),
                               config->preset);
  if (*config->attach && !(recorder->traits & HL_RECORDER_CAN_ATTACH))
    return hl_run_result_fail (run->result, _ ("Record with the sampler."),
                               _ ("%s cannot attach to a running process"), _ (recorder->title));
  if (*config->start_paused && !(recorder->traits & HL_RECORDER_CAN_START_PAUSED))
    return hl_run_result_fail (run->result, _ ("Record with the sampler."),
                               _ ("%s cannot start paused"), _ (recorder->title));
  if (*config->start_paused && *config->launcher && recorder == &hl_sampler_recorder)
    return hl_run_result_fail (run->result, _ ("Record with perf, gprof or Callgrind."),
                               _ ("Behind a launcher, nothing could resume the sampler"));
  return TRUE;
}

static gboolean
read_fields (HlRun *run)
{
  const HlRunConfig *config = run->config;
  g_autoptr (GError) error = NULL;

  if (!split_words (run, config->arguments, &run->arguments)
      || !split_words (run, config->environment, &run->environment)
      || !split_words (run, config->launcher, &run->launcher) || !read_numbers (run))
    return FALSE;
  for (GStrv entry = run->environment; *entry; entry++)
    if (**entry == '=' || !strchr (*entry, '='))
      return hl_run_result_fail (run->result, _ ("Write each variable as NAME=VALUE."),
                                 _ ("“%s” in the environment sets no variable"), *entry);
  if (hl_run_config_lacks_values (config))
    return hl_run_result_fail (run->result, _ ("Put your own in its place."),
                               /* Translators: the mark that stands for such a value */
                               _ ("A private value was left out of this run, where it says %s"),
                               HL_LEFT_OUT);
  if (!hl_check_validate_rules (config, &error))
    return hl_run_result_fail (run->result, NULL, "%s", error->message);
  return read_recorder (run);
}

/* A slip could name the program, its source or its input. */
static gboolean
check_output (HlRun *run, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *target = hl_output_file_resolve (path, &error);
  g_autoptr (HlRunFacts) facts = target ? hl_run_file_read_facts (target, NULL) : NULL;
  GStatBuf info;

  if (!target)
    return hl_run_result_fail (run->result, NULL, "%s", error->message);
  return facts || g_str_has_suffix (target, ".hotline") || g_stat (target, &info) != 0
         || info.st_size == 0
         || hl_run_result_fail (run->result, _ ("Choose another name, or delete it first."),
                                _ ("“%s” is no stored run, so it is not replaced"), path);
}

gboolean
hl_run_read_config (HlRun *run)
{
  const HlRunConfig *config = run->config;

  run->folder = hl_run_config_dup_folder (config);
  run->input = *config->input ? hl_run_config_resolve (config, config->input) : NULL;
  if (!*config->program && !*config->attach)
    return hl_run_result_fail (run->result, _ ("Choose a program, or a C, C++ or Fortran file."),
                               _ ("There is nothing to run yet"));
  if (!g_file_test (run->folder, G_FILE_TEST_IS_DIR))
    return hl_run_result_fail (run->result, NULL, _ ("There is no folder %s"), run->folder);
  run->result->has_wrong_field = !read_fields (run);
  return !run->result->has_wrong_field
         && (!run->request->output || check_output (run, run->request->output));
}

static void
consider_executable (HlRun *run, const char *name)
{
  g_autofree char *path = hl_run_config_resolve (run->config, name);

  if (hl_program_inspect (path) & HL_PROGRAM_INSTRUMENTED)
    g_ptr_array_add (run->executables, g_steal_pointer (&path));
}

/* A wrapper, such as "taskset", names the real program; a script has it close by. */
static gboolean
find_instrumented (HlRun *run, gboolean is_script)
{
  g_autoptr (GDir) dir = is_script ? g_dir_open (run->folder, 0, NULL) : NULL;

  consider_executable (run, run->program);
  for (GStrv word = run->arguments; *word; word++)
    consider_executable (run, *word);
  for (const char *name; dir && (name = g_dir_read_name (dir));)
    consider_executable (run, name);
  return run->executables->len > 0;
}

gboolean
hl_run_check_program (HlRun *run)
{
  g_autofree char *name = g_path_get_basename (run->program);
  HlProgramTraits traits = hl_program_inspect (run->program);
  gboolean needs_gprof = run->recorder->traits & HL_RECORDER_NEEDS_GPROF;
  const char *rebuild =
      *run->config->build
          ? _ ("Hotline could not add that flag. Add it to your own build.")
          : _ ("Enter a build command, and Hotline adds the right flags to it. Or choose the "
               "source file as the program.");

  hl_build_redirect (run->config, run->recorder, run->program, run->arguments, &run->environment);
  if (!hl_sandbox_test_file (run->program, G_FILE_TEST_IS_EXECUTABLE)
      && !g_str_has_suffix (name, ".py"))
    return hl_run_result_fail (run->result, _ ("Choose a program, or a C, C++ or Fortran file."),
                               _ ("%s is not executable"), name);
  if (needs_gprof && !find_instrumented (run, !(traits & HL_PROGRAM_NATIVE)))
    return hl_run_result_fail (
        run->result, rebuild,
        _ ("%s was built without -pg, which gprof needs and the sampler does not"), name);
  /* Its timer signal would kill Valgrind. */
  if (run->recorder == &hl_callgrind_recorder && traits & HL_PROGRAM_INSTRUMENTED)
    return hl_run_result_fail (run->result, _ ("Record with gprof, or rebuild it without -pg."),
                               _ ("%s was built with -pg, which Callgrind cannot record"), name);

  if (g_str_has_suffix (name, ".py")
      && (run->recorder == &hl_sampler_recorder || run->recorder == &hl_perf_recorder))
    hl_run_result_warn (run->result, _ ("Record with cProfile to see those."),
                        _ ("This recorder sees the interpreter, and not the functions of %s"),
                        name);

  run->may_be_wrapper = !(traits & (HL_PROGRAM_HAS_LINES | HL_PROGRAM_INSTRUMENTED));
  if (run->executables->len > 0)
    traits = hl_program_inspect (run->executables->pdata[0]);
  /* Nobody is going to rebuild one of the system's programs. */
  if (traits & HL_PROGRAM_NATIVE && !(traits & HL_PROGRAM_HAS_LINES)
      && !g_str_has_prefix (run->program, "/usr/") && !g_str_has_prefix (run->program, "/bin/"))
    {
      HlRunProblem *problem = hl_run_result_warn (
          run->result, rebuild, _ ("%s was built without -g, so its source cannot be shown"), name);

      if (run->request->terminal_fd >= 0)
        hl_host_announce (run->request->terminal_fd, problem->text);
    }
  return TRUE;
}
