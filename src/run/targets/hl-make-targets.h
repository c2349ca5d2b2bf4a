/* The programs of a plain makefile, which autoconf without Automake has too. */

#pragma once

#include "run/targets/hl-makefile.h"
#include "run/targets/hl-target-search.h"

G_BEGIN_DECLS

/* Adds the programs that the makefile links, and those that lie built under `folder`. `common` has
 * their origin and the command that runs make there; `is_guessed` holds for the built ones. */
void hl_make_add_programs (HlTargetSearch *search,
                           const char *folder,
                           const HlMakefile *makefile,
                           const HlTargetFields *common);

G_END_DECLS
