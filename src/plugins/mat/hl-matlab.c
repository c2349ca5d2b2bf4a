/* MATLAB's FunctionTable has each function's total time, the time of its calls to each child, and
 * the time of each of its lines with what that calls. Its own viewer takes the self time to be the
 * total less the children's times. A call back into a function that is running has no time.
 *
 * The table does not say which line calls which child, and a profile needs that. So each child's
 * time is placed on lines that have that much to spare: those whose source names the child, or else
 * those that the figures suggest. What is left of a line is its self time. However they are placed,
 * the times of functions, of their calls and of whole lines stay as MATLAB has them. */

#include "plugins/mat/hl-mat-profiles.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>

/* Each child of a function is tried on each line. Real functions stay far below this many tries. */
#define MAX_TRIES 4000000

/* As HL_MAT_CHILD and HL_MAT_LINE lie in memory. */
typedef struct
{
  gint64 number; /* a child's index, or a line's number */
  gint64 count;
  gint64 time_ns;
} Row;

typedef struct
{
  guint32 stack;
  gint64 hits;
  gint64 spare_ns; /* not yet given to a call */
} Line;

typedef struct
{
  guint32 stack;
  gint64 count; /* HOTLINE_UNKNOWN once it has been added */
  gint64 unplaced_ns;
  GPtrArray *sites; /* the Lines that name it */
} Child;

typedef struct
{
  HotlineReader *reader;
  guint32 time;
  guint32 hits;
  gsize n_functions;
  HotlineFrame *frames; /* for each function, without a line */
  gboolean has_placed_calls;
} Reader;

static guint32
add_line (Reader *self, gsize function, guint32 line)
{
  HotlineFrame frame = self->frames[function];

  frame.line = line;
  return self->reader->add_stack (self->reader, HOTLINE_NO_STACK, &frame);
}

static gboolean
is_in_name (char c)
{
  return g_ascii_isalnum (c) || c == '_';
}

/* What the source says to call "strfun/private/escape", "file>local" or "Shape.get.area". An
 * anonymous function is called by the name of some variable, so it gives NULL. */
static const char *
get_called_name (const char *function)
{
  const char *name = function + strlen (function);

  while (name > function && is_in_name (name[-1]))
    name--;
  return *name && !strstr (function, "@(") ? name : NULL;
}

static gboolean
has_word (const char *text, const char *word)
{
  for (const char *at = text; (at = strstr (at, word)); at++)
    if ((at == text || !is_in_name (at[-1])) && !is_in_name (at[strlen (word)]))
      return TRUE;
  return FALSE;
}

static GPtrArray *
list_naming_lines (HotlineReader *reader, GArray *lines, const char *function)
{
  const char *name = get_called_name (function);
  GPtrArray *sites = g_ptr_array_new ();

  for (guint i = 0; name && i < lines->len; i++)
    {
      Line *line = &g_array_index (lines, Line, i);
      const char *text = reader->get_source_line (reader, line->stack);

      if (text && has_word (text, name))
        g_ptr_array_add (sites, line);
    }
  return sites;
}

/* The count of calls is known for a line only if that makes all of them. */
static void
place (Reader *self, Child *child, Line *line, gint64 time_ns, gboolean is_only_site)
{
  time_ns = MIN (time_ns, MIN (child->unplaced_ns, line->spare_ns));
  if (time_ns == 0 && !is_only_site)
    return;
  self->reader->add_calls (self->reader, line->stack, child->stack,
                           is_only_site ? child->count : HOTLINE_UNKNOWN, self->time, time_ns);
  if (is_only_site)
    child->count = HOTLINE_UNKNOWN;
  child->unplaced_ns -= time_ns;
  line->spare_ns -= time_ns;
  self->has_placed_calls = TRUE;
}

static void
place_by_source (Reader *self, Child *child)
{
  double spare_ns = 0, share;

  for (guint i = 0; i < child->sites->len; i++)
    spare_ns += (double) ((Line *) child->sites->pdata[i])->spare_ns;
  share = spare_ns > (double) child->unplaced_ns ? (double) child->unplaced_ns / spare_ns : 1;
  for (guint i = 0; i < child->sites->len; i++)
    {
      Line *line = child->sites->pdata[i];

      /* Rounding up leaves nothing over. */
      place (self, child, line, (gint64) (share * (double) line->spare_ns) + 1,
             child->sites->len == 1);
    }
}

/* A line that ran as often as the child was called, and has the time, is taken to make all calls.
 * Of several, it is the one that they explain best. */
static void
place_by_count (Reader *self, Child *child, GArray *lines)
{
  Line *best = NULL;

  for (guint i = 0; i < lines->len; i++)
    {
      Line *line = &g_array_index (lines, Line, i);

      if (line->hits == child->count && line->spare_ns >= child->unplaced_ns
          && (!best || line->spare_ns < best->spare_ns))
        best = line;
    }
  if (best)
    place (self, child, best, child->unplaced_ns, TRUE);
}

static int
compare_spare_times (gconstpointer left, gconstpointer right)
{
  const Line *a = *(Line *const *) left;
  const Line *b = *(Line *const *) right;

  return (a->spare_ns < b->spare_ns) - (a->spare_ns > b->spare_ns);
}

/* Failing all else, calls are most likely where most time is unexplained. */
static void
place_by_time (Reader *self, GArray *children, GArray *lines)
{
  g_autoptr (GPtrArray) sorted = g_ptr_array_new ();
  guint next = 0;

  for (guint i = 0; i < lines->len; i++)
    g_ptr_array_add (sorted, &g_array_index (lines, Line, i));
  g_ptr_array_sort (sorted, compare_spare_times);
  for (guint i = 0; i < children->len; i++)
    for (Child *child = &g_array_index (children, Child, i);
         child->unplaced_ns > 0 && next < sorted->len;)
      {
        Line *line = sorted->pdata[next];

        place (self, child, line, child->unplaced_ns, FALSE);
        if (line->spare_ns == 0)
          next++;
      }
}

/* Those that one line names come first, as they have no choice; then the costliest. */
static int
compare_children (gconstpointer left, gconstpointer right)
{
  const Child *a = left;
  const Child *b = right;

  if ((a->sites->len == 1) != (b->sites->len == 1))
    return a->sites->len == 1 ? -1 : 1;
  return (a->unplaced_ns < b->unplaced_ns) - (a->unplaced_ns > b->unplaced_ns);
}

static void
place_children (Reader *self, GArray *children, GArray *lines)
{
  g_array_sort (children, compare_children);
  for (guint i = 0; i < children->len; i++)
    place_by_source (self, &g_array_index (children, Child, i));
  for (guint i = 0; i < children->len; i++)
    {
      Child *child = &g_array_index (children, Child, i);

      if (child->sites->len == 0 && child->unplaced_ns > 0)
        place_by_count (self, child, lines);
    }
  place_by_time (self, children, lines);
}

/* Gives the lines their self times, and the function itself the rest, such as the time to enter it.
 * With a coarse clock or with recursion, the lines may add up to more than there is. */
static void
add_self_times (Reader *self, guint32 function, GArray *lines, gint64 self_ns)
{
  double spare_ns = 0, share;

  for (guint i = 0; i < lines->len; i++)
    spare_ns += (double) g_array_index (lines, Line, i).spare_ns;
  share = spare_ns > (double) self_ns ? (double) self_ns / spare_ns : 1;
  for (guint i = 0; i < lines->len; i++)
    {
      const Line *line = &g_array_index (lines, Line, i);
      gint64 time_ns = MIN ((gint64) (share * (double) line->spare_ns), self_ns);

      self->reader->add_cost (self->reader, line->stack, self->time, time_ns);
      self->reader->add_cost (self->reader, line->stack, self->hits, line->hits);
      self_ns -= time_ns;
    }
  self->reader->add_cost (self->reader, function, self->time, self_ns);
}

/* Returns NULL if a row is out of range. */
static const Row *
get_rows (GVariant *array, gint64 max_number, gsize *n_rows)
{
  static const Row none;
  const Row *rows = g_variant_get_fixed_array (array, n_rows, sizeof (Row));

  for (gsize i = 0; i < *n_rows; i++)
    if (rows[i].number < 0 || rows[i].number > max_number || !hl_mat_is_figure (rows[i].count)
        || !hl_mat_is_figure (rows[i].time_ns))
      return NULL;
  return rows ? rows : &none;
}

static GArray *
list_lines (Reader *self, gsize function, const Row *rows, gsize n_rows)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (Line));

  for (const Row *row = rows; row < rows + n_rows; row++)
    {
      Line line = { .stack = add_line (self, function, row->number),
                    .hits = row->count,
                    .spare_ns = row->time_ns };

      g_array_append_val (lines, line);
    }
  return lines;
}

static void
clear_child (gpointer child)
{
  g_ptr_array_unref (((Child *) child)->sites);
}

static gboolean
add_function (Reader *self, gsize function, GVariant *row)
{
  HotlineReader *reader = self->reader;
  g_autoptr (GVariant) child_array = NULL;
  g_autoptr (GVariant) line_array = NULL;
  g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (Child));
  g_autoptr (GArray) lines = NULL;
  guint32 stack = add_line (self, function, 0);
  const Row *child_rows, *line_rows;
  gsize n_children, n_lines;
  gint64 total_ns, self_ns, n_calls;

  g_variant_get (row, "(&s&sxx**)", NULL, NULL, &total_ns, &n_calls, &child_array, &line_array);
  child_rows = get_rows (child_array, (gint64) self->n_functions - 1, &n_children);
  line_rows = get_rows (line_array, G_MAXINT32, &n_lines);
  if (!child_rows || !line_rows || !hl_mat_is_figure (total_ns) || !hl_mat_is_figure (n_calls))
    return FALSE;
  if (n_children * n_lines > MAX_TRIES)
    {
      reader->warn (reader, _ ("the lines of a function, which has too many lines and callees"));
      n_lines = 0;
    }
  reader->add_call_count (reader, stack, n_calls);
  reader->add_total (reader, stack, self->time, total_ns);

  lines = list_lines (self, function, line_rows, n_lines);
  g_array_set_clear_func (children, clear_child);
  self_ns = total_ns;
  for (const Row *call = child_rows; call < child_rows + n_children; call++)
    {
      Child child = {
        .stack = add_line (self, call->number, 0),
        .count = call->count,
        .unplaced_ns = (gsize) call->number == function ? 0 : call->time_ns,
        .sites = list_naming_lines (reader, lines, self->frames[call->number].function),
      };

      self_ns = MAX (self_ns - child.unplaced_ns, 0);
      g_array_append_val (children, child);
    }
  place_children (self, children, lines);
  for (guint i = 0; i < children->len; i++)
    {
      const Child *child = &g_array_index (children, Child, i);

      if (child->count != HOTLINE_UNKNOWN || child->unplaced_ns > 0)
        reader->add_calls (reader, stack, child->stack, child->count, self->time,
                           child->unplaced_ns);
    }
  add_self_times (self, stack, lines, self_ns);
  return TRUE;
}

static HotlineFrame
make_frame (const char *name, const char *path)
{
  const char *local = strchr (name, '>');
  const char *suffix = strrchr (path, '.');
  HotlineFrame frame = { .function = name };

  /* A method comes as "Shape.Shape>Shape.area", of which a narrow column would show only the file.
   */
  if (local && strchr (local, '.') && !strchr (local, '@'))
    frame.function = local + 1;
  if (suffix && g_str_has_prefix (suffix, ".mex"))
    frame.module = path;
  else if (*path)
    frame.file = path;
  return frame;
}

gboolean
hl_matlab_add_profile (HotlineReader *reader, GVariant *functions)
{
  gsize n_functions = g_variant_n_children (functions);
  g_autofree HotlineFrame *frames = g_new0 (HotlineFrame, n_functions);
  Reader self = { .reader = reader, .n_functions = n_functions, .frames = frames };

  self.time = reader->add_metric (reader, "time", HOTLINE_UNIT_NANOSECONDS);
  self.hits = reader->add_metric (reader, "hits", HOTLINE_UNIT_COUNT);
  for (gsize f = 0; f < n_functions; f++)
    {
      const char *name, *path;

      g_variant_get_child (functions, f, "(&s&sxx**)", &name, &path, NULL, NULL, NULL, NULL);
      frames[f] = make_frame (name, path);
    }
  for (gsize f = 0; f < n_functions && !reader->is_cancelled (reader); f++)
    {
      g_autoptr (GVariant) row = g_variant_get_child_value (functions, f);

      if (!add_function (&self, f, row))
        return FALSE;
    }
  if (self.has_placed_calls)
    reader->note (reader, _ ("MATLAB does not say which line makes which call. Calls are placed by "
                             "the source and by their figures, so the calls and the self time of "
                             "a line are estimates. Its total is as measured."));
  return TRUE;
}
