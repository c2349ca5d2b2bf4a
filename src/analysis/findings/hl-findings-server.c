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

/* The time for which threads were blocked in one way. */
typedef struct
{
  double total_ns;
  GHashTable *by_site; /* the location of the user's innermost frame */
  GHashTable *by_call; /* the outermost function of that kind below it */
} Tally;

static void
tally_wait (const HlDetection *self, Tally *tallies, HlId stack, gint64 blocked_ns)
{
  const HlProfile *profile = self->profile;
  HlHoldUp kind = HL_N_HOLD_UPS;
  HlId call = HL_NONE;

  for (; stack != HL_NONE; stack = profile->stack_parent[stack])
    {
      HlId function = hl_profile_get_stack_function (profile, stack);
      HlHoldUp own_kind = classify (profile->functions[function].name);

      if (own_kind != HL_N_HOLD_UPS && !hl_detection_is_users (self, function))
        {
          kind = own_kind;
          call = function;
        }
      else if (hl_detection_is_users (self, function))
        break;
    }
  if (call == HL_NONE)
    return;
  tallies[kind].total_ns += blocked_ns;
  hl_sums_add (tallies[kind].by_call, call, blocked_ns);
  if (stack != HL_NONE)
    hl_sums_add (tallies[kind].by_site, profile->stack_location[stack], blocked_ns);
}

/* Returns, for each stack, the time for which it blocked a thread that does the server's work. */
static gint64 *
sum_workers_waits (const HlDetection *self, HlId running, HlId blocked)
{
  const HlProfile *profile = self->profile;
  g_autofree gint64 *running_ns = g_new0 (gint64, profile->n_threads);
  gint64 *blocked_ns = g_new0 (gint64, profile->n_stacks);
  gint64 most_ns = 0;

  for (HlId i = 0; i < profile->n_samples; i++)
    {
      HlId thread = hl_profile_get_sample_thread (profile, i);

      if (thread == HL_NONE)
        continue;
      running_ns[thread] += profile->sample_values[running][i];
      most_ns = MAX (most_ns, running_ns[thread]);
    }
  for (HlId i = 0; i < profile->n_samples; i++)
    {
      HlId thread = hl_profile_get_sample_thread (profile, i);

      if (thread != HL_NONE && running_ns[thread] >= most_ns / BACKGROUND_RATIO)
        blocked_ns[profile->sample_stack[i]] +=
            hl_call_graph_weigh_sample (self->graph, blocked, i);
    }
  return blocked_ns;
}

static double
sum_metric (const HlDetection *self, HlId metric)
{
  double sum = 0;

  for (HlId i = 0; i < self->profile->n_samples; i++)
    sum += hl_call_graph_weigh_sample (self->graph, metric, i);
  return sum;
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
  g_autofree gint64 *blocked_ns = NULL;
  double running_ns, working_ns;
  Tally tallies[HL_N_HOLD_UPS];

  if (running == HL_NONE || blocked == HL_NONE)
    return FALSE;
  for (guint kind = 0; kind < HL_N_HOLD_UPS; kind++)
    tallies[kind] = (Tally){ .by_site = hl_sums_new (), .by_call = hl_sums_new () };
  blocked_ns = sum_workers_waits (self, running, blocked);
  for (HlId s = 0; s < self->profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    if (blocked_ns[s] > 0)
      tally_wait (self, tallies, s, blocked_ns[s]);

  working_ns = running_ns = sum_metric (self, running);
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
