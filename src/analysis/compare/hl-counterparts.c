/* Matches functions in several passes, each of which asks for less to be alike than the one before.
 */

#include "analysis/compare/hl-counterparts.h"

#include <string.h>

#include "base/hl-cancel.h"
#include "base/hl-id-table.h"
#include "symbols/hl-demangle.h"

/* What must be alike, besides their names, for two functions to match. */
typedef enum
{
  BY_NAME = 0,
  BY_MODULE = 1 << 0,
  BY_FILE_NAME = 1 << 1,
  BY_PATH = 1 << 2,
  BY_LINE = 1 << 3,
  IGNORING_CLONES = 1 << 4,
  BY_BUILD = 1 << 5, /* the module's whole path, and its build id */
} Likeness;

typedef struct
{
  const char *name;
  gsize name_length;
  const char *module;
  const char *build_id;
  const char *file;
  guint32 line;
} Key;

typedef struct
{
  const HlProfile *profile;
  Likeness likeness;
} Side;

static Key
make_key (const Side *side, HlId f)
{
  const HlFunction *function = &side->profile->functions[f];
  const char *file = hl_profile_get_file (side->profile, function->file);
  const char *clone = strstr (function->name, " [clone ");
  Key key = { .name = function->name, .name_length = strlen (function->name) };

  if (side->likeness & IGNORING_CLONES)
    key.name_length = clone ? (gsize) (clone - key.name) : hl_measure_base_symbol (key.name);
  if (side->likeness & BY_MODULE)
    key.module = hl_profile_get_module_name (side->profile, f);
  if (side->likeness & BY_BUILD && function->module != HL_NONE)
    {
      key.module = side->profile->modules[function->module].path;
      key.build_id = side->profile->modules[function->module].build_id;
    }
  if (side->likeness & BY_FILE_NAME && file && strchr (file, '/'))
    key.file = strrchr (file, '/') + 1;
  else if (side->likeness & (BY_PATH | BY_FILE_NAME))
    key.file = file;
  if (side->likeness & BY_LINE)
    key.line = function->line;
  return key;
}

static guint32
hash_key (const Key *key)
{
  return hl_hash_pair (hl_hash_bytes (key->name, key->name_length) + (guint64) key->line,
                       (guint64) (key->file ? g_str_hash (key->file) : 0) << 32
                           | (key->module ? g_str_hash (key->module) : 0));
}

static gboolean
has_key (gconstpointer side, HlId f, gconstpointer wanted)
{
  const Key *b = wanted;
  Key a = make_key (side, f);

  return a.name_length == b->name_length && memcmp (a.name, b->name, a.name_length) == 0
         && a.line == b->line && g_strcmp0 (a.module, b->module) == 0
         && g_strcmp0 (a.build_id, b->build_id) == 0 && g_strcmp0 (a.file, b->file) == 0;
}

/* Returns how many functions are still unmatched. Namesakes elsewhere are no match for a function
 * that has a better one already, but its clones are. */
static guint
match (const Side *from, const Side *to, HlId *matches, guint8 *is_taken, GCancellable *cancellable)
{
  g_auto (HlIdTable) index = { 0 };
  guint n_left = 0;

  for (HlId f = 0; f < to->profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    if (!is_taken[f] || to->likeness == (BY_MODULE | BY_FILE_NAME | IGNORING_CLONES))
      {
        Key key = make_key (to, f);

        hl_id_table_intern (&index, hash_key (&key), has_key, to, &key, f);
      }
  for (HlId f = 0; f < from->profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    if (matches[f] == HL_NONE)
      {
        Key key = make_key (from, f);

        matches[f] = hl_id_table_intern (&index, hash_key (&key), has_key, to, &key, HL_NONE);
        if (matches[f] != HL_NONE)
          is_taken[matches[f]] = TRUE;
        else
          n_left++;
      }
  return n_left;
}

HlId *
hl_match_functions (const HlProfile *from, const HlProfile *to, GCancellable *cancellable)
{
  static const Likeness steps[] = {
    BY_BUILD | BY_PATH | BY_LINE,
    BY_MODULE | BY_PATH | BY_LINE,
    BY_MODULE | BY_PATH,
    BY_MODULE | BY_FILE_NAME | IGNORING_CLONES,
    BY_FILE_NAME | IGNORING_CLONES,
    BY_MODULE | IGNORING_CLONES,
    BY_NAME | IGNORING_CLONES,
  };
  g_autofree HlId *matches = NULL;
  g_autofree guint8 *is_taken = NULL;

  g_return_val_if_fail (from != NULL && to != NULL, NULL);

  matches = g_new0 (HlId, from->n_functions + 1);
  is_taken = g_new0 (guint8, to->n_functions);
  for (HlId f = 0; f < from->n_functions; f++)
    matches[f] = from == to ? f : HL_NONE;
  /* Only a merge holds several builds of one program, so only it needs the first step. */
  for (guint i = to->n_parts > 1 ? 0 : 1; from != to && i < G_N_ELEMENTS (steps); i++)
    {
      Side from_side = { .profile = from, .likeness = steps[i] };
      Side to_side = { .profile = to, .likeness = steps[i] };
      guint n_left = match (&from_side, &to_side, matches, is_taken, cancellable);

      if (n_left == 0)
        break;
    }
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&matches);
}
