/* Writes bubblewrap's command line, and reads the upper folders of its overlays. */

#include "run/seal/hl-seal.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/xattr.h>

#include "base/hl-error.h"
#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "run/host/hl-host.h"
#include "run/seal/hl-layer.h"

void
hl_seal_free (HlSeal *self)
{
  g_free (self->program);
  g_free (self->ground);
  g_free (self->exchange);
  g_strfreev (self->folders);
  g_clear_pointer (&self->mounts, g_array_unref);
  g_free (self);
}

/* A socket refuses connections under an overlay, but takes them on a read-only mount. */
static void
hide_sockets (GStrvBuilder *words, const GArray *mounts)
{
  g_autoptr (GHashTable) paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *table = NULL;
  g_auto (GStrv) lines = NULL;

  g_file_get_contents ("/proc/net/unix", &table, NULL, NULL);
  lines = g_strsplit (table ? table : "", "\n", -1);
  for (GStrv line = lines; *line; line++)
    {
      const char *name = strstr (*line, " /");
      g_autofree char *path = name ? hl_sandbox_resolve (name + 1) : NULL;
      const HlMount *mount = path ? hl_mounts_find (mounts, path) : NULL;
      GStatBuf info;

      if (path && (!mount || mount->kind == HL_MOUNT_REFILLED)
          && !hl_path_is_within_any (path, (const char *[]){ "/run", "/dev", NULL })
          && g_stat (path, &info) == 0 && S_ISSOCK (info.st_mode)
          && g_hash_table_add (paths, g_strdup (path)))
        g_strv_builder_add_many (words, "--ro-bind", "/dev/null", path, NULL);
    }
}

static void
add_system (GStrvBuilder *words, const HlSeal *self)
{
  /* Removable disks, and some systems' programs, lie under /run. */
  static const char *const shown[] = { "/run/media", "/run/current-system" };
  const char *runtime = hl_host_getenv ("XDG_RUNTIME_DIR");

  g_strv_builder_add (words, self->program);
  if (!self->is_closed)
    {
      g_strv_builder_add_many (words, "--dev-bind", "/", "/", NULL);
      return;
    }
  /* As the first process, the command takes all others and the mounts with it when it ends. */
  g_strv_builder_add_many (words, "--die-with-parent", "--unshare-net", "--unshare-ipc",
                           "--unshare-pid", "--as-pid-1", "--ro-bind", "/", "/", "--dev", "/dev",
                           "--proc", "/proc", "--tmpfs", "/run", NULL);
  for (guint i = 0; i < G_N_ELEMENTS (shown); i++)
    g_strv_builder_add_many (words, "--ro-bind-try", shown[i], shown[i], NULL);
  if (runtime && hl_path_is_within (runtime, "/run"))
    g_strv_builder_add_many (words, "--perms", "0700", "--dir", runtime, NULL);
}

static void
add_refilled (GStrvBuilder *words, const char *folder, const char *fresh)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  g_strv_builder_add_many (words, "--bind", fresh, folder, NULL);
  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_autofree char *target = g_file_read_link (path, NULL);

      if (target)
        g_strv_builder_add_many (words, "--symlink", target, path, NULL);
      else if (g_file_test (path, G_FILE_TEST_IS_DIR) || g_file_test (path, G_FILE_TEST_IS_REGULAR))
        g_strv_builder_add_many (words, "--ro-bind-try", path, path, NULL);
    }
}

static char *
dup_upper_folder (const char *scratch, guint mount)
{
  return g_strdup_printf ("%s/upper-%u", scratch, mount);
}

static gboolean
add_mount (GStrvBuilder *words,
           const HlMount *mount,
           const char *layer,
           const char *upper,
           gboolean keeps_writes,
           GError **error)
{
  g_autofree char *work = g_strconcat (upper, ".work", NULL);
  g_autofree char *own = g_strconcat (layer, mount->path, NULL);
  GStatBuf info;

  /* The top of an overlay has the mode of its upper folder. */
  if (g_stat (mount->path, &info) != 0 || g_mkdir (upper, 0700) != 0 || g_mkdir (work, 0700) != 0
      || g_chmod (upper, (info.st_mode & ALLPERMS) | S_IRWXU) != 0)
    return hl_error_set_from_errno (error, upper);
  if (mount->kind == HL_MOUNT_REFILLED)
    {
      add_refilled (words, mount->path, upper);
      return TRUE;
    }
  g_strv_builder_add_many (words, "--overlay-src", mount->path, NULL);
  if (mount->kind == HL_MOUNT_LAYERED && keeps_writes)
    upper = own;
  else if (mount->kind == HL_MOUNT_LAYERED)
    g_strv_builder_add_many (words, "--overlay-src", own, NULL);
  g_strv_builder_add_many (words, "--overlay", upper, work, mount->path, NULL);
  return TRUE;
}

GStrv
hl_seal_wrap (const HlSeal *self,
              const char *layer,
              const char *scratch,
              gboolean keeps_writes,
              GError **error)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  g_return_val_if_fail (self != NULL && layer != NULL && scratch != NULL, NULL);

  if (g_mkdir (scratch, 0700) != 0)
    {
      hl_error_set_from_errno (error, scratch);
      return NULL;
    }
  /* An overlay cannot copy another user's folder on the way to a file, so the layer has its own. */
  for (GStrv folder = self->folders; *folder; folder++)
    if (!hl_layer_make_folder (layer, *folder, error))
      return NULL;
  add_system (words, self);
  for (guint i = 0; i < self->mounts->len; i++)
    {
      g_autofree char *upper = dup_upper_folder (scratch, i);

      if (!add_mount (words, &g_array_index (self->mounts, HlMount, i), layer, upper, keeps_writes,
                      error))
        return NULL;
    }
  if (self->is_closed)
    hide_sockets (words, self->mounts);
  g_strv_builder_add_many (words, "--bind", self->exchange, self->exchange, "--", NULL);
  return g_strv_builder_end (words);
}

static gboolean
fail (GError **error, const char *text)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, text);
  return FALSE;
}

/* `line` is bubblewrap's own. Returns NULL if another attempt may succeed. */
static const char *
find_lasting_cause (const char *line)
{
  if (strstr (line, "Unknown option"))
    return _ ("bubblewrap is too old: version 0.11 is needed");
  if (strstr (line, "namespace") || strstr (line, "uid map") || strstr (line, "RTM_NEWADDR"))
    return _ ("this system forbids the user namespaces that bubblewrap needs");
  return NULL;
}

/* Returns the first line that bubblewrap writes, or NULL for an error. */
static char *
start_shell (const HlSeal *self, gboolean *works, GError **error)
{
  g_autofree char *folder = g_build_filename (self->ground, "trial", NULL);
  g_autofree char *layer = g_build_filename (folder, "layer", NULL);
  g_autofree char *scratch = g_build_filename (folder, "scratch", NULL);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) wrapper = NULL;
  g_auto (GStrv) argv = NULL;
  g_autofree char *message = NULL;

  g_mkdir_with_parents (layer, 0700);
  wrapper = hl_seal_wrap (self, layer, scratch, FALSE, error);
  if (wrapper)
    {
      g_strv_builder_addv (words, (const char **) wrapper);
      g_strv_builder_add_many (words, "/bin/sh", "-c", ":", NULL);
      argv = g_strv_builder_end (words);
      message = hl_host_ask ("/", (const char *const *) argv, works, NULL);
    }
  hl_host_remove (folder);
  return message ? g_utf8_make_valid (message, (gssize) strcspn (message, "\n")) : NULL;
}

static gboolean
try_out (const HlSeal *self, GError **error)
{
  for (guint attempt = 1;; attempt++)
    {
      gboolean works = FALSE;
      g_autofree char *line = start_shell (self, &works, error);
      const char *cause;

      if (!line || works)
        return works;
      cause = find_lasting_cause (line);
      if (cause)
        return fail (error, cause);
      if (attempt == HL_SEAL_MAX_ATTEMPTS || !self->is_closed)
        return fail (error, *line ? line : _ ("bubblewrap does not work here"));
    }
}

static gboolean
cover (HlSeal *self, const char *const *projects, const char *const *others, GError **error)
{
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();

  g_strv_builder_addv (folders, (const char **) projects);
  g_strv_builder_addv (folders, (const char **) others);
  g_strfreev (self->folders);
  self->folders = g_strv_builder_end (folders);
  g_clear_pointer (&self->mounts, g_array_unref);
  self->mounts = hl_mounts_plan ((const char *const *) self->folders, self->ground);

  for (; *projects; projects++)
    if (hl_mounts_find (self->mounts, *projects)->kind != HL_MOUNT_LAYERED)
      {
        g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                     _ ("another file system is mounted inside %s"), *projects);
        return FALSE;
      }
  return try_out (self, error);
}

HlSeal *
hl_seal_new (const char *const *projects,
             const char *const *others,
             const char *ground,
             gboolean is_closed,
             GError **error)
{
  g_autoptr (HlSeal) self = g_new0 (HlSeal, 1);
  const char *temporary[] = { is_closed ? "/tmp" : NULL, NULL };

  g_return_val_if_fail (projects != NULL && others != NULL && ground != NULL, NULL);

  *self = (HlSeal){ .program = hl_host_find_program ("bwrap"),
                    .is_closed = is_closed,
                    .ground = g_strdup (ground),
                    .exchange = g_build_filename (ground, "exchange", NULL) };
  if (!self->program)
    {
      fail (error, _ ("bubblewrap is not installed"));
      return NULL;
    }
  /* One of the other folders may be on a file system that takes no overlay. */
  if (!cover (self, projects, others, NULL) && !cover (self, projects, temporary, error))
    return NULL;
  return g_steal_pointer (&self);
}

static void
add_deletion (GHashTable *writes, const char *path)
{
  g_hash_table_insert (writes, g_strdup (path), g_strdup (""));
}

/* A folder that was removed and made again hides all that the real one has. */
static void
add_hidden_files (GHashTable *writes, const char *path, const char *upper)
{
  g_autoptr (GDir) dir = NULL;
  char mark;

  if (getxattr (upper, "user.overlay.opaque", &mark, 1) == 1 && mark == 'y')
    dir = g_dir_open (path, 0, NULL);
  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *hidden = g_build_filename (path, name, NULL);

      if (g_file_test (hidden, G_FILE_TEST_IS_REGULAR))
        add_deletion (writes, hidden);
    }
}

static void
add_writes (GHashTable *writes, const char *top, const char *upper_top)
{
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (folders, g_strdup (upper_top));
  for (guint i = 0; i < folders->len; i++)
    {
      const char *upper = folders->pdata[i];
      g_autofree char *folder = g_strconcat (top, upper + strlen (upper_top), NULL);
      g_autoptr (GDir) dir = g_dir_open (upper, 0, NULL);
      GStatBuf info;

      add_hidden_files (writes, folder, upper);
      for (const char *name; dir && (name = g_dir_read_name (dir));)
        {
          g_autofree char *place = g_build_filename (upper, name, NULL);
          g_autofree char *path = g_build_filename (folder, name, NULL);

          if (g_lstat (place, &info) != 0)
            continue;
          if (S_ISDIR (info.st_mode))
            g_ptr_array_add (folders, g_steal_pointer (&place));
          else if (S_ISCHR (info.st_mode))
            add_deletion (writes, path);
          else if (S_ISREG (info.st_mode))
            g_hash_table_insert (writes, g_steal_pointer (&path), g_steal_pointer (&place));
        }
    }
}

GHashTable *
hl_seal_list_writes (const HlSeal *self, const char *scratch)
{
  GHashTable *writes;

  g_return_val_if_fail (self != NULL && scratch != NULL, NULL);

  writes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  for (guint i = 0; i < self->mounts->len; i++)
    {
      const HlMount *mount = &g_array_index (self->mounts, HlMount, i);
      g_autofree char *upper = dup_upper_folder (scratch, i);

      /* The upper folder of a refilled mount is full of the places of other mounts. */
      if (mount->kind != HL_MOUNT_REFILLED)
        add_writes (writes, mount->path, upper);
    }
  return writes;
}
