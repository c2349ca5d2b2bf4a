/* Reads the file "stat" of every process, and joins them by their parents' numbers. */

#include "run/server/hl-process-tree.h"

#include <string.h>
#include <unistd.h>

/* The fields after the name, counted from 0. proc(5) counts them from 3. */
enum
{
  FIELD_STATE = 0,
  FIELD_PARENT = 1,
  FIELD_MINOR_FAULTS = 7,
  FIELD_CHILDRENS_MINOR_FAULTS = 8,
  FIELD_USER = 11,
  FIELD_SYSTEM = 12,
  FIELD_CHILDRENS_USER = 13,
  FIELD_CHILDRENS_SYSTEM = 14,
  FIELD_START = 19,
  N_FIELDS,
};

static gint64
get_number (GStrv fields, guint index)
{
  return g_ascii_strtoll (fields[index], NULL, 10);
}

static gint64
get_time_ns (GStrv fields, guint index)
{
  return get_number (fields, index) * (1000000000 / sysconf (_SC_CLK_TCK));
}

gboolean
hl_process_stat_parse (const char *text, HlProcessStat *stat)
{
  g_return_val_if_fail (text != NULL && stat != NULL, FALSE);

  /* A process chooses its name, which may hold spaces and brackets. */
  const char *opening = strchr (text, '(');
  const char *closing = opening ? strrchr (opening, ')') : NULL;
  g_auto (GStrv) fields = NULL;

  if (!closing || closing[1] != ' ')
    return FALSE;
  fields = g_strsplit (closing + 2, " ", N_FIELDS + 1);
  if (g_strv_length (fields) < N_FIELDS)
    return FALSE;
  *stat = (HlProcessStat){
    .pid = (GPid) g_ascii_strtoll (text, NULL, 10),
    .parent = (GPid) get_number (fields, FIELD_PARENT),
    .state = *fields[FIELD_STATE],
    .start_ns = get_time_ns (fields, FIELD_START),
    .own_ns = get_time_ns (fields, FIELD_USER) + get_time_ns (fields, FIELD_SYSTEM),
    .user_ns = get_time_ns (fields, FIELD_USER) + get_time_ns (fields, FIELD_CHILDRENS_USER),
    .system_ns = get_time_ns (fields, FIELD_SYSTEM) + get_time_ns (fields, FIELD_CHILDRENS_SYSTEM),
    .n_faults =
        get_number (fields, FIELD_MINOR_FAULTS) + get_number (fields, FIELD_CHILDRENS_MINOR_FAULTS),
  };
  g_strlcpy (stat->name, opening + 1, MIN ((gsize) (closing - opening), sizeof stat->name));
  return TRUE;
}

char *
hl_process_read_file (GPid pid, const char *name, gsize *length)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/%s", pid, name);
  char *text = NULL;

  g_file_get_contents (path, &text, length, NULL);
  return text;
}

gboolean
hl_process_stat_read (GPid pid, HlProcessStat *stat)
{
  g_autofree char *text = hl_process_read_file (pid, "stat", NULL);

  return text && hl_process_stat_parse (text, stat);
}

gboolean
hl_process_is_open_to_us (GPid pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/exe", pid);
  g_autofree char *executable = g_file_read_link (path, NULL);

  return executable != NULL;
}

GArray *
hl_process_tree_read_all (void)
{
  g_autoptr (GDir) dir = g_dir_open ("/proc", 0, NULL);
  GArray *all = g_array_new (FALSE, FALSE, sizeof (HlProcessStat));

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      HlProcessStat stat;
      guint64 pid;

      if (g_ascii_string_to_unsigned (name, 10, 1, G_MAXINT, &pid, NULL)
          && hl_process_stat_read ((GPid) pid, &stat))
        g_array_append_val (all, stat);
    }
  return all;
}

GArray *
hl_process_tree_read (GPid root)
{
  g_autoptr (GArray) others = hl_process_tree_read_all ();
  GArray *tree = g_array_new (FALSE, FALSE, sizeof (HlProcessStat));
  HlProcessStat stat;

  if (hl_process_stat_read (root, &stat))
    g_array_append_val (tree, stat);
  for (guint parent = 0; parent < tree->len; parent++)
    for (guint i = others->len; i-- > 0;)
      {
        stat = g_array_index (others, HlProcessStat, i);
        if (stat.pid == root || stat.parent != g_array_index (tree, HlProcessStat, parent).pid)
          continue;
        g_array_append_val (tree, stat);
        g_array_remove_index_fast (others, i);
      }
  return tree;
}
