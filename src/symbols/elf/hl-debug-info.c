/* Looks addresses up in DWARF. libdw's own look-ups walk a whole unit for each address, so here
 * each unit's functions, and each function's inlined calls, are indexed once, when an address first
 * falls in them. */

#include "symbols/elf/hl-debug-info.h"

#include <dwarf.h>

#include "symbols/dwarf/hl-closures.h"
#include "symbols/dwarf/hl-split-dwarf.h"
#include "symbols/elf/hl-binary-private.h"
#include "symbols/elf/hl-folding.h"
#include "symbols/elf/hl-regions.h"
#include "symbols/hl-demangle.h"
#include "symbols/hl-outlined.h"

#define MAX_NESTING 1000
/* How far back to look for a range that reaches past later ones. */
#define MAX_OVERLAPS 8

typedef struct
{
  guint64 low, high;
  guint owner; /* the index of a unit or a function */
} Range;

typedef struct
{
  Dwarf_Die die;
  Dwarf_CU *previous;            /* NULL for the first unit */
  HlSplitUnit *split;            /* holds its functions, if `die` is a skeleton; nullable */
  GArray *ranges;                /* of its functions; NULL until it is indexed */
  gboolean has_nested_functions; /* whether `ranges` includes those */
  HlRegions *regions;            /* NULL until an address falls in one */
  Dwarf_Files *files;
  Dwarf_Lines *lines;
  gsize n_lines;
  const char *folder;
} Unit;

/* A function, or a call inlined into one. A function's calls follow it in depth-first order. */
typedef struct
{
  Dwarf_Die die;
  guint first_range, n_ranges;
  guint end; /* the index of the first scope after its descendants */
  gboolean is_described;
  HlFrame frame; /* the file and line are those of the call */
} Scope;

typedef struct
{
  Dwarf_Die die;
  HlId scope; /* HL_NONE until it is indexed */
} Function;

struct _HlDebugInfo
{
  GArray *units;
  GArray *unit_ranges;
  GArray *functions;
  GArray *scopes;
  GArray *scope_ranges;
  GHashTable *paths; /* from libdw's string to the whole path */
  GStringChunk *strings;
  HlSplitDwarf *split_dwarf;
  HlClosures *closures;
};

/* Appends the ranges of addresses that an entry covers, and returns how many there are. `split` is
 * the entry's unit, if that is a split one. */
static guint
add_ranges (GArray *ranges, const HlSplitUnit *split, Dwarf_Die *die, guint owner)
{
  guint before = ranges->len;
  Dwarf_Addr base, low, high;
  ptrdiff_t at = 0;

  for (;;)
    {
      at = split ? hl_split_unit_read_range (split, die, at, &base, &low, &high)
                 : dwarf_ranges (die, at, &base, &low, &high);
      if (at <= 0)
        return ranges->len - before;
      /* The linker leaves code that it dropped at address 0. */
      if (low != 0 && low < high)
        g_array_append_vals (ranges, &(Range){ .low = low, .high = high, .owner = owner }, 1);
    }
}

static HlId
find_owner (const GArray *ranges, guint64 address)
{
  const Range *rows = (const Range *) ranges->data;
  guint n = hl_count_at_or_below (rows, ranges->len, sizeof (Range), address);

  for (guint i = n; i > 0 && n - i < MAX_OVERLAPS; i--)
    if (address < rows[i - 1].high)
      return rows[i - 1].owner;
  return HL_NONE;
}

static HlDebugInfo *
new_debug_info (HlBinary *binary)
{
  HlDebugInfo *self = g_new0 (HlDebugInfo, 1);
  Dwarf *dwarf = hl_binary_get_dwarf (binary);
  Dwarf_CU *unit;
  Dwarf_Die die;
  guint8 type;

  self->units = g_array_new (FALSE, FALSE, sizeof (Unit));
  self->unit_ranges = g_array_new (FALSE, FALSE, sizeof (Range));
  self->functions = g_array_new (FALSE, FALSE, sizeof (Function));
  self->scopes = g_array_new (FALSE, FALSE, sizeof (Scope));
  self->scope_ranges = g_array_new (FALSE, FALSE, sizeof (Range));
  self->paths = g_hash_table_new (NULL, NULL);
  self->strings = binary->strings;
  self->split_dwarf = hl_split_dwarf_new (binary);
  self->closures = hl_closures_new (binary->strings);

  for (Dwarf_CU *previous = NULL;
       dwarf && dwarf_get_units (dwarf, previous, &unit, NULL, &type, &die, NULL) == 0;
       previous = unit)
    {
      /* Some skeletons pass for split units: see read_lines(). */
      gboolean has_code =
          type == DW_UT_compile || type == DW_UT_skeleton || type == DW_UT_split_compile;

      if (has_code && add_ranges (self->unit_ranges, NULL, &die, self->units->len) > 0)
        g_array_append_vals (self->units, &(Unit){ .die = die, .previous = previous }, 1);
    }
  hl_sort_by_key (self->unit_ranges);
  return self;
}

void
hl_debug_info_free (HlDebugInfo *self)
{
  for (guint i = 0; i < self->units->len; i++)
    {
      Unit *unit = &g_array_index (self->units, Unit, i);

      g_clear_pointer (&unit->ranges, g_array_unref);
      g_clear_pointer (&unit->regions, hl_regions_free);
    }
  g_array_unref (self->units);
  g_array_unref (self->unit_ranges);
  g_array_unref (self->functions);
  g_array_unref (self->scopes);
  g_array_unref (self->scope_ranges);
  g_hash_table_unref (self->paths);
  hl_closures_free (self->closures);
  hl_split_dwarf_free (self->split_dwarf);
  g_free (self);
}

static Dwarf_Die
get_root (const Unit *unit)
{
  return unit->split ? hl_split_unit_get_die (unit->split) : unit->die;
}

/* Functions may stand in namespaces. Nested ones stand in classes and in other functions. */
static void
index_functions (HlDebugInfo *self, Unit *unit, gboolean has_nested_functions)
{
  Dwarf_Die root = get_root (unit);
  g_autoptr (GArray) unvisited = g_array_new (FALSE, FALSE, sizeof (Dwarf_Die));

  unit->has_nested_functions = has_nested_functions;
  g_array_set_size (unit->ranges, 0);
  g_array_append_val (unvisited, root);
  while (unvisited->len > 0)
    {
      Dwarf_Die die = g_array_index (unvisited, Dwarf_Die, unvisited->len - 1);

      g_array_set_size (unvisited, unvisited->len - 1);
      for (int end = dwarf_child (&die, &die); end == 0; end = dwarf_siblingof (&die, &die))
        {
          int tag = dwarf_tag (&die);

          if (tag == DW_TAG_subprogram
              && add_ranges (unit->ranges, unit->split, &die, self->functions->len) > 0)
            g_array_append_vals (self->functions, &(Function){ .die = die, .scope = HL_NONE }, 1);
          if (tag == DW_TAG_namespace || tag == DW_TAG_module
              || (has_nested_functions
                  && (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block
                      || tag == DW_TAG_structure_type || tag == DW_TAG_class_type)))
            g_array_append_val (unvisited, die);
        }
    }
  hl_sort_by_key (unit->ranges);
}

/* libdw takes a skeleton of DWARF 4 for a split unit if it lists inlined calls, and
 * dwarf_getsrclines() then finds no lines. */
static void
read_lines (Unit *unit)
{
  Dwarf_CU *hint = unit->previous;
  Dwarf_Off next;

  if (!dwarf_hasattr (&unit->die, DW_AT_stmt_list)
      || dwarf_next_lines (dwarf_cu_getdwarf (unit->die.cu),
                           hl_die_read_number (&unit->die, DW_AT_stmt_list), &next, &hint,
                           &unit->files, NULL, &unit->lines, &unit->n_lines)
             != 0)
    {
      unit->files = NULL;
      unit->n_lines = 0;
    }
}

/* Returns the row of a unit's lines that holds an address, or NULL. */
static Dwarf_Line *
find_line (const Unit *unit, guint64 address)
{
  gsize low = 0, high = unit->n_lines;
  bool is_end = true;
  Dwarf_Line *row;

  while (low < high)
    {
      gsize middle = low + (high - low) / 2;
      Dwarf_Addr start = 0;

      dwarf_lineaddr (dwarf_onesrcline (unit->lines, middle), &start);
      if (start <= address)
        low = middle + 1;
      else
        high = middle;
    }
  row = low > 0 ? dwarf_onesrcline (unit->lines, low - 1) : NULL;
  dwarf_lineendsequence (row, &is_end);
  return is_end ? NULL : row;
}

static void
index_unit (HlDebugInfo *self, Unit *unit)
{
  Dwarf_Die root;
  int language;

  unit->ranges = g_array_new (FALSE, FALSE, sizeof (Range));
  unit->folder = hl_die_read_text (&unit->die, DW_AT_comp_dir);
  unit->split = hl_split_dwarf_open_unit (self->split_dwarf, &unit->die);
  read_lines (unit);
  root = get_root (unit);
  language = dwarf_srclang (&root);
  index_functions (self, unit,
                   language != DW_LANG_C89 && language != DW_LANG_C99 && language != DW_LANG_C11);
}

/* C seldom has nested functions, though GCC makes OpenMP's regions such. So they are sought only
 * once an address is in no other. */
static HlId
find_function (HlDebugInfo *self, Unit *unit, guint64 address)
{
  HlId id = find_owner (unit->ranges, address);

  if (id != HL_NONE || unit->has_nested_functions)
    return id;
  index_functions (self, unit, TRUE);
  return find_owner (unit->ranges, address);
}

static HlId
append_scope (HlDebugInfo *self, const Unit *unit, Dwarf_Die *die)
{
  Scope scope = { .die = *die, .first_range = self->scope_ranges->len };

  scope.n_ranges = add_ranges (self->scope_ranges, unit->split, die, 0);
  g_array_append_val (self->scopes, scope);
  return self->scopes->len - 1;
}

/* NOLINTBEGIN(misc-no-recursion): its depth is limited */
static void
index_scopes (HlDebugInfo *self, const Unit *unit, Dwarf_Die die, guint depth)
{
  HlId id = HL_NONE;

  /* A block is no frame, but may hold inlined calls. */
  if (dwarf_tag (&die) != DW_TAG_lexical_block)
    id = append_scope (self, unit, &die);
  for (int end = dwarf_child (&die, &die); end == 0 && depth < MAX_NESTING;
       end = dwarf_siblingof (&die, &die))
    if (dwarf_tag (&die) == DW_TAG_inlined_subroutine || dwarf_tag (&die) == DW_TAG_lexical_block)
      index_scopes (self, unit, die, depth + 1);
  if (id != HL_NONE)
    g_array_index (self->scopes, Scope, id).end = self->scopes->len;
}
/* NOLINTEND(misc-no-recursion) */

/* Returns the whole path of a file that a unit names; or NULL if `name` is. */
static const char *
resolve_path (HlDebugInfo *self, const Unit *unit, const char *name)
{
  g_autofree char *joined = NULL;
  g_autofree char *tidy = NULL;
  const char *path = name ? g_hash_table_lookup (self->paths, name) : NULL;

  if (path || !name)
    return path;

  /* With a relative folder, as in Debian's packages, libdw has put it before the name already. */
  if (g_path_is_absolute (name) || !unit->folder || g_str_has_prefix (name, unit->folder))
    joined = g_strdup (name);
  else
    joined = g_build_filename (unit->folder, name, NULL);
  /* A relative path is tidied as if it started at the root, and then made relative again. */
  tidy = g_canonicalize_filename (joined, "/");
  path = g_string_chunk_insert_const (self->strings, g_path_is_absolute (joined) ? tidy : tidy + 1);
  g_hash_table_insert (self->paths, (gpointer) name, (gpointer) path);
  return path;
}

static guint32
read_line (Dwarf_Die *die, guint name)
{
  guint64 line = hl_die_read_number (die, name);

  return MIN (line, G_MAXINT32);
}

static const char *
read_file (HlDebugInfo *self, const Unit *unit, Dwarf_Die *die, guint name)
{
  Dwarf_Files *files = unit->files;
  Dwarf_Attribute attribute;
  Dwarf_Word index;
  Dwarf_Die other;

  if (dwarf_formudata (dwarf_attr_integrate (die, name, &attribute), &index) != 0)
    return NULL;
  /* After link-time optimisation, the declaration is in another unit, with its own files. */
  if (attribute.cu != unit->die.cu && !unit->split
      && (!dwarf_cu_die (attribute.cu, &other, NULL, NULL, NULL, NULL, NULL, NULL)
          || dwarf_getsrcfiles (&other, &files, NULL) != 0))
    return NULL;
  return files ? resolve_path (self, unit, dwarf_filesrc (files, index, NULL, NULL)) : NULL;
}

static const HlFrame *
describe_scope (HlDebugInfo *self, const Unit *unit, Scope *scope)
{
  Dwarf_Die *die = &scope->die;
  const HlClosure *closure;
  const char *symbol;
  Dwarf_Die place;

  if (scope->is_described)
    return &scope->frame;

  scope->is_described = TRUE;
  closure = hl_closures_find (self->closures, die);
  scope->frame.distinction = closure ? closure->distinction : 0;
  scope->frame.name = closure ? closure->name : NULL;

  symbol = hl_die_read_text (die, DW_AT_linkage_name);
  if (!symbol || symbol[0] != '_')
    symbol = scope->frame.name ? scope->frame.name : dwarf_diename (die);
  scope->frame.symbol = symbol;

  place = closure ? closure->place : *die;
  scope->frame.function_file = read_file (self, unit, &place, DW_AT_decl_file);
  scope->frame.function_line = read_line (&place, DW_AT_decl_line);
  if (dwarf_tag (die) == DW_TAG_inlined_subroutine)
    {
      scope->frame.file = read_file (self, unit, die, DW_AT_call_file);
      scope->frame.line = read_line (die, DW_AT_call_line);
    }
  return &scope->frame;
}

static gboolean
scope_holds (const HlDebugInfo *self, const Scope *scope, guint64 address)
{
  for (guint i = 0; i < scope->n_ranges; i++)
    {
      const Range *range = &g_array_index (self->scope_ranges, Range, scope->first_range + i);

      if (address >= range->low && address < range->high)
        return TRUE;
    }
  return FALSE;
}

static inline HlFrame *
last_frame (GArray *frames)
{
  return &g_array_index (frames, HlFrame, frames->len - 1);
}

/* Fills in the last frame from `function`, and appends one for each call that is inlined at
 * `address`. */
static void
add_scopes (HlDebugInfo *self,
            const Unit *unit,
            Function *function,
            guint64 address,
            GArray *frames)
{
  const char *symbol = last_frame (frames)->symbol;
  Scope *scopes;

  if (function->scope == HL_NONE)
    {
      function->scope = self->scopes->len;
      index_scopes (self, unit, function->die, 0);
    }
  scopes = (Scope *) self->scopes->data;
  *last_frame (frames) = *describe_scope (self, unit, &scopes[function->scope]);
  if (symbol)
    last_frame (frames)->symbol = symbol;

  for (guint i = function->scope + 1, end = scopes[function->scope].end; i < end;)
    if (scope_holds (self, &scopes[i], address))
      {
        const HlFrame *call = describe_scope (self, unit, &scopes[i]);

        last_frame (frames)->file = call->file;
        last_frame (frames)->line = call->line;
        g_array_append_vals (frames, call, 1);
        end = scopes[i].end;
        i++;
      }
    else
      i = scopes[i].end;
}

static void
describe_by_dwarf (HlBinary *binary, guint64 address, GArray *frames)
{
  const HlSymbol *symbol = hl_binary_find_symbol (binary, address);
  HlDebugInfo *self = binary->debug_info;
  guint first = frames->len;
  Dwarf_Line *row;
  HlFrame *frame;
  Unit *unit;
  int line = 0;
  HlId id;

  if (G_UNLIKELY (!self))
    {
      self = new_debug_info (binary);
      binary->debug_info = self;
    }
  g_array_append_vals (frames, &(HlFrame){ .symbol = symbol ? symbol->name : NULL }, 1);
  id = find_owner (self->unit_ranges, address);
  if (id == HL_NONE)
    return;

  unit = &g_array_index (self->units, Unit, id);
  if (!unit->ranges)
    index_unit (self, unit);
  id = find_function (self, unit, address);
  if (id != HL_NONE)
    add_scopes (self, unit, &g_array_index (self->functions, Function, id), address, frames);

  row = find_line (unit, address);
  frame = last_frame (frames);
  dwarf_lineno (row, &line);
  frame->file = row ? resolve_path (self, unit, dwarf_linesrc (row, NULL, NULL)) : NULL;
  frame->line = MAX (line, 0);

  /* With -gline-tables-only, no function is declared, so an inlined one is where its line is. */
  for (guint i = first + 1; i < frames->len; i++)
    {
      frame = &g_array_index (frames, HlFrame, i);
      if (!frame->function_file)
        frame->function_file = frame->file;
    }

  /* Assembler, and functions that the compiler made up, have lines but no declaration. */
  frame = &g_array_index (frames, HlFrame, first);
  if (frame->function_file)
    return;
  row = find_line (unit, symbol ? symbol->start : 0);
  if (row)
    frame->function_file = resolve_path (self, unit, dwarf_linesrc (row, NULL, NULL));
}

/* Returns an array of HlLineRow. */
static GArray *
list_lines (HlDebugInfo *self, const Unit *unit)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (HlLineRow));

  for (gsize i = 0; i < unit->n_lines; i++)
    {
      Dwarf_Line *source = dwarf_onesrcline (unit->lines, i);
      HlLineRow row = { .file = resolve_path (self, unit, dwarf_linesrc (source, NULL, NULL)) };
      bool is_statement = false, is_end = true;
      int line = 0;

      dwarf_lineaddr (source, &row.address);
      dwarf_lineno (source, &line);
      dwarf_linebeginstatement (source, &is_statement);
      dwarf_lineendsequence (source, &is_end);
      row.line = is_end ? 0 : MAX (line, 0);
      row.is_statement = is_statement && !is_end;
      g_array_append_val (rows, row);
    }
  return rows;
}

/* Returns the name of a unit's Fortran main program, or NULL. */
static const char *
find_program (const Unit *unit)
{
  Dwarf_Die die = get_root (unit);

  for (int end = dwarf_child (&die, &die); end == 0; end = dwarf_siblingof (&die, &die))
    if (dwarf_hasattr (&die, DW_AT_main_subprogram))
      return dwarf_diename (&die);
  return NULL;
}

static void
name_regions (HlBinary *binary, guint64 address, GArray *frames, guint first)
{
  HlDebugInfo *self = binary->debug_info;
  gboolean has_region = FALSE;
  Unit *unit;
  HlId id;

  for (guint i = first; i < frames->len && !has_region; i++)
    has_region =
        hl_outlined_parse (g_array_index (frames, HlFrame, i).symbol).kind != HL_OUTLINED_NONE;
  id = has_region ? find_owner (self->unit_ranges, address) : HL_NONE;
  if (id == HL_NONE)
    return;

  unit = &g_array_index (self->units, Unit, id);
  if (!unit->regions)
    {
      g_autoptr (GArray) rows = list_lines (self, unit);

      unit->regions = hl_regions_new (binary, rows, find_program (unit), describe_by_dwarf);
    }
  hl_regions_name_frames (unit->regions, frames, first);
}

/* Debug information describes only one of the functions that were folded. Where that has an inlined
 * call, another may have had a different one. */
static void
mark_as_folded (HlBinary *binary, const char *folded_name, HlFrame *frames, guint n_frames)
{
  frames[0].name = folded_name;
  for (guint i = 1; i < n_frames; i++)
    if (frames[i].symbol)
      {
        g_autofree char *plain =
            frames[i].name ? g_strdup (frames[i].name) : hl_demangle (frames[i].symbol);
        g_autofree char *marked =
            g_strconcat (plain ? plain : frames[i].symbol, HL_FOLDED_OTHERS, NULL);

        frames[i].name = g_string_chunk_insert_const (binary->strings, marked);
      }
}

void
hl_binary_describe (HlBinary *binary, guint64 address, GArray *frames)
{
  const HlGoTable *go_table = hl_binary_get_go_table (binary);
  guint first = frames->len;
  const HlSymbol *symbol;
  const char *folded_name;

  /* Go's table is read even where there is DWARF, which has no files for inlined functions. */
  if (go_table && hl_go_table_describe (go_table, address, frames))
    return;

  describe_by_dwarf (binary, address, frames);
  name_regions (binary, address, frames, first);
  symbol = hl_binary_find_symbol (binary, address);
  folded_name = symbol ? hl_binary_get_folded_name (binary, symbol) : NULL;
  if (folded_name)
    mark_as_folded (binary, folded_name, &g_array_index (frames, HlFrame, first),
                    frames->len - first);
}
