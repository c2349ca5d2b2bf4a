/* Each origin has a range of colours, and the hash of a function's name picks a point in it. */

#include "present/hl-palette.h"

#include <string.h>

#include "base/hl-id-table.h"

static const HlColor ranges[][2] = {
  [HL_ORIGIN_USER] = { { .red = 1.00F, .green = 0.62F, .blue = 0.42F },
                       { .red = 0.99F, .green = 0.84F, .blue = 0.53F } },
  [HL_ORIGIN_LIBRARY] = { { .red = 0.58F, .green = 0.74F, .blue = 0.94F },
                          { .red = 0.75F, .green = 0.86F, .blue = 0.97F } },
  [HL_ORIGIN_KERNEL] = { { .red = 0.74F, .green = 0.74F, .blue = 0.73F },
                         { .red = 0.83F, .green = 0.83F, .blue = 0.81F } },
  [HL_ORIGIN_ARTIFICIAL] = { { .red = 0.85F, .green = 0.84F, .blue = 0.82F },
                             { .red = 0.85F, .green = 0.84F, .blue = 0.82F } },
};

HlColor
hl_color_mix (const HlColor *from, const HlColor *to, float t)
{
  return (HlColor){
    .red = from->red + t * (to->red - from->red),
    .green = from->green + t * (to->green - from->green),
    .blue = from->blue + t * (to->blue - from->blue),
  };
}

HlColor
hl_palette_get_color (const HlCallGraph *graph, HlId function)
{
  const HlColor *range;
  const char *name;
  float t;

  g_return_val_if_fail (function == HL_NONE
                            || (graph != NULL && function < graph->profile->n_functions),
                        ranges[HL_ORIGIN_ARTIFICIAL][0]);

  if (function == HL_NONE)
    return ranges[HL_ORIGIN_ARTIFICIAL][0];

  range = ranges[graph->origins[function]];
  name = graph->profile->functions[function].name;
  t = (float) (hl_hash_bytes (name, strlen (name)) % 256) / 255;
  return hl_color_mix (&range[0], &range[1], t);
}
