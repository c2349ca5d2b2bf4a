/* libFuzzer's entry points. $HOTLINE_FUZZ_TARGET names a format, or one of `targets` below. */

#include "hl-fuzz.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "base/hl-cursor.h"
#include "formats/hl-loader.h"
#include "formats/hl-registry.h"
#include "formats/remarks/hl-remark-records.h"
#include "model/record/hl-record-variant.h"
#include "support/hl-test-python.h"

#define RUN_HEADER_BYTES 16
#define RUN_LENGTH_OFFSET 12

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static guint
hash_bytes (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);

  return g_bytes_hash (bytes);
}

/* Returns the path of a file in memory, which holds the data until the next call. */
static const char *
write_file (const guint8 *data, gsize size)
{
  static char path[32];
  static int fd = -1;

  if (fd < 0)
    fd = memfd_create ("input", MFD_CLOEXEC);
  if (ftruncate (fd, size) != 0 || pwrite (fd, data, size, 0) != (gssize) size)
    g_error ("The input cannot be written");
  g_snprintf (path, sizeof path, "/proc/self/fd/%d", fd);
  return path;
}

/* Some readers seek in a file, and read a stream in another way. */
static void
fuzz_loader (const guint8 *data, gsize size)
{
  HlLoadOptions options = { .executable = g_getenv ("HOTLINE_FUZZ_PROGRAM") };
  guint choice = hash_bytes (data, size);
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (data, size, NULL);
  g_autoptr (GFile) file = choice % 2 ? g_file_new_for_path (write_file (data, size)) : NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (HlProfile) profile = file ? hl_load_file (file, &options, NULL, NULL, &error)
                                       : hl_load_stream (stream, "input", &options, NULL, &error);

  g_assert_true (profile ? !error : error != NULL);
  if (profile)
    hl_fuzz_profile (profile, choice);
}

/* Loads the input only if it is taken for this format, so that each run stays with one reader. */
static void
fuzz_format (const char *wanted, const guint8 *data, gsize size)
{
  g_autoptr (GString) prefix = g_string_new_len ((const char *) data, size);
  const HlFormat *format = hl_registry_find_format (prefix->str, prefix->len);

  if (format && g_str_equal (format->name, wanted))
    fuzz_loader (data, size);
}

/* The input is a stored run with its data unpacked, since no mutant would pass the checksum. */
static void
fuzz_run (const guint8 *data, gsize size)
{
  HlCursor cursor = hl_cursor_new (data, size, FALSE);
  gsize capacity = size + ZSTD_compressBound (size);
  g_autofree guint8 *file = g_malloc (capacity);
  gsize head_size, packed_size;

  hl_cursor_take (&cursor, 1, RUN_LENGTH_OFFSET);
  head_size = RUN_HEADER_BYTES + hl_cursor_read (&cursor, 4);
  if (head_size > size)
    return;
  memcpy (file, data, head_size);
  packed_size =
      ZSTD_compress (file + head_size, capacity - head_size, data + head_size, size - head_size, 1);
  fuzz_format ("hotline", file, head_size + packed_size);
}

/* Takes only inputs that have to be converted before a reader sees them, such as packed ones. */
static void
fuzz_packing (const guint8 *data, gsize size)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (data, size, NULL);
  g_autoptr (HlInput) input = hl_input_new (stream, NULL, NULL, NULL);

  if (hl_input_is_converted (input))
    fuzz_loader (data, size);
}

static void
fuzz_elf (const guint8 *data, gsize size)
{
  hl_fuzz_binary (write_file (data, size), hash_bytes (data, size));
}

static void
fuzz_jit_dump (const guint8 *data, gsize size)
{
  hl_fuzz_jit_dump (write_file (data, size));
}

static void
fuzz_remarks (void (*read_remarks) (HlInput *, GPtrArray *), const guint8 *data, gsize size)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (data, size, NULL);
  g_autoptr (HlInput) input = hl_input_new (stream, NULL, NULL, NULL);
  g_autoptr (GPtrArray) remarks = hl_remarks_new ();
  g_autoptr (HlRecord) record = hl_record_new (NULL);

  read_remarks (input, remarks);
  for (guint i = 0; i < remarks->len; i++)
    hl_record_add_remark (record, "module", remarks->pdata[i]);
  record->has_snapshot = TRUE;
  g_variant_unref (hl_record_encode_data (record));
}

static void
fuzz_gcc_remarks (const guint8 *data, gsize size)
{
  fuzz_remarks (hl_read_gcc_remarks, data, size);
}

static void
fuzz_clang_remarks (const guint8 *data, gsize size)
{
  fuzz_remarks (hl_read_clang_remarks, data, size);
}

/* The first byte chooses the version. The rest are changes to its memory, each an offset of two
 * bytes, a length, and so many bytes. */
static void
fuzz_python (const guint8 *data, gsize size)
{
  static HlTestPython python;
  HlCursor cursor = hl_cursor_new (data, size, FALSE);

  hl_test_python_init (
      &python,
      HL_OLDEST_PYTHON + hl_cursor_read (&cursor, 1) % (HL_NEWEST_PYTHON - HL_OLDEST_PYTHON + 1));
  for (gsize i = 0; i < size / 4; i++)
    {
      gsize offset = hl_cursor_read (&cursor, 2), length = hl_cursor_read (&cursor, 1) % 16;

      for (gsize n = 0; n < length; n++)
        python.bytes[(offset + n) % sizeof python.bytes] = hl_cursor_read (&cursor, 1);
    }
  g_free (hl_test_python_read (&python));
}

static const struct
{
  const char *name;
  void (*fuzz) (const guint8 *data, gsize size);
} targets[] = {
  { .name = "hotline", .fuzz = fuzz_run },
  { .name = "packing", .fuzz = fuzz_packing },
  { .name = "elf", .fuzz = fuzz_elf },
  { .name = "jitdump", .fuzz = fuzz_jit_dump },
  { .name = "python", .fuzz = fuzz_python },
  { .name = "gcc-remarks", .fuzz = fuzz_gcc_remarks },
  { .name = "clang-remarks", .fuzz = fuzz_clang_remarks },
};

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  const char *target = g_getenv ("HOTLINE_FUZZ_TARGET");

  g_assert_nonnull (target);
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  for (guint i = 0; i < G_N_ELEMENTS (targets); i++)
    if (g_str_equal (target, targets[i].name))
      {
        targets[i].fuzz (data, size);
        return 0;
      }
  fuzz_format (target, data, size);
  return 0;
}
