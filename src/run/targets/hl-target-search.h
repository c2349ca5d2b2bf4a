/* What the finders of the build systems share. To teach Hotline another, write a file that defines
 * a `const HlBuildSystem` (hl-go-targets.c is a small one), and list it here and in hl-targets.c.
 */

#pragma once

#include "base/hl-words.h"
#include "run/build/hl-build-files.h"
#include "run/targets/hl-project-files.h"
#include "run/targets/hl-targets.h"

G_BEGIN_DECLS

typedef struct
{
  const char *folder;
  HlProjectFiles tree;
  HlTargets *found;
} HlTargetSearch;

typedef struct
{
  const char *const *files; /* the names that mark its projects, up to a NULL */
  void (*find_targets) (HlTargetSearch *search);
  /* Nullable. Returns the folder of the sources, with no link in it, if given a build folder. */
  char *(*find_sources) (const char *folder);
} HlBuildSystem;

extern const HlBuildSystem hl_autotools_system;
extern const HlBuildSystem hl_cargo_system;
extern const HlBuildSystem hl_cmake_system;
extern const HlBuildSystem hl_go_system;
extern const HlBuildSystem hl_make_system;
extern const HlBuildSystem hl_meson_system;
extern const HlBuildSystem hl_python_system;

/* A target as its finder describes it. The members after `program` may be NULL. */
typedef struct
{
  HlTargetKind kind;
  const char *name;
  const char *origin;
  const char *program; /* an absolute path, or a name on PATH */
  const char *const *arguments;
  const char *const *environment;
  /* Where the program starts; the project's folder by default. The build starts in
   * hl_target_search_get_start() of it. */
  const char *folder;
  const char *build;
  const char *timing_lines; /* a pattern for the lines in which it prints how long it took */
  gboolean is_guessed;
} HlTargetFields;

/* `folder` must outlive the search. */
void hl_target_search_init (HlTargetSearch *self, const char *folder, GCancellable *cancellable);
void hl_target_search_clear (HlTargetSearch *self);

void hl_target_search_add (HlTargetSearch *self, const HlTargetFields *fields);
void hl_target_search_offer (HlTargetSearch *self, const char *title, const char *command);
void hl_target_search_note_unreadable (HlTargetSearch *self, const char *folder, const char *name);

/* A run starts within the project: in `folder` if that lies there, or else at the top. */
const char *hl_target_search_get_start (const HlTargetSearch *self, const char *folder);
/* The path without the project's folder before it, or "." for that folder itself. */
const char *hl_target_search_shorten (const HlTargetSearch *self, const char *path);
/* Returns the folders, among those of the tree, that a system has configured for this project. */
GPtrArray *hl_target_search_list_builds (const HlTargetSearch *self, const HlBuildSystem *system);
/* Returns the words that tell one build from another, as in "CMake · build · Release". */
char *hl_target_search_describe_build (const HlTargetSearch *self,
                                       const char *system,
                                       const char *folder,
                                       const char *type);

/* Returns a path as a word of a command that starts in `start`. No tool takes it for an option, and
 * no shell for a name on PATH. */
char *hl_target_spell_path (const char *path, const char *start);
/* What a name, or a path within the project, suggests; or else `otherwise`. */
HlTargetKind hl_target_guess_kind (const char *name, HlTargetKind otherwise);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlTargetSearch, hl_target_search_clear)

G_END_DECLS
