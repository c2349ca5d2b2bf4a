/* The table of functions. The search filters it. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_FUNCTION_VIEW (hl_function_view_get_type ())
G_DECLARE_FINAL_TYPE (HlFunctionView, hl_function_view, HL, FUNCTION_VIEW, HlView)

G_END_DECLS
