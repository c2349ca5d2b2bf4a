/* Python's targets: declared commands, packages that run with -m, scripts and tests; each under the
 * interpreter of the project's own environment. */

#include <glib/gi18n.h>

#include "run/targets/hl-target-search.h"
#include "run/targets/hl-toml.h"

#define MODULE "[A-Za-z_][\\w.]*"
#define TEST_TIMING " in [0-9.]+s"

typedef struct
{
  HlTargetSearch *search;
  const char *interpreter;
  const char *origin;
  gboolean has_src; /* its packages lie in the folder "src" */
} Project;

static gboolean
has_interpreter (const char *environment)
{
  return hl_folder_is_environment (environment) && hl_folder_holds (environment, "bin/python");
}

/* Conda keeps its environments elsewhere, and lists them in a file of the user's. */
static char *
find_conda_environment (const char *folder)
{
  g_autofree char *path = hl_project_file_find (
      folder, (const char *[]){ "environment.yml", "environment.yaml", NULL });
  g_autofree char *text = path ? hl_project_file_read (path, NULL) : NULL;
  g_autofree char *name = hl_text_find (text, "^name:[ \\t]*[\"']?([^\\s\"'#]+)");
  g_autofree char *list = hl_project_file_read (g_get_home_dir (), ".conda/environments.txt");
  g_auto (GStrv) environments = hl_text_find_all (list, "^(/.+)$");

  for (GStrv environment = environments; name && *environment; environment++)
    if (g_str_equal (strrchr (*environment, '/') + 1, name) && has_interpreter (*environment))
      return g_strdup (*environment);
  return NULL;
}

/* Returns NULL for the Python on PATH, which is that of any environment that the user has entered.
 */
static char *
find_environment (const HlTargetSearch *search)
{
  static const char *const usual[] = { ".venv", "venv", ".pixi/envs/default" };

  for (guint i = 0; i < G_N_ELEMENTS (usual); i++)
    {
      g_autofree char *path = g_build_filename (search->folder, usual[i], NULL);

      if (has_interpreter (path))
        return g_steal_pointer (&path);
    }
  for (guint i = 0; i < search->tree.folders->len; i++)
    {
      const char *folder = search->tree.folders->pdata[i];

      if (!strchr (hl_target_search_shorten (search, folder), '/') && has_interpreter (folder))
        return g_strdup (folder);
    }
  return find_conda_environment (search->folder);
}

/* The search path makes Python import the sources, and not a copy that was installed earlier.
 * Python itself puts the project's folder there, except for a script in another folder. */
static void
add (const Project *self, HlTargetFields fields)
{
  const char *first = fields.arguments[0];
  gboolean is_inner_script = *first != '-' && strchr (first + strlen ("./"), '/');
  const char *path = self->has_src ? "src" : is_inner_script ? "." : NULL;
  g_autofree char *absolute = path ? g_canonicalize_filename (path, self->search->folder) : NULL;
  g_autofree char *variable = path ? g_strconcat ("PYTHONPATH=", absolute, NULL) : NULL;
  const char *environment[] = { variable, NULL };

  fields.origin = self->origin;
  fields.program = self->interpreter;
  fields.environment = environment;
  hl_target_search_add (self->search, &fields);
}

/* `entry` is as in "package.module:function". */
static void
add_command (const Project *self, const char *name, const char *entry)
{
  g_autofree char *module = hl_text_find (entry, "\\A *(" MODULE ") *: *" MODULE);
  g_autofree char *function = hl_text_find (entry, ": *(" MODULE ")");
  g_autofree char *code = NULL;

  if (!module)
    return;
  code = g_strdup_printf ("import sys, %s as m; sys.exit(m.%s())", module, function);
  add (self, (HlTargetFields){ .name = name, .arguments = (const char *[]){ "-c", code, NULL } });
}

static void
add_pyproject_commands (const Project *self)
{
  static const char *const tables[] = { "project.scripts", "tool.poetry.scripts" };
  g_autofree char *text = hl_project_file_read (self->search->folder, "pyproject.toml");
  g_autoptr (HlToml) toml = hl_toml_parse (text);

  if (text && !toml)
    hl_target_search_note_unreadable (self->search, self->search->folder, "pyproject.toml");
  for (guint i = 0; toml && i < G_N_ELEMENTS (tables); i++)
    {
      g_auto (GStrv) names = hl_toml_dup_keys (toml, tables[i]);

      for (GStrv name = names; *name; name++)
        add_command (self, *name, hl_toml_get (toml, "%s.%s", tables[i], *name));
    }
}

/* Both setup.py and setup.cfg spell a command as "name = module:function". */
static void
add_setup_commands (const Project *self, const char *file)
{
  g_autofree char *text = hl_project_file_read (self->search->folder, file);
  g_autofree char *list = hl_text_find (text, "console_scripts[\"']?\\s*[=:]\\s*\\[?([^][]*)");
  g_auto (GStrv) commands = hl_text_find_all (list, "([\\w.-]+ *= *" MODULE ":" MODULE ")");

  for (GStrv command = commands; *command; command++)
    {
      g_autofree char *name = g_strndup (*command, strcspn (*command, " ="));

      add_command (self, name, strchr (*command, '=') + 1);
    }
}

/* Returns the name by which Python imports a file of a package, or NULL if it is in none. */
static char *
name_module (const Project *self, const char *path)
{
  const char *inner = hl_target_search_shorten (self->search, path);
  g_autofree char *folder = g_path_get_dirname (path);
  char *module;

  if (self->has_src && g_str_has_prefix (inner, "src/"))
    inner += strlen ("src/");
  if (!strchr (inner, '/')
      || !(hl_folder_holds (folder, "__init__.py") || g_str_has_suffix (path, "/__main__.py")))
    return NULL;
  module = hl_text_find (inner, "\\A([\\w/]+?)(?:/__main__)?\\.py\\z");
  return module ? g_strdelimit (module, "/", '.') : NULL;
}

static void
add_if_program (const Project *self, const char *path)
{
  const char *inner = hl_target_search_shorten (self->search, path);
  g_autofree char *text = hl_project_file_read (path, NULL);
  g_autofree char *module = name_module (self, path);
  g_autofree char *script = hl_target_spell_path (path, self->search->folder);
  g_autofree char *title = module ? g_strconcat ("-m ", module, NULL) : g_strdup (inner);
  /* Outside a package, a script need not guard its work. */
  gboolean runs =
      g_str_has_suffix (path, "/__main__.py")
      || hl_text_matches (text, "^if __name__ *== *[\"']__main__[\"']")
      || (!module
          && hl_text_matches (inner, "\\A((scripts|bin|examples?|bench\\w*)/)?[^_/][^/]*\\z"));

  if (runs)
    add (self,
         (HlTargetFields){ .kind = hl_target_guess_kind (inner, HL_TARGET_PROGRAM),
                           .name = title,
                           .arguments = (const char *[]){ module ? "-m" : script, module, NULL } });
}

/* `script` is NULL for all tests. */
static void
add_pytest (const Project *self, const char *name, HlTargetKind kind, const char *script)
{
  /* Its cache would be among the files that each run writes. */
  const char *arguments[] = { "-m", "pytest", "-q", "-p", "no:cacheprovider", script, NULL };

  add (self, (HlTargetFields){
                 .kind = kind, .name = name, .arguments = arguments, .timing_lines = TEST_TIMING });
}

/* Returns whether it needs pytest, which a project that keeps to unittest may not have. */
static gboolean
add_test (const Project *self, const char *path)
{
  const char *inner = hl_target_search_shorten (self->search, path);
  g_autofree char *text = hl_project_file_read (path, NULL);
  g_autofree char *script = hl_target_spell_path (path, self->search->folder);
  HlTargetKind kind = hl_target_guess_kind (inner, HL_TARGET_TEST);

  if (!hl_text_matches (text, "\\bTestCase\\)") || hl_text_matches (text, "pytest|^def test"))
    {
      add_pytest (self, inner, kind, script);
      return TRUE;
    }
  add (self, (HlTargetFields){ .kind = kind,
                               .name = inner,
                               .arguments = (const char *[]){ "-m", "unittest", path, NULL },
                               .timing_lines = TEST_TIMING });
  return FALSE;
}

static void
add_files (const Project *self)
{
  const GPtrArray *files = self->search->tree.files;
  guint n_pytest_files = 0;

  for (guint i = 0; i < files->len; i++)
    {
      const char *path = files->pdata[i];
      const char *inner = hl_target_search_shorten (self->search, path);

      if (!g_str_has_suffix (path, ".py")
          || hl_text_matches (inner, "\\A(build|docs?)/|(^|/)(setup|conftest|noxfile)\\.py\\z"))
        continue;
      if (hl_text_matches (inner, "(^|/)(test_[^/]*|[^/]*_test)\\.py\\z"))
        n_pytest_files += add_test (self, path);
      else
        add_if_program (self, path);
    }
  if (n_pytest_files > 1)
    add_pytest (self, _ ("All tests"), HL_TARGET_TEST, NULL);
}

static gboolean
has_python_in_src (const HlTargetSearch *search)
{
  for (guint i = 0; i < search->tree.files->len; i++)
    {
      const char *inner = hl_target_search_shorten (search, search->tree.files->pdata[i]);

      if (g_str_has_prefix (inner, "src/") && g_str_has_suffix (inner, ".py"))
        return !hl_folder_holds (search->folder, "src/__init__.py");
    }
  return FALSE;
}

static void
find_targets (HlTargetSearch *search)
{
  g_autofree char *environment = find_environment (search);
  g_autofree char *interpreter =
      environment ? g_build_filename (environment, "bin", "python", NULL) : g_strdup ("python3");
  g_autofree char *origin = hl_target_search_describe_build (
      search, "Python", environment ? environment : search->folder, NULL);
  Project project = { .search = search,
                      .interpreter = interpreter,
                      .origin = origin,
                      .has_src = has_python_in_src (search) };

  add_pyproject_commands (&project);
  add_setup_commands (&project, "setup.cfg");
  add_setup_commands (&project, "setup.py");
  add_files (&project);
}

const HlBuildSystem hl_python_system = {
  .files = (const char *const[]){ "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt",
                                  "environment.yml", "environment.yaml", "Pipfile", NULL },
  .find_targets = find_targets,
};
