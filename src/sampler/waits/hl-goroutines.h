/* Finds the goroutines that wait for a lock or a WaitGroup. Go parks them and lets their threads go
 * on, so no thread shows those waits. */

#pragma once

#include "sampler/hl-accounts.h"

G_BEGIN_DECLS

/* For each thread that a round has found blocked. Once in a round for each process of Go, it passes
 * the waits to the journal, as those of one more thread. */
void hl_goroutines_look (HlAccounts *accounts, HlTracee *thread, guint round);

G_END_DECLS
