/* The note by which a run that is still on its host is found again: a batch job, or a run whose
 * connection was lost. It is written before the run is ordered, and goes once the run is stored.
 * Only one process at a time holds a ticket. These calls block, and contact no host. */

#pragma once

#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

typedef struct
{
  char *id; /* the job's */
  HlRunConfig *config;
  char *output;      /* the file to write, absolute; NULL for the history */
  gint64 ordered_us; /* Unix time */
  int lock_fd;       /* private */
} HlTicket;

/* The caller holds what these return. `output` may be NULL. */
HlTicket *
hl_ticket_create (const char *id, const HlRunConfig *config, const char *output, GError **error);
/* Returns NULL if it is gone, or another holds it. */
HlTicket *hl_ticket_take (const char *id);
/* Removes one that the caller holds. */
void hl_ticket_remove (HlTicket *self);
void hl_ticket_free (HlTicket *self);
/* Takes one and removes it. Returns FALSE if it cannot be taken. */
gboolean hl_ticket_forget (const char *id);

/* Says where and since when it waits, in UTF-8. */
char *hl_ticket_describe (const HlTicket *self);

/* Returns an array of the HlTicket that nobody holds, the oldest first. With `config`, they are
 * only those of its history. */
GPtrArray *hl_ticket_list (const HlRunConfig *config);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTicket, hl_ticket_free)

G_END_DECLS
