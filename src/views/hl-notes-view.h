/* What the profile lacks, or why it is partial. It takes no room if there is nothing to say. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_NOTES_VIEW (hl_notes_view_get_type ())
G_DECLARE_FINAL_TYPE (HlNotesView, hl_notes_view, HL, NOTES_VIEW, HlView)

G_END_DECLS
