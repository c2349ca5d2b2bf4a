#include "symbols/hl-source-finder.h"

#include <glib/gstdio.h>
#include <string.h>

#include "base/hl-sandbox.h"
#include "base/hl-settings-file.h"
#include "model/hl-record.h"
#include "symbols/hl-source-text.h"

/* Each group is one move, from the start of a recorded path to the start of a real one. */
#define MOVES_NAME "source-folders.ini"

static gint64
get_modified_us (const GStatBuf *info)
{
  return info->st_mtim.tv_sec * G_USEC_PER_SEC + info->st_mtim.tv_nsec / 1000;
}

/* Takes `path`. A profile may name a device or a pipe, and files in /proc claim to be empty. */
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

  while (!source && n-- > 0)
    {
      g_autofree char *from = g_key_file_get_string (moves, groups[n], "from", NULL);
      g_autofree char *to = g_key_file_get_string (moves, groups[n], "to", NULL);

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

/* When the code of a file was last known to be current: at its build, or else when it was run. */
static gint64
find_deadline_us (const HlProfile *profile, HlId file)
{
  gint64 deadline_us = profile->recorded_us == HL_UNKNOWN ? G_MAXINT64 : profile->recorded_us;
  const HlFunction *f = profile->functions;
  GStatBuf info;

  while (f < profile->functions + profile->n_functions && (f->file != file || f->module == HL_NONE))
    f++;
  /* The dates of what a package installs say nothing, and a script is its own source. */
  if (f < profile->functions + profile->n_functions && profile->modules[f->module].build_id
      && !g_str_has_prefix (profile->files[file], "/usr/")
      && g_stat (profile->modules[f->module].path, &info) == 0)
    deadline_us = MIN (deadline_us, get_modified_us (&info));
  return deadline_us;
}

static GBytes *
read_file (const char *path)
{
  char *text;
  gsize length;

  return g_file_get_contents (path, &text, &length, NULL) ? g_bytes_new_take (text, length) : NULL;
}

HlSource *
hl_source_find (const HlProfile *profile, HlId file, const char *folder)
{
  HlSource *source = find_file (profile->files[file], folder);
  const HlStoredSource *stored = hl_record_find_source (profile->record, profile->files[file]);
  g_autoptr (GBytes) text = source && stored ? read_file (source->path) : NULL;

  if (!stored)
    {
      if (source)
        source->is_newer = source->modified_us > find_deadline_us (profile, file);
      return source;
    }
  source = source ? source : g_new0 (HlSource, 1);
  if (!text || !g_bytes_equal (text, stored->text))
    source->stored = g_bytes_ref (stored->text);
  source->is_newer = stored->is_newer;
  return source;
}

GStrv
hl_source_dup_lines (const HlSource *self)
{
  g_autoptr (GBytes) text = self->stored ? g_bytes_ref (self->stored) : read_file (self->path);
  g_autofree char *valid = NULL;
  HlSourceForm form;
  GStrv lines;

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

gboolean
hl_source_learn (const char *recorded, const char *actual, GError **error)
{
  g_autoptr (GKeyFile) moves = hl_settings_file_load (MOVES_NAME);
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
  group = hl_settings_file_add_group (moves, both);
  g_key_file_set_string (moves, group, "from", from);
  g_key_file_set_string (moves, group, "to", to);
  return hl_settings_file_save (moves, MOVES_NAME, error);
}
