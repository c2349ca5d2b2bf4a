/* The table of well-known ratios, by the names that recorders give their events. */

#include "model/hl-known-ratios.h"

#include <glib/gi18n.h>

const HlKnownRatio hl_known_ratios[] = {
  { .title = NC_ ("ratio", "IPC"), .formula = "instructions / cycles" },
  { .title = NC_ ("ratio", "IPC"), .formula = "instructions / cpu-cycles" },
  { .title = NC_ ("ratio", "Cache Misses"), .formula = "cache-misses / cache-references %" },
  { .title = NC_ ("ratio", "L1 Misses"), .formula = "L1-dcache-load-misses / L1-dcache-loads %" },
  { .title = NC_ ("ratio", "L1 Misses"), .formula = "(D1mr + D1mw) / (Dr + Dw) %" },
  { .title = NC_ ("ratio", "LL Misses"), .formula = "LLC-load-misses / LLC-loads %" },
  { .title = NC_ ("ratio", "LL Misses"), .formula = "(DLmr + DLmw) / (Dr + Dw) %" },
  { .title = NC_ ("ratio", "TLB Misses"), .formula = "dTLB-load-misses / dTLB-loads %" },
  { .title = NC_ ("ratio", "Branch Misses"), .formula = "branch-misses / branches %" },
  { .title = NC_ ("ratio", "Branch Misses"), .formula = "branch-misses / branch-instructions %" },
  { .title = NC_ ("ratio", "Branch Misses"), .formula = "(Bcm + Bim) / (Bc + Bi) %" },
  { 0 },
};
