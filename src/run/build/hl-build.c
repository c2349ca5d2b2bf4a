/* Decides what is built where, and which file is run.
 *
 * A lone source file is compiled into a private folder. In a project, the user's command runs as it
 * was typed; if the program needs Hotline's flags too, the command runs again in a private copy. */

#include "run/build/hl-build.h"

#include <glib/gi18n.h>

#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "base/hl-time.h"
#include "run/build/hl-build-compilers.h"
#include "run/build/hl-build-flagged.h"
#include "run/build/hl-build-guess.h"
#include "run/build/hl-build-ledger.h"
#include "run/build/hl-build-survey.h"
#include "run/build/hl-libtool.h"
#include "run/build/hl-remark-finder.h"
#include "run/project/hl-subject.h"
#include "run/targets/hl-project-files.h"
#include "symbols/elf/hl-module.h"

const char *
hl_build_find_compiler (const char *path)
{
  g_return_val_if_fail (path != NULL, NULL);

  if (g_str_has_suffix (path, ".c"))
    return "gcc";
  if (g_regex_match_simple ("\\.(c|cc|cpp|cxx|c\\+\\+)$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return "g++";
  if (g_regex_match_simple ("\\.f(or|90|95|03|08)?$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return "gfortran";
  return NULL;
}

gboolean
hl_build_uses_cargo (const HlRunConfig *config)
{
  g_return_val_if_fail (config != NULL, FALSE);

  return hl_text_matches (config->build, "(^|[;&|(])\\s*(\\w+=\\S*\\s+)*(\\S*/|hotline-)?cargo\\s");
}

/* Returns the FOLDER of "hotline-build SYSTEM SOURCES FOLDER", or NULL for any other command. */
static char *
find_named_folder (const HlRunConfig *config)
{
  g_auto (GStrv) words = hl_words_split (config->build);

  for (GStrv word = words; word && *word; word++)
    if (g_str_has_suffix (*word, "hotline-build") && g_strv_length (word) > 3)
      return hl_run_config_resolve (config, word[3]);
  return NULL;
}

char *
hl_build_dup_folder (const HlRunConfig *config)
{
  g_return_val_if_fail (config != NULL, NULL);

  g_autofree char *named =
      hl_build_find_compiler (config->program) ? NULL : find_named_folder (config);
  g_autofree char *start = hl_run_config_dup_folder (config);
  g_autofree char *program = hl_run_config_resolve (config, config->program);
  g_autofree char *both = g_strjoin ("\n", start, program, NULL);
  g_autofree char *key = g_compute_checksum_for_string (G_CHECKSUM_SHA1, both, -1);
  g_autofree char *cache = hl_build_dup_cache_folder ();
  g_autofree char *path = g_strdup_printf ("%s/%.16s", cache, key);

  return hl_sandbox_resolve (named ? named : path);
}

static const char *
get_compile_flags (const HlRecorder *recorder)
{
  return recorder->compile_flags ? recorder->compile_flags : "-g";
}

static char *
dup_flags (const HlRunConfig *config, const HlRecorder *recorder)
{
  return g_strchomp (g_strconcat (get_compile_flags (recorder),
                                  *config->remarks ? " " HL_REMARKS_FLAG : "", " ", config->flags,
                                  NULL));
}

/* hotline-build has a private folder of its own. */
static gboolean
builds_in_project (const HlRunConfig *config)
{
  g_autofree char *named = find_named_folder (config);

  return *config->build && !named && !hl_build_find_compiler (config->program);
}

/* Whether the user's own options make the program differ from what their build gives. */
static gboolean
has_extra_options (const HlRunConfig *config)
{
  return *config->flags || *config->link_static;
}

gboolean
hl_build_is_instrumenting (const HlRecorder *recorder)
{
  return !g_regex_match_simple ("^(-g\\S* ?)*$", get_compile_flags (recorder), G_REGEX_RAW, 0);
}

/* Whether more is asked of the compiler than debug information. */
static gboolean
changes_build (const HlRunConfig *config, const HlRecorder *recorder)
{
  return has_extra_options (config) || *config->remarks || hl_build_is_instrumenting (recorder);
}

/* Whether the recorder's flags would give a program debug information that it lacks. */
static gboolean
lacks_debug_info (const char *program, const HlRunConfig *config, const HlRecorder *recorder)
{
  g_autofree char *real = hl_libtool_unwrap (program, NULL);
  g_autoptr (HlBinary) binary = hl_binary_open (real, NULL, NULL);
  const char *producer;

  if (!binary || hl_path_is_within (program, "/usr/bin") || hl_path_is_within (program, "/bin")
      || hl_build_uses_cargo (config))
    return FALSE;
  if (!hl_binary_has_debug_info (binary))
    return TRUE;
  /* A recorder that asks for DWARF 4 cannot read the DWARF 5 that Clang writes by default. */
  producer = hl_binary_find_producer (binary, 0);
  return strstr (get_compile_flags (recorder), "-gdwarf-4") && producer
         && strstr (producer, "clang");
}

char *
hl_build_dup_program (const HlRunConfig *config)
{
  g_return_val_if_fail (config != NULL, NULL);

  const HlRecorder *recorder = hl_recorder_find (config->recorder);
  g_autofree char *folder = hl_build_dup_folder (config);
  g_autofree char *name = g_path_get_basename (config->program);
  g_autofree char *chosen = hl_run_config_dup_program (config);
  g_autofree char *real = hl_sandbox_resolve (chosen);

  if (hl_build_find_compiler (name))
    {
      *strrchr (name, '.') = '\0';
      return g_build_filename (folder, name, NULL);
    }
  if (recorder && builds_in_project (config) && hl_program_inspect (chosen)
      && !hl_path_is_within (real, "/usr/bin")
      && (changes_build (config, recorder) || lacks_debug_info (chosen, config, recorder)))
    return g_strconcat (folder, real, NULL);
  return g_steal_pointer (&chosen);
}

static void
set_variable (HlBuild *build, const char *name, const char *value)
{
  build->environment = g_environ_setenv (build->environment, name, value, TRUE);
}

static void
add_helper_folder (HlBuild *build, const char *variable, const char *helper)
{
  g_autofree char *path = hl_host_find_helper (helper);
  g_autofree char *folder = path ? g_path_get_dirname (path) : NULL;
  const char *own = hl_build_getenv (build->environment, variable);
  /* An empty entry would stand for the current folder. */
  g_autofree char *both = g_strconcat (own, *own ? ":" : "", folder, NULL);

  if (folder)
    set_variable (build, variable, both);
}

static HlBuild
build_new (const HlRunConfig *config,
           const HlRecorder *recorder,
           const HlHostCommand *base,
           GCancellable *cancellable)
{
  HlBuild build = { .config = config,
                    .base = base,
                    .cancellable = cancellable,
                    .flags = dup_flags (config, recorder),
                    .folder = hl_build_dup_folder (config),
                    .chosen = hl_run_config_dup_program (config),
                    .environment = g_strdupv ((GStrv) base->environment) };

  if (*config->build)
    add_helper_folder (&build, "PATH", "hotline-build");
  add_helper_folder (&build, "CPATH", "hotline.h");
  /* The compilers' stand-ins read these variables, but only inside a private folder. */
  set_variable (&build, "HOTLINE_COMPILE_FLAGS", build.flags);
  set_variable (&build, "HOTLINE_LINK_FLAGS", *config->link_static ? "-static" : "");
  /* Errors are recognised by their English words. */
  set_variable (&build, "LANGUAGE", "en");
  return build;
}

static void
build_clear (HlBuild *build)
{
  g_free (build->flags);
  g_free (build->folder);
  g_free (build->chosen);
  g_strfreev (build->environment);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlBuild, build_clear)

static gboolean
run_in_folder (const HlBuild *build,
               const char *const *argv,
               const char *shown,
               HlRunResult *result)
{
  HlHostCommand command = { .argv = argv,
                            .environment = (const char *const *) build->environment,
                            .folder = build->base->folder };

  return hl_build_run_step (build, command, shown, result);
}

static gboolean
run_as_typed (HlBuild *build, HlRunResult *result)
{
  const char *command = build->config->build;
  gboolean has_succeeded;

  if (*build->config->project)
    hl_build_prepare_own_folder (build->config->project, command);
  has_succeeded =
      run_in_folder (build, (const char *[]){ "/bin/sh", "-c", command, NULL }, command, result);
  /* A bare name may have come to mean a file in the folder. */
  g_free (build->chosen);
  build->chosen = hl_run_config_dup_program (build->config);
  return has_succeeded;
}

static char *
dup_chosen (const HlBuild *build, HlRunResult *result)
{
  if (hl_sandbox_test_file (build->chosen, G_FILE_TEST_IS_REGULAR))
    return g_strdup (build->chosen);
  hl_run_result_fail (result, _ ("Check the program, the folder and the build command."),
                      _ ("There is no file %s"), build->chosen);
  return NULL;
}

/* Without its flag, the compiler would skip the directives, and the program run on one thread. */
static gboolean
uses_openmp (const char *source, const char *compiler)
{
  g_autofree char *text = hl_project_file_read (source, NULL);

  if (g_str_equal (compiler, "gfortran"))
    return hl_text_matches (text, "(?i)^([ \\t]*!|[c*])\\$omp\\b|^[ \\t]*use[ \\t]+omp_lib\\b");
  return hl_text_matches (text, "^[ \\t]*#[ \\t]*(pragma[ \\t]+omp\\b|include[ \\t]*<omp\\.h>)|"
                                "_Pragma[ \\t]*\\([ \\t]*\"omp\\b|\\[\\[omp::");
}

static char *
compile_source (const HlBuild *build, const char *compiler, HlRunResult *result)
{
  g_autofree char *source = dup_chosen (build, result);
  g_autofree char *installed = hl_host_find_program (compiler);
  g_autofree char *program = hl_build_dup_program (build->config);
  g_auto (GStrv) flags = g_regex_split_simple ("\\s+", build->flags, G_REGEX_RAW, 0);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;
  g_autofree char *shown = NULL;

  if (!source)
    return NULL;
  if (!installed)
    {
      hl_run_result_fail (result, _ ("Install the package of that name."),
                          _ ("The compiler “%s” is not installed"), compiler);
      return NULL;
    }
  g_mkdir_with_parents (build->folder, 0700);
  g_strv_builder_add_many (words, compiler, "-O2", "-pthread", source, "-o", program, "-lm", NULL);
  /* Functions that are not marked inline stay apart, so that the profile reads like the source.
   * Whoever names a level gets that level, though. */
  if (!strstr (build->config->flags, "-O"))
    g_strv_builder_add_many (words, "-fno-inline-functions", "-fno-inline-small-functions",
                             "-fno-inline-functions-called-once", "-fno-optimize-sibling-calls",
                             NULL);
  if (g_str_equal (compiler, "gfortran"))
    g_strv_builder_add_many (words, "-J", build->folder, NULL);
  if (uses_openmp (source, compiler))
    g_strv_builder_add (words, "-fopenmp");
  g_strv_builder_addv (words, (const char **) flags);
  if (*build->config->link_static)
    g_strv_builder_add (words, "-static");
  argv = g_strv_builder_end (words);
  shown = hl_words_join ((const char *const *) argv);
  if (!run_in_folder (build, (const char *const *) argv, shown, result))
    return NULL;
  return g_steal_pointer (&program);
}

/* Returns the flagged counterpart of an argument that names a program, or NULL. */
static char *
find_wrapped (const HlRunConfig *config, const char *folder, const char *argument)
{
  g_autofree char *path = hl_run_config_resolve (config, argument);
  g_autofree char *flagged = hl_build_find_flagged (folder, path);

  return flagged && hl_program_inspect (flagged) ? g_steal_pointer (&flagged) : NULL;
}

static gboolean
wraps_flagged (const HlBuild *build)
{
  g_auto (GStrv) arguments = hl_words_split (build->config->arguments);

  for (GStrv argument = arguments; argument && *argument; argument++)
    {
      g_autofree char *wrapped = find_wrapped (build->config, build->folder, *argument);

      if (wrapped)
        return TRUE;
    }
  return FALSE;
}

static void
warn_of_unflagged (const HlBuild *build, HlRunResult *result)
{
  g_auto (GStrv) paths = hl_build_list_unflagged (build->folder);
  g_autofree char *bypassed = hl_build_find_bypassed (build->folder);
  guint n = g_strv_length (paths);

  if (hl_build_uses_cargo (build->config))
    hl_run_result_warn (result, _ ("Set RUSTFLAGS in the Environment instead."),
                        _ ("Hotline’s flags did not reach the Rust compiler"));
  if (bypassed)
    hl_run_result_warn (result,
                        _ ("Build it with GCC or Clang, or add the flags to your own build."),
                        _ ("Hotline’s flags did not reach the compiler that makes %s"),
                        bypassed + strlen (build->folder));
  if (n > 0)
    hl_run_result_warn (result, NULL,
                        /* Translators: a number of objects or libraries, and the first of them */
                        ngettext ("Hotline’s flags did not reach %u file that the build links but "
                                  "does not compile: %s",
                                  "Hotline’s flags did not reach %u files that the build links but "
                                  "does not compile, such as %s",
                                  n),
                        n, paths[0] + strlen (build->folder));
}

/* The program that is to get the flags: the first among the arguments, behind a wrapper. */
static char *
dup_built_program (const HlBuild *build)
{
  g_auto (GStrv) arguments = hl_words_split (build->config->arguments);
  g_autofree char *real = hl_sandbox_resolve (build->chosen);

  if (!hl_path_is_of_system (real) && hl_program_inspect (real) & HL_PROGRAM_NATIVE)
    return g_strdup (build->chosen);
  for (GStrv argument = arguments; argument && *argument; argument++)
    {
      g_autofree char *path = hl_run_config_resolve (build->config, *argument);

      if (!hl_path_is_of_system (path) && hl_sandbox_test_file (path, G_FILE_TEST_IS_REGULAR)
          && hl_program_inspect (path) & HL_PROGRAM_NATIVE)
        return g_steal_pointer (&path);
    }
  return g_strdup (build->chosen);
}

/* A checksum that changes when the program is rebuilt, or when the command that builds it does. */
static char *
dup_fingerprint (const HlBuild *build)
{
  g_autofree char *built = dup_built_program (build);
  g_autofree char *text = NULL;
  struct stat info = { 0 };

  stat (built, &info);
  text = g_strdup_printf ("%s\n%s\n%s\n%" G_GINT64_FORMAT, build->config->build,
                          build->config->environment, built, hl_timespec_to_ns (info.st_ctim));
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
}

/* A program that the command has left alone may have been made with other variables. Flags change
 * its code, so it is compared with a build that has none. `before` is its earlier fingerprint. */
static gboolean
check_reproduced (const HlBuild *build, const char *before, HlRunResult *result)
{
  g_autofree char *path = g_strconcat (build->folder, HL_BUILD_REPRODUCED_SUFFIX, NULL);
  g_autofree char *fingerprint = dup_fingerprint (build);
  g_autofree char *built = dup_built_program (build);
  g_autofree char *known = NULL;
  HlBuild plain = *build;

  plain.chosen = built;
  g_file_get_contents (path, &known, NULL, NULL);
  if (g_str_equal (fingerprint, before) && g_strcmp0 (fingerprint, known) != 0
      && !hl_build_run_flagged (&plain, "-g", HL_BUILD_KEEP_SOURCES | HL_BUILD_COMPARE, result))
    return FALSE;
  hl_host_write_file (path, fingerprint, 0600, NULL);
  return TRUE;
}

static char *
build_with_flags (HlBuild *build, HlRunResult *result)
{
  const HlRunConfig *config = build->config;
  g_autoptr (HlRunResult) unflagged = hl_run_result_new ();
  g_autofree char *before = dup_fingerprint (build);
  /* The user's own build brings up to date what the program needs in their folder. It may fail
   * without their extra options, though, and then only the flagged build counts. */
  gboolean is_current = run_as_typed (build, has_extra_options (config) ? unflagged : result);
  g_autofree char *name = g_path_get_basename (build->chosen);
  char *program;

  if (result->failure)
    return NULL;
  if (is_current && !check_reproduced (build, before, result))
    return NULL;
  if (!hl_build_run_flagged (build, build->flags, is_current ? HL_BUILD_KEEP_SOURCES : 0, result))
    return NULL;
  program = hl_build_find_flagged (build->folder, build->chosen);
  if (program || wraps_flagged (build))
    warn_of_unflagged (build, result);
  else
    hl_run_result_warn (result,
                        _ ("Choose a program that the build command compiles with GCC or Clang, "
                           "and not a script that starts it."),
                        _ ("Hotline’s flags did not reach %s, which runs as you built it"), name);
  if (program)
    return program;
  if (is_current)
    return dup_chosen (build, result);
  result->failure = g_steal_pointer (&unflagged->failure);
  return NULL;
}

/* The copy's program stands for the user's own only if its code and data are the same. */
static char *
build_with_debug_info (const HlBuild *build, HlRunResult *result)
{
  g_autoptr (HlRunResult) attempt = hl_run_result_new ();
  g_autofree char *program = NULL;
  g_autofree char *real = NULL;

  if (hl_build_run_flagged (build, build->flags,
                            HL_BUILD_KEEP_SOURCES | HL_BUILD_COMPARE | HL_BUILD_NEED_PROGRAM,
                            attempt))
    program = hl_build_find_flagged (build->folder, build->chosen);
  if (g_cancellable_is_cancelled (build->cancellable))
    {
      hl_run_result_fail (result, NULL, _ ("The build was stopped"));
      return NULL;
    }
  /* The build may have stripped the debug information again. */
  real = program ? hl_libtool_unwrap (program, NULL) : NULL;
  if (real && hl_program_inspect (real) & HL_PROGRAM_HAS_LINES)
    return g_steal_pointer (&program);
  if (attempt->failure)
    hl_run_result_warn (
        result, attempt->failure->text,
        _ ("A private copy could not add debug information, so your own build runs"));
  return dup_chosen (build, result);
}

/* Nothing records the variables that make was given. So a guessed command may run in the user's
 * folder only after it has given the very same program in a copy. Otherwise this warns, or fails
 * the result if the program is of no use as it is. */
static gboolean
check_guess (const HlBuild *build, const HlRecorder *recorder, HlRunResult *result)
{
  const char *remedy = _ ("If you build it with variables, add them to the Build Command. If only "
                          "its sources have changed, build it once yourself.");
  gboolean is_needed = changes_build (build->config, recorder);
  g_autoptr (HlRunResult) attempt = hl_run_result_new ();

  if (!hl_program_inspect (build->chosen)
      || hl_build_run_flagged (build, is_needed ? "-g" : build->flags,
                               HL_BUILD_KEEP_SOURCES | HL_BUILD_COMPARE | HL_BUILD_NEED_PROGRAM,
                               attempt))
    {
      hl_build_confirm_guess (build->config);
      return TRUE;
    }
  g_ptr_array_extend_and_steal (result->problems, g_steal_pointer (&attempt->problems));
  attempt->problems = g_ptr_array_new ();
  if (is_needed || g_cancellable_is_cancelled (build->cancellable))
    return hl_run_result_fail (result, remedy, "%s", attempt->failure->text);
  hl_run_result_warn (result, remedy, _ ("The program was not rebuilt. %s"),
                      attempt->failure->text);
  return FALSE;
}

/* A build goes by dates, so it overlooks a source that came back from a backup. That shows in the
 * time of the inode's last change, unless the program too was copied or moved. */
static void
warn_of_older_source (const HlBuild *build, HlRunResult *result)
{
  g_autoptr (HlBinary) binary = hl_binary_open (build->chosen, NULL, NULL);
  g_auto (GStrv) sources = NULL;
  struct stat program, source;

  if (!binary || stat (build->chosen, &program) != 0 || program.st_ctime > program.st_mtime + 1)
    return;
  sources = hl_binary_list_sources (binary);
  for (GStrv path = sources; *path; path++)
    if (!hl_path_is_within (*path, "/usr") && stat (*path, &source) == 0
        && hl_timespec_to_ns (source.st_ctim) > hl_timespec_to_ns (program.st_ctim)
        && hl_timespec_to_ns (source.st_mtim) <= hl_timespec_to_ns (program.st_mtim))
      {
        hl_run_result_warn (result, _ ("Save or touch it, and run again."),
                            _ ("%s may have been replaced after the program was built. Its date is "
                               "older, so your build has passed it over"),
                            *path);
        return;
      }
}

/* This file says that the copy's program is the user's own with debug information, so that a
 * wrapper may be given it. */
static char *
dup_wrapped_mark (const char *folder)
{
  return g_strconcat (folder, ".wrapped", NULL);
}

/* As in "env -C FOLDER PROGRAM". The subject is never a program that is only another's data. */
static void
build_wrapped_with_debug_info (const HlBuild *build,
                               const HlRecorder *recorder,
                               HlRunResult *result)
{
  g_auto (HlSubject) subject = hl_subject_find (build->config);
  g_autofree char *mark = dup_wrapped_mark (build->folder);
  g_autofree char *program = NULL;
  HlBuild inner = *build;

  if (subject.is_shared || g_str_equal (subject.path, build->chosen)
      || !hl_program_inspect (subject.path)
      || !lacks_debug_info (subject.path, build->config, recorder))
    return;
  inner.chosen = subject.path;
  program = build_with_debug_info (&inner, result);
  if (program && hl_path_is_within (program, build->folder))
    hl_host_write_file (mark, "", 0600, NULL);
}

static char *
build_project (HlBuild *build, const HlRecorder *recorder, HlRunResult *result)
{
  g_autofree char *mark = dup_wrapped_mark (build->folder);

  unlink (mark);
  if (hl_build_is_guessed (build->config) && !check_guess (build, recorder, result))
    return result->failure ? NULL : dup_chosen (build, result);
  if (changes_build (build->config, recorder))
    return build_with_flags (build, result);
  if (!run_as_typed (build, result))
    return NULL;
  if (lacks_debug_info (build->chosen, build->config, recorder))
    return build_with_debug_info (build, result);
  build_wrapped_with_debug_info (build, recorder, result);
  warn_of_older_source (build, result);
  return result->failure ? NULL : dup_chosen (build, result);
}

char *
hl_build_run (const HlRunConfig *config,
              const HlRecorder *recorder,
              const HlHostCommand *base,
              HlRunResult *result,
              GCancellable *cancellable)
{
  g_return_val_if_fail (config != NULL && recorder != NULL && base != NULL && result != NULL, NULL);

  g_auto (HlBuild) build = build_new (config, recorder, base, cancellable);
  const char *compiler = hl_build_find_compiler (config->program);

  if (builds_in_project (config))
    return build_project (&build, recorder, result);
  if (*config->build && !run_as_typed (&build, result))
    return NULL;
  if (compiler)
    return compile_source (&build, compiler, result);
  if (!*config->build && (has_extra_options (config) || *config->remarks))
    hl_run_result_warn (result,
                        _ ("Enter a build command, or choose the source file as the program."),
                        _ ("Nothing is built, so the options for the compiler have no effect"));
  return dup_chosen (&build, result);
}

char *
hl_build_run_unrecorded (const HlRunConfig *config, const HlHostCommand *base, HlRunResult *result)
{
  g_return_val_if_fail (config != NULL && base != NULL && result != NULL, NULL);

  g_auto (HlBuild) build = build_new (config, hl_recorders[0], base, NULL);

  if (!builds_in_project (config) || has_extra_options (config))
    return hl_build_run (config, hl_recorders[0], base, result, NULL);
  return run_as_typed (&build, result) ? dup_chosen (&build, result) : NULL;
}

static void
redirect_libraries (const HlRunConfig *config, const char *folder, GStrv *environment)
{
  const char *own = hl_build_getenv (*environment, "LD_LIBRARY_PATH");
  g_auto (GStrv) entries = g_strsplit (own, ":", -1);
  g_autoptr (GString) list = g_string_new (NULL);

  for (GStrv entry = entries; *entry; entry++)
    {
      g_autofree char *path = hl_run_config_resolve (config, *entry);
      g_autofree char *copy = g_strconcat (folder, path, NULL);

      if (g_file_test (copy, G_FILE_TEST_IS_DIR))
        g_string_append_printf (list, "%s:", copy);
    }
  if (list->len > 0)
    *environment =
        g_environ_setenv (*environment, "LD_LIBRARY_PATH", g_string_append (list, own)->str, TRUE);
}

void
hl_build_redirect (const HlRunConfig *config,
                   const HlRecorder *recorder,
                   const char *program,
                   GStrv arguments,
                   GStrv *environment)
{
  g_return_if_fail (config != NULL && recorder != NULL && program != NULL && environment != NULL);

  g_autofree char *folder = hl_build_dup_folder (config);
  g_autofree char *mark = dup_wrapped_mark (folder);
  gboolean is_private = hl_path_is_within (program, folder);

  if (!builds_in_project (config)
      || !(is_private || changes_build (config, recorder)
           || g_file_test (mark, G_FILE_TEST_EXISTS)))
    return;
  redirect_libraries (config, folder, environment);
  for (GStrv argument = arguments; !is_private && *argument; argument++)
    {
      char *wrapped = find_wrapped (config, folder, *argument);

      if (wrapped)
        {
          g_free (*argument);
          *argument = wrapped;
          return;
        }
    }
}

gboolean
hl_build_test (const HlRunConfig *config,
               const HlRecorder *recorder,
               const HlHostCommand *base,
               GCancellable *cancellable,
               gint64 *status)
{
  g_return_val_if_fail (config != NULL && recorder != NULL && base != NULL && status != NULL,
                        FALSE);

  g_auto (HlBuild) build = build_new (config, recorder, base, cancellable);

  if (!*config->test || !has_extra_options (config) || !builds_in_project (config))
    return FALSE;
  *status = hl_build_test_flagged (&build);
  return TRUE;
}
