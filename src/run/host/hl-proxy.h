/* What Hotline and hotline-proxy say to each other, over a socket. The proxy stands by a command
 * for one of three reasons.
 *
 * From a sandbox, flatpak-spawn alone does not do: it loses the command's times and the signal that
 * ended it, sends SIGTERM to one process only, and cannot pass on SIGKILL.
 *
 * On a terminal of Hotline's own, someone must lead the session, as a shell does. If the command
 * did, its end would send SIGHUP to the processes that it leaves behind.
 *
 * Inside a seal, it times the command alone, without the making of the seal.
 *
 * Each byte that Hotline sends is a signal for the command's process group. Hanging up kills that
 * group. The proxy sends one HlProxyReport, when the command has ended.
 */

#pragma once

#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

typedef struct
{
  int start_errno; /* 0 if the command started */
  pid_t pid;
  int wait_status;
  int64_t wall_ns;
  struct rusage usage;
} HlProxyReport;
