/* Jobs lie among the user's data, which the nodes of a cluster share, and which nothing cleans. */

#include "run/remote/hl-served-job.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "base/hl-error.h"
#include "run/remote/hl-remote-answer.h"

#define ORDER_NAME "order"

static char *
dup_folder (const char *id)
{
  return g_build_filename (g_get_user_data_dir (), "hotline", "jobs", id, NULL);
}

/* Takes `order`. */
static HlServedJob *
job_new (const char *folder, HlRemoteOrder *order)
{
  HlServedJob *self = g_new (HlServedJob, 1);

  *self = (HlServedJob){ .folder = g_strdup (folder),
                         .answer_folder = g_build_filename (folder, "answer", NULL),
                         .order = order,
                         .lock_fd = -1 };
  return self;
}

/* NFS locks only a file that is open for writing. */
static int
open_lock (const HlServedJob *self)
{
  g_autofree char *path = hl_served_job_dup_path (self, ORDER_NAME);

  return open (path, O_RDWR | O_CLOEXEC);
}

HlServedJob *
hl_served_job_create (GBytes *order, GError **error)
{
  HlRemoteOrder *decoded = hl_remote_order_decode (order);
  g_autofree char *folder = decoded ? dup_folder (decoded->id) : NULL;
  g_autoptr (HlServedJob) self = decoded ? job_new (folder, decoded) : NULL;
  g_autofree char *path = self ? hl_served_job_dup_path (self, ORDER_NAME) : NULL;
  gsize length;
  const char *data = g_bytes_get_data (order, &length);

  if (!self)
    {
      g_set_error_literal (error, HL_ERROR, HL_ERROR_INVALID, g_strerror (EBADMSG));
      return NULL;
    }
  if (g_mkdir_with_parents (self->answer_folder, 0700) != 0)
    {
      hl_error_set_from_errno (error, folder);
      return NULL;
    }
  if (!g_file_set_contents_full (path, data, (gssize) length, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                 error))
    return NULL;
  self->lock_fd = open_lock (self);
  flock (self->lock_fd, LOCK_EX);
  return g_steal_pointer (&self);
}

HlServedJob *
hl_served_job_open (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, ORDER_NAME, NULL);
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);
  g_autoptr (GBytes) bytes = g_file_load_bytes (file, NULL, NULL, NULL);
  HlRemoteOrder *order = bytes ? hl_remote_order_decode (bytes) : NULL;

  return order ? job_new (folder, order) : NULL;
}

HlServedJob *
hl_served_job_find (const char *id)
{
  g_autofree char *folder = g_uuid_string_is_valid (id) ? dup_folder (id) : NULL;

  return folder ? hl_served_job_open (folder) : NULL;
}

void
hl_served_job_free (HlServedJob *self)
{
  if (self->lock_fd >= 0)
    close (self->lock_fd);
  hl_remote_order_free (self->order);
  g_free (self->folder);
  g_free (self->answer_folder);
  g_free (self);
}

gboolean
hl_served_job_is_tended (const HlServedJob *self)
{
  int fd = open_lock (self);
  gboolean is_locked = fd >= 0 && flock (fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;

  if (fd >= 0)
    close (fd);
  return is_locked;
}

char *
hl_served_job_dup_path (const HlServedJob *self, const char *name)
{
  return g_build_filename (self->folder, name, NULL);
}

gboolean
hl_served_job_set_mark (const HlServedJob *self, const char *name)
{
  g_autofree char *path = hl_served_job_dup_path (self, name);
  int fd = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

  return fd >= 0 && close (fd) == 0;
}

gboolean
hl_served_job_has_mark (const HlServedJob *self, const char *name)
{
  g_autofree char *path = hl_served_job_dup_path (self, name);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

void
hl_served_job_give_up (const HlServedJob *self, const HlRunResult *result)
{
  if (!hl_remote_answer_exists (self->answer_folder))
    hl_remote_answer_write (&(HlRemoteAnswer){ 0 }, result, self->answer_folder, NULL);
}
