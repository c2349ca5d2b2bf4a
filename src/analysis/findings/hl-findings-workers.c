/* Waiting for workers and child processes, in stacks that were sampled by elapsed time.
 *
 * Such a wait is no idle time and no hot code: it ends sooner if the workers get faster. Many
 * samplers follow only the parent, so that the work itself is not in the profile. A "pool" here is
 * any library that runs workers or children.
 */

#include "analysis/findings/hl-detection-private.h"

#include <string.h>

#include "analysis/query/hl-name-parts.h"
#include "model/hl-metric.h"
#include "model/hl-profile-traits.h"

#define LEAST_SHARE 0.08

/* Python's pools, and the locks and queues that they use. Samplers give such files whole, from the
 * package on, or by their bare names. */
#define POOL_FILES                                                                                 \
  "(^|[/\\\\])((multiprocessing|concurrent[/\\\\]futures)[/\\\\].*|subprocess\\.py"                \
  "|popen_(fork|spawn_\\w+|forkserver)\\.py)$"
#define LOCK_FILES "(^|[/\\\\])(threading|selectors|queue)\\.py$"
/* The functions in those files that wait, and those in which a worker begins. */
#define WAITS                                                                                      \
  "(^|\\.)(_?wait|_try_wait|_wait_for_tstate_lock|_?join|poll|select|_?communicate|_recv|_send"    \
  "|get|result|acquire|__enter__|_handle_tasks|_worker|_exhaustive_wait|_help_stuff_finish)$"
#define WORKER_STARTS "(^|\\.)(_bootstrap|_worker|worker|_process_worker)$"
/* The native functions that wait for a child process. */
#define CHILD_WAITS                                                                                \
  "^(_|GI_|libc_|<built-in method )*(os[._]|posix\\.)?(wait(pid|id|3|4)|pclose|do_system)"         \
  "(_impl|>|@.*)?$"
/* py-spy and Austin start a stack with frames that only label its process and thread. */
#define LABELS "^(process \\d|thread \\(|[PT][\\d:]+$)"
#define PROCESS_LABELS "^([Pp]rocess |P)(?<pid>\\d+)\\b"

typedef struct
{
  GRegex *pool_files;
  GRegex *lock_files;
  GRegex *waits;
  GRegex *worker_starts;
  GRegex *child_waits;
  GRegex *labels;
  GRegex *process_labels;
} Patterns;

/* What a function has to do with workers. */
typedef struct
{
  guint8 is_classified : 1;
  guint8 is_pool : 1;
  guint8 is_lock : 1; /* part of the locks and queues that pools use, but other code too */
  guint8 waits : 1;
  guint8 starts_worker : 1;
  guint8 is_native : 1; /* library code below Python, which does what its caller does */
  guint8 is_label : 1;
} Role;

/* What holds at the innermost frame of a stack. */
typedef struct
{
  HlId site; /* the location of the user's innermost frame, or HL_NONE */
  guint8 is_in_pool : 1;
  guint8 is_waiting : 1;
} StackState;

static gpointer
compile_patterns (gpointer unused)
{
  static Patterns patterns;

  patterns = (Patterns){
    .pool_files = g_regex_new (POOL_FILES, G_REGEX_RAW, 0, NULL),
    .lock_files = g_regex_new (LOCK_FILES, G_REGEX_RAW, 0, NULL),
    .waits = g_regex_new (WAITS, G_REGEX_RAW, 0, NULL),
    .worker_starts = g_regex_new (WORKER_STARTS, G_REGEX_RAW, 0, NULL),
    .child_waits = g_regex_new (CHILD_WAITS, G_REGEX_RAW, 0, NULL),
    .labels = g_regex_new (LABELS, G_REGEX_RAW, 0, NULL),
    .process_labels = g_regex_new (PROCESS_LABELS, G_REGEX_RAW, 0, NULL),
  };
  return &patterns;
}

static const Patterns *
get_patterns (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, compile_patterns, NULL);
}

static Role
classify_python (const char *name, const char *file)
{
  const Patterns *patterns = get_patterns ();
  Role role = { 0 };

  if (g_regex_match (patterns->pool_files, file, 0, NULL))
    {
      role.is_pool = TRUE;
      role.starts_worker = g_regex_match (patterns->worker_starts, name, 0, NULL);
    }
  else
    role.is_lock = g_regex_match (patterns->lock_files, file, 0, NULL);
  if (role.is_pool || role.is_lock)
    role.waits = g_regex_match (patterns->waits, name, 0, NULL);
  return role;
}

static Role
classify (const HlDetection *self, HlId function)
{
  const Patterns *patterns = get_patterns ();
  const char *name = self->profile->functions[function].name;
  const char *file = hl_profile_get_file (self->profile, self->profile->functions[function].file);
  g_autofree char *bare_name = NULL;
  g_autofree char *file_in_name = NULL;

  /* Some formats have the file only within the name, as in "wait (threading.py:2)". */
  if (!file && strchr (name, '.'))
    bare_name = hl_name_split_file (name, &file_in_name);
  if (bare_name)
    {
      name = bare_name;
      file = file_in_name;
    }

  if (file && g_str_has_suffix (file, ".py"))
    return classify_python (name, file);
  if (g_regex_match (patterns->child_waits, name, 0, NULL))
    return (Role){ .is_pool = TRUE, .waits = TRUE };
  if (!file && g_regex_match (patterns->labels, name, 0, NULL))
    return (Role){ .is_label = TRUE };
  /* Without modules, the kernel's functions and the interpreter's pass for the user's. So only a
   * function with a file is trusted to be the user's. */
  if (file && hl_detection_is_users (self, function))
    return (Role){ 0 };
  return (Role){ .is_native = TRUE, .waits = self->purposes[function] == HL_PURPOSE_WAITING };
}

/* Returns the state of a stack, given that of its parent and the role of its function. */
static StackState
enter_frame (const HlDetection *self, StackState state, HlId stack, Role role)
{
  if (role.is_pool || role.is_lock)
    {
      state.is_in_pool = state.is_in_pool || role.is_pool;
      state.is_waiting = role.waits;
    }
  else if (role.is_native && state.is_in_pool)
    state.is_waiting = state.is_waiting || role.waits;
  else
    {
      state.is_in_pool = FALSE;
      state.is_waiting = FALSE;
      if (!role.is_label
          && hl_detection_is_users (self, hl_profile_get_stack_function (self->profile, stack)))
        state.site = self->profile->stack_location[stack];
    }
  return state;
}

/* Whether a name, which may be NULL, labels another process than `first_pid`. That starts as 0, and
 * is set by the first label. */
static gboolean
labels_other_process (const char *name, gint64 *first_pid)
{
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *digits = NULL;
  gint64 pid;

  /* The first letter spares most names the slow match. */
  if (!name || g_ascii_tolower (*name) != 'p')
    return FALSE;
  if (!g_regex_match (get_patterns ()->process_labels, name, 0, &match))
    return FALSE;
  digits = g_match_info_fetch_named (match, "pid");
  pid = g_ascii_strtoll (digits, NULL, 10);
  if (*first_pid == 0)
    *first_pid = pid;
  return pid != *first_pid;
}

static gboolean
holds_several_processes (const HlProfile *profile)
{
  gint64 first_pid = 0;

  for (HlId i = 0; i < profile->n_threads; i++)
    {
      if (profile->threads[i].pid != profile->threads[0].pid)
        return TRUE;
      if (labels_other_process (profile->threads[i].name, &first_pid))
        return TRUE;
    }
  for (HlId f = 0; f < profile->n_functions; f++)
    if (labels_other_process (profile->functions[f].name, &first_pid))
      return TRUE;
  return FALSE;
}

/* A recorder that measures waiting needs no guess from names, and processor time holds no waits. */
static gboolean
may_hide_waits (const HlDetection *self)
{
  const HlProfile *profile = self->profile;

  return profile->shape == HL_SHAPE_STACKS
         && !hl_profile_has_trait (profile, HL_TRAIT_MEASURES_WAITING)
         && !hl_metric_excludes_waiting (&profile->metrics[self->graph->metric]);
}

/* The stacks that wait for workers, in sum. */
typedef struct
{
  double cost;
  HlId longest_site; /* or HL_NONE */
  gboolean has_seen_worker;
} Waits;

/* Marks the stacks that wait for workers, and their cost as explained. */
static Waits
mark_waits (HlDetection *self)
{
  const HlProfile *profile = self->profile;
  const gint64 *stack_self = hl_call_graph_get_private (self->graph)->stack_self;
  g_autofree StackState *states = g_new0 (StackState, profile->n_stacks);
  g_autofree Role *roles = g_new0 (Role, profile->n_functions);
  g_autofree gint64 *by_site = g_new0 (gint64, profile->n_locations);
  Waits waits = { .longest_site = HL_NONE };

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    {
      HlId f = hl_profile_get_stack_function (profile, s);
      HlId parent = profile->stack_parent[s];
      StackState outer = parent == HL_NONE ? (StackState){ .site = HL_NONE } : states[parent];
      HlId site;

      if (!roles[f].is_classified)
        {
          roles[f] = classify (self, f);
          roles[f].is_classified = TRUE;
        }
      if (roles[f].starts_worker)
        waits.has_seen_worker = TRUE;
      states[s] = enter_frame (self, outer, s, roles[f]);
      if (!states[s].is_in_pool || !states[s].is_waiting)
        continue;

      self->is_worker_wait[s] = TRUE;
      hl_detection_claim (self, s);
      waits.cost += stack_self[s];
      site = states[s].site;
      if (site == HL_NONE || stack_self[s] == 0)
        continue;
      by_site[site] += stack_self[s];
      if (waits.longest_site == HL_NONE || by_site[site] > by_site[waits.longest_site])
        waits.longest_site = site;
    }
  return waits;
}

void
hl_report_wait_for_workers (HlDetection *self,
                            double share,
                            HlFindingPlace place,
                            double part_of_work)
{
  hl_detection_add (self, (HlFinding){ .type = HL_FINDING_WAIT_FOR_WORKERS,
                                       .share = share,
                                       .place = place,
                                       .is_caveat = TRUE,
                                       .part_of_work = part_of_work });
}

void
hl_detect_worker_waits (HlDetection *self)
{
  HlFindingPlace place;
  double share;
  Waits waits;

  if (!may_hide_waits (self))
    return;
  waits = mark_waits (self);
  if (waits.cost < LEAST_SHARE * self->graph->total)
    return;

  share = waits.cost / self->graph->total;
  place = hl_place_of_location (self->profile, waits.longest_site);
  if (waits.has_seen_worker || holds_several_processes (self->profile))
    hl_report_wait_for_workers (self, share, place, 0);
  else
    hl_detection_add (self, (HlFinding){ .type = HL_FINDING_WAIT_FOR_ABSENT_WORKERS,
                                         .share = share,
                                         .place = place,
                                         .is_caveat = TRUE,
                                         .is_unseen_time = TRUE });
}
