/* Every command is a write, which first stores the edits made to the configuration on show. It
 * returns the path for the window's action that follows it. */

#include "config.h"

#include "views/run/hl-config-chooser.h"

#include <glib/gi18n.h>

#include "run/project/hl-configurations.h"
#include "run/project/hl-project.h"
#include "state/hl-write-queue.h"
#include "widgets/hl-dialogs.h"

struct _HlConfigChooser
{
  AdwBin parent_instance;

  GtkLabel *project;
  GtkLabel *name;
  GMenu *others;

  HlSession *session;
  HlDocument *document;
  HlJob listing;
};

G_DEFINE_FINAL_TYPE (HlConfigChooser, hl_config_chooser, ADW_TYPE_BIN)

static HlRunConfig *
get_config (HlConfigChooser *self)
{
  return hl_session_get_config (self->session);
}

static gboolean
is_filled_in (const HlRunConfig *config)
{
  return *config->program || *config->attach;
}

/* Listing */

static int
compare_titles (gconstpointer left, gconstpointer right)
{
  g_autofree char *a = hl_run_config_dup_title (*(HlRunConfig *const *) left);
  g_autofree char *b = hl_run_config_dup_title (*(HlRunConfig *const *) right);

  return g_utf8_collate (a, b);
}

/* Returns the title and then the stored folder of each of the project's other configurations. */
static gpointer
list_others (gpointer input, GCancellable *cancellable, GError **error)
{
  const HlRunConfig *shown = input;
  GPtrArray *pairs = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) configs = NULL;

  hl_write_queue_wait (cancellable);
  configs = hl_configurations_list (shown->project);
  g_ptr_array_sort (configs, compare_titles);
  for (guint i = 0; i < configs->len; i++)
    if (!g_str_equal (((HlRunConfig *) configs->pdata[i])->id, shown->id))
      {
        g_ptr_array_add (pairs, hl_run_config_dup_title (configs->pdata[i]));
        g_ptr_array_add (pairs, hl_project_dup_folder (configs->pdata[i]));
      }
  return pairs;
}

static void
show_others (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlConfigChooser *self = owner;
  g_autoptr (GPtrArray) pairs = result;

  g_menu_remove_all (self->others);
  for (guint i = 0; i < pairs->len; i += 2)
    {
      g_autoptr (GString) label = g_string_new (pairs->pdata[i]);
      g_autoptr (GMenuItem) item = NULL;

      /* A menu takes a single underscore for a mnemonic. */
      g_string_replace (label, "_", "__", 0);
      item = g_menu_item_new (label->str, NULL);
      g_menu_item_set_action_and_target (item, "configuration.switch", "^ay", pairs->pdata[i + 1]);
      g_menu_append_item (self->others, item);
    }
}

static void
refresh (HlConfigChooser *self)
{
  static const HlJobKind kind = { .work = list_others,
                                  .done = show_others,
                                  .free_input = (GDestroyNotify) hl_run_config_free,
                                  .free_result = (GDestroyNotify) g_ptr_array_unref };
  const HlRunConfig *config = get_config (self);
  GtkWidget *widget = GTK_WIDGET (self);
  g_autofree char *project = g_filename_display_basename (config->project);
  g_autofree char *title = hl_run_config_dup_title (config);

  gtk_widget_set_visible (widget, *config->id != '\0');
  if (!*config->id)
    return;
  gtk_label_set_text (self->project, project);
  gtk_label_set_text (self->name, is_filled_in (config) ? title : _ ("New Configuration"));
  gtk_widget_set_sensitive (widget, hl_session_get_status (self->session) == NULL);
  gtk_widget_action_set_enabled (widget, "configuration.add", is_filled_in (config));
  gtk_widget_action_set_enabled (widget, "configuration.duplicate", is_filled_in (config));
  gtk_widget_action_set_enabled (widget, "configuration.rename", is_filled_in (config));
  gtk_widget_action_set_enabled (widget, "configuration.remove", is_filled_in (config));
  hl_job_start (&self->listing, self, &kind, hl_run_config_copy (config));
}

/* Commands */

typedef struct Command Command;

struct Command
{
  /* Returns the path for `action`, or NULL with an error. */
  char *(*write) (const Command *command, GError **error);
  const char *action;  /* nullable */
  char *text;          /* a name or a path, as `write` needs; nullable */
  HlRunConfig *config; /* the one on show */
};

static void
command_free (gpointer data)
{
  Command *command = data;

  g_free (command->text);
  hl_run_config_free (command->config);
  g_free (command);
}

static char *
write_nothing (const Command *command, GError **error)
{
  return g_strdup (command->text);
}

/* The one that was saved last is the one that the folder opens with. */
static char *
write_switch (const Command *command, GError **error)
{
  g_autoptr (HlRunConfig) other = hl_project_load (command->text);

  if (!*other->id)
    return g_strdup (command->text);
  return hl_project_save (other, error) ? g_strdup (command->text) : NULL;
}

static char *
write_duplicate (const Command *command, GError **error)
{
  g_autoptr (HlRunConfig) copy = hl_configurations_add (command->config, command->text, error);

  return copy ? hl_project_dup_folder (copy) : NULL;
}

static char *
write_removal (const Command *command, GError **error)
{
  return hl_configurations_remove (command->config, error) ? g_strdup (command->config->project)
                                                           : NULL;
}

static gpointer
run_command (gpointer input, GCancellable *cancellable, GError **error)
{
  const Command *command = input;

  if (command->write != write_removal && is_filled_in (command->config)
      && !hl_project_save (command->config, error))
    return NULL;
  return command->write (command, error);
}

static void
on_command_done (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  const Command *command = input;
  g_autofree char *path = result;

  if (error)
    hl_document_tell (HL_CONFIG_CHOOSER (owner)->document, "%s", error->message);
  else if (command->action)
    gtk_widget_activate_action (owner, command->action, "^ay", path);
}

/* Takes the command's text. */
static void
start (HlConfigChooser *self, Command command)
{
  static const HlJobKind kind = {
    .work = run_command, .done = on_command_done, .free_input = command_free, .free_result = g_free
  };

  command.config = hl_run_config_copy (get_config (self));
  hl_write_queue_add (self, &kind, g_memdup2 (&command, sizeof command));
}

static void
switch_to (GtkWidget *widget, const char *action, GVariant *folder)
{
  start (HL_CONFIG_CHOOSER (widget), (Command){ .write = write_switch,
                                                .action = "win.open-configuration",
                                                .text = g_variant_dup_bytestring (folder, NULL) });
}

static void
add (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HlConfigChooser *self = HL_CONFIG_CHOOSER (widget);

  start (self, (Command){ .write = write_nothing,
                          .action = "win.new-configuration",
                          .text = g_strdup (get_config (self)->project) });
}

static void
on_response (HlConfigChooser *self, const char *response, AdwMessageDialog *dialog)
{
  g_autoptr (HlRunConfig) renamed = NULL;

  if (g_str_equal (response, "remove"))
    start (self, (Command){ .write = write_removal, .action = "win.open-path" });
  else if (g_str_equal (response, "duplicate"))
    start (self, (Command){ .write = write_duplicate,
                            .action = "win.open-configuration",
                            .text = g_strdup (hl_dialog_get_name (dialog)) });
  else if (g_str_equal (response, "rename"))
    {
      renamed = hl_run_config_copy (get_config (self));
      hl_run_config_set (renamed, "name", hl_dialog_get_name (dialog));
      hl_session_set_config (self->session, renamed);
      start (self, (Command){ .write = write_nothing });
    }
}

static void
ask (HlConfigChooser *self, AdwMessageDialog *dialog)
{
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_response), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
ask_for_name (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HlConfigChooser *self = HL_CONFIG_CHOOSER (widget);
  g_autofree char *name = hl_run_config_dup_title (get_config (self));

  if (g_str_equal (action, "configuration.rename"))
    ask (self, hl_dialog_new_for_name (self, _ ("Name the Configuration"), name, "rename",
                                       _ ("_Rename")));
  else
    ask (self,
         hl_dialog_new_for_name (self, _ ("Name the Copy"), name, "duplicate", _ ("_Duplicate")));
}

static void
ask_to_remove (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HlConfigChooser *self = HL_CONFIG_CHOOSER (widget);
  g_autofree char *name = hl_run_config_dup_title (get_config (self));
  g_autofree char *heading = g_strdup_printf (_ ("Remove “%s”?"), name);
  AdwMessageDialog *dialog = hl_dialog_new (
      self, heading,
      _ ("All its runs are deleted for good. The project’s files stay as they are."));

  adw_message_dialog_add_response (dialog, "remove", _ ("_Remove"));
  adw_message_dialog_set_response_appearance (dialog, "remove", ADW_RESPONSE_DESTRUCTIVE);
  ask (self, dialog);
}

/* The object */

static void
hl_config_chooser_dispose (GObject *object)
{
  HlConfigChooser *self = HL_CONFIG_CHOOSER (object);

  hl_job_cancel (&self->listing);
  if (self->session)
    g_signal_handlers_disconnect_by_data (self->session, self);
  g_clear_object (&self->session);
  g_clear_object (&self->document);

  G_OBJECT_CLASS (hl_config_chooser_parent_class)->dispose (object);
}

static void
hl_config_chooser_class_init (HlConfigChooserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_config_chooser_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-config-chooser.ui");
  gtk_widget_class_bind_template_child (widget_class, HlConfigChooser, project);
  gtk_widget_class_bind_template_child (widget_class, HlConfigChooser, name);
  gtk_widget_class_bind_template_child (widget_class, HlConfigChooser, others);
  gtk_widget_class_install_action (widget_class, "configuration.switch", "ay", switch_to);
  gtk_widget_class_install_action (widget_class, "configuration.add", NULL, add);
  gtk_widget_class_install_action (widget_class, "configuration.duplicate", NULL, ask_for_name);
  gtk_widget_class_install_action (widget_class, "configuration.rename", NULL, ask_for_name);
  gtk_widget_class_install_action (widget_class, "configuration.remove", NULL, ask_to_remove);
}

static void
hl_config_chooser_init (HlConfigChooser *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  /* A menu button centres its child and its arrow, in a box that a template cannot reach. */
  gtk_widget_set_halign (gtk_widget_get_parent (gtk_widget_get_parent (GTK_WIDGET (self->name))),
                         GTK_ALIGN_FILL);
}

void
hl_config_chooser_set_up (HlConfigChooser *self, HlSession *session, HlDocument *document)
{
  g_return_if_fail (HL_IS_CONFIG_CHOOSER (self) && self->session == NULL);
  g_return_if_fail (HL_IS_SESSION (session) && HL_IS_DOCUMENT (document));

  self->session = g_object_ref (session);
  self->document = g_object_ref (document);
  g_signal_connect_swapped (session, "changed", G_CALLBACK (refresh), self);
  refresh (self);
}
