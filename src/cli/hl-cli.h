/* What the commands of hotline-cli share. */

#pragma once

#include "cli/hl-cli-messages.h"
#include "cli/hl-cli-options.h"
#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

/* A command that reads a profile, from its arguments to the end of its output. */
typedef struct
{
  HlCliOptions options;
  HlCallGraph *graph;
  char *folder;  /* where the profile is */
  HlId function; /* for a command that takes FUNCTION */
  HlTableWriter *writer;
} HlReading;

/* Parses the options of hl-cli-options.h and those in `entries`, which may be NULL, then loads the
 * profile. On failure it has said why, and returns the status to exit with. */
HlExitStatus hl_reading_start (HlReading *self,
                               char **arguments,
                               const char *summary,
                               gboolean takes_function,
                               const GOptionEntry *entries);
void hl_reading_clear (HlReading *self);

/* Returns FALSE, after saying so, if a transform names a function that none of the profiles has. */
gboolean
hl_cli_check_transforms (const HlQuery *query, HlProfile *const *profiles, guint n_profiles);

/* Parses the options of every command that runs a program, those in `entries`, and the program's
 * command line. Returns NULL after saying what is wrong. */
HlRunConfig *hl_cli_parse_run (char **arguments, const char *summary, const GOptionEntry *entries);
/* Likewise where so many operands come before "--", as `usage` shows. Options may follow them. */
HlRunConfig *hl_cli_parse_run_with_operands (char **arguments,
                                             const char *summary,
                                             const GOptionEntry *entries,
                                             const char *usage,
                                             guint n_operands,
                                             GStrv *operands);

/* The commands, which main.c lists. `arguments` starts with the command's name. */
HlExitStatus hl_cli_report (char **arguments);
HlExitStatus hl_cli_callers (char **arguments);
HlExitStatus hl_cli_annotate (char **arguments);
HlExitStatus hl_cli_disassemble (char **arguments);
HlExitStatus hl_cli_loops (char **arguments);
HlExitStatus hl_cli_record (char **arguments);
HlExitStatus hl_cli_collect (char **arguments);
HlExitStatus hl_cli_serve (char **arguments);
HlExitStatus hl_cli_diff (char **arguments);
HlExitStatus hl_cli_prove (char **arguments);
HlExitStatus hl_cli_bisect (char **arguments);
HlExitStatus hl_cli_try_options (char **arguments);
HlExitStatus hl_cli_scaling (char **arguments);
HlExitStatus hl_cli_explain (char **arguments);
HlExitStatus hl_cli_export (char **arguments);
HlExitStatus hl_cli_info (char **arguments);
HlExitStatus hl_cli_targets (char **arguments);
HlExitStatus hl_cli_threads (char **arguments);
HlExitStatus hl_cli_waits (char **arguments);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlReading, hl_reading_clear)

G_END_DECLS
