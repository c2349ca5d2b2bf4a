/* Remembers the function or file that each string of a binary became, by the string's address, so
 * that no name is demangled or hashed twice. */

#include "symbols/elf/hl-symbolizer.h"

#include <string.h>

#include "base/hl-id-table.h"
#include "symbols/hl-cython.h"
#include "symbols/hl-demangle.h"

/* The id that a pair of pointers was found to stand for. The keys of the three kinds cannot meet:
 *
 *   a file:                   the symbolizer, and the path
 *   the function of a frame:  its name, and its HlSymbol or else its file; and its distinction
 *   the function of a symbol: the HlSymbol, and the symbolizer
 */
typedef struct
{
  gconstpointer first, second;
  guint64 distinction;
  HlId id;
} Memo;

struct _HlSymbolizer
{
  HlBuilder *builder;
  HlBinary *binary;
  HlId module;
  GArray *frames; /* scratch */
  GArray *memos;
  HlIdTable memo_index;
  GHashTable *first_symbols; /* from a name to the first HlSymbol that had it */
  HlCython *cython;          /* NULL until it is needed */
};

HlSymbolizer *
hl_symbolizer_new (HlBuilder *builder, HlBinary *binary, HlId module)
{
  HlSymbolizer *self;

  g_return_val_if_fail (builder != NULL, NULL);

  self = g_new0 (HlSymbolizer, 1);
  self->builder = builder;
  self->binary = binary;
  self->module = module;
  self->frames = g_array_new (FALSE, FALSE, sizeof (HlFrame));
  self->memos = g_array_new (FALSE, FALSE, sizeof (Memo));
  self->first_symbols = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

void
hl_symbolizer_free (HlSymbolizer *self)
{
  g_array_unref (self->frames);
  g_array_unref (self->memos);
  hl_id_table_clear (&self->memo_index);
  g_hash_table_unref (self->first_symbols);
  g_clear_pointer (&self->cython, hl_cython_free);
  g_free (self);
}

static inline gboolean
memo_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  return memcmp ((const Memo *) rows + id, key, offsetof (Memo, id)) == 0;
}

/* Returns the row of a key. A new row has HL_NONE for its id. */
static guint
find_memo (HlSymbolizer *self, gconstpointer first, gconstpointer second, guint64 distinction)
{
  Memo key = { .first = first, .second = second, .distinction = distinction, .id = HL_NONE };
  HlId row = hl_id_table_intern (&self->memo_index,
                                 hl_hash_pair ((guintptr) first + distinction, (guintptr) second),
                                 memo_equal, self->memos->data, &key, self->memos->len);

  if (row == self->memos->len)
    g_array_append_val (self->memos, key);
  return row;
}

/* The id in a row, which may be assigned to. Rows move as more are added. */
#define MEMO(self, row) (g_array_index ((self)->memos, Memo, row).id)

static HlId
intern_file (HlSymbolizer *self, const char *path)
{
  guint row;

  if (!path)
    return HL_NONE;
  row = find_memo (self, self, path, 0);
  if (MEMO (self, row) == HL_NONE)
    MEMO (self, row) = hl_builder_intern_file (self->builder, path, -1);
  return MEMO (self, row);
}

/* Returns what tells a function from others of its name, or 0 if nothing need do so. Without files
 * to go by, static functions of one name are told apart by their addresses. */
static guint64
find_distinction (HlSymbolizer *self, const HlFrame *frame, const HlSymbol *symbol)
{
  gpointer first;

  if (frame->distinction != 0)
    return frame->distinction;
  if (!symbol || frame->function_file || strstr (symbol->name, "@plt")
      || symbol->name[hl_measure_base_symbol (symbol->name)] != '\0')
    return 0;
  if (g_hash_table_lookup_extended (self->first_symbols, symbol->name, NULL, &first))
    return first == symbol ? 0 : symbol->start;
  g_hash_table_insert (self->first_symbols, (gpointer) symbol->name, (gpointer) symbol);
  return 0;
}

static HlId
intern_function (HlSymbolizer *self, const HlFrame *frame, guint64 address)
{
  /* The linker stores one copy of a name, so its address does not tell namesakes apart. */
  const HlSymbol *symbol =
      self->binary && !frame->function_file ? hl_binary_find_symbol (self->binary, address) : NULL;
  guint row =
      find_memo (self, frame->name ? frame->name : frame->symbol,
                 symbol ? (gconstpointer) symbol : frame->function_file, frame->distinction);
  g_autofree char *name = NULL;
  HlFunction function;

  if (MEMO (self, row) != HL_NONE)
    return MEMO (self, row);

  if (frame->name)
    name = g_strdup (frame->name);
  else
    name = frame->symbol ? hl_demangle (frame->symbol) : g_strdup (HL_UNKNOWN_FUNCTION);
  function = (HlFunction){
    .name = name ? name : frame->symbol,
    .symbol = name ? frame->symbol : NULL,
    .module = self->module,
    .file = intern_file (self, frame->function_file),
    .line = frame->function_line,
  };
  MEMO (self, row) =
      hl_builder_intern_function (self->builder, &function, find_distinction (self, frame, symbol));
  return MEMO (self, row);
}

/* Returns the frame as its author knows it. */
static HlFrame
translate (HlSymbolizer *self, HlFrame frame)
{
  if (!self->binary || !hl_is_cython_frame (&frame))
    return frame;
  if (!self->cython)
    self->cython = hl_cython_new (hl_binary_get_facts (self->binary)->path);
  hl_cython_translate (self->cython, &frame);
  return frame;
}

void
hl_symbolizer_intern_frames (HlSymbolizer *self,
                             guint64 address,
                             const HlFrame *frames,
                             guint n_frames,
                             HlId *locations)
{
  for (guint i = 0; i < n_frames; i++)
    {
      HlFrame frame = translate (self, frames[i]);
      HlLocation at = {
        .function = intern_function (self, &frame, address),
        .file = intern_file (self, frame.file),
        .line = frame.line,
        .is_inlined = i > 0,
        .address = address,
      };

      locations[i] = hl_builder_intern_location (self->builder, &at);
    }
}

void
hl_symbolizer_locate (HlSymbolizer *self, guint64 address, GArray *locations)
{
  guint first;

  g_return_if_fail (self != NULL && self->binary != NULL);
  g_return_if_fail (locations != NULL);

  g_array_set_size (self->frames, 0);
  hl_binary_describe (self->binary, address, self->frames);
  first = locations->len;
  g_array_set_size (locations, first + self->frames->len);
  hl_symbolizer_intern_frames (self, address, (HlFrame *) self->frames->data, self->frames->len,
                               &g_array_index (locations, HlId, first));
}

HlId
hl_symbolizer_locate_flat (HlSymbolizer *self, guint64 address)
{
  const HlFrame *inner;
  HlFrame frame;
  HlId location;

  g_return_val_if_fail (self != NULL && self->binary != NULL, HL_NONE);

  g_array_set_size (self->frames, 0);
  hl_binary_describe (self->binary, address, self->frames);
  frame = g_array_index (self->frames, HlFrame, 0);
  inner = &g_array_index (self->frames, HlFrame, self->frames->len - 1);
  frame.file = inner->file;
  frame.line = inner->line;
  hl_symbolizer_intern_frames (self, address, &frame, 1, &location);
  return location;
}

HlId
hl_symbolizer_find_function (HlSymbolizer *self, const HlSymbol *symbol)
{
  guint row = find_memo (self, symbol, self, 0);

  if (MEMO (self, row) == HL_NONE)
    {
      HlId location = hl_symbolizer_locate_flat (self, symbol->start);

      MEMO (self, row) = hl_builder_peek (self->builder)->locations[location].function;
    }
  return MEMO (self, row);
}
