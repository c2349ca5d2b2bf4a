/* The targets of autotools: the programs that each Makefile.am lists. A project that is not
 * configured yet is built in its own folder, with configure's default of "-g -O2". */

#include "base/hl-sandbox.h"
#include "run/targets/hl-make-targets.h"

typedef struct
{
  HlTargetSearch *search;
  const char *folder;
  const char *origin;
  const char *setup; /* what a build command starts with, up to make; may be empty */
} Build;

static char *
find_sources (const char *folder)
{
  g_autofree char *status = hl_project_file_read (folder, "config.status");
  g_autofree char *named = hl_text_find (status, "^srcdir='(.*)'$");
  g_autofree char *sources = named ? g_canonicalize_filename (named, folder) : NULL;

  return sources ? hl_sandbox_resolve (sources) : NULL;
}

/* A checkout has no configure script yet. */
static const char *
choose_bootstrap (const char *folder)
{
  static const struct
  {
    const char *script;
    const char *command;
  } ways[] = {
    { .script = "configure", .command = "" },
    { .script = "autogen.sh", .command = "NOCONFIGURE=1 ./autogen.sh && " },
    { .script = "bootstrap", .command = "./bootstrap && " },
    { .script = "bootstrap.sh", .command = "./bootstrap.sh && " },
  };

  for (guint i = 0; i < G_N_ELEMENTS (ways); i++)
    {
      g_autofree char *path = g_build_filename (folder, ways[i].script, NULL);

      if (g_file_test (path, G_FILE_TEST_IS_REGULAR)
          && g_file_test (path, G_FILE_TEST_IS_EXECUTABLE))
        return ways[i].command;
    }
  return "autoreconf --install && ";
}

/* `goal` may be NULL. */
static char *
dup_make_command (const char *folder, const char *start, const char *goal)
{
  g_autofree char *word = hl_target_spell_path (folder, start);
  g_autofree char *jobs = g_strdup_printf ("-j%u", g_get_num_processors ());

  if (g_str_equal (folder, start))
    return hl_words_join ((const char *[]){ "make", jobs, goal, NULL });
  return hl_words_join ((const char *[]){ "make", jobs, "-C", word, goal, NULL });
}

/* `inner` is the folder of the Makefile.am within the project. Make builds the programs of "check"
 * and "EXTRA" only when asked, and then does not build the libraries of other folders first. */
static void
add_program (const Build *self, const char *inner, const char *variable, const char *name)
{
  const char *top = self->search->folder;
  gboolean is_test = g_str_has_prefix (variable, "check_");
  g_autofree char *folder = g_canonicalize_filename (inner, self->folder);
  g_autofree char *program = g_canonicalize_filename (name, folder);
  g_autofree char *all = dup_make_command (self->folder, top, NULL);
  g_autofree char *one = dup_make_command (folder, top, name);
  g_autofree char *build =
      g_strconcat (self->setup, all,
                   is_test || g_str_has_prefix (variable, "EXTRA_") ? " && " : NULL, one, NULL);

  hl_target_search_add (self->search,
                        &(HlTargetFields){ .kind = hl_target_guess_kind (
                                               name, is_test ? HL_TARGET_TEST : HL_TARGET_PROGRAM),
                                           .name = name,
                                           .origin = self->origin,
                                           .program = program,
                                           .build = build });
}

static void
read_automake_file (const Build *self, const char *path)
{
  g_autofree char *text = hl_project_file_read (path, NULL);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (HlMakefile) makefile = hl_makefile_parse (text, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const GPtrArray *variables = hl_makefile_get_variables (makefile);

  for (guint i = 0; i < variables->len; i++)
    {
      const char *variable = variables->pdata[i];
      g_auto (GStrv) names = NULL;

      if (g_str_has_suffix (variable, "_PROGRAMS"))
        names = hl_makefile_dup_words (makefile, variable);
      for (GStrv name = names; name && *name; name++)
        if (g_hash_table_add (seen, g_strdup (*name)))
          add_program (self, hl_target_search_shorten (self->search, folder), variable, *name);
    }
}

/* For a project without Automake, or whose programs are listed in files that it includes. */
static void
read_makefile (const Build *self)
{
  g_autofree char *text = hl_project_file_read (self->search->folder, "Makefile.in");
  g_autofree char *make = dup_make_command (self->folder, self->search->folder, NULL);
  g_autofree char *command = g_strconcat (self->setup, make, NULL);
  g_autoptr (HlMakefile) makefile = hl_makefile_parse (text, NULL);

  hl_make_add_programs (self->search, self->folder, makefile,
                        &(HlTargetFields){ .origin = self->origin, .build = command });
  hl_target_search_offer (self->search, self->origin, command);
}

static void
add_build (HlTargetSearch *search, const char *folder, const char *setup)
{
  g_autofree char *origin = hl_target_search_describe_build (search, "Autotools", folder, NULL);
  Build self = { .search = search, .folder = folder, .origin = origin, .setup = setup };
  guint n_before = search->found->targets->len;

  for (guint i = 0; i < search->tree.files->len; i++)
    if (g_str_has_suffix (search->tree.files->pdata[i], "/Makefile.am"))
      read_automake_file (&self, search->tree.files->pdata[i]);
  if (search->found->targets->len == n_before)
    read_makefile (&self);
}

static void
find_targets (HlTargetSearch *search)
{
  g_autoptr (GPtrArray) builds = hl_target_search_list_builds (search, &hl_autotools_system);
  /* The command is kept in a configuration, and must configure only the first time. */
  g_autofree char *setup = g_strdup_printf ("test -f Makefile || (%s./configure) && ",
                                            choose_bootstrap (search->folder));

  for (guint i = 0; i < builds->len; i++)
    add_build (search, builds->pdata[i], "");
  if (builds->len == 0 && !hl_folder_holds (search->folder, "Makefile"))
    add_build (search, search->folder, setup);
}

const HlBuildSystem hl_autotools_system = {
  .files =
      (const char *const[]){ "configure.ac", "configure.in", "Makefile.am", "Makefile.in", NULL },
  .find_targets = find_targets,
  .find_sources = find_sources,
};
