/* A ticket is a configuration's key file, named by the job. Its output is in a link beside it. */

#include "run/remote/hl-ticket.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "base/hl-error.h"
#include "base/hl-time.h"
#include "run/project/hl-project.h"

#define OUTPUT_SUFFIX ".output"

static char *
dup_path (const char *id, const char *suffix)
{
  return g_strconcat (g_get_user_data_dir (), "/hotline/tickets/", id, suffix, NULL);
}

HlTicket *
hl_ticket_create (const char *id, const HlRunConfig *config, const char *output, GError **error)
{
  g_autofree char *path = dup_path (id, "");
  g_autofree char *link = dup_path (id, OUTPUT_SUFFIX);
  g_autofree char *absolute = output ? g_canonicalize_filename (output, NULL) : NULL;
  HlTicket *self;

  if (!hl_run_config_save (config, path, error))
    return NULL;
  self = !absolute || symlink (absolute, link) == 0 ? hl_ticket_take (id) : NULL;
  if (!self)
    {
      hl_error_set_from_errno (error, path);
      g_unlink (path);
      return NULL;
    }
  /* A key file loses what is not UTF-8. */
  hl_run_config_free (self->config);
  self->config = hl_run_config_copy (config);
  return self;
}

/* Those who only list take a shared lock for a moment, so whoever wants to hold it tries again. */
static gboolean
lock (int fd, int operation)
{
  for (int n_tries = operation == LOCK_EX ? 20 : 1; n_tries > 0; n_tries--)
    {
      if (flock (fd, operation | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return TRUE;
      g_usleep (G_TIME_SPAN_MILLISECOND * 10);
    }
  return FALSE;
}

static HlTicket *
read_ticket (const char *id, int operation)
{
  g_autofree char *path = dup_path (id, "");
  g_autofree char *link = dup_path (id, OUTPUT_SUFFIX);
  g_autoptr (HlTicket) self = g_new0 (HlTicket, 1);
  struct stat info;

  self->lock_fd = g_uuid_string_is_valid (id) ? open (path, O_RDWR | O_CLOEXEC) : -1;
  if (self->lock_fd < 0 || !lock (self->lock_fd, operation) || stat (path, &info) != 0)
    return NULL;
  self->id = g_strdup (id);
  self->config = hl_run_config_load (path);
  self->output = g_file_read_link (link, NULL);
  self->ordered_us = hl_timespec_to_ns (info.st_mtim) / 1000;
  if (operation == LOCK_SH)
    flock (self->lock_fd, LOCK_UN);
  return g_steal_pointer (&self);
}

HlTicket *
hl_ticket_take (const char *id)
{
  return read_ticket (id, LOCK_EX);
}

void
hl_ticket_remove (HlTicket *self)
{
  g_autofree char *path = dup_path (self->id, "");
  g_autofree char *link = dup_path (self->id, OUTPUT_SUFFIX);

  g_unlink (path);
  g_unlink (link);
}

gboolean
hl_ticket_forget (const char *id)
{
  g_autoptr (HlTicket) self = hl_ticket_take (id);

  if (self)
    hl_ticket_remove (self);
  return self != NULL;
}

void
hl_ticket_free (HlTicket *self)
{
  if (self->lock_fd >= 0)
    close (self->lock_fd);
  g_clear_pointer (&self->config, hl_run_config_free);
  g_free (self->id);
  g_free (self->output);
  g_free (self);
}

char *
hl_ticket_describe (const HlTicket *self)
{
  g_autoptr (GDateTime) time = g_date_time_new_from_unix_local (self->ordered_us / G_USEC_PER_SEC);
  g_autofree char *when = time ? g_date_time_format (time, "%F %R") : g_strdup ("");
  g_autofree char *where = hl_run_config_dup_machine (self->config);

  return g_strconcat (where ? where : "", " · ", when, NULL);
}

static int
compare_oldest_first (gconstpointer left, gconstpointer right)
{
  const HlTicket *a = *(HlTicket *const *) left, *b = *(HlTicket *const *) right;

  return (a->ordered_us > b->ordered_us) - (a->ordered_us < b->ordered_us);
}

static gboolean
is_for_history (const HlTicket *ticket, const char *history)
{
  g_autofree char *own = hl_project_dup_folder (ticket->config);

  return !ticket->output && g_str_equal (own, history);
}

GPtrArray *
hl_ticket_list (const HlRunConfig *config)
{
  g_autofree char *folder = dup_path ("", "");
  g_autofree char *history = config ? hl_project_dup_folder (config) : NULL;
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GPtrArray *tickets = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_ticket_free);

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autoptr (HlTicket) ticket = read_ticket (name, LOCK_SH);

      if (ticket && (!history || is_for_history (ticket, history)))
        g_ptr_array_add (tickets, g_steal_pointer (&ticket));
    }
  g_ptr_array_sort (tickets, compare_oldest_first);
  return tickets;
}
