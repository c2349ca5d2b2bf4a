/* What hotline-cli says on standard error, and the status that it exits with. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef enum
{
  HL_EXIT_SUCCESS = 0,
  HL_EXIT_FAILURE = 1,
  HL_EXIT_USAGE = 2,
  HL_EXIT_UNDECIDED = 3, /* a gate could neither pass nor fail */
} HlExitStatus;

/* Writes a line to standard error. */
void hl_cli_tell (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* Writes a line to standard error, and returns `status`. */
HlExitStatus hl_cli_complain (HlExitStatus status, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Tells what the profile lacks, a line for each of its notes. */
void hl_cli_tell_notes (const HlProfile *profile);

/* Returns the text with control characters, which a terminal would obey, made harmless. */
char *hl_defuse_text (const char *text);

G_END_DECLS
