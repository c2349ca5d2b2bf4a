/* No build system says what it will read, so this goes by the words in its rules. A folder of the
 * project is taken whole. What is costly or doubtful (a large file, a hidden folder, the project's
 * neighbours) is put off, and taken only once some rule names it.
 */

#include "run/build/hl-build-survey.h"

#include <glib/gi18n.h>

#include "base/hl-error.h"
#include "base/hl-path.h"
#include "base/hl-sandbox.h"

#define MAX_ENTRIES 200000
#define CROWDED_ENTRIES 1000
#define MAX_DATA_ENTRIES 20000
#define SMALL_FILE_BYTES (64 << 10)
#define LARGE_FILE_BYTES (8 << 20)
#define HUGE_FILE_BYTES (256 << 20)
/* Once this much data is taken, every file that is not small counts as large. */
#define DATA_BUDGET_BYTES (128 << 20)
#define WORD_SEPARATORS " \t\r\n\"'`=:;,(){}<>|&\\"
/* The paths that can hold spaces: a word in quotes, and the value of a variable. */
#define PHRASE_PATTERN "(?<=[\"'])[^\"'\\n]* [^\"'\\n]*(?=[\"'])|(?<==)/.* .*"
#define INCLUDE_PATTERN "(?:include|INCLUDE)\\s*[\"'<]\\K[^\"'>\\n]+"

typedef struct
{
  HlBuildEntry entry;
  gboolean is_neighbour; /* it lies beside the project, and not in it */
} Candidate;

typedef struct
{
  HlBuildSurvey *survey;
  const HlBuildScope *scope;
  char *home;
  char *cache;
  GHashTable *seen;           /* paths that are entries or candidates */
  GHashTable *opened;         /* folders whose contents were listed */
  GHashTable *absolute_paths; /* absolute paths from rules */
  GHashTable *names;          /* the parts of the relative paths in rules */
  GHashTable *reached;        /* paths that rules lead to */
  GHashTable
      *wildcard_folders; /* folders above that rules lead to, without saying what they want there */
  GHashTable *first_parts; /* the first parts of paths after a variable, or in an include */
  GArray *candidates;
  GPtrArray *links;   /* the paths of entries that are links, and are yet unfollowed */
  GPtrArray *scripts; /* the paths of entries that are yet unread */
  GRegex *homes;
  GRegex *phrases;
  GRegex *includes;
  gint64 data_bytes;
} Search;

static gboolean
is_build_folder (const char *folder)
{
  return hl_folder_holds (folder, "CMakeCache.txt") || hl_folder_holds (folder, "build.ninja");
}

static gboolean
is_project (const char *folder)
{
  return hl_build_has_makefile (folder) || hl_folder_holds (folder, "CMakeLists.txt")
         || hl_folder_holds (folder, "meson.build") || hl_folder_holds (folder, "configure")
         || is_build_folder (folder);
}

gboolean
hl_path_is_of_system (const char *path)
{
  g_return_val_if_fail (path != NULL, FALSE);

  static const char *const system[] = { "/bin",       "/dev",         "/etc",    "/lib",
                                        "/proc",      "/sbin",        "/sys",    "/usr/bin",
                                        "/usr/share", "/usr/include", "/usr/lib" };

  for (guint i = 0; i < G_N_ELEMENTS (system); i++)
    if (hl_path_is_within (path, system[i]))
      return TRUE;
  return FALSE;
}

static gboolean
is_off_limits (const Search *self, const char *path)
{
  return hl_path_is_of_system (path) || !hl_path_is_within (path, self->scope->within)
         || hl_path_is_within (path, self->cache) || hl_path_is_within (path, self->scope->copy);
}

/* The home folder, and those at the top, hold far more than a project. */
static gboolean
is_too_wide (const Search *self, const char *folder)
{
  return hl_path_is_within (self->home, folder) || g_str_equal (folder, "/tmp");
}

/* Whether a folder has more than `least` files, and nothing to build among them. */
static gboolean
is_data_folder (const char *folder, guint least)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint n = 0;

  for (const char *name; dir && (name = g_dir_read_name (dir)); n++)
    if (hl_build_file_classify_name (name) != HL_BUILD_FILE_OTHER)
      return FALSE;
  return n > least;
}

static gboolean
is_too_large (const HlBuildEntry *entry)
{
  if (S_ISDIR (entry->info.st_mode))
    return hl_folder_is_environment (entry->path) || g_str_has_suffix (entry->path, "/node_modules")
           || g_str_has_suffix (entry->path, "/.git/objects")
           || is_data_folder (entry->path, MAX_DATA_ENTRIES);
  return (entry->kind == HL_BUILD_FILE_OTHER || entry->kind == HL_BUILD_FILE_SECRET)
         && entry->info.st_size > HUGE_FILE_BYTES;
}

/* Whether an entry of the project is too costly to take unless a rule names it. */
static gboolean
needs_naming (const Search *self, const HlBuildEntry *entry)
{
  const char *name = strrchr (entry->path, '/') + 1;

  if (S_ISDIR (entry->info.st_mode))
    return (*name == '.' && !g_str_equal (name, ".git")) || is_build_folder (entry->path)
           || is_data_folder (entry->path, CROWDED_ENTRIES);
  return entry->kind == HL_BUILD_FILE_OTHER
         && entry->info.st_size
                > (self->data_bytes > DATA_BUDGET_BYTES ? SMALL_FILE_BYTES : LARGE_FILE_BYTES);
}

/* Builds ask git for their version. That needs none of its settings, which may hold a password. */
static gboolean
is_private_to_git (const char *folder, const char *name)
{
  static const char *const needed[] = { "HEAD",    "index", "objects", "packed-refs",
                                        "shallow", "refs",  NULL };

  return g_str_has_suffix (folder, "/.git") && !g_strv_contains (needed, name);
}

static void
consider (Search *self, const char *path, gboolean is_neighbour)
{
  HlBuildEntry entry = { 0 };

  if (is_off_limits (self, path) || lstat (path, &entry.info) != 0
      || !g_hash_table_add (self->seen, g_strdup (path)))
    return;
  if (S_ISREG (entry.info.st_mode))
    {
      /* A ".git" file, as in a work tree, would lead git to the user's own index. */
      if (g_str_has_suffix (path, "/.git"))
        return;
      entry.kind = hl_build_file_classify (path);
    }
  else if (!S_ISDIR (entry.info.st_mode) && !S_ISLNK (entry.info.st_mode))
    return;
  entry.path = g_strdup (path);
  entry.is_skipped = is_too_large (&entry);
  if (is_neighbour ? entry.kind != HL_BUILD_FILE_SOURCE : needs_naming (self, &entry))
    {
      Candidate candidate = { .entry = entry, .is_neighbour = is_neighbour };

      g_array_append_val (self->candidates, candidate);
      return;
    }
  if (entry.kind == HL_BUILD_FILE_OTHER && !entry.is_skipped)
    self->data_bytes += entry.info.st_size;
  g_array_append_val (self->survey->entries, entry);
}

static void
list_folder (Search *self, const char *folder, gboolean has_neighbours)
{
  g_autoptr (GDir) dir =
      g_hash_table_add (self->opened, g_strdup (folder)) ? g_dir_open (folder, 0, NULL) : NULL;

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      if (!is_private_to_git (folder, name))
        consider (self, path, has_neighbours);
    }
}

static void
add_root (Search *self, const char *path)
{
  if (hl_path_is_within (path, self->scope->within) && !hl_build_survey_covers (self->survey, path))
    g_ptr_array_add (self->survey->roots, g_strdup (path));
}

/* `path` may lead through links. */
static void
take_folder (Search *self, const char *path)
{
  g_autofree char *real = hl_sandbox_resolve (path);
  HlBuildEntry entry = { 0 };

  if (is_off_limits (self, real) || stat (real, &entry.info) != 0)
    return;
  add_root (self, real);
  add_root (self, path);
  if (g_hash_table_contains (self->opened, real))
    return;
  g_hash_table_add (self->seen, g_strdup (real));
  entry.path = g_strdup (real);
  g_array_append_val (self->survey->entries, entry);
  list_folder (self, real, is_too_wide (self, real));
}

/* Takes a folder if it is a project, and returns whether it is. */
static gboolean
take_if_project (Search *self, const char *path)
{
  g_autofree char *real = is_project (path) ? hl_sandbox_resolve (path) : NULL;

  if (!real || is_too_wide (self, real))
    return FALSE;
  take_folder (self, path);
  return TRUE;
}

/* Follows a path that starts with "..". `may_lead_back` says that ".." alone may well be the way
 * back from a subfolder. */
static void
follow_upwards (Search *self, const char *folder, const char *path, gboolean may_lead_back)
{
  const char *rest = path;
  g_autofree char *steps = NULL;
  g_autofree char *above = NULL;
  g_autofree char *name = NULL;
  gboolean has_wildcard;

  while (g_str_has_prefix (rest, "../") || g_str_equal (rest, ".."))
    rest += MIN (strlen (rest), 3);
  if (rest == path)
    return;
  steps = g_strndup (path, rest - path);
  above = g_canonicalize_filename (steps, folder);
  name = g_strndup (rest, strcspn (rest, "/"));
  has_wildcard = !*name || strpbrk (name, "$*%");
  if ((!has_wildcard && !hl_folder_holds (above, name)) || take_if_project (self, above)
      || (has_wildcard && may_lead_back))
    return;
  if (has_wildcard)
    g_hash_table_add (self->wildcard_folders, g_strdup (above));
  else
    g_hash_table_add (self->reached, g_build_filename (above, name, NULL));
  list_folder (self, above, TRUE);
}

static void
add_first_part (Search *self, const char *path)
{
  g_hash_table_add (self->first_parts, g_strndup (path, strcspn (path, "/")));
}

static void
read_word (Search *self, const char *folder, const char *word, gboolean may_lead_back)
{
  g_autofree char *path = NULL;
  g_auto (GStrv) parts = NULL;

  /* As in "-I../include". */
  if (word[0] == '-' && g_ascii_isalpha (word[1]))
    word += 2;
  if (*word == '/')
    {
      if (!g_hash_table_add (self->absolute_paths, g_strdup (word)))
        return;
      path = g_canonicalize_filename (word, "/");
      if (take_if_project (self, path) || hl_path_is_within (path, self->home)
          || (strchr (word + 1, '/') && g_file_test (path, G_FILE_TEST_EXISTS)))
        {
          /* It may be a script, or a file that was put off. */
          g_hash_table_add (self->reached, g_steal_pointer (&path));
          return;
        }
      /* The path has followed a variable, as in "$(TOP)/lib" or "$(HERE)/../lib". */
      word++;
      add_first_part (self, word);
    }
  else if (*word == '$' && strchr (word, '/'))
    {
      word = strchr (word, '/') + 1;
      add_first_part (self, word);
    }
  follow_upwards (self, folder, word, may_lead_back);
  parts = g_strsplit (word, "/", -1);
  for (GStrv part = parts; *part; part++)
    g_hash_table_add (self->names, g_strdup (*part));
}

static void
read_matches (Search *self, const char *folder, const char *text, const GRegex *pattern)
{
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (pattern, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *word = g_match_info_fetch (match, 0);

      if (pattern == self->includes)
        add_first_part (self, word);
      read_word (self, folder, word, TRUE);
    }
}

static void
read_text (Search *self, const char *folder, const char *text)
{
  g_autofree char *words = g_regex_replace_literal (self->homes, text, -1, 0, self->home, 0, NULL);
  const char *last = "";
  char *rest = NULL;

  read_matches (self, folder, words, self->phrases);
  for (char *word = strtok_r (words, WORD_SEPARATORS, &rest); word;
       word = strtok_r (NULL, WORD_SEPARATORS, &rest))
    {
      gboolean may_lead_back = g_str_equal (last, "cd") || g_str_has_prefix (last, "--");

      read_word (self, folder, word, may_lead_back && text != self->scope->command);
      /* After "cd ..", the command's paths start there. */
      if (text == self->scope->command)
        add_first_part (self, word);
      last = word;
    }
}

static void
read_file (Search *self, const char *path, HlBuildFileKind kind)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *text = NULL;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return;
  if (kind != HL_BUILD_FILE_SOURCE)
    read_text (self, folder, text);
  else
    read_matches (self, folder, text, self->includes);
}

static void
follow_link (Search *self, char *path)
{
  g_autofree char *target = hl_sandbox_resolve (path);
  const char *program = self->scope->program;

  if (!take_if_project (self, target) && program && hl_path_is_within (program, target)
      && g_file_test (target, G_FILE_TEST_IS_DIR) && !is_too_wide (self, target))
    take_folder (self, target);
  g_ptr_array_add (self->links, path);
}

/* `entry` is a copy, since the array grows meanwhile. */
static void
explore (Search *self, HlBuildEntry entry)
{
  if (entry.is_skipped)
    return;
  if (S_ISDIR (entry.info.st_mode))
    list_folder (self, entry.path, FALSE);
  else if (S_ISLNK (entry.info.st_mode))
    follow_link (self, entry.path);
  else if (entry.kind == HL_BUILD_FILE_RULES || entry.kind == HL_BUILD_FILE_SOURCE)
    read_file (self, entry.path, entry.kind);
  /* A long script, such as "configure", has a word for everything. */
  else if (entry.kind == HL_BUILD_FILE_SCRIPT && entry.info.st_size <= SMALL_FILE_BYTES)
    g_ptr_array_add (self->scripts, entry.path);
}

static gboolean
is_named (const Search *self, const char *path)
{
  return g_hash_table_contains (self->names, strrchr (path, '/') + 1)
         || g_hash_table_contains (self->reached, path);
}

static gboolean
is_wanted (const Search *self, const Candidate *candidate)
{
  const HlBuildEntry *entry = &candidate->entry;
  const char *program = self->scope->program;
  g_autofree char *folder = g_path_get_dirname (entry->path);
  gboolean is_hidden_folder = S_ISDIR (entry->info.st_mode) && strrchr (entry->path, '/')[1] == '.';

  if (candidate->is_neighbour && (is_hidden_folder || is_too_wide (self, entry->path)))
    return FALSE;
  if (!hl_build_survey_covers (self->survey, folder))
    return g_hash_table_contains (self->reached, entry->path)
           || (g_hash_table_contains (self->wildcard_folders, folder)
               && (g_hash_table_contains (self->first_parts, strrchr (entry->path, '/') + 1)
                   || (is_named (self, entry->path) && is_project (entry->path))));
  /* Here a neighbour lies in the folder where the build starts, which is too wide to take whole. */
  return is_named (self, entry->path) || (program && hl_path_is_within (program, entry->path))
         || entry->kind != HL_BUILD_FILE_OTHER;
}

/* Most of a project's scripts are no part of its build. Returns whether any was named. */
static gboolean
read_named_scripts (Search *self)
{
  guint n_before = self->scripts->len;

  for (guint i = n_before; i-- > 0;)
    if (is_named (self, self->scripts->pdata[i]))
      read_file (self, g_ptr_array_remove_index_fast (self->scripts, i), HL_BUILD_FILE_SCRIPT);
  return self->scripts->len < n_before;
}

/* A link in the copy must not lead to the user's files, so what it first_parts to is taken as well.
 * What has no place of its own in the copy takes that of the link. */
static void
take_linked (Search *self, const char *path)
{
  g_autofree char *target = hl_sandbox_resolve (path);
  HlBuildEntry entry = { .path = target };

  if (hl_build_survey_covers (self->survey, target) || hl_path_is_of_system (target)
      || hl_path_is_within (path, target) || hl_path_is_within (self->scope->copy, target)
      || stat (target, &entry.info) != 0 || is_too_wide (self, target))
    return;
  if (S_ISREG (entry.info.st_mode))
    entry.kind = hl_build_file_classify (path);
  else if (!S_ISDIR (entry.info.st_mode))
    return;
  if (is_too_large (&entry))
    self->survey->missing_input = path;
  else if (S_ISDIR (entry.info.st_mode) && !is_off_limits (self, target))
    take_folder (self, target);
  else
    {
      entry.path = g_strdup (path);
      g_array_append_val (self->survey->entries, entry);
    }
}

/* Follows links, and returns whether there was any. One to a folder or a large file is followed
 * only if a rule names it. */
static gboolean
follow_wanted_links (Search *self)
{
  guint n_before = self->links->len;
  struct stat info;

  for (guint i = n_before; i-- > 0;)
    if (is_named (self, self->links->pdata[i])
        || (stat (self->links->pdata[i], &info) == 0 && S_ISREG (info.st_mode)
            && (info.st_size <= SMALL_FILE_BYTES
                || hl_build_file_classify (self->links->pdata[i]) != HL_BUILD_FILE_OTHER)))
      take_linked (self, g_ptr_array_remove_index_fast (self->links, i));
  return self->links->len < n_before;
}

/* Takes the candidates that rules have named by now, and returns whether there was any. */
static gboolean
take_wanted (Search *self)
{
  guint n_before = self->candidates->len;

  for (guint i = n_before; i-- > 0;)
    {
      const Candidate *candidate = &g_array_index (self->candidates, Candidate, i);

      if (!is_wanted (self, candidate))
        continue;
      if (S_ISDIR (candidate->entry.info.st_mode) && !candidate->entry.is_skipped)
        add_root (self, candidate->entry.path);
      g_array_append_val (self->survey->entries, candidate->entry);
      g_array_remove_index_fast (self->candidates, i);
    }
  return self->candidates->len < n_before;
}

static gboolean
search (Search *self, GCancellable *cancellable, GError **error)
{
  GArray *entries = self->survey->entries;
  g_autofree char *folder = hl_sandbox_resolve (self->scope->folder);
  guint n_explored = 0;

  take_folder (self, self->scope->folder);
  read_text (self, folder, self->scope->command);
  while (n_explored < entries->len || read_named_scripts (self) || take_wanted (self)
         || follow_wanted_links (self))
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      if (entries->len > MAX_ENTRIES)
        {
          g_set_error (error, HL_ERROR, HL_ERROR_LIMIT, _ ("%s has too many files to copy"),
                       folder);
          return FALSE;
        }
      if (n_explored < entries->len)
        explore (self, g_array_index (entries, HlBuildEntry, n_explored++));
    }
  for (guint i = 0; i < entries->len; i++)
    {
      const HlBuildEntry *entry = &g_array_index (entries, HlBuildEntry, i);

      if (entry->is_skipped && is_named (self, entry->path) && !strstr (entry->path, "/.git/"))
        self->survey->missing_input = entry->path;
    }
  return TRUE;
}

static void
entry_clear (gpointer entry)
{
  g_free (((HlBuildEntry *) entry)->path);
}

static GHashTable *
set_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

HlBuildSurvey *
hl_build_survey_new (const HlBuildScope *scope, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (scope != NULL, NULL);

  g_autoptr (HlBuildSurvey) survey = g_new0 (HlBuildSurvey, 1);
  g_autofree char *home = hl_sandbox_resolve (g_get_home_dir ());
  g_autofree char *caches = hl_sandbox_resolve (g_get_user_cache_dir ());
  g_autofree char *cache = g_build_filename (caches, "hotline", NULL);
  g_autoptr (GHashTable) seen = set_new ();
  g_autoptr (GHashTable) opened = set_new ();
  g_autoptr (GHashTable) absolute_paths = set_new ();
  g_autoptr (GHashTable) names = set_new ();
  g_autoptr (GHashTable) reached = set_new ();
  g_autoptr (GHashTable) first_parts = set_new ();
  g_autoptr (GHashTable) wildcard_folders = set_new ();
  g_autoptr (GPtrArray) links = g_ptr_array_new ();
  g_autoptr (GPtrArray) scripts = g_ptr_array_new ();
  g_autoptr (GRegex) homes = g_regex_new (HL_HOME_PATTERN "(?=/)", G_REGEX_RAW, 0, NULL);
  g_autoptr (GRegex) phrases = g_regex_new (PHRASE_PATTERN, G_REGEX_RAW, 0, NULL);
  g_autoptr (GRegex) includes = g_regex_new (INCLUDE_PATTERN, G_REGEX_RAW, 0, NULL);
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  Search self = { .survey = survey,
                  .scope = scope,
                  .home = home,
                  .cache = cache,
                  .seen = seen,
                  .opened = opened,
                  .absolute_paths = absolute_paths,
                  .names = names,
                  .reached = reached,
                  .wildcard_folders = wildcard_folders,
                  .first_parts = first_parts,
                  .candidates = candidates,
                  .links = links,
                  .scripts = scripts,
                  .homes = homes,
                  .phrases = phrases,
                  .includes = includes };
  gboolean is_whole;

  survey->entries = g_array_new (FALSE, FALSE, sizeof (HlBuildEntry));
  survey->roots = g_ptr_array_new_with_free_func (g_free);
  g_array_set_clear_func (survey->entries, entry_clear);
  is_whole = search (&self, cancellable, error);
  g_ptr_array_sort (survey->roots, hl_path_compare);
  for (guint i = 0; i < candidates->len; i++)
    {
      HlBuildEntry entry = g_array_index (candidates, Candidate, i).entry;

      entry.is_skipped = TRUE;
      if (hl_build_survey_covers (survey, entry.path))
        g_array_append_val (survey->entries, entry);
      else
        entry_clear (&entry);
    }
  return is_whole ? g_steal_pointer (&survey) : NULL;
}

void
hl_build_survey_free (HlBuildSurvey *self)
{
  g_array_unref (self->entries);
  g_ptr_array_unref (self->roots);
  g_free (self);
}

gboolean
hl_build_survey_covers (const HlBuildSurvey *self, const char *path)
{
  g_return_val_if_fail (self != NULL && path != NULL, FALSE);

  for (guint i = 0; i < self->roots->len; i++)
    if (hl_path_is_within (path, self->roots->pdata[i]))
      return TRUE;
  return FALSE;
}
