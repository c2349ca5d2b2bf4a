#include "run/hl-host-flatpak.h"

#include <dlfcn.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "run/hl-run-config.h"
#include "symbols/hl-binary.h"
#include "symbols/hl-sandbox.h"

GStrv
hl_flatpak_wrap (const HlHostCommand *command, GStrv variables, GError **error)
{
  g_autofree char *proxy = hl_host_find_companion ("hotline-proxy");
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  if (!proxy)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("Hotline’s “%s” is missing"),
                   "hotline-proxy");
      return NULL;
    }
  g_strv_builder_add_many (words, "flatpak-spawn", "--host", "--directory=/",
                           "--forward-fd=" G_STRINGIFY (HL_PROXY_FD), proxy, command->folder, NULL);
  g_strv_builder_addv (words, (const char **) variables);
  g_strv_builder_add (words, "--");
  g_strv_builder_addv (words, (const char **) command->argv);
  return g_strv_builder_end (words);
}

gboolean
hl_flatpak_read_report (int fd, const HlHostCommand *command, HlProxyReport *report, GError **error)
{
  HlProxyReport sent;

  if (recv (fd, &sent, sizeof sent, MSG_DONTWAIT) == sizeof sent)
    *report = sent;
  /* A proxy that is killed along with its command has no time to report. */
  else if (report->wait_status == W_EXITCODE (128 + SIGKILL, 0))
    report->wait_status = W_EXITCODE (0, SIGKILL);
  else if (!WIFSIGNALED (report->wait_status))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                           _ ("Cannot start programs outside the sandbox. Hotline needs permission "
                              "to talk to org.freedesktop.Flatpak."));
      return FALSE;
    }
  if (report->start_errno != 0)
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (report->start_errno),
                 /* Translators: a program, and the system's reason */
                 _ ("Cannot start %s: %s"), command->argv[0], g_strerror (report->start_errno));
  return report->start_errno == 0;
}

static GStrv
ask_environment (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GStrvBuilder) entries = g_strv_builder_new ();
  HlHostCommand command = { (const char *[]){ "env", "-0", NULL }, .folder = "/",
                            .terminal_fd = HL_HOST_NO_STREAMS, .transcript = text,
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

/* The host may lack the libraries that a companion was built with, or have older ones. So a script
 * starts it with the runtime's own loader, whose options the profiled program does not inherit. */
static char *
write_starter (const char *program)
{
  g_autofree char *loader = export_loader ();
  g_autofree char *system = g_path_get_dirname (loader ? loader : "");
  g_autofree char *own = hl_sandbox_export ("/app/lib");
  g_autofree char *libraries = g_strconcat (own, ":", system, NULL);
  g_autofree char *line = hl_run_join_words (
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
hl_flatpak_export_companion (const char *path)
{
  g_autofree char *exported = hl_sandbox_export (path);
  g_autoptr (HlBinary) binary =
      g_str_has_suffix (path, ".so") ? NULL : hl_binary_open (path, NULL, NULL);

  return binary ? write_starter (exported) : g_steal_pointer (&exported);
}
