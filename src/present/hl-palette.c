#include "present/hl-palette.h"

#include <string.h>

#include "base/hl-id-table.h"

/* Each origin has a range, and the name picks a point in it. */
static const HlColor ranges[][2] = {
  [HL_ORIGIN_USER] = { { 1.00F, 0.62F, 0.42F }, { 0.99F, 0.84F, 0.53F } },
  [HL_ORIGIN_LIBRARY] = { { 0.58F, 0.74F, 0.94F }, { 0.75F, 0.86F, 0.97F } },
  [HL_ORIGIN_KERNEL] = { { 0.74F, 0.74F, 0.73F }, { 0.83F, 0.83F, 0.81F } },
  [HL_ORIGIN_ARTIFICIAL] = { { 0.85F, 0.84F, 0.82F }, { 0.85F, 0.84F, 0.82F } },
};

HlColor
hl_palette_get_color (const HlCallGraph *graph, HlId function)
{
  const HlColor *range;
  const char *name;
  float t;

  if (function == HL_NONE)
    return ranges[HL_ORIGIN_ARTIFICIAL][0];

  range = ranges[graph->origins[function]];
  name = graph->profile->functions[function].name;
  t = (float) (hl_hash_bytes (name, strlen (name)) % 256) / 255;
  return (HlColor){
    range[0].red + t * (range[1].red - range[0].red),
    range[0].green + t * (range[1].green - range[0].green),
    range[0].blue + t * (range[1].blue - range[0].blue),
  };
}
