#include "symbols/hl-source-finder.h"

#include <glib/gstdio.h>
#include <string.h>

static char *
dup_moves_path (void)
{
  return g_build_filename (g_get_user_config_dir (), "hotline", "source-folders.ini", NULL);
}

/* Each group is one move, from the start of a recorded path to the start of a real one. */
static GKeyFile *
load_moves (void)
{
  g_autofree char *path = dup_moves_path ();
  GKeyFile *moves = g_key_file_new ();

  g_key_file_load_from_file (moves, path, G_KEY_FILE_NONE, NULL);
  return moves;
}

/* Takes `path`. A profile may name a device or a pipe, and files in /proc claim to be empty. */
static HlSource *
try_path (const HlProfile *profile, char *path)
{
  g_autofree char *owned = path;
  HlSource *source;
  GStatBuf info;

  if (g_stat (path, &info) != 0 || !S_ISREG (info.st_mode) || info.st_size == 0
      || info.st_size > HL_MAX_SOURCE_BYTES)
    return NULL;
  source = g_new (HlSource, 1);
  source->path = g_canonicalize_filename (path, NULL);
  source->is_newer =
      profile->recorded_us != HL_UNKNOWN
      && info.st_mtim.tv_sec * G_USEC_PER_SEC + info.st_mtim.tv_nsec / 1000 > profile->recorded_us;
  return source;
}

static HlSource *
try_moves (const HlProfile *profile, const char *recorded)
{
  g_autoptr (GKeyFile) moves = load_moves ();
  gsize n;
  g_auto (GStrv) groups = g_key_file_get_groups (moves, &n);
  HlSource *source = NULL;

  while (!source && n-- > 0)
    {
      g_autofree char *from = g_key_file_get_string (moves, groups[n], "from", NULL);
      g_autofree char *to = g_key_file_get_string (moves, groups[n], "to", NULL);

      if (from && to && g_str_has_prefix (recorded, from))
        source = try_path (profile, g_strconcat (to, recorded + strlen (from), NULL));
    }
  return source;
}

/* A project that was copied along with its profile keeps the ends of its paths. */
static HlSource *
try_endings (const HlProfile *profile, const char *recorded, const char *folder)
{
  HlSource *source = NULL;

  for (const char *slash = strchr (recorded, '/'); slash && !source;
       slash = strchr (slash + 1, '/'))
    source = try_path (profile, g_build_filename (folder, slash, NULL));
  return source;
}

HlSource *
hl_source_find (const HlProfile *profile, HlId file, const char *folder)
{
  const char *recorded = profile->files[file];
  HlSource *source = NULL;

  if (g_path_is_absolute (recorded))
    source = try_path (profile, g_strdup (recorded));
  else if (folder)
    source = try_path (profile, g_build_filename (folder, recorded, NULL));
  if (!source)
    source = try_moves (profile, recorded);
  /* The system's files, which Debian records as "./dir/name", only share names with the user's. */
  if (!source && folder && recorded[0] != '.' && !g_str_has_prefix (recorded, "/usr/"))
    source = try_endings (profile, recorded, folder);
  return source;
}

void
hl_source_free (HlSource *self)
{
  g_free (self->path);
  g_free (self);
}

gboolean
hl_source_learn (const char *recorded, const char *actual, GError **error)
{
  g_autoptr (GKeyFile) moves = load_moves ();
  g_autofree char *path = dup_moves_path ();
  g_autofree char *config = g_path_get_dirname (path);
  g_autofree char *from = g_strdup (recorded);
  g_autofree char *to = g_strdup (actual);
  g_autofree char *both = NULL;
  g_autofree char *group = NULL;
  gsize n_from = strlen (from), n_to = strlen (to);

  /* Drop the whole names that both paths end with. */
  for (gsize i = n_from, j = n_to; i > 0 && j > 0 && from[i - 1] == to[j - 1];)
    {
      i--, j--;
      if ((i == 0 || from[i - 1] == '/') && j > 0 && to[j - 1] == '/')
        n_from = i, n_to = j;
    }
  from[n_from] = '\0';
  to[n_to] = '\0';

  both = g_strjoin ("\n", from, to, NULL);
  group = g_compute_checksum_for_string (G_CHECKSUM_SHA1, both, -1);
  g_key_file_remove_group (moves, group, NULL);
  g_key_file_set_string (moves, group, "from", from);
  g_key_file_set_string (moves, group, "to", to);
  g_mkdir_with_parents (config, 0700);
  return g_key_file_save_to_file (moves, path, error);
}
