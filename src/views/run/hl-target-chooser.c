/* A project may have thousands of tests, so each kind shows only its first rows, and the search
 * field reaches the others. */

#include "config.h"

#include "views/run/hl-target-chooser.h"

#include <glib/gi18n.h>

#include "run/project/hl-configurations.h"
#include "run/project/hl-project.h"
#include "run/targets/hl-preparation.h"
#include "state/hl-write-queue.h"

#define MAX_ROWS_OF_A_KIND 30
/* Fewer targets than this are taken in at a glance. */
#define MIN_SEARCHED_TARGETS 8
/* More of them, as from a long list of presets, would push the targets out of sight. */
#define MAX_LEADING_PREPARATIONS 3

struct _HlTargetChooser
{
  AdwBin parent_instance;

  GtkLabel *heading;
  GtkLabel *status;
  GtkLabel *problem;
  GtkWidget *stop;
  GtkEditable *search;
  GtkWidget *target_groups;
  AdwBin *preparations;

  char *project;
  HlConsole *console;
  HlTargets *found; /* NULL until the folder has been read */
  HlJob job;        /* reads the folder, or runs a preparation */
  gboolean has_chosen;
};

G_DEFINE_FINAL_TYPE (HlTargetChooser, hl_target_chooser, ADW_TYPE_BIN)

/* `problem` may be NULL. */
static void
show_status (HlTargetChooser *self, const char *status, const char *problem)
{
  gtk_label_set_text (self->status, status);
  gtk_label_set_text (self->problem, problem);
  gtk_widget_set_visible (GTK_WIDGET (self->problem), problem && *problem);
}

/* Choosing a target */

static gpointer
store_target (gpointer target, GCancellable *cancellable, GError **error)
{
  g_autoptr (HlRunConfig) config = hl_configurations_add_target (target, error);

  return config ? hl_project_dup_folder (config) : NULL;
}

static void
on_target_stored (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlTargetChooser *self = owner;
  g_autofree char *folder = result;

  self->has_chosen = folder != NULL;
  if (folder)
    gtk_widget_activate_action (owner, "win.open-configuration", "^ay", folder);
  else
    show_status (self, _ ("Choose what to profile."), error->message);
}

static void
on_target_activated (HlTargetChooser *self, GObject *row)
{
  static const HlJobKind kind = { .work = store_target,
                                  .done = on_target_stored,
                                  .free_input = (GDestroyNotify) hl_target_free,
                                  .free_result = g_free };
  const HlTarget *target = g_object_get_data (row, "target");

  /* A double click must not add it twice. */
  if (self->has_chosen)
    return;
  self->has_chosen = TRUE;
  hl_write_queue_add (self, &kind, hl_target_copy (target));
}

/* The row borrows its target. */
static GtkWidget *
make_target_row (HlTargetChooser *self, const HlTarget *target)
{
  g_autofree char *title = g_markup_escape_text (target->name, -1);
  g_autofree char *subtitle = g_markup_escape_text (target->origin, -1);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle,
                                 "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE, NULL);

  adw_action_row_add_suffix (ADW_ACTION_ROW (row),
                             g_object_new (GTK_TYPE_IMAGE, "icon-name", "go-next-symbolic",
                                           "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION,
                                           NULL));
  g_object_set_data (G_OBJECT (row), "target", (gpointer) target);
  g_signal_connect_swapped (row, "activated", G_CALLBACK (on_target_activated), self);
  return row;
}

static gboolean
is_wanted (const HlTarget *target, const char *wanted)
{
  g_autofree char *both = g_strconcat (target->name, " ", target->origin, NULL);
  g_autofree char *folded = g_utf8_casefold (both, -1);

  return strstr (folded, wanted) != NULL;
}

static void
add_group (HlTargetChooser *self, HlTargetKind kind, const char *title)
{
  g_autofree char *wanted = g_utf8_casefold (gtk_editable_get_text (self->search), -1);
  g_autoptr (AdwPreferencesGroup) group =
      g_object_ref_sink (g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", title, NULL));
  g_autofree char *hint = NULL;
  guint n = 0;

  for (guint i = 0; i < self->found->targets->len; i++)
    {
      const HlTarget *target = self->found->targets->pdata[i];

      if (target->kind == kind && is_wanted (target, wanted) && n++ < MAX_ROWS_OF_A_KIND)
        adw_preferences_group_add (group, make_target_row (self, target));
    }
  /* Translators: two counts */
  hint = g_strdup_printf (_ ("The first %d of %u. Search for the others."), MAX_ROWS_OF_A_KIND, n);
  adw_preferences_group_set_description (group, n > MAX_ROWS_OF_A_KIND ? hint : NULL);
  if (n > 0)
    gtk_box_append (GTK_BOX (self->target_groups), GTK_WIDGET (group));
}

static void
show_targets (HlTargetChooser *self)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (self->target_groups)))
    gtk_box_remove (GTK_BOX (self->target_groups), child);
  if (!self->found)
    return;
  add_group (self, HL_TARGET_PROGRAM, _ ("Programs"));
  add_group (self, HL_TARGET_BENCHMARK, _ ("Benchmarks"));
  add_group (self, HL_TARGET_TEST, _ ("Tests"));
  if (!gtk_widget_get_first_child (self->target_groups) && self->found->targets->len > 0)
    gtk_box_append (GTK_BOX (self->target_groups), gtk_label_new (_ ("No name holds that text.")));
  gtk_widget_set_visible (self->target_groups, self->found->targets->len > 0);
}

/* Building, to find more */

static void start_reading (HlTargetChooser *self);

typedef struct
{
  char *project;
  char *command;
  int terminal_fd;
} Order;

static void
order_free (gpointer data)
{
  Order *order = data;

  close (order->terminal_fd);
  g_free (order->project);
  g_free (order->command);
  g_free (order);
}

static gpointer
run_order (gpointer input, GCancellable *cancellable, GError **error)
{
  const Order *order = input;

  hl_preparation_run (order->project, order->command, order->terminal_fd, cancellable, error);
  return NULL;
}

static void
set_building (HlTargetChooser *self, gboolean is_building)
{
  gtk_widget_set_visible (self->stop, is_building);
  gtk_widget_set_sensitive (self->target_groups, !is_building);
  gtk_widget_set_sensitive (GTK_WIDGET (self->preparations), !is_building);
}

static void
on_order_done (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlTargetChooser *self = owner;

  set_building (self, FALSE);
  if (error)
    {
      show_status (self, _ ("Change the command, or choose something else."), error->message);
      return;
    }
  gtk_widget_set_visible (GTK_WIDGET (self->console), FALSE);
  start_reading (self);
}

static void
on_stop (HlTargetChooser *self)
{
  hl_job_cancel (&self->job);
  set_building (self, FALSE);
  show_status (self, _ ("The build was stopped"), NULL);
}

static void
on_build (HlTargetChooser *self, GtkWidget *widget)
{
  static const HlJobKind kind = { .work = run_order,
                                  .done = on_order_done,
                                  .free_input = order_free };
  GtkEditable *row = GTK_EDITABLE (gtk_widget_get_ancestor (widget, ADW_TYPE_ENTRY_ROW));
  g_autoptr (GError) error = NULL;
  int terminal_fd = hl_console_open (self->console, &error);
  Order *order;

  if (terminal_fd < 0)
    {
      on_order_done (self, NULL, NULL, error);
      return;
    }
  order = g_new (Order, 1);
  *order = (Order){ .project = g_strdup (self->project),
                    .command = g_strdup (gtk_editable_get_text (row)),
                    .terminal_fd = terminal_fd };
  set_building (self, TRUE);
  show_status (self, _ ("Building…"), NULL);
  hl_job_start (&self->job, self, &kind, order);
}

static GtkWidget *
make_preparation_row (HlTargetChooser *self,
                      const HlPreparation *preparation,
                      gboolean is_suggested)
{
  g_autofree char *title = g_markup_escape_text (preparation->title, -1);
  g_autofree char *command = g_utf8_make_valid (preparation->command, -1);
  GtkWidget *row = g_object_new (ADW_TYPE_ENTRY_ROW, "title", title, "text", command, NULL);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "label", _ ("Build"), "valign", GTK_ALIGN_CENTER,
                    "tooltip-text", _ ("Run this command, and list the programs"), NULL);

  if (is_suggested)
    gtk_widget_add_css_class (button, "suggested-action");
  adw_entry_row_add_suffix (ADW_ENTRY_ROW (row), button);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_build), self);
  g_signal_connect_swapped (row, "entry-activated", G_CALLBACK (on_build), self);
  return row;
}

static void
show_preparations (HlTargetChooser *self)
{
  const GPtrArray *preparations = self->found->preparations;
  AdwPreferencesGroup *group = g_object_new (
      ADW_TYPE_PREFERENCES_GROUP, "title", _ ("Build to Find Programs"), "description",
      _ ("This runs the project’s own code. You can add options to the command."), NULL);

  for (guint i = 0; i < preparations->len; i++)
    adw_preferences_group_add (
        group, make_preparation_row (self, preparations->pdata[i],
                                     self->found->targets->len == 0 && preparations->len == 1));
  adw_bin_set_child (self->preparations, GTK_WIDGET (group));
  gtk_widget_set_visible (GTK_WIDGET (self->preparations), preparations->len > 0);
  if (preparations->len > MAX_LEADING_PREPARATIONS)
    gtk_box_reorder_child_after (GTK_BOX (gtk_widget_get_parent (self->target_groups)),
                                 GTK_WIDGET (self->preparations), self->target_groups);
}

/* Reading the folder */

static gpointer
read_folder (gpointer project, GCancellable *cancellable, GError **error)
{
  return hl_targets_find (project, cancellable, error);
}

static const char *
describe_choice (const HlTargets *found)
{
  if (found->targets->len > 0)
    return _ ("Choose what to profile.");
  if (found->preparations->len > 0)
    return _ ("Its programs are not known yet.");
  return _ ("Its files name nothing to run. Say what to run on the left, then press Run.");
}

static void
on_folder_read (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlTargetChooser *self = owner;
  g_autoptr (HlTargets) earlier = self->found;
  g_autoptr (GString) notes = g_string_new (NULL);

  self->found = result;
  show_targets (self);
  if (error)
    {
      show_status (self, _ ("Say what to run on the left, then press Run."), error->message);
      return;
    }
  for (guint i = 0; i < self->found->notes->len; i++)
    g_string_append_printf (notes, "%s%s", i ? " " : "", (char *) self->found->notes->pdata[i]);
  show_status (self, describe_choice (self->found), notes->str);
  show_preparations (self);
  gtk_widget_set_visible (GTK_WIDGET (self->search),
                          self->found->targets->len >= MIN_SEARCHED_TARGETS
                              || *gtk_editable_get_text (self->search));
}

static void
start_reading (HlTargetChooser *self)
{
  static const HlJobKind kind = { .work = read_folder,
                                  .done = on_folder_read,
                                  .free_input = g_free,
                                  .free_result = (GDestroyNotify) hl_targets_free };

  show_status (self, _ ("Reading the project…"), NULL);
  hl_job_start (&self->job, self, &kind, g_strdup (self->project));
}

/* The object */

static void
hl_target_chooser_dispose (GObject *object)
{
  hl_job_cancel (&HL_TARGET_CHOOSER (object)->job);

  G_OBJECT_CLASS (hl_target_chooser_parent_class)->dispose (object);
}

static void
hl_target_chooser_finalize (GObject *object)
{
  HlTargetChooser *self = HL_TARGET_CHOOSER (object);

  g_free (self->project);
  g_clear_pointer (&self->found, hl_targets_free);

  G_OBJECT_CLASS (hl_target_chooser_parent_class)->finalize (object);
}

static void
hl_target_chooser_class_init (HlTargetChooserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_target_chooser_dispose;
  G_OBJECT_CLASS (klass)->finalize = hl_target_chooser_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-target-chooser.ui");
  gtk_widget_class_bind_template_child (widget_class, HlTargetChooser, heading);
  gtk_widget_class_bind_template_child (widget_class, HlTargetChooser, status);
  gtk_widget_class_bind_template_child (widget_class, HlTargetChooser, problem);
  gtk_widget_class_bind_template_child (widget_class, HlTargetChooser, stop);
  gtk_widget_class_bind_template_child (widget_class, HlTargetChooser, search);
  gtk_widget_class_bind_template_child (widget_class, HlTargetChooser, target_groups);
  gtk_widget_class_bind_template_child (widget_class, HlTargetChooser, preparations);
  gtk_widget_class_bind_template_callback (widget_class, show_targets);
  gtk_widget_class_bind_template_callback (widget_class, on_stop);
}

static void
hl_target_chooser_init (HlTargetChooser *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

HlTargetChooser *
hl_target_chooser_new (const char *project, HlConsole *console)
{
  g_autofree char *name = NULL;
  HlTargetChooser *self;

  g_return_val_if_fail (project != NULL && HL_IS_CONSOLE (console), NULL);

  self = g_object_new (HL_TYPE_TARGET_CHOOSER, NULL);
  self->project = g_strdup (project);
  self->console = console;
  name = g_filename_display_basename (project);
  gtk_label_set_text (self->heading, name);
  start_reading (self);
  return self;
}
