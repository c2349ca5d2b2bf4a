/* Reads and digests what an execution gave, within limits of size, and keeps its texts beside a
 * stored run: the output in "RUN.result", and the files in "RUN.files.result". */

#include "run/check/hl-outcome.h"

#include <glib/gstdio.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/hl-sandbox.h"
#include "base/hl-time.h"
#include "run/host/hl-host.h"

/* Files are dated by a coarse clock, which may lag by this much. */
#define CLOCK_TICK_US 10000
/* The most files of one execution that are listed, and the most of their bytes that are read. */
#define MAX_FILES 10000
#define MAX_READ_BYTES ((gint64) 8 << 30)

#define OUTPUT_SUFFIX ".result"
#define FILES_SUFFIX ".files.result"
/* The name and the text of each file. */
#define TEXTS_TYPE "a(ayay)"
/* The SHA-256 of no bytes. */
#define EMPTY_DIGEST "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

static void
part_clear (gpointer data)
{
  HlOutcomePart *part = data;

  g_free (part->name);
  g_free (part->digest);
  g_clear_pointer (&part->text, g_bytes_unref);
}

static GArray *
parts_new (void)
{
  GArray *parts = g_array_new (FALSE, FALSE, sizeof (HlOutcomePart));

  g_array_set_clear_func (parts, part_clear);
  return parts;
}

void
hl_outcome_free (HlOutcome *self)
{
  part_clear (&self->output);
  g_clear_pointer (&self->files, g_array_unref);
  g_free (self->unwritten);
  g_free (self);
}

static GBytes *
copy_text (const char *text, gsize length)
{
  return g_string_free_to_bytes (g_string_new_len (text, (gssize) length));
}

static void
append_checked (GString *text, GChecksum *digest, const char *bytes, gsize length)
{
  g_checksum_update (digest, (const guchar *) bytes, (gssize) length);
  g_string_append_len (text, bytes, (gssize) MIN (length, HL_MAX_TRANSCRIPT_BYTES - text->len));
}

/* A file that an earlier run left must not pass for this one's. */
static gboolean
was_written_since (const char *path, gint64 started_us)
{
  GStatBuf info;

  return g_stat (path, &info) == 0 && S_ISREG (info.st_mode)
         && hl_timespec_to_ns (info.st_ctim) / 1000 >= started_us - CLOCK_TICK_US;
}

/* Appends a heading and the file's contents. Returns whether the run wrote the file. */
static gboolean
add_checked_file (const char *name,
                  const char *path,
                  gint64 started_us,
                  GString *text,
                  GChecksum *digest)
{
  FILE *file = was_written_since (path, started_us) ? fopen (path, "rbe") : NULL;
  g_autofree char *heading = g_strdup_printf ("== %s\n%s", name, file ? "" : "(not written)\n");
  char buffer[1 << 16];
  gsize length;

  append_checked (text, digest, heading, strlen (heading));
  if (!file)
    return FALSE;
  while ((length = fread (buffer, 1, sizeof buffer, file)) > 0)
    append_checked (text, digest, buffer, length);
  return fclose (file) == 0;
}

static char *
locate_checked_file (const HlRunConfig *config, const char *name, GHashTable *writes)
{
  g_autofree char *path = hl_run_config_resolve (config, name);
  g_autofree char *real = writes ? hl_sandbox_resolve (path) : NULL;
  const char *place = writes ? g_hash_table_lookup (writes, real) : path;

  return g_strdup (place ? place : "");
}

static void
read_checked_files (HlOutcome *self,
                    const HlRunConfig *config,
                    GStrv names,
                    gint64 started_us,
                    GHashTable *writes)
{
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_SHA256);
  GString *text = g_string_new (NULL);

  for (; *names; names++)
    {
      g_autofree char *path = locate_checked_file (config, *names, writes);
      gboolean is_written = add_checked_file (*names, path, started_us, text, digest);

      if (!is_written && !self->unwritten)
        self->unwritten = g_strdup (*names);
    }
  self->output.text = g_string_free_to_bytes (text);
  self->output.digest =
      g_strdup (self->unwritten ? HL_DIGEST_UNWRITTEN : g_checksum_get_string (digest));
}

HlOutcome *
hl_outcome_new (const HlRunConfig *config,
                gint64 started_us,
                GHashTable *writes,
                gint64 status,
                const GString *output,
                const char *digest)
{
  g_auto (HlCheckRules) rules = { 0 };
  HlOutcome *self;

  g_return_val_if_fail (config != NULL && output != NULL && digest != NULL, NULL);

  hl_check_rules_init (&rules, config, NULL);
  self = g_new0 (HlOutcome, 1);
  self->status = status;
  self->output.name = g_strdup ("");
  if (*rules.checked_files)
    read_checked_files (self, config, rules.checked_files, started_us, writes);
  else
    {
      self->output.text = copy_text (output->str, output->len);
      self->output.digest = g_strdup (digest);
    }
  if (rules.ignored_lines && *self->output.digest && !self->unwritten
      && g_bytes_get_size (self->output.text) < HL_MAX_TRANSCRIPT_BYTES)
    {
      g_autoptr (GBytes) kept = hl_check_rules_filter (&rules, self->output.text);

      g_free (self->output.digest);
      self->output.digest = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, kept);
    }
  return self;
}

static char *
present_hash (XXH128_hash_t hash)
{
  return g_strdup_printf ("%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x",
                          (guint64) hash.high64, (guint64) hash.low64);
}

/* A result can be gigabytes long, and this hash keeps up with the disk. */
static char *
hash_long_file (const char *path)
{
  FILE *file = fopen (path, "rbe");
  char buffer[1 << 16];
  XXH3_state_t state;
  gboolean is_read;

  if (!file)
    return g_strdup ("");
  XXH3_128bits_reset (&state);
  for (gsize n; (n = fread (buffer, 1, sizeof buffer, file)) > 0;)
    XXH3_128bits_update (&state, buffer, n);
  is_read = !ferror (file);
  fclose (file);
  return is_read ? present_hash (XXH3_128bits_digest (&state)) : g_strdup ("");
}

/* Sets the digest and, unless the file is long or binary, the text. */
static void
read_file (HlOutcomePart *part, const char *path, gint64 size, const HlCheckRules *rules)
{
  g_autoptr (GBytes) kept = NULL;
  char *bytes;
  gsize length;

  if (size >= HL_MAX_TRANSCRIPT_BYTES || !g_file_get_contents (path, &bytes, &length, NULL))
    {
      part->digest = hash_long_file (path);
      return;
    }
  if (memchr (bytes, '\0', length))
    kept = g_bytes_new_take (bytes, length);
  else
    {
      part->text = g_bytes_new_take (bytes, length);
      kept = hl_check_rules_filter (rules, part->text);
    }
  part->digest =
      present_hash (XXH3_128bits (g_bytes_get_data (kept, NULL), g_bytes_get_size (kept)));
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (((const HlOutcomePart *) a)->name, ((const HlOutcomePart *) b)->name);
}

/* The rules by which one execution's files are read, and how much of the limits is used up. */
typedef struct
{
  HlCheckRules rules;
  char *prefix;       /* of the paths in the run's folder */
  GHashTable *places; /* as in HlChanges */
  gint64 n_read_bytes;
  gint64 n_kept_bytes;
} Reading;

static HlOutcomePart
read_part (Reading *reading, const char *path, gboolean is_busy)
{
  HlOutcomePart part = {
    .name = g_strdup (g_str_has_prefix (path, reading->prefix) ? path + strlen (reading->prefix)
                                                               : path),
  };
  const char *place = reading->places ? g_hash_table_lookup (reading->places, path) : path;
  GStatBuf info;

  if (g_stat (place, &info) != 0)
    part.digest = g_strdup (HL_DIGEST_DELETED);
  else if (is_busy || *reading->rules.checked_files
           || hl_check_rules_ignore_file (&reading->rules, part.name) || !S_ISREG (info.st_mode)
           || reading->n_read_bytes + info.st_size > MAX_READ_BYTES)
    part.digest = g_strdup ("");
  else
    {
      reading->n_read_bytes += info.st_size;
      read_file (&part, place, info.st_size, &reading->rules);
    }
  if (part.text && reading->n_kept_bytes + g_bytes_get_size (part.text) > HL_MAX_TRANSCRIPT_BYTES)
    g_clear_pointer (&part.text, g_bytes_unref);
  if (part.text)
    reading->n_kept_bytes += g_bytes_get_size (part.text);
  return part;
}

static void
add_paths (HlOutcome *self, Reading *reading, GStrv paths, gboolean are_busy, GHashTable *sources)
{
  for (GStrv path = paths; *path; path++)
    if (self->files->len == MAX_FILES)
      self->lacks_files = TRUE;
    else if (!sources || !g_hash_table_contains (sources, *path))
      {
        HlOutcomePart part = read_part (reading, *path, are_busy);

        g_array_append_val (self->files, part);
      }
}

void
hl_outcome_add_files (HlOutcome *self,
                      const HlRunConfig *config,
                      const HlChanges *changes,
                      GHashTable *sources)
{
  g_autofree char *folder = NULL;
  Reading reading = { 0 };

  g_return_if_fail (self != NULL && self->files == NULL);
  g_return_if_fail (config != NULL && changes != NULL);

  folder = hl_run_config_dup_folder (config);
  reading.prefix = g_build_filename (folder, "/", NULL);
  reading.places = changes->places;
  hl_check_rules_init (&reading.rules, config, NULL);
  self->files = parts_new ();
  self->lacks_files = !changes->is_whole;
  add_paths (self, &reading, changes->paths, FALSE, sources);
  add_paths (self, &reading, changes->busy_paths, TRUE, sources);
  g_array_sort (self->files, compare_names);
  hl_check_rules_clear (&reading.rules);
  g_free (reading.prefix);
}

gboolean
hl_outcome_is_silent (const HlOutcome *self, const HlCheckRules *rules)
{
  g_autoptr (GBytes) kept = NULL;

  g_return_val_if_fail (self != NULL && rules != NULL, FALSE);

  if (!self->output.text || g_bytes_get_size (self->output.text) >= HL_MAX_TRANSCRIPT_BYTES)
    return g_str_equal (self->output.digest, EMPTY_DIGEST);
  kept = hl_check_rules_filter (rules, self->output.text);
  return g_bytes_get_size (kept) == 0;
}

char *
hl_outcome_dup_key (const HlOutcome *self)
{
  GString *key;

  g_return_val_if_fail (self != NULL, NULL);

  key = g_string_new (self->output.digest);
  for (guint i = 0; self->files && i < self->files->len; i++)
    g_string_append (key, g_array_index (self->files, HlOutcomePart, i).digest);
  return g_string_free (key, FALSE);
}

void
hl_outcome_add_to_facts (const HlOutcome *self, HlRunFacts *facts)
{
  g_return_if_fail (self != NULL && facts != NULL && facts->written == NULL);

  facts->output_has_errors = self->has_errors;
  if (!self->files)
    return;
  facts->written = hl_written_files_new ();
  facts->lacks_written = self->lacks_files;
  for (guint i = 0; i < self->files->len; i++)
    {
      const HlOutcomePart *part = &g_array_index (self->files, HlOutcomePart, i);
      HlWrittenFile file = { .name = g_strdup (part->name), .digest = g_strdup (part->digest) };

      g_array_append_val (facts->written, file);
    }
}

HlOutcome *
hl_outcome_new_from_facts (const HlRunFacts *facts)
{
  const HlRepeat *first;
  HlOutcome *self;

  g_return_val_if_fail (facts != NULL, NULL);

  if (facts->repeats->len == 0)
    return NULL;
  first = &g_array_index (facts->repeats, HlRepeat, 0);
  self = g_new0 (HlOutcome, 1);
  self->status = first->status;
  self->output.name = g_strdup ("");
  self->output.digest = g_strdup (first->digest);
  self->has_errors = facts->output_has_errors;
  if (!facts->written)
    return self;
  self->files = parts_new ();
  self->lacks_files = facts->lacks_written;
  for (guint i = 0; i < MIN (facts->written->len, MAX_FILES); i++)
    {
      const HlWrittenFile *file = &g_array_index (facts->written, HlWrittenFile, i);
      HlOutcomePart part = { .name = g_strdup (file->name), .digest = g_strdup (file->digest) };

      g_array_append_val (self->files, part);
    }
  g_array_sort (self->files, compare_names);
  return self;
}

static gboolean
save_beside (const char *run_path, const char *suffix, GBytes *bytes, GError **error)
{
  g_autofree char *path = g_strconcat (run_path, suffix, NULL);

  return g_file_set_contents_full (path, g_bytes_get_data (bytes, NULL),
                                   (gssize) g_bytes_get_size (bytes),
                                   G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

static GBytes *
load_beside (const char *run_path, const char *suffix)
{
  g_autofree char *path = g_strconcat (run_path, suffix, NULL);
  char *text;
  gsize length;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR)
      || !g_file_get_contents (path, &text, &length, NULL))
    return NULL;
  return g_bytes_new_take (text, length);
}

static void
remove_beside (const char *run_path, const char *suffix)
{
  g_autofree char *path = g_strconcat (run_path, suffix, NULL);

  g_remove (path);
}

gboolean
hl_outcome_save_texts (const HlOutcome *self, const char *run_path, GError **error)
{
  GVariantBuilder builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (TEXTS_TYPE));
  g_autoptr (GVariant) texts = NULL;
  g_autoptr (GBytes) bytes = NULL;

  g_return_val_if_fail (self != NULL && self->output.text != NULL && run_path != NULL, FALSE);

  for (guint i = 0; self->files && i < self->files->len; i++)
    {
      const HlOutcomePart *part = &g_array_index (self->files, HlOutcomePart, i);

      if (part->text)
        g_variant_builder_add (
            &builder, "(^ay@ay)", part->name,
            g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, part->text, TRUE));
    }
  texts = g_variant_ref_sink (g_variant_builder_end (&builder));
  bytes = g_variant_get_data_as_bytes (texts);
  if (g_variant_n_children (texts) == 0)
    remove_beside (run_path, FILES_SUFFIX);
  else if (!save_beside (run_path, FILES_SUFFIX, bytes, error))
    return FALSE;
  return save_beside (run_path, OUTPUT_SUFFIX, self->output.text, error);
}

void
hl_outcome_load_texts (HlOutcome *self, const char *run_path)
{
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (GVariant) texts = NULL;

  g_return_if_fail (self != NULL && run_path != NULL);

  if (!self->output.text)
    self->output.text = load_beside (run_path, OUTPUT_SUFFIX);
  if (self->files)
    bytes = load_beside (run_path, FILES_SUFFIX);
  if (!bytes)
    return;
  texts = g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (TEXTS_TYPE), bytes, FALSE));
  if (!g_variant_is_normal_form (texts))
    return;
  for (gsize i = 0; i < g_variant_n_children (texts); i++)
    {
      g_autoptr (GVariant) text = NULL;
      HlOutcomePart wanted = { 0 };
      HlOutcomePart *part;
      guint index;

      g_variant_get_child (texts, i, "(^&ay@ay)", &wanted.name, &text);
      if (!g_array_binary_search (self->files, &wanted, compare_names, &index))
        continue;
      part = &g_array_index (self->files, HlOutcomePart, index);
      if (!part->text)
        part->text = copy_text (g_variant_get_data (text), g_variant_get_size (text));
    }
}

void
hl_outcome_remove_texts (const char *run_path)
{
  g_return_if_fail (run_path != NULL);

  remove_beside (run_path, OUTPUT_SUFFIX);
  remove_beside (run_path, FILES_SUFFIX);
}

gint64
hl_outcome_measure_texts (const char *run_path)
{
  static const char *const suffixes[] = { OUTPUT_SUFFIX, FILES_SUFFIX };
  gint64 size = 0;

  g_return_val_if_fail (run_path != NULL, 0);

  for (guint i = 0; i < G_N_ELEMENTS (suffixes); i++)
    {
      g_autofree char *path = g_strconcat (run_path, suffixes[i], NULL);
      GStatBuf info;

      if (g_stat (path, &info) == 0)
        size += info.st_size;
    }
  return size;
}
