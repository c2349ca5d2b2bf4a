#include "config.h"

#include "app/hl-start-page.h"

#include "app/hl-recent.h"
#include "base/hl-sandbox.h"
#include "run/project/hl-project.h"
#include "run/project/hl-subject.h"

#define MAX_ROWS 5

struct _HlStartPage
{
  AdwBin parent_instance;

  AdwPreferencesGroup *profiles;
  AdwPreferencesGroup *programs;
};

G_DEFINE_FINAL_TYPE (HlStartPage, hl_start_page, ADW_TYPE_BIN)

/* `place` is shown instead of the folder of `path`, unless it is NULL. */
static void
add_row (AdwPreferencesGroup *group,
         const char *path,
         const char *place,
         const char *action,
         const char *target)
{
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *folder = g_filename_display_name (place ? place : parent);
  g_autofree char *title = g_markup_escape_text (name, -1);
  g_autofree char *subtitle = g_markup_escape_text (folder, -1);

  adw_preferences_group_add (
      group, g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle, "title-lines",
                           1, "subtitle-lines", 1, "activatable", TRUE, "action-target",
                           g_variant_new_bytestring (target), "action-name", action, NULL));
  gtk_widget_set_visible (GTK_WIDGET (group), TRUE);
}

static void
hl_start_page_class_init (HlStartPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-start-page.ui");
  gtk_widget_class_bind_template_child (widget_class, HlStartPage, profiles);
  gtk_widget_class_bind_template_child (widget_class, HlStartPage, programs);
}

static void
hl_start_page_init (HlStartPage *self)
{
  g_autoptr (GPtrArray) files = hl_recent_list ();
  g_autoptr (GPtrArray) configs = hl_project_list ();

  gtk_widget_init_template (GTK_WIDGET (self));
  adw_status_page_set_icon_name (ADW_STATUS_PAGE (adw_bin_get_child (ADW_BIN (self))), HL_APP_ID);
  for (guint i = 0; i < MIN (files->len, MAX_ROWS); i++)
    add_row (self->profiles, g_file_peek_path (files->pdata[i]), NULL, "win.open-path",
             g_file_peek_path (files->pdata[i]));
  for (guint i = 0, n_rows = 0; i < configs->len && n_rows < MAX_ROWS; i++)
    {
      const HlRunConfig *config = configs->pdata[i];
      g_auto (HlSubject) subject = hl_subject_find (config);
      g_autofree char *project = hl_project_dup_folder (config);
      g_autofree char *program = hl_run_config_dup_program (config);
      g_autofree char *folder = hl_run_config_dup_folder (config);
      gboolean lies_aside =
          subject.is_shared || g_str_has_prefix (subject.path, g_get_user_cache_dir ());

      /* A mistyped name is saved too. */
      if (!*config->build && !*config->attach
          && !hl_sandbox_test_file (program, G_FILE_TEST_EXISTS))
        continue;
      n_rows++;
      add_row (self->programs, subject.path, lies_aside ? folder : NULL, "win.open-project",
               project);
    }
}
