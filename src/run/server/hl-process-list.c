/* Describes processes as a GVariant, which is the same whether it is made here or by the helper. */

#include "run/server/hl-process-list.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <time.h>

#include "base/hl-sandbox.h"
#include "base/hl-time.h"
#include "run/host/hl-host.h"
#include "run/server/hl-sockets.h"

/* The members of an HlProcess, in their order. */
#define LIST_TYPE "a(isssayaqxdu)"

#define WATCHING_US (G_USEC_PER_SEC / 4)
#define BUSY_CORES 0.05
#define MAX_COMMAND_BYTES 2000
#define IDENTITY_DIGITS 16

char *
hl_process_dup_identity (const HlProcessStat *stat)
{
  g_return_val_if_fail (stat != NULL, NULL);

  g_autofree char *boot = NULL;
  g_autofree char *text = NULL;
  char *digest;

  g_file_get_contents ("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
  text = g_strdup_printf ("%s %d %" G_GINT64_FORMAT, boot ? boot : "", stat->pid, stat->start_ns);
  /* Run files are handed on, and are not to name the machine. */
  digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
  digest[IDENTITY_DIGITS] = '\0';
  return digest;
}

/* Puts a space for each character that ends a word or a line, or turns the text around. */
static char *
make_line (const char *bytes, gsize length)
{
  g_autofree char *spaced = g_memdup2 (bytes, length + 1);
  g_autofree char *valid = NULL;
  GString *line = g_string_new (NULL);

  for (gsize i = 0; i < length; i++)
    if (spaced[i] == '\0')
      spaced[i] = ' ';
  valid = g_utf8_make_valid (spaced, length);
  for (const char *at = valid; *at; at = g_utf8_next_char (at))
    {
      gunichar c = g_utf8_get_char (at);

      g_string_append_unichar (line, g_unichar_isgraph (c) && !g_unichar_isspace (c) ? c : ' ');
    }
  return g_strstrip (g_string_free (line, FALSE));
}

/* The kernel cuts a long name short, but the first word of the command may have all of it. */
static char *
dup_name (const HlProcessStat *stat, const char *first_word)
{
  g_autofree char *program = g_path_get_basename (first_word);
  gboolean is_cut = strlen (stat->name) == HL_PROCESS_NAME_BYTES
                    && g_str_has_prefix (program, stat->name) && !strchr (program, ' ');
  const char *name = is_cut ? program : stat->name;

  return make_line (name, MIN (strlen (name), NAME_MAX));
}

static GVariant *
describe (const HlProcessStat *stat, const HlSockets *sockets, double use, guint n_children)
{
  gsize length = 0;
  g_autofree char *words = hl_process_read_file (stat->pid, "cmdline", &length);
  g_autofree char *command = make_line (words ? words : "", MIN (length, MAX_COMMAND_BYTES));
  g_autofree char *name = dup_name (stat, words ? words : "");
  g_autofree char *identity = hl_process_dup_identity (stat);
  g_autofree char *link = g_strdup_printf ("/proc/%d/cwd", stat->pid);
  g_autofree char *folder = g_file_read_link (link, NULL);
  g_autoptr (GArray) ports = g_array_new (FALSE, FALSE, sizeof (guint16));
  struct timespec now;

  hl_sockets_find (sockets, stat->pid, ports);
  clock_gettime (CLOCK_BOOTTIME, &now);
  return g_variant_new (
      "(isss^ay@aqxdu)", stat->pid, identity, name, command, folder ? folder : "",
      g_variant_new_fixed_array (G_VARIANT_TYPE_UINT16, ports->data, ports->len, sizeof (guint16)),
      MAX (hl_timespec_to_ns (now) - stat->start_ns, 0), use, n_children);
}

static gboolean
is_own (const HlProcessStat *process)
{
  g_autofree char *folder = g_strdup_printf ("/proc/%d", process->pid);
  GStatBuf info;

  return process->pid != getpid () && g_stat (folder, &info) == 0 && info.st_uid == getuid ()
         && hl_process_is_open_to_us (process->pid);
}

static void
add_own (GVariantBuilder *list, const HlSockets *sockets)
{
  g_autoptr (GArray) earlier = hl_process_tree_read_all ();
  gint64 start_us = g_get_monotonic_time ();

  g_usleep (WATCHING_US);
  for (guint i = 0; i < earlier->len; i++)
    {
      const HlProcessStat *then = &g_array_index (earlier, HlProcessStat, i);
      double watched_ns = (g_get_monotonic_time () - start_us) * 1e3;
      guint n_children = 0;
      HlProcessStat now;
      gint64 used_ns;

      if (!is_own (then) || !hl_process_stat_read (then->pid, &now))
        continue;
      for (guint other = 0; other < earlier->len; other++)
        n_children += g_array_index (earlier, HlProcessStat, other).parent == now.pid;
      used_ns = now.own_ns - then->own_ns;
      g_variant_builder_add_value (
          list, describe (&now, sockets, MAX (used_ns, 0) / watched_ns, n_children));
    }
}

static GVariant *
read_here (GPid pid)
{
  g_autoptr (HlSockets) sockets = hl_sockets_read ();
  GVariantBuilder list;
  HlProcessStat stat;

  g_variant_builder_init (&list, G_VARIANT_TYPE (LIST_TYPE));
  if (pid == 0)
    add_own (&list, sockets);
  else if (hl_process_stat_read (pid, &stat))
    g_variant_builder_add_value (&list, describe (&stat, sockets, 0, 0));
  return g_variant_ref_sink (g_variant_builder_end (&list));
}

char *
hl_process_list_print (GPid pid)
{
  g_autoptr (GVariant) list = read_here (pid);

  return g_variant_print (list, FALSE);
}

static GVariant *
ask_helper (GPid pid, GCancellable *cancellable, GError **error)
{
  g_autofree char *helper = hl_host_find_helper ("hotline-processes");
  g_autofree char *number = g_strdup_printf ("%d", pid);
  g_autofree char *answer = NULL;
  gboolean has_succeeded = FALSE;

  if (helper)
    answer =
        hl_host_ask ("/", (const char *[]){ helper, number, NULL }, &has_succeeded, cancellable);
  if (has_succeeded)
    return g_variant_parse (G_VARIANT_TYPE (LIST_TYPE), answer, NULL, NULL, error);
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                       _ ("Cannot list the processes outside the sandbox"));
  return NULL;
}

static HlProcess *
unpack (GVariant *list, gsize index)
{
  HlProcess *self = g_new (HlProcess, 1);
  g_autoptr (GVariantIter) ports = NULL;
  guint16 port;

  g_variant_get_child (list, index, "(isss^ayaqxdu)", &self->pid, &self->identity, &self->name,
                       &self->command, &self->folder, &ports, &self->age_ns, &self->processor_use,
                       &self->n_children);
  self->ports = g_array_new (FALSE, FALSE, sizeof (guint16));
  while (g_variant_iter_next (ports, "q", &port))
    g_array_append_val (self->ports, port);
  return self;
}

static GPtrArray *
read_on_host (GPid pid, GCancellable *cancellable, GError **error)
{
  g_autoptr (GVariant) list =
      hl_sandbox_is_active () ? ask_helper (pid, cancellable, error) : read_here (pid);
  GPtrArray *processes;

  if (!list)
    return NULL;
  processes = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_process_free);
  for (gsize i = 0; i < g_variant_n_children (list); i++)
    g_ptr_array_add (processes, unpack (list, i));
  return processes;
}

static int
compare_likeliest_first (gconstpointer left, gconstpointer right)
{
  const HlProcess *a = *(HlProcess *const *) left, *b = *(HlProcess *const *) right;
  gboolean is_busy = MAX (a->processor_use, b->processor_use) >= BUSY_CORES;

  if (is_busy && a->processor_use != b->processor_use)
    return a->processor_use > b->processor_use ? -1 : 1;
  if ((a->ports->len > 0) != (b->ports->len > 0))
    return a->ports->len > 0 ? -1 : 1;
  /* Workers share their server's port, and the server stands for them all. */
  if (a->ports->len > 0 && a->n_children != b->n_children)
    return a->n_children > b->n_children ? -1 : 1;
  return (a->age_ns > b->age_ns) - (a->age_ns < b->age_ns);
}

GPtrArray *
hl_process_list_own (GCancellable *cancellable, GError **error)
{
  GPtrArray *processes = read_on_host (0, cancellable, error);

  if (processes)
    g_ptr_array_sort (processes, compare_likeliest_first);
  return processes;
}

HlProcess *
hl_process_find (GPid pid, GError **error)
{
  g_return_val_if_fail (pid > 0, NULL);

  g_autoptr (GPtrArray) found = read_on_host (pid, NULL, error);

  if (found && found->len == 0)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, g_strerror (ESRCH));
  return found && found->len > 0 ? g_ptr_array_steal_index (found, 0) : NULL;
}

HlProcess *
hl_process_copy (const HlProcess *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  HlProcess *copy = g_memdup2 (self, sizeof *self);

  copy->identity = g_strdup (self->identity);
  copy->name = g_strdup (self->name);
  copy->command = g_strdup (self->command);
  copy->folder = g_strdup (self->folder);
  copy->ports = g_array_copy (self->ports);
  return copy;
}

void
hl_process_free (HlProcess *self)
{
  g_free (self->identity);
  g_free (self->name);
  g_free (self->command);
  g_free (self->folder);
  g_array_unref (self->ports);
  g_free (self);
}
