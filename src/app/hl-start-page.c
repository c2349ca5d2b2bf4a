/* The page shows its buttons at once, and its two lists when a worker has looked at the files. */

#include "config.h"

#include "app/hl-start-page.h"

#include "app/hl-recent.h"
#include "base/hl-sandbox.h"
#include "run/project/hl-project.h"
#include "run/project/hl-subject.h"
#include "state/hl-write-queue.h"

/* In each of the two lists. */
#define MAX_ROWS 5

struct _HlStartPage
{
  AdwBin parent_instance;

  AdwPreferencesGroup *profiles;
  AdwPreferencesGroup *programs;
  HlJob listing;
};

G_DEFINE_FINAL_TYPE (HlStartPage, hl_start_page, ADW_TYPE_BIN)

typedef struct
{
  gboolean is_program; /* or else a profile */
  char *name;          /* in UTF-8 */
  char *folder;        /* to show under the name */
  char *target;        /* of the row's action: a profile's path, or a configuration's folder */
} Row;

static void
row_free (gpointer data)
{
  Row *row = data;

  g_free (row->name);
  g_free (row->folder);
  g_free (row->target);
  g_free (row);
}

static Row *
make_profile_row (const char *path)
{
  Row *row = g_new (Row, 1);

  *row = (Row){ .name = g_filename_display_basename (path),
                .folder = g_path_get_dirname (path),
                .target = g_strdup (path) };
  return row;
}

static Row *
make_program_row (const HlRunConfig *config)
{
  g_auto (HlSubject) subject = hl_subject_find (config);
  /* Where an installed or a privately built program lies says nothing of the user's project. */
  gboolean lies_elsewhere =
      subject.is_shared || g_str_has_prefix (subject.path, g_get_user_cache_dir ());
  Row *row = g_new (Row, 1);

  *row = (Row){ .is_program = TRUE, .target = hl_project_dup_folder (config) };
  if (*config->id || *config->attach)
    {
      row->name = hl_run_config_dup_title (config);
      row->folder = *config->id ? g_strdup (config->project) : hl_run_config_dup_folder (config);
      return row;
    }
  row->name = g_filename_display_basename (subject.path);
  row->folder =
      lies_elsewhere ? hl_run_config_dup_folder (config) : g_path_get_dirname (subject.path);
  return row;
}

/* Every run saves its configuration, even one with a mistyped program. */
static gboolean
could_run (const HlRunConfig *config)
{
  g_autofree char *program = hl_run_config_dup_program (config);

  return *config->build || *config->attach || *config->host
         || hl_sandbox_test_file (program, G_FILE_TEST_EXISTS);
}

/* Returns an array of Row. The input is the paths of the recent profiles. */
static gpointer
list_rows (gpointer input, GCancellable *cancellable, GError **error)
{
  const GPtrArray *paths = input;
  g_autoptr (GPtrArray) configs = NULL;
  GPtrArray *rows = g_ptr_array_new_with_free_func (row_free);
  guint n_profiles;

  for (guint i = 0; i < paths->len && rows->len < MAX_ROWS; i++)
    if (g_file_test (paths->pdata[i], G_FILE_TEST_EXISTS))
      g_ptr_array_add (rows, make_profile_row (paths->pdata[i]));

  n_profiles = rows->len;
  /* The configuration of a tab that has just been closed may still be on its way to the disk. */
  hl_write_queue_wait (cancellable);
  configs = hl_project_list ();
  for (guint i = 0; i < configs->len && rows->len < n_profiles + MAX_ROWS; i++)
    if (could_run (configs->pdata[i]))
      g_ptr_array_add (rows, make_program_row (configs->pdata[i]));
  return rows;
}

static void
add_row (HlStartPage *self, const Row *row)
{
  AdwPreferencesGroup *group = row->is_program ? self->programs : self->profiles;
  const char *action = row->is_program ? "win.open-configuration" : "win.open-path";
  g_autofree char *folder = g_filename_display_name (row->folder);
  g_autofree char *title = g_markup_escape_text (row->name, -1);
  g_autofree char *subtitle = g_markup_escape_text (folder, -1);

  adw_preferences_group_add (
      group, g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle, "title-lines",
                           1, "subtitle-lines", 1, "activatable", TRUE, "action-target",
                           g_variant_new_bytestring (row->target), "action-name", action, NULL));
  gtk_widget_set_visible (GTK_WIDGET (group), TRUE);
}

static void
show_rows (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  g_autoptr (GPtrArray) rows = result;

  for (guint i = 0; i < rows->len; i++)
    add_row (owner, rows->pdata[i]);
}

static void
hl_start_page_dispose (GObject *object)
{
  hl_job_cancel (&HL_START_PAGE (object)->listing);

  G_OBJECT_CLASS (hl_start_page_parent_class)->dispose (object);
}

static void
hl_start_page_class_init (HlStartPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_start_page_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-start-page.ui");
  gtk_widget_class_bind_template_child (widget_class, HlStartPage, profiles);
  gtk_widget_class_bind_template_child (widget_class, HlStartPage, programs);
}

static void
hl_start_page_init (HlStartPage *self)
{
  static const HlJobKind kind = { .work = list_rows,
                                  .done = show_rows,
                                  .free_input = (GDestroyNotify) g_ptr_array_unref,
                                  .free_result = (GDestroyNotify) g_ptr_array_unref };

  gtk_widget_init_template (GTK_WIDGET (self));
  adw_status_page_set_icon_name (ADW_STATUS_PAGE (adw_bin_get_child (ADW_BIN (self))), HL_APP_ID);
  hl_job_start (&self->listing, self, &kind, hl_recent_list ());
}
