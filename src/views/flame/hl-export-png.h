/* The flame graph as a PNG, painted as in the window. Any thread may write one. */

#pragma once

#include "export/hl-export.h"

G_BEGIN_DECLS

extern const HlExporter hl_png_exporter;

G_END_DECLS
