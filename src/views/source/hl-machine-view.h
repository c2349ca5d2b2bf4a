/* The machine code of the selected function, with the cost of each instruction. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_MACHINE_VIEW (hl_machine_view_get_type ())
G_DECLARE_FINAL_TYPE (HlMachineView, hl_machine_view, HL, MACHINE_VIEW, HlView)

G_END_DECLS
