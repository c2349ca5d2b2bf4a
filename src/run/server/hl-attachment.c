/* Keeps a process's number, name and identity together in a configuration. */

#include "run/server/hl-attachment.h"

#include <glib/gi18n.h>

/* Returns 0 if the field holds no number. */
static GPid
get_pid (const HlRunConfig *config)
{
  guint64 pid = 0;

  g_ascii_string_to_unsigned (config->attach, 10, 1, G_MAXINT, &pid, NULL);
  return (GPid) pid;
}

void
hl_attachment_set (HlRunConfig *config, const HlProcess *process)
{
  g_return_if_fail (config != NULL);

  g_autofree char *number = process ? g_strdup_printf ("%d", process->pid) : NULL;

  hl_run_config_set (config, "attach", number);
  hl_run_config_set (config, "attach-name", process ? process->name : NULL);
  hl_run_config_set (config, "attach-identity", process ? process->identity : NULL);
}

void
hl_attachment_pin (HlRunConfig *config)
{
  g_return_if_fail (config != NULL);

  g_autoptr (HlProcess) process =
      get_pid (config) ? hl_process_find (get_pid (config), NULL) : NULL;

  if (process)
    hl_attachment_set (config, process);
}

gboolean
hl_attachment_check (const HlRunConfig *config, HlRunResult *result)
{
  g_return_val_if_fail (config != NULL && result != NULL, FALSE);

  const char *remedy = _ ("Choose the process again.");
  g_autoptr (HlProcess) process = NULL;
  g_autoptr (GError) error = NULL;

  if (!get_pid (config))
    return TRUE;
  process = hl_process_find (get_pid (config), &error);
  if (!process)
    /* Translators: a number, and the system's reason */
    return hl_run_result_fail (result, remedy, _ ("Cannot attach to process %s: %s"),
                               config->attach, error->message);
  if (!g_str_equal (process->identity, config->attach_identity))
    return hl_run_result_fail (result, remedy,
                               _ ("The number %s may have passed to another process since it was "
                                  "chosen"),
                               config->attach);
  return TRUE;
}
