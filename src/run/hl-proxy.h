/* What a sandboxed Hotline and hotline-proxy say to each other, over a socket.
 *
 * flatpak-spawn alone does not do: it loses the command's times and the signal that ended it, sends
 * SIGTERM to one process only, and cannot pass on SIGKILL. So the proxy stands by on the host.
 *
 * Each byte that Hotline sends is a signal for the command's process group. Hanging up kills that
 * group. The proxy sends one HlProxyReport, when the command has ended.
 */

#pragma once

#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

#define HL_PROXY_FD 3

typedef struct
{
  int start_errno; /* 0 if the command started */
  pid_t pid;
  int wait_status;
  int64_t wall_ns;
  struct rusage usage;
} HlProxyReport;
