/* What Hotline and hotline-drain agree on. */

#pragma once

/* A file in memory that grows past this is emptied again and again, so it cannot be read back. */
#define HL_DRAIN_MAX_KEPT_BYTES (256 << 20)
