/* An ELF file, with its separate debug file if one is installed. It reads only local files, loads
 * each part when that is first needed, and belongs to one thread at a time.
 *
 * Addresses are those of the file itself, before any relocation.
 */

#pragma once

#include "model/hl-builder.h"
#include "symbols/elf/hl-symbol-table.h"

G_BEGIN_DECLS

typedef struct _HlBinary HlBinary;

typedef struct
{
  char *path;
  char *build_id; /* lower-case hex; nullable */
  guint machine;  /* EM_X86_64 and so on */
  guint pointer_size;
  gboolean is_dynamic;
  gboolean has_symbols;     /* it is not stripped */
  guint64 text_end;         /* of its last section of code */
  guint64 text_segment_end; /* of the last executable segment, which may hold constants too */
} HlBinaryFacts;

/* `sysroot`, which may be NULL, is searched for debug files before the system's own folders. */
HlBinary *hl_binary_open (const char *path, const char *sysroot, GError **error);
/* As hl_binary_open(), for a regular file that is open, and may be closed afterwards. Debug files
 * are sought beside `path`. Returns NULL if it is not ELF. */
HlBinary *hl_binary_open_fd (int fd, const char *path, const char *sysroot);
/* Opens an image in memory, such as the vDSO. Returns NULL if it is not ELF. */
HlBinary *hl_binary_new_from_bytes (const char *name, GBytes *bytes);
void hl_binary_free (HlBinary *self);

const HlBinaryFacts *hl_binary_get_facts (const HlBinary *self);
/* Adds the binary to a profile as a module. */
HlId hl_binary_intern_module (const HlBinary *self, HlBuilder *builder);
/* Whether it has lines, in DWARF or in Go's own table. */
gboolean hl_binary_has_debug_info (HlBinary *self);
/* Whether it defines or imports this name. */
gboolean hl_binary_uses_symbol (HlBinary *self, const char *name);
/* Finds a function or a variable that it exports or, if `may_be_hidden`, that it has a symbol for.
 * `size` may be NULL. Returns 0 if there is none. */
guint64
hl_binary_find_definition (HlBinary *self, const char *name, gboolean may_be_hidden, guint64 *size);
/* Whether it was linked with -pg. */
gboolean hl_binary_uses_gprof (HlBinary *self);

/* Returns the function, or the entry of the PLT, that holds an address; or NULL. */
const HlSymbol *hl_binary_find_symbol (HlBinary *self, guint64 address);
/* Returns the names of all the functions that were folded into a symbol, as in "f | g"; or NULL if
 * it is just one function. */
const char *hl_binary_get_folded_name (HlBinary *self, const HlSymbol *symbol);
/* Returns FALSE if no segment holds that offset of the file. */
gboolean hl_binary_offset_to_address (const HlBinary *self, guint64 offset, guint64 *address);
/* Returns NULL unless the file holds all of those bytes. */
const guint8 *hl_binary_get_bytes (const HlBinary *self, guint64 address, gsize length);

/* Returns a build id in lower-case hex. */
char *hl_build_id_to_string (const guint8 *bytes, gsize length);
/* Returns a build id in lower case; or NULL if the text is NULL or no build id, and so not fit to
 * be in a path. */
char *hl_build_id_parse (const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlBinary, hl_binary_free)

G_END_DECLS
