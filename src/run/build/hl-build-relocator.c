/* Rewrites paths with regular expressions that are made from the folders which the survey took. */

#include "run/build/hl-build-relocator.h"

#include "base/hl-path.h"
#include "run/build/hl-build-compilers.h"
#include "run/build/hl-build-pickle.h"

#define MAX_RELOCATED_BYTES (16 << 20)
/* What comes before an absolute path in a rule, as in ` -I"/path"`, but not in `$(TOP)/path`. */
#define PATH_START "(?:^|[\\s=:,;(<>|@\\[])[\"'\\\\]*(?:-[A-Za-z]+)?[\"'\\\\]*\\K"

struct _HlBuildRelocator
{
  const HlBuildSurvey *survey;
  char *folder;  /* of the copy */
  char *origin;  /* the folder that the copy stands for */
  GRegex *roots; /* matches the origin, where it starts a root */
  GRegex *homes; /* matches "~" and "$HOME" likewise */
  GRegex *compilers;
};

/* Adds an alternative for the rest of a path that lies in `top`. Rules put "\" or "$" before a
 * space and the like. */
static void
add_alternative (GString *pattern, const char *path, const char *top)
{
  if (!hl_path_is_within (path, top))
    return;
  g_string_append_c (pattern, '|');
  for (const char *c = path + strlen (top); *c; c++)
    g_string_append_printf (pattern, "%s\\x%02x",
                            g_ascii_isalnum (*c) || *c == '/' ? "" : "[\\\\$]?", (guchar) *c);
}

/* Matches `start` where the rest of a root follows it. A virtual environment may hold the build
 * tool itself, and is used where it is, as if it lay outside the project. */
static GRegex *
compile_roots (const HlBuildRelocator *self, const char *start, const char *top)
{
  g_autoptr (GString) pattern = g_string_new (start);

  g_string_append (pattern, "(?=(?:(*FAIL)");
  for (guint i = 0; i < self->survey->roots->len; i++)
    add_alternative (pattern, self->survey->roots->pdata[i], top);
  g_string_append (pattern, ")(?![\\w.+-]))(?!(?:(*FAIL)");
  for (guint i = 0; i < self->survey->entries->len; i++)
    {
      const HlBuildEntry *entry = &g_array_index (self->survey->entries, HlBuildEntry, i);

      if (entry->is_skipped && hl_folder_is_environment (entry->path))
        add_alternative (pattern, entry->path, top);
    }
  g_string_append (pattern, ")/)");
  return g_regex_new (pattern->str, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
}

HlBuildRelocator *
hl_build_relocator_new (const HlBuildSurvey *survey, const HlBuildScope *scope)
{
  g_return_val_if_fail (survey != NULL && scope != NULL, NULL);

  HlBuildRelocator *self = g_new (HlBuildRelocator, 1);
  g_autofree char *origin = g_regex_escape_string (scope->within, -1);
  g_autofree char *origin_start = g_strconcat (PATH_START, origin, NULL);

  *self = (HlBuildRelocator){
    .survey = survey,
    .folder = g_strdup (scope->copy),
    .origin = g_strdup (scope->within),
    .compilers = g_regex_new (PATH_START "/(?:[\\w.+-]+/)+" HL_TOOL_PATTERN "(?![\\w./+-])",
                              G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL),
  };
  self->roots = compile_roots (self, origin_start, self->origin);
  self->homes = compile_roots (self, HL_HOME_PATTERN, g_get_home_dir ());
  if (!self->roots || !self->homes)
    g_clear_pointer (&self, hl_build_relocator_free);
  return self;
}

void
hl_build_relocator_free (HlBuildRelocator *self)
{
  g_clear_pointer (&self->roots, g_regex_unref);
  g_clear_pointer (&self->homes, g_regex_unref);
  g_regex_unref (self->compilers);
  g_free (self->origin);
  g_free (self->folder);
  g_free (self);
}

static gboolean
replace_compiler (const GMatchInfo *match, GString *text, gpointer data)
{
  const HlBuildRelocator *self = data;
  g_autofree char *path = g_match_info_fetch (match, 0);
  /* The path of a compiler in the project has already been changed, so this is undone first. */
  g_autofree char *compiler = hl_path_is_within (path, self->folder)
                                  ? g_strconcat (self->origin, path + strlen (self->folder), NULL)
                                  : g_strdup (path);
  g_autofree char *stand_in = hl_build_make_stand_in (compiler);

  g_string_append (text, stand_in ? stand_in : path);
  return FALSE;
}

char *
hl_build_relocator_change_text (const HlBuildRelocator *self, const char *text)
{
  g_return_val_if_fail (self != NULL && text != NULL, NULL);

  g_autofree char *spelled =
      g_regex_replace_literal (self->homes, text, -1, 0, g_get_home_dir (), 0, NULL);
  g_autofree char *moved =
      spelled ? g_regex_replace_literal (self->roots, spelled, -1, 0, self->folder, 0, NULL) : NULL;
  char *flagged = moved ? g_regex_replace_eval (self->compilers, moved, -1, 0, 0, replace_compiler,
                                                (gpointer) self, NULL)
                        : NULL;

  return flagged ? flagged : g_strdup (text);
}

/* A quick test, which spares most of a project's data the regular expressions. */
static gboolean
may_hold_paths (const HlBuildRelocator *self, const char *text)
{
  for (guint i = 0; i < self->survey->roots->len; i++)
    {
      const char *root = self->survey->roots->pdata[i];
      g_autofree char *plain =
          g_strndup (root, strspn (root, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/"));

      if (strstr (text, plain))
        return TRUE;
    }
  return strstr (text, "bin/") || strstr (text, "HOME") || strstr (text, "~/");
}

static char *
relocate_string (gconstpointer self, const char *text)
{
  return hl_build_relocator_change_text (self, text);
}

GString *
hl_build_relocator_change_file (const HlBuildRelocator *self, const HlBuildEntry *entry)
{
  g_return_val_if_fail (self != NULL && entry != NULL, NULL);

  g_autofree char *text = NULL;
  g_autofree char *relocated = NULL;
  gsize length;

  if (entry->kind == HL_BUILD_FILE_SOURCE
      || (entry->kind != HL_BUILD_FILE_RULES && entry->info.st_size > MAX_RELOCATED_BYTES)
      || !g_file_get_contents (entry->path, &text, &length, NULL))
    return NULL;
  if (g_pattern_match_simple ("*/meson-private/*.dat", entry->path))
    return hl_pickle_change_strings (text, length, relocate_string, self);
  if (strlen (text) != length
      || (entry->kind == HL_BUILD_FILE_OTHER && !may_hold_paths (self, text)))
    return NULL;
  relocated = hl_build_relocator_change_text (self, text);
  return g_string_new (relocated);
}
