/* Flags reach a build through stand-ins for the compilers, first on its PATH. CFLAGS would not do:
 * a Makefile may set it or ignore it, and a plain "gcc" command never reads it.
 */

#include "run/hl-build.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "run/hl-remark-finder.h"
#include "symbols/hl-sandbox.h"

/* CMake remembers where it found a compiler. So stand-ins stay in one place, and add nothing to a
 * build that Hotline did not start. */
static const char stand_in[] =
    "#!/bin/sh\n"
    "# Calls the compiler of this name, with the flags that Hotline's recorder needs.\n"
    "set -f\n"
    "flags=$HOTLINE_COMPILE_FLAGS link=$HOTLINE_LINK_FLAGS rest=\n"
    "for word; do case $word in -c|-S|-E|-r|-shared) link=;; esac; done\n"
    "IFS=:\n"
    "for folder in $PATH; do\n"
    "  [ \"$folder\" -ef \"${0%/*}\" ] || rest=${rest:+$rest:}$folder\n"
    "done\n"
    "unset IFS HOTLINE_COMPILE_FLAGS HOTLINE_LINK_FLAGS\n"
    "PATH=$rest\n"
    "exec \"${0##*/}\" \"$@\" $flags $link "
    "${HOTLINE_PREFIX_MAP:+\"-fdebug-prefix-map=$HOTLINE_PREFIX_MAP\"}\n";

typedef struct
{
  const HlRunConfig *config;
  char *flags;
  const HlHostCommand *base;
  HlRunResult *result;
  GCancellable *cancellable;
  char *cache; /* a folder for this program alone */
  GStrv environment;
} Build;

const char *
hl_build_find_compiler (const char *path)
{
  if (g_str_has_suffix (path, ".c"))
    return "gcc";
  if (g_regex_match_simple ("\\.(c|cc|cpp|cxx|c\\+\\+)$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return "g++";
  if (g_regex_match_simple ("\\.f(or|90|95|03|08)?$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return "gfortran";
  return NULL;
}

static char *
dup_cache (const HlRunConfig *config)
{
  g_autofree char *path = hl_run_config_resolve (config, config->program);
  g_autofree char *key = g_compute_checksum_for_string (G_CHECKSUM_SHA1, path, -1);

  return g_build_filename (g_get_user_cache_dir (), "hotline", "builds", key, NULL);
}

char *
hl_build_dup_program (const HlRunConfig *config)
{
  g_autofree char *cache = dup_cache (config);
  g_autofree char *name = g_path_get_basename (config->program);

  if (!hl_build_find_compiler (name))
    return hl_run_config_dup_program (config);
  *strrchr (name, '.') = '\0';
  return g_build_filename (cache, name, NULL);
}

static void
set_variable (Build *build, const char *name, const char *value)
{
  build->environment = g_environ_setenv (build->environment, name, value ? value : "", TRUE);
}

static const char *
get_variable (Build *build, const char *name)
{
  const char *value = g_environ_getenv (build->environment, name);

  value = value ? value : hl_host_getenv (name);
  return value ? value : "";
}

static gboolean
add_stand_ins (Build *build, GError **error)
{
  g_autoptr (GRegex) compilers =
      g_regex_new ("^(.+-linux-gnu-)?(g?cc|[cg]\\+\\+|clang(\\+\\+)?|gfortran|f77|f95)(-[0-9.]+)?$",
                   G_REGEX_RAW, 0, NULL);
  g_autofree char *home = g_build_filename (g_get_user_data_dir (), "hotline", "compilers", NULL);
  g_auto (GStrv) folders = g_strsplit (get_variable (build, "PATH"), ":", -1);
  g_autofree char *script = hl_host_find_companion ("hotline-build");
  g_autofree char *companions = script ? g_path_get_dirname (script) : NULL;
  g_autofree char *path = g_strjoin (":", home, get_variable (build, "PATH"), companions, NULL);

  for (guint i = 0; folders[i]; i++)
    {
      g_autofree char *folder = hl_sandbox_locate (folders[i]);
      g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

      for (const char *name; dir && (name = g_dir_read_name (dir));)
        if (g_regex_match (compilers, name, 0, NULL))
          {
            g_autofree char *file = g_build_filename (home, name, NULL);
            g_autofree char *old = NULL;

            g_file_get_contents (file, &old, NULL, NULL);
            if (g_strcmp0 (old, stand_in) != 0 && !hl_host_write_file (file, stand_in, 0700, error))
              return FALSE;
          }
    }
  set_variable (build, "PATH", path);
  if (companions)
    {
      /* hotline.h is among them. An empty entry would stand for the current folder. */
      const char *own = get_variable (build, "CPATH");
      g_autofree char *headers = g_strconcat (own, *own ? ":" : "", companions, NULL);

      set_variable (build, "CPATH", headers);
    }
  set_variable (build, "HOTLINE_COMPILE_FLAGS", build->flags);
  set_variable (build, "HOTLINE_LINK_FLAGS", *build->config->link_static ? "-static" : "");
  /* ccache cannot see the added flags, and would hand out objects built without them. */
  set_variable (build, "CCACHE_DISABLE", "1");
  /* Errors are recognised by their English words. */
  set_variable (build, "LANGUAGE", "en");
  return TRUE;
}

/* `link_remedy` is the advice for code that the linker misses; nullable. */
static gboolean
run_step (Build *build, const char *const *argv, const char *shown, const char *link_remedy)
{
  g_autoptr (GString) transcript = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *line = g_strconcat ("$ ", shown, NULL);
  HlHostCommand command = *build->base;
  HlHostExit outcome;

  command.argv = argv;
  command.environment = (const char *const *) build->environment;
  command.transcript = transcript;
  hl_host_announce (command.terminal_fd, line);
  if (!hl_host_run (&command, &outcome, build->cancellable, &error))
    return hl_run_result_fail (build->result, NULL, "%s", error->message);
  if (outcome.repeat.status == 0)
    return TRUE;
  if (g_cancellable_is_cancelled (build->cancellable))
    return hl_run_result_fail (build->result, NULL, _ ("The build was stopped"));
  hl_build_find_errors (transcript->str, command.folder, build->result);
  if (link_remedy && strstr (transcript->str, "undefined reference"))
    return hl_run_result_fail (build->result, link_remedy, _ ("The build failed"));
  return hl_run_result_fail (build->result, _ ("Its messages are in the terminal."),
                             _ ("The build failed"));
}

/* Changes when the flags do, and when someone else rebuilds the program. */
static char *
describe_state (Build *build)
{
  g_autofree char *program = hl_run_config_dup_program (build->config);
  GStatBuf info = { 0 };

  g_stat (program, &info);
  return g_strdup_printf ("%s\n%s\n%lld.%09ld\n", build->flags,
                          get_variable (build, "HOTLINE_LINK_FLAGS"),
                          (long long) info.st_mtim.tv_sec, info.st_mtim.tv_nsec);
}

static gboolean
run_build_command (Build *build)
{
  const char *command = build->config->build;
  g_autofree char *stamp = g_build_filename (build->cache, "last-build.txt", NULL);
  g_autofree char *autoconf = g_build_filename (build->base->folder, "config.status", NULL);
  g_autofree char *before = describe_state (build);
  g_autofree char *last = NULL;
  g_autofree char *after = NULL;

  /* make does not know that its objects were built with other flags. Automake's rules can loop
   * when forced, so such a project is left for its user to clean. */
  g_file_get_contents (stamp, &last, NULL, NULL);
  if (g_strcmp0 (last, before) != 0 && !g_file_test (autoconf, G_FILE_TEST_EXISTS))
    {
      g_autofree char *flags = g_strconcat (get_variable (build, "GNUMAKEFLAGS"), " -B", NULL);

      set_variable (build, "GNUMAKEFLAGS", flags);
      g_remove (stamp);
    }
  if (!run_step (build, (const char *[]){ "/bin/sh", "-c", command, NULL }, command, NULL))
    return FALSE;
  after = describe_state (build);
  /* Without the stamp, the next build is merely a full one. */
  hl_host_write_file (stamp, after, 0600, NULL);
  return TRUE;
}

static char *
compile_source (Build *build, const char *compiler, const char *source)
{
  g_autofree char *installed = hl_host_find_program (compiler);
  g_autofree char *name = g_path_get_basename (source);
  g_autofree char *shown = g_strdup_printf ("%s -O2 %s %s %s", compiler, build->flags, name,
                                            get_variable (build, "HOTLINE_LINK_FLAGS"));
  g_autofree char *program = NULL;
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;

  if (!installed)
    {
      hl_run_result_fail (build->result, _ ("Install the package of that name."),
                          _ ("The compiler “%s” is not installed"), compiler);
      return NULL;
    }
  program = hl_build_dup_program (build->config);
  g_strv_builder_add_many (words, compiler, "-O2", "-pthread", source, "-o", program, "-lm", NULL);
  /* Functions that are not marked inline stay apart, so that the profile reads like the source.
   * Whoever names a level gets that level, though. */
  if (!strstr (build->config->flags, "-O"))
    g_strv_builder_add_many (words, "-fno-inline-functions", "-fno-inline-small-functions",
                             "-fno-inline-functions-called-once", "-fno-optimize-sibling-calls",
                             NULL);
  if (g_str_equal (compiler, "gfortran"))
    g_strv_builder_add_many (words, "-J", build->cache, NULL);
  argv = g_strv_builder_end (words);
  if (!run_step (build, (const char *const *) argv, shown,
                 _ ("A source file is compiled alone. If the program has more files or needs a "
                    "library, build it as usual, and choose the built program instead.")))
    return NULL;
  return g_steal_pointer (&program);
}

static char *
build_program (Build *build)
{
  const HlRunConfig *config = build->config;
  const char *compiler = hl_build_find_compiler (config->program);
  g_autoptr (GError) error = NULL;
  g_autofree char *program = NULL;

  if (compiler || *config->build)
    {
      g_mkdir_with_parents (build->cache, 0700);
      if (!add_stand_ins (build, &error))
        hl_run_result_fail (build->result, NULL, "%s", error->message);
      if (error || (*config->build && !run_build_command (build)))
        return NULL;
    }
  else if (*config->flags || *config->link_static || *config->remarks)
    hl_run_result_warn (build->result,
                        _ ("Enter a build command, or choose the source file as the program."),
                        _ ("Nothing is built, so the options for the compiler have no effect"));
  program = hl_run_config_dup_program (config);
  if (!hl_sandbox_test_file (program, G_FILE_TEST_IS_REGULAR))
    {
      hl_run_result_fail (build->result, _ ("Check the program, the folder and the build command."),
                          _ ("There is no file %s"), program);
      return NULL;
    }
  return compiler ? compile_source (build, compiler, program) : g_steal_pointer (&program);
}

char *
hl_build_run (const HlRunConfig *config,
              const HlRecorder *recorder,
              const HlHostCommand *base,
              HlRunResult *result,
              GCancellable *cancellable)
{
  g_autofree char *flags =
      g_strchomp (g_strconcat (recorder->compile_flags, *config->remarks ? " " HL_REMARKS_FLAG : "",
                               " ", config->flags, NULL));
  g_autofree char *cache = dup_cache (config);
  Build build = {
    config, flags, base, result, cancellable, cache, g_strdupv ((GStrv) base->environment)
  };
  char *program = build_program (&build);

  g_strfreev (build.environment);
  return program;
}
