/* Reads the format of Callgrind, which Cachegrind, Xdebug and others write too. Lines such as
 * "fn=main" name a place, and the lines of numbers after them give its costs. */

#include <glib/gi18n.h>

#include "formats/callgrind/hl-callgrind-header.h"
#include "formats/callgrind/hl-callgrind-names.h"
#include "formats/hl-format.h"
#include "formats/hl-id-map.h"
#include "formats/hl-names.h"
#include "formats/io/hl-scan.h"

/* A function, as the lines so far name it. */
typedef struct
{
  HlId module;
  HlId file;
  HlId function;
} Target;

/* A cost that Cachegrind lists under a header file. */
typedef struct
{
  const char *name;
  HlId file;
  guint32 line;
  guint metric;
  gint64 value;
} Inlined;

typedef struct
{
  HlBuilder *builder;
  const HlProfile *profile;
  HlCallgrindHeader header;
  HlCallgrindNames files, functions, objects;
  guint64 line_number;

  Target current;
  HlId code_file; /* differs from the function's own in inlined code */
  guint64 positions[HL_CALLGRIND_MAX_POSITIONS];
  HlId last_location;

  Target callee;
  gboolean has_callee_file;
  gint64 calls; /* HL_UNKNOWN unless the next cost line is that of a call */
  gboolean is_jump;

  const char *inlined_name; /* set while Cachegrind lists a function under a header file */
  GArray *inlined;
  /* Cachegrind: an id map from a name to the function that code inlined under that name belongs to,
   * or to HL_NONE if several have the name. */
  GHashTable *hosts;
} Reader;

static HlScore
score (const char *prefix, gsize length)
{
  gboolean has_events = FALSE;
  const char *line, *end;

  while ((line = hl_next_line (&prefix, &end)))
    if (hl_scan_word (&line, "# callgrind format") || hl_scan_word (&line, "creator: callgrind"))
      return HL_SCORE_CERTAIN;
    else if (hl_scan_word (&line, "events:"))
      has_events = TRUE;
    else if (has_events && (hl_scan_word (&line, "fn=") || hl_scan_word (&line, "summary:")))
      return HL_SCORE_LIKELY;
  return HL_SCORE_NO;
}

/* Names */

static gboolean
is_unknown (const char *name)
{
  return *name == '\0' || g_str_equal (name, "???");
}

static gboolean
read_file (Reader *self, const char *text, const char *end, HlId *file)
{
  HlCallgrindName *name =
      hl_callgrind_names_read (&self->files, self->builder, text, end, HL_NAME_WHOLE);

  if (name && name->id == HL_NONE && !is_unknown (name->text))
    name->id = hl_builder_intern_file (self->builder, name->text, -1);
  *file = name ? name->id : HL_NONE;
  return name != NULL;
}

static gboolean
read_object (Reader *self, const char *text, const char *end, HlId *module)
{
  HlCallgrindName *name =
      hl_callgrind_names_read (&self->objects, self->builder, text, end, HL_NAME_WHOLE);

  if (name && name->id == HL_NONE && !is_unknown (name->text))
    name->id = hl_builder_intern_module (self->builder, &(HlModule){ .path = name->text });
  *module = name ? name->id : HL_NONE;
  return name != NULL;
}

static HlCallgrindName *
read_function_name (Reader *self, const char *text, const char *end)
{
  return hl_callgrind_names_read (
      &self->functions, self->builder, text, end,
      self->header.producer == HL_PRODUCER_CALLGRIND ? HL_NAME_WITHOUT_CONTEXT : HL_NAME_WHOLE);
}

static HlId
intern_function (Reader *self, HlCallgrindName *name, HlId module, HlId file)
{
  const HlFunction *last = name->id != HL_NONE ? &self->profile->functions[name->id] : NULL;

  if (!last || last->module != module || last->file != file)
    name->id = hl_names_intern_function (
        self->builder, (HlFunction){ .name = name->text, .module = module, .file = file }, 0);
  return name->id;
}

static gboolean
is_header_file (const char *path)
{
  const char *dot = strrchr (path, '.');

  return !dot || strchr (dot, '/') || dot[1] == 'h' || g_str_equal (dot, ".tcc");
}

static gboolean
enter_function (Reader *self, HlCallgrindName *name)
{
  gboolean is_cachegrind = hl_callgrind_header_is_cachegrind (&self->header);

  self->current.function = HL_NONE;
  self->inlined_name = NULL;
  self->code_file = self->current.file;
  if (!name)
    return FALSE;
  if (is_cachegrind && self->code_file != HL_NONE
      && is_header_file (self->profile->files[self->code_file]))
    {
      self->inlined_name = name->text;
      return TRUE;
    }

  self->current.function = intern_function (self, name, self->current.module, self->current.file);
  if (is_cachegrind)
    {
      gboolean has_namesake =
          g_hash_table_contains (self->hosts, name->text)
          && hl_id_map_lookup (self->hosts, name->text) != self->current.function;

      hl_id_map_insert (self->hosts, name->text, has_namesake ? HL_NONE : self->current.function);
    }
  return TRUE;
}

static gboolean
name_callee (Reader *self, HlCallgrindName *name)
{
  if (!name)
    self->callee.function = HL_NONE;
  /* Early Xdebug never gives the callee's file, but lists a callee before its caller. */
  else if (self->header.producer == HL_PRODUCER_XDEBUG && !self->has_callee_file
           && name->id != HL_NONE)
    self->callee.function = name->id;
  else
    self->callee.function =
        intern_function (self, name, self->callee.module,
                         self->has_callee_file ? self->callee.file : self->code_file);
  return name != NULL;
}

static void
forget_callee (Reader *self)
{
  self->callee.module = self->current.module;
  self->has_callee_file = FALSE;
  self->calls = HL_UNKNOWN;
}

/* A key is known by its first three letters, in either case. */
#define LOWER(letter) ((letter) | 32)
#define KEY(a, b, c) ((a) << 16 | (b) << 8 | (c))

/* Reads a "key=value" line. Returns why it cannot be read, or NULL. */
static const char *
read_specification (Reader *self, const char *line, const char *equals, const char *end)
{
  const char *value = MIN (hl_skip_blanks (equals + 1), end);
  gboolean is_known = TRUE;
  HlId unused;

  switch (KEY (LOWER (line[0]), LOWER (line[1]), equals - line > 2 ? LOWER (line[2]) : 0))
    {
    case KEY ('f', 'n', 0):
      is_known = enter_function (self, read_function_name (self, value, end));
      break;
    case KEY ('f', 'l', 0):
      is_known = read_file (self, value, end, &self->current.file);
      self->code_file = self->current.file;
      break;
    case KEY ('f', 'i', 0):
    case KEY ('f', 'e', 0):
      is_known = read_file (self, value, end, &self->code_file);
      break;
    case KEY ('o', 'b', 0):
      is_known = read_object (self, value, end, &self->current.module);
      forget_callee (self);
      break;
    case KEY ('c', 'o', 'b'):
      is_known = read_object (self, value, end, &self->callee.module);
      break;
    case KEY ('c', 'f', 'i'):
    case KEY ('c', 'f', 'l'):
      is_known = read_file (self, value, end, &self->callee.file);
      self->has_callee_file = TRUE;
      break;
    case KEY ('c', 'f', 'n'):
      is_known = name_callee (self, read_function_name (self, value, end));
      break;
    case KEY ('c', 'a', 'l'):
      self->calls = 0;
      return hl_scan_fixed (&value, 0, &self->calls) ? NULL : _ ("it has no count of calls");
    case KEY ('j', 'f', 'i'):
      is_known = read_file (self, value, end, &unused);
      break;
    case KEY ('j', 'f', 'n'):
    case KEY ('f', 'r', 'f'):
      is_known = read_function_name (self, value, end) != NULL;
      break;
    case KEY ('j', 'u', 'm'):
    case KEY ('j', 'c', 'n'):
      self->is_jump = TRUE;
      break;
    default:
      break;
    }
  return is_known ? NULL : _ ("it uses a name’s number before that is defined");
}

/* Costs */

static inline gboolean
scan_number (const char **p, guint64 *value)
{
  if ((*p)[0] != '0' || LOWER ((*p)[1]) != 'x')
    return hl_scan_decimal (p, value);
  *p += 2;
  return hl_scan_hex (p, value);
}

static inline gboolean
scan_position (const char **p, guint64 *position)
{
  char sign = **p;
  guint64 value;

  if (hl_is_digit (sign))
    return scan_number (p, position);
  if (sign != '*' && sign != '+' && sign != '-')
    return FALSE;
  ++*p;
  if (sign == '*')
    return TRUE;
  if (!scan_number (p, &value))
    return FALSE;
  *position += sign == '+' ? value : -value;
  return TRUE;
}

static inline gboolean
scan_cost (const char **p, gint64 *cost)
{
  gboolean is_negative = **p == '-';
  guint64 value = 0;

  if (is_negative)
    ++*p;
  if (**p == '.') /* Cachegrind's zero */
    ++*p;
  else if (!scan_number (p, &value))
    return FALSE;
  /* Xdebug and Callgrind have both printed negative differences as unsigned. */
  *cost = (gint64) (is_negative ? -value : value);
  return TRUE;
}

static inline guint32
get_line (const Reader *self)
{
  guint64 line = self->header.line_column < 0 ? 0 : self->positions[self->header.line_column];

  return line <= G_MAXINT32 ? line : 0;
}

static inline HlId
find_location (Reader *self)
{
  const HlCallgrindHeader *header = &self->header;
  HlLocation key = {
    .function = self->current.function,
    .file = self->code_file,
    .line = get_line (self),
    .address = header->address_column < 0 ? 0 : self->positions[header->address_column],
  };
  const HlFunction *function = &self->profile->functions[key.function];

  /* A function that is listed again, for another caller or part, goes through the same places. */
  for (HlId i = self->last_location; i < MIN (self->last_location + 2, self->profile->n_locations);
       i++)
    if (memcmp (&self->profile->locations[i], &key, sizeof key) == 0)
      {
        self->last_location = i;
        return i;
      }

  if (function->line == 0 && function->file == key.file)
    hl_builder_set_function_line (self->builder, key.function, key.line);
  self->last_location = hl_builder_intern_location (self->builder, &key);
  return self->last_location;
}

static void
add_costs (Reader *self, const gint64 *costs, guint n_costs)
{
  const HlCallgrindHeader *header = &self->header;
  gboolean is_call = self->calls != HL_UNKNOWN;
  HlId row = HL_NONE;

  if (is_call)
    row = hl_builder_intern_arc (self->builder, find_location (self), self->callee.function,
                                 self->calls);
  else if (!self->inlined_name)
    row = hl_builder_intern_self_sample (self->builder, find_location (self));

  /* A call's missing costs are zeros that were recorded. */
  for (guint i = 0; i < (is_call ? header->n_events : n_costs); i++)
    {
      guint metric = header->metrics[i];
      gint64 cost = i < n_costs ? costs[i] : 0;

      if (cost == 0 && (!is_call || self->profile->arc_values[metric]))
        continue;
      if (header->factors[metric] != 1)
        cost = hl_builder_scale (self->builder, cost, header->factors[metric]);
      if (is_call)
        hl_builder_add_arc_value (self->builder, row, metric, cost);
      else if (row != HL_NONE)
        hl_builder_add_sample_value (self->builder, row, metric, cost);
      else
        g_array_append_vals (self->inlined,
                             &(Inlined){ .name = self->inlined_name,
                                         .file = self->code_file,
                                         .line = get_line (self),
                                         .metric = metric,
                                         .value = cost },
                             1);
    }
}

/* Moves `*cursor` to the end of what it read. Returns why the line cannot be read, or NULL. */
static inline const char *
read_costs (Reader *self, const char **cursor)
{
  gint64 costs[HL_MAX_METRICS];
  gboolean is_call = self->calls != HL_UNKNOWN;
  const char *p = *cursor;
  guint n_costs = 0;

  for (guint i = 0; i < self->header.n_positions; i++)
    {
      if (!scan_position (&p, &self->positions[i]))
        return _ ("its position is no number");
      p = hl_skip_blanks (p);
    }
  for (; (guchar) *p > ' ' && n_costs < self->header.n_events; n_costs++)
    {
      if (!scan_cost (&p, &costs[n_costs]) || (guchar) *p > ' ')
        return _ ("a cost is not a whole number of 64 bits");
      p = hl_skip_blanks (p);
    }
  *cursor = p;

  if (self->current.function == HL_NONE && (is_call || !self->inlined_name))
    return _ ("no “fn=” line names its function");
  if (is_call && self->callee.function == HL_NONE)
    return _ ("no “cfn=” line names the function that it calls");
  if (!self->is_jump || n_costs > 0)
    add_costs (self, costs, n_costs);
  return NULL;
}

/* Cachegrind does not say which function a header's code was inlined into, beyond its name. */
static void
add_inlined_costs (Reader *self)
{
  for (guint i = 0; i < self->inlined->len; i++)
    {
      const Inlined *cost = &g_array_index (self->inlined, Inlined, i);
      gboolean is_known = g_hash_table_contains (self->hosts, cost->name);
      HlLocation at = {
        .function = hl_id_map_lookup (self->hosts, cost->name),
        .file = cost->file,
        .line = cost->line,
      };
      HlFunction stand_in = {
        .name = cost->name,
        .module = HL_NONE,
        .file = cost->file,
        .line = cost->line,
      };
      HlId sample;

      if (at.function == HL_NONE)
        at.function = hl_builder_intern_function (self->builder, &stand_in, 0);
      if (!is_known)
        hl_id_map_insert (self->hosts, cost->name, at.function);
      sample = hl_builder_intern_self_sample (self->builder,
                                              hl_builder_intern_location (self->builder, &at));
      hl_builder_add_sample_value (self->builder, sample, cost->metric, cost->value);
    }
}

/* Lines */

/* Reads a line that holds no costs. Returns why it cannot be read, or NULL. */
static const char *
read_words (Reader *self, const char *line, const char *end)
{
  const char *p = line;

  if (line == end || *line == '#')
    return NULL;
  while (g_ascii_isalpha (*p))
    p++;
  if (*p == '=' && p - line >= 2)
    return read_specification (self, line, p, end);
  /* Other text before the events is a title. */
  if (hl_callgrind_header_read (&self->header, line, end) || self->header.n_events == 0)
    return NULL;
  return _ ("it is neither a cost, a name nor a header");
}

static void
read_lines (Reader *self, const char *p, const char *end)
{
  while (p < end)
    {
      const char *line = hl_skip_blanks (p);
      gboolean is_cost = self->header.n_events > 0
                         && (hl_is_digit (*line) || *line == '+' || *line == '-' || *line == '*');
      const char *problem = NULL;

      p = line;
      self->line_number++;
      if (is_cost)
        {
          problem = read_costs (self, &p);
          self->is_jump = FALSE;
          if (self->calls != HL_UNKNOWN)
            forget_callee (self);
        }
      if (*p != '\n')
        {
          p = memchr (p, '\n', end - p);
          if (!p)
            p = end;
        }
      if (!is_cost)
        problem = read_words (self, line, hl_trim_end (line, p));
      if (G_UNLIKELY (problem))
        hl_format_skip_line (self->builder, self->line_number, problem);
      p++;
    }
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  Reader self = {
    .builder = context->builder,
    .profile = hl_builder_peek (context->builder),
    .current = { .module = HL_NONE, .file = HL_NONE, .function = HL_NONE },
    .callee = { .module = HL_NONE, .file = HL_NONE, .function = HL_NONE },
    .code_file = HL_NONE,
    .calls = HL_UNKNOWN,
    .inlined = g_array_new (FALSE, FALSE, sizeof (Inlined)),
    .hosts = g_hash_table_new (NULL, NULL),
  };
  const char *lines;
  gsize length;

  hl_builder_set_shape (self.builder, HL_SHAPE_ARCS);
  hl_callgrind_header_init (&self.header, self.builder);
  while ((lines = hl_input_read_lines (context->input, &length)))
    {
      /* Callgrind ends with its totals, so any other open line was cut, perhaps inside a number. */
      if (lines[length - 1] != '\n' && self.header.producer == HL_PRODUCER_CALLGRIND
          && !strcasestr (lines, "totals:"))
        break;
      read_lines (&self, lines, lines + length);
    }
  if (self.calls != HL_UNKNOWN)
    hl_builder_add_note (
        self.builder, HL_NOTE_PARTIAL,
        _ ("The file ends before the cost of its last call, so it was cut short."));
  add_inlined_costs (&self);
  if (self.profile->n_metrics > 0)
    hl_callgrind_header_finish (&self.header);

  hl_callgrind_header_clear (&self.header);
  hl_callgrind_names_clear (&self.files);
  hl_callgrind_names_clear (&self.functions);
  hl_callgrind_names_clear (&self.objects);
  g_array_unref (self.inlined);
  g_hash_table_unref (self.hosts);
  if (self.profile->n_metrics == 0)
    return hl_format_fail_at_line (error, self.line_number,
                                   _ ("The file ends before its “events:” line"));
  return TRUE;
}

const HlFormat hl_callgrind_format = {
  .name = "callgrind",
  .score = score,
  .load = load,
};
