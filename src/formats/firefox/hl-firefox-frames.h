/* Turns the frames of a Firefox profile into locations, with names from the binaries where the file
 * has only addresses. */

#pragma once

#include "formats/firefox/hl-firefox-tables.h"
#include "formats/hl-format.h"

G_BEGIN_DECLS

typedef struct _HlFirefoxFrames HlFirefoxFrames;

HlFirefoxFrames *hl_firefox_frames_new (HlLoadContext *context);
/* Adds the notes about binaries, and frees it. */
void hl_firefox_frames_finish (HlFirefoxFrames *self);
/* Appends the frame's locations, outermost first. `is_caller` says that it is not a stack's last.
 */
void hl_firefox_frames_locate (HlFirefoxFrames *self,
                               const HlFirefoxThread *thread,
                               HlId frame,
                               gboolean is_caller,
                               GArray *locations);

G_END_DECLS
