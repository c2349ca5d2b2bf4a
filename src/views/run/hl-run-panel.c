/* The template has a widget for each field that says how to run, whose id is the field's key. A
 * process is chosen from a list instead. Every edit goes straight into the session's configuration.
 */

#include "config.h"

#include "views/run/hl-run-panel.h"

#include <glib/gi18n.h>

#include "run/project/hl-project.h"
#include "run/record/hl-recorder.h"
#include "run/server/hl-attachment.h"
#include "state/hl-job.h"
#include "state/hl-run-preview.h"
#include "views/run/hl-config-chooser.h"
#include "views/run/hl-process-chooser.h"
#include "views/run/hl-waiting-runs.h"
#include "widgets/hl-dialogs.h"

#define MAX_LISTED_PROBLEMS 30

struct _HlRunPanel
{
  AdwBin parent_instance;

  HlConfigChooser *chooser;
  AdwActionRow *process_row;
  AdwExpanderRow *server_row;
  AdwExpanderRow *machine_row;
  HlWaitingRuns *waiting_runs;
  AdwComboRow *recorder;
  GtkWidget *link_static_row;
  AdwComboRow *preset;
  GtkWidget *start_paused_row;
  GtkLabel *command;
  GtkLabel *obstacle;
  HlHistoryPanel *history;
  GtkListBox *problems;

  HlSession *session;
  HlDocument *document;
  HlRunPreview *preview;
  HlJob proposing;
  gboolean is_filling; /* the widgets are being set, so their changes are not the user's */
};

G_DEFINE_FINAL_TYPE (HlRunPanel, hl_run_panel, ADW_TYPE_BIN)

static GObject *
get_field_widget (HlRunPanel *self, const char *key)
{
  return gtk_widget_get_template_child (GTK_WIDGET (self), HL_TYPE_RUN_PANEL, key);
}

static void
show_preview (HlRunPanel *self)
{
  const char *command = hl_run_preview_get_command_line (self->preview);
  const HlRunProblem *problem = hl_run_preview_get_obstacle (self->preview);
  const HlRunConfig *config = hl_session_get_config (self->session);
  const HlRunResult *last = hl_session_get_result (self->session);
  g_autofree char *valid_command = command ? g_utf8_make_valid (command, -1) : NULL;
  g_autofree char *obstacle = NULL;
  gboolean is_listed = FALSE; /* among the problems of the last run */

  /* A form without a program is not wrong, only not filled in yet. */
  if (problem && (*config->program || *config->attach))
    {
      obstacle = g_strjoin (". ", problem->text, problem->remedy, NULL);
      is_listed = last && last->failure && g_str_equal (last->failure->text, problem->text);
    }
  gtk_label_set_text (self->command, valid_command);
  gtk_label_set_text (self->obstacle, obstacle);
  gtk_widget_set_visible (GTK_WIDGET (self->obstacle), obstacle && !is_listed);
}

/* The form */

static const HlRecorder *
get_recorder (HlRunPanel *self)
{
  return hl_recorders[adw_combo_row_get_selected (self->recorder)];
}

/* A recorder's first preset is its default, which a configuration leaves empty. */
static const char *
get_preset_name (HlRunPanel *self)
{
  const HlPreset *presets = get_recorder (self)->presets;
  guint position = adw_combo_row_get_selected (self->preset);

  if (!presets || position == 0 || position == GTK_INVALID_LIST_POSITION)
    return "";
  return presets[position].name;
}

/* A switch that the recorder has no use for is greyed out, and counts as off. */
static gboolean
is_switched_on (GtkWidget *widget)
{
  return gtk_widget_is_sensitive (widget) && gtk_switch_get_active (GTK_SWITCH (widget));
}

static void
read_form (HlRunPanel *self, HlRunConfig *config)
{
  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    {
      GtkWidget *widget = GTK_WIDGET (get_field_widget (self, field->key));

      if (GTK_IS_EDITABLE (widget))
        hl_run_config_set (config, field->key, gtk_editable_get_text (GTK_EDITABLE (widget)));
      else if (GTK_IS_SWITCH (widget))
        hl_run_config_set (config, field->key, is_switched_on (widget) ? "yes" : "");
    }
  hl_run_config_set (config, "recorder", get_recorder (self)->name);
  hl_run_config_set (config, "preset", get_preset_name (self));
}

/* Where it runs must show even while the row is closed. */
static void
show_machine (HlRunPanel *self, const HlRunConfig *config)
{
  g_autofree char *machine = hl_run_config_dup_machine (config);
  g_autofree char *markup = g_markup_escape_text (machine ? machine : "", -1);

  adw_expander_row_set_subtitle (self->machine_row, markup);
  gtk_widget_set_visible (GTK_WIDGET (get_field_widget (self, "slurm-options")),
                          *config->slurm != '\0');
}

static void
on_edited (HlRunPanel *self)
{
  if (!self->session || self->is_filling)
    return;
  read_form (self, hl_session_get_config (self->session));
  show_machine (self, hl_session_get_config (self->session));
  hl_run_preview_set_config (self->preview, hl_session_get_config (self->session));
}

static void
on_recorder_chosen (HlRunPanel *self)
{
  const HlRecorder *recorder = get_recorder (self);
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);
  gboolean was_filling = self->is_filling;

  self->is_filling = TRUE;
  for (const HlPreset *preset = recorder->presets; preset && preset->name; preset++)
    gtk_string_list_append (titles, _ (preset->title));
  adw_combo_row_set_model (self->preset, G_LIST_MODEL (titles));
  gtk_widget_set_visible (GTK_WIDGET (self->preset), recorder->presets != NULL);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->recorder), _ (recorder->summary));
  gtk_widget_set_sensitive (self->link_static_row,
                            (recorder->traits & HL_RECORDER_NEEDS_GPROF) != 0);
  gtk_widget_set_sensitive (self->start_paused_row,
                            (recorder->traits & HL_RECORDER_CAN_START_PAUSED) != 0);
  self->is_filling = was_filling;
  on_edited (self);
}

/* A process takes the place of the fields that say what to build and start. */
static void
show_process (HlRunPanel *self, const HlRunConfig *config)
{
  static const char *const replaced[] = { "program", "arguments", "build" };
  gboolean attaches = *config->attach != '\0';
  g_autofree char *name = g_utf8_make_valid (config->attach_name, -1);
  g_autofree char *number = g_utf8_make_valid (config->attach, -1);
  g_autofree char *title = g_markup_escape_text (name, -1);
  g_autofree char *subtitle = g_markup_printf_escaped (_ ("Process %s"), number);

  g_object_set (self->process_row, "title", title, "subtitle", subtitle, "visible", attaches, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (replaced); i++)
    gtk_widget_set_visible (GTK_WIDGET (get_field_widget (self, replaced[i])), !attaches);
  if (attaches || *config->load)
    adw_expander_row_set_expanded (self->server_row, TRUE);
}

static void
fill_form (HlRunPanel *self, const HlRunConfig *config)
{
  const HlPreset *presets;

  self->is_filling = TRUE;
  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    {
      GObject *widget = get_field_widget (self, field->key);
      g_autofree char *value = g_utf8_make_valid (hl_run_config_get (config, field->key), -1);

      if (GTK_IS_SWITCH (widget))
        gtk_switch_set_active (GTK_SWITCH (widget), *value != '\0');
      else if (GTK_IS_EDITABLE (widget)
               && !g_str_equal (value, gtk_editable_get_text (GTK_EDITABLE (widget))))
        {
          gtk_editable_set_text (GTK_EDITABLE (widget), value);
          /* The end of a long path tells most. */
          gtk_editable_set_position (GTK_EDITABLE (widget), *value == '/' ? -1 : 0);
        }
    }
  for (guint i = 0; hl_recorders[i]; i++)
    if (g_str_equal (hl_recorders[i]->name, config->recorder))
      adw_combo_row_set_selected (self->recorder, i);
  presets = get_recorder (self)->presets;
  for (guint i = 0; presets && presets[i].name; i++)
    if (i == 0 || g_str_equal (presets[i].name, config->preset))
      adw_combo_row_set_selected (self->preset, i);
  show_process (self, config);
  show_machine (self, config);
  self->is_filling = FALSE;
  hl_run_preview_set_config (self->preview, config);
}

/* The problems of the last run. Their rows borrow from the session's result, and go with it. */

static void
on_ignore_clicked (HlRunPanel *self, GObject *button)
{
  const HlRunProblem *problem = g_object_get_data (button, "problem");

  hl_session_ignore (self->session, &problem->ignore_rule);
}

static GtkWidget *
make_ignore_button (HlRunPanel *self, const HlRunProblem *problem)
{
  g_autofree char *text = hl_ignore_rule_dup_label (&problem->ignore_rule);
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", text, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "child", label, "halign", GTK_ALIGN_START, NULL);

  g_object_set_data (G_OBJECT (button), "problem", (gpointer) problem);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_ignore_clicked), self);
  return button;
}

/* Adds nothing if `text` is NULL. `style`, a CSS class, may be NULL. */
static void
append_line (GtkWidget *box, const char *text, const char *style)
{
  if (text)
    gtk_box_append (GTK_BOX (box),
                    g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode",
                                  PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "css-classes",
                                  (const char *[]){ style, NULL }, NULL));
}

static void
add_problem (HlRunPanel *self, const HlRunProblem *problem, const char *style)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 3);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "activatable", problem->path != NULL,
                                 "child", box, NULL);

  append_line (box, problem->text, style);
  if (problem->path)
    {
      g_autofree char *name = g_filename_display_basename (problem->path);
      g_autofree char *place = g_strdup_printf ("%s:%u", name, problem->line);

      append_line (box, place, "accent");
    }
  else
    {
      append_line (box, problem->quote, "dim-label");
      append_line (box, problem->remedy, "dim-label");
    }
  if (problem->ignore_rule.key
      && !hl_ignore_rule_is_applied (&problem->ignore_rule, hl_session_get_config (self->session)))
    gtk_box_append (GTK_BOX (box), make_ignore_button (self, problem));
  g_object_set_data (G_OBJECT (row), "problem", (gpointer) problem);
  gtk_list_box_append (self->problems, row);
}

static void
on_session_changed (HlRunPanel *self)
{
  const HlRunResult *result = hl_session_get_result (self->session);
  GtkListBoxRow *row;

  fill_form (self, hl_session_get_config (self->session));
  while ((row = gtk_list_box_get_row_at_index (self->problems, 0)))
    gtk_list_box_remove (self->problems, GTK_WIDGET (row));
  if (result && result->failure)
    add_problem (self, result->failure, "error");
  for (guint i = 0; result && i < MIN (result->problems->len, MAX_LISTED_PROBLEMS); i++)
    add_problem (self, result->problems->pdata[i], NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->problems),
                          gtk_list_box_get_row_at_index (self->problems, 0) != NULL);
}

static void
on_problem_activated (HlRunPanel *self, GObject *row)
{
  const HlRunProblem *problem = g_object_get_data (row, "problem");

  hl_document_request_location (self->document, problem->path, problem->line);
}

/* Choosing a program */

static gpointer
propose_config (gpointer path, GCancellable *cancellable, GError **error)
{
  return hl_project_propose (path);
}

static void
take_config (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlSession *session = HL_RUN_PANEL (owner)->session;
  g_autoptr (HlRunConfig) config = result;

  /* A project's configuration stays that one, whichever program it runs. */
  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    if (field->traits & HL_FIELD_IDENTIFIES)
      hl_run_config_set (config, field->key,
                         hl_run_config_get (hl_session_get_config (session), field->key));
  hl_session_set_config (session, config);
  g_signal_emit_by_name (owner, "proposed");
}

static void
on_program_chosen (gpointer widget, GListModel *files)
{
  static const HlJobKind kind = { .work = propose_config,
                                  .done = take_config,
                                  .free_input = g_free,
                                  .free_result = (GDestroyNotify) hl_run_config_free };
  HlRunPanel *self = widget;
  char *path = hl_dup_chosen_path (files);

  if (path)
    hl_job_start (&self->proposing, self, &kind, path);
}

static void
on_choose_program (HlRunPanel *self)
{
  hl_ask_for_files (self, &(HlFileQuestion){ .title = _ ("Choose a Program or a Source File") },
                    on_program_chosen);
}

/* Choosing a process */

/* `process` may be NULL. */
static void
set_process (gpointer widget, const HlProcess *process)
{
  HlRunPanel *self = widget;
  g_autoptr (HlRunConfig) config = hl_run_config_copy (hl_session_get_config (self->session));

  hl_attachment_set (config, process);
  if (process && !(get_recorder (self)->traits & HL_RECORDER_CAN_ATTACH))
    {
      hl_run_config_set (config, "recorder", hl_recorders[0]->name);
      hl_run_config_set (config, "preset", "");
    }
  hl_session_set_config (self->session, config);
  gtk_widget_grab_focus (widget);
}

static void
on_choose_process (HlRunPanel *self)
{
  hl_ask_for_process (self, set_process);
}

static void
on_forget_process (HlRunPanel *self)
{
  set_process (self, NULL);
}

/* The object */

static gboolean
hl_run_panel_grab_focus (GtkWidget *widget)
{
  HlRunPanel *self = HL_RUN_PANEL (widget);
  const HlRunConfig *config = hl_session_get_config (self->session);
  const char *next_key = *config->program ? "arguments" : "program";
  GObject *field = get_field_widget (self, *config->attach ? "load" : next_key);

  if (!gtk_widget_grab_focus (GTK_WIDGET (field)))
    return FALSE;
  /* Typing is to add to the arguments that a target came with, and not to replace them. */
  gtk_editable_set_position (GTK_EDITABLE (field), -1);
  return TRUE;
}

static void
hl_run_panel_dispose (GObject *object)
{
  HlRunPanel *self = HL_RUN_PANEL (object);

  hl_job_cancel (&self->proposing);
  g_clear_object (&self->preview);
  if (self->session)
    g_signal_handlers_disconnect_by_data (self->session, self);
  g_clear_object (&self->session);
  g_clear_object (&self->document);

  G_OBJECT_CLASS (hl_run_panel_parent_class)->dispose (object);
}

static void
hl_run_panel_class_init (HlRunPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_run_panel_dispose;
  widget_class->grab_focus = hl_run_panel_grab_focus;

  g_signal_new ("proposed", HL_TYPE_RUN_PANEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);

  g_type_ensure (HL_TYPE_CONFIG_CHOOSER);
  g_type_ensure (HL_TYPE_HISTORY_PANEL);
  g_type_ensure (HL_TYPE_WAITING_RUNS);
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-run-panel.ui");
  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    if (!(field->traits & (HL_FIELD_IDENTIFIES | HL_FIELD_NAMES_PROCESS)))
      gtk_widget_class_bind_template_child_full (widget_class, field->key, FALSE, 0);
  gtk_widget_class_bind_template_child (widget_class, HlRunPanel, chooser);
  gtk_widget_class_bind_template_child (widget_class, HlRunPanel, process_row);
  gtk_widget_class_bind_template_child (widget_class, HlRunPanel, server_row);
  gtk_widget_class_bind_template_child (widget_class, HlRunPanel, machine_row);
  gtk_widget_class_bind_template_child (widget_class, HlRunPanel, waiting_runs);
  gtk_widget_class_bind_template_child (widget_class, HlRunPanel, link_static_row);
  gtk_widget_class_bind_template_child (widget_class, HlRunPanel, start_paused_row);
  gtk_widget_class_bind_template_child (widget_class, HlRunPanel, command);
  gtk_widget_class_bind_template_child (widget_class, HlRunPanel, obstacle);
  gtk_widget_class_bind_template_child (widget_class, HlRunPanel, history);
  gtk_widget_class_bind_template_child (widget_class, HlRunPanel, problems);
  gtk_widget_class_bind_template_callback (widget_class, on_edited);
  gtk_widget_class_bind_template_callback (widget_class, on_recorder_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_choose_program);
  gtk_widget_class_bind_template_callback (widget_class, on_choose_process);
  gtk_widget_class_bind_template_callback (widget_class, on_forget_process);
  gtk_widget_class_bind_template_callback (widget_class, on_problem_activated);
}

static void
hl_run_panel_init (HlRunPanel *self)
{
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);

  gtk_widget_init_template (GTK_WIDGET (self));
  self->recorder = ADW_COMBO_ROW (get_field_widget (self, "recorder"));
  self->preset = ADW_COMBO_ROW (get_field_widget (self, "preset"));
  for (guint i = 0; hl_recorders[i]; i++)
    gtk_string_list_append (titles, _ (hl_recorders[i]->title));
  adw_combo_row_set_model (self->recorder, G_LIST_MODEL (titles));
  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    {
      GObject *widget = get_field_widget (self, field->key);

      if (GTK_IS_SWITCH (widget))
        g_signal_connect_swapped (widget, "notify::active", G_CALLBACK (on_edited), self);
      else if (GTK_IS_EDITABLE (widget))
        g_signal_connect_swapped (widget, "changed", G_CALLBACK (on_edited), self);
    }
}

HlRunPanel *
hl_run_panel_new (HlSession *session, HlDocument *document)
{
  HlRunPanel *self;

  g_return_val_if_fail (HL_IS_SESSION (session) && HL_IS_DOCUMENT (document), NULL);

  self = g_object_new (HL_TYPE_RUN_PANEL, NULL);
  self->session = g_object_ref (session);
  self->document = g_object_ref (document);
  self->preview = hl_run_preview_new (hl_runner_probe);
  g_signal_connect_swapped (self->preview, "changed", G_CALLBACK (show_preview), self);
  g_signal_connect_swapped (session, "changed", G_CALLBACK (on_session_changed), self);
  g_signal_connect_object (session, "finished", G_CALLBACK (hl_run_preview_retry), self->preview,
                           G_CONNECT_SWAPPED);
  on_session_changed (self);
  hl_config_chooser_set_up (self->chooser, session, document);
  hl_history_panel_set_up (self->history, session, document);
  hl_waiting_runs_set_up (self->waiting_runs, session);
  return self;
}

HlHistoryPanel *
hl_run_panel_get_history (HlRunPanel *self)
{
  g_return_val_if_fail (HL_IS_RUN_PANEL (self), NULL);

  return self->history;
}

gboolean
hl_run_panel_is_proposing (HlRunPanel *self)
{
  g_return_val_if_fail (HL_IS_RUN_PANEL (self), FALSE);

  return hl_job_is_running (&self->proposing);
}
