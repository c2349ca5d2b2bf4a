/* Builds the dialogs that ask before a file's command is run, and before a change is confirmed.
 * Each lists under its question what would be started. */

#include "app/hl-run-dialogs.h"

#include <glib/gi18n.h>

#include "present/hl-run-words.h"
#include "run/project/hl-history.h"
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

static char *
describe_confirming (gboolean takes_turns)
{
  if (takes_turns)
    return g_strdup_printf (
        _ ("Hotline runs the new version once more for its profile, and then the old and the new "
           "one %d times each, in turns. They work on your files as they are now. If the old "
           "version overwrote or deleted something by mistake, it will do so again."),
        HL_CONFIRMING_REPEATS);
  return g_strdup_printf (
      _ ("Hotline starts the program up to %d times, on your files as they are now. If it has "
         "used up its input, it may overwrite its results with empty ones."),
      HL_CONFIRMING_REPEATS);
}

AdwMessageDialog *
hl_confirming_dialog_new (GtkWidget *parent, const HlRunConfig *config, const HlReport *report)
{
  g_autofree char *path = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *body = NULL;
  const char *written;
  gboolean takes_turns;
  AdwMessageDialog *dialog;

  g_return_val_if_fail (GTK_IS_WIDGET (parent) && config != NULL && report != NULL, NULL);

  takes_turns = report->offer == HL_OFFER_TURNS;
  path = hl_run_config_dup_folder (config);
  folder = g_filename_display_name (path);
  body = describe_confirming (takes_turns);
  written = report->written ? report->written : _ ("None found");
  dialog = hl_dialog_new_with_list (
      parent, takes_turns ? _ ("Run the Old Version Too?") : _ ("Run It Again?"), body,
      (const char *[]){ _ ("Folder"), folder, _ ("Files changed so far"), written, NULL });
  adw_message_dialog_add_response (dialog, "run", takes_turns ? _ ("_Run Both") : _ ("_Run"));
  return dialog;
}
