/* Another machine for the tests: a real sshd, and perhaps a real Slurm, on the loopback address.
 *
 * "there" is a host with a home folder of its own, $THERE/home, and with hotline-cli in
 * $THERE/host-bin. "locked" is the same, behind a key with the passphrase "open sesame". The first
 * test that needs them starts them, and they end with the test program. */

#pragma once

#include "support/hl-test.h"

G_BEGIN_DECLS

/* As in hl-test-tools.h. A test program calls only one of the two. They also write loop.c into the
 * test's folder, and build it as "loop". That prints "ready", makes as many additions in work() as
 * its argument says, or endless ones for 0, and prints "done". */
gboolean hl_test_needs_ssh_host (void);
gboolean hl_test_needs_slurm_host (void);

/* For shell commands: `await CONDITION` tries that until it holds, and fails after a minute.
 * An endless "loop" writes its number into working.PID once it has done some work: `await_work N`
 * waits for so many such files, and `has_ended` succeeds if none of their processes runs. */
#define HL_TEST_HOST_FUNCTIONS                                                                     \
  "await () { n=0; until eval \"$1\"; do [ $((n += 1)) -lt 1200 ] || exit 99; sleep 0.05; done; "  \
  "}; await_work () { await \"[ \\$(cat working.* 2>/dev/null | wc -l) = $1 ]\"; }; "              \
  "has_ended () { for pid in $(cat working.*); do [ ! -e /proc/$pid/cwd ] || return; done; }; "

/* Runs shell commands that may use those functions, and `cli` for hotline-cli. Their output and
 * errors must hold these texts, in this order. */
void hl_test_check_script (const char *commands, const char *const *wanted);
#define hl_assert_script(commands, ...)                                                            \
  hl_test_check_script (commands, (const char *[]){ __VA_ARGS__, NULL })

G_END_DECLS
