/* Reads the class path off the command line. That of a wrapper, such as Maven, is not known. */

#include "run/record/hl-java-command.h"

#include <glib/gstdio.h>

#include "base/hl-time.h"
#include "base/hl-words.h"
#include "model/hl-profile-traits.h"
#include "run/record/hl-program.h"

static void
add_entries (GPtrArray *paths, const HlRunConfig *config, const char *list)
{
  g_auto (GStrv) entries = g_strsplit (list, ":", -1);
  g_autofree char *folder = hl_run_config_dup_folder (config);

  for (GStrv entry = entries; *entry; entry++)
    g_ptr_array_add (paths, g_canonicalize_filename (*entry, folder));
}

/* Returns the folders and jars of classes, or the source file that Java compiles by itself. */
static GPtrArray *
list_class_path (const HlRunConfig *config)
{
  static const char *const options[] = { "-cp", "-classpath", "--class-path", NULL };
  g_autofree char *program = hl_run_config_dup_program (config);
  g_auto (GStrv) words = hl_words_split (config->arguments);
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  const char *list = ".";

  if (hl_program_find_script_language (program) == HL_LANGUAGE_JAVA)
    g_ptr_array_add (paths, g_strdup (program));
  if (!words || hl_program_find_runtime_language (program) != HL_LANGUAGE_JAVA)
    return paths;
  for (GStrv word = words; *word; word++)
    if (g_strv_contains (options, *word) && word[1])
      list = *++word;
    else if (**word != '-')
      {
        if (hl_program_find_script_language (*word) == HL_LANGUAGE_JAVA)
          list = *word;
        break;
      }
  add_entries (paths, config, list);
  return paths;
}

GStrv
hl_java_command_list_source_folders (const HlRunConfig *config)
{
  g_return_val_if_fail (config != NULL, NULL);

  g_autoptr (GPtrArray) class_path = list_class_path (config);
  GPtrArray *folders = g_ptr_array_new_null_terminated (0, NULL, TRUE);

  /* Only the first jar is taken for the program, since the others may be anywhere. */
  for (guint i = 0; i < class_path->len; i++)
    if (g_file_test (class_path->pdata[i], G_FILE_TEST_IS_DIR))
      g_ptr_array_add (folders, g_strdup (class_path->pdata[i]));
    else if (i == 0)
      g_ptr_array_add (folders, g_path_get_dirname (class_path->pdata[i]));
  g_ptr_array_add (folders, hl_run_config_dup_folder (config));
  if (*config->project)
    g_ptr_array_add (folders, g_strdup (config->project));
  return (GStrv) g_ptr_array_free (folders, FALSE);
}

/* Returns 0 for a file that is missing. */
static gint64
get_modified_ns (const char *path)
{
  GStatBuf info;

  return g_stat (path, &info) == 0 ? hl_timespec_to_ns (info.st_mtim) : 0;
}

/* `method` is as in "org.demo.Shop.sell(int)". Returns 0 if it is not known. */
static gint64
find_compiled_ns (const GPtrArray *class_path, const char *method)
{
  g_autofree char *name = g_strdelimit (g_strdup (method), ".", '/');
  char *end = strrchr (name, '/');

  if (class_path->len == 1 && g_str_has_suffix (class_path->pdata[0], ".jar"))
    return get_modified_ns (class_path->pdata[0]);
  for (guint i = 0; end && i < class_path->len; i++)
    {
      g_autofree char *path = g_strdup_printf ("%s/%.*s.class", (const char *) class_path->pdata[i],
                                               (int) (end - name), name);
      gint64 compiled_ns = get_modified_ns (path);

      if (compiled_ns > 0)
        return compiled_ns;
    }
  return 0;
}

guint8 *
hl_java_command_find_newer_sources (const HlRunConfig *config, const HlProfile *profile)
{
  g_return_val_if_fail (config != NULL && profile != NULL, NULL);

  g_autoptr (GPtrArray) class_path = NULL;
  guint8 *is_newer = g_new0 (guint8, profile->n_files);

  if (!hl_profile_has_trait (profile, HL_TRAIT_SAMPLES_JAVA))
    return is_newer;
  class_path = list_class_path (config);
  for (HlId f = 0; f < profile->n_functions; f++)
    {
      const HlFunction *function = &profile->functions[f];
      const char *source = hl_profile_get_file (profile, function->file);
      gint64 compiled_ns =
          source && g_path_is_absolute (source) ? find_compiled_ns (class_path, function->name) : 0;

      if (compiled_ns > 0 && get_modified_ns (source) > compiled_ns)
        is_newer[function->file] = TRUE;
    }
  return is_newer;
}
