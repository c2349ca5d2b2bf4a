/* Loads what a tab shows, off the main thread, and again whenever its file changes. It needs no
 * display, so that loading can start before GTK does.
 *
 * Signal: changed, when a load starts or ends.
 */

#pragma once

#include "formats/hl-loader.h"

G_BEGIN_DECLS

#define HL_TYPE_OPENER (hl_opener_get_type ())
G_DECLARE_FINAL_TYPE (HlOpener, hl_opener, HL, OPENER, GObject)

/* A new opener starts loading at once. Several files are summed. `executable` may be NULL. */
HlOpener *hl_opener_new_for_files (GFile *const *files, guint n_files, const char *executable);
HlOpener *hl_opener_new_for_text (const char *text);

void hl_opener_reload (HlOpener *self);
void hl_opener_cancel (HlOpener *self);
/* Each of these three says more about where the symbols are, and reloads. */
void hl_opener_add_binaries (HlOpener *self, const char *path);
void hl_opener_use_debuginfod (HlOpener *self);
void hl_opener_set_executable (HlOpener *self, const char *executable);

/* The first file, or NULL for text. */
GFile *hl_opener_get_file (HlOpener *self);
guint hl_opener_get_n_files (HlOpener *self);
char *hl_opener_dup_title (HlOpener *self);
gboolean hl_opener_is_loading (HlOpener *self);
/* From 0 to 1. */
double hl_opener_get_progress (HlOpener *self);
/* Once a load has ended, either the profile or the error is not NULL. */
HlProfile *hl_opener_get_profile (HlOpener *self);
const GError *hl_opener_get_error (HlOpener *self);

G_END_DECLS
