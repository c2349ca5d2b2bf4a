/* A version is built in the user's own build folder, whose objects are of yet another version. Most
 * build systems sort that out by themselves; this makes up for those that do not. */

#include "run/prove/hl-proof-build.h"

#include <fnmatch.h>

#include "base/hl-error.h"
#include "run/build/hl-build-files.h"
#include "run/project/hl-subject.h"
#include "run/version/hl-revision.h"

static HlBuildFileKind
classify (const char *path)
{
  return hl_build_file_classify_name (strrchr (path, '/') + 1);
}

static gboolean
is_compiled_source (const char *path)
{
  return classify (path) == HL_BUILD_FILE_SOURCE
         || fnmatch ("*.@(rs|go|pyx)", path, FNM_EXTMATCH) == 0;
}

static gboolean
is_shared_by_sources (const char *path)
{
  return classify (path) == HL_BUILD_FILE_RULES
         || fnmatch ("*.@(h|hh|hpp|hxx|tcc|ipp|inl|inc|def)", path, FNM_EXTMATCH | FNM_CASEFOLD)
                == 0;
}

static gboolean
is_built_by_own_makefile (const HlCandidate *candidate)
{
  const char *folder = candidate->setup->folder;

  return g_regex_match_simple ("\\bg?make\\b", candidate->config->build, G_REGEX_RAW, 0)
         && !hl_folder_holds (folder, "CMakeCache.txt") && !hl_folder_holds (folder, "Makefile.in");
}

gboolean
hl_proof_freshen_sources (HlCandidate *candidate,
                          GStrv changed,
                          GCancellable *cancellable,
                          GError **error)
{
  g_autoptr (HlVersion) present = NULL;

  while (*changed && !is_shared_by_sources (*changed))
    changed++;
  if (!*changed || !is_built_by_own_makefile (candidate))
    return TRUE;
  present = hl_version_take ((const char *const *) candidate->testbed->roots,
                             &(HlVersionOptions){ .cancellable = cancellable }, error);
  for (guint i = 0; present && i < present->files->len; i++)
    {
      const HlVersionFile *file = &g_array_index (present->files, HlVersionFile, i);

      if (!(file->traits & (HL_VERSION_FILE_PRODUCT | HL_VERSION_FILE_INSTALLED))
          && is_compiled_source (file->path)
          && !hl_checkout_touch (candidate->checkout, file->path, error))
        return FALSE;
    }
  return present != NULL;
}

/* Returns whether there were any. The program's own source is in no revision, and must stay. */
static gboolean
hide_untracked_sources (const HlProofLayout *layout, HlSide side, HlCandidate *candidate)
{
  const char *arguments[] = { "-c",       "core.quotePath=false", "ls-files",
                              "--others", "--exclude-standard",   NULL };
  g_autofree char *list = hl_git_ask (layout->repository, arguments, NULL, NULL);
  g_auto (GStrv) names = g_strsplit (list ? list : "", "\n", -1);
  g_auto (HlSubject) subject = hl_subject_find (layout->configs[side]);
  gboolean has_any = FALSE;

  for (GStrv name = names; *name; name++)
    {
      g_autofree char *path = g_build_filename (layout->repository, *name, NULL);

      if (is_compiled_source (path) && !g_str_equal (path, subject.path))
        has_any |= hl_checkout_remove (candidate->checkout, path, NULL);
    }
  return has_any;
}

gboolean
hl_proof_build (const HlProofLayout *layout,
                HlSide side,
                HlCandidate *candidate,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (hl_candidate_build (candidate, cancellable, &failure))
    return TRUE;
  if (layout->commits[side] && failure->domain == HL_ERROR
      && hide_untracked_sources (layout, side, candidate)
      && hl_candidate_build (candidate, cancellable, NULL))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
has_compiled (const HlProofLayout *layout, HlCandidate *const candidates[2])
{
  const HlRunVersion *new = layout->versions[HL_AFTER];
  const HlStoredRun *old = layout->sides[HL_BEFORE].run;

  if (old
      && hl_version_has_new_product (new ? new->version : layout->present,
                                     layout->versions[HL_BEFORE]->saved_ns + HL_FILE_CLOCK_LAG_NS))
    return TRUE;
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    if (hl_launch_is_private (candidates[side]->config) || candidates[side]->has_built)
      return TRUE;
  return FALSE;
}

char *
hl_proof_find_unbuilt (const HlProofLayout *layout, HlCandidate *const candidates[2])
{
  g_auto (GStrv) changed = hl_proof_layout_list_changes (layout);
  GStrv path = changed;

  while (*path && !is_compiled_source (*path))
    path++;
  return *path && !has_compiled (layout, candidates) ? g_strdup (*path) : NULL;
}

gboolean
hl_proof_lacks_build (const HlProofLayout *layout, HlCandidate *const candidates[2])
{
  const HlRunConfig *config = layout->configs[HL_AFTER];
  g_auto (HlSubject) subject = hl_subject_find (config);
  g_autofree char *unbuilt = NULL;

  if (*config->build || subject.is_shared
      || !(hl_program_inspect (subject.path) & HL_PROGRAM_NATIVE)
      || !g_str_equal (config->program, layout->configs[HL_BEFORE]->program))
    return FALSE;
  unbuilt = hl_proof_find_unbuilt (layout, candidates);
  return unbuilt != NULL;
}
