/* The folder lies in the user's cache folder, which other hosts of a cluster see too, unlike
 * /tmp. */

#include "run/hl-scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

char *
hl_scratch_make_folder (HlRunResult *result)
{
  g_autofree char *parent = g_build_filename (g_get_user_cache_dir (), "hotline", NULL);
  g_autofree char *folder = g_build_filename (parent, "run-XXXXXX", NULL);

  g_mkdir_with_parents (parent, 0700);
  if (g_mkdtemp (folder))
    return g_steal_pointer (&folder);
  /* Translators: a folder, and the system's reason */
  hl_run_result_fail (result, NULL, _ ("Cannot make a folder in %s: %s"), parent,
                      g_strerror (errno));
  return NULL;
}

/* Anything built with -pg would overwrite the user's gmon.out, and anything built for gcov would
 * add to their counts: even a tool that the build itself runs. */
static void
divert_stray_output (HlScratch *self)
{
  g_autofree char *stray = g_build_filename (self->folder, "stray", NULL);

  self->environment = g_environ_setenv (self->environment, "GMON_OUT_PREFIX", stray, TRUE);
  self->environment = g_environ_setenv (self->environment, "GCOV_PREFIX", stray, FALSE);
}

/* Returns NULL unless the program's input can be read only once. `path` is NULL for standard
 * input. */
static GInputStream *
open_piped_input (const char *path, int terminal_fd)
{
  GStatBuf info;
  int fd;

  if (!path && terminal_fd == HL_HOST_OWN_STREAMS && !isatty (STDIN_FILENO))
    return g_unix_input_stream_new (STDIN_FILENO, FALSE);
  if (!path || g_stat (path, &info) != 0 || !S_ISFIFO (info.st_mode))
    return NULL;
  fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  return fd >= 0 ? g_unix_input_stream_new (fd, TRUE) : NULL;
}

static gboolean
save_piped_input (HlScratch *self, const HlRunControls *controls, HlRunResult *result)
{
  g_autoptr (GInputStream) input = open_piped_input (self->input, controls->terminal_fd);
  g_autoptr (GFileOutputStream) copy = NULL;
  g_autoptr (GFile) file = NULL;
  g_autoptr (GError) error = NULL;

  if (!input)
    return TRUE;
  g_free (self->input);
  self->input = g_build_filename (self->folder, "input", NULL);
  file = g_vfs_get_file_for_path (g_vfs_get_local (), self->input);
  copy = g_file_create (file, G_FILE_CREATE_PRIVATE, NULL, &error);
  if (copy)
    g_output_stream_splice (G_OUTPUT_STREAM (copy), input, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET,
                            controls->cancellable, &error);
  if (error)
    return hl_run_result_fail (result, NULL, "%s", error->message);
  return TRUE;
}

HlScratch *
hl_scratch_new (const HlRunSetup *setup,
                gboolean is_input_reread,
                const HlRunControls *controls,
                HlRunResult *result)
{
  g_autoptr (HlScratch) self = NULL;

  g_return_val_if_fail (setup != NULL && controls != NULL && result != NULL, NULL);

  self = g_new0 (HlScratch, 1);
  self->input = g_strdup (setup->input);
  self->environment = g_strdupv (setup->environment);
  self->folder = hl_scratch_make_folder (result);
  if (!self->folder)
    return NULL;
  divert_stray_output (self);
  if (is_input_reread && !save_piped_input (self, controls, result))
    return NULL;
  return g_steal_pointer (&self);
}

void
hl_scratch_free (HlScratch *self)
{
  if (self->folder)
    hl_host_remove_when_unused (self->folder);
  g_free (self->folder);
  g_free (self->input);
  g_strfreev (self->environment);
  g_free (self);
}
