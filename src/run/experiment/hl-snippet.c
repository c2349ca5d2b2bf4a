/* A snippet must give each compiler what the stand-in gave it in the proof: the options come after
 * the build's own, and a file with a set of its own gets nothing of the usual one. */

#include "run/experiment/hl-snippet.h"

#include <glib/gi18n.h>

#include "base/hl-path.h"
#include "base/hl-words.h"
#include "run/build/hl-build-files.h"
#include "run/build/hl-build.h"
#include "run/targets/hl-project-files.h"
#include "run/version/hl-version-roots.h"

#define AUTOMAKE_FILE "file-options.mk"
#define CMAKE_TARGET "(?:^|/)CMakeFiles/([^/]+)\\.dir/"
#define MESON_TARGET "(?:^|/)([^/]+)\\.p/[^/]+\\z"
#define MESON_LIBRARY "\\.(a|so(\\.\\d+)*)\\z"

typedef struct
{
  const char *compiler;
  const char *make_command; /* a pattern for the compiler, as a makefile names it */
  const char *make_variable;
  const char *automake_variable;
  const char *meson_argument;
} Language;

static const Language languages[] = {
  { .compiler = "gcc",
    .make_command = "\\$[({]CC[)}]|g?cc|clang",
    .make_variable = "CFLAGS",
    .automake_variable = "CFLAGS",
    .meson_argument = "c_args" },
  { .compiler = "g++",
    .make_command = "\\$[({]CXX[)}]|(?:g|c|clang)\\+\\+",
    .make_variable = "CXXFLAGS",
    .automake_variable = "CXXFLAGS",
    .meson_argument = "cpp_args" },
  { .compiler = "gfortran",
    .make_command = "\\$[({]FC[)}]|gfortran",
    .make_variable = "FFLAGS",
    .automake_variable = "FCFLAGS",
    .meson_argument = "fortran_args" },
};

typedef struct
{
  const HlSnippetRequest *request;
  GString *text;
  char *sources; /* the top folder of a project of CMake or Meson; nullable */
} Writer;

/* Units that go into one part of a snippet. */
typedef struct
{
  char *key;
  GPtrArray *units;
} Group;

typedef char *(*KeyFunc) (const Writer *writer, const HlBuildUnit *unit);

gboolean
hl_snippet_can_name (const HlBuildUnit *unit)
{
  g_autofree char *names = g_strconcat (unit->source, unit->folder, unit->object, NULL);

  return g_utf8_validate (names, -1, NULL) && !hl_text_matches (names, "[[:cntrl:];\\\\*?[]")
         && !hl_text_matches (unit->object, "[=()|]");
}

static void
group_free (Group *self)
{
  g_free (self->key);
  g_ptr_array_unref (self->units);
  g_free (self);
}

static int
compare_groups (gconstpointer left, gconstpointer right)
{
  return strcmp ((*(Group *const *) left)->key, (*(Group *const *) right)->key);
}

static int
compare_units (gconstpointer left, gconstpointer right)
{
  return strcmp ((*(HlBuildUnit *const *) left)->source, (*(HlBuildUnit *const *) right)->source);
}

/* Returns an array of Group, sorted as its units are. A unit whose key is NULL is left out. */
static GPtrArray *
group_by (const Writer *self, const GPtrArray *units, KeyFunc dup_key)
{
  GPtrArray *groups = g_ptr_array_new_with_free_func ((GDestroyNotify) group_free);
  g_autoptr (GHashTable) by_key = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < units->len; i++)
    {
      g_autofree char *key = dup_key (self, units->pdata[i]);
      Group *group = key ? g_hash_table_lookup (by_key, key) : NULL;

      if (key && !group)
        {
          group = g_new (Group, 1);
          *group = (Group){ .key = g_steal_pointer (&key), .units = g_ptr_array_new () };
          g_hash_table_insert (by_key, group->key, group);
          g_ptr_array_add (groups, group);
        }
      if (group)
        g_ptr_array_add (group->units, units->pdata[i]);
    }
  for (guint i = 0; i < groups->len; i++)
    g_ptr_array_sort (((Group *) groups->pdata[i])->units, compare_units);
  g_ptr_array_sort (groups, compare_groups);
  return groups;
}

static char *
dup_folder (const Writer *self, const HlBuildUnit *unit)
{
  return g_strdup (unit->folder);
}

static char *
dup_own_options (const Writer *self, const HlBuildUnit *unit)
{
  return g_strdup (g_hash_table_lookup (self->request->options, unit->source));
}

static char *
dup_options (const Writer *self, const HlBuildUnit *unit)
{
  char *own = dup_own_options (self, unit);

  return own ? own : g_strdup (self->request->usual);
}

static char *
dup_cmake_target (const Writer *self, const HlBuildUnit *unit)
{
  return hl_text_find (unit->object, CMAKE_TARGET);
}

static char *
dup_meson_target (const Writer *self, const HlBuildUnit *unit)
{
  return hl_text_find (unit->object, MESON_TARGET);
}

static gboolean
has_language (const GPtrArray *units, const Language *language)
{
  for (guint i = 0; i < units->len; i++)
    if (g_strcmp0 (hl_build_find_compiler (((HlBuildUnit *) units->pdata[i])->source),
                   language->compiler)
        == 0)
      return TRUE;
  return FALSE;
}

/* A level of optimisation means nothing to the linker, but options such as -flto do. */
static gboolean
concerns_linker (const char *options)
{
  return !hl_text_matches (options, "\\A(\\s*-O[0-3sgz]?)*\\s*\\z");
}

static GStrv
split_options (const char *options)
{
  return hl_text_find_all (options, "(\\S+)");
}

/* Puts a backslash before each of the `special` characters. */
static void
append_escaped (GString *text, const char *raw, const char *special)
{
  for (; *raw; raw++)
    {
      if (strchr (special, *raw))
        g_string_append_c (text, '\\');
      g_string_append_c (text, *raw);
    }
}

static void
begin_part (const Writer *self)
{
  g_string_append (self->text, self->text->len > 0 ? "\n# " : "# ");
}

/* `folder` may be NULL. */
static void
begin_file (const Writer *self, const char *folder, const char *name)
{
  g_autofree char *path = folder ? g_build_filename (folder, name, NULL) : g_strdup (name);

  begin_part (self);
  /* Translators: a comment in a snippet for a build system, with the name of a file */
  g_string_append_printf (self->text, _ ("At the end of %s:"),
                          hl_path_get_relative (path, self->request->project));
  g_string_append_c (self->text, '\n');
}

/* Returns the path of a source from the top folder of CMake or Meson, which may lie deep in the
 * project. A source outside the project keeps its absolute path. */
static char *
dup_path_from_top (const Writer *self, const char *source)
{
  g_autofree char *folder = g_strdup (self->sources);
  g_autoptr (GString) ups = g_string_new (NULL);

  while (folder && !hl_path_is_within (source, folder))
    {
      g_autofree char *inner = g_steal_pointer (&folder);

      if (!hl_path_is_within (inner, self->request->project) || g_str_equal (inner, "/")
          || g_str_equal (inner, self->request->project))
        break;
      folder = g_path_get_dirname (inner);
      g_string_append (ups, "../");
    }
  return folder ? g_strconcat (ups->str, hl_path_get_relative (source, folder), NULL)
                : g_strdup (source);
}

/* Make and automake */

static void
append_for_make (GString *text, const char *raw, const char *special)
{
  g_autoptr (GString) escaped = g_string_new (NULL);

  append_escaped (escaped, raw, special);
  g_string_replace (escaped, "$", "$$", 0);
  g_string_append (text, escaped->str);
}

static void
append_make_assignment (GString *text, const char *options)
{
  g_auto (GStrv) words = split_options (options);
  g_autofree char *quoted = hl_words_join ((const char *const *) words);

  g_string_append (text, "FILE_OPTIONS = ");
  append_for_make (text, quoted, "#");
  g_string_append_c (text, '\n');
}

/* libtool makes x.o and .libs/x.o for the target x.lo. */
static void
append_make_targets (GString *text, const GPtrArray *units, gboolean is_automake)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < units->len; i++)
    {
      g_autoptr (GString) name = g_string_new (((HlBuildUnit *) units->pdata[i])->object);

      g_string_replace (name, ".libs/", "", 1);
      if (!g_hash_table_add (seen, g_strdup (name->str)))
        continue;
      g_string_append (text, i > 0 ? " " : "");
      append_for_make (text, name->str, " #%:");
      if (!is_automake || !g_str_has_suffix (name->str, ".o"))
        continue;
      g_string_append_c (text, ' ');
      append_for_make (text, g_string_insert_c (name, (gssize) name->len - 1, 'l')->str, " #%:");
    }
}

/* The flags are added to for each target, as Make then expands them late however they were set.
 * "private" keeps a target's options from what it depends on. */
static void
write_make_rules (const Writer *self, const GPtrArray *units, gboolean is_automake)
{
  static const char addition[] = "%%: private override %s += $(FILE_OPTIONS)\n";
  g_autoptr (GPtrArray) sets = group_by (self, units, dup_own_options);

  append_make_assignment (self->text, self->request->usual);
  for (guint i = 0; i < sets->len; i++)
    {
      const Group *set = sets->pdata[i];

      append_make_targets (self->text, set->units, is_automake);
      g_string_append (self->text, ": private ");
      append_make_assignment (self->text, set->key);
    }
  for (guint i = 0; i < G_N_ELEMENTS (languages); i++)
    if (has_language (units, &languages[i]))
      g_string_append_printf (self->text, addition,
                              is_automake ? languages[i].automake_variable
                                          : languages[i].make_variable);
  if (!is_automake && concerns_linker (self->request->usual))
    g_string_append_printf (self->text, addition, "LDFLAGS");
}

/* The proof's options came last in each command, however that was written. The snippet's come only
 * where the variable does, so this names the commands in which they would be missing or overruled.
 * Only Make could tell for sure; a makefile that may use the variable by way of another passes. */
static void
write_make_warning (const Writer *self, const char *makefile, const Language *language)
{
  const char *variable = language->make_variable;
  g_autofree char *pattern =
      g_strdup_printf ("^\\t[@ \\t]*((?:%s)[ \\t](?:.*[ \\t])?-c\\b.*)$", language->make_command);
  g_autofree char *use = g_strdup_printf ("\\$[({]%s[)}]|^-?include ", variable);
  g_autofree char *overruling = g_strdup_printf ("\\$[({]%s[)}](?!.*%s).* -O", variable, variable);
  g_auto (GStrv) commands = hl_text_find_all (makefile, pattern);
  gboolean is_used = hl_text_matches (makefile, use);
  gboolean has_begun = FALSE;

  for (GStrv command = commands; *command; command++)
    {
      g_autofree char *valid = g_utf8_make_valid (*command, -1);

      if (is_used && !hl_text_matches (valid, overruling))
        continue;
      if (!has_begun)
        {
          g_string_append (self->text, "# ");
          /* Translators: a comment in a snippet for Make, with a name such as CFLAGS */
          g_string_append_printf (self->text, _ ("Also put $(%s) after the other options in:"),
                                  variable);
          g_string_append_c (self->text, '\n');
        }
      has_begun = TRUE;
      /* A backslash at its end would draw the next line into the comment. */
      g_string_append_printf (self->text, "#   %s\n", g_strchomp (g_strdelimit (valid, "\\", ' ')));
    }
}

static char *
find_makefile (const char *folder)
{
  return hl_project_file_find (folder,
                               (const char *[]){ "GNUmakefile", "makefile", "Makefile", NULL });
}

/* Returns the folder of the Makefile.am from which a folder's Makefile was made, or NULL. */
static char *
find_automake_sources (const char *folder)
{
  g_autofree char *makefile = hl_project_file_read (folder, "Makefile");
  g_autofree char *sources = hl_text_find (makefile, "^abs_srcdir = (/.*)$");
  const char *likely = sources ? sources : folder;

  return hl_folder_holds (likely, "Makefile.am") ? g_canonicalize_filename (likely, NULL) : NULL;
}

/* automake would take a line about an object for its rule, and leave out its own. It does not read
 * a file that is included with a dash. */
static void
write_make (const Writer *self)
{
  g_autoptr (GPtrArray) folders = group_by (self, self->request->units, dup_folder);

  for (guint i = 0; i < folders->len; i++)
    {
      const Group *folder = folders->pdata[i];
      g_autofree char *sources = find_automake_sources (folder->key);
      g_autofree char *makefile = find_makefile (folder->key);
      g_autofree char *rules = makefile && !sources ? hl_project_file_read (makefile, NULL) : NULL;

      if (sources)
        {
          begin_file (self, sources, "Makefile.am");
          g_string_append (self->text, "-include $(srcdir)/" AUTOMAKE_FILE "\n");
          begin_file (self, sources, AUTOMAKE_FILE);
        }
      else
        begin_file (self, NULL, makefile ? makefile : "Makefile");
      for (guint language = 0; rules && language < G_N_ELEMENTS (languages); language++)
        if (has_language (folder->units, &languages[language]))
          write_make_warning (self, rules, &languages[language]);
      write_make_rules (self, folder->units, sources != NULL);
    }
}

/* CMake */

static void
append_cmake_text (GString *text, const char *start, const char *raw)
{
  g_string_append_printf (text, "\"%s", start);
  append_escaped (text, raw, "\\\"$;");
  g_string_append_c (text, '"');
}

static void
write_cmake_options (const Writer *self, const char *command, const char *target)
{
  g_auto (GStrv) words = split_options (self->request->usual);
  g_autofree char *quoted = hl_words_join ((const char *const *) words);

  /* Without "SHELL:", CMake would drop an option that the target has already, earlier on. */
  g_string_append_printf (self->text, "%s(%s PRIVATE ", command, target);
  append_cmake_text (self->text, "SHELL:", quoted);
  g_string_append (self->text, ")\n");
}

/* A file's properties hold for all targets of a directory, so `listed` has each such pair. */
static void
write_cmake_files (const Writer *self, const char *target, const Group *set, GHashTable *listed)
{
  g_auto (GStrv) words = split_options (set->key);
  g_autoptr (GString) files = g_string_new (NULL);

  for (guint i = 0; i < set->units->len; i++)
    {
      const HlBuildUnit *unit = set->units->pdata[i];
      g_autofree char *object = g_canonicalize_filename (unit->object, unit->folder);
      g_autofree char *directory = hl_text_find (object, "\\A(.*/)CMakeFiles/");
      g_autofree char *name = dup_path_from_top (self, unit->source);

      if (g_hash_table_add (listed, g_strjoin ("\n", name, directory, NULL)))
        append_cmake_text (g_string_append (files, "\n  "),
                           g_path_is_absolute (name) ? "" : "${CMAKE_CURRENT_SOURCE_DIR}/", name);
    }
  if (files->len == 0)
    return;
  g_string_append_printf (
      self->text, "set_property(SOURCE%s\n  TARGET_DIRECTORY %s APPEND PROPERTY COMPILE_OPTIONS",
      files->str, target);
  for (GStrv word = words; *word; word++)
    append_cmake_text (g_string_append_c (self->text, ' '), "", *word);
  g_string_append (self->text, ")\n");
}

/* A file cannot shed its target's options. So a target with a mixture has none, and lists them for
 * each of its files. */
static void
write_cmake (const Writer *self)
{
  g_autoptr (GPtrArray) targets = group_by (self, self->request->units, dup_cmake_target);
  g_autoptr (GHashTable) listed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  begin_file (self, self->sources, "CMakeLists.txt");
  for (guint i = 0; i < targets->len; i++)
    {
      const Group *target = targets->pdata[i];
      g_autoptr (GPtrArray) own = group_by (self, target->units, dup_own_options);
      g_autoptr (GPtrArray) sets = group_by (self, target->units, dup_options);

      if (own->len == 0)
        write_cmake_options (self, "target_compile_options", target->key);
      for (guint set = 0; own->len > 0 && set < sets->len; set++)
        write_cmake_files (self, target->key, sets->pdata[set], listed);
      if (concerns_linker (self->request->usual))
        write_cmake_options (self, "target_link_options", target->key);
    }
}

/* Meson */

static void
append_meson_text (GString *text, const char *raw)
{
  append_escaped (g_string_append_c (text, '\''), raw, "\\'");
  g_string_append_c (text, '\'');
}

static void
append_meson_argument (GString *text, const char *name, const char *options)
{
  g_auto (GStrv) words = split_options (options);

  g_string_append_printf (text, "  %s: [", name);
  for (GStrv word = words; *word; word++)
    append_meson_text (g_string_append (text, word == words ? "" : ", "), *word);
  g_string_append (text, "],\n");
}

static void
append_meson_options (GString *text, const GPtrArray *units, const char *options)
{
  for (guint i = 0; i < G_N_ELEMENTS (languages); i++)
    if (has_language (units, &languages[i]))
      append_meson_argument (text, languages[i].meson_argument, options);
}

static void
write_meson_library (const Writer *self, const char *name, const char *target, const Group *set)
{
  g_string_append_printf (self->text, "%s = static_library('%s',\n", name, name);
  for (guint i = 0; i < set->units->len; i++)
    {
      const HlBuildUnit *unit = set->units->pdata[i];
      g_autofree char *path = dup_path_from_top (self, unit->source);

      g_string_append (self->text,
                       g_path_is_absolute (path) ? "  " : "  meson.project_source_root() / ");
      append_meson_text (self->text, path);
      g_string_append (self->text, ",\n");
    }
  append_meson_options (self->text, set->units, set->key);
  /* A library gets -fPIC unasked, which the proven executable lacked, and which hinders inlining.
   */
  if (!hl_text_matches (target, MESON_LIBRARY))
    g_string_append (self->text, "  pic: false,\n");
  g_string_append (self->text, ")\n");
}

/* Meson has options only for whole targets, so each set needs a library of its own. */
static void
write_meson (const Writer *self)
{
  g_autoptr (GPtrArray) targets = group_by (self, self->request->units, dup_meson_target);
  guint n_libraries = 0;

  for (guint i = 0; i < targets->len; i++)
    {
      const Group *target = targets->pdata[i];
      g_autoptr (GPtrArray) sets = group_by (self, target->units, dup_own_options);
      g_autoptr (GString) names = g_string_new (NULL);

      if (sets->len > 0)
        {
          begin_part (self);
          /* Translators: a comment in a snippet for Meson. Each further line starts with "# ". */
          g_string_append_printf (self->text,
                                  _ ("Before the target that makes %s. Take these files out of its "
                                     "sources,\n# and copy its include_directories, dependencies "
                                     "and arguments here:"),
                                  target->key);
          g_string_append_c (self->text, '\n');
        }
      for (guint set = 0; set < sets->len; set++)
        {
          g_autofree char *name = g_strdup_printf ("file_options_%u", ++n_libraries);

          write_meson_library (self, name, target->key, sets->pdata[set]);
          g_string_append_printf (names, "%s%s", set > 0 ? ", " : "", name);
        }
      begin_part (self);
      /* Translators: a comment in a snippet for Meson, with the name of a program or library */
      g_string_append_printf (
          self->text,
          _ ("Add to the target that makes %s, at the end of any such lists that it has:"),
          target->key);
      g_string_append_c (self->text, '\n');
      append_meson_options (self->text, target->units, self->request->usual);
      if (concerns_linker (self->request->usual))
        append_meson_argument (self->text, "link_args", self->request->usual);
      if (sets->len > 0)
        g_string_append_printf (self->text, "  link_whole: [%s],\n", names->str);
    }
}

/* Any other build */

static void
write_list (const Writer *self)
{
  g_autoptr (GPtrArray) sets = group_by (self, self->request->units, dup_own_options);
  g_autofree char *usual = g_strstrip (g_strdup (self->request->usual));

  begin_part (self);
  g_string_append_printf (self->text, "%s\n", _ ("Add these after each command’s own options:"));
  for (guint i = 0; i < sets->len; i++)
    {
      Group *set = sets->pdata[i];

      for (guint unit = 0; unit < set->units->len; unit++)
        g_string_append_printf (
            self->text, "%s: %s\n",
            hl_path_get_relative (((HlBuildUnit *) set->units->pdata[unit])->source,
                                  self->request->project),
            g_strstrip (set->key));
    }
  g_string_append_printf (self->text, _ ("All other files: %s"), usual);
  g_string_append_c (self->text, '\n');
}

/* Returns the sources for which a folder, or one above it, was configured. A build by hotline-build
 * is logged as if it had run among the sources. */
static char *
find_sources (const char *start, const char *top_file)
{
  g_autofree char *folder = g_strdup (start);
  g_autofree char *outermost = NULL;

  while (!hl_folder_is_shared (folder) && !g_str_equal (folder, "/"))
    {
      g_autofree char *inner = g_steal_pointer (&folder);
      char *configured = hl_folder_find_sources (inner);

      if (configured)
        return configured;
      folder = g_path_get_dirname (inner);
      if (hl_folder_holds (inner, top_file))
        {
          g_free (outermost);
          outermost = g_steal_pointer (&inner);
        }
    }
  return g_steal_pointer (&outermost);
}

char *
hl_snippet_write (const HlSnippetRequest *request, char **system)
{
  Writer writer = { .request = request, .text = g_string_new (NULL) };
  const HlBuildUnit *first = request->units->pdata[0];
  g_autofree char *automake_sources = find_automake_sources (first->folder);

  if (hl_text_matches (first->object, CMAKE_TARGET))
    {
      *system = g_strdup ("cmake");
      writer.sources = find_sources (first->folder, "CMakeLists.txt");
      write_cmake (&writer);
    }
  else if (hl_text_matches (first->object, MESON_TARGET))
    {
      *system = g_strdup ("meson");
      writer.sources = find_sources (first->folder, "meson.build");
      write_meson (&writer);
    }
  else if (automake_sources || hl_build_has_makefile (first->folder))
    {
      *system = g_strdup (automake_sources ? "automake" : "make");
      write_make (&writer);
    }
  else
    {
      *system = g_strdup ("other");
      write_list (&writer);
    }
  g_free (writer.sources);
  return g_string_free (writer.text, FALSE);
}
