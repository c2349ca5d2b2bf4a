/* What analysis is told besides the profile and the query: the user's choices, and whether the
 * result is still wanted. Analysis reads no settings by itself.
 *
 * A context is filled in by its maker, and never changed once it has been handed on. Wherever one
 * is taken it may be NULL, which means no project, no choices and no cancelling.
 *
 * Work that starts from a finished call graph takes the choices from that graph, and only a
 * cancellable from its caller. Once cancelled, such a call returns NULL, with G_IO_ERROR_CANCELLED
 * if it takes a GError. A cancellable must not be reset while it is in use.
 */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef enum
{
  HL_MARK_FUNCTION,
  HL_MARK_FOLDER,
  HL_MARK_MODULE,
} HlMarkScope;

/* The user's word on whether some code is their own. */
typedef struct
{
  HlMarkScope scope;
  char *name; /* of a function; or the path of a module, or of a folder with its last slash */
  gboolean is_own;
} HlMark;

/* A ratio that the user has defined. */
typedef struct
{
  char *title;
  char *formula; /* as in hl-formula.h */
} HlRatio;

typedef struct
{
  char *project_folder;      /* code under it is the user's; nullable */
  GArray *marks;             /* HlMark; a later one overrides an earlier one */
  GArray *ratios;            /* HlRatio */
  GCancellable *cancellable; /* nullable */
} HlContext;

/* Both arguments may be NULL. */
HlContext *hl_context_new (const char *project_folder, GCancellable *cancellable);
/* Returns a context with the same choices of the user, for work that `cancellable` stops. */
HlContext *hl_context_derive (const HlContext *self, GCancellable *cancellable);
void hl_context_free (HlContext *self);

void hl_context_add_mark (HlContext *self, HlMarkScope scope, const char *name, gboolean is_own);
void hl_context_add_ratio (HlContext *self, const char *title, const char *formula);

static inline GCancellable *
hl_context_get_cancellable (const HlContext *self)
{
  return self ? self->cancellable : NULL;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlContext, hl_context_free)

G_END_DECLS
