/* Reads the JSON of the Firefox Profiler, which samply writes too, into the tables of
 * hl-firefox-tables.h. hl-firefox-samples.h then makes the profile of them. */

#include <glib/gi18n.h>
#include <math.h>

#include "formats/firefox/hl-firefox-samples.h"
#include "formats/hl-format.h"

/* No schema has a wanted column further to the right. */
#define MAX_CELLS 16
/* The last processed layout that is known. */
#define NEWEST_VERSION 77

enum
{
  PROCESS = HL_JSON_TOP,
  PROCESSES = HL_FIREFOX_N_COLUMNS,
  META,
  VERSION,
  INTERVAL,
  START_TIME,
  UNITS,
  CPU_UNIT,
  LIBRARIES,
  LIBRARY,
  PATH,
  BUILD_ID,
  START,
  END,
  OFFSET,
  SHARED,
  THREADS,
  THREAD,
  NAME,
  PID,
  TID,
  WEIGHT_TYPE,
  STRINGS,
  STRING,
  SAMPLES,
  N_SAMPLES,
  MARKERS,
  N_MARKERS,
  MARKER_ROWS,
  MARKER,
  ALLOCATIONS,
  N_ALLOCATIONS,
  STACKS,
  FRAMES,
  FUNCTIONS,
  RESOURCES,
  SOURCES,
  SCHEMA,
  ROWS,
  ROW,
  ROW_CELL,
  CELL,
  OTHER_COLUMN,
};

/* clang-format off */
#define COLUMN(place, name, column) \
  { .from = place, .key = name, .to = HL_FIREFOX_##column }, \
  { .from = HL_FIREFOX_##column, .key = NULL, .to = CELL }
#define RAW_TABLE(place) \
  { .from = place, .key = "schema", .to = SCHEMA }, \
  { .from = place, .key = "data", .to = ROWS }
#define TABLES(place) \
  { .from = place, .key = "stringArray", .to = STRINGS }, \
  { .from = place, .key = "stringTable", .to = STRINGS }, \
  { .from = place, .key = "stackTable", .to = STACKS }, \
  { .from = place, .key = "frameTable", .to = FRAMES }, \
  { .from = place, .key = "funcTable", .to = FUNCTIONS }, \
  { .from = place, .key = "resourceTable", .to = RESOURCES }, \
  { .from = place, .key = "sources", .to = SOURCES }
/* clang-format on */

static const HlJsonRoute routes[] = {
  { .from = PROCESS, .key = "profile", .to = PROCESS },
  { .from = PROCESS, .key = "processes", .to = PROCESSES },
  { .from = PROCESSES, .key = NULL, .to = PROCESS },
  { .from = PROCESS, .key = "meta", .to = META },
  { .from = META, .key = "preprocessedProfileVersion", .to = VERSION },
  { .from = META, .key = "interval", .to = INTERVAL },
  { .from = META, .key = "startTime", .to = START_TIME },
  { .from = META, .key = "sampleUnits", .to = UNITS },
  { .from = UNITS, .key = "threadCPUDelta", .to = CPU_UNIT },
  { .from = PROCESS, .key = "libs", .to = LIBRARIES },
  { .from = LIBRARIES, .key = NULL, .to = LIBRARY },
  { .from = LIBRARY, .key = "path", .to = PATH },
  { .from = LIBRARY, .key = "codeId", .to = BUILD_ID },
  { .from = LIBRARY, .key = "start", .to = START },
  { .from = LIBRARY, .key = "end", .to = END },
  { .from = LIBRARY, .key = "offset", .to = OFFSET },
  { .from = PROCESS, .key = "shared", .to = SHARED },
  { .from = PROCESS, .key = "threads", .to = THREADS },
  { .from = THREADS, .key = NULL, .to = THREAD },
  { .from = THREAD, .key = "name", .to = NAME },
  { .from = THREAD, .key = "pid", .to = PID },
  { .from = THREAD, .key = "tid", .to = TID },
  { .from = THREAD, .key = "libs", .to = LIBRARIES },
  { .from = THREAD, .key = "samples", .to = SAMPLES },
  { .from = SAMPLES, .key = "length", .to = N_SAMPLES },
  { .from = THREAD, .key = "markers", .to = MARKERS },
  { .from = MARKERS, .key = "length", .to = N_MARKERS },
  { .from = MARKERS, .key = "data", .to = MARKER_ROWS },
  { .from = MARKER_ROWS, .key = NULL, .to = MARKER },
  { .from = THREAD, .key = "nativeAllocations", .to = ALLOCATIONS },
  { .from = THREAD, .key = "jsAllocations", .to = ALLOCATIONS },
  { .from = ALLOCATIONS, .key = "length", .to = N_ALLOCATIONS },
  { .from = SAMPLES, .key = "weightType", .to = WEIGHT_TYPE },
  { .from = STRINGS, .key = NULL, .to = STRING },
  TABLES (SHARED),
  TABLES (THREAD),
  COLUMN (SAMPLES, "stack", SAMPLE_STACK),
  COLUMN (SAMPLES, "time", SAMPLE_TIME),
  COLUMN (SAMPLES, "timeDeltas", SAMPLE_DELTA),
  COLUMN (SAMPLES, "weight", SAMPLE_WEIGHT),
  COLUMN (SAMPLES, "duration", SAMPLE_WEIGHT), /* before version 29 */
  COLUMN (SAMPLES, "threadCPUDelta", SAMPLE_CPU),
  COLUMN (STACKS, "prefix", STACK_PREFIX),
  COLUMN (STACKS, "prefixOffset", STACK_PREFIX_OFFSET),
  COLUMN (STACKS, "frame", STACK_FRAME),
  COLUMN (FRAMES, "func", FRAME_FUNCTION),
  COLUMN (FRAMES, "address", FRAME_ADDRESS),
  COLUMN (FRAMES, "line", FRAME_LINE),
  COLUMN (FRAMES, "inlineDepth", FRAME_DEPTH),
  COLUMN (FRAMES, "lib", FRAME_LIBRARY),
  COLUMN (FRAMES, "flags", FRAME_FLAGS),
  COLUMN (FUNCTIONS, "flags", FUNCTION_FLAGS),
  COLUMN (FUNCTIONS, "name", FUNCTION_NAME),
  COLUMN (FUNCTIONS, "resource", FUNCTION_RESOURCE),
  COLUMN (FUNCTIONS, "fileName", FUNCTION_FILE),
  COLUMN (FUNCTIONS, "source", FUNCTION_SOURCE),
  COLUMN (FUNCTIONS, "lineNumber", FUNCTION_LINE),
  COLUMN (RESOURCES, "lib", RESOURCE_LIBRARY),
  COLUMN (SOURCES, "filename", SOURCE_FILE),
  { .from = SAMPLES, .key = HL_JSON_OTHER_KEYS, .to = OTHER_COLUMN },
  { .from = STACKS, .key = HL_JSON_OTHER_KEYS, .to = OTHER_COLUMN },
  { .from = FRAMES, .key = HL_JSON_OTHER_KEYS, .to = OTHER_COLUMN },
  { .from = FUNCTIONS, .key = HL_JSON_OTHER_KEYS, .to = OTHER_COLUMN },
  RAW_TABLE (SAMPLES),
  RAW_TABLE (STACKS),
  RAW_TABLE (FRAMES),
  { .from = ROWS, .key = NULL, .to = ROW },
  { .from = ROW, .key = NULL, .to = ROW_CELL },
  { .from = SCHEMA, .key = "stack", .to = HL_FIREFOX_SAMPLE_STACK },
  { .from = SCHEMA, .key = "time", .to = HL_FIREFOX_SAMPLE_TIME },
  { .from = SCHEMA, .key = "threadCPUDelta", .to = HL_FIREFOX_SAMPLE_CPU },
  { .from = SCHEMA, .key = "prefix", .to = HL_FIREFOX_STACK_PREFIX },
  { .from = SCHEMA, .key = "frame", .to = HL_FIREFOX_STACK_FRAME },
  { .from = SCHEMA, .key = "location", .to = HL_FIREFOX_FRAME_TEXT },
  { .from = SCHEMA, .key = "line", .to = HL_FIREFOX_FRAME_LINE },
};

/* The columns that the newest version's tables of samples, stacks, frames and functions have
 * besides those with a route. None bears on a cost. */
static const char *const ignored_columns[] = {
  "argumentValues", "category", "column",       "columnNumber",     "eventDelay",
  "innerWindowID",  "length",   "nativeSymbol", "originalLocation", "responsiveness",
  "subcategory",    "threadId", NULL,
};

/* Members come in any order, so everything is kept until the end. */
typedef struct
{
  HlBuilder *builder;
  GPtrArray *processes, *threads;
  guint version;              /* of the processed layout; 0 for the raw one */
  const char *unknown_column; /* nullable */
  gboolean has_threads;       /* the file has a list of them, even an empty one */
  gboolean has_samples;       /* by the file's own word, whether or not they can be read */
  gboolean has_unshown;       /* markers or allocations */

  /* What is being read. The routes ensure that each is set before its members come. */
  HlFirefoxProcess *process;
  HlFirefoxThread *thread; /* NULL outside one */
  HlFirefoxTables *tables;
  HlFirefoxLibrary library;
  GArray *column;
  guint row;
  GArray *cells[MAX_CELLS];           /* the columns of a raw table; nullable */
  guint schema[HL_FIREFOX_N_COLUMNS]; /* which of `cells` each is, counted from 1; or 0 */
} Reader;

static HlScore
score (const char *prefix, gsize length)
{
  if (hl_json_has_key (prefix, "preprocessedProfileVersion")
      || hl_json_has_key (prefix, "stackTable"))
    return HL_SCORE_CERTAIN;
  return hl_json_has_key (prefix, "libs") && hl_json_has_key (prefix, "breakpadId")
             ? HL_SCORE_LIKELY
             : HL_SCORE_NO;
}

static void
clear_tables (HlFirefoxTables *tables)
{
  for (guint i = 0; i < HL_FIREFOX_N_COLUMNS; i++)
    g_clear_pointer (&tables->columns[i], g_array_unref);
  g_clear_pointer (&tables->strings, g_ptr_array_unref);
}

static void
free_process (gpointer data)
{
  HlFirefoxProcess *process = data;

  clear_tables (&process->shared);
  g_array_unref (process->libraries);
  g_free (process);
}

static void
free_thread (gpointer data)
{
  HlFirefoxThread *thread = data;

  clear_tables (&thread->tables);
  g_array_unref (thread->libraries);
  g_free (thread);
}

static double
get_number (const HlJsonValue *value, double fallback)
{
  double number;

  return hl_json_get_double (value, &number) ? number : fallback;
}

static GArray *
ensure_column (GArray **column)
{
  if (!*column)
    *column = g_array_new (FALSE, FALSE, sizeof (double));
  return *column;
}

/* Rows may be short, or hold what is no number. */
static void
set_cell (GArray *column, guint row, const HlJsonValue *value)
{
  while (column->len <= row)
    g_array_append_vals (column, &(double){ NAN }, 1);
  g_array_index (column, double, row) = get_number (value, NAN);
}

/* Moves the cells of a raw table to the columns that its schema names. */
static void
end_table (Reader *self)
{
  for (guint i = 0; i < HL_FIREFOX_N_COLUMNS; i++)
    {
      guint number = self->schema[i];

      if (number > 0 && number <= MAX_CELLS && !self->tables->columns[i])
        self->tables->columns[i] = g_steal_pointer (&self->cells[number - 1]);
      self->schema[i] = 0;
    }
  for (guint i = 0; i < MAX_CELLS; i++)
    g_clear_pointer (&self->cells[i], g_array_unref);
}

static void
visit_table (Reader *self, const HlJsonValue *value)
{
  switch (value->place)
    {
    case CELL:
      set_cell (self->column, value->index, value);
      break;
    case ROW:
      self->row = value->index;
      break;
    case ROW_CELL:
      if (value->index < MAX_CELLS)
        set_cell (ensure_column (&self->cells[value->index]), self->row, value);
      break;
    case SAMPLES:
      for (guint i = 0; i < MAX_CELLS; i++)
        self->has_samples |= self->cells[i] != NULL;
      end_table (self);
      break;
    case STACKS:
    case FRAMES:
      end_table (self);
      break;
    case OTHER_COLUMN:
      if (value->kind == HL_JSON_KEY)
        {
          const char *key = hl_builder_intern_string (self->builder, value->text, value->length);

          if (!g_strv_contains (ignored_columns, key))
            self->unknown_column = key;
        }
      break;
    case STRING:
      if (!self->tables->strings)
        self->tables->strings = g_ptr_array_new ();
      g_ptr_array_add (self->tables->strings,
                       (gpointer) hl_json_intern_string (value, self->builder));
      break;
    default:
      if (value->place >= HL_FIREFOX_N_COLUMNS)
        break;
      if (value->kind == HL_JSON_ARRAY)
        self->column = ensure_column (&self->tables->columns[value->place]);
      else if (value->kind == HL_JSON_NUMBER || value->kind == HL_JSON_STRING)
        self->schema[value->place] = hl_json_get_natural (value, MAX_CELLS) + 1;
    }
}

static void
visit_process (Reader *self, const HlJsonValue *value)
{
  if (value->kind == HL_JSON_END)
    self->process = self->process->outer;
  else if (value->kind == HL_JSON_OBJECT || value->kind == HL_JSON_ARRAY)
    {
      HlFirefoxProcess process = { .outer = self->process, .interval_ms = 1 };

      process.libraries = g_array_new (FALSE, FALSE, sizeof (HlFirefoxLibrary));
      self->process = g_memdup2 (&process, sizeof process);
      g_ptr_array_add (self->processes, self->process);
    }
}

/* An id for the current thread that no real one has. */
static gint64
make_up_id (const Reader *self)
{
  return -1 - (gint64) self->threads->len;
}

/* samply tells threads that shared an id apart as in "123.1", which must stay two. */
static gint64
read_id (Reader *self, const HlJsonValue *value)
{
  gint64 id;

  if (!hl_json_get_fixed (value, 0, &id) || memchr (value->text, '.', value->length))
    return make_up_id (self);
  return id;
}

/* Returns 0 for a unit that is no time, such as cycles. */
static double
read_cpu_unit_ns (const HlJsonValue *value)
{
  if (hl_json_is_string (value, "µs"))
    return 1000;
  return hl_json_is_string (value, "ns") ? 1 : 0;
}

static const char *
visit (const HlJsonValue *value, gpointer data)
{
  Reader *self = data;

  switch (value->place)
    {
    case PROCESS:
      visit_process (self, value);
      break;
    case THREADS:
      self->has_threads |= value->kind == HL_JSON_ARRAY;
      break;
    case VERSION:
      self->version = hl_json_get_natural (value, 0);
      break;
    case N_SAMPLES:
      self->has_samples |= get_number (value, 0) > 0;
      break;
    case N_MARKERS:
    case N_ALLOCATIONS:
      self->has_unshown |= get_number (value, 0) > 0;
      break;
    case MARKER:
      self->has_unshown = TRUE;
      break;
    case INTERVAL:
      self->process->interval_ms = get_number (value, 1);
      break;
    case START_TIME:
      self->process->start_ms = get_number (value, 0);
      break;
    case CPU_UNIT:
      self->process->cpu_unit_ns = read_cpu_unit_ns (value);
      break;
    case LIBRARY:
      if (value->kind != HL_JSON_OBJECT && value->kind != HL_JSON_ARRAY)
        g_array_append_val (self->thread ? self->thread->libraries : self->process->libraries,
                            self->library);
      self->library = (HlFirefoxLibrary){ 0 };
      break;
    case PATH:
      self->library.path = hl_json_intern_string (value, self->builder);
      break;
    case BUILD_ID:
      self->library.build_id = hl_json_intern_string (value, self->builder);
      break;
    case START:
      self->library.start = get_number (value, 0);
      break;
    case END:
      self->library.end = get_number (value, 0);
      break;
    case OFFSET:
      self->library.offset = get_number (value, 0);
      break;
    case SHARED:
      self->tables = &self->process->shared;
      break;
    case THREAD:
      self->thread = NULL;
      /* Before version 5, a child process is a string of JSON among the threads. */
      if (value->kind == HL_JSON_STRING)
        hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                             _ ("Child processes in this old layout are left out. Load the file at "
                                "profiler.firefox.com, and save it again."));
      if (value->kind != HL_JSON_OBJECT)
        break;
      self->thread = g_new0 (HlFirefoxThread, 1);
      self->thread->libraries = g_array_new (FALSE, FALSE, sizeof (HlFirefoxLibrary));
      self->thread->process = self->process;
      self->tables = &self->thread->tables;
      g_ptr_array_add (self->threads, self->thread);
      self->thread->identity = (HlThread){ .pid = HL_UNKNOWN, .tid = make_up_id (self) };
      break;
    case NAME:
      self->thread->identity.name = hl_json_intern_string (value, self->builder);
      break;
    case PID:
      self->thread->identity.pid = read_id (self, value);
      break;
    case TID:
      self->thread->identity.tid = read_id (self, value);
      break;
    case WEIGHT_TYPE:
      self->thread->weight_type = hl_json_intern_string (value, self->builder);
      break;
    default:
      visit_table (self, value);
    }
  return NULL;
}

/* Most new versions change only markers, and each that changed a cost or a stack has come with a
 * new column. So a newer file is read as long as its tables have no column that is unheard of. */
static gboolean
accept_newer (const Reader *self, GError **error)
{
  if (self->unknown_column)
    {
      g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                   _ ("It is in version %u of the Firefox Profiler’s format, whose column “%.40s” "
                      "Hotline does not know. It reads up to version %u"),
                   self->version, self->unknown_column, NEWEST_VERSION);
      return FALSE;
    }
  hl_builder_add_note (self->builder, HL_NOTE_INFO,
                       _ ("The file is in version %u of the Firefox Profiler’s format. It is read "
                          "as version %u, the newest that Hotline knows."),
                       self->version, NEWEST_VERSION);
  return TRUE;
}

/* Says why no sample was read, unless the file has nothing to show. */
static void
explain_emptiness (const Reader *self, GError **error)
{
  if (self->has_samples || hl_profile_is_partial (hl_builder_peek (self->builder)))
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                 _ ("Its tables are in no layout of the Firefox Profiler that Hotline knows"));
  else if (self->has_unshown)
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                 _ ("It holds markers or allocations but no samples, and Hotline reads only the "
                    "samples of the Firefox Profiler"));
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_autoptr (GPtrArray) processes = g_ptr_array_new_with_free_func (free_process);
  g_autoptr (GPtrArray) threads = g_ptr_array_new_with_free_func (free_thread);
  g_autoptr (GError) damage = NULL;
  Reader self = { .builder = context->builder, .processes = processes, .threads = threads };

  hl_json_read (context->input, routes, G_N_ELEMENTS (routes), visit, &self, NULL, &damage);
  end_table (&self);
  if (self.version > NEWEST_VERSION && !accept_newer (&self, error))
    return FALSE;
  for (guint i = 0; i < processes->len; i++)
    hl_firefox_tables_decode (&((HlFirefoxProcess *) processes->pdata[i])->shared);
  for (guint i = 0; i < threads->len; i++)
    hl_firefox_tables_decode (&((HlFirefoxThread *) threads->pdata[i])->tables);
  hl_firefox_add_samples (context, threads);

  if (!damage && hl_builder_peek (self.builder)->n_samples == 0)
    explain_emptiness (&self, &damage);
  return hl_json_conclude (self.builder, damage,
                           self.has_threads ? _ ("No thread has samples.") : NULL, error);
}

const HlFormat hl_firefox_format = {
  .name = "firefox",
  .score = score,
  .load = load,
};
