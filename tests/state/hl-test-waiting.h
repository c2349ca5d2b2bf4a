/* Waiting for the main loop and its workers, in tests without a window. */

#pragma once

#include "support/hl-test.h"

G_BEGIN_DECLS

#define HL_TEST_PATIENCE_US (60 * G_TIME_SPAN_SECOND)

/* A worker can change a condition without waking the main loop, so the loop must not block. */
static inline void
hl_test_spin (gint64 deadline_us, const char *condition)
{
  if (g_get_monotonic_time () > deadline_us)
    g_error ("Waited in vain at %s", condition);
  if (!g_main_context_iteration (NULL, FALSE))
    g_usleep (200);
}

/* Runs the main loop until the condition holds, and fails the test if it never does. */
#define hl_test_wait_for(condition)                                                                \
  for (gint64 deadline_ = g_get_monotonic_time () + HL_TEST_PATIENCE_US; !(condition);)            \
  hl_test_spin (deadline_, G_STRLOC ": " #condition)

/* Holds a worker until the test sets `is_open`, atomically. */
static inline void
hl_test_wait_at_gate (const int *is_open)
{
  while (!g_atomic_int_get (is_open))
    g_usleep (200);
}

G_END_DECLS
