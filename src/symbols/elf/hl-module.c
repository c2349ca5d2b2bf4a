/* Opens a module's binary again, and reads the attributes of its compile units. */

#include "symbols/elf/hl-module.h"

#include <dwarf.h>

#include "symbols/elf/hl-binary-private.h"

HlBinary *
hl_binary_open_module (const HlModule *module)
{
  g_autoptr (HlBinary) binary = NULL;

  g_return_val_if_fail (module != NULL, NULL);

  if (module->is_kernel || (module->displaced_us > 0 && !module->build_id))
    return NULL;
  binary = hl_binary_open (module->found_path ? module->found_path : module->path, NULL, NULL);
  if (binary && module->build_id
      && g_strcmp0 (module->build_id, hl_binary_get_facts (binary)->build_id) != 0)
    return NULL;
  return g_steal_pointer (&binary);
}

HlCompileUnit
hl_binary_find_unit (HlBinary *binary, guint64 address)
{
  Dwarf_CU *unit = NULL;
  Dwarf *dwarf;
  Dwarf_Die die;

  g_return_val_if_fail (binary != NULL, (HlCompileUnit){ 0 });

  dwarf = hl_binary_get_dwarf (binary);
  while (dwarf && dwarf_get_units (dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0)
    if (address == 0 || dwarf_haspc (&die, address) > 0)
      return (HlCompileUnit){
        .name = dwarf_diename (&die),
        .folder = hl_die_read_text (&die, DW_AT_comp_dir),
        .producer = hl_die_read_text (&die, DW_AT_producer),
      };
  return (HlCompileUnit){ 0 };
}

const char *
hl_binary_find_producer (HlBinary *binary, guint64 address)
{
  g_return_val_if_fail (binary != NULL, NULL);

  return hl_binary_find_unit (binary, address).producer;
}

GStrv
hl_binary_list_sources (HlBinary *binary)
{
  g_autoptr (GHashTable) paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Dwarf_CU *unit = NULL;
  Dwarf *dwarf;
  Dwarf_Die die;
  GStrv list;

  g_return_val_if_fail (binary != NULL, NULL);

  dwarf = hl_binary_get_dwarf (binary);
  while (dwarf && dwarf_get_units (dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0)
    {
      const char *folder = hl_die_read_text (&die, DW_AT_comp_dir);
      Dwarf_Files *files;
      size_t n;

      if (!folder || !g_path_is_absolute (folder) || dwarf_getsrcfiles (&die, &files, &n) != 0)
        continue;
      for (size_t i = 0; i < n; i++)
        {
          const char *name = dwarf_filesrc (files, i, NULL, NULL);

          if (name)
            g_hash_table_add (paths, g_canonicalize_filename (name, folder));
        }
    }
  list = (GStrv) g_hash_table_get_keys_as_array (paths, NULL);
  g_hash_table_steal_all (paths);
  return list;
}
