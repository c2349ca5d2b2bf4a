/* The part of a tab that decides what is compared: it loads stored runs and baselines, and adds to
 * what a comparison of results ignores.
 *
 * Actions: compare, stop-comparing, ignore.
 *
 * Signal: run-loaded (HlProfile *profile, const char *path, const char *baseline_path, nullable),
 * when a stored run is ready to be shown.
 */

#pragma once

#include <gtk/gtk.h>

#include "state/hl-document.h"
#include "state/hl-session.h"

G_BEGIN_DECLS

#define HL_TYPE_COMPARING (hl_comparing_get_type ())
G_DECLARE_FINAL_TYPE (HlComparing, hl_comparing, HL, COMPARING, GObject)

/* It borrows its arguments, so dispose of it before them. Its dialogs open over `parent`. */
HlComparing *
hl_comparing_new (HlDocument *document, HlSession *session, GtkWidget *parent, GActionMap *actions);

/* Loads a stored run, and emits run-loaded. `baseline_path` is only passed on, and may be NULL. */
void hl_comparing_load_run (HlComparing *self, const char *path, const char *baseline_path);
/* Drops the document's baseline, and loads another unless `path` is NULL. */
void hl_comparing_load_baseline (HlComparing *self, const char *path);

G_END_DECLS
