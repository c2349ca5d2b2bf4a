/* A checkout starts as the project is now, so each side gets only the files in which it differs
 * from that. Every file in which the sides differ is put into both, and so an edit that the user
 * makes during the proof can only reach both alike. */

#include "run/prove/hl-proof-layout.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "run/build/hl-build-files.h"
#include "run/project/hl-subject.h"
#include "run/prove/hl-proof-build.h"
#include "run/version/hl-revision.h"
#include "run/version/hl-version-roots.h"

void
hl_proof_layout_free (HlProofLayout *self)
{
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      g_clear_pointer (&self->configs[side], hl_run_config_free);
      g_clear_pointer (&self->versions[side], hl_run_version_free);
      g_free (self->commits[side]);
    }
  g_free (self->repository);
  g_strfreev (self->roots);
  g_clear_pointer (&self->present, hl_version_free);
  g_clear_pointer (&self->changes, g_array_unref);
  g_strfreev (self->tracked);
  g_hash_table_unref (self->left_behind);
  g_free (self);
}

static void
make_configs (HlProofLayout *self, const char *input)
{
  static const char *const rules[] = { "check-files", "tolerance", "ignore", "ignore-files" };

  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      const HlProofSide *given = &self->sides[side];

      self->configs[side] = hl_proof_side_dup_config (given);
      if (!*self->configs[side]->input || (input && !given->run))
        hl_run_config_set (self->configs[side], "input", input);
    }
  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    hl_run_config_set (self->configs[HL_BEFORE], rules[i],
                       hl_run_config_get (self->configs[HL_AFTER], rules[i]));
}

static gboolean
load_version (HlProofLayout *self, HlSide side, HlRunResult *result)
{
  const HlStoredRun *run = self->sides[side].run;
  g_autofree char *title = hl_stored_run_dup_title (run);

  self->versions[side] = hl_run_version_load (run->path);
  if (!self->versions[side])
    return hl_run_result_fail (result, _ ("Compare with a later run, or with a git revision."),
                               _ ("The files of “%s” are not kept"), title);
  return TRUE;
}

/* The repository is that of the run's folder, unless the program is built outside its sources. */
static char *
find_repository (const HlRunConfig *config, GStrv roots)
{
  g_autofree char *folder = hl_run_config_dup_folder (config);
  g_autofree char *real = hl_sandbox_resolve (folder);
  char *repository = hl_folder_find_repository (real);

  for (; *roots && !repository; roots++)
    if (hl_folder_holds (*roots, ".git"))
      repository = g_strdup (*roots);
  return repository;
}

static gboolean
resolve_revision (HlProofLayout *self, HlSide side, HlRunResult *result)
{
  g_autofree char *folder = hl_run_config_dup_folder (self->configs[side]);
  g_autoptr (GError) error = NULL;

  if (!self->repository)
    self->repository = find_repository (self->configs[side], self->roots);
  if (!self->repository && hl_folder_is_shared (folder))
    return hl_run_result_fail (result, _ ("Start in the project’s own folder."),
                               _ ("%s is a home folder or a shared one, and no project"), folder);
  if (!self->repository)
    return hl_run_result_fail (result, NULL,
                               /* Translators: a folder, and what was given */
                               _ ("%s is in no git repository, so there is no revision “%s”"),
                               folder, self->sides[side].revision);
  self->commits[side] = hl_revision_resolve (self->repository, self->sides[side].revision, &error);
  return self->commits[side] || hl_run_result_fail (result, NULL, "%s", error->message);
}

static void
add_roots (HlProofLayout *self, HlSide side)
{
  g_auto (GStrv) earlier = g_steal_pointer (&self->roots);
  g_auto (GStrv) own = self->versions[side] ? g_strdupv (self->versions[side]->version->roots)
                                            : hl_version_find_roots (self->configs[side]);

  self->roots = hl_version_join_roots ((const char *const *) earlier, (const char *const *) own);
}

HlProofLayout *
hl_proof_layout_new (const HlProofRequest *request, HlRunResult *result)
{
  g_autoptr (HlProofLayout) self = g_new0 (HlProofLayout, 1);

  self->sides = request->sides;
  self->roots = g_new0 (char *, 1);
  self->left_behind = g_hash_table_new (g_str_hash, g_str_equal);
  make_configs (self, request->input);
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      if (self->sides[side].run && !load_version (self, side, result))
        return NULL;
      add_roots (self, side);
      if (self->sides[side].revision && !resolve_revision (self, side, result))
        return NULL;
    }
  return g_steal_pointer (&self);
}

static gboolean
is_unkept (const HlVersionFile *file)
{
  return file && S_ISREG (file->mode) && !(file->traits & HL_VERSION_FILE_KEPT);
}

/* `file` is NULL if the version lacks it. */
static gboolean
put_as_in_version (HlCheckout *checkout,
                   const HlRunVersion *version,
                   const char *path,
                   const HlVersionFile *file,
                   GError **error)
{
  g_autofree char *source = file ? hl_file_store_dup_path (version->store, file->hash) : NULL;

  if (!file)
    return hl_checkout_remove (checkout, path, error);
  return is_unkept (file) || hl_checkout_put (checkout, file, source, error);
}

static gboolean
fill_from_version (const HlProofLayout *self, HlSide side, HlCheckout *checkout, GError **error)
{
  const HlRunVersion *version = self->versions[side];
  g_autoptr (GArray) changes = hl_version_compare (self->present, version->version);

  for (guint i = 0; i < changes->len; i++)
    {
      const HlVersionChange *change = &g_array_index (changes, HlVersionChange, i);

      if (!put_as_in_version (checkout, version, change->path, change->after, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
fill_from_runs (HlProofLayout *self,
                HlCandidate *const candidates[2],
                GCancellable *cancellable,
                GError **error)
{
  const HlVersion *old = self->versions[HL_BEFORE]->version;
  const HlVersion *new = self->versions[HL_AFTER] ? self->versions[HL_AFTER]->version : NULL;

  self->present = hl_version_take (
      (const char *const *) self->roots,
      &(HlVersionOptions){ .earlier = new ? new : old, .cancellable = cancellable }, error);
  if (!self->present)
    return FALSE;
  self->changes = hl_version_compare (old, new ? new : self->present);
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      HlCheckout *checkout = candidates[side]->checkout;

      if (self->versions[side] && !fill_from_version (self, side, checkout, error))
        return FALSE;
      for (guint i = 0; i < self->changes->len; i++)
        {
          const HlVersionChange *change = &g_array_index (self->changes, HlVersionChange, i);

          if (change->before && change->after && !is_unkept (change->before)
              && !hl_checkout_pin (checkout, change->path, error))
            return FALSE;
        }
    }
  return TRUE;
}

/* The files are dated now, so that a build takes them for new. Returns their paths. */
static GStrv
fill_from_revision (const HlProofLayout *self,
                    HlSide side,
                    HlCandidate *candidate,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autofree char *folder =
      hl_testbed_dup_new_path (candidate->testbed, candidate->testbed->folder);
  g_auto (GStrv) paths = hl_revision_export_changes (self->repository, self->commits[side], folder,
                                                     cancellable, error);

  for (GStrv path = paths; path && *path; path++)
    {
      g_autofree char *source = g_strconcat (folder, *path, NULL);

      if (!hl_checkout_put_copy (candidate->checkout, *path, source, error))
        return NULL;
    }
  hl_host_remove (folder);
  return g_steal_pointer (&paths);
}

static GStrv
list_changes_between (const HlProofLayout *self, GCancellable *cancellable, GError **error)
{
  const char *arguments[] = { "-c",
                              "core.quotePath=false",
                              "diff-tree",
                              "-r",
                              "--name-only",
                              self->commits[HL_BEFORE],
                              self->commits[HL_AFTER],
                              NULL };
  g_autofree char *list = hl_git_ask (self->repository, arguments, cancellable, error);
  GStrv paths = list ? g_strsplit (list, "\n", -1) : NULL;

  for (GStrv path = paths; path && *path; path++)
    {
      g_autofree char *name = *path;

      *path = g_build_filename (self->repository, name, NULL);
    }
  return paths;
}

static gboolean
fill_from_revisions (HlProofLayout *self,
                     HlCandidate *const candidates[2],
                     GCancellable *cancellable,
                     GError **error)
{
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    if (self->commits[side] && !candidates[side]->launch)
      {
        g_strfreev (self->tracked);
        self->tracked = fill_from_revision (self, side, candidates[side], cancellable, error);
        if (!self->tracked
            || !hl_proof_freshen_sources (candidates[side], self->tracked, cancellable, error))
          return FALSE;
      }
  if (self->commits[HL_BEFORE] && self->commits[HL_AFTER])
    {
      g_strfreev (self->tracked);
      self->tracked = list_changes_between (self, cancellable, error);
    }
  for (GStrv path = self->tracked; path && *path; path++)
    for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
      if (!hl_checkout_pin (candidates[side]->checkout, *path, error))
        return FALSE;
  return self->tracked != NULL;
}

gboolean
hl_proof_layout_fill (HlProofLayout *self,
                      HlCandidate *const candidates[2],
                      GCancellable *cancellable,
                      GError **error)
{
  g_auto (GStrv) changed = NULL;

  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      HlRunVersion *version =
          self->versions[side] ? self->versions[side] : self->versions[HL_BEFORE];

      /* A program may print otherwise to a terminal, and is to be compared with its real run. */
      candidates[side]->n_columns = version ? version->n_columns : 0;
      if (self->versions[side])
        candidates[side]->launch = g_steal_pointer (&version->launch);
    }
  if (self->versions[HL_BEFORE] && !fill_from_runs (self, candidates, cancellable, error))
    return FALSE;
  if (self->repository && !fill_from_revisions (self, candidates, cancellable, error))
    return FALSE;
  if (self->sides[HL_AFTER].run || self->sides[HL_AFTER].revision)
    return TRUE;
  changed = hl_proof_layout_list_changes (self);
  return hl_proof_freshen_sources (candidates[HL_AFTER], changed, cancellable, error);
}

GStrv
hl_proof_layout_list_changes (const HlProofLayout *self)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  if (self->tracked)
    g_strv_builder_addv (paths, (const char **) self->tracked);
  for (guint i = 0; self->changes && i < self->changes->len; i++)
    {
      const HlVersionFile *file =
          hl_version_change_get_file (&g_array_index (self->changes, HlVersionChange, i));

      if (!(file->traits & HL_VERSION_FILE_PRODUCT))
        g_strv_builder_add (paths, file->path);
    }
  return g_strv_builder_end (paths);
}

gboolean
hl_proof_layout_level (HlProofLayout *self, HlCandidate *const candidates[2], GError **error)
{
  const HlRunVersion *old = self->versions[HL_BEFORE];
  const HlCandidate *candidate = candidates[HL_BEFORE];

  if (!old)
    return TRUE;
  g_hash_table_unref (self->left_behind);
  self->left_behind = hl_run_version_list_left_behind (old, self->sides[HL_BEFORE].run->facts,
                                                       self->changes, candidate->written);
  for (guint i = 0; i < self->changes->len; i++)
    {
      const HlVersionChange *change = &g_array_index (self->changes, HlVersionChange, i);

      /* What the program compiles as it goes is to stay, and to be brought up to date. */
      if (hl_candidate_has_compiled (candidate, change->path))
        g_hash_table_remove (self->left_behind, change->path);
      if (g_hash_table_contains (self->left_behind, change->path)
          && !put_as_in_version (candidates[HL_AFTER]->checkout, old, change->path, change->before,
                                 error))
        return FALSE;
    }
  return TRUE;
}

static char *
dup_folder (const HlProofLayout *self)
{
  return hl_run_config_dup_folder (self->configs[HL_AFTER]);
}

GStrv
hl_proof_layout_name_changes (const HlProofLayout *self)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autofree char *folder = dup_folder (self);

  if (self->changes)
    return hl_version_name_changes (self->changes, folder, self->left_behind);
  for (GStrv path = self->tracked; path && *path; path++)
    g_strv_builder_add (names, hl_path_get_relative (*path, self->repository));
  return g_strv_builder_end (names);
}

GStrv
hl_proof_layout_name_left_behind (const HlProofLayout *self)
{
  g_autoptr (GList) paths =
      g_list_sort (g_hash_table_get_keys (self->left_behind), (GCompareFunc) strcmp);
  g_autofree char *folder = dup_folder (self);
  GPtrArray *names;

  if (!paths)
    return NULL;
  names = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  for (const GList *path = paths; path; path = path->next)
    g_ptr_array_add (names, hl_version_name_file (path->data, folder));
  return (GStrv) g_ptr_array_free (names, FALSE);
}

char *
hl_proof_layout_find_unkept (const HlProofLayout *self)
{
  g_auto (HlSubject) subject = hl_subject_find (self->configs[HL_AFTER]);
  g_autofree char *folder = dup_folder (self);

  for (guint i = 0; self->changes && i < self->changes->len; i++)
    {
      const HlVersionChange *change = &g_array_index (self->changes, HlVersionChange, i);
      const HlVersionFile *old = change->before;

      /* Of what a build makes, only programs matter, unless the command is one such as make. */
      if (is_unkept (old) && !g_hash_table_contains (self->left_behind, change->path)
          && (!(old->traits & HL_VERSION_FILE_PRODUCT) || old->traits & HL_VERSION_FILE_PROGRAM
              || subject.is_shared))
        return hl_version_name_file (change->path, folder);
    }
  return NULL;
}
