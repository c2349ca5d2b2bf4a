/* The tabs that a window has been asked to open. Telling a program from a profile, and finding how
 * to run it, means reading files; the queue does so off the main thread, and answers in the order
 * of the requests.
 *
 * Each request ends in one signal:
 *   profile-found  (GFile *file) The file is no program, so it should be opened as a profile.
 *   program-found  (const HlRunConfig *config, gboolean starts) `starts` says to run it at once.
 *   failed         (const char *message)
 */

#pragma once

#include "run/server/hl-process-list.h"

G_BEGIN_DECLS

#define HL_TYPE_TAB_QUEUE (hl_tab_queue_get_type ())
G_DECLARE_FINAL_TYPE (HlTabQueue, hl_tab_queue, HL, TAB_QUEUE, GObject)

HlTabQueue *hl_tab_queue_new (void);

/* Whether a file is something to run, going by its name: a folder, a project's file such as
 * CMakeLists.txt, a source file or a script. */
gboolean hl_tab_queue_is_to_run (GFile *file);

/* A profile, a program, a source file or a project. */
void hl_tab_queue_add_file (HlTabQueue *self, GFile *file);
/* Whatever the file holds, it is taken as something to run. */
void hl_tab_queue_add_program (HlTabQueue *self, const char *path);
/* A running process to attach to. */
void hl_tab_queue_add_process (HlTabQueue *self, const HlProcess *process);
/* A stored configuration. `folder` is as from hl_project_dup_folder(). */
void hl_tab_queue_add_configuration (HlTabQueue *self, const char *folder);
/* An empty configuration of the project in `folder`. */
void hl_tab_queue_add_new_configuration (HlTabQueue *self, const char *folder);
/* A command that was typed in `folder`, which may be NULL. It starts at once. */
void hl_tab_queue_add_command (HlTabQueue *self, const char *const *argv, const char *folder);
/* The example starts at once. */
void hl_tab_queue_add_example (HlTabQueue *self);

gboolean hl_tab_queue_is_empty (HlTabQueue *self);

G_END_DECLS
