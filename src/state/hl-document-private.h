/* Between a document and its comparing. */

#pragma once

#include "state/hl-document.h"
#include "state/hl-job.h"
#include "state/hl-trail.h"

G_BEGIN_DECLS

/* A profile, and the path of its file. Either may be NULL. */
typedef struct
{
  HlProfile *profile;
  char *path;
} HlOpenProfile;

struct _HlDocument
{
  GObject parent_instance;

  char *title;
  char *folder;
  gboolean is_project;
  HlOpenProfile subject; /* the latest, which the graph may not have caught up with */
  gboolean is_profile_new;
  HlQuery *query;
  HlCallGraph *graph;
  HlSelection selection;
  gboolean is_selection_chosen; /* by the user, so that it is kept for another profile */
  HlTrail *trail;
  char *search;
  HlMatches *matches;

  HlOpenProfile baseline;
  HlComparison *comparison;
  HlReport *report;
  HlOpenProfile aside[2]; /* a subject and its baseline, while a live profile has their place */

  HlJob analysis;
  HlJob matching;
  HlJob comparing;
};

void hl_open_profile_set (HlOpenProfile *self, HlProfile *profile, const char *path);
/* Drops the comparison, and starts on that of the present graph and baseline. */
void hl_document_update_comparison (HlDocument *self);
void hl_document_clear_comparing (HlDocument *self);

G_END_DECLS
