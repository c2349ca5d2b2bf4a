/* Reads records through a window on the file, passing over the machine code. Each block of
 * addresses has a list of the code that was ever in it, in the order of time. */

#include "symbols/jit/hl-jit-dump.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/hl-cursor.h"
#include "base/hl-error.h"
#include "base/hl-id-table.h"
#include "symbols/elf/hl-symbol-table.h"

#define MAGIC 0x4A695444
#define HEADER_BYTES 40
#define RECORD_HEADER_BYTES 16
#define LINE_HEADER_BYTES 16
/* V8 puts this into the header's padding. */
#define V8_MARK 0xDEADBEEF
#define FLAG_HAS_OWN_CLOCK 1
/* V8 and LLVM add this to the address of each line: "perf inject" puts an ELF header first. */
#define ELF_HEADER_BYTES 64

#define WINDOW_BYTES (64 << 10)
/* A name lies within the first bytes of its record, and a larger table of lines is left out. */
#define MAX_LOAD_BYTES (16 << 10)
#define MAX_LINES_BYTES (16 << 20)
#define MAX_CODE_BYTES (64 << 20)
#define BLOCK_BITS 10
/* How much code may have come and gone beside the wanted one, within its block. */
#define MAX_SEARCH_STEPS 4096

enum
{
  RECORD_LOAD = 0,
  RECORD_MOVE = 1,
  RECORD_LINES = 2,
};

typedef struct
{
  guint64 time_ns;
  HlId code;
} Arrival;

typedef struct
{
  guint64 number;
  GArray *arrivals;
} Block;

struct _HlJitDump
{
  gatomicrefcount n_references;
  int fd;
  guint64 n_bytes_read;
  guint64 n_index_entries;
  gboolean is_big_endian, is_from_v8, has_own_clock, is_damaged;

  GByteArray *window;
  guint64 window_offset;

  GArray *codes, *lines, *blocks;
  HlIdTable block_index;
  GPtrArray *strings;
  GHashTable *string_ids;

  /* The lines at the end of `lines` that wait for their code, which is the next record. */
  guint64 waiting_address;
  guint first_waiting_line;
};

int
hl_jit_dump_parse_path (const char *path)
{
  const char *name = strrchr (path, '/');
  guint64 pid;
  char *end;

  if (!name)
    return 0;
  name += g_str_has_prefix (name, "/memfd:") ? strlen ("/memfd:") : 1;
  if (!g_str_has_prefix (name, "jit-"))
    return 0;
  pid = g_ascii_strtoull (name + strlen ("jit-"), &end, 10);
  return g_str_equal (end, ".dump") && pid <= G_MAXINT ? (int) pid : 0;
}

static void
clear_block (gpointer block)
{
  g_array_unref (((Block *) block)->arrivals);
}

HlJitDump *
hl_jit_dump_new (int fd)
{
  HlJitDump *self = g_new0 (HlJitDump, 1);

  g_atomic_ref_count_init (&self->n_references);
  self->fd = fd;
  self->codes = g_array_new (FALSE, FALSE, sizeof (HlJitCode));
  self->lines = g_array_new (FALSE, FALSE, sizeof (HlJitLine));
  self->blocks = g_array_new (FALSE, FALSE, sizeof (Block));
  g_array_set_clear_func (self->blocks, clear_block);
  self->strings = g_ptr_array_new_with_free_func (g_free);
  self->string_ids = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

HlJitDump *
hl_jit_dump_ref (HlJitDump *self)
{
  g_atomic_ref_count_inc (&self->n_references);
  return self;
}

void
hl_jit_dump_unref (HlJitDump *self)
{
  if (!g_atomic_ref_count_dec (&self->n_references))
    return;
  if (self->fd >= 0)
    close (self->fd);
  g_array_unref (self->codes);
  g_array_unref (self->lines);
  g_array_unref (self->blocks);
  hl_id_table_clear (&self->block_index);
  g_hash_table_unref (self->string_ids);
  g_ptr_array_unref (self->strings);
  g_free (self);
}

/* The index */

static inline gboolean
block_equal (gconstpointer rows, HlId id, gconstpointer number)
{
  return ((const Block *) rows)[id].number == *(const guint64 *) number;
}

/* Returns the arrivals in a block. Without `adds`, that is NULL if it has none. */
static GArray *
find_block (HlJitDump *self, guint64 number, gboolean adds)
{
  HlId id = hl_id_table_intern (&self->block_index, hl_hash_pair (number, 0), block_equal,
                                self->blocks->data, &number, adds ? self->blocks->len : HL_NONE);

  if (id == self->blocks->len)
    {
      Block block = { .number = number, .arrivals = g_array_new (FALSE, FALSE, sizeof (Arrival)) };

      g_array_append_val (self->blocks, block);
    }
  return id == HL_NONE ? NULL : g_array_index (self->blocks, Block, id).arrivals;
}

static void
add_code (HlJitDump *self, HlJitCode code)
{
  guint64 first = code.address >> BLOCK_BITS, last = (code.address + code.size - 1) >> BLOCK_BITS;
  HlId id = self->codes->len;

  if (code.size == 0 || last < first)
    return;
  /* A move states a size that no bytes of the file back up. */
  self->n_index_entries += last - first + 1;
  if (self->n_index_entries > self->n_bytes_read / RECORD_HEADER_BYTES)
    {
      self->is_damaged = TRUE;
      return;
    }
  /* Threads may write their records slightly out of order. */
  if (id > 0)
    code.time_ns = MAX (code.time_ns, g_array_index (self->codes, HlJitCode, id - 1).time_ns);
  g_array_append_val (self->codes, code);
  for (guint64 number = first; number <= last; number++)
    g_array_append_vals (find_block (self, number, TRUE),
                         &(Arrival){ .time_ns = code.time_ns, .code = id }, 1);
}

/* Searches backwards from the first `*n` codes of a list, and leaves `*n` before the one found. */
static HlId
find_earlier (const HlJitDump *self, const GArray *list, guint *n, guint64 address)
{
  for (guint n_steps = 0; *n > 0 && n_steps < MAX_SEARCH_STEPS; n_steps++)
    {
      HlId id = g_array_index (list, Arrival, --*n).code;
      const HlJitCode *code = &g_array_index (self->codes, HlJitCode, id);

      if (address - code->address < code->size)
        return id;
    }
  return HL_NONE;
}

static HlId
find_latest (HlJitDump *self, guint64 address, guint64 time_ns)
{
  const GArray *list = find_block (self, address >> BLOCK_BITS, FALSE);
  guint n = list ? hl_count_at_or_below (list->data, list->len, sizeof (Arrival), time_ns) : 0;

  return find_earlier (self, list, &n, address);
}

static HlId
find_only (HlJitDump *self, guint64 address)
{
  const GArray *list = find_block (self, address >> BLOCK_BITS, FALSE);
  const HlJitCode *codes = (const HlJitCode *) self->codes->data;
  guint n = list ? list->len : 0;
  HlId id = find_earlier (self, list, &n, address), other;

  /* V8 lists its builtins again for each worker. */
  while ((other = find_earlier (self, list, &n, address)) != HL_NONE)
    if (id == HL_NONE || codes[other].name != codes[id].name
        || codes[other].address != codes[id].address)
      return HL_NONE;
  return id;
}

HlId
hl_jit_dump_find (HlJitDump *self, guint64 address, guint64 time_ns)
{
  if (time_ns == HL_JIT_NO_TIME || self->has_own_clock)
    return find_only (self, address);
  return find_latest (self, address, time_ns);
}

/* Records */

/* Takes a string that ends in NUL. Returns NULL if there is none. */
static const char *
take_string (HlCursor *cursor)
{
  const guint8 *end = memchr (cursor->at, '\0', hl_cursor_get_left (cursor));

  return (const char *) hl_cursor_take (cursor,
                                        end ? (guint64) (end - cursor->at) + 1 : G_MAXUINT64, 1);
}

static HlId
intern_string (HlJitDump *self, const char *text)
{
  gpointer id;

  if (g_hash_table_lookup_extended (self->string_ids, text, NULL, &id))
    return GPOINTER_TO_UINT (id);
  g_ptr_array_add (self->strings, g_strdup (text));
  g_hash_table_insert (self->string_ids, self->strings->pdata[self->strings->len - 1],
                       GUINT_TO_POINTER (self->strings->len - 1));
  return self->strings->len - 1;
}

static void
drop_waiting_lines (HlJitDump *self)
{
  g_array_set_size (self->lines, self->first_waiting_line);
}

/* V8 often writes a name after it has freed it, so that there are NULs within. The name ends at the
 * one after which the next line starts. */
static void
skip_v8_file_name (HlCursor *body, guint64 code_address)
{
  while (take_string (body) && hl_cursor_get_left (body) > LINE_HEADER_BYTES
         && hl_cursor_peek (*body, 0, 8) - code_address >= MAX_CODE_BYTES)
    ;
}

static int
compare_lines (gconstpointer left, gconstpointer right, gpointer unused)
{
  const HlJitLine *a = left, *b = right;

  return (a->offset > b->offset) - (a->offset < b->offset);
}

static void
read_lines (HlJitDump *self, HlCursor body)
{
  guint64 address = hl_cursor_read (&body, 8);
  guint64 n_lines = hl_cursor_read (&body, 8);
  /* The first line of other compilers is at the very start of the code, which shows their way. */
  gboolean is_shifted =
      self->is_from_v8 || hl_cursor_peek (body, 0, 8) == address + ELF_HEADER_BYTES;
  HlId file = HL_NONE;

  drop_waiting_lines (self);
  self->waiting_address = address;
  for (guint64 i = 0; i < n_lines && hl_cursor_get_left (&body) > LINE_HEADER_BYTES; i++)
    {
      guint64 offset = hl_cursor_read (&body, 8) - address - (is_shifted ? ELF_HEADER_BYTES : 0);
      gint32 line = (gint32) hl_cursor_read (&body, 4);
      gint32 column = (gint32) hl_cursor_read (&body, 4);
      const char *name = NULL;

      if (self->is_from_v8)
        skip_v8_file_name (&body, address);
      else
        name = take_string (&body);
      /* The byte 255 stands for the name before. */
      if (name && !g_str_equal (name, "\xff"))
        file = name[0] != '\0' ? intern_string (self, name) : HL_NONE;
      if (offset < MAX_CODE_BYTES)
        g_array_append_vals (
            self->lines,
            &(HlJitLine){
                .offset = offset, .line = MAX (line, 0), .column = MAX (column, 0), .file = file },
            1);
    }
  if (self->lines->len > self->first_waiting_line)
    g_qsort_with_data (&g_array_index (self->lines, HlJitLine, self->first_waiting_line),
                       (int) (self->lines->len - self->first_waiting_line), sizeof (HlJitLine),
                       compare_lines, NULL);
}

static void
read_load (HlJitDump *self, HlCursor body, guint64 time_ns, guint32 record_bytes)
{
  HlJitCode code = { .time_ns = time_ns, .first_line = self->first_waiting_line };
  const char *name;
  guint64 size;

  hl_cursor_take (&body, 2, 8); /* the pid and tid, and an address that perf ignores too */
  code.address = hl_cursor_read (&body, 8);
  size = hl_cursor_read (&body, 8);
  hl_cursor_take (&body, 1, 8);
  name = take_string (&body);
  if (code.address != self->waiting_address)
    drop_waiting_lines (self);
  if (!name || size > MIN (record_bytes, MAX_CODE_BYTES))
    return;

  code.size = size;
  code.name = intern_string (self, name);
  code.n_lines = self->lines->len - self->first_waiting_line;
  self->first_waiting_line = self->lines->len;
  add_code (self, code);
}

static void
read_move (HlJitDump *self, HlCursor body, guint64 time_ns)
{
  guint64 old_address = hl_cursor_peek (body, 16, 8);
  HlId id = find_latest (self, old_address, G_MAXUINT64);
  HlJitCode code;

  if (id == HL_NONE || hl_cursor_get_left (&body) < 32)
    return;
  code = g_array_index (self->codes, HlJitCode, id);
  if (code.address != old_address)
    return;
  code.address = hl_cursor_peek (body, 24, 8);
  code.time_ns = time_ns;
  add_code (self, code);
}

/* The file */

/* Returns a cursor over the next bytes of the file; over fewer if it has been cut since. */
static HlCursor
look_ahead (HlJitDump *self, gsize length)
{
  guint64 start = self->n_bytes_read - self->window_offset;

  if (start + length > self->window->len)
    {
      gssize n_read;

      g_byte_array_set_size (self->window, MAX (length, WINDOW_BYTES));
      n_read = pread (self->fd, self->window->data, self->window->len, (off_t) self->n_bytes_read);
      g_byte_array_set_size (self->window, MAX (n_read, 0));
      self->window_offset = self->n_bytes_read;
      start = 0;
    }
  return hl_cursor_new (self->window->data + start, MIN (length, self->window->len - start),
                        self->is_big_endian);
}

static void
read_header (HlJitDump *self)
{
  HlCursor header = look_ahead (self, HEADER_BYTES);

  header.is_big_endian = hl_cursor_peek (header, 0, 4) != MAGIC;
  self->is_big_endian = header.is_big_endian;
  self->n_bytes_read = hl_cursor_peek (header, 8, 4);
  self->is_from_v8 = hl_cursor_peek (header, 16, 4) == V8_MARK;
  self->has_own_clock = (hl_cursor_peek (header, 32, 8) & FLAG_HAS_OWN_CLOCK) != 0;
  self->is_damaged = hl_cursor_peek (header, 0, 4) != MAGIC || self->n_bytes_read < HEADER_BYTES;
}

/* Returns FALSE if the record is not all there yet. */
static gboolean
read_record (HlJitDump *self, guint64 file_bytes)
{
  HlCursor header = look_ahead (self, RECORD_HEADER_BYTES);
  guint32 kind = hl_cursor_read (&header, 4);
  guint32 size = hl_cursor_read (&header, 4);
  guint64 time_ns = hl_cursor_read (&header, 8);
  HlCursor body;

  self->is_damaged = size < RECORD_HEADER_BYTES || self->codes->len >= HL_MAX_ROWS
                     || self->lines->len >= HL_MAX_ROWS;
  if (self->is_damaged || size > file_bytes - self->n_bytes_read)
    return FALSE;

  body = look_ahead (
      self, kind == RECORD_LINES && size <= MAX_LINES_BYTES ? size : MIN (size, MAX_LOAD_BYTES));
  hl_cursor_take (&body, RECORD_HEADER_BYTES, 1);
  self->n_bytes_read += size;
  if (kind == RECORD_LOAD)
    read_load (self, body, time_ns, size);
  else if (kind == RECORD_MOVE)
    read_move (self, body, time_ns);
  else if (kind == RECORD_LINES && size <= MAX_LINES_BYTES)
    read_lines (self, body);
  return TRUE;
}

void
hl_jit_dump_update (HlJitDump *self)
{
  g_autoptr (GByteArray) window = NULL;
  struct stat info;

  g_return_if_fail (self != NULL);

  if (self->fd < 0 || self->is_damaged || fstat (self->fd, &info) != 0
      || (guint64) info.st_size < MAX (self->n_bytes_read + RECORD_HEADER_BYTES, HEADER_BYTES))
    return;
  window = g_byte_array_new ();
  self->window = window;
  if (self->n_bytes_read == 0)
    read_header (self);
  while (!self->is_damaged && self->n_bytes_read + RECORD_HEADER_BYTES <= (guint64) info.st_size
         && read_record (self, info.st_size))
    ;
  self->window = NULL;
}

void
hl_jit_dump_finish (HlJitDump *self)
{
  hl_jit_dump_update (self);
  if (self->fd >= 0)
    close (g_steal_fd (&self->fd));
}

gboolean
hl_jit_dump_is_shared (HlJitDump *self)
{
  return !g_atomic_ref_count_compare (&self->n_references, 1);
}

HlJitContents
hl_jit_dump_get_contents (const HlJitDump *self)
{
  return (HlJitContents){
    .is_from_v8 = self->is_from_v8,
    .is_damaged = self->is_damaged,
    .codes = (const HlJitCode *) self->codes->data,
    .n_codes = self->codes->len,
    .lines = (const HlJitLine *) self->lines->data,
    .strings = (const char *const *) self->strings->pdata,
  };
}
