/* Starts commands through flatpak-spawn, and makes Hotline's helpers usable on the host. */

#include "run/host/hl-host-flatpak.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include "base/hl-sandbox.h"
#include "base/hl-words.h"
#include "symbols/elf/hl-binary.h"

void
hl_flatpak_add_launcher (GStrvBuilder *words, const GArray *passed_fds)
{
  g_return_if_fail (words != NULL && passed_fds != NULL);

  g_strv_builder_add_many (words, "flatpak-spawn", "--host", "--directory=/", NULL);
  for (guint i = 0; i < passed_fds->len; i++)
    {
      g_autofree char *option =
          g_strdup_printf ("--forward-fd=%d", g_array_index (passed_fds, int, i));

      g_strv_builder_add (words, option);
    }
}

static GStrv
ask_environment (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GStrvBuilder) entries = g_strv_builder_new ();
  HlHostCommand command = { .argv = (const char *[]){ "env", "-0", NULL },
                            .folder = "/",
                            .terminal_fd = HL_HOST_NO_STREAMS,
                            .transcript = text,
                            .is_quiet = TRUE };

  if (!hl_host_run (&command, &(HlHostExit){ 0 }, NULL, NULL))
    return NULL;
  for (gsize at = 0; at < text->len; at += strlen (text->str + at) + 1)
    g_strv_builder_add (entries, text->str + at);
  return g_strv_builder_end (entries);
}

GStrv
hl_flatpak_get_environment (void)
{
  G_LOCK_DEFINE_STATIC (environment);
  static GStrv environment;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&G_LOCK_NAME (environment));

  if (!environment)
    environment = ask_environment ();
  return environment;
}

static char *
export_loader (void)
{
  g_autofree char *path = NULL;
  Dl_info info;

  if (dladdr (GSIZE_TO_POINTER (getauxval (AT_BASE)), &info))
    path = realpath (info.dli_fname, NULL);
  return path ? hl_sandbox_export (path) : NULL;
}

/* The host may lack the libraries that a helper was built with, or have older ones. So a script
 * starts it with the runtime's own loader, whose options the profiled program does not inherit. */
static char *
write_starter (const char *program)
{
  g_autofree char *loader = export_loader ();
  g_autofree char *system = g_path_get_dirname (loader ? loader : "");
  g_autofree char *own = hl_sandbox_export ("/app/lib");
  g_autofree char *libraries = g_strconcat (own, ":", system, NULL);
  g_autofree char *line = hl_words_join (
      (const char *[]){ "exec", loader, "--library-path", libraries, program, NULL });
  g_autofree char *script = g_strdup_printf ("#!/bin/sh\n%s \"$@\"\n", line);
  g_autofree char *name = g_path_get_basename (program);
  g_autofree char *path =
      g_build_filename (g_get_user_cache_dir (), "hotline", "starters", name, NULL);
  g_autofree char *old = NULL;

  g_file_get_contents (path, &old, NULL, NULL);
  if (!loader || (g_strcmp0 (old, script) != 0 && !hl_host_write_file (path, script, 0700, NULL)))
    return NULL;
  return g_steal_pointer (&path);
}

char *
hl_flatpak_export_helper (const char *path)
{
  g_return_val_if_fail (path != NULL, NULL);

  g_autofree char *exported = hl_sandbox_export (path);
  g_autoptr (HlBinary) binary =
      g_str_has_suffix (path, ".so") ? NULL : hl_binary_open (path, NULL, NULL);

  return binary ? write_starter (exported) : g_steal_pointer (&exported);
}
