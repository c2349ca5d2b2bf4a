/* Changes the absolute paths in a project's rules and commands, so that they lead into its private
 * copy, and to stand-ins in place of compilers. */

#pragma once

#include "run/build/hl-build-survey.h"

G_BEGIN_DECLS

typedef struct _HlBuildRelocator HlBuildRelocator;

/* The survey must outlive the result. Returns NULL if it has too many folders for one pattern. */
HlBuildRelocator *hl_build_relocator_new (const HlBuildSurvey *survey, const HlBuildScope *scope);
void hl_build_relocator_free (HlBuildRelocator *self);

char *hl_build_relocator_change_text (const HlBuildRelocator *self, const char *text);
/* Reads a file, and returns its contents for the copy; or NULL if it is to be copied as it is. So
 * are all sources: a path in one is for the program, which is to use the user's own files. */
GString *hl_build_relocator_change_file (const HlBuildRelocator *self, const HlBuildEntry *entry);

G_END_DECLS
