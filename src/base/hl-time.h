/* The system's kinds of time, as nanoseconds. */

#pragma once

#include <glib.h>
#include <sys/time.h>
#include <time.h>

G_BEGIN_DECLS

static inline gint64
hl_timeval_to_ns (struct timeval time)
{
  return ((gint64) time.tv_sec * G_USEC_PER_SEC + time.tv_usec) * 1000;
}

static inline gint64
hl_timespec_to_ns (struct timespec time)
{
  return (gint64) time.tv_sec * G_USEC_PER_SEC * 1000 + time.tv_nsec;
}

static inline struct timespec
hl_ns_to_timespec (gint64 ns)
{
  const gint64 ns_per_second = (gint64) G_USEC_PER_SEC * 1000;

  return (struct timespec){ .tv_sec = ns / ns_per_second, .tv_nsec = ns % ns_per_second };
}

G_END_DECLS
