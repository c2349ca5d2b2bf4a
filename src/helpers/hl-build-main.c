/* hotline-build make|cmake|meson SOURCES FOLDER [ARGUMENT...]
 *
 * Builds a project in FOLDER, and leaves the build in SOURCES alone. Arguments go to the build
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

/* Each runs in FOLDER, which is also its $0. Only Make needs a copy of the sources there. */
static const struct
{
  const char *name;
  const char *script;
} systems[] = {
  { "make", "exec make -C \"$0\" -j \"$(nproc)\" \"$@\"" },
  { "cmake", "cmake -S \"$HOTLINE_ORIGIN\" -B \"$0\" -DCMAKE_BUILD_TYPE=RelWithDebInfo && "
             "exec cmake --build \"$0\" --parallel \"$(nproc)\" \"$@\"" },
  { "meson", "{ [ -f build.ninja ] || meson setup --buildtype debugoptimized \"$0\" "
             "\"$HOTLINE_ORIGIN\"; } && exec ninja -C \"$0\" \"$@\"" },
};

/* A build folder that bears no mark of Hotline's may hold something of
 * the user's, so it is put aside. */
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
  /* These reach the build tool too, and the copy must still be emptied after it. */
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
      if (status != EXIT_SUCCESS && hl_build_copy_get_lack (copy))
        g_printerr ("hotline-build: %s is too large to copy\n", hl_build_copy_get_lack (copy));
      return status;
    }
  g_printerr ("hotline-build: %s\n", error->message);
  return EXIT_FAILURE;
}

int
main (int argc, char **argv)
{
  g_autofree char *sources = argc > 3 ? hl_sandbox_resolve (argv[2]) : NULL;
  g_autofree char *folder = argc > 3 ? hl_sandbox_resolve (argv[3]) : NULL;
  guint system = 0;

  while (folder && system < G_N_ELEMENTS (systems) && !g_str_equal (systems[system].name, argv[1]))
    system++;
  if (!folder || system == G_N_ELEMENTS (systems))
    g_printerr ("Usage: hotline-build make|cmake|meson SOURCES FOLDER [ARGUMENT...]\n");
  else if (!g_file_test (sources, G_FILE_TEST_IS_DIR))
    g_printerr ("hotline-build: there is no folder %s\n", sources);
  else if (hl_path_is_within (sources, folder) || !claim_folder (folder))
    g_printerr ("hotline-build: %s holds other files; name an empty folder\n", folder);
  else
    return build (system, sources, folder, argv + 4);
  return EXIT_USAGE;
}
