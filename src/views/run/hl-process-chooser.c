/* The list is read once, and again on request, so that no row moves from under the pointer. */

#include "config.h"

#include "views/run/hl-process-chooser.h"

#include <glib/gi18n.h>

#include "present/hl-present.h"
#include "state/hl-job.h"

/* The search field reaches the others. */
#define MAX_ROWS 100
#define MAX_LISTED_PORTS 3

struct _HlProcessChooser
{
  AdwWindow parent_instance;

  GtkEditable *search;
  GtkListBox *list;
  GtkLabel *status;

  GPtrArray *processes; /* HlProcess; NULL until they have been read */
  HlJob reading;
};

G_DEFINE_FINAL_TYPE (HlProcessChooser, hl_process_chooser, ADW_TYPE_WINDOW)

static guint chosen_signal;

/* As in "Process 4711 · Port 80, 443 · 2 children". */
static char *
describe (const HlProcess *process)
{
  GString *text = g_string_new (NULL);
  g_autofree char *number = g_strdup_printf ("%d", process->pid);
  g_autofree char *age = hl_present_rough_time (process->age_ns);
  g_autoptr (GString) ports = g_string_new (NULL);

  g_string_append_printf (text, _ ("Process %s"), number);
  for (guint i = 0; i < MIN (process->ports->len, MAX_LISTED_PORTS); i++)
    g_string_append_printf (ports, "%s%u", i > 0 ? ", " : "",
                            g_array_index (process->ports, guint16, i));
  if (process->ports->len > MAX_LISTED_PORTS)
    g_string_append (ports, "…");
  if (ports->len > 0)
    g_string_append_printf (g_string_append (text, " · "),
                            /* Translators: a list of numbers */
                            ngettext ("port %s", "ports %s", process->ports->len), ports->str);
  if (process->n_children > 0)
    g_string_append_printf (g_string_append (text, " · "),
                            /* Translators: these are processes */
                            ngettext ("%u child", "%u children", process->n_children),
                            process->n_children);
  /* Translators: a length of time */
  g_string_append_printf (g_string_append (text, " · "), _ ("started %s ago"), age);
  return g_string_free (text, FALSE);
}

/* A plain label, as a process's own words must not be taken for markup. */
static GtkWidget *
make_label (const char *text, const char *style, const char *other_style)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                       PANGO_ELLIPSIZE_END, "css-classes",
                       (const char *[]){ style, other_style, NULL }, NULL);
}

/* The row borrows its process. */
static GtkWidget *
make_row (const HlProcess *process)
{
  g_autofree char *details = describe (process);
  /* Translators: how busy a process is, where 100 is all of one core */
  g_autofree char *use = g_strdup_printf (_ ("%.0f%% CPU"), 100 * process->processor_use);
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 2, NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", grid, NULL);
  GtkWidget *command = make_label (process->command, "caption", "monospace");
  GtkWidget *use_label = gtk_label_new (use);

  gtk_widget_add_css_class (use_label, process->processor_use > 0 ? "numeric" : "dim-label");
  gtk_widget_set_tooltip_text (command, process->command);
  gtk_grid_attach (grid, make_label (process->name, "heading", NULL), 0, 0, 1, 1);
  gtk_grid_attach (grid, use_label, 1, 0, 1, 1);
  gtk_grid_attach (grid, command, 0, 1, 2, 1);
  gtk_grid_attach (grid, make_label (details, "caption", "dim-label"), 0, 2, 2, 1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  process->name, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, details, -1);
  g_object_set_data (G_OBJECT (row), "process", (gpointer) process);
  return row;
}

/* Each word must be in the process's name, its command, its number or one of its ports. */
static gboolean
is_wanted (const HlProcess *process, GStrv words)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *folded = NULL;

  g_string_printf (text, "%s %s %d", process->name, process->command, process->pid);
  for (guint i = 0; i < process->ports->len; i++)
    g_string_append_printf (text, " %u", g_array_index (process->ports, guint16, i));
  folded = g_utf8_casefold (text->str, -1);
  for (; *words; words++)
    if (!strstr (folded, *words))
      return FALSE;
  return TRUE;
}

/* `text` may be NULL. */
static void
show_status (HlProcessChooser *self, const char *text)
{
  gtk_label_set_text (self->status, text);
  gtk_widget_set_visible (GTK_WIDGET (self->status), text != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->list),
                          gtk_list_box_get_row_at_index (self->list, 0) != NULL);
}

static void
show_processes (HlProcessChooser *self)
{
  g_autofree char *wanted = g_utf8_casefold (gtk_editable_get_text (self->search), -1);
  g_auto (GStrv) words = g_strsplit (wanted, " ", -1);
  g_autofree char *hint = NULL;
  GtkListBoxRow *row;
  guint n = 0;

  while ((row = gtk_list_box_get_row_at_index (self->list, 0)))
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  if (!self->processes)
    return;
  for (guint i = 0; i < self->processes->len; i++)
    if (is_wanted (self->processes->pdata[i], words) && n++ < MAX_ROWS)
      gtk_list_box_append (self->list, make_row (self->processes->pdata[i]));

  if (n > MAX_ROWS)
    hint = g_strdup_printf (_ ("The first %d of %u. Search for the others."), MAX_ROWS, n);
  else if (n == 0)
    hint = g_strdup (_ ("No such process of yours. Those of other users, and those that have "
                        "changed their user, cannot be recorded."));
  show_status (self, hint);
}

static gpointer
read_processes (gpointer input, GCancellable *cancellable, GError **error)
{
  return hl_process_list_own (cancellable, error);
}

static void
take_processes (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlProcessChooser *self = owner;
  g_autoptr (GPtrArray) earlier = self->processes;

  self->processes = result;
  show_processes (self);
  if (error)
    show_status (self, error->message);
}

static void
start_reading (HlProcessChooser *self)
{
  static const HlJobKind kind = { .work = read_processes,
                                  .done = take_processes,
                                  .free_result = (GDestroyNotify) g_ptr_array_unref };

  hl_job_start (&self->reading, self, &kind, NULL);
}

static void
stop_reading (HlProcessChooser *self)
{
  hl_job_cancel (&self->reading);
}

static void
on_row_activated (HlProcessChooser *self, GtkListBoxRow *row)
{
  g_signal_emit (self, chosen_signal, 0, g_object_get_data (G_OBJECT (row), "process"));
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
choose_first (HlProcessChooser *self)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (self->list, 0);

  if (row)
    on_row_activated (self, row);
}

static void
hl_process_chooser_finalize (GObject *object)
{
  HlProcessChooser *self = HL_PROCESS_CHOOSER (object);

  stop_reading (self);
  g_clear_pointer (&self->processes, g_ptr_array_unref);

  G_OBJECT_CLASS (hl_process_chooser_parent_class)->finalize (object);
}

static void
hl_process_chooser_class_init (HlProcessChooserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_process_chooser_finalize;
  chosen_signal = g_signal_new ("chosen", HL_TYPE_PROCESS_CHOOSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);

  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-process-chooser.ui");
  gtk_widget_class_bind_template_child (widget_class, HlProcessChooser, search);
  gtk_widget_class_bind_template_child (widget_class, HlProcessChooser, list);
  gtk_widget_class_bind_template_child (widget_class, HlProcessChooser, status);
  gtk_widget_class_bind_template_callback (widget_class, show_processes);
  gtk_widget_class_bind_template_callback (widget_class, start_reading);
  gtk_widget_class_bind_template_callback (widget_class, stop_reading);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, choose_first);
  gtk_widget_class_bind_template_callback (widget_class, gtk_window_close);
}

static void
hl_process_chooser_init (HlProcessChooser *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  start_reading (self);
}

void
hl_ask_for_process (gpointer widget, void (*chosen) (gpointer widget, const HlProcess *process))
{
  HlProcessChooser *self;

  g_return_if_fail (GTK_IS_WIDGET (widget) && chosen != NULL);

  self =
      g_object_new (HL_TYPE_PROCESS_CHOOSER, "transient-for", gtk_widget_get_root (widget), NULL);
  g_signal_connect_object (self, "chosen", G_CALLBACK (chosen), widget, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (self));
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
}
