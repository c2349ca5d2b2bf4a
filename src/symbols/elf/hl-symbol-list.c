#include "symbols/elf/hl-symbol-list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/hl-error.h"

/* kallsyms has no sizes, and wide gaps lie between the kernel and its modules. */
#define MAX_KERNEL_FUNCTION_BYTES (1 << 20)

struct _HlSymbolList
{
  char *path;
  gboolean is_kernel;
  char *anchor;
  guint64 anchor_address;
  guint64 shift; /* from recorded addresses to those of the list */

  off_t n_bytes_read;
  guint32 n_lines;
  GArray *symbols;
  GStringChunk *strings;
};

HlSymbolList *
hl_symbol_list_new_for_jit (const char *path)
{
  HlSymbolList *self = g_new0 (HlSymbolList, 1);

  self->path = g_strdup (path);
  self->symbols = g_array_new (FALSE, FALSE, sizeof (HlSymbol));
  self->strings = g_string_chunk_new (1 << 14);
  return self;
}

HlSymbolList *
hl_symbol_list_new_for_kernel (const char *path, const char *anchor, guint64 anchor_address)
{
  HlSymbolList *self = hl_symbol_list_new_for_jit (path);

  self->is_kernel = TRUE;
  self->anchor = anchor_address != 0 ? g_strdup (anchor) : NULL;
  self->anchor_address = anchor_address;
  return self;
}

void
hl_symbol_list_free (HlSymbolList *self)
{
  g_array_unref (self->symbols);
  g_string_chunk_free (self->strings);
  g_free (self->anchor);
  g_free (self->path);
  g_free (self);
}

static void
add_symbol (HlSymbolList *self, guint64 start, guint64 size, const char *name, guint32 rank)
{
  HlSymbol symbol = { start, start + size, g_string_chunk_insert (self->strings, name), rank };

  g_array_append_val (self->symbols, symbol);
}

/* "ffffffff81000000 T name", and "\t[module]" for a module's. Hidden addresses read as 0. */
static void
read_kernel_line (HlSymbolList *self, char *line)
{
  guint64 address = strtoull (line, &line, 16);
  char *module;

  if (address == 0 || strlen (line) < strlen (" T x"))
    return;
  if ((module = strchr (line + 3, '\t')))
    *module = '\0';
  if (g_strcmp0 (line + 3, self->anchor) == 0)
    self->shift = address - self->anchor_address;
  /* Modules come last, and do not move along with the kernel. */
  if (strchr ("TtWw", line[1]) && (!module || self->shift == 0))
    add_symbol (self, address, 0, line + 3, line[1] == 'T' ? 2 : line[1] == 't');
}

/* "START SIZE name". Memory is used again, so the latest line for an address counts. */
static void
read_jit_line (HlSymbolList *self, char *line)
{
  guint64 start = strtoull (line, &line, 16);
  guint64 size = strtoull (line, &line, 16);

  if (size > 0 && line[0] == ' ' && line[1] != '\0')
    add_symbol (self, start, size, line + 1, self->n_lines++);
}

void
hl_symbol_list_update (HlSymbolList *self)
{
  struct stat info;
  g_autofree char *line = NULL;
  gsize length;
  FILE *file;

  /* Files in /proc have no size. */
  if (stat (self->path, &info) != 0 || !S_ISREG (info.st_mode)
      || (self->is_kernel ? self->n_bytes_read > 0 : info.st_size <= self->n_bytes_read)
      || !(file = fopen (self->path, "re")))
    return;

  fseeko (file, self->n_bytes_read, SEEK_SET);
  /* A line that is too long ends the list, so a huge file of something else costs nothing. */
  line = g_malloc (HL_MAX_NAME_BYTES);
  while (fgets (line, HL_MAX_NAME_BYTES, file) && (length = strlen (line)) > 0
         && line[length - 1] == '\n')
    {
      self->n_bytes_read += length;
      (self->is_kernel ? read_kernel_line : read_jit_line) (self, g_strchomp (line));
    }
  fclose (file);
  hl_symbols_sort (self->symbols, G_MAXUINT64);
}

gboolean
hl_symbol_list_is_empty (const HlSymbolList *self)
{
  return self->symbols->len == 0;
}

const char *
hl_symbol_list_find (const HlSymbolList *self, guint64 address)
{
  const HlSymbol *symbol = hl_symbols_find (self->symbols, address + self->shift);

  if (!symbol
      || (self->is_kernel && address + self->shift - symbol->start > MAX_KERNEL_FUNCTION_BYTES))
    return NULL;
  return symbol->name;
}
