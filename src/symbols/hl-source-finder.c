/* Looks for a file at its recorded path, then where the user has said that its folder has moved to,
 * and then under the profile's own folder. */

#include "symbols/hl-source-finder.h"

#include <glib/gstdio.h>
#include <string.h>

#include "base/hl-sandbox.h"
#include "base/hl-settings-file.h"
#include "model/record/hl-record.h"
#include "symbols/hl-source-text.h"

/* Each group of this settings file is one move, from the start of a recorded path to the start of a
 * real one. */
#define MOVES_NAME "source-folders.ini"

static gint64
get_modified_us (const GStatBuf *info)
{
  return info->st_mtim.tv_sec * G_USEC_PER_SEC + info->st_mtim.tv_nsec / 1000;
}

/* Returns NULL unless a source file is at `path`, which it takes. A profile may name a device or a
 * pipe, and files in /proc claim to be empty. */
static HlSource *
try_path (char *path)
{
  g_autofree char *owned = path;
  HlSource *source;
  GStatBuf info;

  if (g_stat (path, &info) != 0 || !S_ISREG (info.st_mode) || info.st_size == 0
      || info.st_size > HL_MAX_SOURCE_BYTES)
    return NULL;
  source = g_new0 (HlSource, 1);
  source->path = g_canonicalize_filename (path, NULL);
  source->size = info.st_size;
  source->modified_us = get_modified_us (&info);
  return source;
}

static HlSource *
try_moves (const char *recorded)
{
  g_autoptr (GKeyFile) moves = hl_settings_file_load (MOVES_NAME);
  gsize n;
  g_auto (GStrv) groups = g_key_file_get_groups (moves, &n);
  HlSource *source = NULL;

  /* The latest move wins. */
  for (gsize i = n; i > 0 && !source; i--)
    {
      g_autofree char *from = g_key_file_get_string (moves, groups[i - 1], "from", NULL);
      g_autofree char *to = g_key_file_get_string (moves, groups[i - 1], "to", NULL);

      if (from && to && g_str_has_prefix (recorded, from))
        source = try_path (g_strconcat (to, recorded + strlen (from), NULL));
    }
  return source;
}

/* A project that was copied along with its profile keeps the ends of its paths. */
static HlSource *
try_endings (const char *recorded, const char *folder)
{
  HlSource *source = NULL;

  for (const char *slash = strchr (recorded, '/'); slash && !source;
       slash = strchr (slash + 1, '/'))
    source = try_path (g_build_filename (folder, slash, NULL));
  return source;
}

static HlSource *
find_file (const char *recorded, const char *folder)
{
  HlSource *source = NULL;

  if (g_path_is_absolute (recorded))
    source = try_path (hl_sandbox_locate (recorded));
  else if (folder)
    source = try_path (g_build_filename (folder, recorded, NULL));
  if (!source)
    source = try_moves (recorded);
  /* The system's files, which Debian records as "./dir/name", only share names with the user's. */
  if (!source && folder && recorded[0] != '.' && !g_str_has_prefix (recorded, "/usr/"))
    source = try_endings (recorded, folder);
  return source;
}

/* Returns the module of the first function in a file that has one; or NULL. */
static const HlModule *
find_module (const HlProfile *profile, HlId file)
{
  for (HlId id = 0; id < profile->n_functions; id++)
    {
      const HlFunction *function = &profile->functions[id];

      if (function->file == file && function->module != HL_NONE)
        return &profile->modules[function->module];
    }
  return NULL;
}

/* Returns the time after which a change to a file cannot be in the profile: that of the build, or
 * else that of the run. */
static gint64
find_deadline_us (const HlProfile *profile, HlId file)
{
  gint64 deadline_us = profile->recorded_us == HL_UNKNOWN ? G_MAXINT64 : profile->recorded_us;
  const HlModule *module = find_module (profile, file);
  GStatBuf info;

  /* The dates of what a package installs say nothing. */
  if (!module || g_str_has_prefix (profile->files[file], "/usr/"))
    return deadline_us;
  if (module->displaced_us > 0)
    return MIN (deadline_us, module->displaced_us);
  /* A script, which has no build id, is its own source. */
  if (!module->build_id || g_stat (module->path, &info) != 0)
    return deadline_us;
  return MIN (deadline_us, get_modified_us (&info));
}

HlSource *
hl_source_find (const HlProfile *profile, HlId file, const char *folder)
{
  g_autoptr (GBytes) text = NULL;
  const HlStoredSource *stored;
  HlSource *source;

  g_return_val_if_fail (profile != NULL, NULL);
  g_return_val_if_fail (file < profile->n_files, NULL);

  source = find_file (profile->files[file], folder);
  stored = hl_record_find_source (profile->record, profile->files[file]);
  if (!stored)
    {
      if (source)
        source->is_newer = source->modified_us > find_deadline_us (profile, file);
      return source;
    }

  if (source)
    text = hl_source_file_read (source->path, NULL);
  else
    source = g_new0 (HlSource, 1);
  if (!text || !g_bytes_equal (text, stored->text))
    source->stored = g_bytes_ref (stored->text);
  source->is_newer = stored->is_newer;
  return source;
}

GStrv
hl_source_dup_lines (const HlSource *self)
{
  g_autoptr (GBytes) text = NULL;
  g_autofree char *valid = NULL;
  HlSourceForm form;
  GStrv lines;

  g_return_val_if_fail (self != NULL, NULL);

  text = self->stored ? g_bytes_ref (self->stored) : hl_source_file_read (self->path, NULL);
  if (!text || g_bytes_get_size (text) == 0)
    return NULL;
  valid = hl_source_text_decode (text, self->path ? self->path : "", &form);
  lines = g_regex_split_simple ("\\r\\n|\\r|\\n", g_strchomp (valid), G_REGEX_RAW, 0);
  for (GStrv line = lines; *line; line++)
    g_strchomp (*line);
  return lines;
}

void
hl_source_free (HlSource *self)
{
  if (!self)
    return;
  g_clear_pointer (&self->stored, g_bytes_unref);
  g_free (self->path);
  g_free (self);
}

/* Cuts off the whole names with which both paths end. `from` may be relative, and so become empty.
 */
static void
cut_common_ending (char *from, char *to)
{
  gsize i = strlen (from), j = strlen (to);
  gsize from_length = i, to_length = j;

  while (i > 0 && j > 0 && from[i - 1] == to[j - 1])
    {
      i--;
      j--;
      if ((i == 0 || from[i - 1] == '/') && j > 0 && to[j - 1] == '/')
        {
          from_length = i;
          to_length = j;
        }
    }
  from[from_length] = '\0';
  to[to_length] = '\0';
}

gboolean
hl_source_learn (const char *recorded, const char *actual, GError **error)
{
  g_autoptr (GKeyFile) moves = NULL;
  g_autofree char *from = NULL;
  g_autofree char *to = NULL;
  g_autofree char *both = NULL;
  g_autofree char *group = NULL;

  g_return_val_if_fail (recorded != NULL, FALSE);
  g_return_val_if_fail (actual != NULL, FALSE);

  from = g_strdup (recorded);
  to = g_strdup (actual);
  cut_common_ending (from, to);

  moves = hl_settings_file_load (MOVES_NAME);
  both = g_strjoin ("\n", from, to, NULL);
  group = hl_settings_file_add_group (moves, both);
  g_key_file_set_string (moves, group, "from", from);
  g_key_file_set_string (moves, group, "to", to);
  return hl_settings_file_save (moves, MOVES_NAME, error);
}
