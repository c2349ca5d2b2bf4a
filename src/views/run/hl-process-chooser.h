/* A window that lists the user's processes, so that one can be chosen to attach to.
 *
 * Signals:
 *   chosen  (const HlProcess *process) The window closes afterwards.
 */

#pragma once

#include <adwaita.h>

#include "run/server/hl-process-list.h"

G_BEGIN_DECLS

#define HL_TYPE_PROCESS_CHOOSER (hl_process_chooser_get_type ())
G_DECLARE_FINAL_TYPE (HlProcessChooser, hl_process_chooser, HL, PROCESS_CHOOSER, AdwWindow)

/* Shows one over the widget's window. `chosen` gets the widget and the process, as long as the
 * widget is there. */
void hl_ask_for_process (gpointer widget,
                         void (*chosen) (gpointer widget, const HlProcess *process));

G_END_DECLS
