/* Records with "perf record", through the helper hotline-perf, which gives each rank of a
 * launcher its own file and its own FIFOs. */

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "formats/perf/hl-perf-metrics.h"
#include "run/record/hl-recorder-support.h"

/* hotline-perf dates each FIFO of acknowledgements back to before this time, so a later date shows
 * that perf has answered an order. */
#define UNWRITTEN_BEFORE_S 1000000

static const HlPreset presets[] = {
  { .name = "time", .title = N_ ("Time") },
  { .name = "cache", .title = N_ ("Cache Misses") },
  { .name = "tlb", .title = N_ ("TLB Misses") },
  { .name = "branches", .title = N_ ("Branch Misses") },
  { 0 },
};

/* The events of each preset, in the same order. The first event of each is the default metric. */
static const char *const events[] = {
  "cpu-clock",
  "cache-misses,cache-references",
  "dTLB-load-misses,dTLB-loads",
  "branch-misses,branches",
};

static const char *
get_events (const HlRunConfig *config)
{
  for (guint i = 0; presets[i].name; i++)
    if (g_str_equal (presets[i].name, config->preset))
      return events[i];
  return events[0];
}

/* Without --user-callchains, newer kernels refuse stacks to ordinary users. Without --no-bpf-event,
 * perf takes a second to end. The clock is that of jitdump files. */
static void
add_options (GStrvBuilder *words, const char *event_names)
{
  g_strv_builder_add_many (words, "-e", event_names, "-F", "999", "--call-graph", "dwarf,16384",
                           "--user-callchains", "--switch-events", "--buildid-mmap",
                           "--no-buildid-cache", "--no-bpf-event", "--clockid", "monotonic", NULL);
}

/* Only a real recording tells whether perf works: distributions, containers and virtual machines
 * each have their own rules. `pid` is that of a process to attach to, or empty. */
static gboolean
can_record (const char *event_names, const char *pid, GCancellable *cancellable)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;
  gboolean has_succeeded;

  g_strv_builder_add_many (words, "perf", "record", "-o", "/dev/null", NULL);
  add_options (words, event_names);
  if (*pid)
    g_strv_builder_add_many (words, "--pid", pid, NULL);
  g_strv_builder_add (words, "true");
  argv = g_strv_builder_end (words);
  g_free (hl_host_ask ("/", (const char *const *) argv, &has_succeeded, cancellable));
  return has_succeeded;
}

static gboolean
is_forbidden_to_users (void)
{
  g_autofree char *level = NULL;

  if (!g_file_get_contents ("/proc/sys/kernel/perf_event_paranoid", &level, NULL, NULL))
    return FALSE;
  return g_ascii_strtoll (level, NULL, 10) > 2;
}

static gboolean
probe (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable)
{
  const char *wanted = get_events (config);

  if (!hl_recorder_require ("perf", "linux-perf", result))
    return FALSE;
  if (can_record (wanted, config->attach, cancellable))
    return TRUE;
  if (*config->attach && can_record (wanted, "", cancellable))
    return hl_run_result_fail (
        result,
        _ ("The process must be your own, and not have changed its user or gained privileges. "
           "Start it as yourself, or run hotline-cli with sudo."),
        _ ("perf may not record process %s"), config->attach);
  if (wanted != events[0] && can_record (events[0], "", cancellable))
    return hl_run_result_fail (result,
                               _ ("Virtual machines often hide the processor’s counters. Callgrind "
                                  "simulates caches and branches anywhere."),
                               _ ("This machine cannot count %s"), wanted);
  if (is_forbidden_to_users ())
    return hl_run_result_fail (result,
                               _ ("Record with the sampler, or allow perf with “sudo sysctl "
                                  "kernel.perf_event_paranoid=2”."),
                               _ ("This system refuses perf to ordinary users"));
  return hl_run_result_fail (
      result,
      _ ("Record with the sampler. A container may forbid perf, or it may not "
         "suit this kernel; “perf record true” says which."),
      _ ("perf cannot record here"));
}

static gboolean
make_plan (HlRunPlan *plan, HlRunResult *result)
{
  if (!hl_recorder_add_helper (plan, "hotline-perf", result))
    return FALSE;
  g_strv_builder_add_many (plan->argv, plan->output, "--quiet", NULL);
  add_options (plan->argv, get_events (plan->config));
  if (plan->starts_paused)
    g_strv_builder_add (plan->argv, "--delay=-1");
  if (plan->gets_pid_list)
    {
      g_strv_builder_add (plan->argv, "--pid");
      return TRUE;
    }
  g_strv_builder_add (plan->argv, "--");
  g_strv_builder_addv (plan->argv, (const char **) plan->command);
  return TRUE;
}

static gboolean
was_paused (const HlRunPlan *plan)
{
  g_autoptr (GPtrArray) fifos = hl_run_plan_list_files (plan, HL_PLAN_ACKNOWLEDGEMENT_NAME);
  GStatBuf info;

  /* Only hotline-load has the FIFOs then, and its orders mark the start and the end. */
  if (plan->gets_pid_list && plan->load_report)
    return FALSE;
  for (guint i = 0; i < fifos->len; i++)
    if (g_stat (fifos->pdata[i], &info) != 0 || info.st_mtime >= UNWRITTEN_BEFORE_S)
      return TRUE;
  return plan->starts_paused;
}

/* The reader may count running time that has no samples as the kernel's only if the recording was
 * never paused. A suffix on the file's name tells it so. */
static gboolean
collect (const HlRunPlan *plan, HlRunResult *result, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) outputs = hl_run_plan_list_files (plan, HL_PLAN_OUTPUT_NAME);

  if (was_paused (plan))
    return TRUE;
  for (guint i = 0; i < outputs->len; i++)
    {
      g_autofree char *marked = g_strconcat (outputs->pdata[i], HL_PERF_UNPAUSED_SUFFIX, NULL);

      g_rename (outputs->pdata[i], marked);
    }
  return TRUE;
}

const HlRecorder hl_perf_recorder = {
  .name = "perf",
  .title = "perf",
  .summary = N_ ("Samples time or the processor’s counters, where the system allows it"),
  .traits = HL_RECORDER_CAN_PAUSE | HL_RECORDER_CAN_START_PAUSED | HL_RECORDER_TIMES_BY_PROFILE
            | HL_RECORDER_SEES_INTERPRETER | HL_RECORDER_CAN_ATTACH | HL_RECORDER_TAKES_PID_LIST,
  .presets = presets,
  .probe = probe,
  .probed_fields = (const char *const[]){ "preset", NULL },
  .plan = make_plan,
  .collect = collect,
};
