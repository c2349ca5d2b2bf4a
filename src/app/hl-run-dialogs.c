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

/* `first` is a sentence to start with, and may be empty. */
static AdwMessageDialog *
ask_to_unseal (GtkWidget *parent, const char *first, guint n_executions, const char *const *pairs)
{
  g_autofree char *warning = g_strdup_printf (
      _ ("Hotline runs the old and the new version up to %u times each. It undoes what they write "
         "in the project. What they do elsewhere is real: to other folders, to large data files, "
         "or over the network. If the old version did harm there, it will do so again."),
      n_executions);
  g_autofree char *body = g_strstrip (g_strjoin (" ", first, warning, NULL));
  AdwMessageDialog *dialog =
      hl_dialog_new_with_list (parent, _ ("Run Both Versions Unsealed?"), body, pairs);

  adw_message_dialog_add_response (dialog, "run", _ ("_Run Unsealed"));
  return dialog;
}

AdwMessageDialog *
hl_in_place_dialog_new (GtkWidget *parent, const HlRunFacts *facts, const HlReport *report)
{
  const char *pairs[] = { _ ("Files that the runs changed"), NULL, _ ("Why it is not sealed"), NULL,
                          NULL };

  g_return_val_if_fail (GTK_IS_WIDGET (parent) && facts != NULL && report != NULL, NULL);

  pairs[1] = report->written ? report->written : _ ("None found");
  pairs[3] = facts->proof.reason ? facts->proof.reason : _ ("The last proof could not be sealed.");
  /* One more may be needed to start both alike. */
  return ask_to_unseal (parent, "", report->offer.max_pairs + 1, pairs);
}

AdwMessageDialog *
hl_in_place_dialog_new_for_revisions (GtkWidget *parent,
                                      const HlRevisionOrder *order,
                                      const char *reason)
{
  g_autofree char *search = NULL;

  g_return_val_if_fail (GTK_IS_WIDGET (parent) && order != NULL && reason != NULL, NULL);

  search = g_strdup_printf (
      _ ("The search builds and compares up to %u pairs of commits, each as follows."),
      hl_revision_order_count_proofs (order));
  return ask_to_unseal (parent, order->is_search ? search : _ ("Both are built unsealed too."),
                        hl_revision_order_count_executions (order),
                        (const char *[]){ _ ("Why it is not sealed"), reason, NULL });
}
