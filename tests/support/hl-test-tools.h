/* Decides whether a test may be skipped on this machine.
 *
 * Each function asks the outside tool or the kernel itself, and runs none of Hotline's code: were
 * Hotline asked, a fault in it would pass for a missing tool. If the answer is no, the function
 * marks the test as skipped and returns FALSE, and the test must return. If it is yes, any failure
 * that follows is Hotline's:
 *
 *   if (!hl_test_needs_recorder ("perf"))
 *     return;
 *
 * Ask before putting a stand-in for the tool on PATH. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* `name` is looked up on PATH, unless it has a slash. */
gboolean hl_test_needs_program (const char *name);

/* The shell command must succeed, in an empty folder of its own. It must not start Hotline. */
gboolean hl_test_needs_command (const char *command);

/* The tool behind the recorder of this name must be able to record `true`. */
gboolean hl_test_needs_recorder (const char *recorder);

/* `perf record OPTIONS true` must succeed. */
gboolean hl_test_needs_perf (const char *options);

/* The processor must count instructions, which most virtual machines do not. */
gboolean hl_test_needs_hardware_counters (void);

/* bubblewrap must be able to mount an overlay in a namespace of its own. */
gboolean hl_test_needs_seal (void);

/* A process must be allowed to trace another that it did not start. */
gboolean hl_test_needs_attaching (void);

G_END_DECLS
