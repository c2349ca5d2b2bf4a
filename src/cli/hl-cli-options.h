/* The options of every command that reads profiles, and the loading that follows from them. */

#pragma once

#include "analysis/graph/hl-call-graph.h"
#include "cli/hl-table-writer.h"
#include "formats/hl-loader.h"

G_BEGIN_DECLS

typedef struct
{
  gboolean allows_markdown; /* set by the command, before parsing */

  HlQuery *query;
  HlOutputFormat format;
  char *executable;
  GStrv binaries;
  gboolean uses_debuginfod;
  GStrv operands; /* never NULL once parsed */
} HlCliOptions;

/* `usage` names the operands. `entries`, which may be NULL, are the command's own. */
gboolean hl_cli_options_parse (HlCliOptions *self,
                               char **arguments,
                               const char *usage,
                               const char *summary,
                               const GOptionEntry *entries,
                               GError **error);
void hl_cli_options_clear (HlCliOptions *self);

/* Also sets the process's locale for messages and numbers: "C" for JSON and CSV. */
gboolean hl_cli_parse_format (const char *value, HlOutputFormat *format, GError **error);
/* The same for a command that gives a verdict, which can also be written as Markdown. */
gboolean hl_cli_parse_verdict_format (const char *value, HlOutputFormat *format, GError **error);

/* Sums the files, of which "-" is standard input, and writes the profile's notes. */
HlProfile *hl_cli_options_load (const HlCliOptions *self, char **names, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlCliOptions, hl_cli_options_clear)

G_END_DECLS
