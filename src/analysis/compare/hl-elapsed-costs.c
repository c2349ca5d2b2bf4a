/* Without a critical path, a function holds the run up for as long as its busiest thread works in
 * it, and for the waiting that the recorder counts, which is once for each rank. Time in the
 * runtimes of OpenMP and MPI is mostly spinning until another's work is done, which is counted
 * where it is done. So OpenMP's is left out, and of MPI's only that of the rank that waits least is
 * kept.
 */

#include "analysis/compare/hl-elapsed-costs.h"

#include <math.h>

#include "analysis/findings/hl-library-rules.h"
#include "model/hl-metric.h"
#include "model/waits/hl-runtimes.h"

/* A caller counts towards making a function a helper from this share of the whole run. */
#define LEAST_CALLER_SHARE 0.02

/* Whose cost a stack is. */
typedef struct
{
  HlId owner;        /* the user's innermost function, or HL_NONE */
  HlId caller;       /* as in HlElapsedCost */
  HlRuntime runtime; /* the outermost that the owner has called into */
} Charge;

/* The costs of one function and caller. */
typedef struct
{
  HlElapsedCost result;
  double *work_ns;    /* by lane */
  double *waiting_ns; /* by part */
  double *mpi_ns;     /* by part */
} Account;

typedef struct
{
  const HlProfile *profile;
  guint n_parts;
  guint n_lanes;
  HlId *lanes;          /* by thread; lane 0 is for samples without one */
  GHashTable *accounts; /* a set of Account */
} Ledger;

static HlId
find_time_metric (const HlCallGraph *graph)
{
  HlId critical = hl_profile_find_role (graph->profile, HL_ROLE_CRITICAL_TIME);

  if (critical != HL_NONE)
    return critical;
  return graph->unit == HL_UNIT_NANOSECONDS ? graph->metric : HL_NONE;
}

gboolean
hl_has_elapsed_costs (const HlCallGraph *graph)
{
  g_return_val_if_fail (graph != NULL, FALSE);

  return graph->profile->shape == HL_SHAPE_STACKS && graph->profile->sample_thread
         && find_time_metric (graph) != HL_NONE;
}

GHashTable *
hl_find_helpers (const HlCallGraph *graph)
{
  GHashTable *helpers;
  double least;

  g_return_val_if_fail (graph != NULL, NULL);

  helpers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  least = LEAST_CALLER_SHARE * (double) graph->total;
  for (HlId f = 0; f < graph->profile->n_functions; f++)
    {
      g_autoptr (GArray) calls = NULL;
      guint n_callers = 0;

      if (graph->origins[f] != HL_ORIGIN_USER || (double) graph->costs[f].total <= 2 * least)
        continue;
      calls = hl_call_graph_list_callers (graph, f);
      for (guint i = 0; i < calls->len; i++)
        {
          const HlCall *call = &g_array_index (calls, HlCall, i);

          if (call->function != f && graph->origins[call->function] == HL_ORIGIN_USER
              && (double) call->total > least)
            n_callers++;
        }
      if (n_callers > 1)
        g_hash_table_add (helpers, g_strdup (graph->profile->functions[f].name));
    }
  return helpers;
}

/* Returns a Charge for each stack. */
static Charge *
charge_stacks (const HlCallGraph *graph, GHashTable *helpers)
{
  const HlProfile *profile = graph->profile;
  Charge *charges = g_new0 (Charge, profile->n_stacks);

  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      HlId f = hl_profile_get_stack_function (profile, s);
      HlId parent = profile->stack_parent[s];
      Charge charge = { .owner = HL_NONE, .caller = HL_NONE };
      const char *module = hl_profile_get_module_name (profile, f);
      HlRuntime runtime = module ? hl_module_get_runtime (hl_profile_get_module_path (profile, f))
                                 : HL_RUNTIME_NONE;

      if (parent != HL_NONE)
        charge = charges[parent];
      /* A runtime that the user has built is still none of their program. */
      if (graph->origins[f] == HL_ORIGIN_USER && runtime == HL_RUNTIME_NONE)
        {
          if (f != charge.owner && g_hash_table_contains (helpers, profile->functions[f].name))
            charge.caller = charge.owner;
          charge.owner = f;
          charge.runtime = HL_RUNTIME_NONE;
        }
      else if (charge.runtime == HL_RUNTIME_NONE)
        charge.runtime = runtime;
      /* OpenMP also runs the loops of libraries, such as BLAS. It waits only by way of libc. */
      else if (charge.runtime == HL_RUNTIME_OPENMP && graph->origins[f] == HL_ORIGIN_LIBRARY
               && module && !hl_is_c_library (module))
        charge.runtime = runtime;
      charges[s] = charge;
    }
  return charges;
}

typedef struct
{
  HlId thread;
  gint64 first_ns;
  gint64 last_ns;
} Life;

static int
compare_lives (gconstpointer left, gconstpointer right)
{
  const Life *a = left, *b = right;

  return (a->first_ns > b->first_ns) - (a->first_ns < b->first_ns);
}

/* Returns each thread's life, the earliest first. One whose samples have no times lives forever. */
static Life *
list_lives (const HlProfile *profile)
{
  Life *lives = g_new0 (Life, profile->n_threads + 1);

  for (HlId t = 0; t < profile->n_threads; t++)
    lives[t] = (Life){ .thread = t, .first_ns = G_MAXINT64, .last_ns = G_MININT64 };
  for (HlId i = 0; i < profile->n_samples; i++)
    {
      HlId thread = hl_profile_get_sample_thread (profile, i);
      gint64 time_ns = profile->sample_time_ns ? profile->sample_time_ns[i] : HL_UNKNOWN;

      if (thread == HL_NONE)
        continue;
      lives[thread].first_ns = MIN (lives[thread].first_ns, time_ns);
      lives[thread].last_ns =
          MAX (lives[thread].last_ns, time_ns == HL_UNKNOWN ? G_MAXINT64 : time_ns);
    }
  qsort (lives, profile->n_threads, sizeof *lives, compare_lives);
  return lives;
}

/* A program may start new threads for each step. Those that follow each other share a lane, as
 * their times add up. The lane that has been free for longest is taken, to keep the lanes even. */
static void
assign_lanes (Ledger *ledger)
{
  guint n_threads = ledger->profile->n_threads;
  g_autofree Life *lives = list_lives (ledger->profile);
  g_autofree gint64 *ends_ns = g_new0 (gint64, n_threads + 1);

  ledger->lanes = g_new0 (HlId, n_threads + 1);
  ledger->n_lanes = 1;
  for (const Life *life = lives; life < lives + n_threads; life++)
    {
      guint lane = 1;

      for (guint i = 2; i < ledger->n_lanes; i++)
        if (ends_ns[i] < ends_ns[lane])
          lane = i;
      if (lane == ledger->n_lanes || ends_ns[lane] >= life->first_ns)
        lane = ledger->n_lanes++;
      ends_ns[lane] = life->last_ns;
      ledger->lanes[life->thread] = lane;
    }
}

static guint
hash_account (gconstpointer data)
{
  const HlElapsedCost *key = &((const Account *) data)->result;

  return 31 * key->function + key->caller;
}

static gboolean
is_same_account (gconstpointer left, gconstpointer right)
{
  const Account *a = left, *b = right;

  return a->result.function == b->result.function && a->result.caller == b->result.caller;
}

static void
account_free (gpointer data)
{
  Account *account = data;

  g_free (account->work_ns);
  g_free (account->waiting_ns);
  g_free (account->mpi_ns);
  g_free (account);
}

static Account *
open_account (Ledger *ledger, const Charge *charge, HlId stack)
{
  Account key = { .result = { .function = charge->owner, .caller = charge->caller } };
  Account *account;

  if (charge->owner == HL_NONE)
    key.result.function = hl_profile_get_stack_function (ledger->profile, stack);
  account = g_hash_table_lookup (ledger->accounts, &key);
  if (account)
    return account;
  key.work_ns = g_new0 (double, ledger->n_lanes);
  key.waiting_ns = g_new0 (double, ledger->n_parts);
  key.mpi_ns = g_new0 (double, ledger->n_parts);
  account = g_memdup2 (&key, sizeof key);
  g_hash_table_add (ledger->accounts, account);
  return account;
}

static void
book_samples (Ledger *ledger, const Charge *charges, HlId metric)
{
  const HlProfile *profile = ledger->profile;
  gboolean is_critical = hl_metric_get_role (&profile->metrics[metric]) == HL_ROLE_CRITICAL_TIME;
  HlId running = hl_metric_get_role (&profile->metrics[metric]) == HL_ROLE_WALL_TIME
                     ? hl_profile_find_role (profile, HL_ROLE_PROCESSOR_TIME)
                     : HL_NONE;

  for (HlId i = 0; i < profile->n_samples; i++)
    {
      const Charge *charge = &charges[profile->sample_stack[i]];
      HlId thread = hl_profile_get_sample_thread (profile, i);
      guint part = thread == HL_NONE ? 0 : profile->threads[thread].part;
      double cost_ns = profile->sample_values[metric][i];
      double work_ns = running == HL_NONE ? cost_ns : (double) profile->sample_values[running][i];
      Account *account;

      if (cost_ns <= 0)
        continue;
      account = open_account (ledger, charge, profile->sample_stack[i]);
      if (is_critical)
        account->result.cost_ns += cost_ns;
      else if (charge->runtime == HL_RUNTIME_MPI)
        account->mpi_ns[part] += cost_ns;
      else if (charge->runtime == HL_RUNTIME_NONE)
        {
          account->work_ns[thread == HL_NONE ? 0 : ledger->lanes[thread]] += work_ns;
          account->waiting_ns[part] += cost_ns - work_ns;
        }
    }
}

static guint
count_parts (const HlProfile *profile)
{
  guint n_parts = 1;

  for (HlId t = 0; t < profile->n_threads; t++)
    n_parts = MAX (n_parts, profile->threads[t].part + 1);
  return n_parts;
}

/* `choose` is fmin or fmax. */
static double
find_extreme (const double *values, guint n_values, double (*choose) (double, double))
{
  double extreme = values[0];

  for (guint i = 1; i < n_values; i++)
    extreme = choose (extreme, values[i]);
  return extreme;
}

GArray *
hl_list_elapsed_costs (const HlCallGraph *graph, GHashTable *helpers)
{
  g_autofree Charge *charges = NULL;
  GHashTableIter iter;
  Account *account;
  GArray *costs;
  Ledger ledger;

  g_return_val_if_fail (hl_has_elapsed_costs (graph) && helpers != NULL, NULL);

  ledger = (Ledger){
    .profile = graph->profile,
    .n_parts = count_parts (graph->profile),
    .accounts = g_hash_table_new_full (hash_account, is_same_account, account_free, NULL),
  };
  charges = charge_stacks (graph, helpers);
  assign_lanes (&ledger);
  book_samples (&ledger, charges, find_time_metric (graph));

  costs = g_array_new (FALSE, FALSE, sizeof (HlElapsedCost));
  g_hash_table_iter_init (&iter, ledger.accounts);
  while (g_hash_table_iter_next (&iter, (gpointer *) &account, NULL))
    {
      account->result.cost_ns += find_extreme (account->work_ns, ledger.n_lanes, fmax)
                                 + find_extreme (account->waiting_ns, ledger.n_parts, fmax)
                                 + find_extreme (account->mpi_ns, ledger.n_parts, fmin);
      if (account->result.cost_ns > 0)
        g_array_append_val (costs, account->result);
    }
  g_hash_table_unref (ledger.accounts);
  g_free (ledger.lanes);
  return costs;
}
