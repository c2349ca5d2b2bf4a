/* Finds what a command really runs, behind its interpreters and wrappers. It may look at files, so
 * it blocks briefly. */

#pragma once

#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

typedef struct
{
  /* Equal for two commands that differ only in their options and data. For a program of the
   * user's own that runs no other, it is that program's path. */
  char *key;
  char *path;         /* of the innermost program, script or module; the file need not exist */
  gboolean is_shared; /* that is installed, or given as text, so the folder tells projects apart */
} HlSubject;

HlSubject hl_subject_find (const HlRunConfig *config);
void hl_subject_clear (HlSubject *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlSubject, hl_subject_clear)

G_END_DECLS
