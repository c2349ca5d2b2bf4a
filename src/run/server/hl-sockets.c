/* The tables in /proc/net name each socket by an inode, as do the links in a process's "fd". */

#include "run/server/hl-sockets.h"

struct _HlSockets
{
  GHashTable *ports; /* by the target of a socket's link; 0 for a Unix socket */
};

/* A row of an Internet table, in a given state. */
#define INTERNET_ROW(state) "^ *\\d+: \\w+:(?<port>\\w+) \\S+ " state " (?:\\S+ +){5}(?<inode>\\d+)"
#define LISTENING_TCP_ROW INTERNET_ROW ("0A")
#define UNCONNECTED_UDP_ROW INTERNET_ROW ("07")
/* The flag is the one that listen() sets. */
#define LISTENING_UNIX_ROW "^\\w+: \\w+ \\w+ 00010000 \\w+ \\w+ +(?<inode>\\d+)"

static void
read_table (HlSockets *self, const char *path, const char *pattern)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *text = NULL;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return;
  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *inode = g_match_info_fetch_named (match, "inode");
      g_autofree char *port = g_match_info_fetch_named (match, "port");

      g_hash_table_insert (self->ports, g_strdup_printf ("socket:[%s]", inode),
                           GUINT_TO_POINTER (port ? g_ascii_strtoull (port, NULL, 16) : 0));
    }
}

HlSockets *
hl_sockets_read (void)
{
  HlSockets *self = g_new (HlSockets, 1);

  self->ports = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  read_table (self, "/proc/net/tcp", LISTENING_TCP_ROW);
  read_table (self, "/proc/net/tcp6", LISTENING_TCP_ROW);
  read_table (self, "/proc/net/udp", UNCONNECTED_UDP_ROW);
  read_table (self, "/proc/net/udp6", UNCONNECTED_UDP_ROW);
  read_table (self, "/proc/net/unix", LISTENING_UNIX_ROW);
  return self;
}

void
hl_sockets_free (HlSockets *self)
{
  g_hash_table_unref (self->ports);
  g_free (self);
}

static void
add_port (GArray *ports, guint16 port)
{
  guint at = 0;

  while (at < ports->len && g_array_index (ports, guint16, at) < port)
    at++;
  if (at == ports->len || g_array_index (ports, guint16, at) != port)
    g_array_insert_val (ports, at, port);
}

gboolean
hl_sockets_find (const HlSockets *self, GPid pid, GArray *ports)
{
  g_return_val_if_fail (self != NULL, FALSE);

  g_autofree char *folder = g_strdup_printf ("/proc/%d/fd", pid);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  gboolean has_one = FALSE;

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *link = g_build_filename (folder, name, NULL);
      g_autofree char *target = g_file_read_link (link, NULL);
      gpointer port;

      if (!target || !g_hash_table_lookup_extended (self->ports, target, NULL, &port))
        continue;
      has_one = TRUE;
      if (ports && port)
        add_port (ports, GPOINTER_TO_UINT (port));
    }
  return has_one;
}
