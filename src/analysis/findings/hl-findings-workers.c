/* Waiting for workers and child processes, in stacks that were sampled by elapsed time.
 *
 * Such a wait is no idle time and no hot code: it ends sooner if the workers get faster. Many
 * samplers follow only the parent, so that the work itself is not in the profile.
 */

#include "analysis/findings/hl-findings-private.h"

#include <glib/gi18n.h>

#include "analysis/findings/hl-library-rules.h"
#include "analysis/query/hl-names.h"

#define LEAST_SHARE 0.08

/* Samplers give Python's files whole, from the package on, or by their bare names. */
#define POOL_FILES                                                                                 \
  "(^|[/\\\\])((multiprocessing|concurrent[/\\\\]futures)[/\\\\].*|subprocess\\.py"                \
  "|popen_(fork|spawn_\\w+|forkserver)\\.py)$"
#define LOCK_FILES "(^|[/\\\\])(threading|selectors|queue)\\.py$"
#define WAITS                                                                                      \
  "(^|\\.)(_?wait|_try_wait|_wait_for_tstate_lock|_?join|poll|select|_?communicate|_recv|_send"    \
  "|get|result|acquire|__enter__|_handle_tasks|_worker|_exhaustive_wait|_help_stuff_finish)$"
#define CHILD_WAITS                                                                                \
  "^(_|GI_|libc_|<built-in method )*(os[._]|posix\\.)?(wait(pid|id|3|4)|pclose|do_system)"         \
  "(_impl|>|@.*)?$"
/* Where a worker begins, and how py-spy and Austin name a process. */
#define WORKER_STARTS "(^|\\.)(_bootstrap|_worker|worker|_process_worker)$"
#define PROCESS_NAMES "^([Pp]rocess |P)(\\d+)\\b"
#define TASK_NAMES "^(process \\d|thread \\(|[PT][\\d:]+$)"

typedef enum
{
  ROLE_KNOWN = 1 << 0,
  ROLE_POOL = 1 << 1,     /* it is part of a library that runs workers or children */
  ROLE_PLUMBING = 1 << 2, /* that, or part of the locks and queues that such a library uses */
  ROLE_WAIT = 1 << 3,
  ROLE_WORKER = 1 << 4,
  ROLE_NATIVE = 1 << 5, /* it is library code below Python, and does what its caller does */
  ROLE_TASK = 1 << 6,   /* it is no code, but names a process or a thread */
} Role;

typedef struct
{
  GRegex *pool_files;
  GRegex *lock_files;
  GRegex *waits;
  GRegex *child_waits;
  GRegex *worker_starts;
  GRegex *process_names;
  GRegex *task_names;
} Patterns;

typedef struct
{
  HlId site;   /* the user's innermost frame, or HL_NONE */
  guint8 role; /* ROLE_POOL and ROLE_WAIT, as they hold at the top of the stack */
} Context;

static gpointer
compile_patterns (gpointer unused)
{
  static Patterns patterns;

  patterns = (Patterns){
    .pool_files = g_regex_new (POOL_FILES, G_REGEX_RAW, 0, NULL),
    .lock_files = g_regex_new (LOCK_FILES, G_REGEX_RAW, 0, NULL),
    .waits = g_regex_new (WAITS, G_REGEX_RAW, 0, NULL),
    .child_waits = g_regex_new (CHILD_WAITS, G_REGEX_RAW, 0, NULL),
    .worker_starts = g_regex_new (WORKER_STARTS, G_REGEX_RAW, 0, NULL),
    .task_names = g_regex_new (TASK_NAMES, G_REGEX_RAW, 0, NULL),
    .process_names = g_regex_new (PROCESS_NAMES, G_REGEX_RAW, 0, NULL),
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
find_role (const HlDetecting *self, HlId f)
{
  const Patterns *patterns = get_patterns ();
  const char *name = self->profile->functions[f].name;
  const char *file = hl_profile_get_file (self->profile, self->profile->functions[f].file);
  g_autofree char *named_file = NULL;
  g_autofree char *bare =
      !file && strchr (name, '.') ? hl_name_split_file (name, &named_file) : NULL;
  Role role = ROLE_KNOWN;

  name = bare ? bare : name;
  file = bare ? named_file : file;
  if (!file || !g_str_has_suffix (file, ".py"))
    {
      if (g_regex_match (patterns->child_waits, name, 0, NULL))
        return role | ROLE_POOL | ROLE_PLUMBING | ROLE_WAIT;
      if (!file && g_regex_match (patterns->task_names, name, 0, NULL))
        return role | ROLE_TASK;
      if (self->rules[f] == HL_RULE_BLOCKED)
        role |= ROLE_WAIT;
      /* Without modules, the kernel's functions and the interpreter's pass for the user's. */
      return !file || self->graph->origins[f] != HL_ORIGIN_USER ? role | ROLE_NATIVE : ROLE_KNOWN;
    }
  if (g_regex_match (patterns->pool_files, file, 0, NULL))
    role |= ROLE_POOL | (g_regex_match (patterns->worker_starts, name, 0, NULL) ? ROLE_WORKER : 0);
  else if (!g_regex_match (patterns->lock_files, file, 0, NULL))
    return role;
  return role | ROLE_PLUMBING | (g_regex_match (patterns->waits, name, 0, NULL) ? ROLE_WAIT : 0);
}

static Context
enter_frame (const HlDetecting *self, Context context, HlId stack, Role role)
{
  HlId function = hl_profile_get_stack_function (self->profile, stack);

  if (role & ROLE_PLUMBING)
    context.role = (context.role & ROLE_POOL) | (role & (ROLE_POOL | ROLE_WAIT));
  else if (role & ROLE_NATIVE && context.role & ROLE_POOL)
    context.role |= role & ROLE_WAIT;
  else
    {
      context.role = 0;
      if (self->graph->origins[function] == HL_ORIGIN_USER && !(role & ROLE_TASK))
        context.site = self->profile->stack_location[stack];
    }
  return context;
}

/* Returns whether the name is that of another process than `pid`, which it sets if it is 0. */
static gboolean
names_other_process (const char *name, gint64 *pid)
{
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *number = NULL;

  if (!name || g_ascii_tolower (*name) != 'p'
      || !g_regex_match (get_patterns ()->process_names, name, 0, &match))
    return FALSE;
  number = g_match_info_fetch (match, 2);
  if (*pid == 0)
    *pid = g_ascii_strtoll (number, NULL, 10);
  return *pid != g_ascii_strtoll (number, NULL, 10);
}

static gboolean
holds_several_processes (const HlProfile *profile)
{
  gint64 pid = 0;

  for (HlId i = 0; i < profile->n_threads; i++)
    if (profile->threads[i].pid != profile->threads[0].pid
        || names_other_process (profile->threads[i].name, &pid))
      return TRUE;
  for (HlId f = 0; f < profile->n_functions; f++)
    if (names_other_process (profile->functions[f].name, &pid))
      return TRUE;
  return FALSE;
}

static void
report (HlDetecting *self, HlId site, double share, gboolean holds_workers)
{
  HlFinding finding = hl_finding_at (self->profile, "unseen-time", share, site);
  g_autofree char *part = hl_finding_present_share (share);
  g_autofree char *place = site != HL_NONE ? hl_finding_dup_place (&finding, self->profile) : NULL;

  finding.is_caveat = TRUE;
  finding.evidence = place ? g_strdup_printf (_ ("The longest waits are in %s."), place) : NULL;
  if (holds_workers)
    {
      finding.kind = "workers";
      finding.title = g_strdup_printf (
          _ ("%s is threads that wait while others may work, which lowers every other share."),
          part);
      finding.advice = g_strdup (_ ("Make the work faster, and the waiting for it shrinks too."));
    }
  else
    {
      finding.title = g_strdup_printf (
          _ ("%s is waiting for workers or child processes that the profile does not hold."), part);
      finding.advice = g_strdup (_ ("They may be busy all that time. Record them too: with "
                                    "Hotline, “py-spy --subprocesses” or “austin --children”."));
    }
  hl_detecting_add (self, finding);
}

/* Hotline's sampler measures waiting itself, and no time on a processor is waiting. */
static gboolean
may_hold_waits (const HlDetecting *self)
{
  return self->is_work && self->profile->shape == HL_SHAPE_STACKS
         && g_strcmp0 (self->profile->format, "sampler") != 0
         && !g_regex_match_simple ("^(cpu|task-clock|cycles|instructions)",
                                   self->profile->metrics[self->graph->metric].name, 0, 0);
}

void
hl_detect_worker_waits (HlDetecting *self)
{
  const HlProfile *profile = self->profile;
  const HlCallGraphPrivate *graph = hl_call_graph_get_private (self->graph);
  g_autofree Context *contexts = NULL;
  g_autofree guint8 *roles = NULL;
  g_autofree gint64 *by_site = NULL;
  gboolean holds_workers = FALSE;
  HlId longest = HL_NONE;
  double sum = 0;

  if (!may_hold_waits (self))
    return;
  contexts = g_new0 (Context, profile->n_stacks);
  roles = g_new0 (guint8, profile->n_functions);
  by_site = g_new0 (gint64, profile->n_locations);
  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      HlId f = hl_profile_get_stack_function (profile, s), parent = profile->stack_parent[s];
      Context outer = parent == HL_NONE ? (Context){ .site = HL_NONE } : contexts[parent];
      HlId site;

      if (roles[f] == 0)
        roles[f] = find_role (self, f);
      holds_workers |= (roles[f] & ROLE_WORKER) != 0;
      contexts[s] = enter_frame (self, outer, s, roles[f]);
      if (contexts[s].role != (ROLE_POOL | ROLE_WAIT))
        continue;
      self->is_worker_wait[s] = TRUE;
      self->explained_self[f] += graph->stack_self[s];
      sum += graph->stack_self[s];
      site = contexts[s].site;
      if (site == HL_NONE || graph->stack_self[s] == 0)
        continue;
      by_site[site] += graph->stack_self[s];
      if (longest == HL_NONE || by_site[site] > by_site[longest])
        longest = site;
    }
  if (sum >= LEAST_SHARE * self->graph->total)
    report (self, longest, sum / self->graph->total,
            holds_workers || holds_several_processes (profile));
}
