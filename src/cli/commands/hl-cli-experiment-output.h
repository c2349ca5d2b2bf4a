/* Writes an experiment that has run: its results to standard output, its problems to errors. */

#pragma once

#include "cli/hl-table-writer.h"
#include "run/experiment/hl-experiment.h"

G_BEGIN_DECLS

void hl_cli_write_experiment (const HlExperiment *self, HlOutputFormat format);

G_END_DECLS
