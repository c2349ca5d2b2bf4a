/* libdw reads packages only from version 0.191, so each split unit is given to it as a file of its
 * own. That has the unit's parts of the package's sections, and its parts of the binary's tables of
 * addresses and ranges. Every offset in the unit then counts from the start of a section. */

#include "symbols/dwarf/hl-split-dwarf.h"

#include <dwarf.h>

#include "base/hl-cursor.h"
#include "symbols/elf/hl-binary-private.h"
#include "symbols/elf/hl-section.h"

/* A package has a column for each kind of section, of which there are 8. */
#define MAX_COLUMNS 16

/* A .dwo file or a package. */
typedef struct
{
  HlBinary *binary;
  HlDwarf dwarf; /* only its sections */
  GBytes *index; /* of a package's units; NULL for a .dwo file */
} File;

struct _HlSplitUnit
{
  HlDwarf dwarf;
  Dwarf_Die die;
  Dwarf_Addr base; /* what its lists of ranges count from, which only the skeleton states */
  Dwarf_Half version;
  guint8 offset_size;
  gboolean is_big_endian;
};

struct _HlSplitDwarf
{
  HlBinary *binary;
  GHashTable *files; /* from a path to its File, or to NULL if that cannot be read */
  GPtrArray *units;
};

static void
free_file (gpointer data)
{
  File *file = data;

  if (!file)
    return;
  g_clear_pointer (&file->index, g_bytes_unref);
  hl_dwarf_clear (&file->dwarf);
  hl_binary_free (file->binary);
  g_free (file);
}

static void
free_unit (gpointer data)
{
  HlSplitUnit *unit = data;

  hl_dwarf_clear (&unit->dwarf);
  g_free (unit);
}

HlSplitDwarf *
hl_split_dwarf_new (HlBinary *binary)
{
  HlSplitDwarf *self = g_new0 (HlSplitDwarf, 1);

  self->binary = binary;
  self->files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_file);
  self->units = g_ptr_array_new_with_free_func (free_unit);
  return self;
}

void
hl_split_dwarf_free (HlSplitDwarf *self)
{
  g_ptr_array_unref (self->units);
  g_hash_table_unref (self->files);
  g_free (self);
}

static const File *
open_file (HlSplitDwarf *self, const char *path)
{
  HlBinary *binary;
  File *file = NULL;

  if (g_hash_table_contains (self->files, path))
    return g_hash_table_lookup (self->files, path);

  binary = hl_binary_open (path, NULL, NULL);
  if (binary)
    {
      file = g_new0 (File, 1);
      file->binary = binary;
      file->index = hl_binary_read_section (binary, ".debug_cu_index");
      hl_dwarf_read (&file->dwarf, binary, ".dwo");
    }
  g_hash_table_insert (self->files, g_strdup (path), file);
  return file;
}

/* Returns up to `size` bytes from `offset`; or NULL if there are none, or `whole` is NULL. */
static GBytes *
slice (GBytes *whole, guint64 offset, guint64 size)
{
  if (!whole || offset >= g_bytes_get_size (whole))
    return NULL;
  return g_bytes_new_from_bytes (whole, offset, MIN (size, g_bytes_get_size (whole) - offset));
}

static HlCursor
new_cursor (GBytes *bytes, gboolean is_big_endian)
{
  return hl_cursor_new (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), is_big_endian);
}

/* Looks a unit up in the index's hash table, as section 7.3.5.3 of DWARF 5 sets out. Returns its
 * row, counting from 1; or 0. */
static guint64
find_row (HlCursor table, guint64 n_slots, guint64 id)
{
  guint64 step = id >> 32 | 1;

  for (guint64 i = 0; i < n_slots; i++)
    {
      guint64 slot = (id + i * step) & (n_slots - 1);
      guint64 row = hl_cursor_peek (table, n_slots * 8 + slot * 4, 4);

      if (row == 0 || hl_cursor_peek (table, slot * 8, 8) == id)
        return row;
    }
  return 0;
}

/* Returns HL_DWARF_N_SECTIONS for a column that is not needed. */
static HlDwarfSection
get_section_of_column (guint64 column, guint version)
{
  switch (column)
    {
    case 1:
      return HL_DWARF_INFO;
    case 3:
      return HL_DWARF_ABBREV;
    case 6:
      return HL_DWARF_STR_OFFSETS;
    case 8:
      return version >= 5 ? HL_DWARF_RNGLISTS : HL_DWARF_N_SECTIONS;
    default:
      return HL_DWARF_N_SECTIONS;
    }
}

/* GNU's index for DWARF 4 and that of DWARF 5 differ only in what some columns mean. */
static void
take_parts_of_package (HlSplitUnit *unit, const File *package, guint64 id)
{
  HlCursor index = new_cursor (package->index, unit->is_big_endian);
  guint64 n_columns = hl_cursor_peek (index, 4, 4);
  guint64 n_units = hl_cursor_peek (index, 8, 4);
  guint64 n_slots = hl_cursor_peek (index, 12, 4);
  guint64 row;

  hl_cursor_take (&index, 4, 4);
  row = find_row (index, n_slots, id);
  hl_cursor_take (&index, n_slots, 8 + 4);
  if (row == 0 || row > n_units || n_columns > MAX_COLUMNS)
    return;

  /* There follow a row that names the columns, the rows of offsets, and the rows of sizes. */
  for (guint64 i = 0; i < n_columns; i++)
    {
      HlDwarfSection kind = get_section_of_column (hl_cursor_peek (index, i * 4, 4), unit->version);
      guint64 offset = hl_cursor_peek (index, (row * n_columns + i) * 4, 4);
      guint64 size = hl_cursor_peek (index, ((n_units + row) * n_columns + i) * 4, 4);

      if (kind != HL_DWARF_N_SECTIONS && !unit->dwarf.sections[kind])
        unit->dwarf.sections[kind] = slice (package->dwarf.sections[kind], offset, size);
    }
}

static void
take_whole_section (HlSplitUnit *unit, const File *file, HlDwarfSection kind)
{
  unit->dwarf.sections[kind] = slice (file->dwarf.sections[kind], 0, G_MAXUINT64);
}

static void
take_sections (HlSplitUnit *unit, const File *file, guint64 id)
{
  take_whole_section (unit, file, HL_DWARF_STR);
  if (file->index)
    {
      take_parts_of_package (unit, file, id);
      return;
    }
  take_whole_section (unit, file, HL_DWARF_INFO);
  take_whole_section (unit, file, HL_DWARF_ABBREV);
  take_whole_section (unit, file, HL_DWARF_STR_OFFSETS);
  take_whole_section (unit, file, HL_DWARF_RNGLISTS);
}

static void
take_tables_of_binary (HlSplitUnit *unit, const HlDwarf *whole, Dwarf_Die *skeleton)
{
  guint64 addresses =
      hl_die_read_number (skeleton, unit->version >= 5 ? DW_AT_addr_base : DW_AT_GNU_addr_base);
  guint64 ranges = hl_die_read_number (skeleton, DW_AT_GNU_ranges_base);

  unit->dwarf.sections[HL_DWARF_ADDR] =
      slice (whole->sections[HL_DWARF_ADDR], addresses, G_MAXUINT64);
  unit->dwarf.sections[HL_DWARF_RANGES] =
      slice (whole->sections[HL_DWARF_RANGES], ranges, G_MAXUINT64);
}

/* Returns what a skeleton and its split unit have in common, and no other build has. */
static guint64
get_id (Dwarf_Die *die)
{
  guint64 id = 0;

  dwarf_cu_info (die->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
  return id;
}

static gboolean
find_die (HlSplitUnit *unit, guint64 id)
{
  Dwarf_CU *cu = NULL;
  guint8 type;

  while (dwarf_get_units (unit->dwarf.handle, cu, &cu, NULL, &type, &unit->die, NULL) == 0)
    if (type == DW_UT_split_compile && get_id (&unit->die) == id)
      return TRUE;
  return FALSE;
}

static HlSplitUnit *
open_unit_in (HlSplitDwarf *self, const char *path, Dwarf_Die *skeleton)
{
  const File *file = open_file (self, path);
  HlSplitUnit *unit;

  if (!file)
    return NULL;

  unit = g_new0 (HlSplitUnit, 1);
  unit->is_big_endian = self->binary->is_big_endian;
  dwarf_lowpc (skeleton, &unit->base);
  dwarf_cu_info (skeleton->cu, &unit->version, NULL, NULL, NULL, NULL, NULL, &unit->offset_size);
  take_sections (unit, file, get_id (skeleton));
  take_tables_of_binary (unit, &self->binary->dwarf, skeleton);
  hl_dwarf_begin (&unit->dwarf, self->binary);
  if (!find_die (unit, get_id (skeleton)))
    {
      free_unit (unit);
      return NULL;
    }
  g_ptr_array_add (self->units, unit);
  return unit;
}

/* Lists where a unit may be: in a package named after the binary or its debug file, where the
 * compiler wrote it, or beside the binary. */
static GPtrArray *
list_paths (HlBinary *binary, const char *folder, const char *name)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  const HlBinary *debug_file = hl_binary_get_debug_file (binary);
  g_autofree char *real = hl_binary_dup_real_path (binary);
  g_autofree char *real_folder = g_path_get_dirname (real);
  g_autofree char *base_name = g_path_get_basename (name);

  g_ptr_array_add (paths, g_strconcat (binary->facts.path, ".dwp", NULL));
  g_ptr_array_add (paths, g_strconcat (real, ".dwp", NULL));
  if (debug_file)
    g_ptr_array_add (paths, g_strconcat (debug_file->facts.path, ".dwp", NULL));
  g_ptr_array_add (paths, g_strconcat ("/usr/lib/debug", real, ".dwp", NULL));
  g_ptr_array_add (
      paths, g_build_filename (folder && !g_path_is_absolute (name) ? folder : "", name, NULL));
  g_ptr_array_add (paths, g_build_filename (real_folder, name, NULL));
  g_ptr_array_add (paths, g_build_filename (real_folder, base_name, NULL));
  return paths;
}

HlSplitUnit *
hl_split_dwarf_open_unit (HlSplitDwarf *self, Dwarf_Die *skeleton)
{
  guint attribute = dwarf_hasattr (skeleton, DW_AT_dwo_name) ? DW_AT_dwo_name : DW_AT_GNU_dwo_name;
  const char *name = hl_die_read_text (skeleton, attribute);
  g_autoptr (GPtrArray) paths = NULL;
  HlSplitUnit *unit = NULL;

  if (!name)
    return NULL;
  paths = list_paths (self->binary, hl_die_read_text (skeleton, DW_AT_comp_dir), name);
  for (guint i = 0; !unit && i < paths->len; i++)
    unit = open_unit_in (self, paths->pdata[i], skeleton);
  return unit;
}

Dwarf_Die
hl_split_unit_get_die (const HlSplitUnit *self)
{
  return self->die;
}

/* Returns where a list of DWARF 5 starts, or 0. */
static ptrdiff_t
find_range_list (const HlSplitUnit *self, Dwarf_Attribute *attribute)
{
  GBytes *lists = self->dwarf.sections[HL_DWARF_RNGLISTS];
  guint64 header_size = self->offset_size == 8 ? 20 : 12;
  Dwarf_Word number;

  if (!lists || dwarf_formudata (attribute, &number) != 0)
    return 0;
  if (dwarf_whatform (attribute) == DW_FORM_rnglistx)
    number = header_size
             + hl_cursor_peek (new_cursor (lists, self->is_big_endian),
                               header_size + number * self->offset_size, self->offset_size);
  return number < g_bytes_get_size (lists) ? (ptrdiff_t) number : 0;
}

ptrdiff_t
hl_split_unit_read_range (const HlSplitUnit *self,
                          Dwarf_Die *die,
                          ptrdiff_t offset,
                          Dwarf_Addr *base,
                          Dwarf_Addr *low,
                          Dwarf_Addr *high)
{
  Dwarf_Attribute list;

  if (offset != 0 || !dwarf_attr (die, DW_AT_ranges, &list))
    return dwarf_ranges (die, offset, base, low, high);

  /* libdw starts a list with a base of 0, but goes on with the base that it is given. */
  if (self->version >= 5)
    {
      *base = self->base;
      offset = find_range_list (self, &list);
      return offset > 0 ? dwarf_ranges (die, offset, base, low, high) : -1;
    }
  /* A list of DWARF 4 may be at offset 0, but all its entries count from the base. */
  offset = dwarf_ranges (die, 0, base, low, high);
  if (offset > 1 && *base == 0)
    {
      *base = self->base;
      *low += self->base;
      *high += self->base;
    }
  return offset;
}
