/* Opens ELF files as mappings that are safe to read even if the file shrinks, as it does when a
 * build overwrites it: what is gone reads as zeros. Any thread may use them. */

#pragma once

#include <libelf.h>

/* Prepares libelf, once. Use it in place of elf_version(), which writes what other threads read. */
void hl_elf_init (void);

/* The descriptor may be closed afterwards. Returns NULL if the file is not ELF. */
Elf *hl_mapped_elf_begin (int fd);
/* As elf_end(), for any Elf. */
void hl_mapped_elf_end (Elf *elf);
