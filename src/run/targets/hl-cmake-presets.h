/* The configure presets of a CMake project, the user's own included. This blocks. */

#pragma once

#include "run/targets/hl-target-search.h"

G_BEGIN_DECLS

typedef struct
{
  char *name;
  char *build_folder; /* absolute; NULL if the preset names none that can be worked out */
} HlCmakePreset;

/* Returns an array of HlCmakePreset, without those that are hidden or are for another system. */
GPtrArray *hl_cmake_list_presets (HlTargetSearch *search);

G_END_DECLS
