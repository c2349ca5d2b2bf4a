/* Reads gcov's JSON, which says how often each line ran. It has one document for each object file.
 */

#include <glib/gi18n.h>

#include "formats/hl-format.h"
#include "formats/hl-json-profile.h"
#include "formats/hl-names.h"

enum
{
  DOCUMENT = HL_JSON_TOP,
  FOLDER,
  SOURCES,
  SOURCE,
  PATH,
  LINES,
  FUNCTIONS,
  LINE,
  FUNCTION,
  SYMBOL,
  LINE_NUMBER,
  COUNT,
};

static const HlJsonRoute routes[] = {
  { .from = DOCUMENT, .key = "current_working_directory", .to = FOLDER },
  { .from = DOCUMENT, .key = "files", .to = SOURCES },
  { .from = SOURCES, .key = NULL, .to = SOURCE },
  { .from = SOURCE, .key = "file", .to = PATH },
  { .from = SOURCE, .key = "lines", .to = LINES },
  { .from = SOURCE, .key = "functions", .to = FUNCTIONS },
  { .from = LINES, .key = NULL, .to = LINE },
  { .from = LINE, .key = "function_name", .to = SYMBOL },
  { .from = LINE, .key = "line_number", .to = LINE_NUMBER },
  { .from = LINE, .key = "count", .to = COUNT },
  { .from = FUNCTIONS, .key = NULL, .to = FUNCTION },
  { .from = FUNCTION, .key = "name", .to = SYMBOL },
  { .from = FUNCTION, .key = "start_line", .to = LINE_NUMBER },
  { .from = FUNCTION, .key = "execution_count", .to = COUNT },
};

/* A line or a function. */
typedef struct
{
  guint source;
  const char *symbol; /* interned; nullable */
  guint32 line;
  gint64 count;
} Entry;

/* Members come in any order, so a document is kept until its end. */
typedef struct
{
  HlBuilder *builder;
  const char *folder;
  const char *path;
  Entry entry;
  GPtrArray *paths; /* of the sources that have ended */
  GArray *lines;
  GArray *functions;
  gboolean has_sources; /* the file has a list of them, even an empty one */
} Reader;

static HlScore
score (const char *prefix, gsize length)
{
  return hl_json_has_key (prefix, "gcc_version") || hl_json_has_key (prefix, "unexecuted_block")
             ? HL_SCORE_CERTAIN
             : HL_SCORE_NO;
}

static HlId
intern_source (Reader *self, const char *path)
{
  g_autofree char *whole = NULL;

  if (!path)
    return HL_NONE;
  if (self->folder && g_path_is_absolute (self->folder))
    whole = g_canonicalize_filename (path, self->folder);
  return hl_builder_intern_file (self->builder, whole ? whole : path, -1);
}

static HlId
intern_function (Reader *self, const char *symbol, HlId file)
{
  HlFunction function = { .name = symbol, .module = HL_NONE, .file = file };

  if (symbol)
    return hl_names_intern_symbol (self->builder, function, 0);
  /* gcov names no function for code that was inlined before it was instrumented. */
  function.name = "(inlined code)";
  function.flags = HL_FUNCTION_ARTIFICIAL;
  return hl_builder_intern_function (self->builder, &function, 0);
}

static void
add_entries (Reader *self, GArray *entries)
{
  const Entry *last = NULL;
  HlId file = HL_NONE, function = HL_NONE;

  for (guint i = 0; i < entries->len; i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);
      gboolean is_new_source = !last || last->source != entry->source;

      if (is_new_source)
        file = intern_source (self, self->paths->pdata[entry->source]);
      if (is_new_source || last->symbol != entry->symbol)
        function = intern_function (self, entry->symbol, file);
      last = entry;
      if (entries == self->functions)
        {
          hl_builder_set_function_line (self->builder, function, entry->line);
          hl_builder_add_function_calls (self->builder, function, entry->count);
        }
      else if (entry->count > 0)
        {
          HlId location = hl_builder_intern_location (
              self->builder,
              &(HlLocation){ .function = function, .file = file, .line = entry->line });

          hl_builder_add_sample_value (self->builder,
                                       hl_builder_intern_self_sample (self->builder, location), 0,
                                       entry->count);
        }
    }
  g_array_set_size (entries, 0);
}

static void
end_source (Reader *self)
{
  g_ptr_array_add (self->paths, (gpointer) g_steal_pointer (&self->path));
}

static void
end_document (Reader *self)
{
  /* A document that was cut short has a source still open. */
  end_source (self);
  add_entries (self, self->functions);
  add_entries (self, self->lines);
  g_ptr_array_set_size (self->paths, 0);
  self->folder = NULL;
}

static const char *
visit (const HlJsonValue *value, gpointer data)
{
  Reader *self = data;
  gboolean is_end = value->kind == HL_JSON_END;
  gint64 number;

  switch (value->place)
    {
    case DOCUMENT:
      if (is_end)
        end_document (self);
      break;
    case SOURCES:
      self->has_sources |= value->kind == HL_JSON_ARRAY;
      break;
    case SOURCE:
      if (is_end)
        end_source (self);
      break;
    case LINE:
    case FUNCTION:
      if (is_end)
        g_array_append_val (value->place == LINE ? self->lines : self->functions, self->entry);
      self->entry = (Entry){ .source = self->paths->len };
      break;
    case FOLDER:
      self->folder = hl_json_intern_string (value, self->builder);
      break;
    case PATH:
      self->path = hl_json_intern_string (value, self->builder);
      break;
    case SYMBOL:
      self->entry.symbol = hl_json_intern_string (value, self->builder);
      break;
    case LINE_NUMBER:
      if (!hl_json_get_fixed (value, 0, &number) || number < 0 || number > G_MAXINT32)
        return _ ("This is not the number of a line");
      self->entry.line = number;
      break;
    case COUNT:
      if (!hl_json_get_fixed (value, 0, &self->entry.count))
        return _ ("This is not a count");
      if (self->entry.count < 0)
        hl_builder_add_note (self->builder, HL_NOTE_MISSING,
                             _ ("Counts below zero are left out. Threads cause them, unless the "
                                "program is built with -fprofile-update=atomic."));
      self->entry.count = MAX (self->entry.count, 0);
      break;
    default:
      break;
    }
  return NULL;
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new ();
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GArray) functions = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GError) damage = NULL;
  Reader self = {
    .builder = context->builder,
    .paths = paths,
    .lines = lines,
    .functions = functions,
  };

  hl_builder_set_shape (self.builder, HL_SHAPE_ARCS);
  hl_builder_intern_metric (self.builder, "executions", _ ("Executions of lines"), HL_UNIT_COUNT);
  hl_json_read (context->input, routes, G_N_ELEMENTS (routes), visit, &self, NULL, &damage);
  end_document (&self);
  return hl_json_conclude (self.builder, damage,
                           self.has_sources ? _ ("gcov saw no line run.") : NULL, error);
}

const HlFormat hl_gcov_format = {
  .name = "gcov",
  .score = score,
  .load = load,
};
