/* Every run is redacted on its way to a file. */

#include "run/store/hl-run-saving.h"

#include "formats/hl-run-file.h"

gboolean
hl_run_save_copy (const HlRedaction *run, gboolean with_private, const char *path, GError **error)
{
  g_return_val_if_fail (run != NULL && path != NULL, FALSE);

  return hl_run_file_write (path, with_private ? run->whole : run->shared, error);
}

/* The private file comes first, so that a crash never leaves a run without it. */
static gboolean
save_apart (const HlRedaction *run, const char *path, GError **error)
{
  gboolean has_private = run->hides_values || *run->private_sources;

  if (has_private && !hl_run_file_write_private (path, run->whole, run->shared, error))
    return FALSE;
  return hl_run_file_write (path, run->shared, error);
}

HlProfile *
hl_run_save_new (const char *path, const HlRecord *record, gboolean is_in_history, GError **error)
{
  g_autoptr (HlRedaction) run = NULL;
  gboolean is_saved;

  g_return_val_if_fail (path != NULL && record != NULL, NULL);

  run = hl_redaction_new (record, NULL);
  is_saved =
      is_in_history ? save_apart (run, path, error) : hl_run_file_write (path, run->shared, error);
  return is_saved ? hl_run_file_open_record (run->whole, error) : NULL;
}

static gboolean
needs_separating (const HlRunFacts *facts)
{
  return facts->id && !facts->is_redacted;
}

void
hl_run_separate_private (const char *path, const HlRunFacts *facts)
{
  g_autoptr (HlRecord) stored = NULL;
  g_autoptr (HlRedaction) run = NULL;

  g_return_if_fail (path != NULL && facts != NULL);

  if (!needs_separating (facts))
    return;
  /* Another process may have done it since `facts` were read. */
  stored = hl_run_file_read_alone (path, NULL);
  if (!stored || !needs_separating (stored->facts))
    return;
  run = hl_redaction_new (stored, NULL);
  save_apart (run, path, NULL);
}
