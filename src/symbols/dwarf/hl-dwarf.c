/* libdw takes only an ELF file, so one is made up in memory. Its sections point to the bytes, which
 * are not copied. */

#include "symbols/dwarf/hl-dwarf.h"

#include "symbols/elf/hl-binary-private.h"
#include "symbols/elf/hl-section.h"

/* A table of strings as ELF has them, in the order of HlDwarfSection. */
static const char section_names[HL_DWARF_N_SECTIONS][sizeof ".debug_str_offsets"] = {
  ".debug_info",     ".debug_abbrev", ".debug_str",    ".debug_str_offsets", ".debug_line",
  ".debug_line_str", ".debug_addr",   ".debug_ranges", ".debug_rnglists",    ".debug_frame",
};

/* libdw trusts that the last string of a table is ended. */
static gboolean
is_unended_text (HlDwarfSection kind, GBytes *bytes)
{
  gsize size = 0;
  const char *text = bytes ? g_bytes_get_data (bytes, &size) : NULL;

  return (kind == HL_DWARF_STR || kind == HL_DWARF_LINE_STR) && size > 0 && text[size - 1] != '\0';
}

void
hl_dwarf_read (HlDwarf *self, HlBinary *file, const char *suffix)
{
  for (guint i = 0; i < HL_DWARF_N_SECTIONS; i++)
    {
      g_autofree char *name = g_strconcat (section_names[i], suffix, NULL);

      self->sections[i] = hl_binary_read_section (file, name);
      if (is_unended_text (i, self->sections[i]))
        g_clear_pointer (&self->sections[i], g_bytes_unref);
    }
}

/* Returns the index of the section, or SHN_UNDEF. */
static gsize
add_section (Elf *elf, GElf_Shdr header, gconstpointer contents)
{
  Elf_Scn *section = elf_newscn (elf);
  Elf_Data *data = elf_newdata (section);

  if (!data || !gelf_update_shdr (section, &header))
    return SHN_UNDEF;
  data->d_buf = (gpointer) contents;
  data->d_size = header.sh_size;
  return elf_ndxscn (section);
}

void
hl_dwarf_begin (HlDwarf *self, const HlBinary *model)
{
  GElf_Shdr names = {
    .sh_name = sizeof section_names - 1,
    .sh_type = SHT_STRTAB,
    .sh_size = sizeof section_names,
  };
  GElf_Ehdr header;

  /* libelf crashes on adding a section to the clone of a file that has none. */
  if (!elf_nextscn (model->elf, NULL))
    return;
  self->elf = elf_clone (model->elf, ELF_C_EMPTY);
  if (!gelf_getehdr (model->elf, &header) || !gelf_newehdr (self->elf, gelf_getclass (model->elf)))
    return;
  for (guint i = 0; i < HL_DWARF_N_SECTIONS; i++)
    if (self->sections[i])
      {
        GElf_Shdr row = {
          .sh_name = i * sizeof section_names[0],
          .sh_type = SHT_PROGBITS,
          .sh_size = g_bytes_get_size (self->sections[i]),
        };

        add_section (self->elf, row, g_bytes_get_data (self->sections[i], NULL));
      }
  header.e_shstrndx = add_section (self->elf, names, section_names);
  if (gelf_update_ehdr (self->elf, &header))
    self->handle = dwarf_begin_elf (self->elf, DWARF_C_READ, NULL);
}

void
hl_dwarf_clear (HlDwarf *self)
{
  dwarf_end (g_steal_pointer (&self->handle));
  elf_end (g_steal_pointer (&self->elf));
  for (guint i = 0; i < HL_DWARF_N_SECTIONS; i++)
    g_clear_pointer (&self->sections[i], g_bytes_unref);
}

const char *
hl_die_read_text (Dwarf_Die *die, guint name)
{
  Dwarf_Attribute attribute;

  return dwarf_formstring (dwarf_attr_integrate (die, name, &attribute));
}

guint64
hl_die_read_number (Dwarf_Die *die, guint name)
{
  Dwarf_Attribute attribute;
  Dwarf_Word value;

  return dwarf_formudata (dwarf_attr_integrate (die, name, &attribute), &value) == 0 ? value : 0;
}
