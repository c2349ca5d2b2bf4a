/* Has hl-build.h build the program, and looks at the product for what would spoil a recording. */

#include "run/build/hl-built-program.h"

#include <glib/gi18n.h>

#include "base/hl-sandbox.h"
#include "run/build/hl-build.h"
#include "run/build/hl-libtool.h"

/* A command with no words yet, in the run's folder and environment. */
static HlHostCommand
make_base_command (const HlBuiltProgram *self, const HlRunControls *controls)
{
  return (HlHostCommand){ .environment = (const char *const *) self->environment,
                          .folder = self->setup->folder,
                          .terminal_fd = controls->terminal_fd };
}

static const char *
get_remedy_for_missing_flag (const HlRunConfig *config)
{
  if (hl_build_uses_cargo (config))
    return _ ("Open the project’s folder and choose the program there, or set “debug = true” in "
              "Cargo’s profile.");
  if (*config->build)
    return _ ("Hotline could not add that flag. Add it to your own build.");
  return _ ("Enter a build command, and Hotline adds the right flags to it. Or choose the "
            "source file as the program.");
}

static void
add_if_instrumented (HlBuiltProgram *self, const char *name)
{
  g_autofree char *path = hl_run_config_resolve (self->setup->config, name);

  if (hl_program_inspect (path) & HL_PROGRAM_INSTRUMENTED)
    g_ptr_array_add (self->instrumented, g_steal_pointer (&path));
}

/* A wrapper, such as "taskset", names the real program; a script has it close by. */
static void
find_instrumented (HlBuiltProgram *self, gboolean is_script)
{
  g_autoptr (GDir) dir = is_script ? g_dir_open (self->setup->folder, 0, NULL) : NULL;
  const char *name;

  add_if_instrumented (self, self->path);
  for (GStrv word = self->arguments; *word; word++)
    add_if_instrumented (self, *word);
  while (dir && (name = g_dir_read_name (dir)))
    add_if_instrumented (self, name);
}

static gboolean
check_program (const HlBuiltProgram *self, HlProgramTraits traits, HlRunResult *result)
{
  const HlRecorder *recorder = self->setup->recorder;
  g_autofree char *name = g_path_get_basename (self->path);
  HlLanguage language = hl_program_find_script_language (name);
  const HlRecorder *fitting = hl_recorder_find_for_language (language);

  if (!language && !hl_sandbox_test_file (self->path, G_FILE_TEST_IS_EXECUTABLE))
    return hl_run_result_fail (result,
                               _ ("Choose a program, a script, or a C, C++ or Fortran file."),
                               _ ("%s is not executable"), name);
  if (recorder->traits & HL_RECORDER_NEEDS_GPROF && self->instrumented->len == 0)
    return hl_run_result_fail (
        result, get_remedy_for_missing_flag (self->setup->config),
        _ ("%s was built without -pg, which gprof needs and the sampler does not"), name);
  if (recorder->check_program && !recorder->check_program (name, traits, result))
    return FALSE;
  if (fitting && recorder->traits & HL_RECORDER_SEES_INTERPRETER
      && !(recorder->languages & language))
    {
      g_autofree char *remedy =
          g_strdup_printf (_ ("Choose the recorder “%s” to see those."), _ (fitting->title));

      hl_run_result_warn (result, remedy,
                          _ ("This recorder sees the interpreter, and not the functions of %s"),
                          name);
    }
  return TRUE;
}

static void
warn_of_missing_lines (const HlBuiltProgram *self,
                       HlProgramTraits traits,
                       const HlRunControls *controls,
                       HlRunResult *result)
{
  g_autofree char *name = g_path_get_basename (self->path);
  const HlRunProblem *problem;

  if (self->instrumented->len > 0)
    traits = hl_program_inspect (self->instrumented->pdata[0]);
  if (!(traits & HL_PROGRAM_NATIVE) || traits & HL_PROGRAM_HAS_LINES)
    return;
  /* Nobody is going to rebuild one of the system's programs, or the runtime of a language. */
  if (g_str_has_prefix (self->path, "/usr/") || g_str_has_prefix (self->path, "/bin/")
      || hl_program_find_runtime_language (self->path))
    return;
  problem = hl_run_result_warn (result, get_remedy_for_missing_flag (self->setup->config),
                                _ ("%s was built without -g, so its source cannot be shown"), name);
  if (controls->terminal_fd >= 0)
    hl_host_announce (controls->terminal_fd, problem->text);
}

static gboolean
build (HlBuiltProgram *self, const HlRunControls *controls, HlRunResult *result)
{
  const HlRunSetup *setup = self->setup;
  HlHostCommand base = make_base_command (self, controls);
  g_autofree char *built =
      hl_build_run (setup->config, setup->recorder, &base, result, controls->cancellable);
  HlProgramTraits traits;

  if (!built)
    return FALSE;
  hl_build_redirect (setup->config, setup->recorder, built, self->arguments, &self->environment);
  self->path = hl_libtool_unwrap (built, &self->environment);

  traits = hl_program_inspect (self->path);
  self->may_be_wrapper = !(traits & (HL_PROGRAM_HAS_LINES | HL_PROGRAM_INSTRUMENTED));
  if (setup->recorder->traits & HL_RECORDER_NEEDS_GPROF)
    find_instrumented (self, !(traits & HL_PROGRAM_NATIVE));
  if (!check_program (self, traits, result))
    return FALSE;
  warn_of_missing_lines (self, traits, controls, result);
  return TRUE;
}

HlBuiltProgram *
hl_built_program_new (const HlRunSetup *setup,
                      const HlScratch *scratch,
                      const HlRunControls *controls,
                      HlRunResult *result)
{
  g_autoptr (HlBuiltProgram) self = NULL;

  g_return_val_if_fail (setup != NULL && scratch != NULL, NULL);
  g_return_val_if_fail (controls != NULL && result != NULL, NULL);

  self = g_new (HlBuiltProgram, 1);
  *self = (HlBuiltProgram){ .setup = setup,
                            .scratch = scratch,
                            .arguments = g_strdupv (setup->arguments),
                            .environment = g_strdupv (scratch->environment),
                            .instrumented = g_ptr_array_new_with_free_func (g_free) };
  if (!*setup->config->attach && !build (self, controls, result))
    return NULL;
  return g_steal_pointer (&self);
}

void
hl_built_program_free (HlBuiltProgram *self)
{
  g_free (self->path);
  g_strfreev (self->arguments);
  g_strfreev (self->environment);
  g_ptr_array_unref (self->instrumented);
  g_free (self);
}

static gint64
run_test_command (const HlBuiltProgram *self, const HlRunControls *controls)
{
  const HlRunSetup *setup = self->setup;
  const char *argv[] = { "/bin/sh", "-c", setup->config->test, NULL };
  HlHostCommand command = make_base_command (self, controls);
  g_autofree char *line = g_strconcat ("$ ", setup->config->test, NULL);
  gint64 status = HL_UNKNOWN;
  HlHostExit ending;

  command.argv = argv;
  if (hl_build_test (setup->config, setup->recorder, &command, controls->cancellable, &status))
    return status;
  hl_host_announce (command.terminal_fd, line);
  if (!hl_host_run (&command, &ending, controls->cancellable, NULL)
      || g_cancellable_is_cancelled (controls->cancellable))
    return HL_UNKNOWN;
  return ending.repeat.status;
}

gint64
hl_built_program_test (const HlBuiltProgram *self,
                       const HlRunControls *controls,
                       HlRunResult *result)
{
  gint64 status;

  g_return_val_if_fail (self != NULL && controls != NULL && result != NULL, HL_UNKNOWN);

  if (!*self->setup->config->test)
    return HL_UNKNOWN;
  status = run_test_command (self, controls);
  if (status != HL_UNKNOWN && status != 0)
    hl_run_result_warn (result, NULL, _ ("The test command failed"));
  return status;
}
