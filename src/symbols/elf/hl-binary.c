/* Opens an ELF file, finds its sections and segments, and looks for its separate debug file where
 * GDB, perf and debuginfod keep those. */

#include "symbols/elf/hl-binary-private.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hl-error.h"
#include "base/hl-sandbox.h"
#include "symbols/elf/hl-debug-info.h"
#include "symbols/elf/hl-mapped-elf.h"
#include "symbols/elf/hl-section.h"

static char *
read_build_id (Elf *elf)
{
  const void *bytes;
  gssize length = dwelf_elf_gnu_build_id (elf, &bytes);

  return length > 0 ? hl_build_id_to_string (bytes, length) : NULL;
}

char *
hl_build_id_to_string (const guint8 *bytes, gsize length)
{
  GString *text;

  g_return_val_if_fail (bytes != NULL || length == 0, NULL);

  text = g_string_new (NULL);
  for (gsize i = 0; i < length; i++)
    g_string_append_printf (text, "%02x", bytes[i]);
  return g_string_free (text, FALSE);
}

char *
hl_build_id_parse (const char *text)
{
  if (!text || strlen (text) <= 2 || text[strspn (text, "0123456789abcdefABCDEF")] != '\0')
    return NULL;
  return g_ascii_strdown (text, -1);
}

/* The segments are kept in the reverse of the file's order. */
static void
read_segments (HlBinary *self)
{
  gsize n_segments = 0;

  elf_getphdrnum (self->elf, &n_segments);
  for (gsize i = n_segments; i > 0; i--)
    {
      GElf_Phdr segment;

      if (!gelf_getphdr (self->elf, (int) (i - 1), &segment))
        break;
      if (segment.p_type == PT_INTERP)
        self->facts.is_dynamic = TRUE;
      if (segment.p_type != PT_LOAD)
        continue;
      g_array_append_val (self->segments, segment);
      if (segment.p_flags & PF_X)
        self->facts.text_segment_end = segment.p_vaddr + segment.p_memsz;
    }
}

static guint64
find_text_end (Elf *elf)
{
  guint64 end = 0;

  for (Elf_Scn *section = elf_nextscn (elf, NULL); section; section = elf_nextscn (elf, section))
    {
      GElf_Shdr header;

      if (gelf_getshdr (section, &header) && (header.sh_flags & SHF_EXECINSTR))
        end = MAX (end, header.sh_addr + header.sh_size);
    }
  return end;
}

/* Takes `elf`, which may be NULL. Returns NULL if it is not ELF. */
static HlBinary *
new_binary (const char *path, Elf *elf)
{
  HlBinary *self;
  GElf_Ehdr header;

  if (!elf || elf_kind (elf) != ELF_K_ELF || !gelf_getehdr (elf, &header))
    {
      hl_mapped_elf_end (elf);
      return NULL;
    }

  self = g_new0 (HlBinary, 1);
  self->elf = elf;
  self->is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
  self->segments = g_array_new (FALSE, FALSE, sizeof (GElf_Phdr));
  self->strings = g_string_chunk_new (1 << 14);
  self->facts = (HlBinaryFacts){
    .path = g_strdup (path),
    .build_id = read_build_id (elf),
    .machine = header.e_machine,
    .pointer_size = header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8,
    .has_symbols = hl_binary_find_section (self, ".symtab") != NULL,
    .text_end = find_text_end (elf),
  };
  read_segments (self);
  return self;
}

HlBinary *
hl_binary_open_fd (int fd, const char *path, const char *sysroot)
{
  HlBinary *self;

  g_return_val_if_fail (path != NULL, NULL);

  self = new_binary (path, hl_mapped_elf_begin (fd));
  if (self)
    self->sysroot = g_strdup (sysroot);
  return self;
}

static void
set_open_error (GError **error, const char *path, int number)
{
  /* Translators: a file, and the system's reason */
  g_set_error (error, HL_ERROR, HL_ERROR_WRONG_EXECUTABLE, _ ("Cannot open %s: %s"), path,
               g_strerror (number));
}

HlBinary *
hl_binary_open (const char *path, const char *sysroot, GError **error)
{
  g_autofree char *readable = NULL;
  HlBinary *self = NULL;
  struct stat info;

  g_return_val_if_fail (path != NULL, NULL);

  readable = hl_sandbox_locate (path);
  if (stat (readable, &info) != 0)
    {
      set_open_error (error, path, errno);
      return NULL;
    }

  /* A profile may name any path, and opening a device or a pipe can have effects. */
  if (S_ISREG (info.st_mode))
    {
      int fd = open (readable, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

      if (fd < 0)
        {
          set_open_error (error, path, errno);
          return NULL;
        }
      self = hl_binary_open_fd (fd, path, sysroot);
      close (fd);
    }
  if (!self)
    g_set_error (error, HL_ERROR, HL_ERROR_WRONG_EXECUTABLE, _ ("%s is no ELF program"), path);
  return self;
}

HlBinary *
hl_binary_new_from_bytes (const char *name, GBytes *bytes)
{
  g_autofree char *image = NULL;
  HlBinary *self;
  gsize length;

  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (bytes != NULL, NULL);

  image = g_bytes_unref_to_data (g_bytes_ref (bytes), &length);
  hl_elf_init ();
  self = new_binary (name, elf_memory (image, length));
  if (self)
    self->image = g_steal_pointer (&image);
  return self;
}

/* Frees all that a debug file has: it has no DWARF handle or debug file of its own. */
static void
free_without_debug_info (HlBinary *self)
{
  g_clear_pointer (&self->symbols, g_array_unref);
  g_clear_pointer (&self->aliases, g_array_unref);
  g_clear_pointer (&self->folded_names, g_hash_table_unref);
  g_string_chunk_free (self->strings);
  g_array_unref (self->segments);
  hl_mapped_elf_end (self->elf);
  g_free (self->image);
  g_free (self->sysroot);
  g_free (self->facts.path);
  g_free (self->facts.build_id);
  g_free (self);
}

void
hl_binary_free (HlBinary *self)
{
  g_clear_pointer (&self->debug_info, hl_debug_info_free);
  g_free (self->go_table);
  hl_dwarf_clear (&self->dwarf);
  hl_dwarf_clear (&self->shared_dwarf);
  g_clear_pointer (&self->shared_file, free_without_debug_info);
  g_clear_pointer (&self->mini_debug_info, free_without_debug_info);
  g_clear_pointer (&self->debug_file, free_without_debug_info);
  free_without_debug_info (self);
}

const HlBinaryFacts *
hl_binary_get_facts (const HlBinary *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return &self->facts;
}

HlId
hl_binary_intern_module (const HlBinary *self, HlBuilder *builder)
{
  g_autofree char *path = NULL;

  g_return_val_if_fail (self != NULL, HL_NONE);
  g_return_val_if_fail (builder != NULL, HL_NONE);

  path = g_canonicalize_filename (self->facts.path, NULL);
  return hl_builder_intern_module (builder,
                                   &(HlModule){ .path = path, .build_id = self->facts.build_id });
}

char *
hl_binary_dup_real_path (const HlBinary *self)
{
  char *real = realpath (self->facts.path, NULL);

  return real ? real : g_strdup (self->facts.path);
}

const char *
hl_binary_get_section_name (const HlBinary *self, Elf_Scn *section)
{
  const char *name = NULL;
  GElf_Shdr row;
  gsize names;

  if (elf_getshdrstrndx (self->elf, &names) == 0 && gelf_getshdr (section, &row))
    name = elf_strptr (self->elf, names, row.sh_name);
  return name ? name : "";
}

Elf_Scn *
hl_binary_find_section (const HlBinary *self, const char *name)
{
  for (Elf_Scn *section = elf_nextscn (self->elf, NULL); section;
       section = elf_nextscn (self->elf, section))
    {
      const char *found = hl_binary_get_section_name (self, section);
      gboolean is_packed_form = g_str_has_prefix (found, ".zdebug_")
                                && g_str_equal (found + strlen (".z"), name + strlen ("."));
      GElf_Shdr row;

      if ((is_packed_form || g_str_equal (found, name)) && gelf_getshdr (section, &row)
          && row.sh_type != SHT_NOBITS)
        return section;
    }
  return NULL;
}

/* Opens `path` as `*file`, unless that is open already or the file has another build id. Takes
 * `path`. */
static void
try_file (HlBinary **file, char *path, const char *build_id)
{
  if (!*file)
    *file = hl_binary_open (path, NULL, NULL);
  if (*file && g_strcmp0 ((*file)->facts.build_id, build_id) != 0)
    g_clear_pointer (file, free_without_debug_info);
  g_free (path);
}

/* Takes `path`. */
static void
try_debug_file (HlBinary *self, char *path)
{
  if (g_str_equal (path, self->facts.path))
    g_free (path);
  else
    try_file (&self->debug_file, path, self->facts.build_id);
}

void
hl_binary_offer_debug_file (HlBinary *self, const char *path)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (path != NULL);

  try_debug_file (self, g_strdup (path));
}

/* The CRC-32 that a debug link states. */
static guint32
compute_checksum (const HlBinary *self)
{
  gsize size = 0;
  const guint8 *bytes = (const guint8 *) elf_rawfile (self->elf, &size);
  guint32 table[256], sum = G_MAXUINT32;

  for (guint32 i = 0; i < G_N_ELEMENTS (table); i++)
    {
      table[i] = i;
      for (guint bit = 0; bit < 8; bit++)
        table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
  for (gsize i = 0; i < size; i++)
    sum = sum >> 8 ^ table[(sum ^ bytes[i]) & 0xff];
  return ~sum;
}

/* As try_debug_file(), for a file that a debug link names. Without a build id, only the link's
 * checksum shows whether the file is of the same build. */
static void
try_linked_file (HlBinary *self, char *path, guint32 checksum)
{
  gboolean needs_checksum = !self->debug_file && !self->facts.build_id;

  try_debug_file (self, path);
  if (needs_checksum && self->debug_file && compute_checksum (self->debug_file) != checksum)
    g_clear_pointer (&self->debug_file, free_without_debug_info);
}

static void
seek_by_build_id (const HlBinary *self, HlBinary **file, const char *id)
{
  const char *roots[] = { self->sysroot ? self->sysroot : "", "" };

  for (guint i = 0; i < G_N_ELEMENTS (roots); i++)
    try_file (file,
              g_strdup_printf ("%s/usr/lib/debug/.build-id/%.2s/%s.debug", roots[i], id, id + 2),
              id);
  try_file (file,
            g_strdup_printf ("%s/.debug/.build-id/%.2s/%s/debug", g_get_home_dir (), id, id + 2),
            id);
  try_file (file,
            g_build_filename (g_get_user_cache_dir (), "debuginfod_client", id, "debuginfo", NULL),
            id);
}

static void
seek_debug_file_by_link (HlBinary *self)
{
  GElf_Word checksum;
  const char *link = dwelf_elf_gnu_debuglink (self->elf, &checksum);
  g_autofree char *folder = NULL;

  if (!link)
    return;
  folder = g_path_get_dirname (self->facts.path);
  try_linked_file (self, g_build_filename (folder, link, NULL), checksum);
  try_linked_file (self, g_build_filename (folder, ".debug", link, NULL), checksum);
  try_linked_file (self, g_build_filename ("/usr/lib/debug", folder, link, NULL), checksum);
}

HlBinary *
hl_binary_get_debug_file (HlBinary *self)
{
  if (self->has_sought_debug_file || hl_binary_find_section (self, ".debug_info"))
    return self->debug_file;
  self->has_sought_debug_file = TRUE;

  if (self->facts.build_id)
    seek_by_build_id (self, &self->debug_file, self->facts.build_id);
  seek_debug_file_by_link (self);
  return self->debug_file;
}

/* The link is a path, which may be relative to the file that holds it, and then a build id. */
static void
seek_shared_file (HlBinary *self, HlBinary *holder)
{
  g_autoptr (GBytes) link = hl_binary_read_section (holder, ".gnu_debugaltlink");
  gsize size = 0;
  const char *name = link ? g_bytes_get_data (link, &size) : NULL;
  gsize id_offset = name ? strnlen (name, size) + 1 : 0;
  g_autofree char *id = NULL;
  g_autofree char *real = NULL;
  g_autofree char *folder = NULL;

  if (id_offset >= size)
    return;
  id = hl_build_id_to_string ((const guint8 *) name + id_offset, size - id_offset);
  real = hl_binary_dup_real_path (holder);
  folder = g_path_get_dirname (real);
  seek_by_build_id (self, &self->shared_file, id);
  if (self->sysroot)
    try_file (&self->shared_file, g_build_filename (self->sysroot, name, NULL), id);
  try_file (&self->shared_file,
            g_build_filename (g_path_is_absolute (name) ? "" : folder, name, NULL), id);
}

Dwarf *
hl_binary_get_dwarf (HlBinary *self)
{
  HlBinary *holder;

  if (self->has_sought_dwarf)
    return self->dwarf.handle;
  self->has_sought_dwarf = TRUE;

  holder = hl_binary_get_debug_file (self) ? self->debug_file : self;
  hl_dwarf_read (&self->dwarf, holder, "");
  hl_dwarf_begin (&self->dwarf, holder);
  if (self->dwarf.handle)
    seek_shared_file (self, holder);
  if (self->shared_file)
    {
      hl_dwarf_read (&self->shared_dwarf, self->shared_file, "");
      hl_dwarf_begin (&self->shared_dwarf, self->shared_file);
      dwarf_setalt (self->dwarf.handle, self->shared_dwarf.handle);
    }
  return self->dwarf.handle;
}

const HlGoTable *
hl_binary_get_go_table (HlBinary *self)
{
  if (!self->has_sought_go_table)
    self->go_table = hl_go_table_new (self);
  self->has_sought_go_table = TRUE;
  return self->go_table;
}

gboolean
hl_binary_has_debug_info (HlBinary *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return hl_binary_find_section (self, ".debug_info") || hl_binary_get_debug_file (self)
         || hl_binary_get_go_table (self);
}

gboolean
hl_binary_offset_to_address (const HlBinary *self, guint64 offset, guint64 *address)
{
  for (guint i = 0; i < self->segments->len; i++)
    {
      const GElf_Phdr *segment = &g_array_index (self->segments, GElf_Phdr, i);

      if (offset - segment->p_offset < segment->p_filesz)
        {
          *address = offset - segment->p_offset + segment->p_vaddr;
          return TRUE;
        }
    }
  return FALSE;
}

const guint8 *
hl_binary_get_bytes (const HlBinary *self, guint64 address, gsize length)
{
  const guint8 *image;
  gsize size = 0;

  g_return_val_if_fail (self != NULL, NULL);

  image = (const guint8 *) elf_rawfile (self->elf, &size);
  for (guint i = 0; image && i < self->segments->len; i++)
    {
      const GElf_Phdr *segment = &g_array_index (self->segments, GElf_Phdr, i);
      guint64 into = address - segment->p_vaddr;

      if (into < segment->p_filesz && length <= segment->p_filesz - into
          && segment->p_offset <= size && segment->p_filesz <= size - segment->p_offset)
        return image + segment->p_offset + into;
    }
  return NULL;
}
