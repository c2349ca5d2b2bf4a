/* Lists the inherited descriptors once, when the process starts. */

#include "run/host/hl-host-descriptors.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct
{
  int fd;
  off_t input_offset; /* where reading was to start; -1 unless it is a file for reading only */
} Inherited;

static GArray *inherited;

/* This runs before main(), since not every library marks its own descriptors to be closed on exec.
 */
__attribute__ ((constructor)) static void
list_inherited (void)
{
  g_autoptr (GDir) dir = g_dir_open ("/proc/self/fd", 0, NULL);

  inherited = g_array_new (FALSE, FALSE, sizeof (Inherited));
  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      Inherited entry = { .fd = (int) strtol (name, NULL, 10), .input_offset = -1 };

      if (entry.fd <= STDERR_FILENO || fcntl (entry.fd, F_GETFD) != 0)
        continue;
      if ((fcntl (entry.fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
        entry.input_offset = lseek (entry.fd, 0, SEEK_CUR);
      g_array_append_val (inherited, entry);
    }
}

void
hl_host_add_inherited_fds (GArray *fds)
{
  g_return_if_fail (fds != NULL);

  for (guint i = 0; i < inherited->len; i++)
    g_array_append_val (fds, g_array_index (inherited, Inherited, i).fd);
}

void
hl_host_rewind_inherited_inputs (void)
{
  for (guint i = 0; i < inherited->len; i++)
    {
      const Inherited *entry = &g_array_index (inherited, Inherited, i);

      if (entry->input_offset >= 0)
        lseek (entry->fd, entry->input_offset, SEEK_SET);
    }
}
