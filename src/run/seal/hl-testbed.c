/* Finds a place for the temporary folder in which a seal works, or else one for copies. */

#include "run/seal/hl-testbed.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/statvfs.h>

#include "base/hl-error.h"
#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "run/build/hl-build-ledger.h"
#include "run/build/hl-build-survey.h"
#include "run/host/hl-host.h"

#define LEAST_FREE_BYTES (1 << 20)

typedef struct
{
  const char *const *roots;
  GStrv projects; /* the roots, with its folder in place of each lone file */
  GStrv others;
  GStrv aliases;
} Wishes;

static void
wishes_clear (Wishes *self)
{
  g_strfreev (self->projects);
  g_strfreev (self->others);
  g_strfreev (self->aliases);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Wishes, wishes_clear)

/* Returns the real path of the folder itself, or of the nearest one above it that exists. */
static char *
find_nearest_folder (const char *path)
{
  char *folder = hl_sandbox_resolve (path);

  while (!g_file_test (folder, G_FILE_TEST_IS_DIR))
    {
      g_autofree char *inner = folder;

      folder = g_path_get_dirname (inner);
    }
  return folder;
}

/* `path` may be NULL. */
static void
add_if_writable (GStrvBuilder *folders, const char *path)
{
  g_autofree char *folder = path && g_path_is_absolute (path) ? find_nearest_folder (path) : NULL;

  if (folder && access (folder, W_OK) == 0 && !hl_path_is_of_system (folder)
      && !g_str_equal (folder, "/") && !hl_path_is_within (folder, "/run/user"))
    g_strv_builder_add (folders, folder);
}

/* Adds the shortest start of a path that lies in a root only once its links are followed. */
static void
add_alias (GPtrArray *aliases, const char *path, const char *const *roots)
{
  for (const char *end = path; *end;)
    {
      g_autofree char *start = NULL;
      g_autofree char *real = NULL;

      end += 1 + strcspn (end + 1, "/");
      start = g_strndup (path, end - path);
      real = hl_sandbox_resolve (start);
      if (!hl_path_is_within_any (real, roots))
        continue;
      if (!g_str_equal (start, real))
        g_ptr_array_add (aliases, g_steal_pointer (&start));
      return;
    }
}

static GStrv
list_aliases (const char *const *named, const char *const *roots)
{
  GPtrArray *aliases = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (; *named; named++)
    add_alias (aliases, *named, roots);
  return (GStrv) g_ptr_array_free (aliases, FALSE);
}

static Wishes
make_wishes (const char *const *roots, const char *const *named, gboolean is_in_place)
{
  const char *usual[] = { g_get_home_dir (),
                          g_get_user_cache_dir (),
                          g_get_user_data_dir (),
                          hl_host_getenv ("TMPDIR"),
                          "/tmp",
                          "/var/tmp" };
  g_autoptr (GStrvBuilder) projects = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) others = g_strv_builder_new ();
  g_autofree char *builds = hl_build_dup_cache_folder ();

  for (const char *const *root = roots; *root; root++)
    {
      g_autofree char *folder = find_nearest_folder (*root);

      g_strv_builder_add (projects, folder);
    }
  /* What Hotline builds for a version belongs to that version alone. */
  if (g_mkdir_with_parents (builds, 0700) == 0)
    add_if_writable (projects, builds);
  for (guint i = 0; i < G_N_ELEMENTS (usual) && !is_in_place; i++)
    add_if_writable (others, usual[i]);
  for (const char *const *path = named; *path && !is_in_place; path++)
    add_if_writable (others, *path);
  return (Wishes){ .roots = roots,
                   .projects = g_strv_builder_end (projects),
                   .others = g_strv_builder_end (others),
                   .aliases = list_aliases (named, roots) };
}

/* The keys of the user's terminal must not reach the helper. */
static void
leave_session (gpointer data)
{
  setsid ();
}

/* Starts a process that removes the folder when its standard input ends, however Hotline does. */
static GSubprocess *
start_tidier (const char *folder)
{
  g_autofree char *helper = hl_host_find_helper ("hotline-tidy");
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_SILENCE
                                 | G_SUBPROCESS_FLAGS_STDERR_SILENCE);

  g_subprocess_launcher_set_cwd (launcher, "/");
  g_subprocess_launcher_set_child_setup (launcher, leave_session, NULL, NULL);
  return helper ? g_subprocess_launcher_spawn (launcher, NULL, helper, folder, NULL) : NULL;
}

void
hl_testbed_free (HlTestbed *self)
{
  if (self->folder)
    hl_host_remove (self->folder);
  if (self->tidier)
    {
      g_subprocess_force_exit (self->tidier);
      g_subprocess_wait (self->tidier, NULL, NULL);
      g_object_unref (self->tidier);
    }
  g_clear_pointer (&self->seal, hl_seal_free);
  g_strfreev (self->roots);
  g_strfreev (self->aliases);
  g_free (self->exchange);
  g_free (self->folder);
  g_free (self);
}

static HlTestbed *
make_in (const char *parent, const Wishes *wishes, HlIsolation isolation, GError **error)
{
  g_autoptr (HlTestbed) self = g_new0 (HlTestbed, 1);
  g_autofree char *folder = g_build_filename (parent, "hotline-proof-XXXXXX", NULL);

  if (!g_mkdtemp (folder))
    {
      hl_error_set_from_errno (error, parent);
      return NULL;
    }
  *self = (HlTestbed){ .isolation = isolation,
                       .folder = g_strdup (folder),
                       .exchange = g_build_filename (folder, "exchange", NULL),
                       .roots = g_strdupv ((GStrv) wishes->roots),
                       .aliases = g_strdupv (wishes->aliases),
                       .tidier = start_tidier (folder) };
  if (g_mkdir (self->exchange, 0700) != 0)
    {
      hl_error_set_from_errno (error, parent);
      return NULL;
    }
  if (isolation == HL_ISOLATION_COPIED)
    return g_steal_pointer (&self);
  self->seal =
      hl_seal_new ((const char *const *) wishes->projects, (const char *const *) wishes->others,
                   folder, isolation == HL_ISOLATION_SEALED, error);
  return self->seal ? g_steal_pointer (&self) : NULL;
}

/* /var/tmp comes first: it is on a local disk, and outside the home folder, which may then take a
 * layer as a whole. In a container, only memory may be fit to hold an overlay's writes. */
static HlTestbed *
make_anywhere (const Wishes *wishes, HlIsolation isolation, GError **error)
{
  const char *chosen = g_getenv ("HOTLINE_PROOF_DIR");
  const char *parents[] = { "/var/tmp", g_get_user_cache_dir (), g_get_tmp_dir (), "/dev/shm" };
  const char *const *taken =
      isolation == HL_ISOLATION_COPIED ? wishes->roots : (const char *const *) wishes->projects;
  g_autoptr (GError) first = NULL;

  for (guint i = 0; i < (chosen ? 1 : G_N_ELEMENTS (parents)); i++)
    {
      g_autofree char *absolute = g_canonicalize_filename (chosen ? chosen : parents[i], NULL);
      g_autofree char *parent = hl_sandbox_resolve (absolute);
      HlTestbed *self;

      /* A Flatpak shares only the home folder with the host. */
      if (hl_path_is_within_any (parent, taken)
          || (hl_sandbox_is_active () && !hl_path_is_within (parent, g_get_home_dir ())))
        continue;
      self = make_in (parent, wishes, isolation, first ? NULL : &first);
      if (self)
        return self;
    }
  if (first)
    g_propagate_error (error, g_steal_pointer (&first));
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 _ ("there is no temporary folder outside the project"));
  return NULL;
}

HlTestbed *
hl_testbed_new (const char *const *roots,
                const char *const *named,
                gboolean is_in_place,
                GError **error)
{
  g_auto (Wishes) wishes = { 0 };
  HlTestbed *self;

  g_return_val_if_fail (roots != NULL && named != NULL, NULL);

  wishes = make_wishes (roots, named, is_in_place);
  if (!is_in_place)
    return make_anywhere (&wishes, HL_ISOLATION_SEALED, error);
  self = make_anywhere (&wishes, HL_ISOLATION_MOUNTED, NULL);
  return self ? self : make_anywhere (&wishes, HL_ISOLATION_COPIED, error);
}

char *
hl_testbed_dup_new_path (HlTestbed *self, const char *folder)
{
  g_return_val_if_fail (self != NULL && folder != NULL, NULL);

  return g_strdup_printf ("%s/%u", folder, self->n_names++);
}

gboolean
hl_testbed_is_full (const HlTestbed *self)
{
  struct statvfs disk;

  g_return_val_if_fail (self != NULL, FALSE);

  return statvfs (self->folder, &disk) == 0 && disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES;
}
