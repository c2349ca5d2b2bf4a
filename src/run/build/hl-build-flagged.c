/* Locks the private folder, copies the project into it, and runs the command there with stand-ins
 * for the compilers. The copy of each file lies at that file's whole path, under the folder. */

#include "run/build/hl-build-flagged.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "run/build/hl-build-compilers.h"
#include "run/build/hl-build-copy.h"
#include "run/build/hl-build.h"
#include "run/build/hl-stand-in.h"
#include "run/targets/hl-project-files.h"

#define LOCK_POLL_US 100000
#define ASIDE_SUFFIX ".hotline-aside"

typedef struct
{
  const HlBuild *build;
  const char *link_flags;
  int lock_fd;
  HlBuildCopy *copy;
  char *start;   /* the copy of the folder where commands start */
  char *program; /* the copy of the chosen program */
  GStrv environment;
} FlaggedBuild;

static void
flagged_build_clear (FlaggedBuild *self)
{
  g_clear_pointer (&self->copy, hl_build_copy_free);
  if (self->lock_fd >= 0)
    close (self->lock_fd);
  g_free (self->start);
  g_free (self->program);
  g_strfreev (self->environment);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FlaggedBuild, flagged_build_clear)

static char *
locate (const char *folder, const char *original)
{
  g_autofree char *real = hl_sandbox_resolve (original);

  return g_strconcat (folder, real, NULL);
}

/* Another Hotline may be building the same program. */
static void
lock (FlaggedBuild *self)
{
  g_autofree char *path = g_strconcat (self->build->folder, ".lock", NULL);

  g_mkdir_with_parents (self->build->folder, 0700);
  self->lock_fd = open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  while (flock (self->lock_fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK
         && !g_cancellable_is_cancelled (self->build->cancellable))
    g_usleep (LOCK_POLL_US);
}

static void
set_variable (FlaggedBuild *self, const char *name, const char *value)
{
  self->environment = g_environ_setenv (self->environment, name, value, TRUE);
}

static void
relocate_variables (FlaggedBuild *self, GStrv entries)
{
  for (; entries && *entries; entries++)
    {
      g_autofree char *name = g_strndup (*entries, strcspn (*entries, "="));
      const char *value = hl_build_getenv (self->build->environment, name);
      g_autofree char *relocated = hl_build_copy_relocate (self->copy, value);

      if (!g_str_equal (relocated, value)
          && !g_regex_match_simple ("^(HOME|PATH|PWD|XDG_.*|GMON_OUT_PREFIX|GCOV_PREFIX)$", name,
                                    G_REGEX_RAW, 0))
        set_variable (self, name, relocated);
    }
}

/* "make install" must not put these products in the place of the user's. A prefix in the project is
 * already relocated, so there the folder comes twice, and a link undoes that. */
static void
divert_installation (FlaggedBuild *self)
{
  const char *folder = self->build->folder;
  g_autofree char *twice = g_strconcat (folder, folder, NULL);
  g_autofree char *parent = g_path_get_dirname (twice);
  g_autofree char *real = hl_sandbox_resolve (parent);

  set_variable (self, "DESTDIR", folder);
  if (hl_path_is_within (real, folder) && g_mkdir_with_parents (parent, 0700) == 0
      && symlink (folder, twice) != 0)
    g_debug ("%s: %s", twice, g_strerror (errno));
}

static gboolean
set_up_copy (FlaggedBuild *self, const char *flags, HlRunResult *result)
{
  const HlBuild *build = self->build;
  const HlRunConfig *config = build->config;
  g_autofree char *program = hl_sandbox_resolve (build->chosen);
  g_autofree char *commands = g_strjoin ("\n", config->build, config->test, NULL);
  /* What other stand-ins have built, they have not logged as these do. */
  g_autofree char *stand_in = g_compute_checksum_for_string (G_CHECKSUM_SHA1, HL_STAND_IN, -1);
  g_autofree char *recipe =
      g_strjoin ("\n", config->build, config->environment, flags, self->link_flags, stand_in, NULL);
  HlBuildScope scope = { .folder = build->base->folder,
                         .command = commands,
                         .program = program,
                         .within = "",
                         .copy = build->folder };
  g_auto (GStrv) inherited = g_get_environ ();
  g_autoptr (GError) error = NULL;

  lock (self);
  self->start = locate (build->folder, build->base->folder);
  self->program = locate (build->folder, program);
  self->environment = g_strdupv (build->environment);
  if ((self->copy = hl_build_copy_new (&scope, recipe, build->cancellable, &error)))
    {
      relocate_variables (self, inherited);
      relocate_variables (self, build->environment);
      set_variable (self, "HOTLINE_COMPILE_FLAGS", flags);
      set_variable (self, "HOTLINE_LINK_FLAGS", self->link_flags);
      divert_installation (self);
      hl_build_use_stand_ins (&self->environment, build->folder, "", &error);
    }
  if (g_cancellable_is_cancelled (build->cancellable))
    return hl_run_result_fail (result, NULL, _ ("The build was stopped"));
  if (error)
    return hl_run_result_fail (result, NULL, _ ("The project cannot be copied for its build: %s"),
                               error->message);
  return TRUE;
}

static GStrv
dup_argv (const FlaggedBuild *self, const char *text)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  hl_build_copy_confine (self->copy, words);
  g_strv_builder_add_many (words, "/bin/sh", "-c", text, NULL);
  return g_strv_builder_end (words);
}

/* Says why a command may fail in the copy although it works in the user's folder. */
static void
explain_failure (const FlaggedBuild *self, HlRunResult *result)
{
  const char *missing = hl_build_copy_get_missing_input (self->copy);

  if (g_cancellable_is_cancelled (self->build->cancellable))
    return;
  g_free (result->failure->remedy);
  result->failure->remedy =
      missing
          ? g_strdup_printf (_ ("Its private copy lacks %s, which is too large to copy."), missing)
          : g_strdup (_ ("It ran in a private copy, and may write nowhere else. Its messages are "
                         "in the terminal."));
}

static gboolean
run_command (const FlaggedBuild *self, const char *text, gboolean is_quiet, HlRunResult *result)
{
  g_autofree char *relocated = hl_build_copy_relocate (self->copy, text);
  g_autofree char *change = hl_words_join ((const char *[]){ "cd", self->start, NULL });
  g_autofree char *note =
      g_strdup_printf (_ ("a private copy, where compilers also get: %s%s"),
                       g_environ_getenv (self->environment, "HOTLINE_COMPILE_FLAGS"),
                       *self->link_flags ? " -static" : "");
  g_autofree char *shown = g_strdup_printf ("%s  # %s\n$ %s", change, note, relocated);
  g_auto (GStrv) argv = dup_argv (self, relocated);
  HlHostCommand command = { .argv = (const char *const *) argv,
                            .environment = (const char *const *) self->environment,
                            .folder = self->start,
                            .is_quiet = is_quiet };

  return hl_build_run_step (self->build, command, is_quiet ? NULL : shown, result);
}

GStrv
hl_build_list_unflagged (const char *folder)
{
  g_return_val_if_fail (folder != NULL, NULL);

  g_autofree char *log = g_build_filename (folder, HL_BUILD_UNFLAGGED_NAME, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_autofree char *text = NULL;
  g_auto (GStrv) lines =
      g_strsplit (g_file_get_contents (log, &text, NULL, NULL) ? text : "", "\n", -1);

  for (GStrv line = lines; *line; line++)
    if (hl_path_is_within (*line, folder) && !hl_build_copy_has_made (folder, *line)
        && g_hash_table_add (seen, *line))
      g_strv_builder_add (paths, *line);
  return g_strv_builder_end (paths);
}

/* Both systems name an object after its whole source file, which sets it apart from what an
 * assembler or another language's compiler makes. */
static gboolean
is_compiled_source (const char *folder, const char *path)
{
  g_autofree char *source = hl_text_find (path, "(.*)\\.o\\z");

  return source && hl_build_find_compiler (source) && hl_build_copy_has_made (folder, path);
}

char *
hl_build_find_bypassed (const char *folder)
{
  g_return_val_if_fail (folder != NULL, NULL);

  g_autofree char *log = hl_project_file_read (folder, HL_BUILD_FLAGGED_NAME);
  g_auto (GStrv) lines = g_strsplit (log ? log : "", "\n", -1);
  g_autoptr (GHashTable) flagged = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  for (GStrv line = lines; *line; line++)
    g_hash_table_add (flagged, *line);
  g_ptr_array_add (paths, g_strdup (folder));
  for (guint i = 0; i < paths->len; i++)
    {
      const char *path = paths->pdata[i];
      g_autoptr (GDir) dir =
          g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open (path, 0, NULL);

      if (g_str_has_suffix (path, ".o") && !g_hash_table_contains (flagged, path)
          && is_compiled_source (folder, path))
        return g_strdup (path);
      for (const char *name; dir && (name = g_dir_read_name (dir));)
        g_ptr_array_add (paths, g_build_filename (path, name, NULL));
    }
  return NULL;
}

static gboolean
has_makefile_beside (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return hl_build_has_makefile (folder);
}

/* A rule such as "lib/libx.a: ; $(MAKE) -C lib" remakes its library only if that is missing. So
 * what was linked without flags is put aside for one more build, and comes back if that fails. */
static gboolean
remake_unflagged (FlaggedBuild *self, HlRunResult *result)
{
  g_auto (GStrv) paths = hl_build_list_unflagged (self->build->folder);
  g_autoptr (GPtrArray) asides = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (HlRunResult) ignored = hl_run_result_new ();
  g_autofree char *make_flags = g_strdup (hl_build_getenv (self->environment, "GNUMAKEFLAGS"));
  g_autofree char *keep_going = g_strconcat (make_flags, " -k", NULL);
  gboolean is_whole;

  for (GStrv path = paths; *path; path++)
    {
      g_autofree char *aside = g_strconcat (*path, ASIDE_SUFFIX, NULL);

      if (has_makefile_beside (*path) && g_rename (*path, aside) == 0)
        g_ptr_array_add (asides, g_steal_pointer (&aside));
    }
  if (asides->len == 0)
    return TRUE;
  set_variable (self, "GNUMAKEFLAGS", keep_going);
  is_whole = run_command (self, self->build->config->build, TRUE, ignored);
  set_variable (self, "GNUMAKEFLAGS", make_flags);
  for (guint i = 0; i < asides->len; i++)
    {
      const char *aside = asides->pdata[i];
      g_autofree char *path = g_strndup (aside, strlen (aside) - strlen (ASIDE_SUFFIX));

      if (g_file_test (path, G_FILE_TEST_EXISTS))
        g_unlink (aside);
      else if (g_rename (aside, path) == 0)
        is_whole = FALSE;
    }
  /* The program may have been linked without the files that were aside, so it is linked again. */
  if (hl_build_copy_has_made (self->build->folder, self->program))
    g_unlink (self->program);
  return run_command (self, self->build->config->build, is_whole, result);
}

static gboolean
build_in_copy (FlaggedBuild *self, HlBuildOptions options, HlRunResult *result)
{
  const char *command = self->build->config->build;

  if (!run_command (self, command, FALSE, result)
      || (hl_build_copy_is_fresh (self->copy) && !remake_unflagged (self, result)))
    return FALSE;
  if (options & HL_BUILD_KEEP_SOURCES && hl_build_copy_restore_sources (self->copy))
    return run_command (self, command, FALSE, result);
  return TRUE;
}

gboolean
hl_build_run_flagged (const HlBuild *build,
                      const char *flags,
                      HlBuildOptions options,
                      HlRunResult *result)
{
  g_return_val_if_fail (build != NULL && flags != NULL && result != NULL, FALSE);

  g_auto (FlaggedBuild) self = { .build = build, .lock_fd = -1 };
  const char *unlike = NULL;

  /* The user's own products were linked as their build says. */
  self.link_flags =
      options & HL_BUILD_COMPARE ? "" : hl_build_getenv (build->environment, "HOTLINE_LINK_FLAGS");
  if (!set_up_copy (&self, flags, result))
    return FALSE;
  if (!build_in_copy (&self, options, result))
    {
      explain_failure (&self, result);
      return FALSE;
    }
  if (options & HL_BUILD_NEED_PROGRAM && !hl_build_copy_has_made (build->folder, self.program))
    unlike = build->chosen;
  else if (options & HL_BUILD_COMPARE)
    unlike = hl_build_copy_find_unlike (self.copy);
  if (!unlike)
    return TRUE;
  return hl_run_result_fail (
      result,
      _ ("If you build it with variables, add them to the Build Command. Or delete it, so "
         "that the command makes it anew."),
      /* Translators: a command, and a program or library */
      _ ("Built afresh by “%s”, %s is not the same: it had other options, "
         "or other sources"),
      build->config->build, strrchr (unlike, '/') + 1);
}

gint64
hl_build_test_flagged (const HlBuild *build)
{
  g_return_val_if_fail (build != NULL, HL_UNKNOWN);

  g_auto (FlaggedBuild) self = { .build = build, .lock_fd = -1 };
  g_autoptr (HlRunResult) result = hl_run_result_new ();

  self.link_flags = hl_build_getenv (build->environment, "HOTLINE_LINK_FLAGS");
  /* The run itself may have changed the project so much that nothing was kept. */
  if (!set_up_copy (&self, build->flags, result)
      || (hl_build_copy_is_fresh (self.copy)
          && !build_in_copy (&self, HL_BUILD_KEEP_SOURCES, result)))
    return HL_UNKNOWN;
  hl_build_copy_lend_rest (self.copy);
  if (!run_command (&self, build->config->test, FALSE, result))
    {
      explain_failure (&self, result);
      if (result->failure->remedy)
        hl_host_announce (build->base->terminal_fd, result->failure->remedy);
    }
  if (g_cancellable_is_cancelled (build->cancellable))
    return HL_UNKNOWN;
  return result->failure ? 1 : 0;
}

char *
hl_build_find_flagged (const char *folder, const char *original)
{
  g_return_val_if_fail (folder != NULL && original != NULL, NULL);

  g_autofree char *path = locate (folder, original);
  g_autofree char *flagged = g_build_filename (folder, HL_BUILD_FLAGGED_NAME, NULL);

  return hl_build_copy_has_made (folder, path) && g_file_test (flagged, G_FILE_TEST_EXISTS)
             ? g_steal_pointer (&path)
             : NULL;
}
