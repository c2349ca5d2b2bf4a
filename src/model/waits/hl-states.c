/* What happens within a runtime follows from the function through which it was entered, so that is
 * carried from each stack to its children. Other waits are known by their innermost few frames, as
 * a function that waits calls none of the program's. */

#include "model/waits/hl-states.h"

#include <string.h>

#include "model/hl-metric.h"
#include "model/waits/hl-runtimes.h"

/* C++ and Rust wrap a wait in up to a dozen small functions. */
#define MAX_WAIT_FRAMES 16
#define UNREAD G_MAXUINT8

#define C_NAMES(names) "^(_|GI_|libc_|new_)*(" names ")(64)?(_nocancel|_time64)?(@.*)?$"

typedef struct
{
  HlState state;
  gboolean spins;   /* a thread that runs there waits too */
  const char *file; /* how the path of the function's file must end; nullable */
  const char *names;
} Rule;

/* A function has the first rule that fits it. In a stack, the outermost function with one counts:
 * a queue waits on a condition, which waits on a lock. */
static const Rule rules[] = {
  { .state = HL_STATE_GIL, .spins = TRUE, .names = "^\\(waiting for the GIL\\)$" },
  { .state = HL_STATE_IDLE,
    .names = "^runtime\\.(sysmon|stopm|stoplockedm|templateThread|findRunnable|findrunnable)$" },
  { .state = HL_STATE_BARRIER,
    .spins = TRUE,
    .names = C_NAMES ("pthread_barrier_wait") "|^<?std::(sync::)?(barrier|latch)\\b.*::"
                                              "(arrive_and_)?wait\\b" },
  { .state = HL_STATE_BARRIER, .file = "/threading.py", .names = "^Barrier\\.wait$" },
  { .state = HL_STATE_CHILD,
    .names = C_NAMES ("pthread_(timed|clock)?join\\w*|thrd_join|wait(pid|id|3|4)?") //
    "|^sync\\.\\(\\*WaitGroup\\)\\.Wait$" },
  { .state = HL_STATE_CHILD, .file = "/threading.py", .names = "(^|\\.)join$" },
  { .state = HL_STATE_CONDITION,
    .names = C_NAMES ("pthread_cond_\\w*wait|sem_(timed|clock)?wait\\w*|cnd_(timed)?wait") //
    "|\\bCondvar>?::wait|^std::thread::(\\w+::)?park|^\\((parked|waiting to be notified)\\)$" },
  { .state = HL_STATE_CONDITION, .file = "/threading.py", .names = "(^|\\.)wait$" },
  { .state = HL_STATE_BARE_LOCK,
    .spins = TRUE,
    .names = C_NAMES ("lll_lock_(wait|wake)\\w*|pthread_spin_lock") //
    "|::(lock|read|write)_contended$|\\bRaw(Mutex|RwLock)>?::lock_\\w*slow$"
    "|^(internal/)?sync\\.\\(\\*Mutex\\)\\.(un)?lockSlow$" },
  { .state = HL_STATE_BARE_LOCK,
    .names = C_NAMES ("pthread_(mutex|rwlock)_(timed|clock)?(rd|wr)?lock|mtx_(timed)?lock|flock"
                      "|lockf|fcntl") //
    "|^R?[Ll]ock\\.(acquire|__enter__)$|^\\(waiting for a monitor\\)$"
    "|^sync\\.\\(\\*(RW)?Mutex\\)\\.R?Lock$" },
  { .state = HL_STATE_SLEEP, .names = C_NAMES ("(clock_)?nanosleep") "|^\\(sleeping\\)$" },
  { .state = HL_STATE_TRANSFERRING,
    .names = C_NAMES ("p?(read|write)v?|f(data)?sync|sendfile|send(to|msg)?|recv(from|msg)?"
                      "|open(at)?|close|copy_file_range") },
};

/* The functions of OpenMP that wait for a lock, and those that only hand out work. */
#define OPENMP_LOCKS "critical|atomic|ordered|set_(nest_)?lock|mutex_lock|acquire_\\w*lock"
#define OPENMP_CHORES                                                                              \
  "^(omp_(get|in)_|GOMP_(loop|sections)_\\w*(start|next)$|GOMP_(task|taskloop|single_start)$"      \
  "|(critical|atomic)_end|__kmpc_(dispatch_|for_static_|omp_task(_alloc)?$|end_critical))"
/* What a runtime calls in the C library as it waits. It may also seem to call any other function,
 * if a parallel region ends in a jump to that. */
#define WAITING_AIDS                                                                               \
  "sched_yield|syscall|futex|pthread_|lll_|sleep|clock_gettime|gettimeofday|^\\[unknown\\]$"

/* Where a stack is, as far as the runtimes are concerned. */
typedef enum
{
  PLACE_OUTSIDE,
  PLACE_THREAD_START, /* it has only the C library's frames */
  PLACE_MPI,
  PLACE_MPI_HELPER, /* a thread that MPI has started for itself */
  PLACE_MPI_CUT,    /* one of those two, in a stack that ends early */
  PLACE_OPENMP_BARRIER,
  PLACE_OPENMP_LOCK,
  PLACE_OPENMP_CHORE,
} Place;

typedef struct
{
  GRegex *rules[G_N_ELEMENTS (rules)];
  GRegex *openmp_locks, *openmp_chores, *waiting_aids;
} Patterns;

struct _HlStateReader
{
  const HlProfile *tables;
  guint n_stacks;
  guint8 *runtimes;       /* HlRuntime, for each function */
  guint8 *function_rules; /* for each: an index, one past the last for none, or UNREAD */
  guint8 *places;         /* for each stack; NULL if there is no runtime */
};

static gpointer
compile_patterns (gpointer unused)
{
  static Patterns patterns;

  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    patterns.rules[i] = g_regex_new (rules[i].names, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
  patterns.openmp_locks = g_regex_new (OPENMP_LOCKS, G_REGEX_RAW, 0, NULL);
  patterns.openmp_chores = g_regex_new (OPENMP_CHORES, G_REGEX_RAW, 0, NULL);
  patterns.waiting_aids = g_regex_new (WAITING_AIDS, G_REGEX_RAW, 0, NULL);
  return &patterns;
}

static const Patterns *
get_patterns (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, compile_patterns, NULL);
}

/* Runtimes */

static gboolean
is_in_system (const HlProfile *tables, HlId function)
{
  HlId module = tables->functions[function].module;
  const char *name = hl_profile_get_module_name (tables, function);

  return name
         && (tables->modules[module].is_kernel || name[0] == '[' || g_str_has_prefix (name, "libc.")
             || g_str_has_prefix (name, "libc-") || g_str_has_prefix (name, "libpthread"));
}

static gboolean
is_in_openmp (Place place)
{
  return place >= PLACE_OPENMP_BARRIER;
}

static Place
enter_openmp (Place outer, const char *name)
{
  const Patterns *patterns = get_patterns ();

  if (!is_in_openmp (outer) && g_regex_match (patterns->openmp_chores, name, 0, NULL))
    return PLACE_OPENMP_CHORE;
  if (outer != PLACE_OPENMP_CHORE && g_regex_match (patterns->openmp_locks, name, 0, NULL))
    return PLACE_OPENMP_LOCK;
  return is_in_openmp (outer) ? outer : PLACE_OPENMP_BARRIER;
}

static gboolean
aids_waiting (const HlProfile *tables, HlId function)
{
  const HlFunction *code = &tables->functions[function];

  if (code->module == HL_NONE)
    return g_str_has_suffix (code->name, "_[k]")
           || g_regex_match (get_patterns ()->waiting_aids, code->name, 0, NULL);
  return is_in_system (tables, function)
         && (tables->modules[code->module].is_kernel
             || g_regex_match (get_patterns ()->waiting_aids, code->name, 0, NULL));
}

static gboolean
is_cut_short (const HlProfile *tables, HlId stack)
{
  HlId parent = tables->stack_parent[stack];

  return parent != HL_NONE
         && g_str_equal (tables->functions[hl_profile_get_stack_function (tables, parent)].name,
                         HL_BROKEN_STACK);
}

static Place
find_place (const HlStateReader *self, HlId stack)
{
  const HlProfile *tables = self->tables;
  HlId function = hl_profile_get_stack_function (tables, stack);
  HlId parent = tables->stack_parent[stack];
  Place outer = parent == HL_NONE ? PLACE_OUTSIDE : self->places[parent];

  if (outer == PLACE_MPI || outer == PLACE_MPI_HELPER || outer == PLACE_MPI_CUT)
    return outer;
  if (self->runtimes[function] == HL_RUNTIME_MPI && is_cut_short (tables, stack))
    return PLACE_MPI_CUT;
  if (self->runtimes[function] == HL_RUNTIME_MPI)
    return outer == PLACE_THREAD_START ? PLACE_MPI_HELPER : PLACE_MPI;
  if (self->runtimes[function] == HL_RUNTIME_OPENMP)
    return enter_openmp (outer, tables->functions[function].name);
  if (is_in_openmp (outer))
    return aids_waiting (tables, function) ? outer : PLACE_OUTSIDE;
  if ((parent == HL_NONE || outer == PLACE_THREAD_START) && is_in_system (tables, function))
    return PLACE_THREAD_START;
  return PLACE_OUTSIDE;
}

HlStateReader *
hl_state_reader_new (const HlProfile *tables)
{
  HlStateReader *self;
  gboolean has_runtime = FALSE;

  g_return_val_if_fail (tables != NULL, NULL);

  self = g_new0 (HlStateReader, 1);
  self->tables = tables;
  self->n_stacks = tables->n_stacks;
  self->runtimes = g_new0 (guint8, tables->n_functions + 1);
  self->function_rules = memset (g_malloc (tables->n_functions + 1), UNREAD, tables->n_functions);
  hl_find_runtimes (tables, self->runtimes);
  for (HlId f = 0; f < tables->n_functions; f++)
    has_runtime = has_runtime || self->runtimes[f] != HL_RUNTIME_NONE;
  if (!has_runtime)
    return self;
  self->places = g_new0 (guint8, tables->n_stacks + 1);
  for (HlId s = 0; s < tables->n_stacks; s++)
    self->places[s] = find_place (self, s);
  return self;
}

void
hl_state_reader_free (HlStateReader *self)
{
  g_free (self->runtimes);
  g_free (self->function_rules);
  g_free (self->places);
  g_free (self);
}

/* HL_STATE_WORKING if the stack is in no runtime's wait. */
static HlState
read_runtime (const HlStateReader *self, HlId stack)
{
  static const HlState states[] = {
    [PLACE_MPI] = HL_STATE_MPI,
    [PLACE_MPI_HELPER] = HL_STATE_IDLE,
    [PLACE_MPI_CUT] = HL_STATE_MPI,
    [PLACE_OPENMP_BARRIER] = HL_STATE_BARRIER,
    [PLACE_OPENMP_LOCK] = HL_STATE_BARE_LOCK,
    [PLACE_OPENMP_CHORE] = HL_STATE_WORKING,
  };

  return self->places ? states[self->places[stack]] : HL_STATE_WORKING;
}

/* Other waits */

static gboolean
fits (const HlProfile *tables, HlId function, guint rule)
{
  const HlFunction *code = &tables->functions[function];
  const char *file = hl_profile_get_file (tables, code->file);

  if (rules[rule].file && !(file && g_str_has_suffix (file, rules[rule].file)))
    return FALSE;
  /* A function of Python may be called "wait" or "read" and do anything. */
  if (!rules[rule].file && hl_function_is_python (tables, function))
    return FALSE;
  return g_regex_match (get_patterns ()->rules[rule], code->name, 0, NULL);
}

/* Returns NULL if none fits. */
static const Rule *
find_rule (HlStateReader *self, HlId function)
{
  guint8 *rule = &self->function_rules[function];

  if (*rule == UNREAD)
    for (*rule = 0; *rule < G_N_ELEMENTS (rules) && !fits (self->tables, function, *rule);)
      (*rule)++;
  return *rule < G_N_ELEMENTS (rules) ? &rules[*rule] : NULL;
}

/* Returns the rule of the outermost function that waits, or NULL. */
static const Rule *
find_wait (HlStateReader *self, HlId stack, gboolean must_spin)
{
  const Rule *outermost = NULL;

  for (guint depth = 0; depth < MAX_WAIT_FRAMES && stack != HL_NONE; depth++)
    {
      const Rule *rule = find_rule (self, hl_profile_get_stack_function (self->tables, stack));

      if (rule && rule->state != HL_STATE_TRANSFERRING && (rule->spins || !must_spin))
        outermost = rule;
      stack = self->tables->stack_parent[stack];
    }
  return outermost;
}

/* Python's locks are semaphores, and "with lock:" leaves no frame of a built-in function above
 * that. */
static gboolean
is_python_lock (HlStateReader *self, HlId stack)
{
  const HlProfile *tables = self->tables;
  gboolean is_semaphore = FALSE;

  for (guint depth = 0; depth < MAX_WAIT_FRAMES && stack != HL_NONE; depth++)
    {
      HlId function = hl_profile_get_stack_function (tables, stack);
      const char *file = hl_profile_get_file (tables, tables->functions[function].file);

      if (hl_function_is_python (tables, function))
        return is_semaphore && file && !g_str_has_suffix (file, "/threading.py")
               && !strstr (file, "/multiprocessing/") && !strstr (file, "/concurrent/futures/");
      if (!is_in_system (tables, function))
        return FALSE;
      is_semaphore = is_semaphore || strstr (tables->functions[function].name, "sem_");
      stack = tables->stack_parent[stack];
    }
  return FALSE;
}

HlState
hl_state_reader_read_running (HlStateReader *self, HlId stack)
{
  const Rule *rule;

  if (stack >= self->n_stacks)
    return HL_STATE_WORKING;
  if (read_runtime (self, stack) != HL_STATE_WORKING)
    return read_runtime (self, stack);
  rule = find_rule (self, hl_profile_get_stack_function (self->tables, stack));
  if (rule && rule->state == HL_STATE_TRANSFERRING)
    return HL_STATE_TRANSFERRING;
  rule = find_wait (self, stack, TRUE);
  return rule ? rule->state : HL_STATE_WORKING;
}

HlState
hl_state_reader_read_blocked (HlStateReader *self, HlId stack, HlState otherwise)
{
  const Rule *rule;

  if (stack >= self->n_stacks)
    return otherwise;
  /* A program's own threads nearly always spin in MPI. */
  if (self->places && self->places[stack] == PLACE_MPI_CUT)
    return HL_STATE_IDLE;
  if (read_runtime (self, stack) != HL_STATE_WORKING)
    return read_runtime (self, stack);
  if (is_python_lock (self, stack))
    return HL_STATE_BARE_LOCK;
  rule = find_wait (self, stack, FALSE);
  return rule ? rule->state : otherwise;
}

void
hl_builder_infer_states (HlBuilder *builder)
{
  const HlProfile *tables = hl_builder_peek (builder);
  g_autoptr (HlStateReader) reader = NULL;
  HlId blocked;

  if (tables->sample_state || tables->shape != HL_SHAPE_STACKS || tables->n_metrics == 0
      || !hl_metric_is_effort (&tables->metrics[tables->default_metric]))
    return;
  blocked = hl_profile_find_role (tables, HL_ROLE_BLOCKED_TIME);
  reader = hl_state_reader_new (tables);
  if (blocked == HL_NONE && !reader->places)
    return;
  for (HlId i = 0; i < tables->n_samples; i++)
    {
      HlId stack = tables->sample_stack[i];
      HlState state = read_runtime (reader, stack);

      if (blocked != HL_NONE && tables->sample_values[blocked][i] > 0)
        state = hl_state_reader_read_blocked (reader, stack, HL_STATE_IO);
      hl_builder_set_sample_state (builder, i, state);
    }
}
