/* Splits a history in which several scripts, or several projects, were filed under one interpreter
 * or wrapper.
 *
 * It may be cut off at any point and started again. A run moves by one rename, after its
 * configuration and pin have been written at the new place. The old ones go last.
 */

#include "run/project/hl-project-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "formats/hl-run-file.h"
#include "model/record/hl-record.h"

/* A folder with this file has been split. */
#define DONE_NAME "separated"
#define PIN_NAME "pinned"

typedef struct
{
  const char *folder;
  const char *pinned_id;     /* nullable */
  const char *config_folder; /* the folder of the saved configuration; this one if it has none */
} Split;

/* Never replaces what is there: that is newer, or from an earlier attempt. */
static gboolean
write_if_missing (const char *folder, const char *name, const char *text)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS)
         || (g_mkdir_with_parents (folder, 0700) == 0
             && g_file_set_contents_full (
                 path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600,
                 NULL));
}

static char *
read_text (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  char *text = NULL;

  g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

static void
remove_file (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_remove (path);
}

/* Returns NULL if the configuration does not lead here, as when it names no folder and was run
 * from another. */
static char *
find_new_folder (const Split *self, const HlRunConfig *config)
{
  g_autofree char *old = hl_project_locate_by_program (config);

  return g_str_equal (old, self->folder) ? hl_project_locate (config) : NULL;
}

/* The run keeps its number, unless that is taken. */
static gboolean
rename_run (const char *run_folder, const char *project, guint64 number)
{
  g_autofree char *runs = g_build_filename (project, "runs", NULL);

  g_mkdir_with_parents (runs, 0700);
  for (;; number++)
    {
      g_autofree char *target = g_strdup_printf ("%s/%" G_GUINT64_FORMAT, runs, number);

      /* An empty folder is reserved for a run, and rename() would replace it. */
      if (!g_file_test (target, G_FILE_TEST_EXISTS))
        return g_rename (run_folder, target) == 0;
    }
}

static gboolean
move_run (Split *self, guint64 number)
{
  g_autofree char *folder = g_strdup_printf ("%s/runs/%" G_GUINT64_FORMAT, self->folder, number);
  g_autofree char *path = g_build_filename (folder, "run.hotline", NULL);
  g_autoptr (HlRunFacts) facts = hl_run_file_read_facts (path, NULL);
  const HlRunFacts *known = facts ? facts : hl_run_facts_get_none ();
  const HlRunConfig *config = known->config;
  /* A damaged run goes with the saved configuration, where it can still be seen and deleted. */
  g_autofree char *target = facts ? find_new_folder (self, config) : g_strdup (self->config_folder);
  g_autofree char *config_path = NULL;

  if (!target || g_str_equal (target, self->folder) || !g_file_test (path, G_FILE_TEST_EXISTS))
    return target != NULL;
  config_path = g_build_filename (target, HL_PROJECT_CONFIG_NAME, NULL);
  if (!g_file_test (config_path, G_FILE_TEST_EXISTS)
      && !hl_run_config_save (config, config_path, NULL))
    return FALSE;
  if (self->pinned_id && g_strcmp0 (self->pinned_id, known->id) == 0)
    {
      if (!write_if_missing (target, PIN_NAME, self->pinned_id))
        return FALSE;
      remove_file (self->folder, PIN_NAME);
    }
  return rename_run (folder, target, number);
}

static int
compare_latest_first (gconstpointer left, gconstpointer right)
{
  guint64 a = *(const guint64 *) left, b = *(const guint64 *) right;

  return (a < b) - (a > b);
}

/* The latest run of each script comes first, and so gives it its configuration. */
static gboolean
move_runs (Split *self)
{
  g_autofree char *runs = g_build_filename (self->folder, "runs", NULL);
  g_autoptr (GDir) dir = g_dir_open (runs, 0, NULL);
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (guint64));
  gboolean is_done = TRUE;
  guint64 number;

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    if (g_ascii_string_to_unsigned (name, 10, 0, G_MAXUINT, &number, NULL))
      g_array_append_val (numbers, number);
  g_array_sort (numbers, compare_latest_first);
  for (guint i = 0; i < numbers->len; i++)
    is_done &= move_run (self, g_array_index (numbers, guint64, i));
  return is_done;
}

static gboolean
split (const char *folder)
{
  g_autofree char *config_path = g_build_filename (folder, HL_PROJECT_CONFIG_NAME, NULL);
  g_autoptr (HlRunConfig) config = hl_run_config_load (config_path);
  g_autofree char *config_text = read_text (folder, HL_PROJECT_CONFIG_NAME);
  g_autofree char *pinned_id = read_text (folder, PIN_NAME);
  Split self = { .folder = folder, .pinned_id = pinned_id };
  g_autofree char *config_folder = config_text ? find_new_folder (&self, config) : NULL;
  gboolean is_config_moving = config_folder && !g_str_equal (config_folder, folder);

  /* Version 0.1.0 had no named configurations. */
  if (*config->id)
    return TRUE;
  self.config_folder = config_folder ? config_folder : folder;
  if ((is_config_moving && !write_if_missing (config_folder, HL_PROJECT_CONFIG_NAME, config_text))
      || !move_runs (&self))
    return FALSE;
  if (is_config_moving)
    g_remove (config_path);
  return TRUE;
}

void
hl_project_upgrade (const char *folder)
{
  g_return_if_fail (folder != NULL);

  g_autofree char *done = g_build_filename (folder, DONE_NAME, NULL);
  g_autofree char *runs = g_build_filename (folder, "runs", NULL);
  int fd = g_file_test (done, G_FILE_TEST_EXISTS) ? -1 : open (folder, O_RDONLY | O_CLOEXEC);

  if (fd < 0)
    return;
  /* Whoever comes second waits, so as not to see half a history. */
  while (flock (fd, LOCK_EX) != 0 && errno == EINTR)
    continue;
  if (split (folder) && g_file_test (folder, G_FILE_TEST_IS_DIR))
    {
      /* Only empty folders are removed. */
      g_rmdir (runs);
      if (g_rmdir (folder) != 0)
        write_if_missing (folder, DONE_NAME, "");
    }
  close (fd);
}
