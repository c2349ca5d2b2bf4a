/* Reads Massif's snapshots of the heap, of which the largest that has a tree is shown.
 *
 * A tree is inverted: under its root are the places that allocate, and under each, its callers.
 */

#include <glib/gi18n.h>

#include "formats/hl-format.h"
#include "formats/hl-id-map.h"
#include "formats/hl-names.h"
#include "formats/io/hl-scan.h"

/* Massif itself stops at 200 callers. The limit keeps the cost of a line bounded. */
#define MAX_DEPTH 1024
/* How many callers Massif keeps without --depth. */
#define DEFAULT_DEPTH 30

typedef enum
{
  HEAP,
  EXTRA,
  STACKS,
  N_SIZES,
} Size;

static const struct
{
  const char *name, *description, *placeholder;
} metrics[N_SIZES] = {
  { .name = "mem_heap_B",
    .description = N_ ("Bytes in use on the heap at the peak"),
    .placeholder = "(not listed)" },
  { .name = "mem_heap_extra_B",
    .description = N_ ("The allocator’s overhead at the peak"),
    .placeholder = "(heap overhead)" },
  { .name = "mem_stacks_B",
    .description = N_ ("Bytes on the stacks at the peak"),
    .placeholder = "(stacks)" },
};

typedef struct
{
  guint64 number;
  gint64 sizes[N_SIZES];
  gboolean is_peak;
  guint64 tree_line; /* the line before the tree's first; 0 without a tree */
  GString *tree;
} Snapshot;

typedef struct
{
  guint64 n_children; /* that are still to come */
  gint64 bytes;       /* that no child has taken */
  guint64 address;
  HlLocation location;
} Node;

typedef struct
{
  HlBuilder *builder;
  GHashTable *functions; /* an id map, by the text of a name and module */
  GArray *path;          /* Node, from the root */
  guint64 depth;         /* the most addresses that Massif kept of a stack */
} Reader;

static HlScore
score (const char *prefix, gsize length)
{
  const char *cursor = prefix, *line, *end;
  gboolean has_command = FALSE;

  for (guint i = 0; i < 20 && (line = hl_next_line (&cursor, &end)); i++)
    {
      if (has_command && hl_scan_word (&line, "time_unit:"))
        return HL_SCORE_CERTAIN;
      has_command |= hl_scan_word (&line, "cmd:");
    }
  return HL_SCORE_NO;
}

/* Cuts " (in MODULE)" or " (FILE:LINE)" off a name. Paths may hold brackets too. */
static char *
cut_place (char *name)
{
  char *p = name + strlen (name);
  guint depth = 0;

  if (p == name || p[-1] != ')')
    return NULL;
  for (char *last = --p; p > name; p--)
    {
      if (*p == ')')
        depth++;
      else if (*p == '(')
        depth--;
      if (depth > 0)
        continue;
      if (p[-1] != ' ' || !(g_str_has_prefix (p, "(in ") || hl_is_digit (last[-1])))
        break;
      p[-1] = '\0';
      *last = '\0';
      return p + 1;
    }
  return NULL;
}

/* Functions go by name alone, as a line's file may be that of code inlined from elsewhere. */
static HlLocation
read_location (Reader *self, const char *text)
{
  g_autofree char *name = g_strdup (text);
  const char *place = cut_place (name);
  const char *module = place && g_str_has_prefix (place, "in ") ? place + 3 : NULL;
  const char *colon = place && !module ? strrchr (place, ':') : NULL;
  g_autofree char *key = g_strconcat (name, "\n", module, NULL);
  HlLocation at = { .function = hl_id_map_lookup (self->functions, key), .file = HL_NONE };

  if (colon)
    {
      at.file = hl_builder_intern_file (self->builder, place, colon - place);
      at.line = g_ascii_strtoull (colon + 1, NULL, 10);
    }
  if (at.function == HL_NONE)
    {
      HlFunction function = {
        .name = g_str_equal (name, "???") ? HL_UNKNOWN_FUNCTION : name,
        .module = module ? hl_builder_intern_module (self->builder, &(HlModule){ .path = module })
                         : HL_NONE,
        .file = at.file,
      };

      at.function = hl_names_intern_function (self->builder, function, 0);
      hl_id_map_insert (self->functions, g_steal_pointer (&key), at.function);
    }
  return at;
}

static void
add_cost (Reader *self, HlId stack, Size size, gint64 bytes)
{
  if (bytes == 0)
    return;
  if (stack == HL_NONE)
    stack = hl_builder_intern_stack (
        self->builder, HL_NONE,
        hl_builder_intern_placeholder (self->builder, metrics[size].placeholder));
  hl_builder_add_sample_value (self->builder, hl_builder_intern_sample (self->builder, stack), size,
                               bytes);
}

/* Whether the path is as long as Massif lets one be, and has not reached the start of a thread.
 * Inlined functions share an address, and count as one. */
static gboolean
is_cut_off (const Reader *self)
{
  static const char *const starts[] = { "main", "(below main)", "clone", "clone3", NULL };
  const Node *nodes = (const Node *) self->path->data;
  const Node *last = &nodes[self->path->len - 1];
  guint n_addresses = 0;

  for (const Node *node = nodes + 1; node <= last; node++)
    if (node->address != 0 && node->address != node[-1].address)
      n_addresses++;
  return n_addresses >= self->depth && last->address != 0
         && !g_strv_contains (
             starts, hl_builder_peek (self->builder)->functions[last->location.function].name);
}

/* Removes the last node of the path. The bytes that none of its callers accounts for belong to the
 * stack that starts at it. */
static void
close_node (Reader *self)
{
  const Node *nodes = (const Node *) self->path->data;
  guint last = self->path->len - 1;
  HlId stack = HL_NONE;

  if (nodes[last].bytes > 0 && is_cut_off (self))
    {
      stack = hl_builder_intern_stack (
          self->builder, HL_NONE, hl_builder_intern_placeholder (self->builder, HL_BROKEN_STACK));
      hl_builder_add_note (self->builder, HL_NOTE_MISSING,
                           _ ("Some stacks are deeper than Massif kept, so the totals of outer "
                              "functions are too low. Record with a greater --depth."));
    }
  for (guint i = last; i > 0 && nodes[last].bytes > 0; i--)
    {
      HlLocation at = nodes[i].location;

      at.is_inlined = i < last && nodes[i].address && nodes[i + 1].address == nodes[i].address
                      && nodes[i + 1].location.function != at.function;
      stack = hl_builder_intern_stack (self->builder, stack,
                                       hl_builder_intern_location (self->builder, &at));
    }
  add_cost (self, stack, HEAP, nodes[last].bytes);
  g_array_set_size (self->path, last);
}

/* Reads "nCHILDREN: BYTES 0xADDRESS: NAME (PLACE)". */
static gboolean
open_node (Reader *self, const char *p)
{
  Node *parent = &g_array_index (self->path, Node, self->path->len - 1);
  Node node = { 0 };

  if (!hl_scan_word (&p, "n") || !hl_scan_decimal (&p, &node.n_children) || !hl_scan_word (&p, ": ")
      || !hl_scan_fixed (&p, 0, &node.bytes) || !hl_scan_word (&p, " ")
      || node.bytes > parent->bytes || self->path->len > MAX_DEPTH)
    return FALSE;
  if (hl_scan_word (&p, "0x") && hl_scan_hex (&p, &node.address) && hl_scan_word (&p, ": "))
    node.location = read_location (self, p);
  else if (strstr (p, "threshold"))
    {
      HlId location = hl_builder_intern_placeholder (self->builder, "(below threshold)");

      node.location = hl_builder_peek (self->builder)->locations[location];
    }
  else
    return FALSE;
  parent->bytes -= node.bytes;
  parent->n_children--;
  g_array_append_val (self->path, node);
  return TRUE;
}

static void
add_snapshot (HlBuilder *builder, const Snapshot *snapshot, guint64 depth)
{
  g_autoptr (GHashTable) functions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (Node));
  g_auto (GStrv) lines = g_strsplit (snapshot->tree->str, "\n", -1);
  Reader self = { .builder = builder, .functions = functions, .path = path, .depth = depth };
  Node root = { .bytes = snapshot->sizes[HEAP] };
  guint first = strspn (snapshot->tree->str, "\n");
  const char *p = snapshot->tree->str + first;
  gboolean is_whole = hl_scan_word (&p, "n") && hl_scan_decimal (&p, &root.n_children);
  guint64 number = snapshot->tree_line + 1 + first;

  g_array_append_val (path, root);
  for (guint i = first + 1; path->len > 0;)
    if (!is_whole || g_array_index (path, Node, path->len - 1).n_children == 0)
      close_node (&self);
    else
      {
        while (lines[i] && !*lines[i])
          i++;
        number = snapshot->tree_line + 1 + i;
        is_whole = lines[i] && open_node (&self, lines[i]);
        i++;
      }
  if (!is_whole && snapshot->tree_line)
    hl_builder_add_note (builder, HL_NOTE_PARTIAL,
                         _ ("The tree of the heap is cut short or damaged at line %llu."),
                         (unsigned long long) number);
  add_cost (&self, HL_NONE, EXTRA, snapshot->sizes[EXTRA]);
  add_cost (&self, HL_NONE, STACKS, snapshot->sizes[STACKS]);
}

static double
sum_sizes (const Snapshot *self)
{
  return (double) self->sizes[HEAP] + (double) self->sizes[EXTRA] + (double) self->sizes[STACKS];
}

/* Massif's own peak is best. Failing that, a snapshot with a tree is, and then the larger. */
static gboolean
is_better (const Snapshot *next, const Snapshot *best)
{
  gboolean next_has_tree = next->tree_line != 0;
  gboolean best_has_tree = best->tree_line != 0;

  if (best->is_peak || next->is_peak)
    return !best->is_peak;
  if (next_has_tree != best_has_tree)
    return next_has_tree;
  return sum_sizes (next) >= sum_sizes (best);
}

/* Keeps the better of the two, and empties `next`. */
static void
finish_snapshot (Snapshot *best, Snapshot *next)
{
  GString *spare = next->tree;

  if (is_better (next, best))
    {
      spare = best->tree;
      *best = *next;
    }
  *next = (Snapshot){ .tree = g_string_truncate (spare, 0) };
}

static gboolean
read_size (Snapshot *snapshot, const char *line)
{
  for (Size size = 0; size < N_SIZES; size++)
    if (hl_scan_word (&line, metrics[size].name))
      return hl_scan_word (&line, "=") && hl_scan_fixed (&line, 0, &snapshot->sizes[size])
             && !*line;
  return FALSE;
}

static guint64
read_depth (const char *options)
{
  const char *option = g_strrstr (options, "--depth=");

  return option ? g_ascii_strtoull (option + strlen ("--depth="), NULL, 10) : DEFAULT_DEPTH;
}

static void
add_notes (HlBuilder *builder, const Snapshot *best)
{
  g_autofree char *stacks = g_format_size_full (best->sizes[STACKS], G_FORMAT_SIZE_IEC_UNITS);

  if (!best->tree_line)
    hl_builder_add_note (builder, HL_NOTE_INFO, _ ("No snapshot has a tree of the heap."));
  else if (!best->is_peak)
    hl_builder_add_note (builder, HL_NOTE_INFO,
                         _ ("Massif marked no peak, as when nothing is freed. This is snapshot "
                            "%llu, the largest that has a tree."),
                         (unsigned long long) best->number);
  if (best->sizes[STACKS] > best->sizes[HEAP])
    hl_builder_add_note (builder, HL_NOTE_INFO,
                         _ ("The stacks held more than the heap: %s. Massif does not say whose."),
                         stacks);
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_autoptr (GString) first = g_string_new (NULL), second = g_string_new (NULL);
  Snapshot best = { .tree = first }, next = { .tree = second };
  HlBuilder *builder = context->builder;
  gboolean is_cut = FALSE;
  guint64 depth = DEFAULT_DEPTH;
  gsize length;
  char *text;

  for (Size size = 0; size < N_SIZES; size++)
    hl_builder_intern_metric (builder, metrics[size].name, _ (metrics[size].description),
                              HL_UNIT_BYTES);
  while ((text = hl_input_read_line (context->input, &length)))
    {
      guint64 number = hl_input_get_line_number (context->input);
      const char *line = hl_skip_blanks (text);

      text[hl_trim_end (line, text + length) - text] = '\0';
      if (hl_scan_word (&line, "snapshot="))
        {
          finish_snapshot (&best, &next);
          hl_scan_decimal (&line, &next.number);
          is_cut = TRUE;
        }
      else if (next.tree_line)
        {
          if (*line != '#')
            g_string_append (next.tree, line);
          g_string_append_c (next.tree, '\n');
          is_cut = hl_input_line_is_unterminated (context->input) && *line
                   && !strchr (").?", line[strlen (line) - 1]);
        }
      else if (hl_scan_word (&line, "desc:"))
        depth = read_depth (line);
      else if (hl_scan_word (&line, "cmd:"))
        hl_builder_set_command (builder, hl_skip_blanks (line));
      else if (hl_scan_word (&line, "heap_tree="))
        {
          next.is_peak = hl_scan_word (&line, "peak");
          if (next.is_peak || hl_scan_word (&line, "detailed"))
            next.tree_line = number;
          is_cut = FALSE;
        }
      else if (g_str_has_prefix (line, "mem_") && !read_size (&next, line))
        hl_format_skip_line (builder, number, _ ("it holds no size in bytes"));
    }
  finish_snapshot (&best, &next);
  add_snapshot (builder, &best, depth);
  add_notes (builder, &best);
  if (is_cut)
    hl_builder_add_note (builder, HL_NOTE_PARTIAL,
                         _ ("The file ends inside a snapshot, so a later peak may be missing."));
  return TRUE;
}

const HlFormat hl_massif_format = {
  .name = "massif",
  .score = score,
  .load = load,
};
