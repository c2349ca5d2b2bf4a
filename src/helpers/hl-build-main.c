/* Usage: hotline-build make|cmake|meson SOURCES FOLDER [ARGUMENT...]
 *
 * Builds a project in FOLDER, and leaves any build in SOURCES alone. The arguments go to the build
 * tool.
 */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "run/build/hl-build-compilers.h"
#include "run/build/hl-build-copy.h"
#include "run/build/hl-build-ledger.h"
#include "run/host/hl-host.h"

#define EXIT_USAGE 2

/* Each script runs in FOLDER, which is also its $0. Only Make needs a copy of the sources there. */
static const struct
{
  const char *name;
  const char *script;
} systems[] = {
  { .name = "make", .script = "exec make -C \"$0\" -j \"$(nproc)\" \"$@\"" },
  { .name = "cmake",
    .script = "cmake -S \"$HOTLINE_ORIGIN\" -B \"$0\" -DCMAKE_BUILD_TYPE=RelWithDebInfo && "
              "exec cmake --build \"$0\" --parallel \"$(nproc)\" \"$@\"" },
  { .name = "meson",
    .script = "{ [ -f build.ninja ] || meson setup --buildtype debugoptimized \"$0\" "
              "\"$HOTLINE_ORIGIN\"; } && exec ninja -C \"$0\" \"$@\"" },
};

/* Returns whether the folder can be built in. An earlier build that bears no mark of Hotline's may
 * hold something of the user's, so it is put aside; a folder of anything else is refused. */
static gboolean
claim_folder (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  g_autofree char *aside = g_strconcat (folder, ".old", NULL);

  if (!dir || !g_dir_read_name (dir) || hl_build_folder_is_private (folder))
    return TRUE;
  if (!hl_folder_holds (folder, ".hotline-copied") && !hl_folder_holds (folder, "CMakeCache.txt")
      && !hl_folder_holds (folder, "meson-private"))
    return FALSE;
  if (rename (folder, aside) != 0)
    return FALSE;
  g_printerr ("hotline-build: the earlier build is in %s\n", aside);
  return TRUE;
}

/* Unlike SIG_IGN, a handler is not inherited by the build tool. */
static void
ignore_signal (int number)
{
}

static gboolean
run (const char *script,
     const HlBuildCopy *copy,
     const HlBuildScope *scope,
     char **arguments,
     int *status,
     GError **error)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) environment = NULL;
  g_auto (GStrv) argv = NULL;
  HlHostCommand command = { .folder = scope->copy, .terminal_fd = HL_HOST_OWN_STREAMS };
  HlHostExit outcome;

  hl_build_copy_confine (copy, words);
  g_strv_builder_add_many (words, "/bin/sh", "-c", script, scope->copy, NULL);
  g_strv_builder_addv (words, (const char **) arguments);
  argv = g_strv_builder_end (words);
  if (!hl_build_use_stand_ins (&environment, scope->copy, scope->within, error))
    return FALSE;
  command.argv = (const char *const *) argv;
  command.environment = (const char *const *) environment;
  /* These signals reach the build tool too, and the copy must still be emptied after it. */
  signal (SIGINT, ignore_signal);
  signal (SIGTERM, ignore_signal);
  if (!hl_host_run (&command, &outcome, NULL, error))
    return FALSE;
  *status = outcome.repeat.status < 0 ? EXIT_FAILURE : (int) outcome.repeat.status;
  return TRUE;
}

static int
build (guint system, const char *sources, const char *folder, char **arguments)
{
  g_autofree char *words = g_strjoinv (" ", arguments);
  g_autofree char *recipe = g_strjoin ("\n", systems[system].name, sources,
                                       hl_build_getenv (NULL, "HOTLINE_COMPILE_FLAGS"),
                                       hl_build_getenv (NULL, "HOTLINE_LINK_FLAGS"), words, NULL);
  HlBuildScope scope = { .folder = sources,
                         .command = words,
                         .within = sources,
                         .copy = folder,
                         .is_left_empty = !g_str_equal (systems[system].name, "make") };
  g_autoptr (GError) error = NULL;
  g_autoptr (HlBuildCopy) copy = hl_build_copy_new (&scope, recipe, NULL, &error);
  int status = EXIT_FAILURE;

  if (copy && run (systems[system].script, copy, &scope, arguments, &status, &error))
    {
      if (status != EXIT_SUCCESS && hl_build_copy_get_missing_input (copy))
        g_printerr ("hotline-build: %s is too large to copy\n",
                    hl_build_copy_get_missing_input (copy));
      return status;
    }
  g_printerr ("hotline-build: %s\n", error->message);
  return EXIT_FAILURE;
}

/* Returns the index of a build system, or -1. */
static int
find_system (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (systems); i++)
    if (g_str_equal (systems[i].name, name))
      return (int) i;
  return -1;
}

int
main (int argc, char **argv)
{
  int system = argc > 3 ? find_system (argv[1]) : -1;
  g_autofree char *sources = NULL;
  g_autofree char *folder = NULL;

  if (system < 0)
    {
      g_printerr ("Usage: hotline-build make|cmake|meson SOURCES FOLDER [ARGUMENT...]\n");
      return EXIT_USAGE;
    }
  sources = hl_sandbox_resolve (argv[2]);
  folder = hl_sandbox_resolve (argv[3]);
  if (!g_file_test (sources, G_FILE_TEST_IS_DIR))
    {
      g_printerr ("hotline-build: there is no folder %s\n", sources);
      return EXIT_USAGE;
    }
  if (hl_path_is_within (sources, folder) || !claim_folder (folder))
    {
      g_printerr ("hotline-build: %s holds other files; name an empty folder\n", folder);
      return EXIT_USAGE;
    }
  return build (system, sources, folder, argv + 4);
}
