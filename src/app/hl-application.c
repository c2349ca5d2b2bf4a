/* Options are read twice: by the process that was given them, before GTK starts; and then by the
 * process that has the window, which may be an earlier one. */

#include "config.h"

#include "app/hl-application.h"

#include <glib/gi18n.h>
#include <gtksourceview/gtksource.h>

#include "app/hl-preferences-window.h"
#include "app/hl-renderer.h"
#include "app/hl-tab-queue.h"
#include "app/hl-window.h"

#define EXIT_USAGE 2
/* What handle_local_options() returns in place of an exit status. */
#define CONTINUE_STARTING (-1)

struct _HlApplication
{
  AdwApplication parent_instance;

  /* HlOpener, for the files on this process's own command line, until a window takes them. */
  GPtrArray *early_openers;
};

G_DEFINE_FINAL_TYPE (HlApplication, hl_application, ADW_TYPE_APPLICATION)

/* Returns the words after the options, which `options` owns, or NULL. */
static const char **
get_operands (GVariantDict *options)
{
  const char **operands = NULL;

  g_variant_dict_lookup (options, G_OPTION_REMAINING, "^a&ay", &operands);
  return operands;
}

/* Returns the operands that are to be run, or those that are not, as GFile. They are relative to
 * `folder`. */
static GPtrArray *
list_files (GVariantDict *options, const char *folder, gboolean wants_runs)
{
  GPtrArray *files = g_ptr_array_new_with_free_func (g_object_unref);
  g_autofree const char **names = get_operands (options);

  /* With --run, the operands are a command. */
  for (guint i = 0; names && names[i] && !g_variant_dict_contains (options, "run"); i++)
    {
      g_autoptr (GFile) file = g_file_new_for_commandline_arg_and_cwd (names[i], folder);

      if (hl_tab_queue_is_to_run (file) == wants_runs)
        g_ptr_array_add (files, g_steal_pointer (&file));
    }
  return files;
}

/* Returns an array of HlOpener, one for each tab of a profile that the operands ask for. */
static GPtrArray *
start_opening (GVariantDict *options, const char *folder)
{
  GPtrArray *openers = g_ptr_array_new_with_free_func (g_object_unref);
  g_autofree char *executable = NULL;
  g_autoptr (GPtrArray) files = list_files (options, folder, FALSE);
  const char *name;
  guint files_per_tab;

  if (g_variant_dict_lookup (options, "exe", "^&ay", &name))
    executable = g_canonicalize_filename (name, folder);
  files_per_tab = g_variant_dict_contains (options, "merge") ? files->len : 1;
  for (guint i = 0; i < files->len; i += files_per_tab)
    g_ptr_array_add (
        openers, hl_opener_new_for_files ((GFile **) files->pdata + i, files_per_tab, executable));
  return openers;
}

static int
hl_application_handle_local_options (GApplication *application, GVariantDict *options)
{
  g_autofree char *folder = g_get_current_dir ();

  if (g_variant_dict_contains (options, "version"))
    {
      g_print ("hotline %s\n", HL_VERSION);
      return EXIT_SUCCESS;
    }
  if (g_variant_dict_contains (options, "run"))
    {
      if (!g_variant_dict_contains (options, G_OPTION_REMAINING))
        {
          g_printerr ("%s\n", _ ("Usage: hotline --run -- COMMAND…"));
          return EXIT_USAGE;
        }
      /* The command needs this process's environment, not that of a window that is open. */
      g_application_set_flags (application,
                               g_application_get_flags (application) | G_APPLICATION_NON_UNIQUE);
    }
  hl_renderer_choose ();
  /* GTK takes as long to start as a large profile takes to load, so they go side by side. */
  HL_APPLICATION (application)->early_openers = start_opening (options, folder);
  return CONTINUE_STARTING;
}

static HlWindow *
get_window (GApplication *application)
{
  GtkApplication *self = GTK_APPLICATION (application);

  for (GList *item = gtk_application_get_windows (self); item; item = item->next)
    if (HL_IS_WINDOW (item->data))
      return item->data;
  return hl_window_new (self);
}

static int
hl_application_command_line (GApplication *application, GApplicationCommandLine *command_line)
{
  GVariantDict *options = g_application_command_line_get_options_dict (command_line);
  const char *folder = g_application_command_line_get_cwd (command_line);
  g_autofree const char **operands = get_operands (options);
  g_autoptr (GPtrArray) openers = g_steal_pointer (&HL_APPLICATION (application)->early_openers);
  g_autoptr (GPtrArray) runnables = list_files (options, folder ? folder : "/", TRUE);
  HlWindow *window = get_window (application);

  /* The command line of a second process arrives with nothing loaded yet. */
  if (!openers)
    openers = start_opening (options, folder ? folder : "/");
  for (guint i = 0; i < openers->len; i++)
    hl_window_add_opener (window, openers->pdata[i]);
  for (guint i = 0; i < runnables->len; i++)
    hl_window_add_file (window, runnables->pdata[i]);
  if (operands && g_variant_dict_contains (options, "run"))
    hl_window_add_command (window, operands, folder);
  if (g_variant_dict_contains (options, "example"))
    g_action_group_activate_action (G_ACTION_GROUP (window), "example", NULL);
  gtk_window_present (GTK_WINDOW (window));
  return EXIT_SUCCESS;
}

static void
hl_application_activate (GApplication *application)
{
  gtk_window_present (GTK_WINDOW (get_window (application)));
}

static void
show_about (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  adw_show_about_window (gtk_application_get_active_window (data), "application-name", "Hotline",
                         "application-icon", HL_APP_ID, "version", HL_VERSION, "comments",
                         _ ("Find the hot line, fix it, and run again"), "license-type",
                         GTK_LICENSE_GPL_3_0, "translator-credits", _ ("translator-credits"), NULL);
}

/* The action has the name of the file that describes the window. */
static void
show_window (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autofree char *path =
      g_strdup_printf (HL_RESOURCE_PATH "/%s.ui", g_action_get_name (G_ACTION (action)));
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource (path);
  GtkWindow *window = GTK_WINDOW (gtk_builder_get_object (builder, "window"));

  gtk_window_set_transient_for (window, gtk_application_get_active_window (data));
  gtk_window_present (window);
}

static void
show_preferences (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_preferences_window_show (gtk_application_get_active_window (data));
}

static void
quit (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autoptr (GList) windows = g_list_copy (gtk_application_get_windows (data));

  for (GList *item = windows; item; item = item->next)
    gtk_window_close (item->data);
}

static void
hl_application_startup (GApplication *application)
{
  static const GActionEntry entries[] = {
    { .name = "about", .activate = show_about },
    { .name = "quit", .activate = quit },
    { .name = "help", .activate = show_window },
    { .name = "shortcuts", .activate = show_window },
    { .name = "preferences", .activate = show_preferences },
  };
  static const struct
  {
    const char *action;
    const char *keys;
  } accelerators[] = {
    { .action = "app.quit", .keys = "<Control>q" },
    { .action = "app.help", .keys = "F1" },
    { .action = "app.shortcuts", .keys = "<Control>question" },
    { .action = "app.preferences", .keys = "<Control>comma" },
    { .action = "win.open", .keys = "<Control>o" },
    { .action = "win.open-folder", .keys = "<Control><Shift>o" },
    { .action = "win.new-run", .keys = "<Control>n" },
    { .action = "win.close-tab", .keys = "<Control>w" },
    { .action = "page.run", .keys = "<Control>r" },
    { .action = "page.stop", .keys = "<Control>period" },
    { .action = "page.reload", .keys = "F5" },
    { .action = "page.find", .keys = "<Control>f" },
    { .action = "page.back", .keys = "<Alt>Left" },
    { .action = "page.forward", .keys = "<Alt>Right" },
    { .action = "page.panel", .keys = "F9" },
    { .action = "page.terminal", .keys = "<Control>t" },
    { .action = "page.save-source", .keys = "<Control>s" },
  };

  G_APPLICATION_CLASS (hl_application_parent_class)->startup (application);
  hl_renderer_settle ();
  hl_apply_preferred_style ();
  gtk_source_init ();
  gtk_window_set_default_icon_name (HL_APP_ID);
  g_action_map_add_action_entries (G_ACTION_MAP (application), entries, G_N_ELEMENTS (entries),
                                   application);
  for (guint i = 0; i < G_N_ELEMENTS (accelerators); i++)
    gtk_application_set_accels_for_action (GTK_APPLICATION (application), accelerators[i].action,
                                           (const char *[]){ accelerators[i].keys, NULL });
}

static void
hl_application_finalize (GObject *object)
{
  g_clear_pointer (&HL_APPLICATION (object)->early_openers, g_ptr_array_unref);

  G_OBJECT_CLASS (hl_application_parent_class)->finalize (object);
}

static void
hl_application_class_init (HlApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_application_finalize;
  application_class->handle_local_options = hl_application_handle_local_options;
  application_class->startup = hl_application_startup;
  application_class->command_line = hl_application_command_line;
  application_class->activate = hl_application_activate;
}

static void
hl_application_init (HlApplication *self)
{
  const GOptionEntry entries[] = {
    { .long_name = "exe",
      .arg = G_OPTION_ARG_FILENAME,
      .description = _ ("The program that wrote a gmon.out"),
      .arg_description = _ ("PROGRAM") },
    { .long_name = "merge", .description = _ ("Open the files together, summed") },
    { .long_name = "run", .description = _ ("Profile the command that follows “--”") },
    { .long_name = "example", .description = _ ("Profile a small example program") },
    { .long_name = "version", .description = _ ("Print the version") },
    { .long_name = G_OPTION_REMAINING,
      .arg = G_OPTION_ARG_FILENAME_ARRAY,
      .arg_description = _ ("[FILE|FOLDER…]") },
    G_OPTION_ENTRY_NULL,
  };

  g_application_add_main_option_entries (G_APPLICATION (self), entries);
}

HlApplication *
hl_application_new (void)
{
  return g_object_new (HL_TYPE_APPLICATION, "application-id", HL_APP_ID, "flags",
                       G_APPLICATION_HANDLES_COMMAND_LINE, NULL);
}
