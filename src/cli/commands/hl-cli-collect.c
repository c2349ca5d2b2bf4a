/* The command "collect": fetches the runs that are still on their hosts. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>
#include <stdio.h>

#include "cli/hl-cli-recording.h"
#include "run/hl-runner.h"
#include "run/remote/hl-ticket.h"

/* So many characters of an id tell one run from the others. */
#define SHORT_ID_LENGTH 8

typedef struct
{
  gboolean lists;
  gboolean waits;
  gboolean stops;
  gboolean forgets;
} Options;

static char *
describe (const HlTicket *ticket)
{
  g_autofree char *title = hl_run_config_dup_title (ticket->config);
  g_autofree char *rest = hl_ticket_describe (ticket);
  g_autofree char *line =
      g_strdup_printf ("%.*s  %s  %s", SHORT_ID_LENGTH, ticket->id, title, rest);

  return hl_defuse_text (line);
}

static HlExitStatus
collect (const HlTicket *ticket, const Options *options)
{
  g_autofree char *line = describe (ticket);
  HlRunRequest request = { .config = ticket->config,
                           .terminal_fd = HL_HOST_OWN_STREAMS,
                           .ticket = ticket->id,
                           .patience = options->waits ? HL_JOB_WAIT : HL_JOB_LEAVE };
  g_autoptr (HlRunResult) result = NULL;

  if (options->lists)
    {
      puts (line);
      return HL_EXIT_SUCCESS;
    }
  if (options->forgets)
    return hl_ticket_forget (ticket->id)
               ? HL_EXIT_SUCCESS
               : hl_cli_complain (HL_EXIT_FAILURE, _ ("That run is being collected elsewhere"));
  hl_cli_tell ("%s", line);
  if (options->stops)
    request.patience = HL_JOB_STOP;
  result = hl_runner_run (&request, NULL);
  if (result->is_on_host && !result->failure)
    return HL_EXIT_UNDECIDED;
  hl_cli_end_recording (ticket->config, result, ticket->output, FALSE);
  return result->path || (options->stops && result->was_interrupted && !result->is_on_host)
             ? HL_EXIT_SUCCESS
             : HL_EXIT_FAILURE;
}

/* Returns the tickets whose ids start with one of the names, or all without any. Returns NULL after
 * saying that a name stands for none, or for several. */
static GPtrArray *
choose (const GPtrArray *tickets, GStrv names)
{
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();

  if (!*names)
    g_ptr_array_extend (chosen, (GPtrArray *) tickets, NULL, NULL);
  for (; *names; names++)
    {
      guint n_before = chosen->len;

      for (guint i = 0; i < tickets->len; i++)
        if (g_str_has_prefix (((HlTicket *) tickets->pdata[i])->id, *names))
          g_ptr_array_add (chosen, tickets->pdata[i]);
      if (chosen->len != n_before + 1)
        {
          hl_cli_tell (_ ("“%s” does not name one waiting run; --list lists them"), *names);
          return NULL;
        }
    }
  return g_steal_pointer (&chosen);
}

HlExitStatus
hl_cli_collect (char **arguments)
{
  Options options = { 0 };
  const GOptionEntry entries[] = {
    { .long_name = "list",
      .arg_data = &options.lists,
      .description = N_ ("Only list them, and contact no host") },
    { .long_name = "wait",
      .arg_data = &options.waits,
      .description = N_ ("Wait for the jobs that have not ended") },
    { .long_name = "stop",
      .arg_data = &options.stops,
      .description = N_ ("Stop those jobs, and keep what they have recorded") },
    { .long_name = "forget",
      .arg_data = &options.forgets,
      .description = N_ ("Give up the named runs, and leave their hosts as they are") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("[ID…]");
  g_auto (GStrv) words = g_strdupv (arguments);
  g_autoptr (GPtrArray) tickets = NULL;
  g_autoptr (GPtrArray) chosen = NULL;
  g_autoptr (GError) error = NULL;
  HlExitStatus status = HL_EXIT_SUCCESS;

  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  g_option_context_set_summary (context, _ ("Fetches the runs that are still on their hosts."));
  if (!g_option_context_parse_strv (context, &words, &error))
    return hl_cli_complain (HL_EXIT_USAGE, "%s", error->message);
  if (options.forgets && !words[1])
    return hl_cli_complain (HL_EXIT_USAGE, _ ("--forget needs the id of a run"));
  tickets = hl_ticket_list (NULL);
  chosen = choose (tickets, words + 1);
  if (!chosen)
    return HL_EXIT_FAILURE;
  if (chosen->len == 0 && !options.lists)
    hl_cli_tell (_ ("No run is waiting on a host"));
  for (guint i = 0; i < chosen->len; i++)
    {
      HlExitStatus own = collect (chosen->pdata[i], &options);

      if (status != HL_EXIT_FAILURE && own != HL_EXIT_SUCCESS)
        status = own;
    }
  return status;
}
