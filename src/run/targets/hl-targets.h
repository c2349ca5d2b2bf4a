/* The programs, tests and benchmarks of a project's folder, each with the configuration that builds
 * and runs it. Finding them only reads files: it starts no process. These calls block. */

#pragma once

#include <gio/gio.h>

#include "model/record/hl-run-config.h"

G_BEGIN_DECLS

typedef enum
{
  HL_TARGET_PROGRAM,
  HL_TARGET_BENCHMARK,
  HL_TARGET_TEST,
  HL_N_TARGET_KINDS,
} HlTargetKind;

typedef struct
{
  HlTargetKind kind;
  char *name;          /* in UTF-8 */
  char *origin;        /* the build system, and which of its builds; for people, in UTF-8 */
  HlRunConfig *config; /* with the default recorder, and no name yet */
  gboolean is_guessed; /* the program is there already, and may have had other make variables */
} HlTarget;

HlTarget *hl_target_copy (const HlTarget *self);
void hl_target_free (HlTarget *self);

/* A command after which more targets can be found. It runs the project's code, so it waits for the
 * user's order; see hl-preparation.h. */
typedef struct
{
  char *title;   /* in UTF-8 */
  char *command; /* for the shell, in the project's folder */
} HlPreparation;

typedef struct
{
  char *folder;
  GPtrArray *targets;      /* HlTarget, by kind */
  GPtrArray *preparations; /* HlPreparation */
  GPtrArray *notes;        /* sentences on what could not be read */
} HlTargets;

/* Whether a file of this name, such as "Cargo.toml", stands for the project in its folder. */
gboolean hl_targets_is_project_file (const char *path);
/* Returns the folder of the project that a path stands for: its own folder, one of its project
 * files, or a build folder of CMake or Meson. The error says why it stands for none. */
char *hl_targets_locate_project (const char *path, GError **error);

/* `path` is as for hl_targets_locate_project(). */
HlTargets *hl_targets_find (const char *path, GCancellable *cancellable, GError **error);
void hl_targets_free (HlTargets *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTargets, hl_targets_free)

G_END_DECLS
