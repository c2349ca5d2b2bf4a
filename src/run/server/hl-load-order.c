/* Writes an order as options, and reads it from them. */

#include "run/server/hl-load-order.h"

static void
add_option (GStrvBuilder *words, const char *name, const char *value)
{
  g_autofree char *word = value ? g_strconcat ("--", name, "=", value, NULL) : NULL;

  if (word)
    g_strv_builder_add (words, word);
}

void
hl_load_order_add_words (const HlLoadOrder *self, GStrvBuilder *words)
{
  g_return_if_fail (self != NULL && words != NULL);

  g_autofree char *attached = self->attached ? g_strdup_printf ("%d", self->attached) : NULL;

  add_option (words, "load", self->load);
  add_option (words, "report", self->report);
  add_option (words, "attached", attached);
  add_option (words, "server", self->server);
  add_option (words, "control", self->control);
  add_option (words, "acknowledgement", self->acknowledgement);
  if (self->starts_paused)
    g_strv_builder_add (words, "--starts-paused");
  if (self->wants_pids)
    g_strv_builder_add (words, "--wants-pids");
  g_strv_builder_add (words, "--");
  g_strv_builder_addv (words, (const char **) self->recorder);
}

gboolean
hl_load_order_parse (HlLoadOrder *self, char **argv, GError **error)
{
  g_return_val_if_fail (self != NULL && argv != NULL, FALSE);

  /* File names are the one kind of text that GLib leaves as it is, in every locale. */
  const GOptionEntry entries[] = {
    { .long_name = "load", .arg = G_OPTION_ARG_FILENAME, .arg_data = &self->load },
    { .long_name = "report", .arg = G_OPTION_ARG_FILENAME, .arg_data = &self->report },
    { .long_name = "attached", .arg = G_OPTION_ARG_INT, .arg_data = &self->attached },
    { .long_name = "server", .arg = G_OPTION_ARG_FILENAME, .arg_data = &self->server },
    { .long_name = "control", .arg = G_OPTION_ARG_FILENAME, .arg_data = &self->control },
    { .long_name = "acknowledgement",
      .arg = G_OPTION_ARG_FILENAME,
      .arg_data = &self->acknowledgement },
    { .long_name = "starts-paused", .arg = G_OPTION_ARG_NONE, .arg_data = &self->starts_paused },
    { .long_name = "wants-pids", .arg = G_OPTION_ARG_NONE, .arg_data = &self->wants_pids },
    { .long_name = G_OPTION_REMAINING,
      .arg = G_OPTION_ARG_FILENAME_ARRAY,
      .arg_data = &self->recorder },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (GStrv) words = g_strdupv (argv);

  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse_strv (context, &words, error))
    return FALSE;
  if (self->recorder && (!self->load || self->report))
    return TRUE;
  g_set_error_literal (
      error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
      "Usage: hotline-load [--load=COMMAND --report=FILE] [OPTION...] -- RECORDER...");
  return FALSE;
}

void
hl_load_order_clear (HlLoadOrder *self)
{
  g_free (self->load);
  g_free (self->report);
  g_free (self->server);
  g_free (self->control);
  g_free (self->acknowledgement);
  g_strfreev (self->recorder);
  *self = (HlLoadOrder){ 0 };
}
