/* The head of the run panel: which of a project's configurations it shows, and the menu that adds,
 * renames and removes them. It is hidden for a program that was opened by itself.
 *
 * A tab keeps one configuration, with its profile and its verdict. To show another, the chooser
 * asks the window, which puts a new tab in this one's place. */

#pragma once

#include <adwaita.h>

#include "state/hl-document.h"
#include "state/hl-session.h"

G_BEGIN_DECLS

#define HL_TYPE_CONFIG_CHOOSER (hl_config_chooser_get_type ())
G_DECLARE_FINAL_TYPE (HlConfigChooser, hl_config_chooser, HL, CONFIG_CHOOSER, AdwBin)

void hl_config_chooser_set_up (HlConfigChooser *self, HlSession *session, HlDocument *document);

G_END_DECLS
