/* line_profiler times a line with all that it calls, and records no callers. So where one timed
 * function calls another, the file holds that time twice, and only the source can tell where.
 *
 * A function's time is shared among the lines that call it by name, in proportion to their own
 * times and up to those. That is exact if it has one caller. It misses calls through other code.
 */

#include "formats/python/hl-lprof-calls.h"

#include <math.h>

#include "symbols/hl-source-file.h"

#define MAX_SOURCE_BYTES (1 << 20)
/* Each function has a row of the table of who reaches whom. */
#define MAX_FUNCTIONS 2048
/* Decorators stand between a function's first line and its "def". */
#define MAX_DECORATOR_LINES 32

/* Comments and plain strings are matched only to be passed over. */
#define CALL_PATTERN                                                                               \
  "#.*|(?<!f)\"[^\"{]*\"|(?<!f)'[^'{]*'|\\bdef\\s+\\w+"                                            \
  "|(?|\\b(?:map\\(|filter\\(|key=)(?:\\w+\\.)*(\\w+)|\\b(\\w+)\\s*\\()"

typedef struct
{
  char **source; /* the lines of its file; NULL unless the function stands there */
  char *name;    /* by which it is called; nullable */
  gint64 time_ns;
} Function;

typedef struct
{
  HlBuilder *builder;
  const HlProfile *profile;
  GArray *lines;
  Function *functions;
  GHashTable *sites; /* from a name to the indices of the lines that call it */
  guint8 *reaches;   /* [caller * n_functions + callee], by the arcs so far */
} Calls;

/* Returns NULL for a file that cannot be read, is empty, or is too long to search. */
static GStrv
read_lines (const char *path)
{
  g_autoptr (GBytes) bytes = hl_source_file_read (path, NULL);
  gsize length = bytes ? g_bytes_get_size (bytes) : 0;
  g_autofree char *text = NULL;

  if (length == 0 || length > MAX_SOURCE_BYTES)
    return NULL;
  text = g_strndup (g_bytes_get_data (bytes, NULL), length);
  return g_strsplit (text, "\n", -1);
}

/* kernprof writes its file to the folder to which the paths are relative. */
static GStrv
read_source (const char *path, const char *folder)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *recorded = g_canonicalize_filename (path, NULL);
  g_autofree char *below = folder ? g_build_filename (folder, path, NULL) : NULL;
  g_autofree char *beside = folder ? g_build_filename (folder, name, NULL) : NULL;
  GStrv lines = read_lines (below && !g_path_is_absolute (path) ? below : recorded);

  return lines || !beside ? lines : read_lines (beside);
}

/* The name after "def" or "class", if the line starts with that word; or NULL. */
static char *
dup_defined_name (const char *line, const char *keyword)
{
  line += strspn (line, " \t");
  if (g_str_has_prefix (line, "async "))
    line += strlen ("async ");
  if (!g_str_has_prefix (line, keyword))
    return NULL;
  line += strlen (keyword);
  return g_strndup (line, strcspn (line, "([: "));
}

/* The name by which the function is called, or NULL if the source is of another version. */
static char *
dup_called_name (const HlFunction *function, char **source)
{
  const char *dot = strrchr (function->name, '.');
  guint end = MIN (g_strv_length (source), function->line + MAX_DECORATOR_LINES);
  g_autofree char *name = NULL;
  guint i = function->line - 1;

  if (i >= end || (source[i][strspn (source[i], " \t")] != '@' && !strstr (source[i], "def ")))
    return NULL;
  for (; !name && i < end; i++)
    name = dup_defined_name (source[i], "def ");
  if (!name || !g_str_equal (name, dot ? dot + 1 : function->name))
    return NULL;
  /* A constructor is called by the name of its class. */
  while (g_str_equal (name, "__init__") && i-- > 0)
    {
      char *class_name = dup_defined_name (source[i], "class ");

      if (class_name)
        return class_name;
    }
  return g_steal_pointer (&name);
}

static void
add_site (Calls *self, const char *name, guint line)
{
  GArray *sites = g_hash_table_lookup (self->sites, name);

  if (sites && (sites->len == 0 || g_array_index (sites, guint, sites->len - 1) != line))
    g_array_append_val (sites, line);
}

static void
find_sites (Calls *self)
{
  g_autoptr (GRegex) pattern = g_regex_new (CALL_PATTERN, G_REGEX_RAW, 0, NULL);
  char **source = NULL;
  guint n_source_lines = 0;

  for (guint i = 0; i < self->lines->len; i++)
    {
      const HlLprofLine *line = &g_array_index (self->lines, HlLprofLine, i);
      const HlLocation *at = &self->profile->locations[line->location];
      Function *function = &self->functions[at->function];
      g_autoptr (GMatchInfo) match = NULL;

      if (__builtin_add_overflow (function->time_ns, line->time_ns, &function->time_ns))
        function->time_ns = 0;
      if (source != function->source)
        {
          source = function->source;
          n_source_lines = source ? g_strv_length (source) : 0;
        }
      if (!source || at->line == 0 || at->line > n_source_lines)
        continue;
      for (g_regex_match (pattern, source[at->line - 1], 0, &match); g_match_info_matches (match);
           g_match_info_next (match, NULL))
        {
          g_autofree char *name = g_match_info_fetch (match, 1);

          if (name)
            add_site (self, name, i);
        }
    }
}

/* Returns the function that holds the line. Returns HL_NONE if the line has no time left, or if its
 * call would be recursive, so that the callee's time would be taken off itself. */
static HlId
find_caller (const Calls *self, const HlLprofLine *line, HlId callee)
{
  HlId caller = self->profile->locations[line->location].function;

  if (line->time_ns <= 0 || self->reaches[callee * self->profile->n_functions + caller])
    return HL_NONE;
  return caller;
}

/* Whatever reaches the caller now reaches all that the callee does. */
static void
mark_reach (Calls *self, HlId caller, HlId callee)
{
  gsize n = self->profile->n_functions;

  for (gsize from = 0; from < n; from++)
    if (self->reaches[from * n + caller] && !self->reaches[from * n + callee])
      for (gsize to = 0; to < n; to++)
        self->reaches[from * n + to] |= self->reaches[callee * n + to];
}

static void
add_calls_to (Calls *self, HlId callee, guint metric)
{
  const Function *function = &self->functions[callee];
  const GArray *sites = g_hash_table_lookup (self->sites, function->name);
  gint64 left_ns = function->time_ns;
  double room_ns = 0;

  for (guint i = 0; i < sites->len; i++)
    {
      HlLprofLine *line =
          &g_array_index (self->lines, HlLprofLine, g_array_index (sites, guint, i));

      if (find_caller (self, line, callee) != HL_NONE)
        room_ns += line->time_ns;
    }
  for (guint i = 0; i < sites->len && left_ns > 0 && room_ns > 0; i++)
    {
      HlLprofLine *line =
          &g_array_index (self->lines, HlLprofLine, g_array_index (sites, guint, i));
      HlId caller = find_caller (self, line, callee);
      gint64 cost_ns;

      if (caller == HL_NONE)
        continue;
      cost_ns = llround (line->time_ns * MIN (left_ns / room_ns, 1));
      cost_ns = MIN (cost_ns, MIN (line->time_ns, left_ns));
      room_ns -= line->time_ns;
      left_ns -= cost_ns;
      line->time_ns -= cost_ns;
      hl_builder_add_arc_value (
          self->builder, hl_builder_intern_arc (self->builder, line->location, callee, HL_UNKNOWN),
          metric, cost_ns);
      mark_reach (self, caller, callee);
    }
}

static int
compare_times (gconstpointer left, gconstpointer right, gpointer data)
{
  const Function *functions = data;
  gint64 a = functions[*(const HlId *) left].time_ns;
  gint64 b = functions[*(const HlId *) right].time_ns;

  return (a > b) - (a < b);
}

static void
add_all_calls (Calls *self, GPtrArray *sources, guint metric)
{
  guint n = self->profile->n_functions;
  g_autoptr (GArray) callees = g_array_new (FALSE, FALSE, sizeof (HlId));

  for (HlId f = 0; f < n; f++)
    {
      char **source = sources->pdata[self->profile->functions[f].file];
      char *name = source ? dup_called_name (&self->profile->functions[f], source) : NULL;

      self->reaches[f * n + f] = TRUE;
      if (!name)
        continue;
      self->functions[f] = (Function){ .source = source, .name = name };
      g_hash_table_insert (self->sites, name, g_array_new (FALSE, FALSE, sizeof (guint)));
      g_array_append_val (callees, f);
    }
  find_sites (self);
  /* Of functions that call each other, the one with more time is taken for the outer. */
  g_array_sort_with_data (callees, compare_times, self->functions);
  for (guint i = 0; i < callees->len; i++)
    add_calls_to (self, g_array_index (callees, HlId, i), metric);
  for (HlId f = 0; f < n; f++)
    g_free (self->functions[f].name);
}

void
hl_lprof_add_calls (HlLoadContext *context, GArray *lines, guint metric)
{
  const HlProfile *profile = hl_builder_peek (context->builder);
  gsize n = profile->n_functions <= MAX_FUNCTIONS ? profile->n_functions : 0;
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  g_autoptr (GHashTable) sites =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_array_unref);
  g_autofree Function *functions = g_new0 (Function, n);
  g_autofree guint8 *reaches = g_new0 (guint8, n * n);
  Calls self = {
    .builder = context->builder,
    .profile = profile,
    .lines = lines,
    .functions = functions,
    .sites = sites,
    .reaches = reaches,
  };

  if (n < 2)
    return;
  for (HlId i = 0; i < profile->n_files; i++)
    g_ptr_array_add (sources, read_source (profile->files[i], context->folder));
  add_all_calls (&self, sources, metric);
}
