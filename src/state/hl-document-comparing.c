#include "model/hl-record.h"
#include "run/project/hl-user-settings.h"
#include "state/hl-document-private.h"

typedef struct
{
  HlOpenProfile sides[2];
  HlQuery *query;
  char *project_folder;
  HlReport *report;
} Comparing;

void
hl_open_profile_set (HlOpenProfile *self, HlProfile *profile, const char *path)
{
  g_autoptr (HlProfile) old_profile = self->profile;
  g_autofree char *old_path = self->path;

  *self = (HlOpenProfile){ profile ? hl_profile_ref (profile) : NULL, g_strdup (path) };
}

static void
comparing_free (gpointer data)
{
  Comparing *comparing = data;

  hl_open_profile_set (&comparing->sides[HL_BEFORE], NULL, NULL);
  hl_open_profile_set (&comparing->sides[HL_AFTER], NULL, NULL);
  hl_query_free (comparing->query);
  g_clear_pointer (&comparing->report, hl_report_free);
  g_free (comparing->project_folder);
  g_free (comparing);
}

static gpointer
compare (gpointer input, GCancellable *cancellable, GError **error)
{
  Comparing *comparing = input;
  const HlOpenProfile *before = &comparing->sides[HL_BEFORE], *after = &comparing->sides[HL_AFTER];
  g_autoptr (HlContext) context =
      hl_user_settings_load_context (comparing->project_folder, cancellable);
  HlComparison *comparison = hl_comparison_new (&(GPtrArray){ (gpointer *) &before->profile, 1 },
                                                &(GPtrArray){ (gpointer *) &after->profile, 1 },
                                                comparing->query, HL_LEAST_EFFECT, context, error);

  if (comparison)
    comparing->report = hl_report_new (
        &(HlReportedRun){ .facts = hl_profile_get_run_facts (before->profile),
                          .path = before->path },
        &(HlReportedRun){ .facts = hl_profile_get_run_facts (after->profile), .path = after->path },
        1, comparison);
  return comparison;
}

static void
take_comparison (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlDocument *self = owner;
  Comparing *comparing = input;

  if (error)
    {
      hl_open_profile_set (&self->baseline, NULL, NULL);
      hl_document_tell (self, "%s", error->message);
    }
  self->comparison = result;
  self->report = g_steal_pointer (&comparing->report);
  g_signal_emit_by_name (self, "comparison-changed");
}

void
hl_document_update_comparison (HlDocument *self)
{
  static const HlJobKind kind = { compare, take_comparison, comparing_free,
                                  (GDestroyNotify) hl_comparison_unref };
  Comparing *comparing;

  g_clear_pointer (&self->comparison, hl_comparison_unref);
  g_clear_pointer (&self->report, hl_report_free);
  hl_job_cancel (&self->comparing);
  if (!self->baseline.profile || !self->graph || self->graph->original != self->subject.profile)
    return;

  comparing = g_new0 (Comparing, 1);
  hl_open_profile_set (&comparing->sides[HL_BEFORE], self->baseline.profile, self->baseline.path);
  hl_open_profile_set (&comparing->sides[HL_AFTER], self->subject.profile, self->subject.path);
  comparing->project_folder = self->is_project ? g_strdup (self->folder) : NULL;
  /* The threads and times of one run are not those of another. */
  comparing->query = hl_query_copy (self->graph->query);
  comparing->query->from_ns = comparing->query->to_ns = 0;
  g_clear_pointer (&comparing->query->threads, g_strfreev);
  /* To go back to the default metric is to name none. */
  if (self->graph->metric == self->graph->profile->default_metric)
    g_clear_pointer (&comparing->query->metric, g_free);
  hl_job_start (&self->comparing, self, &kind, comparing);
}

void
hl_document_clear_comparing (HlDocument *self)
{
  hl_open_profile_set (&self->baseline, NULL, NULL);
  hl_open_profile_set (&self->aside[0], NULL, NULL);
  hl_open_profile_set (&self->aside[1], NULL, NULL);
  hl_document_update_comparison (self);
}

void
hl_document_set_baseline (HlDocument *self, HlProfile *profile, const char *path)
{
  hl_open_profile_set (&self->baseline, profile, path);
  hl_document_update_comparison (self);
  g_signal_emit_by_name (self, "comparison-changed");
}

gboolean
hl_document_has_baseline (HlDocument *self)
{
  return self->baseline.profile != NULL;
}

HlComparison *
hl_document_get_comparison (HlDocument *self)
{
  return self->comparison;
}

const HlReport *
hl_document_get_report (HlDocument *self)
{
  return self->report;
}

const char *
hl_document_get_path (HlDocument *self, HlSide side)
{
  return side == HL_BEFORE ? self->baseline.path : self->subject.path;
}

void
hl_document_set_aside (HlDocument *self)
{
  hl_open_profile_set (&self->aside[0], self->subject.profile, self->subject.path);
  hl_open_profile_set (&self->aside[1], self->baseline.profile, self->baseline.path);
  hl_document_set_baseline (self, NULL, NULL);
}

void
hl_document_bring_back (HlDocument *self)
{
  if (self->aside[0].profile)
    hl_document_show_profile (self, self->aside[0].profile, self->aside[0].path, self->folder,
                              self->is_project);
  hl_document_set_baseline (self, self->aside[1].profile, self->aside[1].path);
  hl_open_profile_set (&self->aside[0], NULL, NULL);
  hl_open_profile_set (&self->aside[1], NULL, NULL);
}
