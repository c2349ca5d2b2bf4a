/* A row's verdict is the brief form of the report against the run's own baseline, if that is still
 * in the history. */

#include "views/run/hl-history-listing.h"

#include <glib/gi18n.h>

#include "run/prove/hl-report-basis.h"
#include "run/prove/hl-report.h"
#include "run/prove/hl-run-figure.h"
#include "run/version/hl-run-version.h"

static const HlStoredRun *
find_run (const GPtrArray *runs, const char *id)
{
  for (guint i = 0; id && i < runs->len; i++)
    {
      const HlStoredRun *run = runs->pdata[i];

      if (g_strcmp0 (run->facts->id, id) == 0)
        return run;
    }
  return NULL;
}

static void
set_verdict (HlHistoryRow *row, const char *text, const char *style)
{
  row->verdict = g_strdup (text);
  row->style = style;
}

static void
compare_with_baseline (HlHistoryRow *row, const HlStoredRun *baseline, gboolean names_baseline)
{
  static const char *const styles[] = {
    [HL_REPORT_NEUTRAL] = "dim-label",
    [HL_REPORT_BETTER] = "success",
    [HL_REPORT_WORSE] = "warning",
    [HL_REPORT_WRONG] = "error",
  };
  HlReportedRun before = { .facts = baseline->facts, .path = baseline->path };
  HlReportedRun after = { .facts = row->run->facts, .path = row->run->path };
  g_autoptr (HlReport) report = hl_report_new (&before, &after, 1, NULL);
  g_autofree char *title = hl_stored_run_dup_title (baseline);

  row->style = styles[report->tone];
  if (names_baseline)
    /* Translators: a run's name, and a change such as "35% faster" */
    row->verdict = g_strdup_printf (_ ("Against %s: %s"), title, report->brief);
  else
    row->verdict = g_strdup (report->brief);
}

static char *
describe_version (const HlRunFacts *facts)
{
  const char *const *changed = (const char *const *) facts->changed;
  g_autofree char *files = changed && *changed ? hl_report_list_names (changed) : NULL;
  const char *change = changed && !files ? _ ("No file changed") : files;
  g_autofree char *machine = hl_run_config_dup_machine (facts->config);
  const char *parts[] = { machine, change, facts->revision };
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i])
      g_string_append_printf (text, "%s%s", text->len ? " · " : "", parts[i]);
  return g_string_free (text, text->len == 0);
}

static HlHistoryRow
make_row (const GPtrArray *runs, guint position)
{
  const HlStoredRun *run = runs->pdata[position];
  const HlStoredRun *previous = position + 1 < runs->len ? runs->pdata[position + 1] : NULL;
  const HlStoredRun *baseline = find_run (runs, run->facts->baseline_id);
  HlHistoryRow row = { .run = run, .figure = hl_run_figure_dup (run->facts) };

  row.version = describe_version (run->facts);
  if (!run->is_readable)
    set_verdict (&row, _ ("Cannot be read"), "error");
  else if (hl_run_facts_is_open_ended (run->facts))
    set_verdict (&row, _ ("Recorded until stopped"), "dim-label");
  else if (run->facts->interruption)
    set_verdict (&row, _ ("Stopped early"), "dim-label");
  else if (baseline && (run->typical.status == 0 || baseline->typical.status == 0))
    compare_with_baseline (&row, baseline, baseline != previous);
  else if (run->typical.status != 0)
    set_verdict (&row, *run->facts->config->load ? _ ("The run failed") : _ ("The program failed"),
                 "error");
  else if (run->facts->baseline_id)
    set_verdict (&row, _ ("Its baseline is deleted"), "dim-label");
  else
    set_verdict (&row, _ ("First run"), "dim-label");
  return row;
}

static void
clear (gpointer data)
{
  HlHistoryListing *self = data;

  for (guint i = 0; i < self->n_rows; i++)
    {
      g_free (self->rows[i].figure);
      g_free (self->rows[i].verdict);
      g_free (self->rows[i].version);
    }
  g_free (self->rows);
  g_ptr_array_unref (self->runs);
}

HlHistoryListing *
hl_history_listing_new (const HlRunConfig *config, guint max_rows, GCancellable *cancellable)
{
  HlHistoryListing *self;
  guint n_wanted;

  g_return_val_if_fail (config != NULL, NULL);

  self = g_atomic_rc_box_new0 (HlHistoryListing);
  self->runs = hl_history_list (config);
  self->size_bytes = hl_run_versions_measure (config);
  for (guint i = 0; i < self->runs->len; i++)
    self->size_bytes += ((const HlStoredRun *) self->runs->pdata[i])->size;

  n_wanted = MIN (self->runs->len, max_rows);
  self->rows = g_new (HlHistoryRow, n_wanted);
  for (; self->n_rows < n_wanted && !g_cancellable_is_cancelled (cancellable); self->n_rows++)
    self->rows[self->n_rows] = make_row (self->runs, self->n_rows);
  return self;
}

HlHistoryListing *
hl_history_listing_ref (HlHistoryListing *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

void
hl_history_listing_unref (HlHistoryListing *self)
{
  g_atomic_rc_box_release_full (self, clear);
}
