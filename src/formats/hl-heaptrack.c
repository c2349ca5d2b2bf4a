/* Reads heaptrack's interpreted data. Each line is a letter and hexadecimal numbers. Most add a row
 * to a table, to which later lines refer:
 *
 *   s [LENGTH] TEXT                              a string, from 1
 *   i ADDRESS MODULE [FUNCTION [FILE LINE]]…     an instruction, from 1; the innermost frame first
 *   t INSTRUCTION PARENT                         a trace, from 1
 *   a SIZE TRACE                                 a kind of block, from 0
 *   + KIND, - KIND                               one is allocated, or freed
 */

#include <glib/gi18n.h>

#include "formats/hl-format.h"
#include "formats/hl-names.h"
#include "formats/io/hl-scan.h"

#define NEWEST_VERSION 3
#define FIRST_VERSION_WITH_LENGTHS 3

enum
{
  PEAK,
  ALLOCATED,
  ALLOCATIONS,
  TEMPORARY,
  LEAKED,
  N_METRICS,
};

typedef struct
{
  guint first; /* in Reader.frames */
  guint n_frames;
} Instruction;

typedef struct
{
  HlId stack;
  HlId owner; /* the stack without the frames of operator new, which tell nothing */
} Trace;

/* The blocks of one size that one stack allocates. */
typedef struct
{
  gint64 size;
  HlId stack;
  gint64 n_allocated;
  gint64 n_temporary;
  gint64 n_live;
  gint64 n_at_peak;
  guint64 peak_number; /* the peak for which n_at_peak holds */
} Kind;

typedef struct
{
  HlBuilder *builder;
  guint64 version;
  GPtrArray *strings; /* interned */
  GArray *frames;     /* locations */
  GArray *instructions;
  GArray *traces;
  GArray *kinds;

  guint64 live_bytes;
  guint64 peak_bytes;
  guint64 peak_number; /* how often the heap has reached a new peak */
  HlId just_allocated; /* the kind of the last event if that allocated, or HL_NONE */
  gboolean has_ending;
} Reader;

static void
reader_clear (Reader *self)
{
  g_ptr_array_unref (self->strings);
  g_array_unref (self->frames);
  g_array_unref (self->instructions);
  g_array_unref (self->traces);
  g_array_unref (self->kinds);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

/* Reads a number after a blank, which must be less than `limit`. */
static inline gboolean
scan (const char **cursor, guint64 limit, guint64 *value)
{
  if (**cursor != ' ')
    return FALSE;
  ++*cursor;
  return hl_scan_hex (cursor, value) && *value < limit;
}

static gboolean
scan_version (const char *line, guint64 *version)
{
  guint64 release;

  if (*line != 'v')
    return FALSE;
  line++;
  return scan (&line, G_MAXUINT32, &release) && release >= 0x10000
         && scan (&line, G_MAXUINT8, version) && strchr ("\r\n", *line);
}

static HlScore
score (const char *prefix, gsize length)
{
  guint64 version;

  return scan_version (prefix, &version) ? HL_SCORE_CERTAIN : HL_SCORE_NO;
}

static gboolean
scan_string (Reader *self, const char **cursor, const char **text)
{
  guint64 index;

  if (!scan (cursor, self->strings->len, &index))
    return FALSE;
  *text = self->strings->pdata[index];
  return TRUE;
}

static gboolean
read_string (Reader *self, const char *p)
{
  guint64 length;

  if ((self->version >= FIRST_VERSION_WITH_LENGTHS && !scan (&p, G_MAXUINT32, &length))
      || *p != ' ')
    return FALSE;
  g_ptr_array_add (self->strings, (gpointer) hl_builder_intern_string (self->builder, p + 1, -1));
  return TRUE;
}

static gboolean
read_instruction (Reader *self, const char *p)
{
  Instruction instruction = { .first = self->frames->len };
  HlModule module = { 0 };
  HlId module_id;
  guint64 address;

  if (!scan (&p, G_MAXUINT64, &address) || !scan_string (self, &p, &module.path))
    return FALSE;
  module_id = module.path ? hl_builder_intern_module (self->builder, &module) : HL_NONE;
  do
    {
      const char *name = NULL, *path = NULL;
      guint64 line = 0;
      HlId file, function, location;

      if (*p && !scan_string (self, &p, &name))
        return FALSE;
      if (*p && (!scan_string (self, &p, &path) || !scan (&p, G_MAXUINT32, &line)))
        return FALSE;
      file = path ? hl_builder_intern_file (self->builder, path, -1) : HL_NONE;
      /* The file is that of the line, which need not be where the function is defined. */
      function = hl_names_intern_function (self->builder,
                                           (HlFunction){ .name = name ? name : HL_UNKNOWN_FUNCTION,
                                                         .module = module_id,
                                                         .file = HL_NONE },
                                           0);
      location = hl_builder_intern_location (
          self->builder,
          &(HlLocation){
              .function = function, .file = file, .line = line, .is_inlined = *p != '\0' });
      g_array_append_val (self->frames, location);
      instruction.n_frames++;
    }
  while (*p);
  g_array_append_val (self->instructions, instruction);
  return TRUE;
}

static gboolean
is_operator_new (Reader *self, HlId location)
{
  const HlProfile *tables = hl_builder_peek (self->builder);
  const char *name = tables->functions[tables->locations[location].function].name;

  return g_str_has_prefix (name, "operator new(") || g_str_has_prefix (name, "operator new[](");
}

static gboolean
read_trace (Reader *self, const char *p)
{
  const Instruction *instruction;
  guint64 index, parent;
  Trace trace;

  if (!scan (&p, self->instructions->len, &index) || !scan (&p, self->traces->len, &parent))
    return FALSE;
  instruction = &g_array_index (self->instructions, Instruction, index);
  trace = g_array_index (self->traces, Trace, parent);
  for (guint i = instruction->n_frames; i-- > 0;)
    {
      HlId location = g_array_index (self->frames, HlId, instruction->first + i);

      trace.stack = hl_builder_intern_stack (self->builder, trace.stack, location);
      if (!is_operator_new (self, location))
        trace.owner = trace.stack;
    }
  g_array_append_val (self->traces, trace);
  return TRUE;
}

static gboolean
read_kind (Reader *self, const char *p)
{
  guint64 size, trace;

  if (!scan (&p, G_MAXINT64, &size) || !scan (&p, self->traces->len, &trace))
    return FALSE;
  g_array_append_vals (
      self->kinds,
      &(Kind){ .size = size, .stack = g_array_index (self->traces, Trace, trace).owner }, 1);
  return TRUE;
}

/* Copying every count at each new peak would take quadratic time. A kind's count is copied only
 * when it first changes after one. */
static inline void
catch_up_with_peak (const Reader *self, Kind *kind)
{
  if (kind->peak_number != self->peak_number)
    kind->n_at_peak = kind->n_live;
  kind->peak_number = self->peak_number;
}

static inline gboolean
read_event (Reader *self, const char *p, gboolean allocates)
{
  guint64 index;
  Kind *kind;

  if (!scan (&p, self->kinds->len, &index))
    return FALSE;
  kind = &g_array_index (self->kinds, Kind, index);
  catch_up_with_peak (self, kind);
  if (allocates)
    {
      kind->n_allocated++;
      kind->n_live++;
      self->live_bytes += kind->size;
      if (self->live_bytes > self->peak_bytes)
        {
          self->peak_bytes = self->live_bytes;
          self->peak_number++;
        }
    }
  else if (kind->n_live > 0)
    {
      if (self->just_allocated == index)
        kind->n_temporary++;
      kind->n_live--;
      self->live_bytes -= kind->size;
    }
  self->just_allocated = allocates ? index : HL_NONE;
  return TRUE;
}

static gboolean
read_line (Reader *self, const char *line)
{
  switch (line[0])
    {
    case '+':
    case '-':
      return read_event (self, line + 1, line[0] == '+');
    case 's':
      return read_string (self, line + 1);
    case 'i':
      return read_instruction (self, line + 1);
    case 't':
      return read_trace (self, line + 1);
    case 'a':
      return read_kind (self, line + 1);
    case 'X':
      hl_builder_set_command (self->builder, hl_skip_blanks (line + 1));
      return TRUE;
    case 'A':
      hl_builder_add_note (self->builder, HL_NOTE_MISSING,
                           _ ("heaptrack did not see what was allocated before it attached."));
      return TRUE;
    default:
      self->has_ending |= g_str_has_prefix (line, "# ips:");
      return TRUE;
    }
}

static void
add_samples (Reader *self)
{
  HlBuilder *builder = self->builder;

  hl_builder_intern_metric (builder, "peak", _ ("Bytes in use when the heap was largest"),
                            HL_UNIT_BYTES);
  hl_builder_intern_metric (builder, "allocated", _ ("Bytes allocated in all"), HL_UNIT_BYTES);
  hl_builder_intern_metric (builder, "allocations", _ ("Calls that allocate"), HL_UNIT_COUNT);
  hl_builder_intern_metric (builder, "temporary", _ ("Allocations that are freed at once"),
                            HL_UNIT_COUNT);
  hl_builder_intern_metric (builder, "leaked", _ ("Bytes that are never freed"), HL_UNIT_BYTES);
  for (guint i = 0; i < self->kinds->len; i++)
    {
      Kind *kind = &g_array_index (self->kinds, Kind, i);
      gint64 values[N_METRICS];

      catch_up_with_peak (self, kind);
      values[PEAK] = hl_builder_scale (builder, kind->n_at_peak, kind->size);
      values[ALLOCATED] = hl_builder_scale (builder, kind->n_allocated, kind->size);
      values[ALLOCATIONS] = kind->n_allocated;
      values[TEMPORARY] = kind->n_temporary;
      values[LEAKED] = hl_builder_scale (builder, kind->n_live, kind->size);
      if (kind->stack == HL_NONE)
        kind->stack = hl_format_intern_no_stack (builder);
      hl_builder_add_sample_values (builder, hl_builder_intern_sample (builder, kind->stack),
                                    values, N_METRICS);
    }
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_auto (Reader) self = {
    .builder = context->builder,
    .strings = g_ptr_array_new (),
    .frames = g_array_new (FALSE, FALSE, sizeof (HlId)),
    .instructions = g_array_new (FALSE, TRUE, sizeof (Instruction)),
    .traces = g_array_new (FALSE, FALSE, sizeof (Trace)),
    .kinds = g_array_new (FALSE, FALSE, sizeof (Kind)),
    .just_allocated = HL_NONE,
  };
  gsize length;
  const char *line = hl_input_read_line (context->input, &length);

  if (!line || !scan_version (line, &self.version) || self.version < 1
      || self.version > NEWEST_VERSION)
    return hl_format_fail_at_line (
        error, 1, _ ("Only versions 1 to %d of heaptrack’s format are read"), NEWEST_VERSION);
  /* In the tables that count from 1, row 0 stands for none. */
  g_ptr_array_add (self.strings, NULL);
  g_array_set_size (self.instructions, 1);
  g_array_append_vals (self.traces, &(Trace){ .stack = HL_NONE, .owner = HL_NONE }, 1);

  while ((line = hl_input_read_line (context->input, &length)))
    {
      if (line[0] == 'x' || line[0] == 'm')
        return hl_format_fail_at_line (
            error, hl_input_get_line_number (context->input),
            _ ("This is raw data. Pass it through heaptrack_interpret first"));
      /* Rows are known by their order, so nothing after a lost one can be trusted. */
      if ((hl_input_line_is_unterminated (context->input) && line[0] != '#')
          || !read_line (&self, line))
        break;
    }

  if (!self.has_ending && self.kinds->len == 0)
    return hl_format_fail_at_line (
        error, hl_input_get_line_number (context->input),
        _ ("The file is cut short or damaged before its first allocation"));
  if (line || !self.has_ending)
    hl_builder_add_note (
        self.builder, HL_NOTE_PARTIAL,
        _ ("The file is cut short or damaged at line %llu. What was in use then counts as leaked."),
        (unsigned long long) hl_input_get_line_number (context->input));
  else if (self.kinds->len == 0)
    hl_builder_add_note (self.builder, HL_NOTE_INFO, _ ("heaptrack saw no allocation."));
  add_samples (&self);
  return TRUE;
}

const HlFormat hl_heaptrack_format = {
  .name = "heaptrack",
  .score = score,
  .load = load,
};
