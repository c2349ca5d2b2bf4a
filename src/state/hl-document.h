/* What the views of one tab share: a profile, the query on it, the selection and the search.
 * Views watch it, and never call each other. It belongs to the main thread.
 *
 * Signals:
 *   graph-changed        There is a new graph, perhaps of a new profile, in which case every HlId
 *                        from before is void. The selection is already that of the new graph, and
 *                        the matches are NULL until matches-changed.
 *   selection-changed
 *   matches-changed
 *   comparison-changed   The baseline or the comparison has changed. A new graph has no comparison
 *                        until this signal.
 *   proof-progressed     The proof's status has changed.
 *   proven               The file of the run on show has got a proof.
 *   location-requested   (const char *path, guint line) Show a place that is no part of the
 *                        profile, such as that of a compiler error.
 *   message              (const char *text) Something to tell the user in passing.
 *
 * Properties: title, can-go-back, can-go-forward.
 */

#pragma once

#include <gio/gio.h>

#include "analysis/graph/hl-matches.h"
#include "run/prove/hl-report.h"

G_BEGIN_DECLS

typedef struct
{
  HlId function; /* or HL_NONE */
  HlId file;     /* HL_NONE for wherever the function is hottest */
  guint32 line;
  /* Without a file: prefer the line that calls this function. It may be HL_NONE. */
  HlId callee;
} HlSelection;

#define HL_TYPE_DOCUMENT (hl_document_get_type ())
G_DECLARE_FINAL_TYPE (HlDocument, hl_document, HL, DOCUMENT, GObject)

HlDocument *hl_document_new (void);

/* Replaces the profile once it has been analysed, keeping the query, the selection and the search
 * as far as they fit. `path` is of its file and `folder` where it came from; either may be NULL.
 * `is_project` says that the code under it is the user's own. */
void hl_document_show_profile (HlDocument *self,
                               HlProfile *profile,
                               const char *path,
                               const char *folder,
                               gboolean is_project);

/* The profile, graph, folder and title are NULL until the document has them. */
HlProfile *hl_document_get_profile (HlDocument *self);
HlCallGraph *hl_document_get_graph (HlDocument *self);
const char *hl_document_get_folder (HlDocument *self);
const char *hl_document_get_title (HlDocument *self);
void hl_document_set_title (HlDocument *self, const char *title);

/* Whether a graph, matches or a comparison are on their way. */
gboolean hl_document_is_busy (HlDocument *self);
/* Analyses the profile again, as after a change of the user's marks. */
void hl_document_refresh (HlDocument *self);

/* The query last asked for. The graph follows a moment later. */
const HlQuery *hl_document_get_query (HlDocument *self);
void hl_document_set_query (HlDocument *self, const HlQuery *query);

const HlSelection *hl_document_get_selection (HlDocument *self);
/* Selecting needs a graph. It emits selection-changed even for the same selection, so that views
 * scroll back to it. */
void hl_document_select (HlDocument *self, HlId function);
void hl_document_select_call (HlDocument *self, HlId function, HlId callee);
void hl_document_select_line (HlDocument *self, HlId function, HlId file, guint32 line);
/* Each new profile gets its own hot line selected, until the user makes a selection. This call has
 * the present selection count as the user's. */
void hl_document_keep_selection (HlDocument *self);

/* Back and Forward step through the earlier queries and selections of the present profile. */
void hl_document_go_back (HlDocument *self);
void hl_document_go_forward (HlDocument *self);

/* The matches are NULL while nothing is searched for. */
const char *hl_document_get_search (HlDocument *self);
void hl_document_set_search (HlDocument *self, const char *text);
HlMatches *hl_document_get_matches (HlDocument *self);

/* `profile` is NULL to stop comparing. The comparison is NULL until it has been made; its ids on
 * the later side are those of the graph. The report comes and goes with it. */
void hl_document_set_baseline (HlDocument *self, HlProfile *profile, const char *path);
gboolean hl_document_has_baseline (HlDocument *self);
/* The file of one side of the comparison, or NULL. */
const char *hl_document_get_path (HlDocument *self, HlSide side);
HlComparison *hl_document_get_comparison (HlDocument *self);
const HlReport *hl_document_get_report (HlDocument *self);

/* What a proof is doing, and the share of it that is done. The text is NULL if there is none. */
void hl_document_set_proof_status (HlDocument *self, const char *text, double fraction);
const char *hl_document_get_proof_status (HlDocument *self, double *fraction);
/* `proven` is the run on show, with a proof among its facts. It is compared in that one's place,
 * and the other views stay as they are. `quote`, which may be NULL, is added to the report. */
void hl_document_set_proof (HlDocument *self, HlProfile *proven, const char *quote);

/* Keeps the profile and its baseline while live profiles are shown in their place. */
void hl_document_set_aside (HlDocument *self);
/* Shows what was set aside again. */
void hl_document_bring_back (HlDocument *self);

/* Emits location-requested. */
void hl_document_request_location (HlDocument *self, const char *path, guint line);
/* Emits message. */
void hl_document_tell (HlDocument *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

G_END_DECLS
