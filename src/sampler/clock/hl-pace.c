/* In a short run, a thread is watched from each sample until its next system call. Interrupts begin
 * after the second such sample in a row, so that only long computations have them, and the change
 * of pace shifts little weight. A thread that the rounds sample alone is watched all the time,
 * unless it makes so many calls that this would slow it. Its time in calls is then measured, as
 * waking a thread looks like running to a round. */

#include "sampler/clock/hl-pace.h"

/* Once the program has run for this long, its timers have given enough samples. */
#define YOUTH_NS (200 * HL_NS_PER_MS)
#define SAMPLES_BEFORE_INTERRUPTS 2
/* A timer that lets this many intervals pass is taken to have failed. Its signal may be blocked. */
#define SILENT_INTERVALS 25
/* Watching is given up if a thread makes this many calls in this time. */
#define MAX_CALLS 250
#define CALLS_PERIOD_NS (100 * HL_NS_PER_MS)
/* A thread that only the tracer has displaced is back on its core within this time. */
#define PROMPT_NS 300000
#define CALL_SAMPLE_NS HL_NS_PER_MS
/* A thread that waits for a core for more than one part in this many of its time gets it at ticks,
 * whatever its own beat. */
#define QUEUED_SHARE 4

static gboolean
lacks_timer (const HlTracee *thread)
{
  return thread->timer_interval_ns == 0 || thread->pace.is_timer_silent;
}

static gboolean
is_sampled_by_rounds (const HlTracee *thread)
{
  return lacks_timer (thread) || (thread->pace.keeps_beat && thread->pace.is_watched);
}

static gboolean
needs_watching (const HlTracee *thread)
{
  const HlPace *pace = &thread->pace;
  /* A child's SIGCHLD may cut a call, which can be finished only if its arguments are known. */
  gboolean may_lose_arguments = pace->is_parent && !hl_arch_keeps_arguments;

  return (lacks_timer (thread) || pace->keeps_beat || may_lose_arguments) && !pace->calls_too_often;
}

static void
check_timer (HlTracee *thread, const HlPhase *phase)
{
  const HlSchedule *schedule = &thread->look.schedule;
  HlPace *pace = &thread->pace;
  gint64 unsampled_ns = thread->pending_cpu_ns + schedule->cpu_ns - thread->counted.cpu_ns;

  if (pace->keeps_beat)
    return;
  if (unsampled_ns > SILENT_INTERVALS * thread->timer_interval_ns)
    pace->is_timer_silent = TRUE;
  if (phase && schedule->queued_ns < schedule->cpu_ns / QUEUED_SHARE + HL_NS_PER_MS)
    pace->keeps_beat =
        hl_beat_add_look (&pace->beat, phase, thread->look.activity == HL_ACTIVITY_RUNNING);
}

gboolean
hl_pace_note_look (HlTracee *thread, const HlPhase *phase, gint64 round_ns)
{
  HlPace *pace = &thread->pace;

  if (!lacks_timer (thread))
    check_timer (thread, phase);
  if (thread->look.activity != HL_ACTIVITY_RUNNING || pace->is_in_call)
    return FALSE;
  if (is_sampled_by_rounds (thread))
    pace->owed_ns += round_ns;
  else if (pace->n_quiet_samples >= SAMPLES_BEFORE_INTERRUPTS)
    pace->owed_ns = round_ns;
  return pace->owed_ns > 0;
}

gboolean
hl_pace_wants_stop (const HlTracee *thread)
{
  return needs_watching (thread) && !thread->pace.is_watched;
}

void
hl_pace_note_fork (HlTracee *thread)
{
  thread->pace.is_parent = TRUE;
}

void
hl_pace_note_call (HlTracee *thread, gboolean is_entry, guint64 pc)
{
  HlPace *pace = &thread->pace;

  if (!is_entry && pace->is_in_call && is_sampled_by_rounds (thread))
    pace->in_calls_ns += thread->counted.cpu_ns - pace->cpu_at_entry_ns;
  pace->cpu_at_entry_ns = thread->counted.cpu_ns;
  pace->is_in_call = is_entry;
  pace->call_pc = pace->is_watched ? pc : 0;
  pace->n_quiet_samples = 0;
  if (pace->is_watched || !is_sampled_by_rounds (thread))
    pace->owed_ns = 0;
  if (!is_entry || !pace->is_watched || ++pace->n_calls < MAX_CALLS)
    return;
  pace->calls_too_often = thread->counted_ns - pace->calls_since_ns < CALLS_PERIOD_NS;
  pace->calls_since_ns = thread->counted_ns;
  pace->n_calls = 0;
}

/* Calls are sampled at their exits, after uneven amounts of time, lest that be always the same. */
static gint64
weigh_call (HlPace *pace)
{
  gint64 in_calls_ns = pace->in_calls_ns;

  if (pace->is_in_call || in_calls_ns < CALL_SAMPLE_NS * g_random_double_range (0.5, 1.5))
    return 0;
  pace->in_calls_ns = 0;
  return in_calls_ns;
}

/* A thread that is queued for a core looks as if it were running. But it stands where it lost the
 * core, which need not be where its time goes. */
static gboolean
was_queued (const HlTracee *thread)
{
  return thread->counted.queued_ns - thread->look.schedule.queued_ns > PROMPT_NS;
}

gint64
hl_pace_weigh_stop (HlTracee *thread, gboolean is_timed, guint64 pc, gint64 total_ns)
{
  HlPace *pace = &thread->pace;
  gint64 owed_ns = pace->owed_ns;
  guint n_before = pace->n_quiet_samples;

  pace->owed_ns = 0;
  if (is_sampled_by_rounds (thread) && pc == pace->call_pc)
    return weigh_call (pace);
  if (is_sampled_by_rounds (thread))
    return was_queued (thread) ? 0 : owed_ns;
  if (!is_timed && owed_ns == 0)
    return 0;

  pace->n_quiet_samples = total_ns < YOUTH_NS ? n_before + 1 : 0;
  if (n_before >= SAMPLES_BEFORE_INTERRUPTS)
    return thread->pending_cpu_ns;
  /* This one stands between a long interval and a short one. */
  if (pace->n_quiet_samples == SAMPLES_BEFORE_INTERRUPTS)
    return (thread->timer_interval_ns + HL_QUICKEST_PACE_NS) / 2;
  return thread->timer_interval_ns;
}

gboolean
hl_pace_note_resumption (HlTracee *thread)
{
  HlPace *pace = &thread->pace;

  if (!pace->is_watched)
    {
      pace->calls_since_ns = thread->counted_ns;
      pace->n_calls = 0;
    }
  pace->is_watched = needs_watching (thread);
  if (!pace->is_watched)
    {
      pace->is_in_call = FALSE;
      pace->call_pc = 0;
    }
  return pace->is_watched || pace->n_quiet_samples > 0;
}
