/* A project's stored runs as the history panel shows them. Making a listing reads every run's
 * facts and compares results, so it blocks. It is immutable, and any thread may use it. */

#pragma once

#include <gio/gio.h>

#include "run/project/hl-history.h"

G_BEGIN_DECLS

typedef struct
{
  const HlStoredRun *run;
  char *figure;      /* by which the run is judged; nullable */
  char *verdict;     /* as in "38% faster, same output" or "First run" */
  const char *style; /* the CSS class of the verdict */
  char *version;     /* what has changed, and the revision, as in "core.c · 3f2a9c1"; nullable */
} HlHistoryRow;

typedef struct
{
  GPtrArray *runs; /* HlStoredRun: all of them, the latest first */
  gint64 size_bytes;
  HlHistoryRow *rows; /* for the latest runs */
  guint n_rows;
} HlHistoryListing;

/* Cancelling leaves it with fewer rows. */
HlHistoryListing *
hl_history_listing_new (const HlRunConfig *config, guint max_rows, GCancellable *cancellable);
HlHistoryListing *hl_history_listing_ref (HlHistoryListing *self);
void hl_history_listing_unref (HlHistoryListing *self);

G_END_DECLS
