/* How busy a server was, and the waits that hold up its work.
 *
 * A server waits for clients, and its spare threads wait for work. That is idleness, which no fix
 * would save. So a wait counts only if its kind shows that there was work to do meanwhile.
 */

#include "analysis/findings/hl-detection-private.h"

#include "model/hl-metric.h"
#include "model/hl-profile-traits.h"
#include "model/record/hl-record.h"

#define LEAST_HELD_SHARE 0.2
/* Below this part of the time, that there was little to record matters more than what there was. */
#define NEARLY_IDLE_PART 0.02
/* Allocators and loggers keep threads that sleep, or write, and do next to nothing. A thread is
 * taken for one of those if another has used this many times its processor time. */
#define BACKGROUND_RATIO 10
/* Less of a thread's waiting than this may look idle by chance, as a page fault does. */
#define LEAST_IDLE_PART 0.01

#define C_NAMES(names) "^(_|GI_|libc_)*(" names ")(64)?(_nocancel|_time64)?(@.*)?$"

static const char *const hold_up_names[HL_N_HOLD_UPS] = {
  [HL_HOLD_UP_LOCK] = C_NAMES ("pthread_(mutex|rwlock)_\\w*lock\\w*|lll_lock_wait\\w*"
                               "|mtx_(timed)?lock|flock|lockf|fcntl"),
  /* read() is left out, as one from a client looks like one from a disk or another server. */
  [HL_HOLD_UP_TRANSFER] = C_NAMES ("f?sync|fdatasync|msync|sync_file_range|p?writev?|preadv?"
                                   "|sendfile|send(to|msg)?|open(at)?|rename(at)?|unlink(at)?"
                                   "|ftruncate|(posix_)?fallocate|connect|getaddrinfo"),
  [HL_HOLD_UP_SLEEP] = C_NAMES ("u?sleep|(clock_)?nanosleep|thrd_sleep"),
};

static gpointer
compile_patterns (gpointer unused)
{
  static GRegex *patterns[HL_N_HOLD_UPS];

  for (guint kind = 0; kind < HL_N_HOLD_UPS; kind++)
    patterns[kind] = g_regex_new (hold_up_names[kind], G_REGEX_RAW, 0, NULL);
  return patterns;
}

/* Returns HL_N_HOLD_UPS for a function that is of no kind. */
static HlHoldUp
classify (const char *name)
{
  static GOnce once = G_ONCE_INIT;
  GRegex **patterns = g_once (&once, compile_patterns, NULL);
  guint kind = 0;

  while (kind < HL_N_HOLD_UPS && !g_regex_match (patterns[kind], name, 0, NULL))
    kind++;
  return kind;
}

/* What a stack waits for. */
typedef struct
{
  HlHoldUp kind; /* HL_N_HOLD_UPS if it is idle */
  HlId site;     /* the location of the user's innermost frame; or HL_NONE */
  HlId call;     /* the outermost function of that kind below it */
} Wait;

static Wait
find_wait (const HlDetection *self, HlId stack)
{
  const HlProfile *profile = self->profile;
  Wait wait = { .kind = HL_N_HOLD_UPS, .site = HL_NONE, .call = HL_NONE };

  for (; stack != HL_NONE && wait.site == HL_NONE; stack = profile->stack_parent[stack])
    {
      HlId function = hl_profile_get_stack_function (profile, stack);
      HlHoldUp kind = classify (profile->functions[function].name);

      if (hl_detection_is_users (self, function))
        wait.site = profile->stack_location[stack];
      else if (kind != HL_N_HOLD_UPS)
        {
          wait.kind = kind;
          wait.call = function;
        }
    }
  return wait;
}

/* Returns a wait for each stack. It is set only for those that were ever blocked. */
static Wait *
find_waits (const HlDetection *self, HlId blocked)
{
  const HlProfile *profile = self->profile;
  g_autofree guint8 *is_found = g_new0 (guint8, profile->n_stacks);
  Wait *waits = g_new0 (Wait, profile->n_stacks);

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      HlId stack = profile->sample_stack[i];

      if (profile->sample_values[blocked][i] > 0 && !is_found[stack])
        {
          waits[stack] = find_wait (self, stack);
          is_found[stack] = TRUE;
        }
    }
  return waits;
}

typedef struct
{
  gint64 running_ns, blocked_ns, idle_ns;
  gboolean waits_for_work;
} Habits;

/* Returns those of each thread and, last, the greatest of all. */
static Habits *
find_habits (const HlProfile *profile, const Wait *waits, HlId running, HlId blocked)
{
  Habits *habits = g_new0 (Habits, profile->n_threads + 1);
  Habits *most = &habits[profile->n_threads];

  for (HlId i = 0; i < profile->n_samples; i++)
    {
      HlId thread = hl_profile_get_sample_thread (profile, i);

      if (thread == HL_NONE)
        continue;
      habits[thread].running_ns += profile->sample_values[running][i];
      habits[thread].blocked_ns += profile->sample_values[blocked][i];
      if (waits[profile->sample_stack[i]].kind == HL_N_HOLD_UPS)
        habits[thread].idle_ns += profile->sample_values[blocked][i];
    }
  for (Habits *own = habits; own < most; own++)
    {
      own->waits_for_work = own->idle_ns > LEAST_IDLE_PART * own->blocked_ns;
      most->waits_for_work |= own->waits_for_work;
      most->running_ns = MAX (most->running_ns, own->running_ns);
    }
  return habits;
}

/* A thread that never waits for work, where others do, keeps a pace of its own, as one that evicts
 * from a cache does. No request waits for it. */
static gboolean
is_background (const Habits *own, const Habits *most, HlHoldUp kind)
{
  return own->running_ns < most->running_ns / BACKGROUND_RATIO
         || (kind == HL_HOLD_UP_SLEEP && !own->waits_for_work && most->waits_for_work);
}

/* The time for which threads were blocked in one way. */
typedef struct
{
  double total_ns;
  GHashTable *by_site, *by_call;
} Tally;

static void
tally_waits (const HlDetection *self, Tally *tallies, HlId running, HlId blocked)
{
  const HlProfile *profile = self->profile;
  g_autofree Wait *waits = find_waits (self, blocked);
  g_autofree Habits *habits = find_habits (profile, waits, running, blocked);

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      gint64 blocked_ns = hl_call_graph_weigh_sample (self->graph, blocked, i);
      HlId thread = hl_profile_get_sample_thread (profile, i);
      const Wait *wait = &waits[profile->sample_stack[i]];

      if (blocked_ns <= 0 || thread == HL_NONE || wait->kind == HL_N_HOLD_UPS
          || is_background (&habits[thread], &habits[profile->n_threads], wait->kind))
        continue;
      tallies[wait->kind].total_ns += blocked_ns;
      hl_sums_add (tallies[wait->kind].by_call, wait->call, blocked_ns);
      if (wait->site != HL_NONE)
        hl_sums_add (tallies[wait->kind].by_site, wait->site, blocked_ns);
    }
}

static void
report_hold_up (HlDetection *self, HlHoldUp kind, const Tally *tally, double working_ns)
{
  HlFinding finding = {
    .type = HL_FINDING_HELD_UP,
    .share = tally->total_ns / working_ns,
    .is_caveat = TRUE,
    .hold_up = { .kind = kind, .blocked_ns = tally->total_ns, .working_ns = working_ns },
  };
  HlId site;

  hl_sums_take_greatest (tally->by_site, &site);
  hl_sums_take_greatest (tally->by_call, &finding.hold_up.call);
  finding.place = hl_place_of_location (self->profile, site);
  hl_detection_add (self, finding);
}

/* Returns whether it found any. */
static gboolean
detect_hold_ups (HlDetection *self)
{
  HlId running = hl_profile_find_role (self->profile, HL_ROLE_PROCESSOR_TIME);
  HlId blocked = hl_profile_find_role (self->profile, HL_ROLE_BLOCKED_TIME);
  guint n_earlier = self->findings->len;
  double running_ns, working_ns;
  Tally tallies[HL_N_HOLD_UPS];

  if (running == HL_NONE || blocked == HL_NONE)
    return FALSE;
  for (guint kind = 0; kind < HL_N_HOLD_UPS; kind++)
    tallies[kind] = (Tally){ .by_site = hl_sums_new (), .by_call = hl_sums_new () };
  tally_waits (self, tallies, running, blocked);

  working_ns = running_ns = (double) hl_call_graph_sum_role (self->graph, HL_ROLE_PROCESSOR_TIME);
  for (guint kind = 0; kind < HL_N_HOLD_UPS; kind++)
    working_ns += tallies[kind].total_ns;
  for (guint kind = 0; kind < HL_N_HOLD_UPS; kind++)
    {
      if (tallies[kind].total_ns > MAX (LEAST_HELD_SHARE * working_ns, 0))
        report_hold_up (self, kind, &tallies[kind], working_ns);
      g_hash_table_unref (tallies[kind].by_site);
      g_hash_table_unref (tallies[kind].by_call);
    }
  if (self->findings->len == n_earlier)
    return FALSE;

  /* The other findings are shares of the running alone. */
  for (guint i = 0; i < n_earlier; i++)
    hl_detection_get_finding (self, i)->weight *= running_ns / working_ns;
  return TRUE;
}

/* Other recorders slow the server so much that its processor time says little. */
static gboolean
keeps_pace (const HlProfile *profile)
{
  return hl_profile_has_trait (profile,
                               HL_TRAIT_MEASURES_WAITING | HL_TRAIT_SAMPLES_RUNNING_THREADS);
}

void
hl_detect_server_activity (HlDetection *self)
{
  const HlProfile *profile = self->graph->original;
  const HlRunFacts *facts = hl_profile_get_run_facts (profile);
  const HlRepeat *repeat = hl_run_facts_get_typical (facts);
  gboolean is_held_up;
  gint64 running_ns;
  double busy_part;

  if (!self->is_server)
    return;
  is_held_up = detect_hold_ups (self);
  if (!repeat || repeat->wall_ns <= 0 || !keeps_pace (profile) || *facts->config->start_paused)
    return;
  running_ns = hl_add_known (repeat->user_ns, repeat->system_ns);
  if (running_ns < 0 && hl_metric_is_processor_time (&profile->metrics[profile->default_metric]))
    running_ns = repeat->cost;
  if (running_ns < 0)
    return;

  busy_part = (double) running_ns / repeat->wall_ns;
  hl_detection_add (self,
                    (HlFinding){
                        .type = HL_FINDING_SERVER_ACTIVITY,
                        .share = busy_part,
                        .place = HL_NOWHERE,
                        .is_caveat = TRUE,
                        .activity = { .running_ns = running_ns,
                                      .elapsed_ns = repeat->wall_ns,
                                      .is_idle = busy_part < NEARLY_IDLE_PART && !is_held_up },
                    });
}
