/* Writes pprof's profile.proto, packed with gzip. Its ids start at 1. */

#include "export/hl-export-private.h"

#include <gio/gio.h>

#include "base/hl-id-table.h"
#include "formats/pprof/hl-pprof-fields.h"
#include "formats/pprof/hl-pprof-wire.h"

typedef struct
{
  const HlProfile *profile;
  GString *out;
  GString *message; /* a field of the profile, while it is made */
  GString *inner;   /* a field of that */
  GHashTable *strings;
  GHashTable *functions; /* by function and file, since pprof's lines have no file of their own */
  GHashTable *locations; /* by location, and the id of what it was inlined into */
} Writer;

static void
put_varint (GString *out, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    g_string_append_c (out, (char) (value | 0x80));
  g_string_append_c (out, (char) value);
}

static void
put_number (GString *out, guint field, guint64 value)
{
  if (value == 0)
    return;
  put_varint (out, field << 3 | HL_WIRE_VARINT);
  put_varint (out, value);
}

static void
put_bytes (GString *out, guint field, const char *bytes, gsize length)
{
  put_varint (out, field << 3 | HL_WIRE_BYTES);
  put_varint (out, length);
  g_string_append_len (out, bytes, length);
}

/* Writes `message` as a field of `out`, and empties it for its next use. */
static void
move_message (GString *out, guint field, GString *message)
{
  put_bytes (out, field, message->str, message->len);
  g_string_truncate (message, 0);
}

/* Fields may come in any order, so a string is written when it is first used. The table starts with
 * the empty string, and the name and unit of each metric. */
static void
put_string (Writer *self, GString *out, guint field, const char *text)
{
  guint index;

  if (!text || !*text)
    return;
  index = GPOINTER_TO_UINT (g_hash_table_lookup (self->strings, text));
  if (index == 0)
    {
      index = 1 + 2 * self->profile->n_metrics + g_hash_table_size (self->strings);
      g_hash_table_insert (self->strings, (gpointer) text, GUINT_TO_POINTER (index));
      put_bytes (self->out, PROFILE_STRING, text, strlen (text));
    }
  put_number (out, field, index);
}

/* Sets `id` to the pair's number, counted from 1. Returns whether the pair is new. */
static gboolean
intern_pair (GHashTable *table, HlId first, HlId second, guint *id)
{
  guint64 key = (guint64) second << 32 | first;

  *id = GPOINTER_TO_UINT (g_hash_table_lookup (table, &key));
  if (*id != 0)
    return FALSE;
  *id = g_hash_table_size (table) + 1;
  g_hash_table_insert (table, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (*id));
  return TRUE;
}

static guint
intern_function (Writer *self, const HlLocation *location)
{
  const HlFunction *function = &self->profile->functions[location->function];
  HlId file = location->file == HL_NONE ? function->file : location->file;
  g_autoptr (GString) message = NULL;
  guint id;

  if (!intern_pair (self->functions, location->function, file, &id))
    return id;
  message = g_string_new (NULL);
  put_number (message, ROW_ID, id);
  put_string (self, message, FUNCTION_NAME, function->name);
  put_string (self, message, FUNCTION_SYMBOL, function->symbol);
  put_string (self, message, FUNCTION_FILE, hl_profile_get_file (self->profile, file));
  put_number (message, FUNCTION_LINE, file == function->file ? function->line : 0);
  move_message (self->out, PROFILE_FUNCTION, message);
  return id;
}

static gboolean
is_inlined (const HlProfile *profile, HlId stack)
{
  return profile->stack_parent[stack] != HL_NONE
         && profile->locations[profile->stack_location[stack]].is_inlined;
}

/* One of pprof's locations is a frame together with those that it was inlined into. */
static void
write_location (Writer *self, HlId stack, guint id)
{
  const HlProfile *profile = self->profile;
  const HlLocation *at = &profile->locations[profile->stack_location[stack]];
  HlId module = profile->functions[at->function].module;

  put_number (self->message, ROW_ID, id);
  put_number (self->message, LOCATION_MAPPING, module == HL_NONE ? 0 : module + 1);
  put_number (self->message, LOCATION_ADDRESS, at->address);
  for (;; stack = profile->stack_parent[stack])
    {
      at = &profile->locations[profile->stack_location[stack]];
      put_number (self->inner, LINE_FUNCTION, intern_function (self, at));
      put_number (self->inner, LINE_NUMBER, at->line);
      move_message (self->message, LOCATION_LINE, self->inner);
      if (!is_inlined (profile, stack))
        break;
    }
  move_message (self->out, PROFILE_LOCATION, self->message);
}

static void
write_mapping (Writer *self, HlId module)
{
  put_number (self->message, ROW_ID, module + 1);
  put_number (self->message, MAPPING_LIMIT, G_MAXUINT64);
  put_string (self, self->message, MAPPING_PATH, self->profile->modules[module].path);
  put_string (self, self->message, MAPPING_BUILD_ID, self->profile->modules[module].build_id);
  put_number (self->message, MAPPING_HAS_FUNCTIONS, TRUE);
  move_message (self->out, PROFILE_MAPPING, self->message);
}

static void
put_thread (Writer *self, const HlThread *thread)
{
  if (thread->name)
    {
      put_string (self, self->inner, LABEL_KEY, "thread");
      put_string (self, self->inner, LABEL_STRING, thread->name);
      move_message (self->message, SAMPLE_LABEL, self->inner);
    }
  if (thread->tid != HL_UNKNOWN)
    {
      put_string (self, self->inner, LABEL_KEY, "tid");
      put_number (self->inner, LABEL_NUMBER, thread->tid);
      move_message (self->message, SAMPLE_LABEL, self->inner);
    }
}

static void
write_sample (Writer *self, HlId sample, const guint *location_ids)
{
  const HlProfile *profile = self->profile;

  for (HlId s = profile->sample_stack[sample]; s != HL_NONE; s = profile->stack_parent[s])
    {
      put_varint (self->inner, location_ids[s]);
      while (is_inlined (profile, s))
        s = profile->stack_parent[s];
    }
  move_message (self->message, SAMPLE_LOCATION, self->inner);
  for (guint m = 0; m < profile->n_metrics; m++)
    put_varint (self->inner, profile->sample_values[m][sample]);
  move_message (self->message, SAMPLE_VALUE, self->inner);
  if (profile->sample_thread && profile->sample_thread[sample] != HL_NONE)
    put_thread (self, &profile->threads[profile->sample_thread[sample]]);
  move_message (self->out, PROFILE_SAMPLE, self->message);
}

static void
write_profile (Writer *self, const char *const *comments)
{
  const HlProfile *profile = self->profile;
  g_autofree guint *location_ids = g_new0 (guint, profile->n_stacks);

  for (guint m = 0; m < profile->n_metrics; m++)
    {
      /* Readers know the format by a first field of sample types, so these use the first strings
       * before they are written. */
      put_number (self->message, TYPE_NAME, 2 * m + 1);
      put_number (self->message, TYPE_UNIT, 2 * m + 2);
      move_message (self->out, PROFILE_SAMPLE_TYPE, self->message);
    }
  put_bytes (self->out, PROFILE_STRING, "", 0);
  for (guint m = 0; m < profile->n_metrics; m++)
    {
      const char *unit = hl_unit_to_string (profile->metrics[m].unit);

      put_bytes (self->out, PROFILE_STRING, profile->metrics[m].name,
                 strlen (profile->metrics[m].name));
      put_bytes (self->out, PROFILE_STRING, unit, strlen (unit));
    }
  put_number (self->out, PROFILE_DEFAULT_TYPE, 2 * profile->default_metric + 1);
  for (; *comments; comments++)
    put_string (self, self->out, PROFILE_COMMENT, *comments);

  for (HlId module = 0; module < profile->n_modules; module++)
    write_mapping (self, module);
  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      guint outer_id = is_inlined (profile, s) ? location_ids[profile->stack_parent[s]] : 0;

      if (intern_pair (self->locations, profile->stack_location[s], outer_id, &location_ids[s]))
        write_location (self, s, location_ids[s]);
    }
  for (HlId i = 0; i < profile->n_samples; i++)
    write_sample (self, i, location_ids);
}

static gboolean
append_packed (GString *out, const GString *plain, GError **error)
{
  g_autoptr (GZlibCompressor) packer = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 3);
  GConverterResult result = G_CONVERTER_CONVERTED;
  char buffer[16 << 10];

  for (gsize done = 0, n_read, n_written; result == G_CONVERTER_CONVERTED; done += n_read)
    {
      gsize length = MIN (plain->len - done, G_MAXINT);

      n_read = 0;
      n_written = 0;
      result = g_converter_convert (
          G_CONVERTER (packer), plain->str + done, length, buffer, sizeof buffer,
          done + length == plain->len ? G_CONVERTER_INPUT_AT_END : G_CONVERTER_NO_FLAGS, &n_read,
          &n_written, error);
      g_string_append_len (out, buffer, n_written);
    }
  return result == G_CONVERTER_FINISHED;
}

static gboolean
write_pprof (GString *out, HlCallGraph *graph, const char *const *comments, GError **error)
{
  g_autoptr (HlProfile) profile = hl_excerpt_new_stacks (graph, HL_EXCERPT_THREADS, NULL, error);
  g_autoptr (GString) plain = g_string_new (NULL);
  g_autoptr (GString) message = g_string_new (NULL);
  g_autoptr (GString) inner = g_string_new (NULL);
  g_autoptr (GHashTable) strings = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) functions =
      g_hash_table_new_full (hl_hash_int64, g_int64_equal, g_free, NULL);
  g_autoptr (GHashTable) locations =
      g_hash_table_new_full (hl_hash_int64, g_int64_equal, g_free, NULL);
  Writer writer = {
    .profile = profile,
    .out = plain,
    .message = message,
    .inner = inner,
    .strings = strings,
    .functions = functions,
    .locations = locations,
  };

  if (!profile)
    return FALSE;
  write_profile (&writer, comments);
  return append_packed (out, plain, error);
}

const HlExporter hl_pprof_exporter = {
  .name = "pprof",
  .title = N_ ("pprof"),
  .extension = ".pb.gz",
  .loss = N_ ("pprof keeps neither the times of samples nor waits."),
  .loss_from_arcs = HL_LOSS_OF_ESTIMATED_STACKS,
  .write = write_pprof,
};
