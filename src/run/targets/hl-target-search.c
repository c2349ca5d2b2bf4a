/* Collects what the finders find, and turns each target's description into a configuration. */

#include "run/targets/hl-target-search.h"

#include <glib/gi18n.h>

#include "base/hl-path.h"

static void
preparation_free (gpointer data)
{
  HlPreparation *preparation = data;

  g_free (preparation->title);
  g_free (preparation->command);
  g_free (preparation);
}

void
hl_target_search_init (HlTargetSearch *self, const char *folder, GCancellable *cancellable)
{
  self->folder = folder;
  self->tree = hl_project_files_list (folder, cancellable);
  self->found = g_new (HlTargets, 1);
  *self->found =
      (HlTargets){ .folder = g_strdup (folder),
                   .targets = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_target_free),
                   .preparations = g_ptr_array_new_with_free_func (preparation_free),
                   .notes = g_ptr_array_new_with_free_func (g_free) };
  if (self->tree.is_partial)
    g_ptr_array_add (self->found->notes,
                     g_strdup (_ ("The folder has so many files that the deepest were not read.")));
}

void
hl_target_search_clear (HlTargetSearch *self)
{
  hl_project_files_clear (&self->tree);
  g_clear_pointer (&self->found, hl_targets_free);
}

static void
set_words (HlRunConfig *config, const char *key, const char *const *words)
{
  g_autofree char *line = words ? hl_words_join (words) : NULL;

  hl_run_config_set (config, key, line);
}

static void
set_command (HlRunConfig *config, const HlTargetFields *fields)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *program = hl_target_spell_path (fields->program, config->folder);
  g_auto (GStrv) words = NULL;

  /* A test of a build folder beside the project must still start where it expects to. */
  if (fields->folder && !g_str_equal (fields->folder, config->folder))
    g_strv_builder_add_many (builder, "env", "-C", fields->folder, fields->program, NULL);
  else
    g_strv_builder_add (builder, program);
  if (fields->arguments)
    g_strv_builder_addv (builder, (const char **) fields->arguments);
  words = g_strv_builder_end (builder);
  hl_run_config_set (config, "program", words[0]);
  set_words (config, "arguments", (const char *const *) words + 1);
}

void
hl_target_search_add (HlTargetSearch *self, const HlTargetFields *fields)
{
  HlTarget *target = g_new (HlTarget, 1);
  HlRunConfig *config = hl_run_config_new ();

  hl_run_config_set (config, "project", self->folder);
  hl_run_config_set (config, "folder", hl_target_search_get_start (self, fields->folder));
  hl_run_config_set (config, "build", fields->build);
  hl_run_config_set (config, "ignore", fields->timing_lines);
  set_words (config, "environment", fields->environment);
  set_command (config, fields);
  *target = (HlTarget){ .kind = fields->kind,
                        .name = g_utf8_make_valid (fields->name, -1),
                        .origin = g_utf8_make_valid (fields->origin, -1),
                        .config = config,
                        .is_guessed = fields->is_guessed };
  g_ptr_array_add (self->found->targets, target);
}

void
hl_target_search_offer (HlTargetSearch *self, const char *title, const char *command)
{
  HlPreparation *preparation = g_new (HlPreparation, 1);

  preparation->title = g_utf8_make_valid (title, -1);
  preparation->command = g_strdup (command);
  g_ptr_array_add (self->found->preparations, preparation);
}

void
hl_target_search_note_unreadable (HlTargetSearch *self, const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *shown = g_filename_display_name (hl_target_search_shorten (self, path));

  g_ptr_array_add (self->found->notes,
                   g_strdup_printf (_ ("%s cannot be read, so targets may be missing."), shown));
}

const char *
hl_target_search_get_start (const HlTargetSearch *self, const char *folder)
{
  return folder && hl_path_is_within (folder, self->folder) ? folder : self->folder;
}

static const char *
shorten (const char *path, const char *start)
{
  if (!hl_path_is_within (path, start))
    return path;
  return path[strlen (start)] ? path + strlen (start) + 1 : ".";
}

const char *
hl_target_search_shorten (const HlTargetSearch *self, const char *path)
{
  return shorten (path, self->folder);
}

GPtrArray *
hl_target_search_list_builds (const HlTargetSearch *self, const HlBuildSystem *system)
{
  GPtrArray *builds = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < self->tree.folders->len; i++)
    {
      const char *folder = self->tree.folders->pdata[i];
      g_autofree char *sources = system->find_sources (folder);

      if (g_strcmp0 (sources, self->folder) == 0)
        g_ptr_array_add (builds, g_strdup (folder));
    }
  return builds;
}

char *
hl_target_search_describe_build (const HlTargetSearch *self,
                                 const char *system,
                                 const char *folder,
                                 const char *type)
{
  if (g_str_equal (folder, self->folder))
    return g_strjoin (" · ", system, type, NULL);
  return g_strjoin (" · ", system, hl_target_search_shorten (self, folder), type, NULL);
}

char *
hl_target_spell_path (const char *path, const char *start)
{
  const char *rest = shorten (path, start);

  if (rest == path || g_str_equal (rest, ".") || (strchr (rest, '/') && g_ascii_isalnum (*rest)))
    return g_strdup (rest);
  return g_strconcat ("./", rest, NULL);
}

HlTargetKind
hl_target_guess_kind (const char *name, HlTargetKind otherwise)
{
  if (hl_text_matches (name, "(?i)bench|(?<![a-z])perf(?![a-z])"))
    return HL_TARGET_BENCHMARK;
  if (hl_text_matches (name, "(?i)(?<![a-z])(unit)?tests?(?![a-z])"))
    return HL_TARGET_TEST;
  return otherwise;
}
