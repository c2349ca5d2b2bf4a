/* Searches .eh_frame_hdr, in the one encoding that linkers write. */

#include "symbols/unwind/hl-function-extent.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/elf/hl-binary-private.h"

typedef struct
{
  guint8 encodings[4]; /* a version, and the encodings of the three parts below */
  gint32 eh_frame;
  guint32 n_entries;
} Header;

/* Both count from the start of the header. */
typedef struct
{
  gint32 start;
  gint32 description;
} Entry;

static guint64
get_start (const guint8 *entries, guint index, guint64 base)
{
  Entry entry;

  memcpy (&entry, entries + index * sizeof entry, sizeof entry);
  return base + entry.start;
}

guint64
hl_binary_find_function_end (const HlBinary *self, guint64 start)
{
  static const guint8 usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                  DW_EH_PE_datarel | DW_EH_PE_sdata4 };
  const guint8 *bytes, *entries;
  GElf_Shdr section;
  Header header;
  guint low = 0, high;

  g_return_val_if_fail (self != NULL, 0);

  if (!gelf_getshdr (hl_binary_find_section (self, ".eh_frame_hdr"), &section))
    return 0;
  bytes = hl_binary_get_bytes (self, section.sh_addr, sizeof header);
  if (!bytes || memcmp (bytes, usual, sizeof usual) != 0)
    return 0;
  memcpy (&header, bytes, sizeof header);
  entries = hl_binary_get_bytes (self, section.sh_addr + sizeof header,
                                 header.n_entries * sizeof (Entry));
  for (high = entries ? header.n_entries : 0; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (get_start (entries, middle, section.sh_addr) <= start)
        low = middle + 1;
      else
        high = middle;
    }
  if (low == 0 || get_start (entries, low - 1, section.sh_addr) != start)
    return 0;
  return low < header.n_entries ? get_start (entries, low, section.sh_addr) : self->facts.text_end;
}
