/* A run on another machine, or in Slurm's queue. It goes one way through these parts:
 *
 *   HlTicket        hl-ticket.h         a note here, by which it can be found again
 *   HlRemoteOrder   hl-remote-order.h   what the host is to do
 *   HlRemoteJob     hl-remote-job.h     this side of the conversation, over hl-connection.h
 *                   hl-serve.h          the host's side, where it is an ordinary run
 *   HlRemoteAnswer  hl-remote-answer.h  the stored run, which joins the history here
 */

#pragma once

#include "run/hl-runner.h"

G_BEGIN_DECLS

/* The part of hl_runner_run() for such a configuration, or for a ticket. It blocks. */
void
hl_remote_run (const HlRunRequest *request, const HlRunControls *controls, HlRunResult *result);

/* As hl_runner_dup_command_line(). It contacts no host, and so gives only the user's own words. */
char *hl_remote_dup_command_line (const HlRunConfig *config, HlRunResult *result);

G_END_DECLS
