/* What Hotline asks of the helper hotline-load, which stands between it and a recorder on the host.
 * The helper finds the processes that a recorder is to attach to, and runs a load command. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Any text may be NULL. */
typedef struct
{
  char *load;   /* a shell command; without one, the helper only starts the recorder */
  char *report; /* the file for its HlLoadReport */

  /* At most one of these two is set. With neither, the recorder starts the server. */
  GPid attached; /* a server that runs already */
  char *server;  /* the words of one that the helper starts, quoted as in a shell */

  /* The recorder's FIFOs, as in HlRunPlan. */
  char *control;
  char *acknowledgement;
  gboolean starts_paused; /* the recorder must be resumed for the load */
  gboolean wants_pids;    /* its last argument is a list of the server's processes, with commas */

  GStrv recorder; /* its command line */
} HlLoadOrder;

/* Adds the helper's arguments. */
void hl_load_order_add_words (const HlLoadOrder *self, GStrvBuilder *words);
/* Reads those again, after the helper's name. */
gboolean hl_load_order_parse (HlLoadOrder *self, char **argv, GError **error);
/* Frees what hl_load_order_parse() has filled in. */
void hl_load_order_clear (HlLoadOrder *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlLoadOrder, hl_load_order_clear)

G_END_DECLS
