/* Looks addresses up in DWARF. libdw's own look-ups walk a whole unit for each address, so here
 * each unit's functions, and each function's inlined calls, are indexed once, when an address first
 * falls in them. */

#include "symbols/elf/hl-debug-info.h"

#include <dwarf.h>

#include "symbols/elf/hl-binary-private.h"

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
  GArray *ranges; /* of its functions; NULL until it is indexed */
  Dwarf_Files *files;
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
};

/* Appends the ranges of addresses that an entry covers, and returns how many there are. */
static guint
add_ranges (GArray *ranges, Dwarf_Die *die, guint owner)
{
  guint before = ranges->len;
  Dwarf_Addr base, low, high;

  for (ptrdiff_t at = dwarf_ranges (die, 0, &base, &low, &high); at > 0;
       at = dwarf_ranges (die, at, &base, &low, &high))
    /* The linker leaves code that it dropped at address 0. */
    if (low != 0 && low < high)
      g_array_append_vals (ranges, &(Range){ .low = low, .high = high, .owner = owner }, 1);
  return ranges->len - before;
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

/* Returns the unit in a .dwo file that a skeleton unit stands for, or else the skeleton. */
static Dwarf_Die
find_split_unit (Dwarf_Die *skeleton)
{
  Dwarf_Attribute attribute;
  const char *folder = dwarf_formstring (dwarf_attr (skeleton, DW_AT_comp_dir, &attribute));
  guint name_attribute =
      dwarf_hasattr (skeleton, DW_AT_dwo_name) ? DW_AT_dwo_name : DW_AT_GNU_dwo_name;
  const char *name = dwarf_formstring (dwarf_attr (skeleton, name_attribute, &attribute));
  g_autofree char *path = NULL;
  Dwarf_Die split = { 0 };

  if (!name)
    return *skeleton;
  path = g_build_filename (folder && !g_path_is_absolute (name) ? folder : "", name, NULL);
  /* libdw would wait for ever if the file were a pipe. */
  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    dwarf_cu_info (skeleton->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
  return split.addr ? split : *skeleton;
}

static HlDebugInfo *
new_debug_info (HlBinary *binary)
{
  HlDebugInfo *self = g_new0 (HlDebugInfo, 1);
  Dwarf *dwarf = hl_binary_get_dwarf (binary);
  Dwarf_CU *unit = NULL;
  Dwarf_Die die;
  guint8 type;

  self->units = g_array_new (FALSE, FALSE, sizeof (Unit));
  self->unit_ranges = g_array_new (FALSE, FALSE, sizeof (Range));
  self->functions = g_array_new (FALSE, FALSE, sizeof (Function));
  self->scopes = g_array_new (FALSE, FALSE, sizeof (Scope));
  self->scope_ranges = g_array_new (FALSE, FALSE, sizeof (Range));
  self->paths = g_hash_table_new (NULL, NULL);
  self->strings = binary->strings;

  while (dwarf && dwarf_get_units (dwarf, unit, &unit, NULL, &type, &die, NULL) == 0)
    {
      if (type != DW_UT_compile && type != DW_UT_skeleton)
        continue;
      if (add_ranges (self->unit_ranges, &die, self->units->len) > 0)
        {
          Unit found = { .die = type == DW_UT_skeleton ? find_split_unit (&die) : die };

          g_array_append_val (self->units, found);
        }
    }
  hl_sort_by_key (self->unit_ranges);
  return self;
}

void
hl_debug_info_free (HlDebugInfo *self)
{
  for (guint i = 0; i < self->units->len; i++)
    g_clear_pointer (&g_array_index (self->units, Unit, i).ranges, g_array_unref);
  g_array_unref (self->units);
  g_array_unref (self->unit_ranges);
  g_array_unref (self->functions);
  g_array_unref (self->scopes);
  g_array_unref (self->scope_ranges);
  g_hash_table_unref (self->paths);
  g_free (self);
}

/* Functions may stand in namespaces and, in languages other than C, in classes and in other
 * functions. */
static void
index_functions (HlDebugInfo *self, Unit *unit, gboolean has_nested_functions)
{
  g_autoptr (GArray) unvisited = g_array_new (FALSE, FALSE, sizeof (Dwarf_Die));

  g_array_append_val (unvisited, unit->die);
  while (unvisited->len > 0)
    {
      Dwarf_Die die = g_array_index (unvisited, Dwarf_Die, unvisited->len - 1);

      g_array_set_size (unvisited, unvisited->len - 1);
      for (int end = dwarf_child (&die, &die); end == 0; end = dwarf_siblingof (&die, &die))
        {
          int tag = dwarf_tag (&die);

          if (tag == DW_TAG_subprogram && add_ranges (unit->ranges, &die, self->functions->len) > 0)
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

static void
index_unit (HlDebugInfo *self, Unit *unit)
{
  Dwarf_Attribute attribute;
  int language = dwarf_srclang (&unit->die);
  gboolean is_c = language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;

  unit->ranges = g_array_new (FALSE, FALSE, sizeof (Range));
  unit->folder = dwarf_formstring (dwarf_attr_integrate (&unit->die, DW_AT_comp_dir, &attribute));
  if (dwarf_getsrcfiles (&unit->die, &unit->files, NULL) != 0)
    unit->files = NULL;
  index_functions (self, unit, !is_c);
}

static HlId
append_scope (HlDebugInfo *self, Dwarf_Die *die)
{
  Scope scope = { .die = *die, .first_range = self->scope_ranges->len };

  scope.n_ranges = add_ranges (self->scope_ranges, die, 0);
  g_array_append_val (self->scopes, scope);
  return self->scopes->len - 1;
}

/* NOLINTBEGIN(misc-no-recursion): its depth is limited */
static void
index_scopes (HlDebugInfo *self, Dwarf_Die die, guint depth)
{
  HlId id = HL_NONE;

  /* A block is no frame, but may hold inlined calls. */
  if (dwarf_tag (&die) != DW_TAG_lexical_block)
    id = append_scope (self, &die);
  for (int end = dwarf_child (&die, &die); end == 0 && depth < MAX_NESTING;
       end = dwarf_siblingof (&die, &die))
    if (dwarf_tag (&die) == DW_TAG_inlined_subroutine || dwarf_tag (&die) == DW_TAG_lexical_block)
      index_scopes (self, die, depth + 1);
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
read_number (Dwarf_Die *die, guint name)
{
  Dwarf_Attribute attribute;
  Dwarf_Word value;

  if (dwarf_formudata (dwarf_attr_integrate (die, name, &attribute), &value) != 0)
    return 0;
  return MIN (value, G_MAXINT32);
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
  if (attribute.cu != unit->die.cu
      && (!dwarf_cu_die (attribute.cu, &other, NULL, NULL, NULL, NULL, NULL, NULL)
          || dwarf_getsrcfiles (&other, &files, NULL) != 0))
    return NULL;
  return files ? resolve_path (self, unit, dwarf_filesrc (files, index, NULL, NULL)) : NULL;
}

static const HlFrame *
describe_scope (HlDebugInfo *self, const Unit *unit, Scope *scope)
{
  Dwarf_Die *die = &scope->die;
  Dwarf_Attribute attribute;
  const char *symbol;

  if (scope->is_described)
    return &scope->frame;

  symbol = dwarf_formstring (dwarf_attr_integrate (die, DW_AT_linkage_name, &attribute));
  scope->is_described = TRUE;
  scope->frame.symbol = symbol && symbol[0] == '_' ? symbol : dwarf_diename (die);
  scope->frame.function_file = read_file (self, unit, die, DW_AT_decl_file);
  scope->frame.function_line = read_number (die, DW_AT_decl_line);
  if (dwarf_tag (die) == DW_TAG_inlined_subroutine)
    {
      scope->frame.file = read_file (self, unit, die, DW_AT_call_file);
      scope->frame.line = read_number (die, DW_AT_call_line);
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
      index_scopes (self, function->die, 0);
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

void
hl_binary_describe (HlBinary *binary, guint64 address, GArray *frames)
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
  id = find_owner (unit->ranges, address);
  if (id != HL_NONE)
    add_scopes (self, unit, &g_array_index (self->functions, Function, id), address, frames);

  row = dwarf_getsrc_die (&unit->die, address);
  frame = last_frame (frames);
  dwarf_lineno (row, &line);
  frame->file = row ? resolve_path (self, unit, dwarf_linesrc (row, NULL, NULL)) : NULL;
  frame->line = MAX (line, 0);

  /* Assembler, and functions that the compiler made up, have lines but no declaration. */
  frame = &g_array_index (frames, HlFrame, first);
  if (frame->function_file)
    return;
  row = dwarf_getsrc_die (&unit->die, symbol ? symbol->start : 0);
  if (row)
    frame->function_file = resolve_path (self, unit, dwarf_linesrc (row, NULL, NULL));
}
