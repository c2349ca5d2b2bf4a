/* The table's own section is lost when a system's linker makes a position-independent program, and
 * its header does not say where the trees of inlined calls are. So it is found as the runtime finds
 * it, through the variable runtime.firstmoduledata, and that by its contents. The layouts are those
 * in Go's runtime/symtab.go and runtime/runtime2.go. */

#include "symbols/elf/hl-go-table.h"

#include "base/hl-cursor.h"
#include "symbols/elf/hl-binary-private.h"

#define MAX_INLINE_DEPTH 256
#define MAX_FRAME_BYTES (1 << 30)
/* How many functions are tried, to see whether an address is that of the functions' data. */
#define N_PROBED_FUNCTIONS 256

/* The words of moduledata. A slice takes three: its address, its length and its capacity. */
enum
{
  MODULE_HEADER = 0,
  MODULE_NAMES = 1,
  MODULE_UNITS = 4,
  MODULE_FILES = 7,
  MODULE_VALUES = 10,
  MODULE_FUNCTIONS = 13,
  MODULE_INDEX = 16,
  MODULE_TEXT = 22,
  /* The address of the functions' data moves from release to release, even if the table's version
   * stays. */
  MODULE_FIRST_DATA = 38,
  MODULE_N_WORDS = 48,
};

/* The offsets in a function's record that are the same in all versions. */
enum
{
  FUNCTION_NAME = 4,
  FUNCTION_FRAME_SIZES = 16,
  FUNCTION_FILES = 20,
  FUNCTION_LINES = 24,
  FUNCTION_N_TABLES = 28,
  FUNCTION_UNIT = 32,
};

/* These are counted back from the record's end. */
#define FUNCTION_FLAGS 3
#define FUNCTION_N_DATA 1

#define FLAG_TOP_FRAME 1
#define FLAG_WRITES_STACK_POINTER 2

/* A record is followed by the offsets of its tables of values, and then by those of its data. */
#define TABLE_OF_INLINED_CALLS 2
#define DATA_OF_INLINED_CALLS 3
#define NO_OFFSET G_MAXUINT32

/* A row of the index has two offsets: of a function's code, and of its record. */
#define INDEX_ROW_BYTES 8

/* The sizes and offsets that differ by version. An offset is 0 for a field that is missing. */
typedef struct
{
  guint32 magic;
  guint function_size, function_line;
  guint call_size, call_name, call_site, call_line;
} Layout;

static const Layout layouts[] = {
  /* Go 1.18 and 1.19 */
  { .magic = 0xfffffff0, .function_size = 40, .call_size = 20, .call_name = 12, .call_site = 16 },
  /* Go 1.20 and later */
  { .magic = 0xfffffff1,
    .function_size = 44,
    .function_line = 36,
    .call_size = 16,
    .call_name = 4,
    .call_site = 8,
    .call_line = 12 },
};

struct _HlGoTable
{
  HlBinary *binary;
  const Layout *layout;
  guint instruction_size;
  guint64 text; /* what the offsets of code count from */
  guint64 data; /* what the offsets of functions' data count from; 0 if unknown */
  HlCursor names, units, files, values, functions, index;
  guint n_functions; /* the index has one more row, for the end of the last */
};

static guint32
read_u32 (HlCursor bytes, guint64 offset)
{
  return hl_cursor_peek (bytes, offset, 4);
}

/* Returns NULL unless a whole string starts there. */
static const char *
read_text (HlCursor bytes, guint64 offset)
{
  const guint8 *before = hl_cursor_take (&bytes, offset, 1);

  if (!before || (offset > 0 && before[offset - 1] != '\0')
      || !memchr (bytes.at, '\0', hl_cursor_get_left (&bytes)))
    return NULL;
  return (const char *) bytes.at;
}

static guint32
read_varint (HlCursor *bytes)
{
  guint32 value = 0;

  for (guint shift = 0; shift < 32; shift += 7)
    {
      guint32 byte = hl_cursor_read (bytes, 1);

      value |= (byte & 0x7f) << shift;
      if (byte < 0x80)
        break;
    }
  return value;
}

/* The cursor is empty if the file does not hold those bytes. */
static HlCursor
map_bytes (const HlBinary *binary, guint64 address, guint64 size)
{
  const guint8 *bytes = hl_binary_get_bytes (binary, address, size);

  return hl_cursor_new (bytes ? bytes : (const guint8 *) "", bytes ? size : 0,
                        binary->is_big_endian);
}

/* Functions */

static guint32
get_start (const HlGoTable *self, guint function)
{
  return read_u32 (self->index, (guint64) function * INDEX_ROW_BYTES);
}

static HlCursor
get_record (const HlGoTable *self, guint function)
{
  HlCursor record = self->functions;

  hl_cursor_take (&record, read_u32 (self->index, (guint64) function * INDEX_ROW_BYTES + 4), 1);
  return record;
}

/* Finds the record of the function that holds an address, and the offset into that function. */
static gboolean
find_function (const HlGoTable *self, guint64 address, HlCursor *record, guint32 *offset)
{
  guint low = 0, high = self->n_functions + 1;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (get_start (self, middle) <= address - self->text)
        low = middle + 1;
      else
        high = middle;
    }
  if (low == 0 || low > self->n_functions)
    return FALSE;
  *record = get_record (self, low - 1);
  *offset = address - self->text - get_start (self, low - 1);
  return TRUE;
}

/* Returns what a table gives for an offset into its function, or -1. Each row of a table has the
 * change in the value, and the length of the code that it holds for. */
static gint32
look_up (const HlGoTable *self, guint32 table, guint32 offset)
{
  HlCursor rows = self->values;
  guint32 value = G_MAXUINT32;
  guint64 end = 0;

  if (table == 0 || !hl_cursor_take (&rows, table, 1))
    return -1;
  while (end <= offset)
    {
      guint32 change = read_varint (&rows);

      if (rows.has_failed || (change == 0 && end > 0))
        return -1;
      /* The lowest bit is the sign. */
      value += change & 1 ? ~(change >> 1) : change >> 1;
      end += (guint64) read_varint (&rows) * self->instruction_size;
    }
  return (gint32) value;
}

/* Returns a frame with only the file and line of an offset into a function. */
static HlFrame
find_line (const HlGoTable *self, HlCursor record, guint32 offset)
{
  gint32 file = look_up (self, read_u32 (record, FUNCTION_FILES), offset);
  gint32 line = look_up (self, read_u32 (record, FUNCTION_LINES), offset);
  guint64 row = (guint64) read_u32 (record, FUNCTION_UNIT) + file;

  if (file < 0 || line < 0 || row >= hl_cursor_get_left (&self->units) / 4)
    return (HlFrame){ 0 };
  return (HlFrame){ .file = read_text (self->files, read_u32 (self->units, row * 4)),
                    .line = line };
}

/* Returns the offset of a function's inlined calls in the functions' data, or NO_OFFSET. */
static guint32
find_calls (const HlGoTable *self, HlCursor record)
{
  guint size = self->layout->function_size;
  guint64 n_tables = read_u32 (record, FUNCTION_N_TABLES);
  guint64 n_data = hl_cursor_peek (record, size - FUNCTION_N_DATA, 1);

  if (n_tables <= TABLE_OF_INLINED_CALLS || n_data <= DATA_OF_INLINED_CALLS)
    return NO_OFFSET;
  return read_u32 (record, size + (n_tables + DATA_OF_INLINED_CALLS) * 4);
}

/* Finds the record of the innermost call that is inlined at an offset into a function. */
static gboolean
find_call (const HlGoTable *self, HlCursor record, guint32 offset, HlCursor *call)
{
  const Layout *layout = self->layout;
  guint32 calls = find_calls (self, record);
  gint32 row;

  if (calls == NO_OFFSET || self->data == 0)
    return FALSE;
  row =
      look_up (self, read_u32 (record, layout->function_size + TABLE_OF_INLINED_CALLS * 4), offset);
  if (row < 0)
    return FALSE;
  *call = map_bytes (self->binary, self->data + calls + (guint64) row * layout->call_size,
                     layout->call_size);
  return hl_cursor_get_left (call) > 0;
}

/* Completes a frame from the record of a function or a call, which has its name and first line at
 * the given offsets. */
static void
name_frame (const HlGoTable *self, HlFrame *frame, HlCursor record, guint name, guint line)
{
  frame->symbol = read_text (self->names, read_u32 (record, name));
  /* Go's names are not mangled, though "main.cold" may look so. */
  frame->name = frame->symbol;
  frame->function_file = frame->file;
  frame->function_line = line > 0 ? MIN (read_u32 (record, line), G_MAXINT32) : 0;
}

gboolean
hl_go_table_describe (const HlGoTable *self, guint64 address, GArray *frames)
{
  const Layout *layout = self->layout;
  guint first = frames->len;
  HlCursor record, call;
  HlFrame frame;
  guint32 offset;

  if (!find_function (self, address, &record, &offset))
    return FALSE;
  frame = find_line (self, record, offset);
  if (!frame.file)
    return FALSE;

  /* Each call names an instruction of its caller that has the line of the call. */
  while (frames->len - first < MAX_INLINE_DEPTH && find_call (self, record, offset, &call))
    {
      name_frame (self, &frame, call, layout->call_name, layout->call_line);
      g_array_insert_val (frames, first, frame);
      offset = read_u32 (call, layout->call_site);
      frame = find_line (self, record, offset);
    }
  name_frame (self, &frame, record, FUNCTION_NAME, layout->function_line);
  if (layout->function_line == 0 && !find_call (self, record, 0, &call))
    frame.function_line = find_line (self, record, 0).line;
  g_array_insert_val (frames, first, frame);
  return TRUE;
}

gboolean
hl_go_table_find_frame (const HlGoTable *self, guint64 address, HlGoFrame *frame)
{
  HlCursor record;
  guint32 offset;
  guint64 flags;
  gint32 size;

  if (!find_function (self, address, &record, &offset))
    return FALSE;
  size = look_up (self, read_u32 (record, FUNCTION_FRAME_SIZES), offset);
  flags = hl_cursor_peek (record, self->layout->function_size - FUNCTION_FLAGS, 1);
  *frame = (HlGoFrame){
    .name = read_text (self->names, read_u32 (record, FUNCTION_NAME)),
    .size = size,
    .is_outermost = (flags & FLAG_TOP_FRAME) != 0,
    .switches_stack = (flags & FLAG_WRITES_STACK_POINTER) != 0,
  };
  return size >= 0 && size < MAX_FRAME_BYTES;
}

void
hl_go_table_add_symbols (const HlGoTable *self, GArray *symbols)
{
  for (guint i = 0; i < self->n_functions; i++)
    {
      HlSymbol symbol = {
        .start = self->text + get_start (self, i),
        .end = self->text + get_start (self, i + 1),
        .name = read_text (self->names, read_u32 (get_record (self, i), FUNCTION_NAME)),
      };

      if (symbol.name && symbol.start < symbol.end)
        g_array_append_val (symbols, symbol);
    }
}

/* Finding the table */

/* Whether, counted from this address, the first inlined call of each function has a name, and a
 * site within that function. Not all names can be the table's first, as they would be in zeros. */
static gboolean
is_address_of_data (const HlGoTable *self, guint64 address)
{
  const Layout *layout = self->layout;
  gboolean has_names = FALSE;

  for (guint i = 0; i < MIN (self->n_functions, N_PROBED_FUNCTIONS); i++)
    {
      guint32 calls = find_calls (self, get_record (self, i));
      HlCursor call = map_bytes (self->binary, address + calls, layout->call_size);
      guint32 name = read_u32 (call, layout->call_name);

      if (calls == NO_OFFSET)
        continue;
      if (!read_text (self->names, name)
          || read_u32 (call, layout->call_site) >= get_start (self, i + 1) - get_start (self, i))
        return FALSE;
      has_names |= name > 0;
    }
  return has_names;
}

static HlCursor
map_slice (const HlBinary *binary, const guint64 *slice, guint item_size)
{
  return map_bytes (binary, slice[0], slice[1] * item_size);
}

/* Returns NULL unless the words are those of moduledata. */
static HlGoTable *
read_module (HlBinary *binary, const guint64 *words)
{
  guint word_size = binary->facts.pointer_size;
  guint header_size = 8 + 8 * word_size;
  HlGoTable table = { .binary = binary, .text = words[MODULE_TEXT] };
  HlCursor header;

  /* The names follow the header closely, which rules out nearly all other words at once. */
  if (words[MODULE_NAMES] - words[MODULE_HEADER] - header_size > header_size)
    return NULL;
  header = map_bytes (binary, words[MODULE_HEADER], header_size);
  for (guint i = 0; i < G_N_ELEMENTS (layouts); i++)
    if (read_u32 (header, 0) == layouts[i].magic)
      table.layout = &layouts[i];
  if (!table.layout
      || hl_cursor_peek (header, 8 + 3 * word_size, word_size)
             != words[MODULE_NAMES] - words[MODULE_HEADER])
    return NULL;

  table.instruction_size = hl_cursor_peek (header, 6, 1);
  table.names = map_slice (binary, words + MODULE_NAMES, 1);
  table.units = map_slice (binary, words + MODULE_UNITS, 4);
  table.files = map_slice (binary, words + MODULE_FILES, 1);
  table.values = map_slice (binary, words + MODULE_VALUES, 1);
  table.functions = map_slice (binary, words + MODULE_FUNCTIONS, 1);
  table.index = map_slice (binary, words + MODULE_INDEX, INDEX_ROW_BYTES);
  table.n_functions = CLAMP (hl_cursor_get_left (&table.index) / INDEX_ROW_BYTES, 1, G_MAXINT) - 1;
  for (guint i = MODULE_FIRST_DATA; i < MODULE_N_WORDS && table.data == 0; i++)
    if (is_address_of_data (&table, words[i]))
      table.data = words[i];
  return g_memdup2 (&table, sizeof table);
}

/* In a position-independent program, a linker may leave pointers as zeros for the loader to fill
 * in. `words` are those from `address` on. */
static void
relocate (const HlBinary *binary, guint64 address, GArray *words)
{
  Elf_Data *rows = elf_getdata (hl_binary_find_section (binary, ".rela.dyn"), NULL);
  GElf_Rela row;

  for (int i = 0; gelf_getrela (rows, i, &row); i++)
    {
      guint64 word = (row.r_offset - address) / binary->facts.pointer_size;

      if (word < words->len && GELF_R_SYM (row.r_info) == STN_UNDEF)
        g_array_index (words, guint64, word) = row.r_addend;
    }
}

static HlGoTable *
search_section (HlBinary *binary, const char *name)
{
  g_autoptr (GArray) words = g_array_new (FALSE, FALSE, sizeof (guint64));
  guint word_size = binary->facts.pointer_size;
  HlGoTable *table = NULL;
  GElf_Shdr header;
  HlCursor bytes;

  if (!gelf_getshdr (hl_binary_find_section (binary, name), &header))
    return NULL;
  bytes = map_bytes (binary, header.sh_addr, MIN (header.sh_size, G_MAXINT));
  g_array_set_size (words, hl_cursor_get_left (&bytes) / word_size);
  for (guint i = 0; i < words->len; i++)
    g_array_index (words, guint64, i) = hl_cursor_read (&bytes, word_size);
  relocate (binary, header.sh_addr, words);

  for (guint i = 0; !table && i + MODULE_N_WORDS <= words->len; i++)
    table = read_module (binary, &g_array_index (words, guint64, i));
  return table;
}

HlGoTable *
hl_go_table_new (HlBinary *binary)
{
  /* Since Go 1.26, moduledata has a section of its own. */
  HlGoTable *table = search_section (binary, ".go.module");

  return table ? table : search_section (binary, ".noptrdata");
}
