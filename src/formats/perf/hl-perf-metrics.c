/* A processor with several kinds of core has a counting unit (PMU) for each, and perf opens an
 * event once for each kind: "cpu_core/cycles/" and "cpu_atom/cycles/". A program moves between
 * them, so only their sum is its cost. That sum gets the name that the event has on any other
 * processor, and the parts keep theirs.
 */

#include "formats/perf/hl-perf-metrics.h"

#include <glib/gi18n.h>
#include <string.h>

#include "base/hl-error.h"

#define MODIFIERS "ukhIGHpPSDWebRX"
#define PRECISION_MODIFIERS "pP"

static const HlPerfMetricPair no_metrics = { .cost = HL_NONE, .samples = HL_NONE };

/* One event, on each kind of core that counts it. */
typedef struct
{
  char *name;        /* without a kind of core */
  char *key;         /* also without its precision, which the kinds need not share */
  GPtrArray *kinds;  /* for each member; empty if the event belongs to no kind */
  GPtrArray *events; /* its members */
  guint64 n_samples;
  gboolean lacks_periods;
  gboolean is_named_by_kind;
} Family;

static void
family_free (gpointer data)
{
  Family *self = data;

  g_free (self->name);
  g_free (self->key);
  g_ptr_array_unref (self->kinds);
  g_ptr_array_unref (self->events);
  g_free (self);
}

/* Names */

static gboolean
is_event (const char *event, const char *name)
{
  return g_str_has_prefix (event, name) && strchr (":/", event[strlen (name)]);
}

HlUnit
hl_perf_event_get_unit (const char *event)
{
  g_return_val_if_fail (event != NULL, HL_UNIT_COUNT);

  if (is_event (event, "cpu-clock") || is_event (event, "task-clock")
      || is_event (event, "offcpu-time"))
    return HL_UNIT_NANOSECONDS;
  return HL_UNIT_COUNT;
}

gboolean
hl_perf_event_is_dummy (const char *event)
{
  g_return_val_if_fail (event != NULL, FALSE);

  return is_event (event, "dummy") || strstr (event, "/dummy/") || strstr (event, "/dummy:");
}

/* Returns the letters that end "cycles:pu" or "cpu/cycles/pu", or "" if there are none. */
static const char *
find_modifiers (const char *event)
{
  const char *start = event + strlen (event);

  while (start > event && strchr (MODIFIERS, start[-1]))
    start--;
  return start > event && strchr (":/", start[-1]) ? start : "";
}

/* Returns the kind of core that the event is named after, or NULL; and then sets `plain` to the
 * name without it. Versions of perf write "KIND/cycles/u", "KIND/cycles:u/" and "KIND/cycles/:u".
 */
static char *
split_kind (const char *event, char **plain)
{
  g_autoptr (GRegex) pattern = g_regex_new ("^(cpu_\\w+|armv\\d+_\\w+|apple_\\w+_pmu)"
                                            "/([^/:]+):?([a-zA-Z]*)/:?([a-zA-Z]*)$",
                                            G_REGEX_RAW, 0, NULL);
  g_auto (GStrv) parts = g_regex_split (pattern, event, 0);
  char *terms;

  if (g_strv_length (parts) < 5)
    return NULL;
  /* Settings follow a named event, as in "mem-loads,ldlat=30". A raw one has nothing else. */
  terms = parts[2] + strcspn (parts[2], ",=");
  if (*terms == ',')
    *terms = '\0';
  *plain = g_strconcat (parts[2], *parts[3] || *parts[4] ? ":" : "", parts[3], parts[4], NULL);
  return g_strdup (parts[1]);
}

static char *
drop_precision (const char *event)
{
  const char *modifiers = find_modifiers (event);
  GString *key = g_string_new (event);

  if (*modifiers)
    g_string_truncate (key, modifiers - event - 1);
  for (; *modifiers; modifiers++)
    if (!strchr (PRECISION_MODIFIERS, *modifiers))
      g_string_append_printf (key, ":%c", *modifiers);
  return g_string_free (key, FALSE);
}

/* Families */

static gboolean
has_kind (const Family *self, const char *kind)
{
  return g_ptr_array_find_with_equal_func (self->kinds, kind, g_str_equal, NULL);
}

/* Two groups may each have the same event on the same kind, which must not count twice. */
static Family *
find_family (const GPtrArray *families, const char *key, const char *kind)
{
  for (guint i = 0; kind && i < families->len; i++)
    {
      Family *family = families->pdata[i];

      if (family->kinds->len > 0 && g_str_equal (family->key, key) && !has_kind (family, kind))
        return family;
    }
  return NULL;
}

static void
join_family (GPtrArray *families, HlPerfEventSummary *event)
{
  g_autofree char *name = NULL;
  char *kind = event->name ? split_kind (event->name, &name) : NULL;
  gboolean is_named_by_kind = kind != NULL;
  g_autofree char *key = NULL;
  Family *family;

  if (!is_named_by_kind)
    {
      name = g_strdup (event->name ? event->name : "period");
      kind = event->pmu != 0 ? g_strdup_printf ("%u", event->pmu) : NULL;
    }
  key = drop_precision (name);
  family = find_family (families, key, kind);
  if (!family)
    {
      family = g_new (Family, 1);
      *family = (Family){
        .name = g_steal_pointer (&name),
        .key = g_steal_pointer (&key),
        .kinds = g_ptr_array_new_with_free_func (g_free),
        .events = g_ptr_array_new (),
      };
      g_ptr_array_add (families, family);
    }
  if (kind)
    g_ptr_array_add (family->kinds, kind);
  g_ptr_array_add (family->events, event);
  family->n_samples += event->n_samples;
  family->lacks_periods |= event->lacks_periods;
  family->is_named_by_kind |= is_named_by_kind;
}

/* Whether both families are named after kinds of core, and have no kind in common. */
static gboolean
are_on_other_cores (const Family *a, const Family *b)
{
  for (guint i = 0; i < a->kinds->len; i++)
    if (has_kind (b, a->kinds->pdata[i]))
      return FALSE;
  return a->is_named_by_kind && b->is_named_by_kind;
}

/* Whether the family gets a metric under its plain name, for all kinds of core. An event that only
 * one of several kinds counts must not pass for the whole, least of all in a ratio. Where the
 * program merely stayed on one kind, it is the whole. */
static gboolean
needs_sum (const Family *self, const GPtrArray *families, HlPerfListing listing)
{
  if (self->events->len > 1 || !self->is_named_by_kind)
    return self->events->len > 1;
  for (guint i = 0; listing == HL_PERF_LISTS_ALL_EVENTS && i < families->len; i++)
    {
      const Family *other = families->pdata[i];

      if (other->is_named_by_kind && (other->kinds->len > 1 || are_on_other_cores (self, other)))
        return FALSE;
    }
  return TRUE;
}

/* Returns the first family with samples, unless the program ran mostly on cores that count another
 * event. */
static const Family *
choose_default (const GPtrArray *families)
{
  const Family *best = NULL;

  for (guint i = 0; i < families->len; i++)
    {
      const Family *family = families->pdata[i];

      if (!best
          || (family->n_samples > best->n_samples
              && (best->n_samples == 0 || are_on_other_cores (best, family))))
        best = family;
    }
  return best;
}

/* Metrics */

/* Without periods, an event has only its count of samples. */
static HlPerfMetricPair
intern_pair (HlBuilder *builder,
             const HlPerfEventSummary *event,
             gboolean is_alone,
             const char *description)
{
  const char *wanted = event->name ? event->name : "period";
  g_autofree char *name = hl_profile_find_metric (hl_builder_peek (builder), wanted) == HL_NONE
                              ? g_strdup (wanted)
                              : g_strdup_printf ("%s:%u", wanted, event->number);
  gboolean is_plain = is_alone || (event->lacks_periods && !event->name);
  g_autofree char *samples = g_strjoin (":", "samples", is_plain ? NULL : name, NULL);
  HlPerfMetricPair pair = no_metrics;

  if (!event->lacks_periods)
    pair.cost =
        hl_builder_intern_metric (builder, name, description, hl_perf_event_get_unit (name));
  pair.samples = hl_builder_intern_metric (
      builder, samples, event->lacks_periods ? event->name : NULL, HL_UNIT_COUNT);
  return pair;
}

static gboolean
is_name_of_single_event (const GPtrArray *families, const char *name)
{
  for (guint i = 0; i < families->len; i++)
    {
      const Family *family = families->pdata[i];

      if (family->events->len == 1 && !family->is_named_by_kind && g_str_equal (family->name, name))
        return TRUE;
    }
  return FALSE;
}

static void
intern_sum (HlBuilder *builder, const Family *family, const GPtrArray *families, guint number)
{
  g_autofree char *name = is_name_of_single_event (families, family->name)
                              ? g_strconcat (family->name, ":all-cores", NULL)
                              : g_strdup (family->name);
  HlPerfEventSummary sum = {
    .name = name,
    .number = number,
    .lacks_periods = family->lacks_periods,
  };
  HlPerfMetricPair pair =
      intern_pair (builder, &sum, families->len == 1, _ ("On all kinds of core"));

  for (guint i = 0; i < family->events->len; i++)
    ((HlPerfEventSummary *) family->events->pdata[i])->metrics->all_cores = pair;
}

HlPerfEventSummary
hl_perf_metrics_intern (HlBuilder *builder, const GArray *events, HlPerfListing listing)
{
  g_autoptr (GPtrArray) families = g_ptr_array_new_with_free_func (family_free);
  HlPerfEventSummary *all = (HlPerfEventSummary *) events->data;
  /* One event too many is enough for the builder to refuse the profile. */
  guint n_events = MIN (events->len, HL_MAX_METRICS + 1);
  const HlPerfEventSummary *first;
  const Family *chosen;
  HlPerfMetricPair pair;

  for (guint i = 0; i < events->len; i++)
    *all[i].metrics = (HlPerfMetrics){ .own = no_metrics, .all_cores = no_metrics };
  for (guint i = 0; i < n_events; i++)
    join_family (families, &all[i]);

  /* Sums come first, so that a formula's "cycles" finds them. */
  for (guint i = 0; i < families->len; i++)
    if (needs_sum (families->pdata[i], families, listing))
      intern_sum (builder, families->pdata[i], families, all[n_events - 1].number + i + 1);
  for (guint i = 0; i < n_events; i++)
    all[i].metrics->own = intern_pair (
        builder, &all[i], n_events == 1 && all[i].metrics->all_cores.samples == HL_NONE, NULL);

  chosen = choose_default (families);
  if (!chosen)
    return (HlPerfEventSummary){ 0 };
  first = chosen->events->pdata[0];
  pair = first->metrics->all_cores.samples != HL_NONE ? first->metrics->all_cores
                                                      : first->metrics->own;
  hl_builder_set_default_metric (builder, pair.cost != HL_NONE ? pair.cost : pair.samples);
  return *first;
}

void
hl_perf_note_missing_kernel (HlBuilder *builder, const HlPerfEventSummary *event)
{
  g_autofree char *plain = NULL;
  g_autofree char *kind = NULL;
  const char *modifiers = "";

  g_return_if_fail (builder != NULL);
  g_return_if_fail (event != NULL);

  if (event->name)
    {
      kind = split_kind (event->name, &plain);
      modifiers = find_modifiers (kind ? plain : event->name);
    }

  if (event->excludes_kernel || (strchr (modifiers, 'u') && !strchr (modifiers, 'k')))
    hl_builder_add_note (builder, HL_NOTE_MISSING,
                         _ ("perf did not sample the kernel, so the shares leave out system calls "
                            "and page faults, whose size is not known. An ordinary user needs "
                            "kernel.perf_event_paranoid at 1 or less to see them."));
}
