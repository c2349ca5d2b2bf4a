/* libelf unpacks zlib, also in the older ".zdebug" sections. It knows zstd only from version 0.189,
 * and xz not at all. */

#include "symbols/elf/hl-section.h"

#include <lzma.h>
#include <zstd.h>

#include "symbols/elf/hl-binary-private.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* Real sections unpack to some 5 times their size, and the padding of an ELF file to a few MiB. */
#define MAX_RATIO 1024
#define MAX_PADDING_BYTES (16 << 20)
/* Enough for the dictionary of "xz -9". */
#define MAX_XZ_MEMORY_BYTES (128 << 20)
#define XZ_STEP_BYTES (64 << 10)

static guint64
get_max_unpacked_size (gsize packed_size)
{
  return (guint64) packed_size * MAX_RATIO + MAX_PADDING_BYTES;
}

static GBytes *
unpack_zstd (Elf *elf, Elf_Scn *section, guint64 size)
{
  const Elf_Data *packed = elf_rawdata (section, NULL);
  gsize header_size = gelf_fsize (elf, ELF_T_CHDR, 1, EV_CURRENT);
  g_autofree char *plain = NULL;

  if (!packed || packed->d_size < header_size || size > get_max_unpacked_size (packed->d_size))
    return NULL;
  plain = g_try_malloc (size);
  if (!plain
      || ZSTD_decompress (plain, size, (const char *) packed->d_buf + header_size,
                          packed->d_size - header_size)
             != size)
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&plain), size);
}

static GBytes *
unpack_xz (GBytes *packed)
{
  g_autoptr (GByteArray) plain = g_byte_array_new ();
  guint64 limit = MIN (get_max_unpacked_size (g_bytes_get_size (packed)), G_MAXINT);
  lzma_stream stream = LZMA_STREAM_INIT;
  lzma_ret status = lzma_stream_decoder (&stream, MAX_XZ_MEMORY_BYTES, 0);

  stream.next_in = g_bytes_get_data (packed, &stream.avail_in);
  while (status == LZMA_OK && stream.total_out < limit)
    {
      g_byte_array_set_size (plain, stream.total_out + XZ_STEP_BYTES);
      stream.next_out = plain->data + stream.total_out;
      stream.avail_out = XZ_STEP_BYTES;
      status = lzma_code (&stream, LZMA_FINISH);
    }
  g_byte_array_set_size (plain, stream.total_out);
  lzma_end (&stream);
  return status == LZMA_STREAM_END ? g_byte_array_free_to_bytes (g_steal_pointer (&plain)) : NULL;
}

GBytes *
hl_binary_read_section (HlBinary *self, const char *name)
{
  Elf_Scn *section = hl_binary_find_section (self, name);
  const Elf_Data *data;
  GElf_Shdr header;
  GElf_Chdr packing;

  if (!section || !gelf_getshdr (section, &header))
    return NULL;
  if (header.sh_flags & SHF_COMPRESSED)
    {
      if (gelf_getchdr (section, &packing) && packing.ch_type == ELFCOMPRESS_ZSTD)
        return unpack_zstd (self->elf, section, packing.ch_size);
      if (elf_compress (section, 0, 0) < 0)
        return NULL;
    }
  else if (g_str_has_prefix (hl_binary_get_section_name (self, section), ".zdebug"))
    /* This fails, and does no harm, if the section is unpacked already. */
    elf_compress_gnu (section, 0, 0);

  data = elf_getdata (section, NULL);
  return data && data->d_buf ? g_bytes_new_static (data->d_buf, data->d_size) : NULL;
}

HlBinary *
hl_binary_open_mini_debug_info (HlBinary *self)
{
  g_autoptr (GBytes) packed = hl_binary_read_section (self, ".gnu_debugdata");
  g_autoptr (GBytes) image = packed ? unpack_xz (packed) : NULL;

  return image ? hl_binary_new_from_bytes (self->facts.path, image) : NULL;
}
