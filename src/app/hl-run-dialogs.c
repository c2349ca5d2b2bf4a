/* Builds the dialogs that ask before a file's command is run, and before a proof runs unsealed.
 * Each lists under its question what would be started. */

#include "app/hl-run-dialogs.h"

#include <glib/gi18n.h>

#include "present/hl-run-words.h"
#include "widgets/hl-dialogs.h"

AdwMessageDialog *
hl_consent_dialog_new (GtkWidget *parent, const HlRunConfig *config)
{
  g_auto (GStrv) fields = NULL;
  AdwMessageDialog *dialog;

  g_return_val_if_fail (GTK_IS_WIDGET (parent) && config != NULL, NULL);

  fields = hl_run_config_describe (config);
  dialog = hl_dialog_new_with_list (
      parent, _ ("Run This?"),
      _ ("It came from the file that you opened, and runs with your rights."),
      (const char *const *) fields);
  adw_message_dialog_add_response (dialog, "run", _ ("_Run"));
  return dialog;
}

AdwMessageDialog *
hl_in_place_dialog_new (GtkWidget *parent, const HlRunFacts *facts, const HlReport *report)
{
  g_autofree char *body = NULL;
  const char *pairs[] = { _ ("Files that the runs changed"), NULL, _ ("Why it is not sealed"), NULL,
                          NULL };
  AdwMessageDialog *dialog;

  g_return_val_if_fail (GTK_IS_WIDGET (parent) && facts != NULL && report != NULL, NULL);

  /* One more may be needed to start both alike. */
  body = g_strdup_printf (
      _ ("Hotline runs the old and the new version up to %u times each. It undoes what they write "
         "in the project. What they do elsewhere is real: to other folders, to large data files, "
         "or over the network. If the old version did harm there, it will do so again."),
      report->offer.max_pairs + 1);
  pairs[1] = report->written ? report->written : _ ("None found");
  pairs[3] = facts->proof.reason ? facts->proof.reason : _ ("The last proof could not be sealed.");
  dialog = hl_dialog_new_with_list (parent, _ ("Run Both Versions Unsealed?"), body, pairs);
  adw_message_dialog_add_response (dialog, "run", _ ("_Run Unsealed"));
  return dialog;
}
