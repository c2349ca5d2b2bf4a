#include "run/store/hl-run-saving.h"

#include "formats/hl-run-file.h"
#include "model/hl-run.h"

gboolean
hl_run_save_copy (const HlRedaction *run, gboolean with_private, const char *path, GError **error)
{
  const HlRunContents *contents = with_private ? &run->whole : &run->shared;

  return hl_run_file_write (path, contents->facts, contents->data, error);
}

/* The private file comes first, so that a crash never leaves a run without it. */
static gboolean
save_apart (const HlRedaction *run, const char *path, GError **error)
{
  g_auto (HlRunContents) private = hl_redaction_dup_private (run);
  g_autofree char *private_path = hl_run_file_dup_private_path (path);

  return ((!run->hides_values && !*run->private_sources)
          || hl_run_file_write (private_path, private.facts, private.data, error))
         && hl_run_save_copy (run, FALSE, path, error);
}

HlProfile *
hl_run_save_new (const char *path,
                 GVariant *facts,
                 GVariant *data,
                 gboolean is_in_history,
                 GError **error)
{
  g_autoptr (HlRedaction) run = hl_redaction_new (facts, data, NULL);

  if (is_in_history ? !save_apart (run, path, error) : !hl_run_save_copy (run, FALSE, path, error))
    return NULL;
  return hl_run_file_decode (run->whole.facts, run->whole.data, error);
}

static gboolean
needs_separating (GVariant *facts)
{
  return hl_run_get_text (facts, "id") && !g_variant_lookup (facts, "redacted", "b", NULL);
}

void
hl_run_separate_private (const char *path, GVariant *facts)
{
  g_auto (HlRunContents) stored = { NULL };
  g_autoptr (HlRedaction) run = NULL;

  /* Another process may have done it since `facts` were read. */
  if (!needs_separating (facts) || !hl_run_file_read (path, &stored.facts, &stored.data, NULL)
      || !needs_separating (stored.facts))
    return;
  run = hl_redaction_new (stored.facts, stored.data, NULL);
  save_apart (run, path, NULL);
}
