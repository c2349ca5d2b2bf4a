/* Puts each read-only segment back at its offset in the file. The table of sections is never
 * loaded, so a new one is made from the program headers and the dynamic segment. */

#include "sampler/mappings/hl-memory-image.h"

#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sampler/hl-procfs.h"

#define MAX_DYNAMIC_ENTRIES 512
#define MAX_SEGMENTS (HL_HEAD_BYTES / sizeof (Elf64_Phdr))
#define CHUNK_BYTES (256 << 10)

typedef struct
{
  int tid, fd;
  guint64 bias; /* from an address of the file to one of the process */
  Elf64_Ehdr header;
  Elf64_Phdr segments[MAX_SEGMENTS];
  guint64 size; /* of the file up to the end of its last copied segment */
  GArray *sections;
  GString *names; /* of the sections */
} Image;

/* What the dynamic segment says of the exported symbols. Each is 0 if it is missing. */
typedef struct
{
  guint64 symbols, strings, strings_bytes, hash, gnu_hash;
} Exports;

static gboolean
is_copied (const Elf64_Phdr *segment)
{
  return segment->p_type == PT_LOAD && !(segment->p_flags & PF_W);
}

static gboolean
read_headers (Image *self, guint64 head_address, const HlFileHead *head, gsize most_bytes)
{
  const Elf64_Ehdr *header = &self->header;

  if (head->length != HL_HEAD_BYTES)
    return FALSE;
  memcpy (&self->header, head->bytes, sizeof self->header);
  if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_phoff > HL_HEAD_BYTES
      || header->e_phnum > (HL_HEAD_BYTES - header->e_phoff) / sizeof (Elf64_Phdr))
    return FALSE;
  memcpy (self->segments, head->bytes + header->e_phoff, header->e_phnum * sizeof (Elf64_Phdr));

  for (guint i = 0; i < header->e_phnum; i++)
    {
      const Elf64_Phdr *segment = &self->segments[i];

      if (!is_copied (segment))
        continue;
      if (segment->p_offset > most_bytes || segment->p_filesz > most_bytes - segment->p_offset)
        return FALSE;
      if (self->size == 0)
        self->bias = head_address - (segment->p_vaddr - segment->p_offset);
      self->size = MAX (self->size, segment->p_offset + segment->p_filesz);
    }
  return self->size > 0;
}

static gboolean
write_at (const Image *self, guint64 offset, gconstpointer bytes, gsize length)
{
  return pwrite (self->fd, bytes, length, (off_t) offset) == (gssize) length;
}

static gboolean
copy_segment (const Image *self, const Elf64_Phdr *segment)
{
  g_autofree guint8 *chunk = g_malloc (CHUNK_BYTES);

  for (guint64 at = 0; at < segment->p_filesz; at += CHUNK_BYTES)
    {
      gsize length = MIN (segment->p_filesz - at, CHUNK_BYTES);

      if (hl_read_memory (self->tid, self->bias + segment->p_vaddr + at, chunk, length) != length
          || !write_at (self, segment->p_offset + at, chunk, length))
        return FALSE;
    }
  return TRUE;
}

/* Returns the offset of an address of the file, or 0 if that was not copied. */
static guint64
find_offset (const Image *self, guint64 address)
{
  for (guint i = 0; i < self->header.e_phnum; i++)
    {
      const Elf64_Phdr *segment = &self->segments[i];

      if (is_copied (segment) && address - segment->p_vaddr < segment->p_filesz)
        return address - segment->p_vaddr + segment->p_offset;
    }
  return 0;
}

/* glibc relocates the addresses in the dynamic segment, and musl does not. */
static guint64
find_table (const Image *self, guint64 address)
{
  return find_offset (self, address >= self->bias ? address - self->bias : address);
}

static Exports
read_exports (const Image *self, const Elf64_Phdr *dynamic)
{
  Elf64_Dyn entries[MAX_DYNAMIC_ENTRIES];
  gsize length = hl_read_memory (self->tid, self->bias + dynamic->p_vaddr, entries,
                                 MIN (dynamic->p_filesz, sizeof entries));
  Exports exports = { 0 };

  for (gsize i = 0; i < length / sizeof *entries && entries[i].d_tag != DT_NULL; i++)
    {
      guint64 value = entries[i].d_un.d_val;

      if (entries[i].d_tag == DT_SYMTAB)
        exports.symbols = find_table (self, value);
      else if (entries[i].d_tag == DT_STRTAB)
        exports.strings = find_table (self, value);
      else if (entries[i].d_tag == DT_STRSZ)
        exports.strings_bytes = value;
      else if (entries[i].d_tag == DT_HASH)
        exports.hash = find_table (self, value);
      else if (entries[i].d_tag == DT_GNU_HASH)
        exports.gnu_hash = find_table (self, value);
    }
  return exports;
}

/* GNU's hash table starts with the count of its buckets, the index of its first symbol, the count
 * of the 8-byte words in its filter, and a shift. The filter, the buckets and the chains follow.
 * The last symbol ends the chain that starts last, and the lowest bit marks the end of a chain. */
static guint64
count_in_gnu_hash (const guint32 *words, guint64 n_words)
{
  guint64 buckets = 4 + 2 * (guint64) words[2];
  guint64 chains = buckets + words[0];
  guint64 last = 0;

  if (chains > n_words)
    return 0;
  for (guint64 i = buckets; i < chains; i++)
    last = MAX (last, words[i]);
  for (; last >= words[1] && chains + last - words[1] < n_words; last++)
    if (words[chains + last - words[1]] & 1)
      return last + 1;
  return 0;
}

/* Only a hash table tells how many symbols there are. The older kind has that as its second word.
 */
static guint64
count_symbols (const Image *self, const Exports *exports)
{
  guint64 offset = exports->hash ? exports->hash : exports->gnu_hash;
  guint64 n_words = (self->size - offset) / sizeof (guint32);
  g_autoptr (GMappedFile) file = g_mapped_file_new_from_fd (self->fd, FALSE, NULL);
  const guint32 *words;

  if (!file || offset == 0 || offset % sizeof (guint32) != 0 || n_words < 4)
    return 0;
  words = (gconstpointer) (g_mapped_file_get_contents (file) + offset);
  return exports->hash ? words[1] : count_in_gnu_hash (words, n_words);
}

/* Returns the index of the section. */
static guint
add_section (Image *self, const char *name, Elf64_Shdr section)
{
  section.sh_name = self->names->len;
  g_string_append_len (self->names, name, (gssize) strlen (name) + 1);
  g_array_append_val (self->sections, section);
  return self->sections->len - 1;
}

static void
add_exports (Image *self, const Elf64_Phdr *dynamic)
{
  Exports exports = read_exports (self, dynamic);
  guint strings;

  if (exports.symbols == 0 || exports.strings == 0)
    return;
  strings = add_section (self, ".dynstr",
                         (Elf64_Shdr){ .sh_type = SHT_STRTAB,
                                       .sh_offset = exports.strings,
                                       .sh_size = exports.strings_bytes });
  add_section (self, ".dynsym",
               (Elf64_Shdr){ .sh_type = SHT_DYNSYM,
                             .sh_offset = exports.symbols,
                             .sh_size = count_symbols (self, &exports) * sizeof (Elf64_Sym),
                             .sh_link = strings,
                             .sh_entsize = sizeof (Elf64_Sym) });
}

/* libdw finds the call frame information by its program header. */
static void
describe_segment (Image *self, const Elf64_Phdr *segment)
{
  Elf64_Shdr section = { .sh_flags = SHF_ALLOC,
                         .sh_addr = segment->p_vaddr,
                         .sh_offset = segment->p_offset,
                         .sh_size = segment->p_filesz };

  if (segment->p_type == PT_DYNAMIC)
    add_exports (self, segment);
  else if (segment->p_type == PT_NOTE)
    {
      section.sh_type = SHT_NOTE;
      section.sh_addralign = segment->p_align;
      add_section (self, ".note", section);
    }
  else if (is_copied (segment) && (segment->p_flags & PF_X))
    {
      section.sh_type = SHT_PROGBITS;
      section.sh_flags |= SHF_EXECINSTR;
      add_section (self, ".text", section);
    }
}

static gboolean
write_sections (Image *self)
{
  static const char own_name[] = ".shstrtab";
  Elf64_Ehdr *header = &self->header;

  add_section (self, "", (Elf64_Shdr){ 0 });
  for (guint i = 0; i < header->e_phnum; i++)
    describe_segment (self, &self->segments[i]);
  header->e_shstrndx = add_section (self, own_name,
                                    (Elf64_Shdr){ .sh_type = SHT_STRTAB,
                                                  .sh_offset = self->size,
                                                  .sh_size = self->names->len + sizeof own_name });
  header->e_shoff = (self->size + self->names->len + 7) / 8 * 8;
  header->e_shnum = self->sections->len;
  header->e_shentsize = sizeof (Elf64_Shdr);
  return write_at (self, self->size, self->names->str, self->names->len)
         && write_at (self, header->e_shoff, self->sections->data,
                      header->e_shnum * sizeof (Elf64_Shdr))
         && write_at (self, 0, header, sizeof *header);
}

static gboolean
write_image (Image *self)
{
  for (guint i = 0; i < self->header.e_phnum; i++)
    if (is_copied (&self->segments[i]) && !copy_segment (self, &self->segments[i]))
      return FALSE;
  return ftruncate (self->fd, (off_t) self->size) == 0 && write_sections (self);
}

int
hl_memory_image_rebuild (int tid, guint64 head_address, const HlFileHead *head, gsize *budget_bytes)
{
  g_autoptr (GArray) sections = g_array_new (FALSE, FALSE, sizeof (Elf64_Shdr));
  g_autoptr (GString) names = g_string_new (NULL);
  Image image = { .tid = tid, .sections = sections, .names = names };

  if (!read_headers (&image, head_address, head, *budget_bytes))
    return -1;
  image.fd = memfd_create ("binary", MFD_CLOEXEC);
  if (image.fd < 0)
    return -1;
  if (!write_image (&image))
    {
      close (image.fd);
      return -1;
    }
  *budget_bytes -= image.size;
  return image.fd;
}
