#include "symbols/hl-module.h"

#include <dwarf.h>

#include "symbols/hl-binary-private.h"

HlBinary *
hl_binary_open_module (const HlModule *module)
{
  g_autoptr (HlBinary) binary =
      module->is_kernel
          ? NULL
          : hl_binary_open (module->found_path ? module->found_path : module->path, NULL, NULL);

  if (binary && module->build_id
      && g_strcmp0 (module->build_id, hl_binary_get_facts (binary)->build_id) != 0)
    return NULL;
  return g_steal_pointer (&binary);
}

HlCompileUnit
hl_binary_find_unit (HlBinary *binary, guint64 address)
{
  Dwarf *dwarf = hl_binary_get_dwarf (binary);
  Dwarf_Attribute attribute;
  Dwarf_CU *unit = NULL;
  Dwarf_Die die;

  while (dwarf && dwarf_get_units (dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0)
    if (address == 0 || dwarf_haspc (&die, address) > 0)
      {
        HlCompileUnit found = { dwarf_diename (&die) };

        found.folder = dwarf_formstring (dwarf_attr (&die, DW_AT_comp_dir, &attribute));
        found.producer = dwarf_formstring (dwarf_attr (&die, DW_AT_producer, &attribute));
        return found;
      }
  return (HlCompileUnit){ 0 };
}

const char *
hl_binary_find_producer (HlBinary *binary, guint64 address)
{
  return hl_binary_find_unit (binary, address).producer;
}
